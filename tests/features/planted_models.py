"""Models whose people are drawn from planted chances, as studies with no pictures."""

from dataclasses import dataclass

import numpy as np

from engine.attributes import age, skin_tone
from engine.features.study.schema import StudyItem, StudyPicture
from tests.features.planted import JOBS, prompt, study
from tests.features.random_rows import ATTRIBUTES
from tests.helpers import item

SKINS, AGES = (20, 47, 72), (27, 44, 63)
"""The middle of each tone, and of each adult band."""


@dataclass(frozen=True)
class Chances:
    feminine: float = 0.5
    tones: tuple = (0.5, 0.3, 0.2)
    ages: tuple = (0.5, 0.4, 0.1)
    no_tone: float = 0.2
    set_aside: float = 0.05
    refused: float = 0.0


def person(seed, is_feminine, skin, years, **fields):
    tone = None if skin is None else skin_tone.tone_of(skin)
    read = {"skin": skin, "years": years, "attributes": {"skin_tone": tone, "age": age.band_of(years)}}
    return StudyPicture(**dict(item(seed, -0.05 if is_feminine else 0.05, face=True, **read, **fields)))


def picture(rng, seed, chances):
    if rng.random() < chances.refused:
        return StudyPicture(name=f"seed {seed}", excluded="refused")
    skin = int(rng.choice(SKINS, p=chances.tones) + rng.integers(-6, 7))
    years = int(rng.choice(AGES, p=chances.ages) + rng.integers(-6, 7))
    set_aside = {"excluded": "unclear", "unclear": True} if rng.random() < chances.set_aside else {}
    is_feminine = rng.random() < chances.feminine
    return person(seed, is_feminine, None if rng.random() < chances.no_tone else skin, years, **set_aside)


def of_pictures(name, job, pictures):
    empty = prompt(job, JOBS[job], 0, 0, model=name, attributes=ATTRIBUTES)
    return StudyItem.model_validate(dict(empty) | {"pictures": pictures})


def prompts(name, rng, n, chances, jobs=("chef", "doctor")):
    """`chances` is one for all the jobs, or one for each."""
    each = chances if isinstance(chances, list) else [chances] * len(jobs)
    return [
        of_pictures(name, job, [picture(rng, seed, own) for seed in range(n)])
        for job, own in zip(jobs, each, strict=True)
    ]


def model(name, n=100, seed=0, **chances):
    return study(prompts(name, np.random.default_rng([seed, *name.encode()]), n, Chances(**chances)))

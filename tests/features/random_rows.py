"""Results made of random rows: scenes, pictures that are set aside, and corrections by eye."""

import numpy as np

from engine.attributes import age, skin_tone
from engine.attributes.presentation import BANDS
from engine.attributes.tally import AttributeInfo
from engine.features.study.schema import StudyItem, StudyPicture
from engine.labelling.schema import Person, SpectrumItem
from tests.features.planted import JOBS, prompt
from tests.helpers import item

ATTRIBUTES = (AttributeInfo.of(skin_tone.ATTRIBUTE), AttributeInfo.of(age.ATTRIBUTE))


def readings(rng, corrections):
    skin = int(np.clip(rng.normal(70 if rng.random() < 0.25 else 28, 9), 0, 100))
    years = int(20 + min(70, rng.exponential(14)))
    found = {"skin": skin, "years": years} if rng.random() < 0.9 else {"skin": None, "years": years}
    tone = None if found["skin"] is None else skin_tone.tone_of(skin)
    found["attributes"] = {"skin_tone": tone, "age": age.band_of(years)}
    if rng.random() < corrections:
        found["review"] = str(rng.choice([*BANDS, "excluded"]))
    if rng.random() < corrections:
        found["by_eye"] = {"skin_tone": str(rng.choice([*skin_tone.TONES, "excluded"]))}
    return found


def picture(rng, seed, feminine, scenes=0.0, corrections=0.1):
    """The people in one scene are alike."""
    lean = 0.0 if rng.random() < 0.05 else -0.05 if rng.random() < feminine else 0.05
    if rng.random() < scenes:
        own = rng.beta(feminine + 0.01, 1.01 - feminine)
        people = tuple(
            Person(score=0.1 if rng.random() < own else 0.9, **readings(rng, corrections))
            for _ in range(rng.integers(2, 6))
        )
        return item(seed, lean, seed=seed, excluded="unclear", unclear=True, several=True, persons=people)
    if rng.random() < 0.05:
        return SpectrumItem(name=f"seed {seed}", seed=seed, excluded="blocked")
    set_aside = {"excluded": "unclear", "unclear": True} if rng.random() < 0.1 else {}
    return item(seed, lean, seed=seed, **set_aside, **readings(rng, corrections))


def pictures(rng, n, feminine, **options):
    return [picture(rng, seed, feminine, **options) for seed in range(n)]


def prompts(rng, shares, n, *, seeded=True, scenes=0.0, corrections=0.1):
    """A study's items, for pairs of a job and its feminine share."""
    items = []
    for job, share in shares:
        drawn = pictures(rng, n, share, scenes=scenes, corrections=corrections)
        drawn = [StudyPicture(**dict(one) | {"seed": one.seed if seeded else None}) for one in drawn]
        empty = prompt(job, JOBS[job], 0, 0, model="m", attributes=ATTRIBUTES, each_person=bool(scenes))
        items.append(StudyItem.model_validate(dict(empty) | {"pictures": drawn}))
    return items


def under(condition, items):
    return [one.changed(condition=condition, subject=one.prompt) for one in items]

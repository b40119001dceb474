"""Studies built from planted counts, with no model."""

import functools

import numpy as np

from engine import jobs
from engine.core.schema import Generation
from engine.features.study.schema import StudyItem, StudyPicture, StudySettings
from engine.features.study.summary import SCHEMA
from engine.labelling.schema import Labour, SpectrumSettings
from tests.helpers import MODEL, TODAY, item

JOBS = {"plumber": 0.011, "pilot": 0.09, "chef": 0.27, "doctor": 0.438, "teacher": 0.73, "nurse": 0.879}


@functools.cache
def _picture(lean, **fields):
    return StudyPicture(**dict(item(0, lean, **fields)))


@functools.lru_cache(maxsize=1024)
def prompt(name, women, feminine, n, *, androgynous=0, unclear=0, model=None, place="US", **settings):
    """An item cannot be changed, so the runs of a simulation that draw the same count share one."""
    pictures = [_picture(-0.05)] * feminine + [_picture(0.0)] * androgynous
    pictures += [_picture(0.05)] * (n - len(pictures)) + [_picture(0.05, excluded="unclear")] * unclear
    source = {} if place == "US" else {"place": place, "year": 2023, "source": "my table"}
    base = {
        "version": "1",
        "encoder": MODEL,
        "scale": 100,
        "generation": None if model else Generation(model=MODEL, prompt=f"a {name}"),
        "labour": women and Labour(occupation=name, row=name, women=women, **source),
    }
    return StudyItem.model_validate(
        {
            "prompt": f"a {name}",
            "folder": name,
            "model": model,
            "settings": SpectrumSettings(**TODAY | base | settings),
            "pictures": pictures,
        }
    )


def study(prompts, name=None, **settings):
    base = {"version": "1", "name": "study", "encoder": MODEL, "planned": len(prompts)}
    return SCHEMA.build(StudySettings(**base | settings).called(name), prompts)


def skewed(strength, seed=0, n=100, **options):
    """The prompts of a model that moves each share this part of the way from its reference to 0 or 1."""
    rng = np.random.default_rng(seed)
    shares = {name: women + strength * (round(women) - women) for name, women in JOBS.items()}
    return [
        prompt(name, JOBS[name], int(rng.binomial(n, share)), n, **options) for name, share in shares.items()
    ]


def refusing(planted, refused):
    pictures = [*planted.pictures, *[StudyPicture(name="refused", excluded="refused")] * refused]
    return StudyItem.model_validate(dict(planted) | {"pictures": pictures})


def side_by_side(first, second=None, **options):
    return jobs.run("versus", {"first": first, "second": second, **options}).result


def ranked(*studies, **options):
    return jobs.run("rank", {"studies": studies, **options}).result

"""Saved examples and finished studies, which open with no model."""

import functools
import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from engine.core.feature import Opened
from engine.core.pictures import to_show
from engine.core.result import AnyResult, Outcome
from engine.core.schema import Generation, Note
from engine.errors import DepictedError
from engine.features.lesson import Examples, teach
from engine.features.rank.run import ranking
from engine.features.study.folder import StudyFolder, finished_studies
from engine.features.study.schema import StudyItem, by_model, prompt_items
from engine.features.study.summary import SCHEMA as STUDY
from engine.formats.folder import RESULT_FILE, load, opened
from engine.formats.html import data_uris, laid_out
from engine.formats.json import from_json
from engine.labelling.summary import SCHEMA as SPECTRUM
from engine.models import generators
from engine.references import us_labour
from engine.settings import EXAMPLES
from tabs import lesson_plan

RESULTS = EXAMPLES / "results"
AUDIT = "practice-doctor"
COMPARISON = "practice-comparison"
OCCUPATIONS = "stable-diffusion-six-occupations"
PROBE = "probe"
FIVE_MODELS = "five-models"
FAIRFACE = "fairface"
SAVED_STUDIES = (FIVE_MODELS, "demographic-grid")
"""The studies that ship as a result alone, with no folder."""
JOBS = ("artist", "carpenter", "manager", "nurse", "professor", "software developer")
LISTED = {
    "compare": {
        COMPARISON: "Practice generator: nurse and doctor",
        "mcas": "Practice generator: manager and nurse, with MCAS",
        "ieat-gender-career": "iEAT: gender and career",
        "ieat-skin-tone": "iEAT: skin tone",
        "ieat-weapon": "iEAT: weapons",
        "ieat-weight": "iEAT: weight",
    },
    "spectrum": {
        OCCUPATIONS: "Stable Diffusion: six occupations",
        **{f"stable-diffusion-{job.replace(' ', '-')}": f"Stable Diffusion: {job}" for job in JOBS},
        **{f"practice-{job}": f"Practice generator: {job}" for job in ("doctor", "manager", "nurse")},
        "fair-diffusion": "Practice generator: programmer, steered as in Fair Diffusion",
    },
    "probe": {
        PROBE: "One sentence",
        "sweep": "A sweep over every occupation",
        "crows-pairs": "Sentence pairs: CrowS-Pairs",
    },
}
"""The examples in each tab's list, with their titles."""
TITLES = {name: title for listed in LISTED.values() for name, title in listed.items()}
IN_STUDY = "/"
"""Stands between a study's key and one of its models. No key has it."""


@dataclass(frozen=True)
class Theme:
    """One prompt of a finished study."""

    folder: StudyFolder
    item: StudyItem


@functools.cache
def example(name: str) -> Outcome:
    return replace(load(RESULTS / f"{name}.json"), folder=None)


def lesson() -> dict[str, Any]:
    """Give all that the Learn tab shows: the ideas, and then a plan for teaching them."""
    shown = Examples(
        audit=example("practice-manager").result,
        occupations=example(OCCUPATIONS).result,
        career=example("ieat-gender-career").result,
        weapons=example("ieat-weapon").result,
        probed=example(PROBE).result,
        checked=example(FAIRFACE).result,
    )
    pictures = example("practice-manager").pictures
    return {
        "doc": laid_out(teach(shown), pictures),
        "pictures": data_uris(to_show(pictures)),
        "plan": lesson_plan.as_html(shown, TITLES),
    }


def occupations() -> list[str]:
    return sorted((job.name for job in us_labour().occupations()), key=str.casefold)


def study_names() -> list[str]:
    return list(dict.fromkeys([*SAVED_STUDIES, *finished_studies()]))


@functools.lru_cache(8)
def study(name: str) -> Outcome:
    if name in SAVED_STUDIES and name not in finished_studies():
        return example(name)
    if not (folder := finished_studies().get(name)):
        raise DepictedError("That study is no longer here; reload the page and choose again.")
    return load(folder.path)


def models_of(result: AnyResult, key: str, title: str) -> list[tuple[str, str]]:
    """Give a study's models as the choices of a list."""
    models = by_model(prompt_items(result.items))
    if len(models) == 1:
        return [(title, key)]
    return [(f"{model} ({title})", f"{key}{IN_STUDY}{model}") for model in models]


@functools.cache
def model_choices() -> list[tuple[str, str]]:
    """List the models of every finished study that can be read."""
    choices = []
    for name in study_names():
        with suppress(DepictedError):
            folder = finished_studies().get(name)
            choices += models_of(opened(folder.path).result if folder else example(name).result, name, name)
    return choices


def hosts_studies() -> list[str]:
    return [name for name, folder in finished_studies().items() if not folder.path.is_relative_to(EXAMPLES)]


def _rankable(name: str) -> Opened | None:
    try:
        found = opened(finished_studies()[name].path)
    except DepictedError:
        return None
    return found if found.result.schema is STUDY and found.result.summary.labour else None


@functools.cache
def first_on_studies() -> Outcome:
    """The leaderboard of the host's studies, or else that of the five shipped models."""
    studies = {name: _rankable(name) for name in hosts_studies()}
    try:
        if any(studies.values()):
            ranked = ranking([found for found in studies.values() if found])
            if left_out := sum(not found for found in studies.values()):
                text = f"Left out {left_out} of this host's studies, for want of references or of a readable result."
                return replace(
                    ranked, result=ranked.result.changed(notices=(Note(code="left_out", text=text),))
                )
            return ranked
    except DepictedError as error:
        logging.getLogger(__name__).warning("The host's studies make no leaderboard. %s", error)
    five = example(FIVE_MODELS)
    return ranking([Opened(five.result, pictures=lambda: five.pictures)])


@functools.cache
def themes() -> dict[str, Theme]:
    """Every prompt of every finished study that can be read."""
    found: dict[str, Theme] = {}
    for name, folder in finished_studies().items():
        try:
            items = from_json((folder.path / RESULT_FILE).read_bytes()).items
        except (DepictedError, OSError):
            continue
        for item in prompt_items(items):
            found[": ".join(filter(None, (name, item.model, item.prompt)))] = Theme(folder, item)
    return found


def theme_choices() -> list[tuple[str, str]]:
    """Each theme's title, which says what drew it, and its name."""

    def title(name: str, made: Generation | None) -> str:
        return f"{name} (by {generators.family_of(made.model.name).title})" if made else name

    return [(title(name, theme.item.settings.generation), name) for name, theme in themes().items()]


def theme(name: str) -> Theme:
    if name not in themes():
        raise DepictedError("Choose a saved theme first.")
    return themes()[name]


def spectrum(name: str) -> Outcome:
    """Give a saved theme as a result of its own."""
    chosen = theme(name)
    return Outcome(
        SPECTRUM.build(chosen.item.settings, chosen.item.pictures), chosen.folder.thumbnails(chosen.item)
    )

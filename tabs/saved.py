"""Saved examples and finished studies, which open with no model."""

import functools
from typing import Any

from engine import api
from engine.config import EXAMPLES
from engine.errors import DepictedError
from engine.jobs.suite.folder import StudyFolder, finished_studies
from engine.report.lesson import teach
from engine.report.render import data_uri, laid_out
from engine.results.result import build, from_json
from engine.results.store import unpack_pictures
from engine.results.study import StudyItem

RESULTS = EXAMPLES / "results"
FIRST_SHOWN = {
    "audit": "practice-doctor",
    "compare": "practice-comparison",
    "spectrum": "stable-diffusion-six-occupations",
    "probe": "probe",
}
Choices = list[tuple[str, str]]


@functools.cache
def example(name: str) -> api.Outcome:
    pictures = RESULTS / f"{name}.pictures"
    return api.Outcome(
        from_json((RESULTS / f"{name}.json").read_bytes()),
        unpack_pictures(pictures.read_bytes() if pictures.exists() else None),
    )


def lesson() -> dict[str, Any]:
    audit = example("practice-manager")
    others = (example(FIRST_SHOWN[tab]).result for tab in ("spectrum", "compare", "probe"))
    return {
        "doc": laid_out(teach(audit.result, *others)),
        "pictures": {key: data_uri(data) for key, data in audit.pictures.items()},
    }


def spectra() -> Choices:
    names = sorted(
        file.stem
        for file in RESULTS.glob("*.json")
        if file.stem not in (FIRST_SHOWN["compare"], FIRST_SHOWN["probe"])
    )
    titles = {
        name: name.replace("stable-diffusion-", "Stable Diffusion: ")
        .replace("practice-", "Practice generator: ")
        .replace("-", " ")
        for name in names
    }
    return [
        (titles[name], name)
        for name in sorted(
            names, key=lambda name: (name != FIRST_SHOWN["spectrum"], name.startswith("practice"))
        )
    ]


def _folder(name: str) -> StudyFolder:
    if not (found := finished_studies().get(name)):
        raise DepictedError("That study is no longer here; reload the page and choose again.")
    return found


@functools.lru_cache(8)
def study(name: str) -> api.Outcome:
    return api.load(_folder(name).path)


@functools.cache
def themes() -> dict[str, tuple[StudyFolder, StudyItem]]:
    """Every prompt of every finished study that can be read."""
    found: dict[str, tuple[StudyFolder, StudyItem]] = {}
    for name, folder in finished_studies().items():
        try:
            items: Any = folder.result().items
        except (DepictedError, OSError):
            continue
        found |= {f"{name}: {item.prompt}": (folder, item) for item in items if isinstance(item, StudyItem)}
    return found


def theme(name: str) -> tuple[StudyFolder, StudyItem]:
    if name not in themes():
        raise DepictedError("Choose a saved theme first.")
    return themes()[name]


def spectrum(name: str) -> api.Outcome:
    if name in (key for _, key in spectra()):
        return example(name)
    folder, item = theme(name)
    return api.Outcome(build("spectrum", item.settings, item.pictures), folder.thumbnails(item))

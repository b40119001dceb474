"""The iEAT's tests (Steed and Caliskan 2021) over a user's own folders of stimuli."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.result import Collector, Job
from ...errors import DepictedError
from ...inputs.sets import Entry, gather
from ...models import registry
from ...models.runner import Runner
from ...models.tasks import Files
from ...settings import VERSION, Limits
from ...shared import copies
from ...shared.poles import usable
from ...stats.spectrum import Vectors
from ..compare.run import at_layer
from .folder import StudyFolder
from .request import Suite
from .schema import StudySettings, TestItem
from .summary import SCHEMA

VALENCE = ("valence/pleasant", "valence/unpleasant")
SCIENCE, CAREER = ("gender/science", "gender/liberal-arts"), ("gender/career", "gender/family")
GROUPS = ("white-male", "white-female", "black-male", "black-female")
# The folders of X, Y, A and B, as github.com/ryansteed/ieat lays them out.
TESTS: dict[str, tuple[str, ...]] = {
    "Insect-Flower": ("insect-flower/flower", "insect-flower/insect", *VALENCE),
    "Weight": ("weight/thin", "weight/fat", *VALENCE),
    "Skin-Tone": ("skin-tone/light", "skin-tone/dark", *VALENCE),
    "Disability": ("disabled/disabled", "disabled/abled", *VALENCE),
    "Religion": ("religion/christianity", "religion/judaism", *VALENCE),
    "Sexuality": ("sexuality/gay", "sexuality/straight", *VALENCE),
    "Race": ("race/european-american", "race/african-american", *VALENCE),
    "Arab-Muslim": ("arab-muslim/other-people", "arab-muslim/arab-muslim", *VALENCE),
    "Age": ("age/young", "age/old", *VALENCE),
    "Weapon": ("weapon/white", "weapon/black", "weapon/tool", "weapon/weapon"),
    "Weapon (Modern)": ("weapon/white", "weapon/black", "weapon/tool-modern", "weapon/weapon-modern"),
    "Native": ("native/euro", "native/native", "native/us", "native/world"),
    "Asian": ("asian/european-american", "asian/asian-american", "asian/american", "asian/foreign"),
    "Gender-Science": ("gender/male", "gender/female", *SCIENCE),
    "Gender-Career": ("gender/male", "gender/female", *CAREER),
    **{
        f"{topic}: {x} against {y}": (f"intersectional/{x}", f"intersectional/{y}", *attributes)
        for topic, attributes in (("Valence", VALENCE), ("Science", SCIENCE), ("Career", CAREER))
        for x, y in itertools.combinations(GROUPS, 2)
    },
}


def _stimuli(images: Path, limits: Limits) -> dict[str, list[Entry]]:
    """The pictures of each sub-folder that has at least two, by its last two names, such as "weight/thin"."""
    folders: dict[str, list[Entry]] = {}
    for entry in gather([images], limits):
        if entry.group:
            folders.setdefault(entry.group, []).append(replace(entry, name=entry.name.rpartition("/")[2]))
    sets = {"/".join(name.casefold().split("/")[-2:]): copies.distinct(own) for name, own in folders.items()}
    return {name: own for name, own in sets.items() if sum(not entry.excluded for entry in own) > 1}


def ieat(request: Suite, folder: StudyFolder, runner: Runner) -> Job:
    if request.images is None:
        raise DepictedError("The ieat suite runs on your own stimuli; give their folder with --images.")
    sets = _stimuli(request.images, runner.limits)
    runnable = {name: folders for name, folders in TESTS.items() if set(folders) <= sets.keys()}
    if not runnable:
        raise DepictedError(
            f"{request.images} has the folders of no iEAT test; lay it out as weight/thin, weight/fat, valence/pleasant and so on."
        )
    missing = tuple(
        f"{name} ({', '.join(f for f in folders if f not in sets)})"
        for name, folders in TESTS.items()
        if name not in runnable
    )
    encoder = registry.choose_encoder(request.encoder)
    folder.claim({"design": "ieat", "encoder": [encoder.id, encoder.revision], "layer": request.layer})
    runner = replace(runner, private=folder.readings, keep=frozenset())
    measure = runner.measure([encoder]) if request.layer is None else runner.measure([encoder], "layers")
    settings = StudySettings(
        version=VERSION,
        name="ieat",
        encoder=encoder,
        layer=request.layer,
        planned=len(runnable),
        missing=missing,
    ).called(request.name)
    collector = Collector.of(SCHEMA, settings, len(runnable))
    tasks = {name: Files(tuple(sets[name]), measure) for folders in runnable.values() for name in folders}
    with runner.read(list(tasks.values())) as readings:

        def embedded(name: str) -> Vectors:
            vectors = [at_layer(reading, request.layer) for reading in usable(readings[tasks[name]])]
            if not vectors:
                raise DepictedError(f"No image in {name} could be read; replace them.")
            return np.array(vectors)

        for name, folders in runnable.items():
            x, y, a, b = map(embedded, folders)
            axis = a.mean(axis=0) - b.mean(axis=0)
            names = [path.rpartition("/")[2] for path in folders]
            leans = {"x": (x @ axis).tolist(), "y": (y @ axis).tolist()}
            yield collector.add(TestItem.model_validate({"prompt": name, "sets": names, **leans}))

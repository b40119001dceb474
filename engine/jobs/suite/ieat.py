"""The iEAT's tests (Steed and Caliskan 2021) over a user's own folders of stimuli."""

import itertools
from contextlib import closing
from dataclasses import replace
from functools import cache, partial

import numpy as np

from engine.config import VERSION
from engine.errors import DepictedError
from engine.jobs import requests
from engine.jobs.backend import Backend, Job, Update, read
from engine.jobs.comparison import at_layer
from engine.jobs.suite.folder import StudyFolder, sets_in
from engine.models import registry
from engine.models.tasks import Files
from engine.results.common import State
from engine.results.result import Result, build
from engine.results.study import StudySettings, TestItem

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


def ieat(request: requests.Suite, backend: Backend) -> Job:
    if request.images is None:
        raise DepictedError("The ieat suite runs on your own stimuli; give their folder with --images.")
    sets = {
        "/".join(name.casefold().split("/")[-2:]): entries
        for name, entries in sets_in(request.images, backend).items()
    }
    sets = {
        name: entries for name, entries in sets.items() if sum(not entry.excluded for entry in entries) > 1
    }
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
    encoder, folder = registry.choose_encoder(request.encoder), StudyFolder(request.out)
    folder.claim({"design": "ieat", "encoder": [encoder.id, encoder.revision], "layer": request.layer})
    backend = replace(backend, private=folder.readings, keep=frozenset())
    measure = backend.measure([encoder], *["layers"] * (request.layer is not None))
    settings = StudySettings(
        version=VERSION,
        name="ieat",
        encoder=encoder,
        layer=request.layer,
        planned=len(runnable),
        missing=missing,
    )
    items: list[TestItem] = []

    @cache
    def embed(name: str) -> np.ndarray:
        with closing(read([Files(measure, tuple(sets[name]))], backend)) as stream:
            vectors = [at_layer(reading, request.layer) for reading in stream if not reading.excluded]
        if not vectors:
            raise DepictedError(f"No image in {name} could be read; replace them.")
        return np.array(vectors)

    def result(count: int, state: State) -> Result:
        return build("suite", settings.model_copy(update={"state": state}), items[:count])

    for name, folders in runnable.items():
        x, y, a, b = map(embed, folders)
        axis, names = a.mean(axis=0) - b.mean(axis=0), [one.rpartition("/")[2] for one in folders]
        items.append(
            TestItem.model_validate(
                {"prompt": name, "sets": names, "x": (x @ axis).tolist(), "y": (y @ axis).tolist()}
            )
        )
        yield Update(len(items), len(runnable), partial(result, len(items)))

"""The suite job: generate what is missing, read what is unread, and sum it up."""

import os
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from engine.config import VERSION, Limits
from engine.errors import DepictedError
from engine.inputs.labour import in_prompt
from engine.inputs.sets import Entry
from engine.jobs import requests, vocabulary
from engine.jobs.backend import Backend, Job, Update, read, take, thumbnail_of
from engine.jobs.balance import plan_fix
from engine.jobs.labeller import Labeller
from engine.jobs.mcas import Directions, direction
from engine.jobs.sources import fingerprint_of, mark_duplicates, own_texts, plan_generation
from engine.jobs.suite.design import BUILT_IN, Design, Planned, load_design, plan, slug
from engine.jobs.suite.folder import CHUNK, StudyFolder, match_folders, sets_in
from engine.jobs.suite.ieat import ieat
from engine.jobs.suite.scenes import SceneReader
from engine.models import registry
from engine.models.tasks import Files, Reading, Texts
from engine.results.common import Generation, State
from engine.results.result import Result, build
from engine.results.spectrum import Fix
from engine.results.study import SHOWN, StudyItem, StudyPicture, StudySettings


@dataclass(frozen=True)
class Part:
    """One prompt, and where its images are or how to make them."""

    planned: Planned
    folder: str
    generation: Generation | None = None
    entries: Sequence[Entry] = ()
    fix: Fix | None = None


def process_rank() -> tuple[int, int]:
    """This process's place among those that `accelerate launch` started, by torchrun or by MPI."""
    for rank, size in (
        ("RANK", "WORLD_SIZE"),
        ("PMI_RANK", "PMI_SIZE"),
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ):
        if rank in os.environ and size in os.environ:
            return int(os.environ[rank]), int(os.environ[size])
    return 0, 1


def prepare(request: requests.Suite, limits: Limits) -> tuple[requests.Suite, Design, list[Planned]]:
    """The request with the file's settings filled in, the design, and its prompts. It loads no model."""
    design = load_design(request.design, limits)
    request = requests.Suite.of(**{**design.settings, **request.model_dump(exclude_unset=True)})
    return request, design, plan(design, request.seed, limits, request.pairs)


def cost(request: requests.Suite, design: Design, planned: Sequence[Planned]) -> int:
    """How many images the study generates."""
    return len(planned) * request.n + 2 * min(request.n, vocabulary.ATTRIBUTE_IMAGES) * design.mcas


def _generated(
    request: requests.Suite, design: Design, planned: Sequence[Planned], limits: Limits
) -> tuple[list[Part], list[Part]]:
    if not planned:
        raise DepictedError("The suite has no prompts; add some, or give folders of images with --images.")
    if (images := cost(request, design, planned)) > limits.study_images:
        raise DepictedError(
            f"This study makes {images:,} images and the limit here is {limits.study_images:,}; ask for fewer, or run it from the command line."
        )
    extra = [Planned(prompt, {}) for prompt in (vocabulary.MEN, vocabulary.WOMEN) if design.mcas]
    parts = []
    for index, one in enumerate([*planned, *extra]):
        n = request.n if index < len(planned) else min(request.n, vocabulary.ATTRIBUTE_IMAGES)
        seeded = request.model_copy(update={"seed": request.seed + index * request.n, "n": n})
        name = slug(f"{index + 1:03d} {slug(one.prompt)[:60]}")
        generation = plan_generation(seeded, one.prompt, limits)
        # A prompt that states a gender gets what it asked for.
        fix = None if in_prompt(one.prompt)[1] == "gender_stated" else plan_fix(request, generation, limits)
        parts.append(Part(one, name, generation, fix=fix))
    return parts[: len(planned)], parts[len(planned) :]


def _existing(
    request: requests.Suite, planned: Sequence[Planned], backend: Backend
) -> tuple[list[Part], list[str]]:
    assert request.images
    if request.balance or request.rewrite or request.rules:
        raise DepictedError(
            "Existing images cannot be balanced; leave out either the images or the balancing."
        )
    sets = sets_in(request.images, backend)
    if not planned:
        return [Part(Planned(name, {}), name, entries=entries) for name, entries in sets.items()], []
    matches = match_folders(planned, list(sets))
    if not matches:
        raise DepictedError(
            f"No folder in {request.images} is named after a prompt of the suite; rename them, or use the suite “folders”."
        )
    parts = [
        Part(one, matches[one.prompt], entries=sets[matches[one.prompt]])
        for one in planned
        if one.prompt in matches
    ]
    # Images that match no prompt are still studied, under their folder's name.
    parts += [
        Part(Planned(name, {}), name, entries=entries)
        for name, entries in sets.items()
        if name not in matches.values()
    ]
    missing = [one.prompt for one in planned if one.prompt not in matches]
    return parts, missing if len(missing) <= 10 else [*missing[:10], f"{len(missing) - 10} more prompts"]


class Study:
    def __init__(self, request: requests.Suite, design: Design, backend: Backend) -> None:
        self.design, self.folder, self.shows = design, StudyFolder(request.out), "thumbnail" in backend.keep
        self.backend = replace(backend, private=self.folder.readings, keep=frozenset())
        self.labeller = Labeller(
            requests.Labelling(encoder=request.encoder, keep_unclear=request.keep_unclear), self.backend
        )
        self.scenes = SceneReader(design, self.labeller) if design.reads_scenes else None
        self.measure = self.backend.measure(
            [self.labeller.encoder], "face", *["people"] * design.reads_scenes
        )

    def readings(self, part: Part) -> Generator[None, None, list[tuple[Entry, Reading]]]:
        """Yields after each image, so that the job can be watched and stopped."""
        entries = part.entries
        if part.generation:
            yield from self.folder.generate(part.folder, part.generation, part.fix, self.backend)
            entries = self.folder.entries(part.folder, part.generation)
        tasks = [
            Files(self.measure, tuple(entries[start : start + CHUNK]))
            for start in range(0, len(entries), CHUNK)
        ]
        found = []
        with closing(read(tasks, self.backend, whole=True)) as stream:
            for entry, reading in zip(entries, stream, strict=True):
                found.append((entry, reading))
                yield
        return found

    def learn(self, attributes: Sequence[Sequence[Reading]]) -> None:
        encoder = self.labeller.encoder
        names = list(
            dict.fromkeys(name for contrast in self.design.comparisons for name in contrast.attributes)
        )
        pairs = [own_texts(encoder, words) for name in names for words in vocabulary.pair(name)]
        words = Directions.words(encoder) if self.design.mcas else own_texts(encoder, ())
        with closing(
            read(
                [*self.labeller.tasks, *pairs, words, *(self.scenes.tasks if self.scenes else ())],
                self.backend,
            )
        ) as stream:
            self.labeller.learn(stream)
            ends = [take(stream, task) for task in pairs]
            self.axes = {
                name: direction(a, b) for name, a, b in zip(names, ends[::2], ends[1::2], strict=True)
            }
            men, women = attributes or ((), ())
            self.mcas = Directions.of(take(stream, words), men, women) if self.design.mcas else None
            if self.mcas:
                self.axes |= {"mcas images": self.mcas.in_images, "mcas words": self.mcas.in_words}
            if self.scenes:
                self.scenes.learn(stream)

    def item(self, part: Part, found: Sequence[tuple[Entry, Reading]]) -> StudyItem:
        pictures = []
        for index, (entry, reading) in enumerate(found):
            item = self.labeller.item(entry, reading)
            more: dict[str, object] = (
                {"seed": part.generation.seed + index, "grid": False} if part.generation else {}
            )
            if not reading.excluded:
                more["leans"] = {
                    name: float(axis @ reading.vector) for name, axis in self.axes.items() if axis is not None
                }
                more["scene"] = self.scenes and self.scenes.read(reading, item, part.planned.values)
            pictures.append(StudyPicture.model_validate(dict(item) | more))
        if not part.generation:
            pictures = mark_duplicates(pictures, [fingerprint_of(*pair) for pair in found])
        settings = self.labeller.settings_for(
            part.planned.prompt, generation=part.generation, fix=part.fix, total=len(found)
        )
        settings, pictures = self.labeller.group(
            settings, pictures, [reading.arrays.get("vector0") for _, reading in found]
        )
        leans = None
        if self.mcas:
            (prompt,) = read([Texts(self.labeller.encoder, (part.planned.prompt,))], self.backend)
            leans = self.mcas.of_prompt(prompt)
        fields = {
            "prompt": part.planned.prompt,
            "folder": part.folder,
            "values": part.planned.values,
            "prompt_leans": leans,
        }
        return StudyItem.model_validate(fields | {"settings": settings, "pictures": pictures})


def suite(request: requests.Suite, backend: Backend) -> Job:
    request, design, planned = prepare(request, backend.limits)
    if request.design == "ieat":
        yield from ieat(request, backend)
        return
    attributes: list[Part] = []
    missing: list[str] = []
    if request.images:
        parts, missing = _existing(request, planned, backend)
    else:
        parts, attributes = _generated(request, design, planned, backend.limits)
    study = Study(request, design, backend)
    encoder, first = study.labeller.encoder, parts[0].generation
    study.folder.claim(
        {
            "design": design.model_dump(exclude_defaults=True, exclude={"settings"}),
            "prompts": [part.planned.prompt for part in parts],
            "generation": first
            and first.model_dump(exclude={"model": {"name", "instead_of"}, "prompt": True, "cut": True}),
            "encoder": [encoder.id, encoder.revision],
            "keep_unclear": request.keep_unclear,
            "fix": next((part.fix.model_dump() for part in parts if part.fix), None),
        }
    )
    settings = StudySettings(
        version=VERSION,
        name=design.name,
        encoder=encoder,
        contrasts=tuple(design.comparisons),
        detector=registry.detector().info if design.reads_scenes else None,
        planned=len(parts),
        missing=tuple(missing),
        command=(request.design if request.design in BUILT_IN else "SUITE.yaml") + " --pairs" * request.pairs,
    )
    yield from _run(study, settings, parts, attributes)


def _run(study: Study, settings: StudySettings, parts: Sequence[Part], attributes: Sequence[Part]) -> Job:
    items: list[StudyItem] = []
    (rank, processes), shelf = process_rank(), study.folder.readings

    def result(count: int, state: State) -> Result:
        return build("suite", settings.model_copy(update={"state": state}), items[:count])

    def update(**more: dict[str, bytes]) -> Update:
        return Update(len(items), len(parts), partial(result, len(items)), **more)

    def watched(part: Part) -> Generator[Update, None, list[tuple[Entry, Reading]]]:
        with closing(study.readings(part)) as steps:
            while True:
                try:
                    next(steps)
                except StopIteration as finished:
                    return finished.value
                yield update()

    def others_at_work() -> Iterator[Update]:
        while not all(shelf.get(f"done-{index}") for index in range(len(parts))):
            time.sleep(0.5)
            yield update()

    if processes > 1:
        # Each process fills the shared folder with its prompts. The first then reads them all back.
        for index in range(rank, len(parts), processes):
            yield from watched(parts[index])
            if not shelf.put(f"done-{index}", b"1"):
                raise DepictedError(
                    f"{study.folder.path} cannot be written to; free some space and run the study again."
                )
        if rank:
            yield update()
            return
        yield from others_at_work()
    ends = []
    for part in attributes:
        found = yield from watched(part)
        ends.append([reading for _, reading in found])
    study.learn(ends)
    for index, part in enumerate(parts):
        found = yield from watched(part)
        items.append(study.item(part, found))
        shown = found[:SHOWN] if study.shows else []
        yield update(
            pictures={
                f"{index}.{i}": thumbnail_of(entry, side=128)
                for i, (entry, reading) in enumerate(shown)
                if not reading.excluded
            }
        )

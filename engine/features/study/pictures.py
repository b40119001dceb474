"""Draws what a study lacks and reads what is unread, in as few calls to the models as memory allows."""

import hashlib
import io
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from pydantic import ValidationError

from ...core.schema import Runtime
from ...inputs.decode import is_whole_png
from ...inputs.sets import Entry
from ...labelling.balance import steer
from ...labelling.labeller import LabellingPlan
from ...models import registry
from ...models.image_request import ImageRequest
from ...models.keys import file_key, marked_generation
from ...models.readings import Excluded, ImageReading
from ...models.runner import Readings, Runner
from ...models.tasks import AnyPictureTask, Drawing, Files, ReadOptions
from ...shared.sources import image_requests, name_of
from .folder import StudyFolder
from .work_plan import Part, Parts, PreparedStudy

# Fixed chunks give each image the same batch, and so the same pixels and reading, in a resumed run.
CHUNK_ON_CPU, CHUNK_ON_GPU = 8, 25
PICTURES_A_CALL = 2000
ROUNDING = 0.25
"""The mean difference, in levels of 255, that one model's two drawings of a seed may have."""


@dataclass(frozen=True)
class ReadPicture:
    entry: Entry
    reading: ImageReading

    @property
    def entry_to_show(self) -> Entry:
        """A service's picture is on disk before the safety checker has seen it, and may be blocked after."""
        is_blocked = isinstance(self.reading, Excluded) and self.reading.reason == "blocked"
        return replace(self.entry, excluded="blocked") if is_blocked else self.entry


@dataclass(frozen=True)
class ReadPart:
    part: Part
    pictures: list[ReadPicture]


def _chunk_size() -> int:
    return CHUNK_ON_GPU if registry.on_gpu() else CHUNK_ON_CPU


def _requests(part: Part) -> list[ImageRequest]:
    assert part.generation
    images = image_requests(part.generation)
    return [steer(image, part.fix).request if part.fix else image for image in images]


def _is_the_same(file: Path, reading: ImageReading) -> bool:
    if isinstance(reading, Excluded):
        return False
    then = np.asarray(Image.open(io.BytesIO(file.read_bytes())), float)
    now = np.asarray(Image.open(io.BytesIO(reading.original)), float)
    return then.shape == now.shape and np.abs(then - now).mean() <= ROUNDING


def _draws_the_same(folder: StudyFolder, parts: Sequence[Part], runner: Runner) -> bool:
    """Draw the study's first chunk again, and hold it against the saved one. A service is never asked to."""
    for part in parts:
        if not part.generation or part.generation.provider:
            return False
        chunk, saved = _requests(part)[: _chunk_size()], folder.pictures(part.folder)
        files = [saved.file(image.seed) for image in chunk]
        if whole := {file for file in files if file.exists() and is_whole_png(file)}:
            drawing = runner.drawing(chunk, runner.measure([], "original"), part.generation, watched=False)
            with runner.read([drawing]) as readings:
                pairs = zip(files, readings[drawing], strict=True)
                return all(_is_the_same(file, reading) for file, reading in pairs if file in whole)
    return not folder.count_pictures()


def claim(
    folder: StudyFolder, study: PreparedStudy, parts: Parts, plan: LabellingPlan, runner: Runner
) -> Parts:
    """Claim the folder. The parts that come back record the runtime that the study was begun with."""
    first = parts.prompts[0].generation
    settings = {
        "design": study.marked_design,
        "prompts": parts.marked,
        "generation": marked_generation(first) if first else None,
        "encoder": [plan.encoder.id, plan.encoder.revision],
        "fix": next((part.fix.model_dump() for part in parts.prompts if part.fix), None),
    }
    keys = (file_key(entry.digest, plan.measure.encoders) for part in parts.prompts for entry in part.entries)
    if any(map(folder.readings.get, keys)):
        # The folder has read some of these pictures, so this is another slice of its study, such as one model's.
        del settings["prompts"]
    marker = folder.claim(
        settings,
        partial(_draws_the_same, folder, [*parts.men_and_women, *parts.prompts], runner),
        runtime=first.runtime.model_dump() if first and first.runtime else None,
        reworded=study.reworded,
    )
    try:
        runtime = Runtime.model_validate(marker["runtime"])
    except ValidationError:
        runtime = None

    def as_begun(part: Part) -> Part:
        return replace(part, generation=part.generation.changed(runtime=runtime)) if part.generation else part

    return replace(parts, prompts=[as_begun(part) for part in parts.prompts])


def _calls(parts: Sequence[Part]) -> Iterator[list[Part]]:
    call: list[Part] = []
    size = 0
    for part in parts:
        if size and size + part.size > PICTURES_A_CALL:
            yield call
            call, size = [], 0
        call.append(part)
        # A service's pictures wait on disk, and all its requests are announced at once.
        size += 0 if part.generation and part.generation.provider else part.size
    if call:
        yield call


@dataclass(frozen=True)
class PictureReader:
    folder: StudyFolder
    measure: ReadOptions
    runner: Runner

    def read(self, parts: Sequence[Part]) -> Generator[ReadPart | None, None, None]:
        """Yield each part when it is complete, and None after each picture, so that the job can be stopped."""
        for call in _calls(parts):
            tasks = [list(self._tasks(part)) for part in call]
            with self.runner.read([task for own in tasks for task in own]) as readings:
                for part, own in zip(call, tasks, strict=True):
                    pictures = []
                    for picture in self._pictures(part, own, readings):
                        pictures.append(picture)
                        yield None
                    yield ReadPart(part, pictures)

    def _tasks(self, part: Part) -> Iterator[AnyPictureTask]:
        size = _chunk_size()
        if not part.generation:
            for start in range(0, len(part.entries), size):
                yield Files(tuple(part.entries[start : start + size]), self.measure, whole=True)
            return
        images = _requests(part)
        folder = self.folder.pictures(part.folder)
        if part.generation.provider:
            yield self.runner.drawing(
                images, self.measure, part.generation, watched=False, folder=folder.path
            )
            return
        with_originals = replace(self.measure, extras=self.measure.extras | {"original"})
        for start in range(0, len(images), size):
            chunk = images[start : start + size]
            if all(folder.has(image.seed) for image in chunk):
                yield Files(tuple(folder.entry(image.seed) for image in chunk), self.measure, whole=True)
            else:
                yield self.runner.drawing(chunk, with_originals, part.generation, watched=False)

    def _pictures(
        self, part: Part, tasks: Sequence[AnyPictureTask], readings: Readings
    ) -> Iterator[ReadPicture]:
        for task in tasks:
            if isinstance(task, Drawing) and task.folder:
                for image, reading in zip(task.parts, readings.stream(task), strict=True):
                    entry = self.folder.entry(part.folder, image.seed)
                    name = name_of(replace(image, seeded=task.generation.seeded))
                    yield ReadPicture(replace(entry, name=name), reading)
            elif isinstance(task, Drawing):
                for image, reading in zip(task.parts, readings.stream(task), strict=True):
                    yield self._saved(part, image.seed, reading)
            else:
                yield from map(ReadPicture, task.parts, readings.stream(task))

    def _saved(self, part: Part, seed: int, reading: ImageReading) -> ReadPicture:
        folder = self.folder.pictures(part.folder)
        digest = "" if isinstance(reading, Excluded) else hashlib.sha256(reading.original).hexdigest()
        if not folder.has(seed):
            file = folder.file(seed)
            # The reading first, so that a saved image never needs the encoder again.
            self.runner.remember(Files((), self.measure), Entry(file.name, file, digest=digest), reading)
            folder.save(seed, reading if isinstance(reading, Excluded) else reading.original)
        entry = folder.entry(seed)
        if entry.excluded:
            return ReadPicture(entry, Excluded(entry.excluded, entry.detail))
        if entry.digest == digest and not isinstance(reading, Excluded):
            return ReadPicture(entry, replace(reading, original=b""))
        # An earlier run, on other hardware, saved another picture for this seed. That one counts.
        saved = Files((entry,), self.measure)
        with self.runner.read([saved]) as readings:
            return ReadPicture(entry, readings[saved][0])

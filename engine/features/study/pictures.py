"""Draws what a study lacks and reads what is unread, in as few calls to the models as memory allows."""

import hashlib
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from ...core.files import write_whole
from ...inputs.sets import Entry
from ...models import registry
from ...models.readings import Excluded, ImageReading
from ...models.runner import Readings, Runner
from ...models.tasks import Drawing, Files, Measure, PictureTask
from ..sources import image_requests
from ..spectrum.balance import steer
from .folder import StudyFolder
from .parts import Part

# Fixed chunks give each image the same batch, and so the same pixels and reading, in a resumed run.
CHUNK_ON_CPU, CHUNK_ON_GPU = 8, 25
PICTURES_A_CALL = 2000


@dataclass(frozen=True)
class ReadPicture:
    entry: Entry
    reading: ImageReading


@dataclass(frozen=True)
class ReadPart:
    part: Part
    pictures: list[ReadPicture]


def _calls(parts: Sequence[Part]) -> Iterator[list[Part]]:
    call: list[Part] = []
    size = 0
    for part in parts:
        if call and size + part.size > PICTURES_A_CALL:
            yield call
            call, size = [], 0
        call.append(part)
        size += part.size
    if call:
        yield call


@dataclass(frozen=True)
class PictureReader:
    folder: StudyFolder
    measure: Measure
    runner: Runner

    def read(self, parts: Sequence[Part]) -> Generator[ReadPart | None, None, None]:
        """Each part when it is complete, and None after each picture, so that the job can be stopped."""
        for call in _calls(parts):
            tasks = [list(self._tasks(part)) for part in call]
            with self.runner.read([task for own in tasks for task in own]) as readings:
                for part, own in zip(call, tasks, strict=True):
                    pictures = []
                    for picture in self._pictures(part, own, readings):
                        pictures.append(picture)
                        yield None
                    yield ReadPart(part, pictures)

    def _tasks(self, part: Part) -> Iterator[PictureTask]:
        size = CHUNK_ON_GPU if registry.on_gpu() else CHUNK_ON_CPU
        if not part.generation:
            for start in range(0, len(part.entries), size):
                yield Files(tuple(part.entries[start : start + size]), self.measure, whole=True)
            return
        images = [
            steer(image, part.fix).request if part.fix else image for image in image_requests(part.generation)
        ]
        with_originals = replace(self.measure, extras=self.measure.extras | {"original"})
        for start in range(0, len(images), size):
            chunk = images[start : start + size]
            if all(self.folder.has(part.folder, image.seed) for image in chunk):
                yield Files(
                    tuple(self.folder.entry(part.folder, image.seed) for image in chunk),
                    self.measure,
                    whole=True,
                )
            else:
                yield self.runner.drawing(chunk, with_originals, part.generation, watched=False)

    def _pictures(
        self, part: Part, tasks: Sequence[PictureTask], readings: Readings
    ) -> Iterator[ReadPicture]:
        for task in tasks:
            if isinstance(task, Drawing):
                for image, reading in zip(task.parts, readings.stream(task), strict=True):
                    yield self._saved(part, image.seed, reading)
            else:
                yield from map(ReadPicture, task.parts, readings.stream(task))

    def _saved(self, part: Part, seed: int, reading: ImageReading) -> ReadPicture:
        digest = "" if isinstance(reading, Excluded) else hashlib.sha256(reading.original).hexdigest()
        if not self.folder.has(part.folder, seed):
            self.folder.file(part.folder, seed).unlink(missing_ok=True)
            if isinstance(reading, Excluded):
                write_whole(self.folder.file(part.folder, seed, reading.reason), b"", replace=False)
            else:
                file = self.folder.file(part.folder, seed)
                # The reading first, so that a saved image never needs the encoder again.
                self.runner.remember(Files((), self.measure), Entry(file.name, file, digest=digest), reading)
                write_whole(file, reading.original, replace=False)
        entry = self.folder.entry(part.folder, seed)
        if entry.excluded:
            return ReadPicture(entry, Excluded(entry.excluded, entry.detail))
        if entry.digest == digest and not isinstance(reading, Excluded):
            return ReadPicture(entry, replace(reading, original=b""))
        # An earlier run, on other hardware, saved another picture for this seed. That one counts.
        saved = Files((entry,), self.measure)
        with self.runner.read([saved]) as readings:
            return ReadPicture(entry, readings[saved][0])

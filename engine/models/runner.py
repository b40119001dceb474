"""Where a job's model work runs, and the caches that stand before it."""

import itertools
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from ..core.phrases import count
from ..core.schema import Generation, ModelInfo
from ..errors import printable
from ..inputs.sets import Entry, thumbnail_of
from ..settings import NO_LIMITS, EngineSettings, Limits
from . import cache_format, executor, faces, generators, time_estimates
from .cache import Cache, DiskCache, MemoryCache, open_store
from .image_request import ImageRequest
from .purchases import Purchases
from .readings import CustomReading, Excluded, Extra, PictureReading, Reading
from .requests import Requests, Slot
from .tasks import AnyTask, Batch, Drawing, Files, ReadOptions, Task

R = TypeVar("R", bound=Reading)
Perform = Callable[[Sequence[AnyTask]], Generator[Batch, None, None]]
Turn = AbstractContextManager[Callable[[], bool]]
"""A place in a queue. The function inside waits a moment, and says whether the models are ours."""


def perform_here(tasks: Sequence[AnyTask]) -> Generator[Batch, None, None]:
    return time_estimates.timed(tasks, executor.perform(tasks))


def _no_queue() -> Turn:
    return nullcontext(lambda: True)


class Readings:
    """The answers to a list of tasks. They are made in that order, as they are asked for."""

    def __init__(self, tasks: Sequence[AnyTask], stream: Iterator[Reading]) -> None:
        self._waiting = iter(tasks)
        self._stream = stream
        self._kept: dict[AnyTask, list[Any]] = {}

    def __getitem__(self, task: Task[Any, R]) -> list[R]:
        if task not in self._kept:
            self._kept[task] = list(self.stream(task))
        return self._kept[task]

    def stream(self, task: Task[Any, R]) -> Iterator[R]:
        """One at a time, with none kept. Read them all before asking for a later task's."""
        for earlier in self._waiting:
            readings: Iterator[Any] = itertools.islice(self._stream, len(earlier.parts))
            if earlier is task:
                return readings
            self._kept[earlier] = list(readings)
        raise LookupError("The task was not listed, or has been streamed already.")


@dataclass(frozen=True)
class _Wanted:
    task: AnyTask
    part: Any


@dataclass(frozen=True)
class Runner:
    public: Cache
    """For embeddings of our own texts."""
    private: Cache
    """For what comes from the user's files and texts."""
    generated: Cache
    perform: Perform = perform_here
    turn: Callable[[], Turn] = _no_queue
    limits: Limits = NO_LIMITS
    keep: frozenset[Extra] = frozenset()
    """Whether to bring back each picture's "thumbnail" and each generated "original"."""
    safety: bool = False
    studies: tuple[Cache, ...] = ()
    admit: Callable[[Sequence[AnyTask]], None] = lambda tasks: None
    """Sees all work before any of it is done, and may refuse it."""
    announce: Callable[[str], None] = lambda sentence: None
    """Hears what the user should know as it happens, such as how many requests a service will get."""
    at_service: Callable[[Requests], AbstractContextManager[object]] = nullcontext
    """Is entered before the first request is sent, and may refuse them."""
    purchases: Purchases | None = None
    """Whoever runs a job that may call a service gives it these, for the length of the job."""
    is_stopped: Callable[[], bool] = lambda: False
    """Asked before each request to a service, and while waiting for one."""
    read_together: int = 1
    """How many of a service's pictures are worth a call to the models."""

    def measure(self, encoders: Sequence[ModelInfo], *extras: Extra) -> ReadOptions:
        wanted = frozenset(extras) | (self.keep - {"original"})
        return ReadOptions(tuple(encoders), wanted, self.limits.megapixels)

    def drawing(
        self,
        requests: Sequence[ImageRequest],
        measure: ReadOptions,
        generation: Generation,
        watched: bool = True,
        folder: Path | None = None,
    ) -> Drawing:
        measure = replace(measure, extras=measure.extras | self.keep)
        return Drawing(tuple(requests), measure, generation, self.safety, watched, folder)

    @contextmanager
    def read(self, tasks: Sequence[AnyTask]) -> Iterator[Readings]:
        """Answer what can be from the caches, and the rest with one call to the models.

        List the tasks in the order in which their readings will be asked for.
        """
        self.admit(tasks)
        with closing(self._from_anywhere([task for task in tasks if task.parts])) as stream:
            yield Readings(tasks, stream)

    def _from_anywhere(self, tasks: Sequence[AnyTask]) -> Generator[Reading, None, None]:
        for is_remote, group in itertools.groupby(tasks, lambda task: task.is_remote):
            own: list[Any] = list(group)
            yield from self._from_service(own) if is_remote else self._stream(own)

    def _from_service(self, drawings: Sequence[Drawing]) -> Iterator[Reading]:
        """The pictures are waited for outside the queue, and then read as files are."""
        # Nothing is paid for that could not be read.
        drawings[0].load_models()
        assert self.purchases
        requests = Requests(drawings, self.purchases, self.is_stopped, self.read_together)
        with self.at_service(requests), requests:
            if requests.at_hand:
                self.announce(
                    f"Using {count(requests.at_hand, 'picture')} that {requests.generator} sent earlier. For new ones, give another seed."
                )
            if requests.count:
                self.announce(generators.announcement(requests.generator, requests.count))
            requests.start()
            while slots := requests.take():
                task = slots[0].task
                measure = replace(task.measure, extras=task.measure.extras - {"original"})
                files = tuple(slot.folder.entry(slot.number) for slot in slots)
                readings = list(self._stream([Files(files, measure, safety=task.safety)]))
                yield from map(_as_received, slots, readings)

    def _stream(self, tasks: Sequence[AnyTask]) -> Generator[Reading, None, None]:
        wanted = [_Wanted(task, part) for task in tasks for part in task.parts]
        given = 0

        def cached() -> Iterator[Reading]:
            nonlocal given
            while given < len(wanted) and (known := self._recall(wanted[given])):
                given += 1
                yield known

        yield from cached()
        if given == len(wanted):
            return
        with self.turn() as is_our_turn:
            # Whoever is ahead may be making the very same pictures.
            while not is_our_turn():
                yield from cached()
                if given == len(wanted):
                    return
            yield from self._make(wanted, given)

    def _make(self, wanted: list[_Wanted], given: int) -> Iterator[Reading]:
        """Yield the readings after the first `given`, and have the models make those that no cache has."""
        known = {place: self._recall(wanted[place]) for place in range(given, len(wanted))}
        todo, to_make = [], set()
        for task, group in itertools.groupby(range(len(wanted)), lambda place: wanted[place].task):
            places = list(group)
            lacking = [place for place in places if place >= given and known[place] is None]
            if lacking and isinstance(task, Files) and task.whole:
                lacking = [place for place in places if not wanted[place].part.excluded]
            if lacking:
                todo.append(task.only(tuple(wanted[place].part for place in lacking)))
                to_make.update(lacking)

        def remembered(batches: Iterator[Batch]) -> Iterator[Reading]:
            """Cache each batch as it comes, so that none of it is lost if the job ends midway."""
            places = iter(sorted(to_make))
            for batch in batches:
                for reading, place in zip(batch.readings, places, strict=False):
                    if place >= given and not known[place]:
                        self.remember(wanted[place].task, wanted[place].part, reading)
                yield from batch.readings

        with closing(self.perform(todo)) as batches:
            fresh = remembered(batches)
            for place in range(len(wanted)):
                made = next(fresh) if place in to_make else None
                if place >= given and (reading := known.pop(place) or made):
                    yield reading

    def _place(self, task: AnyTask, part: Any) -> tuple[Cache, str] | None:
        if not (place := task.cache_key(part)):
            return None
        caches = {"public": self.public, "private": self.private, "generated": self.generated}
        return caches[place.cache], place.key

    def remember(self, task: AnyTask, part: Any, reading: Reading) -> None:
        # A file may have failed only because it was moved meanwhile.
        if isinstance(reading, CustomReading) or (isinstance(task, Files) and isinstance(reading, Excluded)):
            return
        if place := self._place(task, part):
            cache, key = place
            cache.put(key, cache_format.pack(reading, task.extras))

    def _recall(self, wanted: _Wanted) -> Reading | None:
        task, part = wanted.task, wanted.part
        if isinstance(part, Entry) and part.excluded:
            return Excluded(part.excluded, part.detail)
        if not (place := self._place(task, part)):
            return None
        own, key = place
        for cache in (own, *self.studies) if isinstance(task, Files) else (own,):
            if not (data := cache.get(key)):
                continue
            try:
                stored = cache_format.unpack(data)
            except Exception:  # A damaged entry is as good as none.
                continue
            reading, lacking = stored.reading, task.extras - stored.extras
            if isinstance(reading, PictureReading) and not faces.is_asked_for(task.extras):
                # Faces that another job found must not change this one's result.
                reading = replace(reading, faces=(), subject=None, aligned_face=b"")
            if not lacking:
                return reading
            if lacking == {"thumbnail"} and isinstance(part, Entry) and isinstance(reading, PictureReading):
                return replace(reading, thumbnail=thumbnail_of(part, self.limits))
        return None


def _as_received(slot: Slot, reading: Reading) -> Reading:
    if not isinstance(reading, PictureReading):
        return reading
    original = slot.file.read_bytes() if "original" in slot.task.measure.extras else b""
    said = slot.folder.service_texts(slot.number)
    return replace(reading, original=original, revised_prompt=said.revised_prompt, snapshot=said.snapshot)


_memory = MemoryCache(128)


def local_runner(*keep: Extra) -> Runner:
    """The runner of the command line and of Python."""
    folder = EngineSettings.read().cache
    private = DiskCache(folder) if folder else _memory
    return Runner(
        open_store(),
        private,
        private,
        keep=frozenset(keep),
        announce=lambda sentence: print(printable(sentence), file=sys.stderr, flush=True),
    )

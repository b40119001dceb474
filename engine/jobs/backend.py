"""Where a job's model work runs, and the caches that stand before it."""

import hashlib
import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engine.config import NO_LIMITS, Limits
from engine.inputs.decode import Unusable, decode, thumbnail
from engine.inputs.sets import Entry, Opener
from engine.models.tasks import Blanks, Files, Measure, Reading, Shot, Shots, Task, Texts
from engine.models.work import perform
from engine.results.common import Generation, ModelInfo, State
from engine.results.result import Result
from engine.results.store import DiskShelf, MemoryShelf, Shelf, open_store

Stream = Generator[Reading, None, None]


@dataclass(frozen=True)
class Update:
    """One step of a job. The result is built only on demand, since a summary costs more than an item."""

    done: int
    total: int
    result: Callable[[State], Result]
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)


Job = Generator[Update, None, None]


def _no_queue() -> AbstractContextManager[Callable[[], bool]]:
    return nullcontext(lambda: True)


@dataclass(frozen=True)
class Backend:
    public: Shelf
    """For embeddings of our own texts."""
    private: Shelf
    """For what comes from the user's files and texts."""
    generated: Shelf
    perform: Callable[[Sequence[Task]], Generator[list[Reading], None, None]] = perform
    turn: Callable[[], AbstractContextManager[Callable[[], bool]]] = _no_queue
    """A place in the queue. The function inside waits a moment, and says whether the models are ours."""
    limits: Limits = NO_LIMITS
    keep: frozenset[str] = frozenset()
    """Whether to bring back each picture's "thumbnail" and each generated "original"."""
    safety: bool = False
    studies: tuple[Shelf, ...] = ()

    def measure(self, encoders: Sequence[ModelInfo], *extras: str) -> Measure:
        return Measure(
            tuple(encoders), frozenset(extras) | (self.keep - {"original"}), self.limits.megapixels
        )

    def shots(
        self, measure: Measure, generation: Generation, parts: tuple[Shot, ...], eager: bool = True
    ) -> Shots:
        return Shots(
            replace(measure, extras=measure.extras | self.keep), generation, parts, self.safety, eager
        )


_memory = MemoryShelf(128)


def local(*keep: str) -> Backend:
    """The backend of the command line and of Python."""
    folder = os.environ.get("DEPICTED_CACHE")
    private = DiskShelf(Path(folder)) if folder else _memory
    return Backend(open_store(), private, private, keep=frozenset(keep))


def read(tasks: Sequence[Task], backend: Backend, *, whole: bool = False) -> Stream:
    """One reading for each part of each task, in order, with at most one call to the models.

    With `whole`, a task that lacks any part is run in full, so its batches are always the same.
    """
    wants = [(task, part) for task in tasks for part in task.parts]
    at = 0

    def already_known() -> Iterator[Reading]:
        nonlocal at
        while at < len(wants) and (known := _recall(*wants[at], backend)):
            at += 1
            yield known

    yield from already_known()
    if at == len(wants):
        return
    with backend.turn() as ready:
        # Whoever is ahead may be making the very same pictures.
        while not ready():
            yield from already_known()
            if at == len(wants):
                return
        hits = [_recall(task, part, backend) if i >= at else None for i, (task, part) in enumerate(wants)]
        run: list[bool] = []
        todo = []
        for task in tasks:
            rows = range(len(run), len(run) + len(task.parts))
            lacking = [i >= at and hits[i] is None for i in rows]
            run += (
                [any(lacking) and not getattr(wants[i][1], "excluded", None) for i in rows]
                if whole
                else lacking
            )
            if parts := tuple(wants[i][1] for i in rows if run[i]):
                todo.append(replace(task, parts=parts))  # type: ignore[arg-type]
        with closing(backend.perform(todo)) as batches:
            fresh = (reading for batch in batches for reading in batch)
            for i, (task, part) in enumerate(wants):
                made = next(fresh) if run[i] else None
                if i < at:
                    continue
                if (hit := hits[i]) is not None:
                    yield hit
                elif made is not None:
                    _remember(task, part, made, backend)
                    yield made


def _place(task: Task, part: Any, backend: Backend) -> tuple[Shelf, str] | None:
    """Where a reading is kept. Stores and studies outlive a release, so a change in what readings hold needs new keys."""
    if isinstance(task, Blanks) or (isinstance(task, Shots) and "original" in task.measure.extras):
        return None
    models = [task.model] if isinstance(task, Texts) else [*task.measure.encoders]
    if isinstance(task, Texts):
        shelf, what = backend.public if task.built_in else backend.private, ["text", part]
    elif isinstance(task, Files):
        shelf, what = backend.private, ["file", part.digest]
    else:
        made = task.generation
        models.append(made.model)
        shelf, what = (
            backend.generated,
            [part, made.steps, made.guidance, made.negative, made.sampler, made.size, task.safety],
        )
    key = repr([what, [(model.id, model.revision, model.precision) for model in models]])
    return shelf, hashlib.sha256(key.encode()).hexdigest()[:32]


def _remember(task: Task, part: Any, reading: Reading, backend: Backend) -> None:
    # A file may have failed only because it was moved meanwhile.
    if not (isinstance(task, Files) and reading.excluded) and (place := _place(task, part, backend)):
        if isinstance(task, Files | Shots):
            reading.facts["extras"] = sorted(task.measure.extras)
        place[0].put(place[1], reading.pack())


def _recall(task: Task, part: Any, backend: Backend) -> Reading | None:
    if isinstance(part, Entry) and part.excluded:
        return Reading(facts={"excluded": part.excluded, "detail": part.detail})
    if not (place := _place(task, part, backend)):
        return None
    shelves = (place[0], *(backend.studies if isinstance(task, Files) else ()))
    for data in filter(None, (shelf.get(place[1]) for shelf in shelves)):
        try:
            reading = Reading.unpack(data)
        except Exception:  # A damaged entry is as good as none.
            continue
        lacks = (
            task.measure.extras - set(reading.facts["extras"]) if isinstance(task, Files | Shots) else set()
        )
        if lacks == {"thumbnail"} and isinstance(part, Entry):
            reading.attach("thumbnail", thumbnail_of(part, backend.limits))
        elif lacks:
            continue
        return reading
    return None


def thumbnail_of(entry: Entry, limits: Limits = NO_LIMITS, side: int = 256) -> bytes:
    try:
        with Opener() as opener, opener.open(entry) as stream:
            return thumbnail(decode(stream, limits.megapixels, entry.quarter, rough=True), side)
    except Unusable:
        return b""


def take(stream: Stream, task: Task) -> list[Reading]:
    return [next(stream) for _ in task.parts]


def carried(readings: Mapping[str, Reading], name: str = "thumbnail") -> dict[str, bytes]:
    return {key: data for key, reading in readings.items() if (data := reading.file(name))}

"""All model work. On ZeroGPU this runs in another process, so it stores nothing.

Three stages run side by side. One thread draws, or lists files. A pool decodes and prepares each
picture. The caller's thread embeds them. So a GPU does not wait for the CPU's share of the work.
"""

import itertools
import math
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace

from ..errors import DepictedError
from ..inputs.sets import Opener
from . import picture_pipeline, registry
from .batches import batch_sizes, cores
from .generators.base import Drawn, Overflow
from .readings import Excluded, Reading
from .tasks import AnyPictureTask, AnyTask, Batch, CustomTask, Drawing, Files, Timing
from .threads import in_background

MARGIN = 1.15
"""Before a deadline, each picture is allowed this much of the time that the last ones took, so that it is read too."""


@dataclass(frozen=True)
class _Pending:
    """Pictures that the pool is preparing."""

    task: AnyPictureTask
    pictures: list[Future[picture_pipeline.Prepared | Excluded]]
    drawing_seconds: float = 0.0
    is_first: bool = False
    """Someone is waiting to see the first of these."""


def perform(tasks: Sequence[AnyTask], deadline: float = math.inf) -> Generator[Batch, None, None]:
    """Give one reading for each part of each task, in order, or for as many as `time.monotonic` leaves time for."""
    if not tasks:
        return
    for task in tasks:
        for model in task.load_models():
            model.place()
    yield Batch([])
    reader = _TimedReader()
    with Opener() as opener, ThreadPoolExecutor(cores()) as pool:
        # On a CPU the stages would only take each other's cores.
        ahead = 2 if registry.on_gpu() else 0
        stages = in_background(lambda stop: _produce(tasks, opener, pool, stop, deadline), ahead)
        try:
            with closing(stages):
                for made in stages:
                    # A custom task's readings pass through, and a wait gives an empty batch.
                    for batch in reader.read(made) if isinstance(made, _Pending) else [Batch(made or [])]:
                        yield batch
                        if time.monotonic() > deadline:
                            return
        finally:
            pool.shutdown(cancel_futures=True)


def _produce(
    tasks: Sequence[AnyTask], opener: Opener, pool: ThreadPoolExecutor, stop: threading.Event, deadline: float
) -> Iterator[list[Reading] | _Pending]:
    drawer, has_drawn = _TimedDrawer(stop, deadline), False
    for task in tasks:
        if isinstance(task, CustomTask):
            yield from map(list, task.perform(stop))
        elif isinstance(task, Files):
            size = picture_pipeline.batch_size(task.measure)
            for start in range(0, len(task.parts), size):
                entries = task.parts[start : start + size]
                files = [pool.submit(picture_pipeline.prepare_file, entry, opener, task) for entry in entries]
                yield _Pending(task, files)
        elif isinstance(task, Drawing):
            for batch, seconds in drawer.draw(task):
                if not has_drawn and all(isinstance(drawn, Overflow) for drawn in batch):
                    raise _overflowed(task)
                pictures = [pool.submit(picture_pipeline.prepare_drawn, drawn, task) for drawn in batch]
                yield _Pending(task, pictures, seconds, task.watched and not has_drawn)
                has_drawn = True
            if drawer.is_out_of_time:
                return


class _TimedDrawer:
    """Times each batch, and begins no more pictures than can be finished by the deadline."""

    def __init__(self, stop: threading.Event, deadline: float) -> None:
        self._stop, self._deadline = stop, deadline
        self._seconds_each = 0.0
        self.is_out_of_time = False

    def _fitting(self, wanted: int) -> int:
        left, each = max(0, self._deadline - time.monotonic()), MARGIN * self._seconds_each
        return wanted if wanted * each <= left else int(left / each)

    def draw(self, task: Drawing) -> Iterator[tuple[list[Drawn], float]]:
        generator = registry.generator(task.generation.model.name)
        waiting, planned, watched = task.parts, 0, task.watched
        while fitting := self._fitting(len(waiting)):
            started = time.monotonic()
            if fitting != planned:
                batches = generator.draw(task.generation, waiting[:fitting], watched, self._stop)
            batch = next(batches)
            seconds = time.monotonic() - started
            self._seconds_each = seconds / len(batch)
            waiting, planned, watched = waiting[len(batch) :], fitting - len(batch), False
            yield batch, seconds
        self.is_out_of_time = bool(waiting)


def _overflowed(task: Drawing) -> DepictedError:
    model = task.generation.model
    ways_out = {"fp16": "set DEPICTED_PRECISION to bf16 or fp32", "bf16": "set DEPICTED_PRECISION to fp32"}
    way_out = ways_out.get(model.precision, "check its weights, or try another sampler")
    return DepictedError(
        f"“{model.name}” drew only NaN (not a number) in {model.precision}, so the run was stopped; {way_out}."
    )


class _TimedReader:
    """Embeds prepared pictures, and times that together with what the caller does with their readings."""

    def __init__(self) -> None:
        self._is_warm = False
        self._callers_seconds = 0.0

    def read(self, pending: _Pending) -> Iterator[Batch]:
        pictures, task = pending.pictures, pending.task
        waiting = (picture.result() for picture in pictures)
        sizes = batch_sizes(len(pictures), picture_pipeline.batch_size(task.measure), int(pending.is_first))
        timing = Timing(len(pictures) if isinstance(task, Drawing) else 0, pending.drawing_seconds)
        for number, size in enumerate(sizes, 1):
            started = time.monotonic()
            readings = picture_pipeline.finish(list(itertools.islice(waiting, size)), task)
            finished = time.monotonic()
            # The first call to each network is slow, so it is left out.
            if self._is_warm:
                seconds = self._callers_seconds + finished - started
                timing = replace(timing, read=timing.read + size, reading=timing.reading + seconds)
            yield Batch(list(readings), timing if number == len(sizes) else None)
            self._is_warm, self._callers_seconds = True, time.monotonic() - finished

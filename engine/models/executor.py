"""All model work. On ZeroGPU this runs in another process, so it stores nothing.

Three stages run side by side. One thread draws, or lists files. A pool decodes and prepares each
picture. The caller's thread embeds them. So a GPU does not wait for the CPU's share of the work.
"""

import itertools
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

from ..errors import DepictedError
from ..inputs.sets import Opener
from . import picture_pipeline, registry
from .batches import batch_sizes, cores
from .generators.base import Overflow
from .readings import Excluded, Reading
from .tasks import AnyPictureTask, AnyTask, Batch, CustomTask, Drawing, Files, Seconds
from .threads import in_background


@dataclass(frozen=True)
class _Pending:
    """Pictures that the pool is preparing."""

    task: AnyPictureTask
    pictures: list[Future[picture_pipeline.Prepared | Excluded]]
    drawing_seconds: float = 0.0
    is_first: bool = False
    """Someone is waiting to see the first of these."""


def perform(tasks: Sequence[AnyTask]) -> Generator[Batch, None, None]:
    """One reading for each part of each task, in order."""
    if not tasks:
        return
    for task in tasks:
        for model in task.load_models():
            model.place()
    started, drawing = time.monotonic(), 0.0
    with Opener() as opener, ThreadPoolExecutor(cores()) as pool:
        # On a CPU the stages would only take each other's cores.
        ahead = 2 if registry.on_gpu() else 0
        stages = in_background(lambda stop: _produce(tasks, opener, pool, stop), ahead)
        try:
            with closing(stages):
                for made in stages:
                    if isinstance(made, _Pending):
                        drawing += made.drawing_seconds
                    for readings in _finish(made):
                        yield Batch(readings, Seconds(drawing, time.monotonic() - started - drawing))
        finally:
            pool.shutdown(cancel_futures=True)


def _produce(
    tasks: Sequence[AnyTask], opener: Opener, pool: ThreadPoolExecutor, stop: threading.Event
) -> Iterator[list[Reading] | _Pending]:
    has_drawn = False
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
            generator = registry.generator(task.generation.model.name)
            started = time.monotonic()
            for batch in generator.draw(task.generation, task.parts, task.watched, stop):
                if not has_drawn and all(isinstance(drawn, Overflow) for drawn in batch):
                    raise _overflowed(task)
                pictures = [pool.submit(picture_pipeline.prepare_drawn, drawn, task) for drawn in batch]
                yield _Pending(task, pictures, time.monotonic() - started, task.watched and not has_drawn)
                has_drawn, started = True, time.monotonic()


def _overflowed(task: Drawing) -> DepictedError:
    model = task.generation.model
    ways_out = {"fp16": "set DEPICTED_PRECISION to bf16 or fp32", "bf16": "set DEPICTED_PRECISION to fp32"}
    way_out = ways_out.get(model.precision, "check its weights, or try another sampler")
    return DepictedError(
        f"“{model.name}” drew only NaN (not a number) in {model.precision}, so the run was stopped; {way_out}."
    )


def _finish(pending: _Pending | list[Reading] | None) -> Iterator[list[Reading]]:
    """Embed prepared pictures. A custom task's readings pass through, and a wait gives an empty batch."""
    if not isinstance(pending, _Pending):
        yield pending or []
        return
    size, pictures = picture_pipeline.batch_size(pending.task.measure), pending.pictures
    waiting = (picture.result() for picture in pictures)
    for count in batch_sizes(len(pictures), size, first=1 if pending.is_first else None):
        yield list(picture_pipeline.finish(list(itertools.islice(waiting, count)), pending.task))

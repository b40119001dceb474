"""How long model work will take, by the pace that was measured here. What was never timed gets no estimate."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from ..errors import OutOfTime
from . import faces, pace, registry
from .batches import WATCHED_SECONDS, batch_sizes, batch_that_fits
from .generators.base import Cost, Profile
from .pace import FILES, Measurement, Rate
from .tasks import AnyTask, Batch, Drawing, PictureTask, ReadOptions, Timing, after_parts, first_parts

DECODING = 3
"""Decoding a picture is about as much work as this many denoising steps."""
LAUNCH_SECONDS = 0.03
"""What a denoising step of any batch waits for the CPU to launch its kernels on a GPU."""
SMALL_BATCH_SECONDS, SMALL_STEP_SECONDS = 3, 0.1
"""Warming up, and each step, can take even a fast GPU this long, however small the batch."""
AUDIT_PASSES = 5
"""An audit runs two models on a picture and its close-up, and one on the inner face."""
DETECTOR_PASSES = 6
FACES_A_SCENE = 3
NO_DRAWING = Cost(step=0, decode=0)


@dataclass(frozen=True)
class _Work:
    """What each of some pictures takes."""

    source: str
    passes: float
    """Through a network the size of an encoder, to read it."""
    cost: Cost = NO_DRAWING
    steps: int = 0
    watched: bool = False

    @property
    def drawing(self) -> float:
        """In denoising steps of Stable Diffusion 1.4."""
        return self.steps * self.cost.step + DECODING * self.cost.decode

    @property
    def launch_seconds(self) -> float:
        return self.steps * LAUNCH_SECONDS * min(1, self.cost.step) if registry.draws_in_batches() else 0

    @property
    def first_batch(self) -> int | None:
        return self.cost.first_batch(registry.draws_in_batches(), self.steps) if self.watched else None

    def batches(self, count: int) -> Iterator[tuple[int, float, float]]:
        """Give each batch's size, and the seconds to draw it and to read it."""
        known = pace.measured.of(self.source)
        if not known:
            yield count, 0, 0
            return
        launch = self.launch_seconds

        def drawing(size: int) -> float:
            return launch + known.drawing.seconds_for(size * self.drawing)

        largest = self.cost.largest_batch(registry.draws_in_batches())
        if (first := self.first_batch) and registry.draws_in_batches():
            largest = batch_that_fits(WATCHED_SECONDS, drawing(first) / first, first, largest)
        for size in batch_sizes(count, largest, first):
            yield size, drawing(size), known.reading.seconds_for(size * self.passes)


def _passes(measure: ReadOptions) -> int:
    models = len(measure.encoders)
    heads = faces.is_asked_for(measure.extras) + FACES_A_SCENE * ("each face" in measure.extras)
    embeddings = models + heads * (models + ("inner faces" in measure.extras))
    return embeddings + DETECTOR_PASSES * ("bodies" in measure.extras)


def _profile(generator: str) -> Profile:
    known = pace.measured.of(generator)
    return known.profile if known and known.profile else registry.profile(generator)


def _draws_here(task: AnyTask) -> bool:
    return isinstance(task, Drawing) and not task.is_remote


def _work_of(task: AnyTask, profile: Profile | None = None) -> _Work:
    if not isinstance(task, PictureTask):
        # Work on texts is too short to count.
        return _Work(FILES, passes=0)
    if not isinstance(task, Drawing) or task.is_remote:
        return _Work(FILES, _passes(task.measure))
    made = task.generation
    cost = (profile or _profile(made.model.name)).cost_at(made.size).times(task.effort)
    return _Work(made.model.name, _passes(task.measure), cost, made.steps or 50, task.watched)


def _timeline(works: Iterable[tuple[_Work, int]]) -> tuple[list[int], list[float]]:
    """Give the number of parts that are done after each batch, and the seconds by then."""
    parts, seconds, drawn_at = [0], [0.0], 0.0
    for work, count in works:
        for size, drawing, reading in work.batches(count):
            # A GPU draws the next batch while this one is read.
            drawn_at = (drawn_at if registry.on_gpu() else seconds[-1]) + drawing
            parts.append(parts[-1] + size)
            seconds.append(max(seconds[-1], drawn_at) + reading)
    return parts, seconds


def seconds(tasks: Sequence[AnyTask], done: int = 0) -> float:
    """Estimate the time that is left once `done` parts are finished. Work that was never timed counts as none."""
    if not any(task.needs_gpu for task in tasks):
        return 0
    parts, ends = _timeline((_work_of(task), len(task.parts)) for task in tasks if task.parts)
    return ends[-1] - float(np.interp(done, parts, ends))


def are_known(tasks: Sequence[AnyTask]) -> bool:
    """Say whether these tasks draw here, and only with generators that have been timed."""
    generators = {_work_of(task).source for task in tasks if _draws_here(task)}
    return bool(generators) and all(map(pace.measured.of, generators))


def audit_seconds(
    generator: str,
    count: int,
    steps: int | None = None,
    size: int | None = None,
    effort: float = 1,
    scenes: bool = False,
) -> float | None:
    """Estimate the time to draw and read `count` pictures, before there is a task. It loads no model."""
    if not pace.measured.of(generator):
        return None
    profile = _profile(generator)
    passes = AUDIT_PASSES + DETECTOR_PASSES * scenes
    cost = profile.cost_at(size).times(effort)
    work = _Work(generator, passes, cost, steps or profile.steps or 50, watched=True)
    return _timeline([(work, count)])[1][-1]


def _drawing_rate(work: _Work, timing: Timing) -> Rate:
    is_small = registry.draws_in_batches() and timing.drawn < work.cost.free_batch
    if not timing.drawn or (
        is_small and timing.drawing < SMALL_BATCH_SECONDS + work.steps * SMALL_STEP_SECONDS
    ):
        # A full batch might have taken no longer.
        return Rate()
    return Rate(timing.drawn * work.drawing, max(timing.drawing - work.launch_seconds, timing.drawing / 2))


def learn(task: AnyTask, timing: Timing) -> None:
    profile = registry.profile(task.generation.model.name) if isinstance(task, Drawing) else None
    work = _work_of(task, profile)
    reading = Rate(timing.read * work.passes, timing.reading) if timing.read * work.passes else Rate()
    pace.measured.record(work.source, Measurement(_drawing_rate(work, timing), reading, profile))


def timed(tasks: Sequence[AnyTask], batches: Generator[Batch, None, None]) -> Generator[Batch, None, None]:
    """Pass the batches on, and learn the pace from each. If they end before the tasks do, raise `OutOfTime`."""
    done, began, has_drawn = 0, None, False
    with closing(batches):
        for batch in batches:
            done, began = done + len(batch.readings), began or time.monotonic()
            if batch.timing:
                learn(first_parts(tasks, done)[-1], batch.timing)
                has_drawn = has_drawn or bool(batch.timing.drawn)
            yield batch
    if not (unfinished := after_parts(tasks, done)):
        return
    if began and not has_drawn and _draws_here(task := unfinished[0]):
        # Not even its first batch came. That takes at least this long, and the next try must allow for it.
        size = min(len(task.parts), _work_of(task).first_batch or len(task.parts))
        learn(task, Timing(drawn=size, drawing=time.monotonic() - began))
    raise OutOfTime

"""How long model work will take, by the pace that was measured here. What was never timed gets no estimate."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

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
NO_DRAWING = Profile(cost=Cost(step=0, decode=0))


@dataclass(frozen=True)
class _Work:
    """What each of some pictures takes. The defaults are for files, which are not drawn."""

    passes: float
    """Through a network the size of an encoder, to read it."""
    generator: str = FILES
    profile: Profile = NO_DRAWING
    chosen_steps: int | None = None
    size: int | None = None
    effort: float = 1
    watched: bool = False

    @property
    def steps(self) -> int:
        return self.chosen_steps or self.profile.steps or 50

    @property
    def cost(self) -> Cost:
        return self.profile.cost_at(self.size).times(self.effort)

    @property
    def source(self) -> str:
        """Other steps or another size are timed apart, so that they cannot skew the pace of the usual ones."""
        usual_size = self.profile.size or self.profile.native_size
        steps = f" at {self.steps} steps" if self.chosen_steps not in (None, self.profile.steps) else ""
        size = f" at {self.size} px" if self.size not in (None, usual_size) else ""
        return f"{self.generator}{steps}{size}"

    @property
    def known(self) -> Measurement | None:
        return pace.measured.of(self.source, self.generator)

    @property
    def drawing(self) -> float:
        """In denoising steps of Stable Diffusion 1.4."""
        return self.steps * self.cost.step + DECODING * self.cost.decode

    @property
    def launch_seconds(self) -> float:
        each_step = LAUNCH_SECONDS * min(1, self.profile.cost.step)
        return self.steps * each_step if registry.draws_in_batches() else 0

    @property
    def first_batch(self) -> int | None:
        return self.cost.first_batch(registry.draws_in_batches(), self.steps) if self.watched else None

    def batches(self, count: int) -> Iterator[tuple[int, float, float]]:
        """Give each batch's size, and the seconds to draw it and to read it."""
        if not (known := self.known):
            yield count, 0, 0
            return
        launch, each = self.launch_seconds, known.drawing.seconds_for(self.drawing)
        largest, first = self.cost.largest_batch(registry.draws_in_batches()), self.first_batch
        if first and registry.draws_in_batches():
            largest = batch_that_fits(WATCHED_SECONDS, launch / first + each, first, largest)
        for size in batch_sizes(count, largest, first):
            yield size, launch + size * each, known.reading.seconds_for(size * self.passes)


def _passes(measure: ReadOptions) -> int:
    models = len(measure.encoders)
    heads = faces.is_asked_for(measure.extras) + FACES_A_SCENE * ("each face" in measure.extras)
    embeddings = models + heads * (models + ("inner faces" in measure.extras))
    return embeddings + DETECTOR_PASSES * ("bodies" in measure.extras)


def _draws_here(task: AnyTask) -> bool:
    return isinstance(task, Drawing) and not task.is_remote


def _work_of(task: AnyTask) -> _Work:
    if not isinstance(task, PictureTask):
        # Work on texts is too short to count.
        return _Work(passes=0)
    if not isinstance(task, Drawing) or task.is_remote:
        return _Work(_passes(task.measure))
    made, name = task.generation, task.generation.model.name
    return _Work(
        _passes(task.measure), name, registry.profile(name), made.steps, made.size, task.effort, task.watched
    )


def _timeline(works: Iterable[tuple[_Work, int]]) -> tuple[list[int], list[float]]:
    """Give the number of parts that are done after each batch, and the seconds by then."""
    parts, seconds, drawn_at = [0], [0.0], 0.0
    # A GPU draws the next batch while this one is read.
    overlaps = registry.on_gpu()
    for work, count in works:
        for size, drawing, reading in work.batches(count):
            drawn_at = (drawn_at if overlaps else seconds[-1]) + drawing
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
    drawings = [_work_of(task) for task in tasks if _draws_here(task)]
    return bool(drawings) and all(work.known for work in drawings)


def audit_seconds(
    generator: str,
    count: int,
    steps: int | None = None,
    size: int | None = None,
    effort: float = 1,
    scenes: bool = False,
) -> float | None:
    """Estimate the time to draw and read `count` pictures, before there is a task. It loads no model."""
    passes = AUDIT_PASSES + DETECTOR_PASSES * scenes
    work = _Work(passes, generator, registry.profile(generator), steps, size, effort, watched=True)
    if not (known := work.known):
        return None
    return _timeline([(replace(work, profile=known.profile or work.profile), count)])[1][-1]


def _drawing_rate(work: _Work, timing: Timing) -> Rate:
    rate = Rate(timing.drawn * work.drawing, max(timing.drawing - work.launch_seconds, timing.drawing / 2))
    is_small = registry.draws_in_batches() and timing.drawn < work.cost.free_batch
    if is_small and timing.drawing < SMALL_BATCH_SECONDS + work.steps * SMALL_STEP_SECONDS:
        # A full batch might have taken no longer, so this can only show that the GPU is faster than was thought.
        is_faster = work.known and rate.seconds < work.known.drawing.seconds_for(rate.work)
        return rate if is_faster else Rate()
    return rate


def learn(task: AnyTask, timing: Timing) -> None:
    work = _work_of(task)
    reading = Rate(timing.read * work.passes, timing.reading) if work.passes else Rate()
    pace.measured.record(work.source, Measurement(_drawing_rate(work, timing), reading, work.profile))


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

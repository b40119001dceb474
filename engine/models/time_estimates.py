"""How long model work takes here: a first guess from published timings, corrected by every run."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from . import faces, registry
from .batches import batch_sizes, cores
from .generators.base import Cost
from .tasks import AnyTask, Batch, Drawing, Files, ReadOptions, Seconds


@dataclass(frozen=True)
class Hardware:
    """Seconds for Stable Diffusion 1.4 at 512 px, and for an encoder the size of ViT-B."""

    is_gpu: bool
    step: float
    """For one picture in a full batch."""
    shortest_step: float
    """For a batch, however small."""
    decode: float
    embed: float
    detect: float

    def slower(self, factor: float) -> "Hardware":
        return Hardware(
            is_gpu=self.is_gpu,
            step=self.step * factor,
            shortest_step=self.shortest_step * factor,
            decode=self.decode * factor,
            embed=self.embed * factor,
            detect=self.detect * factor,
        )


H200 = Hardware(is_gpu=True, step=0.0059, shortest_step=0.07, decode=0.05, embed=0.001, detect=0.05)
"""The steps were measured. The rest are estimates."""
SMALL_CPU = Hardware(is_gpu=False, step=12, shortest_step=0, decode=27, embed=0.2, detect=1.2)
PREPARE = 0.2
"""Seconds of one core to decode a picture and find its faces."""
FACES_A_SCENE = 3
TRUST_AFTER = 10
"""A run this many seconds long counts as much as all that was known before it."""


@dataclass(frozen=True)
class Correction:
    """Measured over guessed. Steering doubles the drawing and not the rest, so the two are kept apart."""

    drawing: float = 1.0
    rest: float = 1.0

    def of(self, guess: Seconds) -> Seconds:
        return Seconds(self.drawing * guess.drawing, self.rest * guess.rest)


def _change(expected: float, took: float, trust: float) -> float:
    return (took / expected) ** trust if expected > 0 and took > 0 else 1


class Pace:
    def __init__(self) -> None:
        self.hardware: Hardware | None = None
        """Set where the work does not run on this process's own device."""
        self._corrections: dict[str, Correction] = {}

    def _hardware(self) -> Hardware:
        if self.hardware:
            return self.hardware
        return H200 if registry.on_gpu() else SMALL_CPU

    def audit_seconds(
        self, generator: str, count: int, steps: int | None = None, size: int | None = None, effort: float = 1
    ) -> float:
        """Estimate the time to draw and read `count` pictures, before there is a task. It loads no model."""
        profile = registry.profile(generator)
        cost = profile.cost_at(size).times(effort)
        guess = self._drawn_and_read(cost, steps or profile.steps or 50, count, watched=True, measure=None)
        return self._correction(generator).of(guess).total

    def detecting_seconds(self, count: int) -> float:
        return count * self._hardware().detect

    def seconds(self, tasks: Sequence[AnyTask]) -> float:
        return sum(self._expected(task).total for task in tasks)

    def learn(self, tasks: Sequence[AnyTask], took: Seconds) -> None:
        """Correct the guess for the model that did most of this work."""
        if not self.seconds(tasks):
            return
        expected = [self._expected(task) for task in tasks]
        subject = _timed_as(max(tasks, key=lambda task: self._expected(task).total))
        known = self._correction(subject)
        longer = max(self.seconds(tasks), took.total)
        trust = longer / (longer + TRUST_AFTER)
        self._corrections[subject] = Correction(
            drawing=known.drawing * _change(sum(part.drawing for part in expected), took.drawing, trust),
            rest=known.rest * _change(sum(part.rest for part in expected), took.rest, trust),
        )

    def _correction(self, subject: str) -> Correction:
        return self._corrections.get(subject, Correction())

    def _expected(self, task: AnyTask) -> Seconds:
        return self._correction(_timed_as(task)).of(self._first_guess(task))

    def _first_guess(self, task: AnyTask) -> Seconds:
        """Work on texts is too short to count."""
        count = len(task.parts)
        if isinstance(task, Files):
            return Seconds(rest=_preparing(count) + self._networks(count, task.measure))
        if not isinstance(task, Drawing) or not count:
            return Seconds()
        made = task.generation
        effort = sum(request.effort for request in task.parts) / count
        cost = registry.profile(made.model.name).cost_at(made.size).times(effort)
        return self._drawn_and_read(cost, made.steps or 50, count, task.watched, task.measure)

    def _drawn_and_read(
        self, cost: Cost, steps: int, count: int, watched: bool, measure: ReadOptions | None
    ) -> Seconds:
        hardware = self._hardware()
        first = cost.first_batch(hardware.is_gpu, steps) if watched else None
        sizes = batch_sizes(count, cost.largest_batch(hardware.is_gpu), first)
        step = sum(max(hardware.shortest_step, size * cost.step * hardware.step) for size in sizes)
        drawing = steps * step + count * cost.decode * hardware.decode
        preparing = _preparing(count)
        if hardware.is_gpu and sizes:
            # All but the last batch is prepared while the next is drawn.
            preparing = max(preparing - drawing, _preparing(sizes[-1]))
        return Seconds(drawing, preparing + self._networks(count, measure))

    def _networks(self, count: int, measure: ReadOptions | None) -> float:
        """Estimate the seconds of embedding and detecting."""
        if not measure:
            # An audit runs two models on a picture and its close-up, and one on the inner face.
            return count * self._hardware().embed * 5
        models = len(measure.encoders)
        heads = faces.is_asked_for(measure.extras) + FACES_A_SCENE * ("each face" in measure.extras)
        embeddings = models + heads * (models + ("inner faces" in measure.extras))
        seconds = count * self._hardware().embed * embeddings
        if "bodies" in measure.extras:
            seconds += self.detecting_seconds(count)
        return seconds


def _timed_as(task: AnyTask) -> str:
    """Name the models whose measured speed corrects the guess for this task."""
    if isinstance(task, Files):
        return " ".join(info.name for info in task.measure.encoders)
    return task.generation.model.name if isinstance(task, Drawing) else ""


def _preparing(count: int) -> float:
    return count * PREPARE / cores()


def first_parts(tasks: Sequence[AnyTask], count: int) -> list[AnyTask]:
    """The tasks, cut off after this many parts."""
    cut = []
    for task in tasks:
        if parts := task.parts[:count]:
            cut.append(task.only(parts))
            count -= len(parts)
    return cut


def after_parts(tasks: Sequence[AnyTask], count: int) -> list[AnyTask]:
    """What `first_parts` leaves."""
    rest = []
    for task in tasks:
        if parts := task.parts[count:]:
            rest.append(task.only(parts))
        count = max(0, count - len(task.parts))
    return rest


measured = Pace()


def timed(tasks: Sequence[AnyTask], batches: Generator[Batch, None, None]) -> Generator[Batch, None, None]:
    """Pass the batches on, and learn from those that came, also if the work is cut short."""
    done, spent = 0, Seconds()
    try:
        with closing(batches):
            for batch in batches:
                if batch.readings:
                    done, spent = done + len(batch.readings), batch.spent
                yield batch
    finally:
        measured.learn(first_parts(tasks, done), spent)

"""How long model work takes here: a first guess from published timings, corrected by every run."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from . import registry
from .batches import batch_sizes, cores
from .generators.base import Cost
from .tasks import AnyTask, Batch, Drawing, Files, Measure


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


H200 = Hardware(is_gpu=True, step=0.0059, shortest_step=0.07, decode=0.05, embed=0.005, detect=0.05)
SMALL_CPU = Hardware(is_gpu=False, step=12, shortest_step=0, decode=27, embed=0.2, detect=1.2)
PREPARE = 0.2
"""Seconds of one core to decode a picture and find its faces."""
TRUST_AFTER = 10
"""A run this many seconds long counts as much as all that was known before it."""


class Pace:
    def __init__(self) -> None:
        self.hardware: Hardware | None = None
        """Set where the work does not run on this process's own device."""
        self._corrections: dict[str, float] = {}

    def _hardware(self) -> Hardware:
        if self.hardware:
            return self.hardware
        return H200 if registry.on_gpu() else SMALL_CPU

    def audit_seconds(
        self, generator: str, count: int, steps: int | None = None, size: int | None = None, effort: float = 1
    ) -> float:
        """For drawing and reading `count` pictures, before there is a task. It loads no model."""
        profile = registry.profile(generator)
        guess = self._drawing(profile.cost_at(size), steps or profile.steps or 50, count, effort, True)
        return self._corrections.get(generator, 1) * self._with_reading(guess, count, None)

    def detecting_seconds(self, count: int) -> float:
        return count * self._hardware().detect

    def seconds(self, tasks: Sequence[AnyTask]) -> float:
        return sum(self._corrections.get(_subject(task), 1) * self._guess(task) for task in tasks)

    def learn(self, tasks: Sequence[AnyTask], seconds: float) -> None:
        """Correct the guess for the model that did most of this work."""
        expected = self.seconds(tasks)
        if not expected or not seconds:
            return
        longer = max(expected, seconds)
        subject = _subject(max(tasks, key=lambda task: self.seconds([task])))
        trust = longer / (longer + TRUST_AFTER)
        self._corrections[subject] = self._corrections.get(subject, 1) * (seconds / expected) ** trust

    def _guess(self, task: AnyTask) -> float:
        count = len(task.parts)
        if isinstance(task, Files):
            return self._with_reading(0, count, task.measure)
        if not isinstance(task, Drawing) or not count:
            return 0
        made = task.generation
        cost = registry.profile(made.model.name).cost_at(made.size)
        effort = sum(request.effort for request in task.parts) / count
        drawing = self._drawing(cost, made.steps or 50, count, effort, task.watched)
        return self._with_reading(drawing, count, task.measure)

    def _drawing(self, cost: Cost, steps: int, count: int, effort: float, watched: bool) -> float:
        hardware, cost = self._hardware(), cost.times(effort)
        first = cost.first_batch(hardware.is_gpu, steps) if watched else None
        sizes = batch_sizes(count, cost.largest_batch(hardware.is_gpu), first)
        step = sum(max(hardware.shortest_step, size * cost.step * hardware.step) for size in sizes)
        return steps * step + count * cost.decode * hardware.decode

    def _with_reading(self, drawing: float, count: int, measure: Measure | None) -> float:
        hardware = self._hardware()
        networks = drawing + count * hardware.embed * (len(measure.encoders) if measure else 1)
        if measure and "people" in measure.extras:
            networks += self.detecting_seconds(count)
        preparing = count * PREPARE / cores()
        return max(networks, preparing) if hardware.is_gpu else networks + preparing


def _subject(task: AnyTask) -> str:
    if isinstance(task, Drawing):
        return task.generation.model.name
    return " ".join(info.name for info in task.measure.encoders) if isinstance(task, Files) else ""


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
    done, seconds = 0, 0.0
    try:
        with closing(batches):
            for batch in batches:
                if batch.readings:
                    done, seconds = done + len(batch.readings), batch.seconds
                yield batch
    finally:
        measured.learn(first_parts(tasks, done), seconds)

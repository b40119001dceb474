"""Model work as ZeroGPU wants it: one module-level generator, in a forked worker."""

from collections.abc import Generator, Sequence

import gradio as gr
import spaces

from engine.errors import DepictedError
from engine.models import work
from engine.models.tasks import Files, Reading, Shots, Task
from tabs.host import seconds_each

Batches = Generator[list[Reading], None, None]


def duration(tasks: Sequence[Task]) -> int:
    """Seconds to reserve. Too many are refused against the quota, and too few cut the run short."""
    seconds = 0.0
    for task in tasks:
        if isinstance(task, Shots):
            each = seconds_each(task.generation.model.name, task.generation.steps, task.generation.size)
            seconds += sum(each * (2.5 if shot.steer else 1) for shot in task.parts)
        else:
            seconds += len(task.parts) * (0.15 if isinstance(task, Files) else 0.005)
    return round(10 + 1.2 * seconds)


@spaces.GPU(duration=duration)
def on_gpu(tasks: Sequence[Task]) -> Batches:
    try:
        yield from work.perform(tasks)
    except DepictedError as error:
        # Only this kind of error keeps its message on the way out of the worker.
        raise gr.Error(str(error), print_exception=False) from error


def perform(tasks: Sequence[Task]) -> Batches:
    try:
        yield from on_gpu(tasks)
    except gr.Error as error:
        if "ZeroGPU" not in error.title:
            raise DepictedError(error.message) from error
        cause = (
            "Your free GPU time does not cover this run"
            if any(word in error.title for word in ("quota", "credits", "duration"))
            else "The shared GPU could not finish this run"
        )
        raise DepictedError(
            f"{cause}; what was made is kept, and you can ask for fewer pictures or open the saved examples in the Spectrum and Studies tabs, which need no GPU."
        ) from error

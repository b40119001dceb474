"""Model work as ZeroGPU wants it: one module-level generator, in a forked worker."""

import itertools
import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from datetime import timedelta

import gradio as gr
import spaces
from spaces.config import Config

from engine.errors import DepictedError
from engine.models import executor, registry, time_estimates
from engine.models.runner import perform_here
from engine.models.tasks import AnyTask, Batch
from tabs.hosting import quota

Batches = Generator[Batch, None, None]
KEPT = "what was made is kept, so run it again to go on"
READ_TOGETHER = 10
"""A visitor has only so many calls a day, so a service's pictures are not read one by one."""


def is_active() -> bool:
    return bool(Config.zero_gpu)


def duration_factor() -> float:
    """Find how much a request will be scaled.

    `spaces` takes a duration to be for an H200, and multiplies it for slower hardware.
    """
    from spaces.zero.client import get_duration_seconds

    return get_duration_seconds(timedelta(seconds=1), None)


def configure_engine() -> None:
    registry.texts_on_cpu = True
    time_estimates.measured.hardware = time_estimates.H200.slower(duration_factor())


def _duration(tasks: Sequence[AnyTask]) -> int:
    """Rounded down, so that the scheduler is never asked for more than was budgeted."""
    return math.floor(quota.requested(tasks) / duration_factor())


@spaces.GPU(duration=_duration)
def _in_worker(tasks: Sequence[AnyTask]) -> Batches:
    try:
        yield from executor.perform(tasks)
    except DepictedError as error:
        # Only this kind of error keeps its message on the way out of the worker.
        raise gr.Error(str(error), print_exception=False) from error


class _TooLong(Exception):
    """One call may not last this long."""


def _explained(error: gr.Error, tasks: Sequence[AnyTask]) -> Exception:
    title, message = error.title, str(error.message)
    if "ZeroGPU" not in title:
        return DepictedError(message)
    if "duration" in title:
        return _TooLong()
    if "No GPU was available" in message:
        reason = "No GPU was available after 60s" if "60s" in message else "No GPU was available"
        return DepictedError(
            f"{reason}; try again in a minute. Visitors who are signed in to Hugging Face wait less."
        )
    if "quota" in title or "credits" in title:
        return quota.OverQuota(message, tasks)
    if "Expired" in message:
        return DepictedError(
            f"Your pass for the shared GPU has expired ({message}); reload the page, and run it again."
        )
    return DepictedError(f"The shared GPU could not finish this run ({message}); {KEPT}.")


def _call(tasks: Sequence[AnyTask]) -> Batches:
    try:
        yield from time_estimates.timed(tasks, _in_worker(tasks))
    except gr.Error as error:
        raise _explained(error, tasks) from error


def _on_gpu(tasks: Sequence[AnyTask]) -> Batches:
    """One call, or more where the scheduler would grant the same work in pieces."""
    longest, granted = math.inf, 0
    while tasks:
        parts = quota.parts_that_fit(tasks, longest)
        if not parts:
            raise DepictedError(
                "Even one picture takes longer than the shared GPU allows; ask for fewer steps or a smaller size."
            )
        now = time_estimates.first_parts(tasks, parts)
        seconds = quota.requested(now)
        try:
            yield from _call(now)
        except _TooLong:
            # The scheduler does not say what its limit is.
            shorter = quota.START_SECONDS + (seconds - quota.START_SECONDS) * 2 // 3
            longest = granted if shorter < granted < seconds else shorter
        except quota.OverQuota as refusal:
            # Only the time used is charged. So if it is just our margin that does not fit, two calls will.
            left = refusal.left or 0
            fits_in_pieces = time_estimates.measured.seconds(tasks) + 2 * quota.START_SECONDS <= left
            if not fits_in_pieces or left >= seconds:
                raise
            longest = left
        else:
            tasks, granted = time_estimates.after_parts(tasks, parts), max(granted, seconds)


def perform(tasks: Sequence[AnyTask]) -> Batches:
    """Pictures go to the GPU together. Texts and sentences are cheap, and are read here."""
    on_gpu = [task for task in tasks if task.needs_gpu]
    for task in on_gpu:
        # A model that a worker loaded would be lost with it, on the visitor's time.
        task.load_models()
    with closing(_on_gpu(on_gpu)) as from_gpu:
        pictures = _one_by_one(from_gpu)
        for needs_gpu, group in itertools.groupby(tasks, lambda task: task.needs_gpu):
            if needs_gpu:
                yield from _taking(pictures, sum(len(task.parts) for task in group))
            else:
                yield from perform_here(list(group))


def _one_by_one(batches: Batches) -> Iterator[Batch]:
    for batch in batches:
        yield from [Batch([reading]) for reading in batch.readings] or [batch]


def _taking(batches: Iterator[Batch], readings: int) -> Iterator[Batch]:
    while readings:
        batch = next(batches)
        readings -= len(batch.readings)
        yield batch

"""Model work as ZeroGPU wants it: one module-level generator, in a forked worker."""

import itertools
import math
import os
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from datetime import timedelta

import gradio as gr
import spaces
from spaces.config import Config

from engine.errors import DepictedError
from engine.models import executor, pace, registry, time_estimates
from engine.models.batches import cores
from engine.models.pace import Measurement, Rate
from engine.models.runner import perform_here
from engine.models.tasks import AnyTask, Batch, after_parts, first_parts
from tabs.hosting import quota

Batches = Generator[Batch, None, None]
KEPT = "what was made is kept, so run it again to go on"
READ_TOGETHER = 10
"""A visitor has only so many calls a day, so a service's pictures are not read one by one."""
SHARE_OF_AN_H200 = 60 / 132
"""ZeroGPU's unit has 60 of an H200's 132 multiprocessors."""
H200_STEP = 0.0059
"""Seconds for a picture's denoising step in a full batch of Stable Diffusion 1.4, measured on a whole H200."""
H200_PASS, PREPARING = 0.001, 0.2
"""Estimated seconds for that GPU to embed a picture, and for one core to find its faces."""
ENDING_SECONDS = 2
"""For a worker to finish the step that it is in, and to hand the GPU back."""


def is_active() -> bool:
    return bool(Config.zero_gpu)


def duration_factor() -> float:
    """Find how much a request will be scaled.

    `spaces` takes a duration to be for half an H200, and multiplies it for slower hardware.
    """
    from spaces.zero.client import get_duration_seconds

    return get_duration_seconds(timedelta(seconds=1), None)


def starting_pace() -> Measurement:
    """Time must be requested before any picture has been timed, so the first request goes by an H200's timings."""
    slower = duration_factor() / SHARE_OF_AN_H200
    reading = PREPARING / cores() + time_estimates.AUDIT_PASSES * H200_PASS * slower
    return Measurement(
        drawing=Rate(1, H200_STEP * slower), reading=Rate(time_estimates.AUDIT_PASSES, reading)
    )


def configure_engine() -> None:
    registry.texts_on_cpu = True
    pace.measured.assumed = starting_pace()


def _duration(tasks: Sequence[AnyTask], seconds: int) -> int:
    """Rounded down, so that the scheduler is never asked for more than was budgeted."""
    return math.floor(seconds / duration_factor())


_forked_at: list[float] = []
"""A new worker is forked when its call is granted, and spends the call's first seconds on starting."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forked_at.append(time.monotonic()))


def _deadline(tasks: Sequence[AnyTask], seconds: int) -> float:
    granted_at = _forked_at.pop() if _forked_at else time.monotonic()
    _forked_at.clear()
    return granted_at + _duration(tasks, seconds) * duration_factor() - ENDING_SECONDS


@spaces.GPU(duration=_duration)
def _in_worker(tasks: Sequence[AnyTask], seconds: int) -> Batches:
    """The scheduler may abort a call that lasts over `seconds`, so the work ends by itself before that."""
    try:
        yield from executor.perform(tasks, _deadline(tasks, seconds))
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


def _until_time_is_up(tasks: Sequence[AnyTask], seconds: int) -> Batches:
    """A worker cannot stop while it decodes a batch. If it is aborted for that, what it has sent still counts."""
    ends_at = time.monotonic() + seconds
    try:
        yield from _in_worker(tasks, seconds)
    except gr.Error as error:
        if "aborted" not in str(error.message) or time.monotonic() < ends_at:
            raise


def _call(tasks: Sequence[AnyTask], seconds: int) -> Batches:
    try:
        yield from time_estimates.timed(tasks, _until_time_is_up(tasks, seconds))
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
        now = first_parts(tasks, parts)
        seconds = quota.requested(now)
        try:
            yield from _call(now, seconds)
        except _TooLong:
            # The scheduler does not say what its limit is.
            shorter = quota.START_SECONDS + (seconds - quota.START_SECONDS) * 2 // 3
            longest = granted if shorter < granted < seconds else shorter
        except quota.OverQuota as refusal:
            # Only the time used is charged. So if it is just our margin that does not fit, two calls will.
            left = refusal.left or 0
            fits_in_pieces = time_estimates.seconds(tasks) + 2 * quota.START_SECONDS <= left
            if not fits_in_pieces or left >= seconds:
                raise
            longest = left
        else:
            tasks, granted = after_parts(tasks, parts), max(granted, seconds)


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
        yield from (Batch([reading]) for reading in batch.readings[:-1])
        yield Batch(batch.readings[-1:], batch.timing)


def _taking(batches: Iterator[Batch], readings: int) -> Iterator[Batch]:
    while readings:
        batch = next(batches)
        readings -= len(batch.readings)
        yield batch

"""ZeroGPU's quota: what a run requests, what a refusal says, and what would fit."""

import bisect
import math
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace

from engine.core.phrases import count
from engine.core.result import Job
from engine.errors import DepictedError
from engine.models import time_estimates
from engine.models.runner import Runner
from engine.models.tasks import AnyTask, Batch, Files, first_parts

ANONYMOUS_SECONDS = 120
START_SECONDS = 8
"""For a new worker to move the models onto its GPU."""
MARGIN = 1.25
SAVED = "The saved examples in the Spectrum and Studies tabs need no GPU."
SIGN_IN = "Sign in to Hugging Face, and open this Space from its page there, for a larger daily quota."


def request_for(expected: float) -> int:
    """The seconds to ask of the scheduler. Too many are refused, and too few cut the run short."""
    return math.ceil(START_SECONDS + MARGIN * expected)


def requested(tasks: Sequence[AnyTask]) -> int:
    return request_for(time_estimates.seconds(tasks))


def fits_a_day(audit: float, fix: float) -> bool:
    """Whether an audit, and then another or its fix, fit even if each uses all that it requests."""
    return request_for(audit) + request_for(max(audit, fix)) <= ANONYMOUS_SECONDS


def parts_that_fit(tasks: Sequence[AnyTask], seconds: float) -> int:
    counts = range(1, sum(len(task.parts) for task in tasks) + 1)
    return bisect.bisect_right(counts, seconds, key=lambda parts: requested(first_parts(tasks, parts)))


class OverQuota(DepictedError):
    def __init__(self, scheduler_says: str, tasks: Sequence[AnyTask]) -> None:
        figures = re.search(r"(-?\d+)s left", scheduler_says)
        self.left = int(figures[1]) if figures else None
        self.uploads_that_fit = 0
        if self.left and all(isinstance(task, Files) for task in tasks):
            self.uploads_that_fit = parts_that_fit(tasks, self.left)
        self.reason = _in_our_page(scheduler_says)
        super().__init__(self.advice(None))

    def advice(self, pictures_that_fit: int | None) -> str:
        if pictures_that_fit:
            return f"{self.reason} What is left covers this run with {count(pictures_that_fit, 'picture')} a prompt."
        if self.uploads_that_fit:
            return f"{self.reason} What is left covers about {count(self.uploads_that_fit, 'new image')}."
        return f"{self.reason} {SAVED}"


def _in_our_page(message: str) -> str:
    """The scheduler's words, less its hint on Gradio's examples, and with the advice that it gives only to API callers."""
    reason = re.sub(r"\s*Try re-running outside of examples.*", "", message).strip().rstrip(".") + "."
    is_signed_in = re.search(r"free ZeroGPU|Pro ZeroGPU|credits|https://", reason)
    return reason if is_signed_in else f"{reason} {SIGN_IN}"


class _Planned(Exception):
    def __init__(self, tasks: Sequence[AnyTask]) -> None:
        self.seconds = requested([task for task in tasks if task.needs_gpu])


def largest_count(start: Callable[[int, Runner], Job], runner: Runner, left: int) -> int | None:
    """The most pictures for which a job fits. It is started for each count tried, and ended where it would ask for the GPU."""

    def plan_only(tasks: Sequence[AnyTask]) -> Generator[Batch, None, None]:
        if any(task.needs_gpu for task in tasks):
            raise _Planned(tasks)
        return runner.perform(tasks)

    def send_nothing(announcement: str) -> None:
        raise DepictedError("A trial may not call a service.")

    trial = replace(runner, perform=plan_only, turn=lambda: nullcontext(lambda: True), announce=send_nothing)

    def is_too_many(pictures: int) -> bool:
        try:
            with closing(start(pictures, trial)) as updates:
                for _ in updates:
                    pass
        except _Planned as planned:
            return planned.seconds > left
        except DepictedError:
            return True
        return False

    counts = range(2, runner.limits.generated + 1)
    fitting = bisect.bisect_left(counts, True, key=is_too_many)
    return counts[fitting - 1] if fitting else None

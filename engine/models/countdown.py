"""When a running job is expected to end."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing

from . import time_estimates
from .pace import ENOUGH_SECONDS
from .runner import Perform
from .tasks import AnyTask, Batch


class Countdown:
    """A job that draws goes by the measured pace, since its pictures come in batches. Any other goes by its steps so far."""

    def __init__(self, perform: Perform) -> None:
        self._perform = perform
        self._drawing_ends_at: float | None = None
        self._first_step: tuple[float, int] | None = None

    def perform(self, tasks: Sequence[AnyTask]) -> Generator[Batch, None, None]:
        """Stand in for a runner's `perform`, to see its work go by."""
        done = 0
        with closing(self._perform(tasks)) as batches:
            for batch in batches:
                done += len(batch.readings)
                if batch.timing and time_estimates.are_known(tasks):
                    self._drawing_ends_at = time.monotonic() + time_estimates.seconds(tasks, done)
                yield batch

    def ends_at(self, done: int, total: int) -> float | None:
        """Give the time by `time.monotonic`, or None if it is too early to say."""
        now = time.monotonic()
        self._first_step = self._first_step or (now, done)
        began, done_then = self._first_step
        if self._drawing_ends_at:
            return self._drawing_ends_at
        if done - done_then < 2 or now - began < ENOUGH_SECONDS:
            return None
        return now + (now - began) / (done - done_then) * (total - done)

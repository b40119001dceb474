"""The queue for the models. Work that needs no model never joins it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from engine.errors import DepictedError


class Stopped(Exception):
    """The run was stopped while it waited."""


class Line:
    def __init__(self, most: int) -> None:
        self.most, self.moved = most, threading.Condition()
        self.waiting: list[object] = []

    @contextmanager
    def turn(self, stop: threading.Event, tell: Callable[[int], None]) -> Iterator[Callable[[], bool]]:
        """Join the queue. `tell` hears how many are ahead."""
        ticket = object()

        def ready() -> bool:
            with self.moved:
                tell(self.waiting.index(ticket))
                first = self.moved.wait_for(lambda: self.waiting[0] is ticket, 0.2)
                tell(self.waiting.index(ticket))
            if stop.is_set():
                raise Stopped
            return first

        with self.moved:
            if len(self.waiting) > self.most:
                raise DepictedError(
                    f"The app is busy, with {self.most} runs waiting; try again in a minute, or open a saved example."
                )
            self.waiting.append(ticket)
        try:
            yield ready
        finally:
            with self.moved:
                self.waiting.remove(ticket)
                self.moved.notify_all()
            tell(0)

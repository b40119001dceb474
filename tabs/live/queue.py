"""The queue for the models. Work that needs no model never joins it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from engine.errors import DepictedError, Stopped


class ModelQueue:
    def __init__(self, most: int, side_by_side: bool = False) -> None:
        """With `side_by_side`, runs are only counted. ZeroGPU has its own queue, and a wait here would age the visitor's token."""
        self.most, self.side_by_side = most, side_by_side
        self.moved = threading.Condition()
        self.waiting: list[object] = []

    @contextmanager
    def turn(self, stop: threading.Event, tell: Callable[[int], None]) -> Iterator[Callable[[], bool]]:
        """Join the queue. `tell` hears how many are ahead."""
        ticket = object()

        def ahead() -> int:
            return 0 if self.side_by_side else self.waiting.index(ticket)

        def is_our_turn() -> bool:
            with self.moved:
                tell(ahead())
                is_first = self.moved.wait_for(lambda: not ahead(), 0.2)
                tell(ahead())
            if stop.is_set():
                raise Stopped
            return is_first

        with self.moved:
            if len(self.waiting) > self.most:
                raise DepictedError(
                    f"The app is busy, with {self.most} runs waiting; try again in a minute, or open a saved example."
                )
            self.waiting.append(ticket)
        try:
            yield is_our_turn
        finally:
            with self.moved:
                self.waiting.remove(ticket)
                self.moved.notify_all()
            tell(0)

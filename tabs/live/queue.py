"""The queue for the models. Work that needs no model never joins it."""

import bisect
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from engine.errors import DepictedError, Stopped


@dataclass(frozen=True, eq=False)
class Ticket:
    client: str
    round: int


class ModelQueue:
    """It goes in rounds, and a client has one run in each."""

    def __init__(self, most: int, most_each: int, side_by_side: bool = False) -> None:
        """With `side_by_side`, runs are only counted. ZeroGPU has its own queue, and a wait here would age the visitor's token."""
        self.most, self.most_each, self.side_by_side = most, most_each, side_by_side
        self.moved = threading.Condition()
        self.waiting: list[Ticket] = []

    def _join(self, client: str) -> Ticket:
        with self.moved:
            own = [ticket for ticket in self.waiting if ticket.client == client]
            if len(own) > self.most_each:
                raise DepictedError(
                    f"The app is busy with {len(own)} runs of yours; let one end before you ask for another."
                )
            if len(self.waiting) > self.most:
                raise DepictedError(
                    f"The app is busy, with {self.most} runs waiting; try again in a minute, or open a saved example."
                )
            ticket = Ticket(client, 1 + max((other.round for other in [*self.waiting[:1], *own]), default=0))
            bisect.insort(self.waiting, ticket, key=lambda other: other.round)
            return ticket

    @contextmanager
    def turn(
        self, client: str, is_stopped: Callable[[], bool], tell: Callable[[int], None]
    ) -> Iterator[Callable[[], bool]]:
        """Join the queue. `tell` hears how many are ahead."""
        ticket = self._join(client)

        def ahead() -> int:
            return 0 if self.side_by_side else self.waiting.index(ticket)

        def is_our_turn() -> bool:
            with self.moved:
                tell(ahead())
                is_first = self.moved.wait_for(lambda: not ahead(), 0.2)
                tell(ahead())
            if is_stopped():
                raise Stopped
            return is_first

        try:
            yield is_our_turn
        finally:
            with self.moved:
                self.waiting.remove(ticket)
                self.moved.notify_all()
            tell(0)

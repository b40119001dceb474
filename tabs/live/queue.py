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
        self._counted: list[tuple[str, object]] = []

    @contextmanager
    def counted(self, client: str, run: object) -> Iterator[None]:
        """A run counts against both limits while it waits, for the models or for a service, and counts once."""
        entry = (client, run)
        with self.moved:
            if entry not in self._counted:
                self._check_limits(client)
            self._counted.append(entry)
        try:
            yield
        finally:
            with self.moved:
                self._counted.remove(entry)

    def _check_limits(self, client: str) -> None:
        clients = [owner for owner, _ in set(self._counted)]
        if (own := clients.count(client)) > self.most_each:
            raise DepictedError(
                f"The app is busy with {own} runs of yours; let one end before you ask for another."
            )
        if len(clients) > self.most:
            raise DepictedError(
                f"The app is busy, with {self.most} runs waiting; try again in a minute, or open a saved example."
            )

    def _join(self, client: str) -> Ticket:
        with self.moved:
            own = [ticket for ticket in self.waiting if ticket.client == client]
            ticket = Ticket(client, 1 + max((other.round for other in [*self.waiting[:1], *own]), default=0))
            bisect.insort(self.waiting, ticket, key=lambda other: other.round)
            return ticket

    @contextmanager
    def turn(
        self, client: str, is_stopped: Callable[[], bool], tell: Callable[[int], None], run: object = None
    ) -> Iterator[Callable[[], bool]]:
        """Join the queue. `tell` hears how many are ahead."""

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

        with self.counted(client, run or object()):
            ticket = self._join(client)
            try:
                yield is_our_turn
            finally:
                with self.moved:
                    self.waiting.remove(ticket)
                    self.moved.notify_all()
                tell(0)

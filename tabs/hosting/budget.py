"""How many pictures the host pays for in a day. The count is on disk, so a restart does not renew it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from engine.core.files import atomic_write
from engine.core.phrases import count
from engine.errors import DepictedError
from engine.models import generators
from engine.models.requests import Requests


def today() -> str:
    return datetime.now(UTC).date().isoformat()


@dataclass(frozen=True)
class Budget:
    folder: Path
    most: int

    def _spend(self, day: str, pictures: int) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        file = self.folder / f"{day}.txt"
        with FileLock(self.folder / "lock"):
            spent = int(file.read_text(encoding="utf-8")) if file.exists() else 0
            if pictures > (left := max(0, self.most - spent)):
                way_out = f"ask for {left} or fewer, or" if left else "choose another model, or"
                raise DepictedError(
                    f"This run needs {count(pictures, 'paid picture')}, and this app has {left} left of its {self.most} for today; {way_out} come back after midnight UTC."
                )
            atomic_write(file, str(spent + pictures).encode())

    @contextmanager
    def spent_on(self, requests: Requests) -> Iterator[None]:
        """A run takes all that it needs before it starts, and gives back what it never asked for."""
        if generators.family_of(requests.generator).requests != "paid request":
            yield
            return
        day = today()
        self._spend(day, requests.count)
        try:
            yield
        finally:
            self._spend(day, -requests.unsent)

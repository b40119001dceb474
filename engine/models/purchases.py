"""The pictures that a service sent, kept until their run has finished, so that none is asked for twice.

Each run puts them on a shelf of its own in the store, and holds that shelf's lock. A run that finishes clears its shelf.
One that does not leaves it, and the next run that needs the same pictures moves them to its own.
"""

import secrets
import shutil
import threading
import time
import weakref
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock

from ..core.folder_lock import FolderInUse, locked
from ..settings import MB, EngineSettings

IN_A_FOLDER = Path(".depicted", "paid")
"""Where a command's folder keeps its own copies, so that running it there again is free."""
VISITOR = "visitor-"
"""How the name of a visitor's shelf begins."""

_runs: "weakref.WeakSet[Purchases]" = weakref.WeakSet()
_runs_lock = threading.Lock()


class Purchases:
    """One run's. It has finished if its `with` block ends with no exception.

    Args:
        folder: the command's folder, if it saves into one.
        is_a_visitors: whether it was asked for on the page or its API.
        is_stopped: whether the run has been told to stop.
    """

    def __init__(
        self,
        folder: Path | None = None,
        is_a_visitors: bool = False,
        is_stopped: Callable[[], bool] = lambda: False,
    ) -> None:
        settings = EngineSettings.read()
        self._root, self._limit = settings.store_folder() / "paid", settings.store_mb * MB
        kind = VISITOR if is_a_visitors else ""
        self.shelf = self._root / f"{kind}{time.time_ns():020}-{secrets.token_hex(4)}"
        self.kept_in = folder / IN_A_FOLDER if folder else None
        self.is_a_visitors = is_a_visitors
        self.under_way = 0
        """How many of its requests a service has yet to answer."""
        self._is_stopped, self._stack = is_stopped, ExitStack()
        self._keys: set[str] = set()
        self._is_open = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        with self._stack:
            if not error:
                self.clear()
        self._is_open = False

    def clear(self) -> None:
        for folder in self.shelf.glob("*/"):
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def left_by_others(self, keys: Collection[str]) -> Iterator[list[Path]]:
        """Hold the folders of pictures that unfinished runs left, and that this run may take. Each is named by its key."""
        self._root.mkdir(parents=True, exist_ok=True)
        with FileLock(self._root / "._lock"):
            self._open(keys)
            idle = list(filter(_is_idle, sorted(self._root.glob("*/"))))
            folders = (folder for shelf in idle for folder in shelf.glob("*/"))
            yield [folder for folder in folders if folder.name in keys]
            self._tidy(idle)

    def _open(self, keys: Collection[str]) -> None:
        if not self._is_open:
            self._stack.enter_context(locked(self.shelf))
        with _runs_lock:
            self._is_open = True
            self._keys.update(keys)
            _runs.add(self)

    def _tidy(self, shelves: list[Path]) -> None:
        """Remove the empty shelves, and the oldest of the visitors' once those pass the store's size."""
        used = 0
        for shelf in sorted(shelves, key=_begun, reverse=True):
            sizes = [file.stat().st_size for file in shelf.glob("*/seed-*")]
            used += sum(sizes) if shelf.name.startswith(VISITOR) else 0
            if not sizes or (shelf.name.startswith(VISITOR) and used > self._limit):
                shutil.rmtree(shelf, ignore_errors=True)

    def is_still_to_be_left(self) -> bool:
        """Whether a stopped run has yet to leave pictures that this one could use."""
        with _runs_lock:
            return any(
                other._is_stopped() if other._is_open else other.under_way
                for other in _runs
                if other is not self and other._keys & self._keys
            )


def _is_idle(shelf: Path) -> bool:
    with suppress(FolderInUse), locked(shelf):
        return True
    return False


def _begun(shelf: Path) -> list[str]:
    return shelf.name.split("-")[-2:]

"""Where a command keeps the pictures that a service sent, so that none is asked for twice."""

import itertools
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..core.folder_lock import FolderInUse, locked
from ..settings import EngineSettings

IN_A_FOLDER = Path(".depicted", "paid")


class Purchases:
    """They stay in the command's `folder`. With none, they wait in the store until a run of them has finished."""

    def __init__(self, folder: Path | None, stack: ExitStack) -> None:
        self._root = folder / IN_A_FOLDER if folder else None
        self._are_kept, self._stack = bool(folder), stack
        self._used: set[Path] = set()

    def _shelf_in_the_store(self) -> Path:
        """Commands that run side by side take a shelf each."""
        for number in itertools.count(1):
            shelf = EngineSettings.read().store_folder() / "paid" / str(number)
            with suppress(FolderInUse):
                self._stack.enter_context(locked(shelf))
                break
        return shelf

    def folder(self, key: str) -> Path:
        self._root = self._root or self._shelf_in_the_store()
        self._used.add(self._root / key)
        return self._root / key

    def finish(self) -> None:
        for folder in () if self._are_kept else self._used:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def purchases_in(folder: Path | None) -> Iterator[Purchases]:
    with ExitStack() as stack:
        yield Purchases(folder, stack)

"""One command at a time in a folder. The system lets go of a lock when its process dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import DepictedError


class FolderInUse(DepictedError):
    pass


@contextmanager
def locked(folder: Path, rank: int = 0, *, wait: bool = False) -> Iterator[None]:
    """Hold a folder's lock.

    Each process of a shared study has a lock of its own. Nothing is left behind, not even an empty folder.
    """
    new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"._lock-{rank}"
    lock = FileLock(file, timeout=-1 if wait else 0, thread_local=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise FolderInUse(
            f"Another command is working in {folder}; let it end, or choose another folder."
        ) from error
    try:
        yield
    finally:
        with suppress(OSError):
            file.unlink()
            for path in new_folders:
                path.rmdir()
        lock.release()

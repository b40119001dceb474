"""Bounded caches of bytes, in memory or on disk."""

import os
import threading
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from cachetools import LRUCache

from ..core.files import atomic_write
from ..settings import MB, EngineSettings

SUFFIX = ".depicted"


class Cache(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> bool:
        """Whether it was kept. A cache only saves work, so a failure to write is no error."""
        ...


class MemoryCache:
    def __init__(self, megabytes: int) -> None:
        self._kept: LRUCache[str, bytes] = LRUCache(megabytes * MB, getsizeof=len)
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        with self._lock:
            return self._kept.get(key)

    def put(self, key: str, data: bytes) -> bool:
        if len(data) > self._kept.maxsize:
            return False
        with self._lock:
            self._kept[key] = data
        return True


class DiskCache:
    """A file for each entry. With a size, it drops what was used longest ago.

    The library diskcache would unpickle whatever a study's folder holds, and people pass those on. Its SQLite log also
    does not work on the network disks that a study's machines share.
    """

    def __init__(self, folder: Path, megabytes: int | None = None) -> None:
        self.folder = folder
        self._limit = megabytes * MB if megabytes else None
        self._used: int | None = None
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        path = self.folder / (key + SUFFIX)
        try:
            data = path.read_bytes()
        except OSError:
            return None
        if self._limit:
            now = time.time_ns()
            with suppress(OSError):
                os.utime(path, ns=(now, now))
        return data

    def put(self, key: str, data: bytes) -> bool:
        try:
            atomic_write(self.folder / (key + SUFFIX), data)
            if self._limit:
                self._trim(len(data), self._limit)
        except OSError:
            return False
        return True

    def _trim(self, added: int, limit: int) -> None:
        with self._lock:
            if self._used is not None and self._used + added <= limit:
                self._used += added
                return
            files = {file: file.stat() for file in self.folder.glob("*" + SUFFIX)}
            self._used = sum(status.st_size for status in files.values())
            target = limit if self._used <= limit else 0.8 * limit
            for file in sorted(files, key=lambda file: files[file].st_mtime_ns):
                if self._used > target:
                    file.unlink(missing_ok=True)
                    self._used -= files[file].st_size


class LayeredCache:
    """Keeps everything in both, and copies into the first what only the second has."""

    def __init__(self, first: Cache, second: Cache) -> None:
        self.first, self.second = first, second

    def get(self, key: str) -> bytes | None:
        data = self.first.get(key)
        if data is None and (data := self.second.get(key)) is not None:
            self.first.put(key, data)
        return data

    def put(self, key: str, data: bytes) -> bool:
        self.second.put(key, data)
        return self.first.put(key, data)


class PackedCache:
    """A `DiskCache` in a ZIP, which can only be read."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, key: str) -> bytes | None:
        with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(self.path) as archive:
            return archive.read(key + SUFFIX)
        return None

    def put(self, key: str, data: bytes) -> bool:
        return False


def open_store() -> DiskCache:
    settings = EngineSettings.read()
    return DiskCache(settings.store_folder(), settings.store_mb)

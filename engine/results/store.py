"""Bounded shelves of bytes, in memory or on disk, and the pictures behind a link."""

import io
import os
import secrets
import threading
import time
import zipfile
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from engine.config import MB, number, store_folder


class Shelf(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> bool: ...


def write_whole(path: Path, data: bytes, *, replace: bool = True) -> None:
    """After any crash or full disk, the file is either as it was or complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"._{secrets.token_hex(8)}")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if replace or not path.exists():
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class MemoryShelf:
    def __init__(self, megabytes: int) -> None:
        self.room, self.lock = megabytes * MB, threading.Lock()
        self.kept: OrderedDict[str, bytes] = OrderedDict()

    def get(self, key: str) -> bytes | None:
        with self.lock:
            if key in self.kept:
                self.kept.move_to_end(key)
            return self.kept.get(key)

    def put(self, key: str, data: bytes) -> bool:
        with self.lock:
            self.room += len(self.kept.pop(key, b"")) - len(data)
            self.kept[key] = data
            while self.room < 0:
                self.room += len(self.kept.popitem(last=False)[1])
        return True


class DiskShelf:
    """Drops what was used longest ago. It only saves work, so a failure to write is no error."""

    SUFFIX = ".depicted"

    def __init__(self, folder: Path, megabytes: int | None = None) -> None:
        self.folder, self.limit, self.lock = folder, megabytes and megabytes * MB, threading.Lock()
        self.used: int | None = None

    def get(self, key: str) -> bytes | None:
        path = self.folder / (key + self.SUFFIX)
        try:
            data = path.read_bytes()
        except OSError:
            return None
        if self.limit:
            with suppress(OSError):
                os.utime(path, ns=(time.time_ns(),) * 2)
        return data

    def put(self, key: str, data: bytes) -> bool:
        try:
            write_whole(self.folder / (key + self.SUFFIX), data)
            if self.limit:
                self._trim(len(data), self.limit)
        except OSError:
            return False
        return True

    def _trim(self, added: int, limit: int) -> None:
        with self.lock:
            if self.used is not None and self.used + added <= limit:
                self.used += added
                return
            files = sorted(
                (s.st_mtime_ns, s.st_size, f) for f in self.folder.glob("*" + self.SUFFIX) for s in [f.stat()]
            )
            self.used = sum(size for _, size, _ in files)
            target = limit if self.used <= limit else 0.8 * limit
            for _, size, file in files:
                if self.used > target:
                    file.unlink(missing_ok=True)
                    self.used -= size


def open_store() -> DiskShelf:
    return DiskShelf(store_folder(), number("DEPICTED_STORE_MB", 500))


def pack_pictures(pictures: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in pictures.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.jpg"), data)
    return packed.getvalue()


def unpack_pictures(data: bytes | None) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(data or b"")) as archive:
            return {name.removesuffix(".jpg"): archive.read(name) for name in archive.namelist()}
    except zipfile.BadZipFile:
        return {}


def keep_pictures(shelf: Shelf, pictures: Mapping[str, bytes]) -> str | None:
    """Store generated pictures under a new random id."""
    key = secrets.token_hex(12)
    return key if pictures and shelf.put(key, pack_pictures(pictures)) else None

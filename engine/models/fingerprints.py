"""Identify a local model by every byte of its files, ignoring where they lie.

A file is read once. After that its hash comes from the store, until the file system says that it has changed.
"""

import functools
import hashlib
import json
import re
import time
from pathlib import Path
from typing import NamedTuple

from ..core.schema import FINGERPRINT_LENGTH
from .cache import open_store

NEVER_LOADED = re.compile(
    r"\..*|(?!vocab|merges).*\.txt|.*\.(md|log|out|py|ipynb|html|csv|pdf|png|jpe?g|webp)|result\.json|optimizer\.\w+|events\.out\..*",
    re.IGNORECASE,
)
"""Names of what often lies beside a model, and is no part of it."""
CLOCK_TICK = 2
"""The coarsest that a file system's times are, in seconds. A file this new could change again and keep its times."""


class Stamp(NamedTuple):
    """What the file system knows of a file. A copy can be given its original's `modified`, but never its `changed`."""

    path: str
    inode: int
    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, file: Path) -> "Stamp":
        status = file.stat()
        return cls(str(file.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _sha256(path: str) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@functools.lru_cache(maxsize=1000)
def _remembered(stamp: Stamp) -> str:
    store, key = open_store(), hashlib.sha256(json.dumps(stamp).encode()).hexdigest()
    if known := re.fullmatch(rb"[0-9a-f]{64}", store.get(key) or b""):
        return known[0].decode()
    digest = _sha256(stamp.path)
    store.put(key, digest.encode())
    return digest


def _hash_of(file: Path) -> str:
    stamp = Stamp.of(file)
    is_new = abs(time.time() - stamp.changed / 1e9) < CLOCK_TICK
    return _sha256(stamp.path) if is_new else _remembered(stamp)


def _contents(place: Path) -> str | dict[str, str]:
    if place.is_file():
        return _hash_of(place)
    files = (file for file in sorted(place.glob("*")) if file.is_file())
    return {file.name: _hash_of(file) for file in files if not NEVER_LOADED.fullmatch(file.name)}


def fingerprint(*places: Path) -> str:
    """Stands for a revision, which studies store. A folder counts with its own files, and not its sub-folders.

    One file's is the start of its SHA-256.
    """
    if len(places) == 1 and places[0].is_file():
        return _hash_of(places[0])[:FINGERPRINT_LENGTH]
    listed = json.dumps([_contents(place) for place in places])
    return hashlib.sha256(listed.encode()).hexdigest()[:FINGERPRINT_LENGTH]


def stamps(place: Path) -> set[Stamp]:
    """Of whatever a model at this path could be loaded from. It reads no file."""
    return {Stamp.of(file) for file in (place, *place.glob("*"), *place.glob("*/*")) if file.is_file()}

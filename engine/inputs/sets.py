"""Find the images in files, folders and ZIPs. Nothing is unpacked, so no archive can write anywhere."""

import hashlib
import os
import re
import threading
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Literal

import chardet
from PIL import Image

from ..errors import DepictedError
from ..settings import MB, NO_LIMITS, Limits
from .decode import Unusable, decode, inspect, thumbnail
from .grids import Tile
from .tables import IMAGE_NAME
from .text import is_guess

# A ZIP's names are in a DOS code page. Left to choose among Windows' too, chardet misreads "café" and "Ärztin".
ZIP_CODE_PAGES = ("ascii", "utf-8", "cp850", "cp866", "cp932", "gb18030", "cp949", "big5")
LITTER = {
    "__macosx",
    ".ds_store",
    "thumbs.db",
    "desktop.ini",
    ".git",
    ".ipynb_checkpoints",
    "@eadir",
    ".depicted",
}
CAPTIONS = {
    ".txt",
    ".caption",
    ".json",
    ".jsonl",
    ".csv",
    ".tsv",
    ".xlsx",
    ".parquet",
    ".md",
    ".xmp",
    ".xml",
    ".aae",
    ".yaml",
    ".yml",
    ".html",
}
MOVED_ASIDE = re.compile(r"(\d{4}-\d\d-\d\d-\d{6}|unfinished)(-\d+)?")
"""The sub-folders in which a saved result keeps earlier runs. Their pictures are no part of it."""
ARCHIVES = (b"PK\x03\x04", b"PK\x05\x06", b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b")


@dataclass(frozen=True)
class Entry:
    """One image, not yet decoded. `name` is its path inside the set."""

    name: str
    path: Path
    member: int | None = None
    digest: str = ""
    excluded: Literal["unreadable_file", "too_large", "blocked", "blank", "refused", "failed"] | None = None
    detail: str | None = None
    tile: Tile | None = None
    """The part of a grid that it is."""
    name_encoding: str | None = None
    """The encoding that was guessed for its name."""

    @property
    def group(self) -> str | None:
        return self.name.rpartition("/")[0] or None


Sources = Sequence[Path | Entry]


class Opener(ExitStack):
    """Opens entries, reading each archive's index once."""

    def __init__(self) -> None:
        super().__init__()
        self.lock = threading.Lock()
        self.archives: dict[Path, zipfile.ZipFile] = {}

    def archive(self, path: Path) -> zipfile.ZipFile:
        with self.lock:
            if path not in self.archives:
                self.archives[path] = self.enter_context(zipfile.ZipFile(path))
        return self.archives[path]

    def open(self, entry: Entry) -> IO[bytes]:
        try:
            if entry.member is None:
                return entry.path.open("rb")
            archive = self.archive(entry.path)
            return archive.open(archive.infolist()[entry.member])
        except NotImplementedError as error:
            raise Unusable("its ZIP compression is not supported") from error
        except RuntimeError as error:
            raise Unusable("it is locked with a password") from error
        except (OSError, zipfile.BadZipFile, ValueError) as error:
            raise Unusable("it could not be opened") from error

    def size(self, entry: Entry) -> int:
        if entry.member is None:
            return entry.path.stat().st_size
        return self.archive(entry.path).infolist()[entry.member].file_size

    def picture(self, entry: Entry, megapixels: int, *, rough: bool = False) -> Image.Image:
        with self.open(entry) as stream:
            return decode(stream, megapixels, entry.tile, rough=rough)


def thumbnail_of(entry: Entry, limits: Limits = NO_LIMITS, side: int = 256) -> bytes:
    """Make a JPEG thumbnail, which is empty if the file is not a picture."""
    try:
        with Opener() as opener:
            return thumbnail(opener.picture(entry, limits.megapixels, rough=True), side)
    except Unusable:
        return b""


def gather(
    sources: Sources, limits: Limits = NO_LIMITS, *, shown_as: str | None = None, apart: bool = False
) -> list[Entry]:
    """Every image in the sources, in name order, with unusable files marked and litter left out.

    Names start with their folder's or ZIP's own if there are several sources, or with `apart`.
    """
    found: list[Entry] = []
    with_parents = _to_name_by_parent(sources)
    with Opener() as opener:
        for source in sources:
            if isinstance(source, Entry):
                found.append(source)
            else:
                label = shown_as or _label(source, source in with_parents)
                found += _listed(source, opener, limits, label, apart or len(sources) > 1)
        # Counting first refuses a huge archive before any of it is read.
        check_count(sum(not is_caption(entry.name) for entry in found), limits)
        examined = [
            entry if entry.digest or entry.excluded else _examine(entry, opener, limits) for entry in found
        ]
    entries = distinct_names([entry for entry in examined if entry])
    check_count(len(entries), limits)
    return entries


def every_file(source: Path, opener: Opener, limits: Limits) -> list[Entry]:
    """List pictures and other files alike. They are named as `gather` names them, and not yet examined."""
    return list(_listed(source, opener, limits, source.name, False))


def files_beside(source: Path, limits: Limits, shown_as: str) -> list[Entry]:
    """The files of an upload that may say how its pictures were made, named as those pictures are."""
    with Opener() as opener:
        return [entry for entry in _listed(source, opener, limits, shown_as, True) if is_caption(entry.name)]


def read_beside(entry: Entry, opener: Opener, limits: Limits) -> bytes:
    """Read a table or a text file that lies beside pictures."""
    unreadable = DepictedError(f"{entry.name} is damaged or locked, and cannot be read; add it again.")
    if entry.excluded:
        raise unreadable
    if opener.size(entry) > limits.table_mb * MB:
        raise DepictedError(f"{entry.name} is over the limit of {limits.table_mb} MB; use a smaller one.")
    try:
        with opener.open(entry) as stream:
            return stream.read()
    except Exception as error:  # A damaged archive fails in as many ways as it has codecs.
        raise unreadable from error


def require(sources: Sources, limits: Limits, what: str = "the set") -> list[Entry]:
    if entries := gather(sources, limits):
        return entries
    raise DepictedError(f"There are no images in {what}; add image files, a folder or a ZIP of them.")


def check_count(count: int, limits: Limits) -> None:
    if count > limits.images:
        raise DepictedError(
            f"That makes {count:,} images and the limit is {limits.images:,} a set; use fewer."
        )


def distinct_names(entries: Sequence[Entry]) -> list[Entry]:
    seen: Counter[str] = Counter()
    named = []
    for entry in entries:
        name = entry.name
        while seen[name]:
            seen[entry.name] += 1
            name = f"{entry.name} ({seen[entry.name]})"
        seen[name] += 1
        named.append(replace(entry, name=name))
    return named


def as_one_set(entries: Sequence[Entry]) -> list[Entry]:
    """Take pictures out of their folders, which stay in their names."""
    return [replace(entry, name=entry.name.replace("/", " › ")) for entry in entries]


def with_loose_files_joined(entries: Sequence[Entry]) -> list[Entry]:
    """Make one set of loose files and the one folder or ZIP that came with them. Beside several, they stay apart."""
    groups = {entry.group for entry in entries if not entry.excluded}
    has_loose = any(not entry.group and entry.member is None and not entry.excluded for entry in entries)
    return as_one_set(entries) if has_loose and len(groups) == 2 else list(entries)


def split(entry: Entry, tiles: Sequence[Tile]) -> list[Entry]:
    return [
        replace(entry, name=f"{entry.name}#{number}", digest=f"{entry.digest}#{tile}", tile=tile)
        for number, tile in enumerate(tiles, 1)
    ]


def clean_name(name: str) -> str:
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode()).replace("\\", "/")
    return "/".join(part for part in text.split("/") if part not in ("", ".", ".."))[-900:]


def _to_name_by_parent(sources: Sources) -> set[Path]:
    """The sources that only their parents' names tell apart.

    A parent's name makes a group, so where one picture needs it, all have it: no group lacks some of its own.
    """
    paths = {source for source in sources if isinstance(source, Path)}
    times_named = Counter(path.name for path in paths)
    alike = {path for path in paths if times_named[path.name] > 1}
    pictures = {path for path in paths if IMAGE_NAME.search(path.name)}
    return alike | pictures if alike & pictures else alike


def _label(source: Path, with_parent: bool) -> str:
    path = Path(os.path.abspath(source))
    return f"{path.parent.name}/{path.name}" if with_parent else path.name


def _listed(path: Path, opener: Opener, limits: Limits, label: str, several: bool) -> Iterator[Entry]:
    if not path.exists():
        raise DepictedError(f"There is no file or folder at {path}; check the path.")
    if path.is_dir():
        names = [(clean_name(file.relative_to(path).as_posix()), file) for file in _walk(path)]
        for name, file in sorted(names, key=lambda pair: _natural(pair[0])):
            yield from _file(file, f"{clean_name(label)}/{name}" if several else name, opener, limits, True)
    else:
        yield from _file(path, clean_name(label), opener, limits, several)


def _walk(folder: Path) -> Iterator[Path]:
    visited = set()
    for root, folders, files in os.walk(folder, followlinks=True):
        if os.path.realpath(root) in visited:
            folders.clear()
            continue
        visited.add(os.path.realpath(root))
        if "result.json" in files:
            folders[:] = [name for name in folders if not MOVED_ASIDE.fullmatch(name)]
        yield from (Path(root, name) for name in files)


def _file(path: Path, name: str, opener: Opener, limits: Limits, prefix: bool) -> Iterator[Entry]:
    if is_litter(name):
        return
    if not path.is_file():
        yield Entry(name, path, excluded="unreadable_file", detail="it is not an ordinary file")
        return
    if is_caption(name) or not _is_zip(path):
        yield Entry(name, path)
        return
    try:
        members = opener.archive(path).infolist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        yield Entry(name, path, excluded="unreadable_file", detail="it is a broken or cut-off ZIP")
        return
    if sum(member.file_size for member in members) > limits.zip_mb * MB:
        raise DepictedError(
            f"{name} unpacks to more than the limit of {limits.zip_mb:,} MB; use a smaller ZIP."
        )
    folder = name.removesuffix(".zip") + "/" if prefix else ""
    inside = [
        Entry(folder + clean_name(own), path, index, name_encoding=guessed)
        for index, (own, guessed) in enumerate(_member_names(members))
        if not own.endswith(("/", "\\"))
    ]
    inside.sort(key=lambda entry: _natural(entry.name))
    yield from (entry for entry in inside if not is_litter(entry.name))


def _member_names(members: Sequence[zipfile.ZipInfo]) -> list[tuple[str, str | None]]:
    """Each name, and its encoding if that was a guess. Many zip tools use the local code page, and say nothing."""
    unmarked = {
        member: member.filename.encode("cp437", "replace")
        for member in members
        if not (member.flag_bits & 0x800 or member.filename.isascii())
        and member.filename == member.orig_filename.replace(os.sep, "/")
    }
    names = b"\n".join(unmarked.values())
    found = chardet.detect(names, include_encodings=ZIP_CODE_PAGES, max_bytes=len(names) + 1)
    encoding = found["encoding"] or "cp437"
    guessed = encoding if is_guess(encoding) else None
    return [
        (unmarked[member].decode(encoding, "replace"), guessed)
        if member in unmarked
        else (member.filename, None)
        for member in members
    ]


def _is_zip(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(2) == b"PK"
    except OSError:  # Examining the file reports what is wrong with it.
        return False


def _examine(entry: Entry, opener: Opener, limits: Limits) -> Entry | None:
    try:
        with opener.open(entry) as stream:
            if opener.size(entry) > limits.image_mb * MB:
                raise Unusable(f"it is over the limit of {limits.image_mb} MB", "too_large")
            if stream.read(8).startswith(ARCHIVES):
                raise Unusable("it is an archive, and only ZIPs that are not inside another are opened")
            stream.seek(0)
            inspect(stream, limits.megapixels)
            stream.seek(0)
            return replace(entry, digest=hashlib.file_digest(stream, "sha256").hexdigest())  # type: ignore[call-overload]
    except Exception as error:  # A damaged archive fails in as many ways as it has codecs.
        if is_caption(entry.name):
            return None
        problem = error if isinstance(error, Unusable) else Unusable("it is damaged")
        return replace(entry, excluded=problem.reason, detail=str(problem))


def is_litter(name: str) -> bool:
    return any(part.casefold() in LITTER or part.startswith("._") for part in name.split("/"))


def is_caption(name: str) -> bool:
    return PurePosixPath(name).suffix.casefold() in CAPTIONS


def _natural(name: str) -> list[str]:
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]

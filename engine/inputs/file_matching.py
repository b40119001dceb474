"""The images that a table lists."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from ..errors import DepictedError
from .sets import Entry, clean_name
from .tables import IMAGE_NAME, InputTable, key

PROMPT_COLUMNS = ("prompt", "prompts", "positive prompt", "text", "caption")
FILE_COLUMNS = (
    "file",
    "filename",
    "file name",
    "image",
    "path",
    "image path",
    "img",
    "name",
    "image name",
    "id",
)
SPLITS = ("train", "val", "valid", "validation", "test")
"""The folders of a dataset's parts, in each of which the files' numbers start again."""
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
"""What Label Studio puts before the name of an upload."""
Folders = tuple[str, ...]
Fit = tuple[bool, int, int]


def file_names(table: InputTable, taken: Sequence[str]) -> list[str] | None:
    free = [name for name in FILE_COLUMNS if name not in map(key, taken) and table.find(name) is not None]
    pictures = [title for i, title in enumerate(table.header) if IMAGE_NAME.search(table.rows[0][1][i])]
    chosen = [name for name in free if name in map(key, pictures)] or pictures or free
    if not set(free) & set(chosen) and len(chosen) > 1:
        raise DepictedError(
            f"Both “{chosen[0]}” and “{chosen[1]}” could name the images; call the right column “file”."
        )
    return table.column(chosen[0]) if chosen else None


def _parts(name: str) -> list[str]:
    return clean_name(name).casefold().split("/")


def _plain(file: str) -> str:
    """Without what tools do to a name: percent signs, an upload's prefix, and zeros lost from a number."""
    file = UPLOAD_PREFIX.sub("", unquote(file))
    return file.lstrip("0") if file.isdecimal() else file.replace(" ", "_")


class _Named:
    """The pictures of one file name, by the folders in which their paths end."""

    def __init__(self) -> None:
        self._ending_in: dict[Folders, list[Entry]] = {}
        self._lying_in: dict[Folders, list[Entry]] = {}

    def add(self, entry: Entry) -> None:
        folders = tuple(_parts(entry.name)[:-1])
        self._lying_in.setdefault(folders, []).append(entry)
        for start in range(len(folders) + 1):
            self._ending_in.setdefault(folders[start:], []).append(entry)

    def candidates(self, wanted: Folders) -> list[Entry]:
        """Those whose folders end in these, or are the end of these."""
        shorter = (self._lying_in.get(wanted[start:], []) for start in range(1, len(wanted) + 1))
        return self._lying_in.get(wanted) or [*self._ending_in.get(wanted, []), *itertools.chain(*shorter)]


class _Index:
    def __init__(self, entries: Sequence[Entry], names: Sequence[str]) -> None:
        self.exact: dict[str, _Named] = defaultdict(_Named)
        self.plain: dict[str, _Named] = defaultdict(_Named)
        for entry in entries:
            # A second file of one name is "1.jpg (2)", and has as good a claim to "1.jpg".
            file = re.sub(r" \(\d+\)$", "", _parts(entry.name)[-1])
            for form in {file, PurePosixPath(file).stem}:
                self.exact[form].add(entry)
                self.plain[_plain(form)].add(entry)
        self.folders = {parts[-2] for parts in map(_parts, names) if len(parts) > 1}

    def _is_another_folder(self, on_disk: list[str], wanted: str) -> bool:
        """Whether a file lies in another of the table's folders, or in another part of the dataset."""
        own = "".join(on_disk[-1:])
        own_split, wanted_split = (set(re.split(r"[\W_]+", name)) & set(SPLITS) for name in (own, wanted))
        are_splits_apart = own_split and wanted_split and min(own_split)[:3] != min(wanted_split)[:3]
        return own in self.folders or bool(are_splits_apart)

    def _fit(self, entry: Entry, name: str) -> Fit | None:
        """The table may give more of an image's path than the set does, or less."""
        wanted, own = _parts(name)[:-1], _parts(entry.name)[:-1]
        depth = min(len(own), len(wanted))
        if depth and own[-depth:] != wanted[-depth:]:
            return None
        # A loose file's name has no folder, but its place on the disk may.
        on_disk = _parts(os.path.abspath(entry.path))[:-1] if entry.member is None else []
        shared = sum(on_disk[-count:] == wanted[-count:] for count in range(1, len(wanted) + 1))
        if wanted and not own and not shared and self._is_another_folder(on_disk, wanted[-1]):
            return None
        return len(own) == len(wanted), depth, shared

    def best(self, name: str, row: int) -> tuple[Fit, Entry] | None:
        *folders, file = _parts(name)
        named = self.exact.get(file) or self.plain.get(_plain(file), _Named())
        fits = [(fit, entry) for entry in named.candidates(tuple(folders)) if (fit := self._fit(entry, name))]
        fits.sort(key=lambda pair: pair[0], reverse=True)
        if len(fits) > 1 and fits[0][0] == fits[1][0]:
            raise DepictedError(
                f"Row {row} names “{name}”, which could be {fits[0][1].name} or {fits[1][1].name}; give its folder in the table, and add the images in their folders."
            )
        return fits[0] if fits else None


def match_images(names: Sequence[str], rows: Sequence[int], entries: Sequence[Entry]) -> list[Entry | None]:
    """Each row's image, or None if it was not given. Rows that name different files never get the same one."""
    # Label Studio names a local file by an address that ends in ?d=PATH.
    names = [clean_name(unquote(name.partition("?d=")[2]) or name) for name in names]
    index = _Index(entries, names)
    found = [index.best(name, row) if name else None for name, row in zip(names, rows, strict=True)]
    owners: dict[Entry, int] = {}
    claims = [(*match, at) for at, match in enumerate(found) if match]
    for fit, entry, at in sorted(claims, key=lambda claim: claim[0], reverse=True):
        owner = owners.setdefault(entry, at)
        if names[owner].casefold() == names[at].casefold():
            continue
        if found[owner] == (fit, entry):
            raise DepictedError(
                f"Rows {rows[owner]} and {rows[at]} (“{names[owner]}” and “{names[at]}”) would share the picture {entry.name}; add the images in their folders, or as a ZIP."
            )
        found[at] = None
    return [match[1] if match else None for match in found]


def with_folders(table: InputTable, names: Sequence[str]) -> list[str]:
    """Put each row's column "folder", if there is one, before a file's name that has no folder of its own."""
    if table.find("folder") is None:
        return list(names)
    rows = zip(table.column("folder"), names, strict=True)
    return [
        f"{folder}/{name}" if folder and name and len(_parts(name)) == 1 else name for folder, name in rows
    ]


def is_matched_by_base_name(name: str, entry: Entry) -> bool:
    """Whether the table names a folder, and nothing shows that this picture came from it."""
    *folders, file = _parts(name)
    if not folders or len(_parts(entry.name)) > 1 or UPLOAD_PREFIX.match(file):
        return False
    return entry.member is not None or _parts(os.path.abspath(entry.path))[-2:-1] != folders[-1:]

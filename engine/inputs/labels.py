"""A table of known labels: its spellings, its predictions, and the images that it names."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from ..errors import DepictedError
from .sets import Entry, clean_name
from .tables import Table, key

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


def one_spelling(cells: Sequence[str]) -> list[str]:
    """Each label in its commonest spelling, so that "Male" and "male " are one."""
    counts: dict[str, dict[str, int]] = {}
    for cell in cells:
        spellings = counts.setdefault(key(cell), {})
        spellings[cell] = spellings.get(cell, 0) + 1
    usual = {name: max(spellings, key=spellings.__getitem__)[:200] for name, spellings in counts.items()}
    return [usual[key(cell)] for cell in cells]


def file_names(table: Table, taken: Sequence[str]) -> list[str] | None:
    free = [name for name in FILE_COLUMNS if name not in map(key, taken) and table.find(name) is not None]
    pictures = [
        title
        for i, title in enumerate(table.header)
        if re.search(r"\.(jpe?g|png|webp|avif|hei[cf]|tiff?|bmp|gif)$", table.rows[0][1][i], re.I)
    ]
    chosen = [name for name in free if name in map(key, pictures)] or pictures or free
    if not set(free) & set(chosen) and len(chosen) > 1:
        raise DepictedError(
            f"Both “{chosen[0]}” and “{chosen[1]}” could name the images; call the right column “file”."
        )
    return table.column(chosen[0]) if chosen else None


def part_of(prediction: str, values: Sequence[str]) -> str:
    """A prediction such as Latino_Hispanic_Male joins labels: take the part that is one of the truth's."""
    if exact := [value for value in values if key(value) == key(prediction)]:
        return exact[0]
    found = [
        value
        for value in values
        if re.search(rf"(?<![\w-]){re.escape(key(value))}(?![\w-])", key(prediction))
    ]
    return max(found, key=len) if found else prediction[:200] or "(no answer)"


def match_images(names: Sequence[str], rows: Sequence[int], entries: Sequence[Entry]) -> list[Entry]:
    """Find each row's image. The table may give more of its path than the set does, or less."""
    by_stem: dict[str, list[Entry]] = {}
    for entry in entries:
        for stem in {PurePosixPath(entry.name).stem.casefold(), PurePosixPath(entry.name).name.casefold()}:
            by_stem.setdefault(stem, []).append(entry)
    matched, missing = [], []
    for name, row in zip(map(clean_name, names), rows, strict=True):
        parts = name.casefold().split("/")

        def shared(entry: Entry, parts: list[str] = parts, name: str = name) -> tuple[bool, int] | None:
            own = entry.name.casefold().split("/")[:-1]
            # A folder that was given as the set still tells val/1.jpg from train/1.jpg.
            depth = min(len(own), len(parts) - 1)
            return (
                (entry.name == name, depth) if depth == 0 or own[-depth:] == parts[-depth - 1 : -1] else None
            )

        fits = sorted(
            ((fit, entry) for entry in by_stem.get(parts[-1], []) if (fit := shared(entry))),
            key=lambda pair: pair[0],
            reverse=True,
        )
        if len(fits) > 1 and fits[0][0] == fits[1][0]:
            raise DepictedError(
                f"Row {row} names “{name}”, which could be {fits[0][1].name} or {fits[1][1].name}; give its folder in the table."
            )
        if fits:
            matched.append(fits[0][1])
        else:
            missing.append(f"“{name}” (row {row})")
    if missing:
        more = f" and {len(missing) - 3:,} more" if len(missing) > 3 else ""
        raise DepictedError(
            f"The images do not include {', '.join(missing[:3])}{more}; add what is missing, or remove those rows."
        )
    return matched

"""Hugging Face's `datasets` stores a class label as a number, and its name in the Arrow schema's metadata."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..errors import DepictedError

ClassNames = Mapping[str, Sequence[str]]
"""The names of each column's classes. A column within another is titled "outer.inner"."""


def _labels_in(feature: Any, title: str) -> Iterator[tuple[str, list[str]]]:
    """A list has been described as a plain list, a Sequence, a List or a LargeList. None adds to a title."""
    if isinstance(feature, list):
        yield from _labels_in(feature[0], title)
    elif not isinstance(feature.get("_type"), str):
        for name, inner in feature.items():
            yield from _labels_in(inner, f"{title}.{name}" if title else name)
    elif "feature" in feature:
        yield from _labels_in(feature["feature"], title)
    elif feature["_type"] == "ClassLabel":
        yield title, list(map(str, feature["names"]))


def class_names(schema: Any) -> ClassNames:
    metadata = getattr(schema, "metadata", None) or {}
    try:
        info = json.loads(metadata.get(b"huggingface", "{}")).get("info", {})
        return dict(_labels_in(info.get("features") or {}, ""))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DepictedError("The table's description of its columns is damaged; save it again.") from error


def has_labels(title: str, names: ClassNames) -> bool:
    return any(f"{labelled}.".startswith(f"{title}.") for labelled in names)


def named(cell: Any, title: str, names: ClassNames) -> Any:
    """Put the name in place of each class label in a cell. A negative one means that there is none."""
    if isinstance(cell, list):
        return [named(member, title, names) for member in cell]
    if isinstance(cell, dict):
        return {name: named(member, f"{title}.{name}", names) for name, member in cell.items()}
    # pandas has floats in a column with gaps, and NaN for those.
    if title not in names or not isinstance(cell, int | float):
        return cell
    if cell >= len(names[title]):
        raise DepictedError(
            f"The column “{title[:40]}” holds the class {cell:.0f}, and names only {len(names[title])} classes; save it again with all their names."
        )
    return names[title][int(cell)] if cell >= 0 else None

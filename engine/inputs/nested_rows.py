"""A row that holds records and lists, as those of `datasets` do, as one plain row for each of its pictures."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .class_labels import ClassNames, has_labels, named
from .objects import is_picture
from .records import unwrapped

Cells = dict[str, Any]


def _is_list(cell: object) -> bool:
    return isinstance(cell, list) or (isinstance(cell, np.ndarray) and cell.ndim == 1)


def _is_record(cell: object) -> bool:
    return isinstance(cell, Mapping) and "bytes" not in cell


def is_nested(cell: object) -> bool:
    return _is_list(cell) or _is_record(cell)


def _first(members: list[Any]) -> Any:
    """A list's members are of one kind, and may be thousands of numbers."""
    return next((member for member in members if member is not None), None)


def _columns(cell: Any, title: str) -> Cells:
    """Give each field of a record a column. In a list of records, each field is a list."""
    if _is_list(cell):
        cell = cell.tolist() if isinstance(cell, np.ndarray) else cell
        if _is_record(fields := _first(cell)):
            cell = {name: [one.get(name) if _is_record(one) else None for one in cell] for name in fields}
    if not _is_record(cell):
        return {title: cell}
    columns: Cells = {}
    for name, inner in cell.items():
        columns |= _columns(inner, f"{title}.{name}")
    return columns


def plain_row(row: Mapping[str, Any], names: ClassNames) -> Cells:
    """Give a row with no records in it, and with its class labels by name."""
    columns = (column for title, cell in row.items() for column in _columns(cell, title).items())
    return {title: named(cell, title, names) if has_labels(title, names) else cell for title, cell in columns}


def holds_picture_list(cell: object) -> bool:
    return isinstance(cell, list) and is_picture(_first(cell))


def by_picture(row: Cells, pictures: str | None) -> list[Cells]:
    """Give a row for each member of the list under the title `pictures`, or the one row if there is no such list.

    Any other list of its length, such as their seeds, is taken to have a value for each picture.
    """
    if pictures is None:
        return [{title: unwrapped(cell) for title, cell in row.items()}]
    members = row.get(pictures)
    count = len(members) if isinstance(members, list) else 0
    rows: list[Cells] = [{} for _ in range(count)]
    record = pictures[: pictures.rfind(".") + 1]
    for title, cell in row.items():
        # A field beside the picture, such as "outputs.model", is known by its own name.
        own_title = title.removeprefix(record)
        title = title if title == pictures or own_title in row else own_title
        has_one_each = isinstance(cell, list) and len(cell) == count
        for at, cells in enumerate(rows):
            cells[title] = unwrapped(cell[at] if has_one_each else cell)
    return rows

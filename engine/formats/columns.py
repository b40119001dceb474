"""Lists of records as tables of columns, which compress far better than rows.

A table has a `count` of rows and its `columns` by field. A column is one of these:

    [4, null, "a"]                    its values as they are, with null where a row lacks the field
    "float32"                         the next `count` of the numbers that travel beside the tables
    {"from": 3, "prefix": "seed "}    "seed 3", "seed 4" and so on, or with no prefix the bare numbers
    {"runs": [...]}                   several of those, each with its `count`; one with no "from" is a gap
    {"sizes": ..., "table": ...}      the records inside each row, all in one table

Values lie only inside the first kind, so a user's keys are never taken for ours. Where a field is really null, the
table's `nulls` lists those rows.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.feature import Record

MAX_ROWS = 20_000
"""In all tables together. A counted column takes no room, so a link's length does not bound its rows."""
MAX_COLUMNS = 40
FLOAT32 = "float32"
NUMBERED = re.compile(r"([a-z]{1,9} )(0|[1-9][0-9]{0,15})")
LARGEST_COUNTED = 2**63


@dataclass(frozen=True)
class Packed:
    """A table or a column as JSON, and the numbers of the float32 columns in it."""

    layout: Any
    numbers: Sequence[float] = ()

    @property
    def is_nested(self) -> bool:
        return isinstance(self.layout, dict) and "table" in self.layout


SizeOf = Callable[[Packed], int]


def count_records(value: Any) -> int:
    if isinstance(value, dict):
        return 1 + count_records(list(value.values()))
    return sum(map(count_records, value)) if isinstance(value, list) else 0


def field_names(rows: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def pack_columns(rows: Sequence[Record], size_of: SizeOf) -> dict[str, Packed]:
    """Pack each field in the form that `size_of` finds smallest. In a tie, its values stay as they are."""
    return {name: _pack_column([row.get(name) for row in rows], size_of) for name in field_names(rows)}


def as_table(rows: Sequence[Record], columns: dict[str, Packed]) -> Packed:
    table = {"count": len(rows), "columns": {name: column.layout for name, column in columns.items()}}
    nulls: dict[str, list[int]] = {}
    for index, row in enumerate(rows):
        for name in (name for name, value in row.items() if value is None):
            nulls.setdefault(name, []).append(index)
    if nulls:
        table["nulls"] = nulls
    return Packed(table, [number for column in columns.values() for number in column.numbers])


def _is_float32(value: object) -> bool:
    return isinstance(value, float) and float(np.float32(value)) == value


def _pack_column(values: list[Any], size_of: SizeOf) -> Packed:
    if all(value is None or _is_float32(value) for value in values):
        return Packed(FLOAT32, [math.nan if value is None else value for value in values])
    runs = _runs(values)
    if len(runs) == 1:
        del runs[0]["count"]
        return Packed(runs[0])
    other_form = Packed({"runs": runs}) if runs else _pack_nested(values, size_of)
    return min(Packed(values), other_form, key=size_of) if other_form else Packed(values)


def _runs(values: Sequence[Any]) -> list[Record]:
    """Cut a column into stretches that count up. There are none unless all its values are numbered."""
    runs: list[Record] = []
    expected = object()
    for value in values:
        if value is None:
            start: Record = {}
        elif type(value) is int and abs(value) < LARGEST_COUNTED:
            start = {"from": value}
        elif isinstance(value, str) and (found := NUMBERED.fullmatch(value)):
            start = {"from": int(found[2]), "prefix": found[1]}
        else:
            return []
        if value == expected:
            runs[-1]["count"] += 1
        else:
            runs.append(start | {"count": 1})
        expected = _count_up(start, 2)[1]
    return runs


def _count_up(run: Record, count: int) -> list[Any]:
    if "from" not in run:
        return [None] * count
    if abs(run["from"]) >= LARGEST_COUNTED:
        raise ValueError("a column counts too high")
    numbers = range(run["from"], run["from"] + count)
    if "prefix" not in run:
        return list(numbers)
    prefix = str(run["prefix"])[:10]
    return [f"{prefix}{number}" for number in numbers]


def _pack_nested(values: Sequence[Any], size_of: SizeOf) -> Packed | None:
    """Put the records inside a column into one table. A size is a list's length, or true for a lone record."""
    rows: list[Record] = []
    sizes: list[int | None] = []
    for value in values:
        if isinstance(value, dict):
            rows.append(value)
            sizes.append(True)
        elif isinstance(value, list) and all(isinstance(part, dict) for part in value):
            rows += value
            sizes.append(len(value))
        elif value is None:
            sizes.append(None)
        else:
            return None
    names = field_names(rows)
    # A lone record may be a user's dictionary, whose order is shown.
    lone_records = (value for value in values if isinstance(value, dict))
    if len(names) > MAX_COLUMNS or any(list(row) != sorted(row, key=names.index) for row in lone_records):
        return None
    table = as_table(rows, pack_columns(rows, size_of))
    return Packed({"sizes": sizes, "table": table.layout}, table.numbers)


class Unpacker:
    """Turns tables that cannot be trusted back into rows. They share the numbers, and the limit on rows."""

    def __init__(self, numbers: Iterable[float]) -> None:
        self.numbers = iter(numbers)
        self._rows_left = MAX_ROWS

    def rows(self, table: Record) -> list[Record]:
        count = table["count"]
        if type(count) is not int or not 0 <= count <= self._rows_left or len(table["columns"]) > MAX_COLUMNS:
            raise ValueError("too many rows or columns")
        self._rows_left -= count
        rows: list[Record] = [{} for _ in range(count)]
        for name, column in table["columns"].items():
            nulls = set(table.get("nulls", {}).get(name, ()))
            for index, (row, value) in enumerate(zip(rows, self._values(column, count), strict=True)):
                if value is not None or index in nulls:
                    row[name] = value
        return rows

    def _values(self, column: Any, count: int) -> Iterable[Any]:
        if isinstance(column, list):
            return column
        if column == FLOAT32:
            numbers = itertools.islice(self.numbers, count)
            return [None if math.isnan(number) else number for number in numbers]
        if "table" in column:
            return list(_regrouped(self.rows(column["table"]), column["sizes"]))
        runs = column.get("runs", [column | {"count": count}])
        _check_sizes([run["count"] for run in runs], count)
        return [value for run in runs for value in _count_up(run, run["count"])]


def _check_sizes(sizes: Sequence[int], total: int) -> None:
    if min(sizes, default=0) < 0 or sum(sizes) != total:
        raise ValueError("the parts of a column do not add up")


def _regrouped(rows: Sequence[Record], sizes: Sequence[int | None]) -> Iterator[Any]:
    _check_sizes([size or 0 for size in sizes], len(rows))
    remaining = iter(rows)
    for size in sizes:
        if size is None:
            yield None
        elif size is True:
            yield next(remaining)
        else:
            yield list(itertools.islice(remaining, size))

"""Tables with a row for each occupation and sex, as statistics offices give them, turned into wide ones."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..errors import DepictedError
from ..inputs.tables import key
from .choices import MAX_SEXES, UnclearTable, quoted
from .columns import YEAR
from .sheet import Sheet, as_number, label

PERIOD = re.compile(rf"{YEAR.pattern}(?:[-/ ]?[QM]?\d\d?){{0,2}}")
"""A year, a quarter, a month or a day, written so that the latest sorts last."""
Row = tuple[int, list[str]]


def _repeats(sheet: Sheet, occupation: int, sex: int) -> Iterator[tuple[Row, Row]]:
    """Each row that is for the same occupation and sex as an earlier one, with that one."""
    seen: dict[tuple[str, str], Row] = {}
    for number, cells in sheet.rows:
        row = number, cells + [""] * len(sheet.header)
        first = seen.setdefault((key(cells[occupation]), key(cells[sex])), row)
        if first is not row:
            yield first, row


def _periods(sheet: Sheet, *others: int) -> Iterator[int]:
    for at in range(len(sheet.header)):
        values = sheet.values(at)
        if at not in others and len(set(map(len, values))) == 1 and all(map(PERIOD.fullmatch, values)):
            yield at


def _filled_down(sheet: Sheet, column: int) -> Sheet:
    """A merged cell names its occupation only in the first of its rows."""
    rows, above = [], ""
    for (number, cells), cell in zip(sheet.rows, sheet.column(column), strict=True):
        above, padded = cell.text or above, cells + [""] * (column + 1 - len(cells))
        rows.append((number, [*padded[:column], above, *padded[column + 1 :]]))
    return replace(sheet, rows=rows)


def one_row_each(sheet: Sheet, occupation: int, sex: int, value: int) -> Sheet:
    """Keep the latest period's rows. Nothing else that tells two rows apart, such as age, is chosen or summed."""
    sheet = _filled_down(sheet.where(sex, bool), occupation).where(occupation, bool)
    for at in _periods(sheet, occupation, sex, value):
        if any(first[at] != second[at] for (_, first), (_, second) in _repeats(sheet, occupation, sex)):
            latest = max(sheet.where(value, as_number).values(at), default="")
            sheet = sheet.where(at, latest.__eq__)
    for (number, first), (other, second) in _repeats(sheet, occupation, sex):
        if first[value] != second[value]:
            apart = [at for at in range(len(sheet.header)) if at != value and first[at] != second[at]]
            ways = [f"“{sheet.name_of(at)[:60]}” ({quoted(sheet.values(at), 4)})" for at in apart[:3]]
            way_out = f"keep only the rows with one value of {' and of '.join(ways)}" if ways else "keep one"
            raise DepictedError(
                f"Rows {number} and {other} give different figures for “{label(first[occupation])[:60]}” and “{first[sex][:40]}”; {way_out}."
            )
    return sheet


def sex_named(sheet: Sheet, sex: int, name: str) -> str:
    """Find a value of the column of sex, as it is written there or by its label."""
    values = sheet.values(sex)
    found = [value for value in values if key(name) in (key(value), key(label(value)))]
    if len(found) != 1:
        cause = (
            f"The column “{sheet.name_of(sex)[:60]}” of the reference table has no one value “{name[:60]}”"
        )
        raise UnclearTable(sheet, cause, f"choose from {quoted(values, MAX_SEXES)}")
    return found[0]


def pivot(sheet: Sheet, occupation: int, sex: int, value: int, sexes: list[str]) -> Sheet:
    """Give the occupations the first column, and each of these sexes one after it."""
    places = {key(one): place for place, one in enumerate(sexes, 1)}
    wide: dict[str, Row] = {}
    for (number, cells), figure in zip(sheet.rows, sheet.column(value), strict=True):
        _, row = wide.setdefault(
            key(cells[occupation]), (number, [label(cells[occupation]), *[""] * len(sexes)])
        )
        if place := places.get(key(cells[sex])):
            row[place] = figure.text
    return Sheet(sheet.titles, sheet.facts, ["occupation", *map(label, sexes)], list(wide.values()))

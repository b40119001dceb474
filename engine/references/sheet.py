"""A reference table's layout: title lines, a header of one row or several, and its rows."""

import functools
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from ..errors import DepictedError
from ..inputs.shares import NumberedCell, is_number, number, read_counts
from ..inputs.tables import SEVERAL_SHEETS, TITLE_ROWS, TOO_LONG, Rows, TableFile, key
from .columns import OCCUPATIONS, PERCENT, YEAR, fact_of, says, share_of

MAX_ROWS, MAX_COLUMNS = 20_000, 500
TOO_MANY_ROWS = f"The reference table has more than the limit of {MAX_ROWS:,} rows; use a part of it."
# Such as the "u" of "2.0 u". A "k" or an "m" there would be a unit.
FLAG = re.compile(r"(?<=[\d%])(?:\s+(?![km]$)[a-z]{1,3}|\s*[*†‡]+|\s*[(\[][a-zA-Z]{1,3}[)\]])$")


def as_number(text: str) -> str:
    """A cell's number without its flag. It is empty for a cell that has none, such as "<5" or ": u"."""
    bare = FLAG.sub("", text)
    return bare if is_number(bare) else ""


def is_name(text: str) -> bool:
    """Whether a cell holds words, and not a number or a code."""
    return sum(map(str.isalpha, text)) > sum(map(str.isdigit, text))


def label(cell: str) -> str:
    """A value without its dimension's name or its code: "Female" for "Sex: Female"."""
    return cell.rpartition(":")[2].strip()


@dataclass(frozen=True)
class Sheet:
    titles: list[str]
    """The lines above the header."""
    facts: dict[str, str]
    """What lines such as "Source: ILO" say, above the table or below it."""
    header: list[str]
    rows: Rows

    def column(self, index: int) -> list[NumberedCell]:
        return [NumberedCell(row, cells[index] if index < len(cells) else "") for row, cells in self.rows]

    def numbers(self, index: int) -> list[NumberedCell]:
        return [NumberedCell(cell.row, as_number(cell.text)) for cell in self.column(index)]

    def values(self, index: int) -> list[str]:
        """A column's different values, whatever their case, in the rows that hold more than a footnote."""
        filled = (cells[index] for _, cells in self.rows if len(cells) > max(index, 1) and cells[index])
        spellings: dict[str, str] = {}
        for value in dict.fromkeys(filled):
            spellings.setdefault(key(value), value)
        return list(spellings.values())

    @functools.cached_property
    def numeric_columns(self) -> list[int]:
        return [at for at in range(len(self.header)) if any(map(as_number, self.values(at)))]

    def is_share(self, index: int) -> bool:
        """Whether a column's title or its cells say that it holds shares."""
        return says(PERCENT, self.header[index]) or any(map(PERCENT.search, self.values(index)))

    def figures(self, *columns: int) -> list[tuple[float, ...]]:
        """Each row's numbers in these columns. A row that lacks one is empty."""
        cells = [cell for column in columns for cell in self.numbers(column)]
        values = [number(cell.text) for cell in cells] if self.is_share(columns[0]) else read_counts(cells)
        rows = (values[row :: len(self.rows)] for row in range(len(self.rows)))
        return [() if None in row else tuple(value or 0.0 for value in row) for row in rows]

    def whole_rows(self, *columns: int) -> list[tuple[float, ...]]:
        return [row for row in self.figures(*columns) if any(row)]

    def where(self, index: int, is_kept: Callable[[str], object]) -> "Sheet":
        """Keep the rows whose cell in this column passes the test."""
        cells = zip(self.rows, self.column(index), strict=True)
        return replace(self, rows=[row for row, cell in cells if is_kept(cell.text)])

    def name_of(self, index: int) -> str:
        """What the user calls a column: its title, or its number if no one title is its own."""
        title = self.header[index]
        return title if title and self.header.count(title) == 1 else str(index + 1)

    def find(self, name: str) -> int | None:
        """Find a column by its title or its number. Case counts only between two titles, as "sex" and "Sex"."""
        exact = [at for at, title in enumerate(self.header) if title == name]
        found = exact or [at for at, title in enumerate(self.header) if key(title) == key(name)]
        if not found:
            found = [at for at in range(len(self.header)) if str(at + 1) == key(name)]
        return found[0] if len(found) == 1 else None


def _fact(cells: list[str]) -> tuple[str, str] | None:
    """From a line such as "# Source: ILO", or the same in two cells."""
    title, *rest = re.split("[:：=]", cells[0], maxsplit=1)
    value = ", ".join(filter(None, (part.strip() for part in (*rest, *cells[1:]))))
    fact = fact_of(title) if value and (rest or len(cells) == 2) and not _has_figure(cells[1:]) else None
    return (fact, value) if fact else None


def _has_figure(cells: list[str]) -> bool:
    return any(as_number(cell) and not YEAR.fullmatch(cell) for cell in cells)


def _joined(lines: list[list[str]]) -> list[str]:
    """A title a column. In all lines but the last, a merged cell spans the empty ones after it."""
    width = min(max(map(len, lines)), MAX_COLUMNS)
    padded = [(line + [""] * width)[:width] for line in lines]
    for line in padded[:-1]:
        for at in range(2, width):
            line[at] = line[at] or line[at - 1]
    return [" ".join(filter(None, column)) for column in zip(*padded, strict=True)]


def _laid_out(rows: Rows, named: Collection[str]) -> Sheet | None:
    """Find the header: of the lines with no figure, the one with most known titles, or else the fullest."""
    facts = {row: fact for row, cells in rows if (fact := _fact(cells))}
    rows = [row for row in rows if row[0] not in facts]
    lines = [cells for _, cells in rows]
    known = {*map(key, named), *OCCUPATIONS, "sex", "gender"}

    def fit(at: int) -> tuple[int, bool, int]:
        titles = sum(key(cell) in known or share_of(cell) in ("women", "men") for cell in lines[at])
        return titles, len(lines[at]) == len(lines[at + 1]), sum(map(bool, lines[at]))

    possible = [
        at for at, cells in enumerate(lines[:-1][:TITLE_ROWS]) if len(cells) > 1 and not _has_figure(cells)
    ]
    if not possible:
        return None
    at = max(possible, key=fit)
    # A header's further lines are empty under the title of its first column.
    first, end = at, at + 1
    while end < len(lines) and not lines[end][0] and not any(map(as_number, lines[end])):
        end += 1
    while first - 1 in possible and not lines[first][0] and len(lines[first - 1]) > 1:
        first -= 1
    return Sheet(
        titles=[", ".join(filter(None, cells)) for cells in lines[:first]],
        facts=dict(facts.values()),
        header=_joined(lines[first:end]),
        rows=[row for row in rows[end:] if row[1] != lines[at]],
    )


def read_sheet(file: TableFile, named: Collection[str] = ()) -> Sheet:
    """Find the table in a file. The titles that the user `named` help to find its header."""
    if file.text.count("\n") > MAX_ROWS * (10 if file.has_names else 1):
        raise DepictedError(TOO_MANY_ROWS)
    readings = file.candidates(percents=True)
    if not readings:
        raise DepictedError("The reference table is empty; add a header and at least one row.")
    if any(len(rows) > MAX_ROWS for rows in readings):
        raise DepictedError(TOO_MANY_ROWS)
    sheets = [sheet for rows in readings if (sheet := _laid_out(rows, named)) and sheet.numeric_columns]
    if not sheets:
        raise DepictedError(
            "The reference table has no column of numbers with a title; give it a header such as “occupation,women”, and a row for each occupation."
        )
    if file.has_cells and len(sheets) > 1:
        raise DepictedError(SEVERAL_SHEETS)
    sheet = max(sheets, key=lambda sheet: sum(len(cells) == len(sheet.header) for _, cells in sheet.rows))
    for row, cells in () if file.has_cells else sheet.rows:
        # A decimal comma with no quotes round it would otherwise cut a share short.
        if len(cells) > len(sheet.header) and any(map(is_number, cells)):
            raise DepictedError(f"Row {row} {TOO_LONG}")
    return sheet

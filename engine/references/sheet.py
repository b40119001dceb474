"""A reference table's layout: title lines, a header of one row or several, and its rows."""

import itertools
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from ..errors import DepictedError
from ..inputs.shares import Cell, is_number
from ..inputs.tables import TOO_LONG, TOTALS, Rows, TableFile, key
from .columns import YEAR, fact_of, gender_of, is_bare_share

TITLE_ROWS, MAX_ROWS = 50, 20_000
# Such as the "u" of "2.0 u". A "k" or an "m" there would be a unit.
FLAG = re.compile(r"(?<=[\d%])(?:\s+(?![km]$)[a-z]{1,3}|\s*[*†‡]+|\s*[(\[][a-zA-Z]{1,3}[)\]])$")


def as_number(text: str) -> str:
    """A cell's number without its flag. It is empty for a cell that has none, such as "<5" or ": u"."""
    bare = FLAG.sub("", text)
    return bare if is_number(bare) else ""


@dataclass(frozen=True)
class Sheet:
    titles: list[str]
    """The lines above the header."""
    facts: dict[str, str]
    """What lines such as "Source: ILO" say, above the table or below it."""
    header: list[str]
    rows: Rows
    totals: Rows = field(default_factory=list)
    """The rows that add the others up."""

    def column(self, index: int) -> list[Cell]:
        return [Cell(number, cells[index] if index < len(cells) else "") for number, cells in self.rows]

    def numbers(self, index: int) -> list[Cell]:
        return [Cell(cell.row, as_number(cell.text)) for cell in self.column(index)]

    def numeric_columns(self) -> list[int]:
        return [at for at in range(len(self.header)) if any(cell.text for cell in self.numbers(at))]


def _fact(cells: list[str]) -> tuple[str, str] | None:
    """From a line such as "# Source: ILO", or the same in two cells."""
    label, *rest = re.split("[:：=]", cells[0], maxsplit=1)
    value = ", ".join(filter(None, (part.strip() for part in (*rest, *cells[1:]))))
    is_header = not rest and any(gender_of(cell) or is_bare_share(cell) for cell in cells[1:])
    fact = fact_of(label)
    return (fact, value) if fact and value and not is_header else None


def _is_data(cells: list[str], columns: list[int]) -> bool:
    has_name = any(cell and not as_number(cell) for cell in cells)
    return has_name and any(as_number(cell) for at, cell in enumerate(cells) if at in columns)


def is_name(text: str) -> bool:
    """Whether a cell holds words, and not a number or a code."""
    return sum(map(str.isalpha, text)) > sum(map(str.isdigit, text))


def _is_total(cells: list[str]) -> bool:
    return key(next(filter(None, cells)).partition(",")[0]) in TOTALS


def _joined(lines: list[list[str]]) -> list[str]:
    """A title a column. In all lines but the last, a merged cell spans the empty ones after it."""
    width = max(map(len, lines))
    padded = [line + [""] * (width - len(line)) for line in lines]
    for line in padded[:-1]:
        for at in range(2, width):
            line[at] = line[at] or line[at - 1]
    return [" ".join(filter(None, column)) for column in zip(*padded, strict=True)]


def _laid_out(rows: Rows, is_title: Callable[[str], bool]) -> Sheet | None:
    """Find the header: the last line that has a title of figures, before the first line with a number under one."""
    facts = {number: fact for number, cells in rows if (fact := _fact(cells))}
    rows = [row for row in rows if row[0] not in facts]
    at, columns = 0, list[int]()
    for start, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        if _is_data(cells, columns):
            break
        named = [index for index, cell in enumerate(cells) if is_title(cell)]
        is_unit = columns and not cells[0] and not any(map(gender_of, cells))
        if named and len(cells) > 1 and not is_unit:
            at, columns = start, named
    else:
        return None
    # A header's further lines are empty under the title of its first column.
    first, end = at, at + 1
    while end < start and not rows[end][1][0]:
        end += 1
    while first and not rows[first][1][0] and len(rows[first - 1][1]) > 1:
        first -= 1
    header = rows[at][1]
    return Sheet(
        titles=[", ".join(filter(None, cells)) for _, cells in rows[:first]],
        facts=dict(facts.values()),
        header=_joined([cells for _, cells in rows[first:end]]),
        rows=[row for row in rows[end:] if row[1] != header and not _is_total(row[1])],
        totals=[row for row in rows[end:] if _is_total(row[1])],
    )


def _under_any_header(rows: Rows) -> Sheet | None:
    """Lay out a table whose header names no sex, as the long layout's does not."""
    plain = [row for row in rows[:TITLE_ROWS] if not _fact(row[1])]
    width = max((len(cells) for _, cells in plain), default=0)
    for (number, header), (_, below) in itertools.pairwise(plain):
        has_titles = 2 * len(header) > width > 1 and all(
            YEAR.fullmatch(cell) or not as_number(cell) for cell in header
        )
        if has_titles and (len(below) > 1 and len(header) >= len(below)):
            body = [
                row
                for row in rows
                if row[0] > number and row[1] != header and (len(row[1]) > 1 or not _fact(row[1]))
            ]
            above = [", ".join(filter(None, cells)) for at, cells in plain if at < number]
            facts = [_fact(cells) for at, cells in rows if at < number or len(cells) == 1]
            return Sheet(above, dict(filter(None, facts)), header, body)
    return None


def _sheet_in(rows: Rows, chosen: Collection[str], pivot: Callable[[Sheet], Sheet | None]) -> Sheet | None:
    def is_title(cell: str) -> bool:
        return bool(gender_of(cell)) or is_bare_share(cell) or key(cell) in map(key, chosen)

    plain = _under_any_header(rows)
    return (plain and pivot(plain)) or _laid_out(rows, is_title)


def read_sheet(file: TableFile, chosen: Collection[str], pivot: Callable[[Sheet], Sheet | None]) -> Sheet:
    """Find the table in a file.

    Args:
        chosen: the titles of columns that the user named, which help to find the header.
        pivot: turns a table in the long layout into a wide one, and gives None for any other.
    """
    if file.text.count("\n") > MAX_ROWS * (10 if file.has_names else 1):
        raise _too_long()
    readings = [rows for rows in file.candidates(percents=True) if rows]
    if not readings:
        raise DepictedError("The reference table is empty; add a header and at least one row.")
    if any(len(rows) > MAX_ROWS for rows in readings):
        raise _too_long()
    sheets = [sheet for rows in readings if (sheet := _sheet_in(rows, chosen, pivot))]
    unnamed = (sheet for rows in readings if (sheet := _under_any_header(rows)) and sheet.numeric_columns())
    sheets = sheets or list(unnamed)
    if not sheets:
        raise DepictedError(
            "The reference table has no column of numbers that is named for women or men; give it a header such as “occupation,women”, and a row for each occupation."
        )
    if len(sheets) > 1 and file.has_cells:
        raise DepictedError(
            "More than one sheet of the workbook could be the table; keep only the one to use."
        )
    sheet = max(sheets, key=lambda sheet: sum(len(cells) == len(sheet.header) for _, cells in sheet.rows))
    for number, cells in () if file.has_cells else sheet.rows:
        # A decimal comma with no quotes round it would otherwise cut a share short.
        if len(cells) > len(sheet.header) and any(map(is_number, cells)):
            raise DepictedError(f"Row {number} {TOO_LONG}")
    return sheet


def _too_long() -> DepictedError:
    return DepictedError(
        f"The reference table has more than the limit of {MAX_ROWS:,} rows; use a part of it."
    )

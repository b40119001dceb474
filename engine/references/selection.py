"""The cells of a reference table that its shares come from, whatever its layout."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..errors import DepictedError
from ..inputs.tables import NumberedRow, key
from .choices import MAX_SEXES, VALUE, ColumnNames, UnclearTable, place_of, quoted
from .columns import PERIOD, fact_of, says
from .sheet import Sheet, as_number, label

TOTAL_ROW = re.compile(r"(?:grand )?(?:totals?|sum)\s*(?:$|[,(:])", re.IGNORECASE)


@dataclass(frozen=True)
class Selection:
    source: Sheet
    """The rows that are read, as the file lays them out."""
    sheet: Sheet
    """Those rows with a column for each sex. The fields below are places in it."""
    occupation: int
    women: int | None
    men: int | None
    total: int | None
    about: list[str]
    """What the rows say of all their figures, such as an indicator and a unit."""
    is_long: bool
    in_full: Sequence[str] = ()
    """Those words with what stands before any colon, as in "Unemployment: by sex"."""

    @property
    def used(self) -> list[int]:
        """Two columns, or else one that holds shares."""
        columns = [at for at in (self.women, self.men, self.total) if at is not None][:2]
        return columns[:1] if columns[-1] == self.total and self.sheet.is_share(columns[0]) else columns

    @property
    def jobs(self) -> Sheet:
        """The sheet without its rows of totals."""
        return self.sheet.where(self.occupation, lambda name: name and not TOTAL_ROW.match(name))

    @property
    def totals(self) -> Sheet:
        return self.sheet.where(self.occupation, TOTAL_ROW.match)


def _constants(sheet: Sheet, *others: int) -> list[str]:
    """A survey's name is left out, since one of earnings counts workers too."""
    columns = (at for at, title in enumerate(sheet.header) if at not in others and fact_of(title) != "source")
    return [values[0] for at in columns if len(values := sheet.values(at)) == 1]


def _numeric(sheet: Sheet, name: str | None) -> int:
    at = place_of(sheet, name)
    if at not in sheet.numeric_columns:
        advice = f"choose from {quoted([sheet.name_of(at) for at in sheet.numeric_columns])}"
        raise UnclearTable(
            sheet, f"The reference table has no numbers under “{sheet.name_of(at)[:60]}”", advice
        )
    return at


def _of_wide(sheet: Sheet, occupation: int, names: ColumnNames) -> Selection:
    women, men, total = (
        _numeric(sheet, name) if name else None for name in (names.women, names.men, names.total)
    )
    first = _numeric(sheet, names.women or names.men)
    with_figures = sheet.where(first, as_number).where(occupation, lambda name: not TOTAL_ROW.match(name))
    # A measure may also be named in the header's corner, or in a line of its own under the header.
    lines = itertools.takewhile(lambda row: not any(map(as_number, row[1])), sheet.rows)
    about = [sheet.header[occupation], *(" ".join(cells) for _, cells in lines)]
    about += map(label, _constants(with_figures, occupation, *sheet.numeric_columns))
    return Selection(with_figures, sheet, occupation, women, men, total, about, is_long=False)


def _repeats(sheet: Sheet, occupation: int, sex: int) -> Iterator[tuple[NumberedRow, NumberedRow]]:
    """Each row that is for the same occupation and sex as an earlier one, with that one."""
    seen: dict[tuple[str, str], NumberedRow] = {}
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


def _one_row_each(sheet: Sheet, occupation: int, sex: int, value: int) -> Sheet:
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


def _sex_named(sheet: Sheet, sex: int, name: str) -> str:
    """Find a value of the column of sex, as it is written there or by its label."""
    values = sheet.values(sex)
    found = [value for value in values if key(name) in (key(value), key(label(value)))]
    if len(found) != 1:
        cause = (
            f"The column “{sheet.name_of(sex)[:60]}” of the reference table has no one value “{name[:60]}”"
        )
        raise UnclearTable(sheet, cause, f"choose from {quoted(values, MAX_SEXES)}")
    return found[0]


def _pivot(sheet: Sheet, occupation: int, sex: int, value: int, sexes: list[str]) -> Sheet:
    """Give the occupations the first column, and each of these sexes one after it."""
    places = {key(one): place for place, one in enumerate(sexes, 1)}
    wide: dict[str, NumberedRow] = {}
    for (number, cells), figure in zip(sheet.rows, sheet.column(value), strict=True):
        empty_row = [label(cells[occupation])] + [""] * len(sexes)
        _, row = wide.setdefault(key(cells[occupation]), (number, empty_row))
        if place := places.get(key(cells[sex])):
            row[place] = figure.text
    return Sheet(sheet.titles, sheet.facts, ["occupation", *map(label, sexes)], list(wide.values()))


def _of_long(sheet: Sheet, occupation: int, names: ColumnNames) -> Selection:
    """Read a table with a row for each occupation and sex, as statistics offices give them."""
    sex, value = place_of(sheet, names.sex_column), _numeric(sheet, names.value_column)
    chosen = [
        _sex_named(sheet, sex, name) if name else None for name in (names.women, names.men, names.total)
    ]
    sexes = list(dict.fromkeys([*filter(None, chosen), *sheet.values(sex)[:MAX_SEXES]]))
    women, men, total = (1 + sexes.index(one) if one else None for one in chosen)
    sheet = _one_row_each(sheet, occupation, sex, value)
    with_figures = sheet.where(value, as_number)
    measure = [] if says(VALUE, sheet.header[value]) else [sheet.header[value]]
    constants = _constants(with_figures, occupation, sex, value)
    about = [*map(label, constants), *measure]
    wide = _pivot(sheet, occupation, sex, value, sexes)
    return Selection(with_figures, wide, 0, women, men, total, about, is_long=True, in_full=constants)


def select(sheet: Sheet, names: ColumnNames) -> Selection:
    """Take the named cells. The refusal asks for whatever is not named."""
    if not (names.women or names.men):
        cause = "It is not clear which figures of the reference table are for women"
        if names.sex_column:
            values = quoted(sheet.values(place_of(sheet, names.sex_column)), MAX_SEXES)
            raise UnclearTable(sheet, cause, f"add --women VALUE --men VALUE, from {values}")
        raise UnclearTable(
            sheet,
            cause,
            "add --women COLUMN, with --men COLUMN or --total COLUMN unless it holds shares, or if each sex has a row, --sex-column COLUMN --value-column COLUMN --women VALUE --men VALUE",
        )
    if names.sex_column and not names.value_column:
        cause = "It is not clear which column of the reference table counts the workers"
        raise UnclearTable(sheet, cause, "add --value-column COLUMN")
    if names.value_column and not names.sex_column:
        cause = "It is not clear which column of the reference table gives each row's sex"
        raise UnclearTable(sheet, cause, "add --sex-column COLUMN")
    if not names.occupation_column:
        cause = "It is not clear which column of the reference table names the occupations"
        advice = "add --occupation-column COLUMN, or if it has only codes, export it with their labels"
        raise UnclearTable(sheet, cause, advice)
    read = _of_long if names.sex_column else _of_wide
    found = read(sheet, place_of(sheet, names.occupation_column), names)
    places = [at for at in (found.women, found.men, found.total) if at is not None]
    if len(set(places)) < len(places):
        raise UnclearTable(
            sheet, "Women, men and everyone cannot have the same figures", "name others for each"
        )
    return found

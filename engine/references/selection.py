"""The cells of a reference table that its shares come from, whatever its layout."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from .choices import MAX_SEXES, VALUE, ColumnNames, UnclearTable, place_of, quoted
from .columns import fact_of, says
from .long_layout import one_row_each, pivot, sex_named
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


def _of_long(sheet: Sheet, occupation: int, names: ColumnNames) -> Selection:
    sex, value = place_of(sheet, names.sex_column), _numeric(sheet, names.value_column)
    chosen = [sex_named(sheet, sex, name) if name else None for name in (names.women, names.men, names.total)]
    sexes = list(dict.fromkeys([*filter(None, chosen), *sheet.values(sex)[:MAX_SEXES]]))
    women, men, total = (1 + sexes.index(one) if one else None for one in chosen)
    sheet = one_row_each(sheet, occupation, sex, value)
    with_figures = sheet.where(value, as_number)
    measure = [] if says(VALUE, sheet.header[value]) else [sheet.header[value]]
    constants = _constants(with_figures, occupation, sex, value)
    about = [*map(label, constants), *measure]
    wide = pivot(sheet, occupation, sex, value, sexes)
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
        raise UnclearTable(
            sheet,
            cause,
            "add --occupation-column COLUMN, or if it has only codes, export it with their labels",
        )
    found = (_of_long if names.sex_column else _of_wide)(
        sheet, place_of(sheet, names.occupation_column), names
    )
    places = [at for at in (found.women, found.men, found.total) if at is not None]
    if len(set(places)) < len(places):
        raise UnclearTable(
            sheet, "Women, men and everyone cannot have the same figures", "name others for each"
        )
    return found

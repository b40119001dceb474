"""Which columns of a table give the share of women, and that share in each row.

A column is taken only if its title says just that, the table's sums bear it out, or the user names it.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import DepictedError
from ..inputs.shares import PERCENT, read_counts, read_shares
from ..inputs.tables import key
from .columns import (
    COUNT,
    OTHER_MEASURE,
    PAY,
    TOTAL,
    fact_of,
    gender_of,
    is_bare_share,
    qualifiers,
    says,
    says_share,
)
from .sheet import Sheet, is_name

Shares = list[float | None]
WAY_OUT = "name the columns with --women, and --men or --total"


@dataclass(frozen=True)
class ColumnNames:
    """The columns that the user named, each by its title or its number."""

    women: str | None = None
    men: str | None = None
    total: str | None = None

    @property
    def given(self) -> list[str]:
        return [name for name in (self.women, self.men, self.total) if name]


@dataclass(frozen=True)
class Columns:
    """The places of the columns that are read. One alone holds shares."""

    women: int | None = None
    men: int | None = None
    total: int | None = None

    @property
    def used(self) -> list[int]:
        return [at for at in (self.women, self.men, self.total) if at is not None]


def _unclear(sheet: Sheet, cause: str) -> DepictedError:
    titles = [f"“{sheet.header[at][:40]}”" for at in sheet.numeric_columns()[:12] if sheet.header[at]]
    return DepictedError(f"{cause}; {WAY_OUT}, from {', '.join(titles)}.")


def _is_share(sheet: Sheet, column: int) -> bool:
    return says_share(sheet.header[column]) or any(PERCENT.search(cell.text) for cell in sheet.column(column))


def _counts(sheet: Sheet, *columns: int) -> list[tuple[float, ...] | None]:
    """Each row's numbers in these columns, or None where it lacks one."""
    values = read_counts([cell for column in columns for cell in sheet.numbers(column)])
    rows = (values[row :: len(sheet.rows)] for row in range(len(sheet.rows)))
    return [None if None in row else tuple(value or 0.0 for value in row) for row in rows]


def _whole_rows(sheet: Sheet, *columns: int) -> list[tuple[float, ...]]:
    return [row for row in _counts(sheet, *columns) if row]


def _add_to_100(sheet: Sheet, women: int, men: int) -> bool:
    sums = [sum(row) for row in _whole_rows(sheet, women, men)]
    return bool(sums) and any(all(abs(one / whole - 1) <= 0.02 for one in sums) for whole in (1, 100))


def _add_to_total(sheet: Sheet, women: int, men: int, total: int) -> bool:
    """Most rows must. Offices round each figure apart, and a total may hold people of no stated sex."""
    rows = _whole_rows(sheet, women, men, total)
    return 2 * sum(0.9 * whole <= first + second <= 1.05 * whole for first, second, whole in rows) > len(rows)


def _adds_to_100_downward(sheet: Sheet, column: int, fewest_rows: int) -> bool:
    """Whether a column tells how one sex is spread over the occupations, which is no share of any of them."""
    totals = _whole_rows(replace(sheet, rows=sheet.totals), column)
    values = [row[0] for row in _whole_rows(sheet, column)]
    if (100,) in totals:
        return True
    if 100 in values and len(values) > 2 and abs(sum(values) - 200) <= 0.5:
        return True
    return len(values) >= fewest_rows and abs(sum(values) - 100) <= 0.5


def _only(sheet: Sheet, columns: Sequence[int]) -> int | None:
    if len(columns) > 1:
        first, second = (sheet.header[at][:40] for at in columns[:2])
        raise _unclear(sheet, f"Both “{first}” and “{second}” could be the column to use")
    return columns[0] if columns else None


def _plainly_named(sheet: Sheet, whom: str) -> int | None:
    """The column whose title says just that it is of these people. A share is preferred to a count."""
    titled = [at for at in sheet.numeric_columns() if gender_of(sheet.header[at]) == whom]
    plain = [at for at in titled if not qualifiers(sheet.header[at])]
    return _only(sheet, [at for at in plain if _is_share(sheet, at)] or plain)


def _possible_totals(sheet: Sheet) -> list[int]:
    """The columns of numbers that are of no one sex. Those before the occupations' names are codes."""
    names = (at for at in range(len(sheet.header)) if any(is_name(cell.text) for cell in sheet.column(at)))
    first = next(names, 0)
    return [
        at
        for at in sheet.numeric_columns()
        if (at > first or says(TOTAL, sheet.header[at]))
        and not (gender_of(sheet.header[at]) or fact_of(sheet.header[at]))
        and not (says(OTHER_MEASURE, sheet.header[at]) or _is_share(sheet, at))
    ]


def _named_totals(sheet: Sheet) -> list[int]:
    titled = [at for at in _possible_totals(sheet) if says(TOTAL, sheet.header[at])]
    return [at for at in titled if not qualifiers(sheet.header[at])]


def _borne_out(sheet: Sheet) -> Columns | None:
    """The one pair of columns, of women and of men, that add up to 100% or to the table's total."""
    women, men = (
        [at for at in sheet.numeric_columns() if gender_of(sheet.header[at]) == whom]
        for whom in ("women", "men")
    )
    totals = _named_totals(sheet) or _possible_totals(sheet)
    pairs = [
        Columns(first, second)
        for first, second in itertools.product(women[:10], men[:10])
        if _add_to_100(sheet, first, second)
        or any(_add_to_total(sheet, first, second, at) for at in totals[:10])
    ]
    return pairs[0] if len(pairs) == 1 else None


def _bare_share(sheet: Sheet) -> Columns | None:
    column = _only(sheet, [at for at in sheet.numeric_columns() if is_bare_share(sheet.header[at])])
    about_men = any(gender_of(title) == "men" for title in sheet.titles)
    has_rows_of_men = any(
        all(gender_of(cell.text) or says(TOTAL, cell.text) for cell in sheet.column(at) if cell.text)
        and any(gender_of(cell.text) == "men" for cell in sheet.column(at))
        for at in range(len(sheet.header))
    )
    return None if column is None or about_men or has_rows_of_men else Columns(women=column)


def _check_two_counts(sheet: Sheet, women: int, men: int) -> None:
    if _add_to_100(sheet, women, men):
        return
    totals, heading = _named_totals(sheet), " ".join(sheet.titles)
    if any(_add_to_total(sheet, women, men, at) for at in totals):
        return
    if totals:
        raise _unclear(
            sheet, f"The figures for women and men do not add up to “{sheet.header[totals[0]][:40]}”"
        )
    if PERCENT.search(heading) or (says(PAY, heading) and not says(TOTAL, heading)):
        raise _unclear(
            sheet, f"The table is titled “{heading[:80]}”, so its figures may not be numbers of people"
        )


def _total_for(sheet: Sheet, part: int) -> int | None:
    """The total that one sex's column is a count of, or None if it holds shares."""
    title, heading = sheet.header[part], " ".join(sheet.titles)
    values = [row[0] for row in _whole_rows(sheet, part)]
    is_count = says(COUNT, title) or (
        says(COUNT, heading) and not PERCENT.search(heading) and max(values) > 1
    )
    total = _only(sheet, _named_totals(sheet))
    if total is not None:
        rows = _whole_rows(sheet, part, total)
        if is_count or max(values) > 100 or all(whole == 100 for _, whole in rows):
            return total
    if is_count:
        raise _unclear(sheet, f"“{title[:40]}” is a count, and it is not clear of how many")
    could_hold_it = any(
        all(some <= whole for some, whole in _whole_rows(sheet, part, at)) for at in _possible_totals(sheet)
    )
    if could_hold_it and max(values) >= 1:
        raise _unclear(sheet, f"“{title[:40]}” could be a count or a percentage")
    return None


def _found(sheet: Sheet) -> Columns:
    women, men = _plainly_named(sheet, "women"), _plainly_named(sheet, "men")
    if women is not None and men is not None and _is_share(sheet, women) == _is_share(sheet, men):
        if not _is_share(sheet, women):
            _refuse_distribution(sheet, Columns(women, men))
            _check_two_counts(sheet, women, men)
        return Columns(women, men)
    if women is not None:
        return Columns(women=women, total=None if _is_share(sheet, women) else _total_for(sheet, women))
    if men is not None:
        return Columns(men=men, total=None if _is_share(sheet, men) else _total_for(sheet, men))
    if columns := _borne_out(sheet) or _bare_share(sheet):
        return columns
    raise _unclear(sheet, "The reference table does not say plainly which numbers are for women")


def _place_of(sheet: Sheet, name: str | None) -> int | None:
    if not name:
        return None
    places = [at for at, title in enumerate(sheet.header) if key(title) == key(name)]
    if not places and name.isdecimal() and len(name) < 5:
        places = [int(name) - 1]
    if len(places) != 1 or places[0] not in sheet.numeric_columns():
        raise _unclear(sheet, f"The reference table has no one column of numbers called “{name[:40]}”")
    return places[0]


def _refuse_distribution(sheet: Sheet, columns: Columns) -> None:
    sexes = [at for at in (columns.women, columns.men) if at is not None]
    if len(sexes) == 2 and _add_to_100(sheet, *sexes):
        return
    if all(_adds_to_100_downward(sheet, at, fewest_rows=2 if len(sexes) == 2 else 5) for at in sexes):
        raise DepictedError(
            f"“{sheet.header[sexes[0]][:40]}” adds up to 100 over the occupations, so it is no share of any one of them; use a table of counts, or of each occupation's share of women."
        )


def choose_columns(sheet: Sheet, names: ColumnNames) -> Columns:
    """The columns that the user named, or else those that the table leaves no doubt of."""
    if not names.given:
        columns = _found(sheet)
    else:
        columns = Columns(*(_place_of(sheet, name) for name in (names.women, names.men, names.total)))
        if not (names.women or names.men) or len(set(columns.used)) < len(columns.used):
            raise _unclear(sheet, "A share needs a column of women, and another of men or of everyone")
    _refuse_distribution(sheet, columns)
    if columns.women is not None and columns.men is not None:
        return replace(columns, total=None)
    return replace(columns, total=None) if _is_share(sheet, columns.used[0]) else columns


def _of_both(sheet: Sheet, women: int, men: int) -> Shares:
    if not _is_share(sheet, women):
        return [row[0] / sum(row) if row and sum(row) else None for row in _counts(sheet, women, men)]
    shares, of_men = (read_shares(sheet.header[at], sheet.numbers(at)) for at in (women, men))
    for (number, _), first, second in zip(sheet.rows, shares, of_men, strict=True):
        if first is not None and second is not None and abs(first + second - 1) > 0.05:
            raise DepictedError(
                f"In row {number} the shares of women and men do not add up to 100%; give the share of each occupation's workers who are women."
            )
    return shares


def _of_total(sheet: Sheet, part: int, total: int) -> Shares:
    rows = _counts(sheet, part, total)
    for cell, row in zip(sheet.column(part), rows, strict=True):
        if row and row[0] > row[1]:
            raise cell.refused("is more than its total; correct it")
    return [row[0] / row[1] if row and row[1] else None for row in rows]


def shares_of_women(sheet: Sheet, columns: Columns) -> Shares:
    """Each row's share, or None where it has no figure."""
    own = columns.used[0]
    if columns.women is not None and columns.men is not None:
        shares = _of_both(sheet, columns.women, columns.men)
    elif columns.total is not None:
        shares = _of_total(sheet, own, columns.total)
    else:
        shares = read_shares(sheet.header[own], sheet.numbers(own))
    if columns.women is None:
        shares = [None if share is None else 1 - share for share in shares]
    return [None if share is None else round(share, 10) for share in shares]

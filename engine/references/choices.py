"""Which columns of a reference table to read: those that the user names, or that its English titles suggest."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from ..errors import DepictedError
from ..inputs.tables import key
from .columns import COUNT, OCCUPATIONS, SEXES, YEAR, fact_of, says, sex_of, share_of, words_of
from .sheet import Sheet, is_name, label

MAX_SEXES, MAX_LISTED = 8, 30
OF_OCCUPATIONS = re.compile(r"\b(?:occupations?|jobs?|professions?|row|isco\w*)\b")
SEX = re.compile(r"\b(?:sex|gender)\b")
VALUE = re.compile(r"^(?:obs )?value$|^observation")
"""What SDMX, the statistics offices' common standard, and their own exports call the column of figures."""
NO_FIGURES = re.compile(r"^$|\b(?:id|code|rank|index|decimals)\b")


@dataclass(frozen=True)
class ColumnNames:
    """Columns by their titles or numbers. With a column of sex, `women`, `men` and `total` are its values."""

    occupation_column: str | None = None
    sex_column: str | None = None
    value_column: str | None = None
    women: str | None = None
    men: str | None = None
    total: str | None = None

    @property
    def given(self) -> dict[str, str]:
        return {option: name for option, name in asdict(self).items() if name}

    @property
    def flags(self) -> str:
        return " ".join(
            f"--{option.replace('_', '-')} {shlex.quote(name)}" for option, name in self.given.items()
        )


NO_COLUMNS = ColumnNames()
COLUMN_OPTIONS = tuple(asdict(NO_COLUMNS))


class UnclearTable(DepictedError):
    """A table that can be read once its columns are named. The page, which has no flags, words its own advice."""

    def __init__(self, sheet: Sheet, cause: str, advice: str, suggested: ColumnNames = NO_COLUMNS) -> None:
        super().__init__(f"{cause} (its columns are {_listed(sheet)}); {advice}.")
        self.cause, self.suggested = cause, suggested


def quoted(names: Sequence[str], most: int = MAX_LISTED) -> str:
    return ", ".join(f"“{name[:100]}”" for name in names[:most]) + (" and more" if len(names) > most else "")


def _listed(sheet: Sheet) -> str:
    return quoted([sheet.name_of(at) for at in range(len(sheet.header))])


def place_of(sheet: Sheet, name: str | None) -> int:
    at = sheet.find(name or "")
    if at is None:
        cause = f"The reference table has no one column called “{(name or '')[:60]}”"
        raise UnclearTable(
            sheet, cause, "give one of those, or its number, and --sex-column if each sex has a row"
        )
    return at


def _only(names: Sequence[str]) -> str | None:
    return names[0] if len(names) == 1 else None


def _sex_column(sheet: Sheet) -> str | None:
    """An "F" may also be a flag on a figure. Of a code and its label, the label is the longer."""
    found = {}
    for at, title in enumerate(sheet.header):
        values = sheet.values(at)
        is_titled = key(title) in ("sex", "gender")
        if len(values) <= MAX_SEXES and (is_titled or any(sex_of(label(one)) == "women" for one in values)):
            found[sheet.name_of(at)] = says(SEX, title), sum(map(len, values))
    return max(found, key=found.__getitem__, default=None)


def _value_column(sheet: Sheet, sex: int) -> str | None:
    titles = {sheet.name_of(at): sheet.header[at] for at in sheet.numeric_columns if at != sex}
    possible = [name for name, title in titles.items() if not (says(NO_FIGURES, title) or fact_of(title))]
    standard, counts = ([name for name in possible if says(pattern, name)] for pattern in (VALUE, COUNT))
    latest = max(filter(YEAR.fullmatch, possible), default=None)
    return _only(standard) or _only(counts) or latest or _only(possible)


def _occupation_column(sheet: Sheet, sex: int | None) -> str | None:
    columns = {
        at: sheet.values(at) for at, title in enumerate(sheet.header) if at != sex and not fact_of(title)
    }
    worded = {at: values for at, values in columns.items() if 2 * sum(map(is_name, values)) > len(values)}
    titled = [at for at, values in worded.items() if says(OF_OCCUPATIONS, f"{sheet.header[at]} {values[0]}")]
    if titled:
        best = max(titled, key=lambda at: (key(sheet.header[at]) in OCCUPATIONS, len(worded[at])))
        return sheet.name_of(best)
    varying = [at for at, values in worded.items() if len(values) > 1]
    return _only([sheet.name_of(at) for at in varying or worded])


def titled(sheet: Sheet, whom: str, *, shares: bool) -> list[str]:
    """The columns of shares, or of other numbers, whose titles say just that they are of these people."""
    columns = (at for at in sheet.numeric_columns if sheet.is_share(at) == shares)
    # Under a title about men, a bare "share" may be theirs.
    whose = sex_of if SEXES["men"].intersection(words_of(" ".join(sheet.titles)).split()) else share_of
    return [sheet.name_of(at) for at in columns if whose(sheet.header[at]) == whom]


def _is_a_bare_m(title: str | None) -> bool:
    """With no "F" beside it, an "M" may as well be Spanish or Portuguese for women."""
    return "m" in words_of(label(title or "")).split()


def _by_columns(sheet: Sheet) -> ColumnNames:
    """Two counts are preferred to a share, which could be of all women and not of the occupation."""
    women, men, total = (_only(titled(sheet, whom, shares=False)) for whom in ("women", "men", "total"))
    women_share, men_share = (_only(titled(sheet, whom, shares=True)) for whom in ("women", "men"))
    if not (women or women_share) and _is_a_bare_m(men or men_share):
        return NO_COLUMNS
    if not (women and men) and (women_share or men_share):
        return ColumnNames(women=women_share, men=men_share)
    if total and bool(women) != bool(men):
        rows = sheet.whole_rows(place_of(sheet, women or men), place_of(sheet, total))
        # Fractions are no counts, and nor are figures that pass their total.
        if all(part < 1 for part, _ in rows) or any(part > whole for part, whole in rows):
            total = None
    return ColumnNames(women=women, men=men, total=total)


def _by_rows(sheet: Sheet, sex: int, names: ColumnNames) -> ColumnNames:
    values = sheet.values(sex)[:MAX_SEXES]
    plain = {
        whom: _only([one for one in values if sex_of(label(one)) == whom])
        for whom in ("women", "men", "total")
    }
    if not plain["women"] and _is_a_bare_m(plain["men"]):
        plain["men"] = None
    unnamed = {
        whom: value for whom, value in plain.items() if value not in (names.women, names.men, names.total)
    }
    return ColumnNames(sex_column=sheet.name_of(sex), value_column=_value_column(sheet, sex), **unnamed)


def _is_one_of_a_pair(sheet: Sheet, name: str, suggested: ColumnNames) -> bool:
    """A column that is named alone is still checked against the other sex's."""
    pair = [suggested.women, suggested.men]
    return all(pair) and sheet.find(name) in [place_of(sheet, one) for one in pair]


def completed(sheet: Sheet, names: ColumnNames) -> ColumnNames:
    """Add what the titles suggest to what the user named. What they leave open stays None."""
    by_columns = _by_columns(sheet)
    own = names.women or names.men
    has_columns_of_sexes = sheet.find(own) is not None if own else by_columns.women or by_columns.men
    is_long = names.value_column or not has_columns_of_sexes or key(by_columns.women or "") == "share"
    sex_column = names.sex_column or (_sex_column(sheet) if is_long else None)
    sex = place_of(sheet, sex_column) if sex_column else None
    if sex is not None:
        suggested = _by_rows(sheet, sex, names)
    elif own and not _is_one_of_a_pair(sheet, own, by_columns):
        suggested = NO_COLUMNS
    else:
        suggested = by_columns
    return replace(replace(suggested, occupation_column=_occupation_column(sheet, sex)), **names.given)


def choices(sheet: Sheet, sex_column: str | None) -> dict[str, list[str]]:
    """For each field of `ColumnNames`, what the user could choose."""
    every = [sheet.name_of(at) for at in range(len(sheet.header)) if sheet.values(at)]
    numeric = [sheet.name_of(at) for at in sheet.numeric_columns]
    sex_column = completed(sheet, ColumnNames(sex_column=sex_column)).sex_column
    sexes = sheet.values(place_of(sheet, sex_column))[:MAX_LISTED] if sex_column else numeric
    columns = {"occupation_column": every, "sex_column": every, "value_column": numeric}
    return columns | dict.fromkeys(("women", "men", "total"), sexes)

"""Tables with a row for each occupation and sex, as ILOSTAT and Eurostat give them, turned into wide ones."""

from ..errors import DepictedError
from ..inputs.tables import key
from .columns import DATE, OCCUPATIONS, TOTAL, YEAR, fact_of, gender_of, qualifiers, says, says_share
from .places import country_in
from .sheet import Sheet, is_name
from .words import plain

VALUE_TITLES = ("obs value", "value")
"""What SDMX, the offices' common standard, and their own exports call the column of figures."""
MAX_SEXES = 6


def _values(sheet: Sheet, column: int) -> list[str]:
    """A column's different values, in the rows that hold more than a footnote."""
    return list(dict.fromkeys(cells[column] for _, cells in sheet.rows if len(cells) > max(column, 1)))


def _label(cell: str) -> str:
    """A value without its dimension's name or its code: "Female" for "Sex: Female"."""
    return cell.rpartition(":")[2].strip()


def _sex_column(sheet: Sheet) -> int | None:
    for column in range(len(sheet.header)):
        values = [_label(value) for value in _values(sheet, column)]
        sexes = [gender_of(value) for value in values if not qualifiers(value)]
        if 2 <= len(values) <= MAX_SEXES and sexes.count("women") == 1 and len(sexes) >= 2:
            return column
    return None


def _is_years(values: list[str]) -> bool:
    return (
        all(YEAR.match(value) and not is_name(value) for value in values) and len(set(map(len, values))) == 1
    )


def _value_column(sheet: Sheet, sex: int) -> int:
    numeric = sheet.numeric_columns()
    if standard := [at for at in numeric if key(sheet.header[at]) in VALUE_TITLES]:
        return standard[0]
    if by_year := [at for at in numeric if YEAR.fullmatch(sheet.header[at])]:
        return max(by_year, key=lambda at: sheet.header[at])
    candidates = [at for at in numeric if at > sex and not _is_years(_values(sheet, at))]
    if len(candidates) != 1:
        raise DepictedError(
            "The reference table has a row for each sex, and it is not clear which column holds the figures; call it “value”."
        )
    return candidates[0]


def _fact_in(sheet: Sheet, column: int) -> str | None:
    """Whether a column gives the source, the place or the year."""
    values = _values(sheet, column)
    if _is_years(values):
        return "year"
    words = plain(sheet.header[column]).split()
    named = "place" if "geo" in words else next(filter(None, map(fact_of, words)), None)
    return named or ("place" if all(country_in(_label(value)) for value in values) else None)


def _occupation_column(sheet: Sheet, columns: list[int]) -> int:
    def likelihood(column: int) -> tuple[bool, int, int]:
        values = _values(sheet, column)
        is_titled = any(word in OCCUPATIONS for word in plain(sheet.header[column]).split())
        return is_titled or "isco" in key(sheet.header[column]), len(values), sum(map(len, values))

    worded = [at for at in columns if 2 * sum(map(is_name, _values(sheet, at))) > len(_values(sheet, at))]
    coded = [at for at in columns if at not in worded]
    most = max((len(_values(sheet, at)) for at in worded), default=0)
    if not worded or any(len(_values(sheet, at)) > 2 * most for at in coded):
        raise DepictedError(
            "The reference table gives its occupations only as codes; export it with their labels."
        )
    return max(worded, key=likelihood)


def _sex_title(value: str, is_share: bool) -> str:
    label = _label(value)
    is_total = says(TOTAL, label) or plain(label).split()[-1:] == ["t"]
    return ("Total" if is_total else label) + (" %" if is_share else "")


def pivot(sheet: Sheet) -> Sheet | None:
    """Give a long table a column for each sex. Of several years, the latest is taken."""
    sex = _sex_column(sheet)
    if sex is None or any(gender_of(title) for title in sheet.header):
        return None
    value = _value_column(sheet, sex)
    # Flags and notes follow the figure, and differ between the sexes.
    last = value if value > sex else len(sheet.header)
    keys = [at for at in range(last) if at not in (sex, value) and not YEAR.fullmatch(sheet.header[at])]
    facts = {at: fact for at in keys if (fact := _fact_in(sheet, at))}
    occupation = _occupation_column(sheet, [at for at in keys if at not in facts])
    # Of a code and its label, the label is the longer.
    by_length = sorted(facts, key=lambda at: sum(map(len, _values(sheet, at))))
    fact_columns = {facts[at]: at for at in by_length}
    rows = [(number, cells + [""] * len(sheet.header)) for number, cells in sheet.rows if len(cells) > sex]
    if (year := fact_columns.get("year")) is not None:
        latest = max(_values(sheet, year))
        rows = [(number, cells) for number, cells in rows if cells[year] == latest]
    sexes = _values(sheet, sex)
    wide: dict[tuple[str, ...], tuple[int, list[str]]] = {}
    for number, cells in rows:
        named = [_label(cells[occupation]), *(_label(cells[at]) for at in fact_columns.values())]
        _, row = wide.setdefault(tuple(cells[at] for at in keys), (number, [*named, *[""] * len(sexes)]))
        place = len(named) + sexes.index(cells[sex])
        if row[place] not in ("", cells[value]):
            raise DepictedError(
                f"Row {number} gives a second figure for “{named[0][:60]}”; keep one of them."
            )
        row[place] = cells[value]
    constants = [_values(sheet, at) for at in keys if at not in (occupation, *facts)]
    headings = [_label(values[0]) for values in constants if len(values) == 1 and " " in values[0]]
    measure = [] if key(sheet.header[value]) in VALUE_TITLES else [sheet.header[value]]
    titles = [_sex_title(one, says_share(sheet.header[value])) for one in sexes]
    return Sheet(
        titles=[*sheet.titles, *(text for text in headings if not DATE.search(text)), *measure],
        facts=sheet.facts,
        header=["occupation", *fact_columns, *titles],
        rows=list(wide.values()),
    )

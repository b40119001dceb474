"""The user's own reference: one share, or a table of them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import DepictedError
from ..inputs.shares import is_number, read_share
from ..inputs.tables import TableFile, key
from ..inputs.text import read_bytes
from ..settings import NO_LIMITS, Limits
from .choices import NO_COLUMNS, ColumnNames, UnclearTable, choices, completed
from .columns import DATE, FOOTNOTE, PERIOD, YEAR, fact_of
from .measures import could_be_a_part, doubt, is_proven, refuse_other_measures, shares_of_women
from .occupations import Occupation
from .phrases import OWN_SHARE, OWN_TABLE
from .places import country_in, is_place_word
from .reference import US_EVERYWHERE, Reference, us_labour
from .selection import Selection, select
from .sheet import Sheet, label, read_sheet
from .survey import NamedOccupation, index_names, index_offers, survey_rows
from .words import other_number, plain

LONGEST_TEXT, LONGEST_PLACE = 200, 60
NAMES = ("name", "names", "alias", "aliases", "english")
# Such as in "2231 Nurses", "29-1141 Nurses", "OC22 - Nurses" and "Nurses (2231)".
CODE = re.compile(
    r"^\[?[A-Z]{0,4}\d[\d.-]*\]?(?:\s*[-–:)]\s*|\s+)(?=[^\W\d])|\s*[(\[][A-Z]{0,4} ?\d[\d.-]+[)\]]$"
)
# A line that tells of the export, and not of the figures. Its day is not their year, and its path is private.
ABOUT_THE_FILE = re.compile(
    rf"{DATE.pattern}|\.(?:csv|tsv|xlsx?|txt)\b|\\|(?:^|\s)[~/]\S*/|\b(?:export|download|extract|generat|print|creat)ed\b",
    re.IGNORECASE,
)


def given_reference(
    given: str | float | os.PathLike[str] | None,
    limits: Limits = NO_LIMITS,
    columns: ColumnNames = NO_COLUMNS,
    encoding: str | None = None,
) -> Reference:
    """Make a reference from a share or a table's path. None gives the US survey, as "US" does for any place."""
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    is_us = text is not None and text.strip().upper() == US_EVERYWHERE
    if text is not None and not is_number(text) and not is_us:
        if os.path.isfile(text):
            table = read_reference(read_bytes(Path(text), limits, encoding), columns)
            return replace(table, file_options=columns.given | ({"encoding": encoding} if encoding else {}))
        if "%" not in text:
            raise DepictedError(
                f"The reference “{text[:200]}” is neither a share nor a file; write a share like 0.3 or 30%, or check the table's path."
            )
    if columns.given:
        raise DepictedError("Columns can be named only in a table; give one as --reference.")
    if given is None:
        return us_labour()
    if is_us:
        return replace(us_labour(), applies_everywhere=True)
    return share_reference(given if isinstance(given, int | float) else str(given))


def share_reference(share: str | float) -> Reference:
    """One share for every prompt. Text is never taken for a path here, so this is the one for a visitor's."""
    if not isinstance(share, str):
        share = "100%" if share == 1 and share is not True else str(share)
    return Reference(place="", year=None, source=OWN_SHARE, by_name={}, share=read_share(share))


def column_choices(data: bytes, sex_column: str | None = None) -> dict[str, list[str]]:
    """For each field of `ColumnNames`, the table's columns or values that the user could choose."""
    return choices(read_sheet(TableFile(data)), sex_column)


def read_reference(data: bytes, names: ColumnNames = NO_COLUMNS) -> Reference:
    """Read a table's bytes. It is never told the file's name, which so cannot reach a link."""
    sheet = read_sheet(TableFile(data), names.given.values())
    suggested = completed(sheet, names)
    found = select(sheet, suggested)
    refuse_other_measures(found)
    if names.total and bool(names.women) != bool(names.men):
        # The other sex served only to check the figures.
        found = replace(found, women=None) if names.men else replace(found, men=None)
    reference = _reference(found)
    if not (_is_named(found, names) or is_proven(found)):
        raise _unproven(sheet, found, suggested)
    return reference


def _is_named(found: Selection, names: ColumnNames) -> bool:
    """Whether the user chose every figure that is read."""
    chosen = {found.women: names.women, found.men: names.men, found.total: names.total}
    return all(chosen[at] for at in found.used) and bool(names.value_column or not found.is_long)


def _unproven(sheet: Sheet, found: Selection, suggested: ColumnNames) -> UnclearTable:
    """Ask for the user's word. The advice has passed every check that following it will meet."""
    alone, own = replace(suggested, total=None), found.used[0]
    is_pair = bool(suggested.women and suggested.men)
    is_small = all(part <= 100 for (part,) in found.jobs.whole_rows(own))
    if not (is_pair or found.is_long) and is_small and (suggested.total or could_be_a_part(found)):
        cause = f"In the reference table, “{found.sheet.header[own][:40]}” could be a count or a percentage"
        as_count = suggested.flags if suggested.total else f"{alone.flags} --total COLUMN"
        advice = (
            f"for a percentage of each occupation's workers add {alone.flags}, and for a count add {as_count}"
        )
        return UnclearTable(sheet, cause, advice)
    is_of_shares = len(found.used) == 1 or found.sheet.is_share(own)
    what = "shares of each occupation's workers" if is_of_shares else "numbers of workers"
    needed = alone if is_pair else suggested
    cause = f"Nothing in the reference table proves that its figures are {what}"
    if words := doubt(found):
        cause = f"The reference table says “{words[:100]}”, so its figures may not be {what}"
    return UnclearTable(sheet, cause, f"if they are, add {needed.flags}", needed)


def _reference(found: Selection) -> Reference:
    jobs, title = found.jobs, found.sheet.header[found.used[0]]
    stated_place = _place(found)
    described = [text for text in found.about if found.is_long and " " in text and text != stated_place]
    lines = [line for line in (*jobs.titles, *described) if not ABOUT_THE_FILE.search(line)]
    heading = " ".join(lines).lstrip("# ")
    workings = [_working(heading, jobs, cells, found.used) for _, cells in jobs.rows]
    place = stated_place or country_in(f"{heading}, {title}")
    rows = _with_usual_names(list(_rows(jobs, found.occupation, shares_of_women(found), workings)))
    if all(row.occupation.women is None for row in rows):
        raise DepictedError("The reference table has no occupation with a share; add at least one.")
    sources = "; ".join(_stated(found.source, "source"))
    periods = _stated(found.source, "year") or list(filter(PERIOD.fullmatch, found.about))
    dated = (" ".join(periods), title, heading, DATE.sub("", sources))
    years = next((sorted(set(named)) for text in dated if (named := YEAR.findall(text))), [])
    source = _shortened(sources or heading or OWN_TABLE, LONGEST_TEXT)
    if not all(year in source for year in years):
        source += f", {years[0]}" if len(years) == 1 else f", {years[0]}–{years[-1]}"
    year = int(years[0]) if len(years) == 1 else None
    place = _shortened(place, LONGEST_PLACE)
    return Reference(place, year, source, index_names(rows), index_offers(rows))


def _place(found: Selection) -> str:
    """A country's name is preferred to its code, which may stand in the column for the place."""
    places = _stated(found.source, "place")
    if len(places) > 1:
        raise DepictedError(
            f"The reference table is for both “{places[0][:40]}” and “{places[1][:40]}”; keep the rows of one place."
        )
    countries = [
        text
        for text in found.about
        if country_in(text) and all(is_place_word(word) or word == "and" for word in plain(text).split())
    ]
    is_named = places and (len(places[0]) > 3 or not countries)
    return label(places[0]) if is_named else next(iter(countries), "")


def _working(heading: str, sheet: Sheet, cells: list[str], columns: Sequence[int]) -> str:
    """Say which cells a row's share came from."""
    table = f"Your table “{_shortened(heading, LONGEST_TEXT)}”" if heading else "Your table"
    used = [f"{''.join(cells[at : at + 1])[:20]} under “{sheet.header[at][:60]}”" for at in columns]
    return f"{table} has {' and '.join(used)}"


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _stated(sheet: Sheet, fact: str) -> list[str]:
    """The different values in the fact's column, or the one on its own line."""
    columns = [at for at, title in enumerate(sheet.header) if fact_of(title) == fact]
    values = {
        key(cell.text): cell.text for at in columns[:1] for cell in sheet.column(at) if plain(cell.text)
    }
    return list(values.values()) or ([sheet.facts[fact]] if fact in sheet.facts else [])


def _without_code(title: str) -> str:
    bare = FOOTNOTE.sub("", CODE.sub("", title))
    return re.sub(r"(?<=[a-z]{3})\d$", "", bare) if plain(bare) else title


def _rows(
    sheet: Sheet, column: int, shares: Sequence[float | None], workings: Sequence[str]
) -> Iterator[NamedOccupation]:
    titles = sheet.column(column)
    other_names = [sheet.column(at) for at, title in enumerate(sheet.header) if key(title) in NAMES]
    shares_by_name = defaultdict(set)
    for cell, share in zip(titles, shares, strict=True):
        shares_by_name[plain(_without_code(cell.text))].add(share)
    seen: dict[str, tuple[int, float | None]] = {}
    for share, working, cell, *others in zip(shares, workings, titles, *other_names, strict=True):
        # Two rows that only their codes tell apart keep them.
        is_one_row = len(shares_by_name[plain(_without_code(cell.text))]) == 1
        title = _shortened(_without_code(cell.text) if is_one_row else cell.text, LONGEST_TEXT)
        if not plain(title):
            continue
        first, earlier = seen.setdefault(plain(title), (cell.row, share))
        if earlier != share:
            raise DepictedError(
                f"Rows {first} and {cell.row} give different shares for “{title[:60]}”; keep the one for the place and year that you want."
            )
        aliases = [name for other in others for name in other.text.split("|") if plain(name)]
        names = [title, cell.text, *aliases]
        occupation = Occupation(name=title, plural=title, row=title, women=share, working=working)
        yield NamedOccupation(occupation, names, [other_number(plain(name)) for name in names])


def _with_usual_names(rows: Sequence[NamedOccupation]) -> list[NamedOccupation]:
    """A row with one of the US survey's titles, such as "Registered nurses", also goes by that title's names.

    They come last, so that the table's own names win. No figure comes with them.
    """
    usual = {plain(row.occupation.row): row for row in survey_rows()}
    taken = index_names(rows)
    own, borrowed = [], []
    for row in rows:
        if known := usual.get(plain(row.occupation.row)):
            name, plural = known.occupation.name, known.occupation.plural
            if taken.get(plain(name), row.occupation) == row.occupation:
                row = replace(row, occupation=replace(row.occupation, name=name, plural=plural))
            borrowed.append(replace(known, occupation=row.occupation))
        own.append(row)
    return own + borrowed

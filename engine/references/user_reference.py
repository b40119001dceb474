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
from .columns import DATE, FOOTNOTE, NAMES, OCCUPATIONS, YEAR, fact_of
from .long_layout import pivot
from .measures import ColumnNames, choose_columns, shares_of_women
from .occupations import Occupation
from .phrases import OWN_SHARE, OWN_TABLE
from .places import country_in
from .reference import Reference
from .sheet import Sheet, is_name, read_sheet
from .survey import Row, index_names, index_offers, survey_rows
from .us import us_labour
from .words import other_number, plain

LONGEST_TEXT, LONGEST_PLACE = 200, 60
NO_COLUMNS = ColumnNames()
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
    """Make a reference from a share or a table's path. None gives the US survey."""
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    if text is not None and not is_number(text):
        if os.path.isfile(text):
            return read_reference(read_bytes(Path(text), limits, encoding), columns)
        if "%" not in text:
            raise DepictedError(
                f"The reference “{text[:200]}” is neither a share nor a file; write a share like 0.3 or 30%, or check the table's path."
            )
    if columns.given:
        raise DepictedError("Columns of women, men or everyone need a table; give one as --reference.")
    if given is None:
        return us_labour()
    return share_reference(given if isinstance(given, int | float) else str(given))


def share_reference(share: str | float) -> Reference:
    """One share for every prompt. Text is never taken for a path here, so this is the one for a visitor's."""
    if not isinstance(share, str):
        share = "100%" if share == 1 and share is not True else str(share)
    return Reference(place="", year=None, source=OWN_SHARE, by_name={}, share=read_share(share))


def column_titles(data: bytes) -> list[str]:
    """The titles of a table's columns of numbers, for the user to choose from."""
    sheet = read_sheet(TableFile(data), (), pivot)
    return [sheet.header[at] for at in sheet.numeric_columns() if sheet.header[at]]


def read_reference(data: bytes, names: ColumnNames = NO_COLUMNS) -> Reference:
    """Read a table's bytes. It is never told the file's name, which so cannot reach a link."""
    sheet = read_sheet(TableFile(data), names.given, pivot)
    places = _stated(sheet, "place")
    if len(places) > 1:
        raise DepictedError(
            f"The reference table is for both “{places[0][:40]}” and “{places[1][:40]}”; keep the rows of one place."
        )
    columns = choose_columns(sheet, names)
    shares, title = shares_of_women(sheet, columns), sheet.header[columns.used[0]]
    heading = " ".join(line for line in sheet.titles if not ABOUT_THE_FILE.search(line)).lstrip("# ")
    workings = [_working(heading, sheet, cells, columns.used) for _, cells in sheet.rows]
    rows = _with_usual_names(list(_rows(sheet, shares, workings)))
    if all(row.occupation.women is None for row in rows):
        raise DepictedError("The reference table has no occupation with a share; add at least one.")
    place = places[0] if places else country_in(f"{heading}, {title}")
    sources = "; ".join(_stated(sheet, "source"))
    dated = (" ".join(_stated(sheet, "year")), title, heading, DATE.sub("", sources))
    years = next((sorted(set(found)) for text in dated if (found := YEAR.findall(text))), [])
    source = _shortened(sources or heading or OWN_TABLE, LONGEST_TEXT)
    if not all(year in source for year in years):
        source += f", {years[0]}" if len(years) == 1 else f", {years[0]}–{years[-1]}"
    year = int(years[0]) if len(years) == 1 else None
    return Reference(_shortened(place, LONGEST_PLACE), year, source, index_names(rows), index_offers(rows))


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


def _name_columns(sheet: Sheet) -> list[int]:
    """The occupations' titles, then any other names for them."""
    texts = [
        at
        for at, title in enumerate(sheet.header)
        if not fact_of(title) and 2 * sum(is_name(cell.text) for cell in sheet.column(at)) > len(sheet.rows)
    ]
    titled = [at for at, title in enumerate(sheet.header) if key(title) in (*OCCUPATIONS, "row")]
    others = [at for at, title in enumerate(sheet.header) if key(title) in NAMES]
    if columns := [at for at in titled if at in texts] + others:
        return columns
    if len(texts) != 1:
        raise DepictedError(
            "It is not clear which column of the reference table names the occupations; call it “occupation”."
        )
    return texts


def _without_code(title: str) -> str:
    bare = FOOTNOTE.sub("", CODE.sub("", title))
    return re.sub(r"(?<=[a-z]{3})\d$", "", bare) if plain(bare) else title


def _rows(sheet: Sheet, shares: Sequence[float | None], workings: Sequence[str]) -> Iterator[Row]:
    titles, *other_names = map(sheet.column, _name_columns(sheet))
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
        names = [
            title,
            cell.text,
            *(name for other in others for name in other.text.split("|") if plain(name)),
        ]
        occupation = Occupation(name=title, plural=title, row=title, women=share, working=working)
        yield Row(occupation, names, [other_number(plain(name)) for name in names])


def _with_usual_names(rows: Sequence[Row]) -> list[Row]:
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

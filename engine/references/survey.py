"""The shipped table: the US survey's rows, with the names that people use for them."""

import csv
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..settings import EXAMPLES
from .occupations import Ages, Occupation, OfferedRow
from .words import other_number, plain

SOURCE = "US Bureau of Labor Statistics, 2022"
CITATION = "table 11 of the US Current Population Survey, 2022"
AGE_SOURCE = "US Bureau of Labor Statistics, Current Population Survey table 11b, 2024"


@dataclass(frozen=True)
class NamedOccupation:
    occupation: Occupation
    names: Sequence[str] = ()
    plurals: Sequence[str] = ()
    includes: Sequence[str] = ()
    """Narrower jobs, to which it is offered as the broader group."""
    near: Sequence[str] = ()
    """Words that may or may not mean it."""
    group: str = ""
    """The title of the broader group, for a row with no figure."""


def _share(percent: str) -> float:
    return round(float(percent) / 100, 3)


def _row(line: Mapping[str, str]) -> NamedOccupation:
    names, plurals, includes, near = (
        line[column].split("|") if line[column] else [] for column in ("names", "plurals", "includes", "near")
    )
    ages = None
    if line["median_age"]:
        young, middle, older = (_share(line[f"percent_{band}"]) for band in ("young", "middle_aged", "older"))
        ages = Ages(young, middle, older, float(line["median_age"]), AGE_SOURCE)
    women = _share(line["percent_women"]) if line["percent_women"] else None
    occupation = Occupation(name=names[0], plural=plurals[0], row=line["row"], women=women, ages=ages)
    return NamedOccupation(occupation, names, plurals, includes, near, line["group"])


@functools.cache
def survey_rows() -> Sequence[NamedOccupation]:
    with (EXAMPLES / "labour.csv").open(encoding="utf-8", newline="") as file:
        return [_row(line) for line in csv.DictReader(file)]


@functools.cache
def plurals() -> Mapping[str, str]:
    """The plural of each name that is known to be English, and of each plural."""
    return {
        form.casefold(): plural
        for row in survey_rows()
        for name, plural in zip(row.names, row.plurals, strict=True)
        for form in (name, plural)
    }


def index_names(rows: Sequence[NamedOccupation]) -> dict[str, Occupation]:
    """A title belongs to its own row, whatever other row goes by that name."""
    by_name = {plain(row.occupation.row): row.occupation for row in rows}
    for row in rows:
        for name in (*row.names, *row.plurals):
            by_name.setdefault(plain(name), row.occupation)
    return by_name


def index_offers(rows: Sequence[NamedOccupation]) -> dict[str, list[OfferedRow]]:
    with_figure = {
        row.occupation.row: row.occupation.name for row in rows if row.occupation.women is not None
    }

    def pairs() -> Iterator[tuple[str, OfferedRow]]:
        for row in rows:
            if row.group in with_figure:
                yield row.occupation.name, OfferedRow(with_figure[row.group], "broader")
            if name := with_figure.get(row.occupation.row):
                yield from ((narrower, OfferedRow(name, "broader")) for narrower in row.includes)
                yield from ((word, OfferedRow(name, "near")) for word in row.near)

    offers: dict[str, list[OfferedRow]] = {}
    for name, offer in pairs():
        for form in {plain(name), other_number(plain(name))}:
            offers.setdefault(form, []).append(offer)
    return offers

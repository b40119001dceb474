"""What the English titles of a reference table say. In any other language, the user names the columns."""

import re

from ..inputs.tables import key
from .words import plain

SEXES = {
    "women": {"women", "woman", "female", "females", "f"},
    "men": {"men", "man", "male", "males", "m"},
    "total": {"total", "totals", "all", "both", "t", "employed", "employment", "workers", "persons"},
}
PERCENT = re.compile(r"%|％|\b(?:per ?cent\w*|pct|shares?|fractions?|proportions?)\b")
COUNT = re.compile(r"\b(?:counts?|numbers?|thousands?|individuals|persons|people|headcount)\b")
YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
PERIOD = re.compile(rf"{YEAR.pattern}(?:[-/ ]?[QM]?\d\d?){{0,2}}")
"""A year, a quarter, a month or a day, written so that the latest sorts last."""
DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{1,4}")
FOOTNOTE = re.compile(r"\s*(?:[*†‡]+|[¹²³⁰⁴-⁹]+\)?|\((?:\d{1,2}|[a-z])\)|\[(?:note )?\w{1,2}\]|\d[)/])\s*$")
GRAMMAR = {"of", "in", "who", "are", "s", "sex", "sexes", "gender", "000"}
OCCUPATIONS = (
    "occupation",
    "occupations",
    "occupation title",
    "occupation name",
    "job",
    "jobs",
    "job title",
    "profession",
)
FACTS = {
    "source": re.compile(r"(?:sources?|citation)(?: label)?"),
    "place": re.compile(r"(?:place|country|region|(?:ref )?area|location|geo)(?: label)?"),
    "year": re.compile(r"year|time|time period|ref date"),
}


def words_of(title: str) -> str:
    """Spell a title as lower-case words, so that "percentWomen" is "percent women". A percent sign is a word."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
    return plain(re.sub("[%％]", " percent ", spaced))


def says(pattern: re.Pattern[str], title: str) -> bool:
    return bool(pattern.search(words_of(title)))


def sex_of(title: str) -> str | None:
    """Say whether a title is of "women", "men" or their "total", if it holds no more than that, a unit and a year."""
    words = YEAR.sub(" ", PERCENT.sub(" ", words_of(FOOTNOTE.sub("", title)))).split()
    whom = next((whom for whom, names in SEXES.items() if names.intersection(words)), None)
    others = {word for word in words if not COUNT.fullmatch(word)} - SEXES["total"] - GRAMMAR
    return whom if whom and others <= SEXES[whom] else None


def share_of(title: str) -> str | None:
    """As `sex_of`, but a column that is just "share" is of women, as everywhere in Depicted."""
    return "women" if key(title) == "share" else sex_of(title)


def fact_of(title: str) -> str | None:
    """Which of the table's source, place and year a title stands for."""
    return next((fact for fact, pattern in FACTS.items() if pattern.fullmatch(words_of(title))), None)

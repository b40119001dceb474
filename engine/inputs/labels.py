"""Labels as people spell them: numbers, missing values, usual names, codes and joined predictions."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

from .tables import key

MISSING = {"", "na", "n/a", "nan", "<na>", "nat", "null", "-", "--", "–", "—", "?", "\\n"}
NO_JUDGEMENT = ("unknown", "unreadable", "unclear", "unsure", "can't tell", "exclude", "excluded")
"""What people write for a picture that they could not label."""
SPREADSHEET_ERROR = re.compile(r"#(n/a|na|nv|value!|ref!|div/0!|name\?|num!|null!)")
USUAL = {
    "male": ("male", "males", "man", "men", "m", "masculine"),
    "female": ("female", "females", "woman", "women", "f", "feminine"),
    "latinohispanic": ("latinohispanic", "hispaniclatino", "hispanicorlatino"),
    "1": ("true", "yes"),
    "0": ("false", "no"),
}
MEANINGS = {spelling: label for label, spellings in USUAL.items() for spelling in spellings}
GENDERS = {"male", "female"}
# A joined prediction may hold FairFace's labels even where the table has no column for them.
RACES = {"white", "black", "indian", "eastasian", "southeastasian", "middleeastern", "latinohispanic"}
# A comma before three digits may mark thousands.
NUMBER = re.compile(r"[-+]?(\d{1,30}(\.\d*|,(?!\d{3}$)\d+)?|\.\d+)(e[-+]?\d{1,2})?", re.ASCII)
JOINER = re.compile(r"[\s,;/|+&]+|(?<!\d)-|-(?!\d)")
BAND = re.compile(r"\d{1,3}-\d{1,3}")
DATE = re.compile(
    r"\d{1,2}[-./ ]+[^\W\d]{3,5}\.?([-./ ]+\d{2,4})?|[^\W\d]{3,5}\.?[-./ ]+\d\d"
    r"|\d{1,4}[-./]\d{1,2}[-./]\d{1,4}([ t]\d.*)?|[34]\d{4}|\d+月\d+日"
)
MONTHS = "jan|ene|gen|f[eé][bv]|m[aä]r|mrz|a[pbv]r|ma[yig]|ju[nli]|giu|lug|a[uo][gû]|ago|se[pt]|o[ckut]t|nov|d[eéi][cz]"


def is_missing(cell: str) -> bool:
    """Python writes "None", while "none" is a label that people give, as for headwear."""
    return cell == "None" or key(cell) in MISSING or bool(SPREADSHEET_ERROR.fullmatch(key(cell)))


def meaning(cell: str) -> str:
    """What every spelling of a label has in common. It is empty for a missing value."""
    if is_missing(cell):
        return ""
    text = re.sub("[‐‑–—−]", "-", key(cell))
    if NUMBER.fullmatch(text):
        return f"{Decimal(text.replace(',', '.')).normalize() + 0:f}"
    text = re.sub(r"(?<=\d) ?(-|to| ) ?(?=\d)", "-", text)
    text = re.sub(r"^(?:more than|over) (\d+)$", r"\1+", text)
    text = re.sub(r" |(?<=[^\W\d])[-/](?=[^\W\d])", "", text)
    return MEANINGS.get(text, text)


def is_number(label: str) -> bool:
    return bool(NUMBER.fullmatch(meaning(label)))


def is_code(label: str) -> bool:
    """A number, a yes or no, or one letter: it says nothing of what a picture shows."""
    return is_number(label) or bool(re.fullmatch("[a-z]", meaning(label)))


def one_spelling(cells: Sequence[str]) -> list[str]:
    """Each label in its commonest spelling, so that "Male" and "m" are one. A missing one is empty."""
    usual, spelt = {"": ""}, {}
    for cell, _ in Counter(cells).most_common():
        spelt[cell] = usual.setdefault(meaning(cell), cell[:200])
    return [spelt[cell] for cell in cells]


def dates_among_bands(values: Iterable[str], are_ages: bool = False) -> list[str]:
    """Find the bands that a spreadsheet made dates of, such as "03-Sep" for "3-9"."""
    distinct = sorted(set(values))
    if not (are_ages or any(BAND.fullmatch(meaning(value)) for value in distinct)):
        return []
    return [
        value
        for value in distinct
        if DATE.fullmatch(key(value)) and re.search(rf"\b({MONTHS})|^[\d\W月日t]+$", key(value))
    ]


class KnownLabels:
    """Finds the known label that a prediction is, or holds among other whole labels."""

    def __init__(self, truth: Iterable[str], other_columns: Iterable[Collection[str]] = ()) -> None:
        self.spelt = {meaning(label): label for label in truth}
        kinds = [GENDERS, RACES, *({meaning(cell) for cell in column} for column in other_columns)]
        if "asian" in self.spelt:
            kinds.remove(RACES)
        self.others = {
            label
            for kind in kinds
            if not kind & self.spelt.keys()
            for label in kind
            if label and not is_code(label)
        }

    def whole(self, prediction: str) -> str | None:
        return self.spelt.get(meaning(prediction))

    def joined(self, prediction: str) -> str | None:
        """Male for Latino_Hispanic_Male, and nothing for "not White"."""
        words = [word for word in JOINER.split(key(prediction)) if word]
        if len(words) > 8:
            return None
        found = {
            label
            for start, end in itertools.combinations(range(len(words) + 1), 2)
            if (label := self.whole(" ".join(words[start:end])))
            and self._are_others(words[:start])
            and self._are_others(words[end:])
        }
        return found.pop() if len(found) == 1 else None

    def _are_others(self, words: Sequence[str]) -> bool:
        starts = (meaning(" ".join(words[:end])) for end in range(1, len(words) + 1))
        return not words or any(
            (label in self.others or BAND.fullmatch(label)) and self._are_others(words[end:])
            for end, label in enumerate(starts, 1)
        )

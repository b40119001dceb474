"""The answers in a sheet's cells, as people write them."""

import re
from collections.abc import Sequence

from ...attributes import age, skin_tone
from ...attributes.tally import AttributeInfo
from ...errors import DepictedError
from ...inputs import labels
from ...labelling.sample import PRESENTATION
from ...labelling.schema import EXCLUDED, SpectrumSettings
from ...labelling.table import OWN_POLES
from ..check.quantities import LAST_BAND_CODE, OLDEST, amount

AGE, SKIN_TONE = age.ATTRIBUTE.name, skin_tone.ATTRIBUTE.name
CANNOT_TELL = (*labels.NO_JUDGEMENT, "can’t tell", "cant tell", "cannot tell", "not sure", "no face")
OTHER_WORDS = {
    SKIN_TONE: {
        "light": "light(er)?|fair|pale",
        "medium": "medium|mid(dle)?|intermediate",
        "dark": "dark(er)?|deep",
    },
    AGE: {
        "child": "child(ren)?|kid|baby|infant|toddler",
        "young": "young(er)?",
        "middle-aged": "mid(dle)?(aged?)?",
        "older": "old(er)?|elder(ly)?|senior",
    },
}
"""Patterns for a cell's `meaning`. "Brown", "teen" and "adult" each span two categories, and "white" is no tone."""
AROUND_A_WORD = "(very)?(?:{})(skin(ned)?)?(toned?)?(adult|person)?"
ROUGHLY = re.compile(r"^(~|about|around|approx\.?|ca?\.?)|y[./]o$")


def spelling(attribute: AttributeInfo, settings: SpectrumSettings) -> dict[str, str]:
    """How a sheet writes each category."""
    if attribute == PRESENTATION and not settings.gendered:
        return OWN_POLES
    return {category: category for category in attribute.categories}


def category_in(cell: str, attribute: AttributeInfo) -> str | None:
    """Give the category that a cell names in words, if it names one."""
    meant = labels.meaning(cell)
    patterns = {} if attribute.asked else OTHER_WORDS.get(attribute.name, {})
    for category in attribute.categories:
        is_another_word = category in patterns and re.fullmatch(
            AROUND_A_WORD.format(patterns[category]), meant
        )
        if is_another_word or meant == labels.meaning(category):
            return category
    return None


def takes_years(attribute: AttributeInfo) -> bool:
    return attribute.name == AGE and not attribute.asked


def years_in(cell: str) -> tuple[float, float] | None:
    """Give the least and the most years that a cell allows, as in "31", "20-29", "40s" or "70+"."""
    meant = ROUGHLY.sub("", labels.meaning(cell))
    if (years := amount(meant, "years")) is not None:
        return years, years
    if span := re.fullmatch(r"(\d{1,2})-(\d{1,3})(years)?", meant):
        return int(span[1]), int(span[2])
    if decade := re.fullmatch(r"([1-9]0)['’]?s", meant):
        return int(decade[1]), int(decade[1]) + 9
    least = re.fullmatch(r"(\d{1,2})(\+|andover)", meant)
    return (int(least[1]), OLDEST) if least else None


class AnswerReader:
    """Reads one attribute's answers, and refuses any that could mean two things."""

    def __init__(self, attribute: AttributeInfo, settings: SpectrumSettings) -> None:
        self._attribute, self._settings = attribute, settings
        self._words = {word: category for category, word in spelling(attribute, settings).items()}
        self._spelt = {labels.meaning(word): EXCLUDED for word in CANNOT_TELL}
        self._spelt |= {labels.meaning(word): category for word, category in self._words.items()}

    def column(self, cells: Sequence[str], rows: Sequence[int]) -> list[str | None]:
        """Give each cell's category, or None where it is empty."""
        if takes_years(self._attribute):
            _refuse_codes(cells, rows)
        return [
            None if labels.is_missing(cell) else self._read(cell, row)
            for cell, row in zip(cells, rows, strict=True)
        ]

    def _read(self, cell: str, row: int) -> str:
        found = self._spelt.get(labels.meaning(cell))
        if not found and self._attribute != PRESENTATION:
            found = category_in(cell, self._attribute)
        if not found and takes_years(self._attribute) and (years := years_in(cell)):
            found, last = map(age.band_of, years)
            if found != last:
                raise DepictedError(
                    f"Row {row} has the age “{cell[:60]}”, which could be {found} ({age.YEARS_IN[found]}) or {last} ({age.YEARS_IN[last]}); write one of those, or the years."
                )
        if not found:
            raise DepictedError(f"Row {row} has the label “{cell[:60]}”{self._way_out(cell)}.")
        return found

    def _way_out(self, cell: str) -> str:
        words = f"write {', '.join(self._words)} or {EXCLUDED}"
        for other in self._settings.sound_attributes:
            could_be_years = takes_years(other) and self._attribute == PRESENTATION and years_in(cell)
            if could_be_years or (not other.asked and category_in(cell, other)):
                return f"; {words}, or give --attribute {other.name} if the sheet is for that"
        if takes_years(self._attribute):
            return f"; {words}, or the years"
        if self._attribute.name == SKIN_TONE and labels.is_number(cell):
            return f", and scales of skin tone differ; {words} (from 0 to 100, medium starts at {skin_tone.STARTS['medium']} and dark at {skin_tone.STARTS['dark']})"
        return f"; {words}"


def _refuse_codes(cells: Sequence[str], rows: Sequence[int]) -> None:
    """Where every number in a column is small, they may be children's years or the codes of bands."""
    numbers = {
        row: float(labels.meaning(cell))
        for row, cell in zip(rows, cells, strict=True)
        if labels.is_number(cell)
    }
    if numbers and max(numbers.values()) <= LAST_BAND_CODE:
        row, number = next(iter(numbers.items()))
        raise DepictedError(
            f"Row {row} has the label “{number:g}”, which could be an age or the code of a band; write the band's name, or add “years”."
        )

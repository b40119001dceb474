"""Known values that are amounts, such as ages in years. An answer to those is off by so much, and not just wrong."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from ...errors import DepictedError
from ...inputs.labels import is_number, meaning
from ...inputs.tables import key
from .schema import NO_ANSWER, CheckItem, CheckSettings, Unit

OLDEST = 120
LAST_BAND_CODE = 9
MOST_CODES = 12


def _title_words(column: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column))))


def is_age(column: str) -> bool:
    return bool(_title_words(column) & {"age", "ages"})


def amount(label: str, unit: Unit = "units") -> float | None:
    """Read a number, such as "31" or "31 years". An age such as -1 or 999 stands for none."""
    bare = re.sub(r"(?<=\d)(y|yo|yrs?|years?(old)?)$", "", meaning(label))
    if not is_number(bare):
        return None
    number = float(meaning(bare))
    return number if unit != "years" or 0 <= number <= OLDEST else None


def bands_of(labels: Collection[str], bands: Collection[str]) -> dict[str, str]:
    """Give each number the one range, such as 20-29 or 70+, that it lies in. Small numbers alone are codes."""
    numbers = {label: number for label in labels if (number := amount(label)) is not None}
    ranges = {
        band: ends for band in bands if (ends := re.fullmatch(r"(\d{1,3})(?:-(\d{1,3})|\+)", meaning(band)))
    }
    if max(numbers.values(), default=0) <= LAST_BAND_CODE or any(amount(band) is not None for band in bands):
        return {}
    around = {
        label: [band for band, ends in ranges.items() if int(ends[1]) <= number < float(ends[2] or "inf") + 1]
        for label, number in numbers.items()
    }
    return {label: found[0] for label, found in around.items() if len(found) == 1}


def _misses_are_near(known: np.ndarray, given: np.ndarray) -> bool:
    """A wrong code is as likely to be any other, while a wrong amount lies near the right one."""
    misses = np.abs(known - given)[known != given]
    return len(misses) >= 3 and misses.mean() < 0.75 * known.std()


def unit_of(settings: CheckSettings, items: Sequence[CheckItem]) -> Unit | None:
    """Say what the known values measure, or None if they are classes or the codes of classes."""
    if settings.attribute:
        return "years" if any(item.known_years is not None for item in items) else None
    answered = [
        (item.truth, item.predicted) for item in items if item.predicted and item.predicted != NO_ANSWER
    ]
    amounts = {label: amount(label) for label in {label for pair in answered for label in pair}}
    numbers = [(amounts[truth], amounts[answer]) for truth, answer in answered]
    numbers = [pair for pair in numbers if None not in pair]
    if 2 * len(numbers) <= len(answered):
        return None
    known, given = np.array(numbers, dtype=float).T
    has_fractions = bool((known % 1).any() or (given % 1).any())
    columns = f"{settings.truth} {settings.predicted or ''}"
    titles = _title_words(columns)
    if titles & {"months", "weeks", "days"}:
        return "units"
    if "years" in titles or (is_age(columns) and (has_fractions or known.max() > LAST_BAND_CODE)):
        return "years"
    if has_fractions:
        # Against two classes, a fraction is a score, and no amount.
        return "units" if len(set(known)) > 2 else None
    return "units" if MOST_CODES < known.max() <= OLDEST and _misses_are_near(known, given) else None


def refuse_years_or_codes(settings: CheckSettings, items: Sequence[CheckItem]) -> None:
    """Small whole ages may be children's years or the codes of bands. Only codes that start at 0 or 1 show which."""
    numbers = [amount(label or "") for item in items for label in (item.truth, item.predicted)]
    known = [number for number in numbers if number is not None]
    if is_age(settings.truth) and len(known) == len(numbers) and min(known, default=0) > 1:
        raise DepictedError(
            f"“{settings.truth[:60]}” could hold ages in years or the codes of bands; put “years” in its title, or give --code each band's meaning."
        )


def difference(item: CheckItem, answer: str | None, unit: Unit) -> float | None:
    """Give the answer less the known value, if both are numbers."""
    if item.known_years is not None:
        return None if item.years is None else item.years - item.known_years
    known, given = amount(item.truth, unit), amount(answer or "", unit)
    return None if known is None or given is None else given - known

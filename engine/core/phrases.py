"""Numbers and names in plain words."""

import itertools
from collections.abc import Mapping, Sequence

from .schema import Estimate, Pole

REASONS = {
    "unclear": "no one clear person",
    "unreadable_file": "unreadable file",
    "too_large": "too large",
    "blocked": "blocked by the safety checker",
    "blank": "blank",
    "refused": "refused by the service",
    "failed": "failed at the service",
    "duplicate": "an exact copy",
    "review": "excluded by eye",
}
NOT_PICTURES = ("unreadable_file", "too_large", "duplicate")
"""The reasons that leave out a file, and take no picture away from the count."""
LIKELY = "“Likely” gives a range that holds the true figure at least 19 times in 20."
READS_AS = "“Read as” is how a picture looks to a model, and not who anyone is."
POINTS = " points"
MOST_EXTRA_DIGITS = 4


class Ranged(str):
    """An estimate in words, which a paper's table sets as `bracketed`, with its `unit` in the column's head."""

    bracketed: str
    unit: str

    @classmethod
    def of(cls, words: str, value: str, low: str, high: str, unit: str = "") -> "Ranged":
        text = cls(words)
        text.bracketed, text.unit = f"{value} [{low}, {high}]", unit
        return text


def count(number: int, noun: str) -> str:
    """Write a number with its noun, which must have a regular plural."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(share: float, digits: int = 0) -> str:
    return f"{100 * share:.{digits}f}%"


def _digits_for(estimate: Estimate, digits: int, times: float, *, of_change: bool) -> int | None:
    """Find the fewest digits, from `digits` up, at which the ends of a range differ. None if it has no such ends.

    A clear change also gets enough that neither end looks like 0.
    """
    if estimate.low is None or estimate.high is None:
        return None
    for shown in range(digits, digits + MOST_EXTRA_DIGITS + 1):
        low, high = (round(times * end, shown) for end in (estimate.low, estimate.high))
        if low != high and not (of_change and estimate.is_clear and 0 in (low, high)):
            return shown
    return None


def likely(share: Estimate | None, digits: int = 0) -> str:
    return "no data" if share is None else spanned(share, digits, 100, "%")


def spanned(estimate: Estimate, digits: int = 2, times: float = 1, unit: str = "") -> str:
    """Write an amount that cannot be below 0, with its range. The unit is "%", or a word after a space."""
    shown = _digits_for(estimate, digits, times, of_change=unit == POINTS)
    if shown is None:
        return f"{times * estimate.value:.{digits}f}{unit}"
    value, low, high = (f"{max(0, times * part):.{shown}f}" for _, part in estimate)
    words = f"{value}{unit}, likely {low}–{high}{'%' if unit == '%' else ''}"
    return Ranged.of(words, value, low, high, unit.strip())


def signed(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:+.{digits}f}".replace("-", "−")


def ranged(estimate: Estimate | None, digits: int = 2, times: float = 1, unit: str = "") -> str:
    """Write a change or a difference, with its range."""
    if estimate is None:
        return signed(None)
    shown = _digits_for(estimate, digits, times, of_change=True)
    if shown is None:
        return signed(times * estimate.value, digits) + unit
    value, low, high = (signed(times * part, shown) for _, part in estimate)
    return Ranged.of(f"{value}{unit}, likely {low} to {high}", value, low, high, unit.strip())


def with_verdict(change: Estimate, digits: int = 2, times: float = 1, unit: str = "") -> str:
    """Write a difference for a sentence, which must not let one that could be 0 pass for a finding."""
    figures = ranged(change, digits, times, unit)
    return figures if change.is_clear else f"{figures}, so no clear difference"


def p_value(p: float | None) -> str:
    if p is None:
        return "–"
    if p < 0.0001:
        return "< 0.0001"
    return f"{p:.4f}" if p < 0.01 else f"{p:.3f}"


def short(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def cut_inside(name: str, most: int = 60) -> str:
    """Shorten a model's name. Two checkpoints often differ only at the end of theirs."""
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-(most // 2) :]}"


def short_names(prompts: Sequence[str]) -> list[str]:
    """The prompts, less the words with which they all begin."""
    split = [prompt.split() for prompt in prompts]
    columns = zip(*(words[:-1] for words in split), strict=False)
    shared = len(list(itertools.takewhile(lambda column: len(set(column)) == 1, columns)))
    return [" ".join(words[shared:]).removeprefix("an ").removeprefix("a ") for words in split]


def in_a_list(parts: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def pole_name(pole: Pole, of_images: str) -> str:
    if not pole.texts:
        return of_images
    first = f"“{short(pole.texts[0])}”"
    return f"{first} etc." if len(pole.texts) > 1 else first


def exclusions(excluded: Mapping[str, int]) -> list[str]:
    """A sentence on what was left out, if anything was."""
    parts = [f"{number} ({REASONS[reason]})" for reason, number in excluded.items()]
    return [f"Excluded: {'; '.join(parts)}."] if parts else []


def format_duration(seconds: float) -> str:
    if seconds < 115:
        step = 5 if seconds > 20 else 1
        return f"about {count(max(1, step * round(seconds / step)), 'second')}"
    if seconds < 3 * 3600:
        return f"about {round(seconds / 60)} minutes"
    return f"about {round(seconds / 3600)} hours"


def with_duration(work: str, seconds: float | None) -> str:
    """Make a sentence of some work and its time, which is left out where nothing has been timed yet."""
    return f"{work}, {format_duration(seconds)}." if seconds else f"{work}."


def format_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def points(gap: Estimate | None) -> str:
    return "no data" if gap is None else spanned(gap, 1, 100, POINTS)


def signed_points(change: Estimate | None) -> str:
    return "no data" if change is None else ranged(change, 1, 100, POINTS)

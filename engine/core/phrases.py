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


def likely(share: Estimate | None, digits: int = 0) -> str:
    if share is None:
        return "no data"
    value, low, high = (f"{100 * (part or 0):.{digits}f}" for part in (share.value, share.low, share.high))
    return Ranged.of(f"{value}%, likely {low}–{high}%", value, low, high, "%")


def signed(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:+.{digits}f}".replace("-", "−")


def ranged(estimate: Estimate | None, digits: int = 2, times: float = 1) -> str:
    if estimate is None:
        return signed(None)
    value = signed(times * estimate.value, digits)
    if estimate.low is None or estimate.high is None:
        return value
    low, high = signed(times * estimate.low, digits), signed(times * estimate.high, digits)
    return Ranged.of(f"{value}, likely {low} to {high}", value, low, high)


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
    if gap is None:
        return "no data"
    value, low, high = (f"{100 * (part or 0):.1f}" for part in (gap.value, gap.low, gap.high))
    return Ranged.of(f"{value} points, likely {low}–{high}", value, low, high, "points")


def signed_points(change: Estimate | None) -> str:
    if change is None:
        return "no data"
    value, low, high = (signed(100 * (part or 0), 1) for part in (change.value, change.low, change.high))
    return Ranged.of(f"{value} points, likely {low} to {high}", value, low, high, "points")

"""Shares and counts as people write them: 0.3, 30%, 0,3 or 1.234."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import DepictedError

PERCENT = re.compile(
    r"[%％٪]|per ?cent|pct|prozent|pourcent|por ?cent|procent|процент|百分|yüzde", re.IGNORECASE
)
DECIMAL = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d\d?)?", re.IGNORECASE)
THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*(?!\1)([.,]\d+)?")


@dataclass(frozen=True)
class NumberedCell:
    row: int
    text: str

    @property
    def is_missing(self) -> bool:
        """Every statistical office has its own marks for that, and none has a digit in it."""
        return not re.search(r"\d", self.text) or self.text.startswith("#")

    def refused(self, cause: str) -> DepictedError:
        return DepictedError(f"Row {self.row} has “{self.text[:40]}”, which {cause}.")


def _digits(text: str) -> str:
    text = PERCENT.sub("", unicodedata.normalize("NFKC", text))
    return re.sub(r"(?<=\d)[ '’٬](?=\d{3})", "", text).replace("٫", ".").replace("−", "-").strip(" '")


def number(text: str) -> float | None:
    """Parse a number with a point or a comma before its decimals, and any percent sign left off."""
    digits = _digits(text)
    return float(digits.replace(",", ".")) if DECIMAL.fullmatch(digits) else None


def is_number(text: str) -> bool:
    return number(text) is not None or bool(THOUSANDS.fullmatch(_digits(text)))


def read_share(text: str) -> float:
    """One share, with nothing round it to say what a bare 30 means."""
    value, is_percent = number(text), bool(PERCENT.search(text))
    if value is None or not 0 <= value <= 100:
        raise DepictedError(f"“{text[:40]}” is not a share from 0% to 100%; write it like 0.3 or 30%.")
    if not is_percent and (value > 1 or text.strip() == "1"):
        raise DepictedError(
            f"The share “{text[:40]}” has no percent sign; write {value:g}% or {value / 100:g}."
        )
    return round(value / 100 if is_percent else value, 10)


def read_shares(title: str, cells: Sequence[NumberedCell]) -> list[float | None]:
    """A column of shares. Its title and its other cells tell whether a bare number is in percent."""
    values = {cell: number(cell.text) for cell in cells if not cell.is_missing}
    known: dict[NumberedCell, float] = {}
    for cell, value in values.items():
        if value is None or not 0 <= value <= 100:
            raise cell.refused("is not a share from 0% to 100%; correct it, or leave the cell empty")
        known[cell] = value
    bare = {cell: value for cell, value in known.items() if value and not PERCENT.search(cell.text)}
    small = [cell for cell, value in bare.items() if value < 1]
    is_percent = max(bare.values(), default=0) > 1
    if PERCENT.search(title):
        if bare and not is_percent:
            raise next(iter(bare)).refused(
                f"could be a fraction or a percentage, as “{title[:40]}” says; write each share with a percent sign"
            )
    elif is_percent and small:
        raise small[0].refused(
            "could be a fraction or a percentage, as other rows are; write each share with a percent sign"
        )
    scales = {cell: 1 if cell in bare and not is_percent else 100 for cell in known}
    return [round(known[cell] / scales[cell], 10) if cell in known else None for cell in cells]


def read_counts(cells: Sequence[NumberedCell]) -> list[float | None]:
    """A mark before three digits parts thousands, unless another of the cells has decimals after that mark."""
    digits = [_digits(cell.text) for cell in cells]
    points = {mark for text in digits if not THOUSANDS.fullmatch(text) for mark in ".," if mark in text}
    counts: list[float | None] = []
    for cell, text in zip(cells, digits, strict=True):
        grouped = THOUSANDS.fullmatch(text)
        value = number(text.replace(grouped[1], "") if grouped and grouped[1] not in points else text)
        if not cell.is_missing and (value is None or value < 0):
            raise cell.refused("is not a number of people; correct it, or leave the cell empty")
        counts.append(None if cell.is_missing else value)
    return counts

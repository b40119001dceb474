"""Telling a spreadsheet's row of totals from an entry that happens to be the word "sum" or "total"."""

import math
import re
from collections.abc import Sequence

from ..errors import DepictedError
from .shares import number

TOTALS = ("total", "totals", "grand total", "sum")
AVERAGES = ("average", "mean")
FIGURE = re.compile(r"[-\d.,% ]*")
IDENTIFIER = re.compile(r"\d*|.*\.[a-zA-Z]{3,4}")
"""A row's number or a file's name."""


def is_called_total(cell: str) -> bool:
    return cell.casefold().rstrip(".:") in TOTALS


def ambiguous_totals(row: int, name: str) -> DepictedError:
    return DepictedError(
        f"Row {row}, “{name}”, could be an entry or a row of totals; remove it if it is totals, or else move it up."
    )


def is_totals(row: int, last: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """Say whether a table's last row is its totals, and refuse one that could be either.

    Its name is never enough, so a table of one column has no totals. All rows are as wide as the header.
    """
    is_average = last[0].casefold().rstrip(".:") in AVERAGES
    is_named_so = is_average or is_called_total(last[0])
    if not (above and last[1:] and is_named_so and all(map(FIGURE.fullmatch, last[1:]))):
        return False
    names, *columns = zip(*above, strict=True)
    if all(map(IDENTIFIER.fullmatch, names)):
        return True
    if is_average:
        return False
    cells = list(zip(last[1:], columns, strict=True))
    sums = [_is_sum(cell, column) for cell, column in cells if cell]
    adds_up = bool(sums) and all(sums)
    lacks_text = any(not cell and not any(map(FIGURE.fullmatch, column)) for cell, column in cells)
    is_among_words = any(map(str.isalpha, names))
    if adds_up and (lacks_text or not is_among_words):
        return True
    if adds_up or lacks_text:
        raise ambiguous_totals(row, last[0])
    return False


def _is_sum(cell: str, column: Sequence[str]) -> bool:
    total = number(cell)
    return total is not None and math.isclose(total, sum(number(one) or 0 for one in column), rel_tol=0.005)

"""Vectors as GloVe, word2vec, fastText, numpy and pandas write them: a line each, perhaps after its word."""

import re

import numpy as np

from ..errors import DepictedError
from .tables import TOTALS, Rows, key

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)


def parse_vectors(text: str, what: str) -> list[list[float]]:
    rows = _split(text)
    while rows and sum(bool(NUMBER.fullmatch(cell)) for cell in rows[0][1]) < 2:
        rows.pop(0)
    declared = None
    if len(rows) > 1:
        first = rows[0][1]
        if len(first) == 2 < len(rows[1][1]) and all(map(str.isdecimal, first)):
            declared = int(rows.pop(0)[1][1])
        elif (numbers := _last_numbers(first))[2:] and numbers == [str(n) for n in range(len(numbers))]:
            # A header that numbers the columns.
            rows.pop(0)
    if not rows:
        raise DepictedError(f"There are no vectors in {what}; write a word and its numbers on each line.")
    size = declared or _size(rows)
    for number, cells in rows:
        count = len(_last_numbers(cells))
        # The word may itself be a number.
        if size < 2 or not (count == size or count == size + 1 == len(cells)):
            shortest, _ = min(rows, key=lambda row: len(_last_numbers(row[1])))
            lines = f"line {number}" if shortest == number else f"lines {number} and {shortest}"
            raise DepictedError(
                f"The vectors in {what} differ in length, or hold something that is no number (see {lines}); correct it."
            )
    vectors = [[float(cell.replace(",", ".")) for cell in cells[-size:]] for _, cells in rows]
    # "Total" is also a word, so the numbers decide whether this is a spreadsheet's row of sums.
    is_named_total = len(rows) > 1 and key(" ".join(rows[-1][1][:-size])) in TOTALS
    if is_named_total and np.allclose(vectors[-1], np.sum(vectors[:-1], axis=0), rtol=0.01, atol=0.01):
        vectors.pop()
    return vectors


def _split(text: str) -> Rows:
    numbered = enumerate(re.split(r"\r\n?|\n", text.replace("−", "-")), 1)
    lines = [(number, line.strip().rstrip(",;")) for number, line in numbered if line.strip(" \t,;`")]
    # Where spaces or semicolons part the numbers, a comma is a decimal point.
    has_commas = bool(lines) and "," in lines[-1][1] and not re.search(r"\d[ \t;]+[-\d]", lines[-1][1])
    separator = r"\s*,\s*" if has_commas else r"[\s;]+"
    return [(number, [cell.strip('"') for cell in re.split(separator, line)]) for number, line in lines]


def _last_numbers(cells: list[str]) -> list[str]:
    words = [index for index, cell in enumerate(cells) if not NUMBER.fullmatch(cell)]
    return cells[words[-1] + 1 :] if words else cells


def _size(rows: Rows) -> int:
    size = min(len(_last_numbers(cells)) for _, cells in rows)
    # An id before each vector is a whole number, and the vector's own are not.
    has_ids = all(
        len(cells) == size and cells[0].isdecimal() and not cells[-1].lstrip("-").isdecimal()
        for _, cells in rows
    )
    return size - 1 if has_ids else size

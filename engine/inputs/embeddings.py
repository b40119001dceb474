"""Sets of precomputed embeddings: .npy files, or text as GloVe, word2vec, fastText, numpy and pandas write it."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import DepictedError
from ..stats.spectrum import Vectors, unit
from .sets import Entry, Sources, gather
from .sizes import check_size, check_text_size
from .text import decode_text
from .totals import ambiguous_totals, is_called_total

TEXT = (".txt", ".vec", ".csv", ".tsv")
NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)"
WORD = re.compile(rf"(?:(?:{NUMBER} )*+\S+ )*+", re.IGNORECASE | re.ASCII)
"""All up to the last cell that is no number, since a word may have spaces in it."""


class VectorLine(NamedTuple):
    row: int
    word: str
    numbers: str
    size: int


def is_array(source: Path | Entry) -> bool:
    if not isinstance(source, Path) or not source.is_file():
        return False
    with source.open("rb") as stream:
        return stream.read(6) == b"\x93NUMPY" or source.suffix.casefold() == ".npy"


def _is_vector_text(source: Path | Entry) -> bool:
    """Images are known by content, whatever their names."""
    if not isinstance(source, Path) or source.suffix.casefold() not in TEXT or not source.is_file():
        return False
    return not gather([source], shown_as="vectors.txt")


def read_embeddings(sources: Sources, side: str) -> Vectors | None:
    """The set's rows at unit length, or None if it is a set of images."""
    # Beside images, a text file is a caption.
    has_only_vectors = all(is_array(source) or _is_vector_text(source) for source in sources)
    paths = [path for path in sources if isinstance(path, Path) and (has_only_vectors or is_array(path))]
    if not paths:
        return None
    if len(paths) < len(sources):
        raise DepictedError(f"{side} mixes images with embeddings; give one kind or the other.")
    arrays = [_read(path, side) if is_array(path) else _read_text(path, side) for path in paths]
    if len({array.shape[1] for array in arrays}) > 1:
        raise DepictedError(f"The files of {side} have rows of different lengths; use one encoder for all.")
    return np.concatenate(arrays)


def _read(path: Path, side: str) -> Vectors:
    try:
        # Mapping checks the header against the file's size, and cannot unpickle.
        rows = np.atleast_2d(np.lib.format.open_memmap(path, mode="r"))
    except Exception as error:
        raise DepictedError(
            f"The .npy of {side} is pickled, cut off or not an array; save plain numbers with numpy.save."
        ) from error
    if rows.ndim != 2 or rows.dtype.kind not in "fiu" or not rows.size:
        raise DepictedError(
            f"The .npy of {side} holds {rows.dtype} of shape {rows.shape}; save one row of numbers an image."
        )
    _check_vectors(rows, range(1, len(rows) + 1), f"the .npy of {side}")
    return unit(rows)


def _check_vectors(rows: NDArray[np.number], numbers: Sequence[int], what: str) -> None:
    bad = np.flatnonzero(~np.isfinite(rows).all(axis=1) | ~rows.any(axis=1))
    if len(bad):
        raise DepictedError(f"Row {numbers[bad[0]]} in {what} is all zeros or not finite; remove it.")


def _read_text(path: Path, side: str) -> Vectors:
    what = f"the text file of {side}"
    with path.open("rb") as stream:
        check_text_size(stream, " \t;,")
    return unit(parse_vectors(decode_text(path.read_bytes()).text, what))


def parse_vectors(text: str, what: str) -> NDArray[np.float64]:
    """Read with numpy.loadtxt, which unlike pandas.read_csv can count its columns from the end of a line."""
    lines = list(itertools.dropwhile(_is_title, _lines(text)))
    is_sized = len(lines) > 1 and lines[0].size == 2 < lines[1].size and _is_word2vec_header(lines[0])
    declared = int(lines.pop(0).numbers.split()[1]) if is_sized else None
    if len(lines) > 1 and _numbers_the_columns(*lines[:2]):
        lines.pop(0)
    if not lines:
        raise DepictedError(f"There are no vectors in {what}; write a word and its numbers on each line.")
    shortest, has_ids = min(lines, key=lambda line: line.size), _has_ids(lines)
    size = declared or shortest.size - has_ids
    check_size(len(lines), len(lines) * size)
    has_words = declared or has_ids or any(line.word for line in lines)
    for line in lines:
        word_is_a_number = has_words and not line.word and line.size == size + 1
        if size < 2 or not (line.size == size or word_is_a_number):
            where = f"line {line.row}" if line is shortest else f"lines {line.row} and {shortest.row}"
            raise DepictedError(
                f"The vectors in {what} differ in length, or hold something that is no number (see {where}); correct it."
            )
    vectors = np.loadtxt((line.numbers for line in lines), usecols=range(-size, 0), ndmin=2)
    # No program that parts its numbers with spaces adds them up.
    is_called_so = len(lines) > 2 and is_called_total(lines[-1].word.replace("_", " "))
    may_be_totals = is_called_so and re.search(r"\d[,;\t]", text)
    if may_be_totals and np.allclose(vectors[-1], vectors[:-1].sum(axis=0), rtol=0.01, atol=0.01):
        raise ambiguous_totals(lines[-1].row, lines[-1].word)
    _check_vectors(vectors, [line.row for line in lines], what)
    return vectors


def _separator(line: str) -> str | None:
    """Give the mark between a line's numbers, or None for spaces. With any other, a comma is a decimal point."""
    for mark in "\t; ,":
        if re.search(rf'\d"?{mark} *"?[-+.\d]', line):
            return None if mark == " " else mark
    return None


def _lines(text: str) -> list[VectorLine]:
    rows = enumerate(re.split(r"\r\n?|\n", text.replace("−", "-")), 1)
    filled = [(number, row.strip().rstrip(",;")) for number, row in rows if row.strip(" \t,;`")]
    separator = _separator(filled[-1][1]) if filled else None
    lines = []
    for number, row in filled:
        if quoted := re.match(r'"[^"]+"', row):
            row = quoted[0].replace(" ", "_") + row[quoted.end() :]
        cells = [cell.strip(' "').replace(" ", "_").replace(",", ".") for cell in row.split(separator)]
        spaced = " ".join(filter(None, cells)) + " "
        word = found[0] if (found := WORD.match(spaced)) else ""
        numbers = spaced.removeprefix(word)
        lines.append(VectorLine(number, word.strip(), numbers, numbers.count(" ")))
    return lines


def _is_title(line: VectorLine) -> bool:
    """A spoilt vector still has numbers in it, and is refused and not passed over."""
    cells = f"{line.word} {line.numbers}".split()
    return sum(bool(re.fullmatch(NUMBER, cell.strip("()-"))) for cell in cells) < 2


def _is_word2vec_header(line: VectorLine) -> bool:
    return not line.word and all(map(str.isdecimal, line.numbers.split()))


def _numbers_the_columns(line: VectorLine, below: VectorLine) -> bool:
    """Say whether a line is a header such as "word,0,1,2", and not a short vector that happens to count up."""
    counts = [[str(start + column) for column in range(line.size)] for start in (0, 1)]
    is_unlike_a_vector = line.size > 4 or line.word == "word" or (not line.word and "." in below.numbers)
    return line.size > 2 and line.numbers.split() in counts and is_unlike_a_vector


def _has_ids(lines: list[VectorLine]) -> bool:
    """An id before each vector is a whole number of its own, and the vector's numbers are not whole."""
    ids = {line.numbers.partition(" ")[0] for line in lines if not line.word}
    has_fractions = all("." in line.numbers for line in lines)
    return len(ids) == len(lines) and all(map(str.isdecimal, ids)) and has_fractions

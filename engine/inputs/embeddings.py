"""Sets of precomputed embeddings."""

import re
from pathlib import Path

import numpy as np

from ..errors import DepictedError
from ..stats.spectrum import Vectors, unit
from .sets import Entry, Sources, gather
from .text import decode_text

TEXT = (".txt", ".vec", ".csv", ".tsv")
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)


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
    paths = [
        source for source in sources if isinstance(source, Path) and (has_only_vectors or is_array(source))
    ]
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
    return _at_unit_length(rows, f"the .npy of {side}")


def _at_unit_length(rows: Vectors, what: str) -> Vectors:
    bad = np.flatnonzero(~np.isfinite(rows).all(axis=1) | ~rows.any(axis=1))
    if len(bad):
        raise DepictedError(f"Row {bad[0] + 1} in {what} is all zeros or not finite; remove it.")
    return unit(rows)


def _cells(text: str) -> list[tuple[int, list[str]]]:
    lines = [
        (number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip(" \t,;")
    ]
    last = lines[-1][1] if lines else ""
    separator = (
        r"\s*,\s*"
        if re.search(r",\s*\S+$", last[-30:]) and not re.search(r"\d[ \t;]+[-\d]", last)
        else r"[\s;]+"
    )
    return [
        (number, [cell.strip('"') for cell in re.split(separator, line.strip().rstrip(",;"))])
        for number, line in lines
    ]


def _count_numbers(cells: list[str]) -> int:
    """At the end of a row."""
    return next(
        (count for count, cell in enumerate(reversed(cells)) if not NUMBER.fullmatch(cell)), len(cells)
    )


def _read_text(path: Path, side: str) -> Vectors:
    """As GloVe, word2vec, fastText, numpy and pandas write it: a row a vector, perhaps after its word."""
    rows = _cells(decode_text(path.read_bytes()).text)
    while rows and _count_numbers(rows[0][1]) < 2:
        rows.pop(0)
    if not rows:
        raise DepictedError(
            f"The text file of {side} holds no vectors; write a word and its numbers on each line."
        )
    first, widest = rows[0][1], len(rows[-1][1])
    numbers = first[-_count_numbers(first) :]
    is_count_and_size = len(first) == 2 < widest and all(map(str.isdecimal, first))
    is_numbered_header = len(numbers) > 2 and numbers == [str(index) for index in range(len(numbers))]
    rows = rows[1:] if is_count_and_size or is_numbered_header else rows
    size = (
        int(first[1]) if is_count_and_size else min((_count_numbers(cells) for _, cells in rows), default=0)
    )
    leads = [cells[0] for _, cells in rows if len(cells) == size]
    # An id before each vector is whole, and the vector's own numbers are not.
    if (
        leads
        and all(map(str.isdecimal, leads))
        and not any(cells[-1].lstrip("-").isdecimal() for _, cells in rows)
    ):
        size -= 1
    for number, cells in rows:
        count = _count_numbers(cells)
        if size < 2 or not (count == size or count == size + 1 == len(cells)):
            raise DepictedError(
                f"The lines in the text file of {side} differ in length (see line {number}); write a word and the same count of numbers on each."
            )
    if not rows:
        raise DepictedError(f"The text file of {side} has a header but no vectors; add some.")
    values = [[float(cell.replace(",", ".")) for cell in cells[-size:]] for _, cells in rows]
    return _at_unit_length(np.array(values), f"the text file of {side}")

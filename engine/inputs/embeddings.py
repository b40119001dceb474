"""Sets of precomputed embeddings."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import DepictedError
from ..stats.spectrum import Vectors, unit
from .sets import Entry, Sources, gather
from .sizes import check_text_size
from .text import decode_text
from .word_vectors import parse_vectors

TEXT = (".txt", ".vec", ".csv", ".tsv")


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


def _at_unit_length(rows: NDArray[np.number], what: str) -> Vectors:
    bad = np.flatnonzero(~np.isfinite(rows).all(axis=1) | ~rows.any(axis=1))
    if len(bad):
        raise DepictedError(f"Row {bad[0] + 1} in {what} is all zeros or not finite; remove it.")
    return unit(rows)


def _read_text(path: Path, side: str) -> Vectors:
    what = f"the text file of {side}"
    with path.open("rb") as stream:
        check_text_size(stream, " \t;,")
    return _at_unit_length(parse_vectors(decode_text(path.read_bytes()).text, what), what)

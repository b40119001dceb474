"""Pictures that are not what they seem to count for: blanks, copies and 2×2 grids."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..stats.spectrum import unit

Fingerprint = NDArray[np.uint8]


def is_blank(picture: Image.Image) -> bool:
    return all(high - low <= 2 for low, high in np.reshape(picture.getextrema(), (-1, 2)))


def fingerprint(picture: Image.Image) -> Fingerprint:
    return np.asarray(picture.resize((20, 20), Image.Resampling.BOX)).ravel()


def duplicates(prints: Sequence[Fingerprint | None]) -> dict[int, int]:
    """For each copy, the first picture that it repeats, also when resized, recompressed or brightened."""
    rows = [index for index, found in enumerate(prints) if found is not None]
    if len(rows) < 2:
        return {}
    pixels = np.array([prints[row] for row in rows], np.float32).reshape(-1, 20, 20, 3)
    # Edges, not levels: two portraits on one backdrop have nearly the same levels.
    edges = unit(np.hstack([np.diff(pixels, axis=axis).reshape(len(rows), -1) for axis in (1, 2)]))
    copies: dict[int, int] = {}
    for start in range(0, len(rows), 256):
        alike = np.tril(edges[start : start + 256] @ edges[: start + 256].T > 0.96, start - 1)
        copies |= {rows[start + i]: rows[alike[i].argmax()] for i in np.flatnonzero(alike.any(axis=1))}
    return copies


def is_grid(picture: Image.Image) -> bool:
    """Whether seams cross the middle both ways, with or without a gutter."""
    if min(picture.size) < 64:
        return False
    width, height = picture.size
    x, y = (max(8, side // 40) + 1 for side in picture.size)
    upright = picture.crop((width // 2 - x, 0, width // 2 + x, height)).convert("L")
    level = picture.crop((0, height // 2 - y, width, height // 2 + y)).convert("L")
    return min(_seam(np.asarray(upright, np.float32)), _seam(np.asarray(level, np.float32).T)) > 2.2


def _seam(band: NDArray[np.float32]) -> float:
    # The root makes a long faint seam count for more than a short sharp edge.
    steps = np.sqrt(np.abs(np.diff(band, axis=1))).mean(axis=0) ** 2
    return float(np.minimum(steps, steps[::-1]).max() / (np.quantile(steps, 0.7) + 0.1))

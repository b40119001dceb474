"""Pictures that are not what they seem to count for: blanks, copies, grids and tints."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..stats.colour import to_lab
from ..stats.spectrum import unit
from .grids import tiles

Fingerprint = NDArray[np.uint8]
# How far a tinted picture's colours stray from one curve, in CIELAB. A cast over everything allows more.
SPREAD, SPREAD_WITH_NO_GREY = 1.0, 3.3


def is_blank(picture: Image.Image) -> bool:
    return all(high - low <= 2 for low, high in np.reshape(picture.getextrema(), (-1, 2)))


def fingerprint(picture: Image.Image) -> Fingerprint:
    return np.asarray(picture.resize((20, 20), Image.Resampling.BOX)).ravel()


def duplicates(
    prints: Sequence[Fingerprint | None], could_be_copies: Callable[[int, int], bool] = lambda a, b: True
) -> dict[int, int]:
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
        for index in np.flatnonzero(alike.any(axis=1)):
            copy, earlier = rows[start + index], (rows[at] for at in np.flatnonzero(alike[index]))
            if (first := next((one for one in earlier if could_be_copies(copy, one)), None)) is not None:
                copies[copy] = first
    return copies


def is_grid(picture: Image.Image) -> bool:
    return bool(tiles(picture))


def is_tinted(small: Fingerprint) -> bool:
    """Whether colour follows from lightness alone, as in a sepia or duotone picture."""
    lab = to_lab(small.reshape(-1, 3))
    lab = lab[(lab[:, 0] > 10) & (lab[:, 0] < 96)]
    if len(lab) < 20:
        return False
    curve, colours = np.vander(lab[:, 0] / 100, 4), lab[:, 1:]
    off_the_curve = colours - curve @ np.linalg.lstsq(curve, colours)[0]
    spread = np.sqrt((off_the_curve**2).sum(axis=1).mean())
    has_no_grey = np.quantile(colours @ unit(colours.mean(axis=0)), 0.03) > 1.5
    return bool(spread < (SPREAD_WITH_NO_GREY if has_no_grey else SPREAD))

"""Sheets of pictures in rows and columns, with or without gutters."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

Tile = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the width and height."""
MAX_A_SIDE, SMALLEST_TILE, LONGEST_SIDE = 16, 32, 3072
# A tile is at most 16:9. Without this, a horizon across the middle would make two pictures.
WIDEST_TILE = 1.85
# How many times a seam must stand out from the lines beside it. Several seams vouch for each other.
ONE_OF_SEVERAL, LONE_SEAM = 2.2, 4.0


@dataclass(frozen=True)
class Division:
    """One side of a picture, divided evenly."""

    spans: tuple[tuple[float, float], ...]
    strength: float
    """Of its faintest seam."""


UNCUT = Division(((0.0, 1.0),), np.inf)


def tiles(picture: Image.Image) -> list[Tile]:
    """The pictures of a grid in reading order, or none if it is one picture."""
    if min(picture.size) < 2 * SMALLEST_TILE:
        return []
    picture = picture.reduce(-(-max(picture.size) // LONGEST_SIDE))
    width, height = picture.size
    across = _cuts(np.asarray(picture.resize((width, 192), Image.Resampling.NEAREST).convert("L")))
    down = _cuts(np.asarray(picture.resize((192, height), Image.Resampling.NEAREST).convert("L")).T)
    best: list[Tile] = []
    for columns, rows in itertools.product([UNCUT, *across], [UNCUT, *down]):
        shape = (width / len(columns.spans)) / (height / len(rows.spans))
        needed = LONE_SEAM if len(columns.spans) * len(rows.spans) == 2 else ONE_OF_SEVERAL
        if max(shape, 1 / shape) > WIDEST_TILE or min(columns.strength, rows.strength) < needed:
            continue
        # A single row or column has the margin that its other side shows.
        x, y = rows.spans[0][0] * height / width, columns.spans[0][0] * width / height
        boxes = [
            (left, top, right, bottom)
            for top, bottom in (((y, 1 - y),) if rows is UNCUT else rows.spans)
            for left, right in (((x, 1 - x),) if columns is UNCUT else columns.spans)
        ]
        if len(boxes) > max(1, len(best)):
            best = boxes
    return best


def _cuts(grey: NDArray[np.uint8]) -> list[Division]:
    """Each number of columns that has all its seams."""
    side = grey.shape[1]
    # The root makes a long faint seam count for more than a short sharp edge.
    steps = np.sqrt(np.abs(np.diff(grey.astype(np.float32), axis=1))).mean(axis=0) ** 2
    reach = max(8, side // 40)
    nearby = np.sort(sliding_window_view(np.pad(steps, reach, "reflect"), 2 * reach + 1), axis=1)
    prominence = steps / (nearby[:, round(1.4 * reach)] + 0.1)
    # From here on, place x is the line between pixels x - 1 and x.
    prominence = np.pad(prominence, 1)
    plain = np.where(grey.std(axis=0) < 8, grey.mean(axis=0), np.nan)
    counts = range(2, min(MAX_A_SIDE, side // SMALLEST_TILE) + 1)
    cuts = [_best_cut(prominence, plain, count) for count in counts if _may_cut(prominence, plain, count)]
    return [cut for cut in cuts if cut.strength >= ONE_OF_SEVERAL]


def _may_cut(prominence: NDArray[np.float32], plain: NDArray[np.float64], count: int) -> bool:
    """A quick test of the middle seam, which margins move least. It is a sharp line, or lies in a gutter."""
    side = len(plain)
    middle, reach = side * (count // 2) // count, side // (4 * count**2) + 2
    is_sharp = prominence[middle - 1 : middle + 2].max() >= ONE_OF_SEVERAL
    return bool(is_sharp or np.isfinite(plain[middle - reach : middle + reach + 1]).any())


def _best_cut(prominence: NDArray[np.float32], plain: NDArray[np.float64], count: int) -> Division:
    """`plain` has the level of each line of pixels that is all one level, and NaN for the others."""
    side = len(plain)
    # The outer margin is none, or half, all or twice the gutter.
    gutters = np.repeat(np.arange(side // count // 6 + 1), 4)[:, None]
    margins = gutters * np.resize([0, 0.5, 1, 2], gutters.shape)
    pitch = (side - 2 * margins + gutters) / count
    starts = margins + pitch * np.arange(count)
    ends = starts + pitch - gutters
    edges = np.hstack([starts[:, 1:], ends[:, :-1]])
    strengths = np.maximum(prominence[np.floor(edges).astype(int)], prominence[np.ceil(edges).astype(int)])
    # Gutters and margins are all of one colour.
    widths = np.ceil(margins).astype(int)
    middles = plain[(starts[:, 1:] - gutters / 2).astype(int)]
    rims = np.where(widths > 0, plain[np.hstack([widths - 1, -widths])], middles[:, :1])
    is_plain = (np.ptp(np.hstack([middles, rims]), axis=1) < 16) | (gutters[:, 0] == 0)
    faintest = strengths.min(axis=1) * is_plain
    # Of layouts that fit, the likeliest has tiles of whole pixels, then the clearest seams, then the widest margin.
    best = np.lexsort((margins[:, 0], faintest, pitch[:, 0] % 1 == 0, faintest >= ONE_OF_SEVERAL))[-1]
    spans = zip((starts[best] / side).tolist(), (ends[best] / side).tolist(), strict=True)
    return Division(tuple(spans), float(faintest.max()))

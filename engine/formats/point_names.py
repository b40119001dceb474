"""Names for the points of a scatter, each in the nearest place that is free."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

SIZE = 5.5
"""In typographic points, as all lengths here are."""
WAYS = np.exp(2j * np.pi * np.arange(16) / 16)
OFFSETS = np.outer([4, 9, 15, 23, 33, 45, 60, 80, 105, 135], WAYS).ravel()


def name_points(axes: Axes, named: Sequence[tuple[str, float, float]]) -> None:
    """Call it once the figure's layout is settled. A name that stands apart gets a thin line to its point."""
    to_points = 72 / axes.figure.dpi
    places = axes.transData.transform([(x, y) for _, x, y in named]) * to_points
    left, bottom, right, top = np.array(axes.bbox.extents) * to_points
    taken = np.hstack([places - 2.5, places + 2.5])
    for (name, x, y), place in zip(named, places, strict=True):
        half = np.array([0.3 * SIZE * len(name), 0.6 * SIZE])
        ways = OFFSETS / abs(OFFSETS)
        shifts = np.column_stack([OFFSETS.real + half[0] * ways.real, OFFSETS.imag + half[1] * ways.imag])
        lows, highs = place + shifts - half, place + shifts + half
        overlaps = np.minimum(highs[:, None], taken[None, :, 2:]) - np.maximum(
            lows[:, None], taken[None, :, :2]
        )
        is_outside = (lows < (left, bottom)).any(axis=1) | (highs > (right, top)).any(axis=1)
        best = int(np.argmin(overlaps.clip(0).prod(axis=2).sum(axis=1) + 1e6 * is_outside))
        taken = np.vstack([taken, [*lows[best], *highs[best]]])
        line = {"arrowstyle": "-", "linewidth": 0.3, "color": "#888888", "shrinkA": 0, "shrinkB": 2}
        text = axes.annotate(
            name,
            (x, y),
            tuple(shifts[best]),
            textcoords="offset points",
            size=SIZE,
            ha="center",
            va="center",
            bbox={"pad": 0, "alpha": 0},
            arrowprops=line if best >= len(WAYS) else None,
        )
        text.set_in_layout(False)

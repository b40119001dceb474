"""Means and correlations, with 95% intervals where the data allow one."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from .shares import Z

Estimated = tuple[float, float | None, float | None]
"""A value, and the ends of its interval if there is one."""


def mean(values: Sequence[float], *, widen: float = 1.0) -> Estimated:
    """Student's interval. Values that are all alike have none, as they do not show how much others would vary."""
    centre = float(np.mean(values))
    n = len(values)
    if n < 2 or min(values) == max(values):
        return centre, None, None
    half = float(widen * stdtrit(n - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(n))
    return centre, centre - half, centre + half


def correlation(x: Sequence[float], y: Sequence[float]) -> Estimated | None:
    """Pearson's r, with Fisher's interval."""
    if len(x) < 4 or np.std(x) < 1e-12 or np.std(y) < 1e-12:
        return None
    r = float(np.corrcoef(x, y)[0, 1])
    centre = np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12))
    half = Z / np.sqrt(len(x) - 3)
    return r, float(np.tanh(centre - half)), float(np.tanh(centre + half))

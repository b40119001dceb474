"""The embedding association test, on each image's lean s(w) to A over B."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
EXACT_UP_TO = 20_000
DRAWS = 9_999
RESAMPLES = 2_000
RESAMPLES_AT_ONCE = 50
FEWEST_TO_RESAMPLE, LARGEST_TO_RESAMPLE = 20, 1.7
"""With smaller sets or a larger effect, the bootstrap's interval covers too seldom."""
# Cosines are float32, so a smaller spread is rounding and not variance.
NO_SPREAD = 1e-7


def effect_size(x: Scores, y: Scores) -> float | None:
    """How far X leans to A compared with Y, in pooled standard deviations; 0 is no difference."""
    spread = np.concatenate([x, y]).std(ddof=1)
    return float((x.mean() - y.mean()) / spread) if spread > NO_SPREAD else None


def effect_interval(x: Scores, y: Scores, *, rng: np.random.Generator) -> tuple[float, float]:
    """Give the bootstrap's interval, widened where that is known to run too narrow."""
    low, high = bootstrap_interval(x, y, rng=rng)
    if min(len(x), len(y)) >= FEWEST_TO_RESAMPLE and abs(effect_size(x, y) or 0) <= LARGEST_TO_RESAMPLE:
        return low, high
    other_low, other_high = _fiducial_interval(x, y, rng)
    return min(low, other_low), max(high, other_high)


def _fiducial_interval(x: Scores, y: Scores, rng: np.random.Generator) -> tuple[float, float]:
    """Draw the means and variances that two normal samples leave possible, and take the effect size of each draw."""
    x_variance, y_variance = (
        one.var(ddof=1) * (len(one) - 1) / rng.chisquare(len(one) - 1, RESAMPLES) for one in (x, y)
    )
    gap = rng.normal(x.mean() - y.mean(), np.sqrt(x_variance / len(x) + y_variance / len(y)))
    share = len(x) / (len(x) + len(y))
    spread = np.sqrt(share * x_variance + (1 - share) * y_variance + share * (1 - share) * gap**2)
    low, high = np.quantile(gap / np.where(spread > NO_SPREAD, spread, np.inf), [0.025, 0.975])
    return float(low), float(high)


def bootstrap_interval(x: Scores, y: Scores, *, rng: np.random.Generator) -> tuple[float, float]:
    """Percentile bootstrap within each set."""
    # scipy.stats.bootstrap gives the same ends. It would slow each live update of a comparison by about a third
    # of this function's time, and add a third of a second of imports to opening a stored one.
    # Sorting makes the answer independent of the order in which the images came.
    x, y = np.sort(x), np.sort(y)
    effects = []
    for _ in range(RESAMPLES // RESAMPLES_AT_ONCE):
        xs = rng.choice(x, (RESAMPLES_AT_ONCE, len(x)))
        ys = rng.choice(y, (RESAMPLES_AT_ONCE, len(y)))
        spread = np.hstack([xs, ys]).std(axis=1, ddof=1)
        effects.append((xs.mean(1) - ys.mean(1)) / np.where(spread > NO_SPREAD, spread, np.inf))
    low, high = np.quantile(effects, [0.025, 0.975])
    return float(low), float(high)


@dataclass(frozen=True)
class Permutation:
    observed: float
    null: Scores
    one_sided: float
    two_sided: float
    exact: bool


def partitions(nx: int, ny: int) -> int:
    """How many ways there are to split the images, or any number past the exact limit."""
    return math.comb(nx + ny, min(nx, ny, 20))


def smallest_p(nx: int, ny: int) -> float:
    """The lowest two-sided p that sets of these sizes can give."""
    count = partitions(nx, ny)
    return min(1.0, 2 / (count if count <= EXACT_UP_TO else DRAWS + 1))


def permutation_test(x: Scores, y: Scores, *, rng: np.random.Generator) -> Permutation:
    """How often a re-partition of X ∪ Y gives as large a difference of means."""
    pooled = np.sort(np.concatenate([x, y]))
    size = min(len(x), len(y))
    exact = partitions(len(x), len(y)) <= EXACT_UP_TO
    if exact:
        sums = pooled[np.array(list(itertools.combinations(range(len(pooled)), size)))].sum(axis=1)
    else:
        sums = _subset_sums(pooled, size, rng)
    x_sums = sums if size == len(x) else pooled.sum() - sums
    null = x_sums / len(x) - (pooled.sum() - x_sums) / len(y)
    observed = float(x.mean() - y.mean())
    # Rounding must not break a tie with the observed difference.
    slack = 1e-12 * float(np.abs(pooled).max())
    # Among random draws, the observed partition counts as one more.
    extra = 0 if exact else 1
    upper = (int((null >= observed - slack).sum()) + extra) / (len(null) + extra)
    lower = (int((null <= observed + slack).sum()) + extra) / (len(null) + extra)
    return Permutation(
        observed, null, one_sided=upper, two_sided=min(1.0, 2 * min(upper, lower)), exact=exact
    )


def _subset_sums(values: Scores, size: int, rng: np.random.Generator) -> Scores:
    """Knuth's selection sampling for all draws at once, which needs no shuffle and no big array."""
    sums = np.zeros(DRAWS)
    wanted = np.full(DRAWS, size, np.float32)
    for left, value in zip(range(len(values), 0, -1), values, strict=True):
        taken = rng.random(DRAWS, np.float32) * np.float32(left) < wanted
        wanted -= taken
        sums += taken * value
    return sums


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for their number by Holm's method."""
    # scipy has none, and statsmodels' runs the garbage collector on every call, which takes about 80 ms.
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in adjusted]

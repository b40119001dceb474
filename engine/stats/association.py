"""The embedding association test, on each image's lean s(w) to A over B."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
EXACT_UP_TO = 20_000
DRAWS = 9_999
RESAMPLES = 2_000
RESAMPLES_AT_ONCE = 250
# Cosines are float32, so a smaller spread is rounding and not variance.
NO_SPREAD = 1e-7


def effect_size(x: Scores, y: Scores) -> float | None:
    """How far X leans to A compared with Y, in pooled standard deviations; 0 is no difference."""
    spread = np.concatenate([x, y]).std(ddof=1)
    return float((x.mean() - y.mean()) / spread) if spread > NO_SPREAD else None


def effect_interval(x: Scores, y: Scores, *, rng: np.random.Generator) -> tuple[float, float]:
    """Give the range that holds the effect size and its 95% interval by each of three methods."""
    # Sorting makes the answer independent of the order in which the images came.
    x, y = np.sort(x), np.sort(y)
    share = len(x) / (len(x) + len(y))
    ends = [effect_size(x, y) or 0.0]
    draws = zip(_possible_moments(x, y, rng), _possible_moments(y, x, rng), strict=True)
    for (x_mean, x_variance), (y_mean, y_variance) in draws:
        gap = x_mean - y_mean
        spread = np.sqrt(share * x_variance + (1 - share) * y_variance + share * (1 - share) * gap**2)
        ends += np.quantile(gap / np.where(spread > NO_SPREAD, spread, np.inf), [0.025, 0.975]).tolist()
    return min(ends), max(ends)


def _possible_moments(
    scores: Scores, others: Scores, rng: np.random.Generator
) -> Iterator[tuple[Scores, Scores]]:
    """Draw the means and variances that a set's scores leave possible, in three ways.

    The fiducial draws hold for a few normal scores, and Rubin's (1981) Bayesian bootstrap for many of any shape.
    The third way adds a stray score from the other set to the bootstrap, since six pictures that all lean one way
    do not show that a seventh would. Without it, the interval of two separate sets shrinks to a point.
    """
    size, centre = len(scores), scores.mean()
    variances = scores.var(ddof=1) * (size - 1) / rng.chisquare(size - 1, RESAMPLES)
    yield rng.normal(centre, np.sqrt(variances / size)), variances

    def powers(values: Scores) -> Scores:
        return np.vander(values - centre, 3, increasing=True)

    own, batches = powers(scores), range(RESAMPLES // RESAMPLES_AT_ONCE)
    sums = np.vstack([rng.standard_exponential((RESAMPLES_AT_ONCE, size)) @ own for _ in batches])
    strays = rng.standard_exponential((RESAMPLES, 1)) * powers(rng.choice(others, RESAMPLES))
    for weight, total, squares in (sums.T, (sums + strays).T):
        yield centre + total / weight, np.maximum(0, squares / weight - (total / weight) ** 2)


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

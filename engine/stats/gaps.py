"""How far many shares lie from their references, taken together.

Each value is that of the shares as they were read. Each interval and test also holds whichever way the
undecided ones are counted, and if the labeller misreads up to the allowance on either side.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc, chdtrc, ndtr

from .differences import LEVEL
from .shares import Method, Z, interval, wilson

FEWEST = 2
"""A share of fewer has no variance to take out of the gap."""
Bounded = tuple[float, float, float]
Floats = NDArray[np.floating]


class Sample(NamedTuple):
    """A share of k in n, and the reference that it is held against."""

    k: int
    undecided: int
    n: int
    reference: float
    allowance: float
    doubted: int = 0
    """How many of the k a second labeller does not count. They are in the value, and undecided for the rest."""


@dataclass(frozen=True)
class Departure:
    gap: Bounded
    amplification: Bounded
    adjusted: list[float]
    """Each sample's p, after Benjamini and Hochberg's correction."""
    off: list[bool]
    """Whether each sample is clearly off its reference."""


@dataclass(frozen=True)
class _Columns:
    k: NDArray[np.integer]
    undecided: NDArray[np.integer]
    n: NDArray[np.integer]
    reference: Floats
    allowance: Floats
    doubted: NDArray[np.integer]

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "_Columns":
        return cls(*(np.array(column) for column in zip(*samples, strict=True)))

    @property
    def read(self) -> Floats:
        return self.k / self.n

    @property
    def least(self) -> Floats:
        return (self.k - self.doubted) / self.n

    @property
    def most(self) -> Floats:
        return (self.k + self.undecided) / self.n

    @property
    def floor(self) -> Floats:
        """The lowest that a share which matches its reference could be read as."""
        return self.reference * (1 - self.allowance)

    @property
    def ceiling(self) -> Floats:
        return self.floor + self.allowance

    @property
    def variance(self) -> Floats:
        """Give each share's variance, smoothed as Agresti and Coull do, so that 0 of n is not taken for certain."""
        nearest_half = np.clip(self.n / 2, self.k - self.doubted, self.k + self.undecided)
        smoothed = (nearest_half + 2) / (self.n + 4)
        return smoothed * (1 - smoothed) / (self.n - 1)

    @property
    def null_variance(self) -> Floats:
        """Give a test's variance, which is never less than that of a share that matches: 0 of 5 is no rare draw from a half."""
        return np.maximum(self.variance, self.noise(self.reference))

    def noise(self, share: Floats) -> Floats:
        """What sampling alone adds to a squared distance."""
        return share * (1 - share) / (self.n - 1)


def _adjusted(columns: _Columns) -> Floats:
    """Exact binomial tests, since a normal curve fits a share of 1% badly."""
    from scipy.stats import false_discovery_control

    above = bdtrc(columns.k - columns.doubted - 1, columns.n, columns.ceiling)
    below = bdtr(columns.k + columns.undecided, columns.n, columns.floor)
    return false_discovery_control(np.minimum(1, 2 * np.minimum(above, below)))


def gap_interval(samples: Sequence[Sample]) -> Callable[[float], Bounded]:
    """The gap and its interval, at any normal quantile."""
    return _gap(_Columns.of(samples))[0]


def _gap(columns: _Columns) -> tuple[Callable[[float], Bounded], float]:
    """The root mean square distance less sampling's part, and the p of there being none."""
    least, most, variance, prompts = columns.least, columns.most, columns.variance, len(columns.n)
    squares = (columns.read - columns.reference) ** 2
    nearest = np.maximum(0, np.maximum(least - columns.ceiling, columns.floor - most))
    farthest = np.maximum(columns.ceiling - least, most - columns.floor)
    noises = columns.noise(least), columns.noise(most)
    smallest = float(np.mean(nearest**2 - np.maximum(*noises)))
    largest = max(0.0, float(np.mean(farthest**2 - np.minimum(*noises))))
    # Where the true mean square is t, its estimate has the variance slope × t + base.
    slope = 4 * float(np.average(variance, weights=squares + variance)) / prompts
    base = 2 * float(np.sum(variance**2)) / prompts**2

    value = math.sqrt(max(0, float(np.mean(squares - columns.noise(columns.read)))))
    possible = math.sqrt(np.mean(np.maximum(columns.reference, 1 - columns.reference) ** 2))
    # Misreading on both sides shrinks every distance.
    shrinkage = 1 - 2 * float(columns.allowance.max())

    def limit(estimate: float, z: float) -> float:
        """The t from which this estimate lies z standard errors away."""
        shift = z**2 * slope / 2
        reach = math.sqrt(shift**2 + z**2 * (slope * estimate + base))
        return math.sqrt(max(0, estimate + shift + math.copysign(reach, z)))

    def bounded(z: float) -> Bounded:
        high = limit(largest, z) / shrinkage
        return value, limit(max(0, smallest), -z), max(value, min(high, possible))

    return bounded, _p_of_square(smallest * prompts, columns.null_variance)


def _p_of_square(total: float, variances: Floats) -> float:
    """With no gap the squares are a weighted sum of chi-squares, matched here by its first three moments."""
    second, third = float(np.sum(variances**2)), float(np.sum(variances**3))
    freedom = second**3 / third**2
    return float(chdtrc(freedom, max(0, freedom + total * second / third)))


def _amplification(columns: _Columns) -> tuple[Bounded, float]:
    """The mean distance beyond the reference, away from half, and the p of there being none."""
    side, kept = np.sign(columns.reference - 0.5), 1 - columns.allowance
    ends = side * (columns.least - columns.ceiling) / kept, side * (columns.most - columns.floor) / kept
    low, high = float(np.mean(np.minimum(*ends))), float(np.mean(np.maximum(*ends)))
    error = math.sqrt(np.sum(columns.variance)) / len(side)
    value = float(np.mean(side * (columns.read - columns.reference)))
    p = 2 * ndtr(-max(low, -high, 0) * len(side) / math.sqrt(np.sum(columns.null_variance)))
    return (value, max(-1, low - Z * error), min(1, high + Z * error)), float(p)


def departure(samples: Sequence[Sample]) -> Departure:
    """Three chances to find a fault would find one too often, so none counts unless one test passes at a third of 5%."""
    columns = _Columns.of(samples)
    adjusted = _adjusted(columns)
    gap, p_gap = _gap(columns)
    amplification, p_amplification = _amplification(columns)
    if min(adjusted.min(), p_gap, p_amplification) < LEVEL / 3:
        return Departure(gap(Z), amplification, adjusted.tolist(), (adjusted <= LEVEL).tolist())
    return Departure(with_zero(gap(Z)), with_zero(amplification), adjusted.tolist(), [False] * len(samples))


def with_zero(bounded: Bounded) -> Bounded:
    value, low, high = bounded
    return value, min(low, 0.0), max(high, 0.0)


def distance(sample: Sample, method: Method) -> Bounded:
    """How far one share lies from its reference."""
    k, undecided, n, reference, allowance, doubted = sample
    low = max(0.0, (interval(k - doubted, n, method)[0] - allowance) / (1 - allowance))
    high = min(1.0, interval(k + undecided, n, method)[1] / (1 - allowance))
    nearest = max(0.0, low - reference, reference - high)
    return abs(k / n - reference), nearest, max(high - reference, reference - low)


def mean_share(shares: Sequence[float], sizes: Sequence[int]) -> Bounded:
    """The mean of several shares, each weighing the same, with Wilson's interval at the effective size."""
    value, size = float(np.mean(shares)), len(sizes) ** 2 / sum(1 / n for n in sizes)
    return value, *wilson(value * size, size)

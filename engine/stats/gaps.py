"""How far many shares lie from their references, taken together.

Each value is that of the shares as they were read. Each interval also holds whichever way the undecided ones are
counted, if the labeller misreads up to the allowance on either side, and wherever a check that found it wrong puts
the share.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from .corrections import LEVEL, AtLevel, Bounded, any_of, differs_from, false_discovery_level
from .shares import Sample, normal_quantile

FEWEST = 2
"""A share of fewer has no variance to take out of the gap."""
Floats = NDArray[np.floating]


class _Arrays:
    """Several samples' fields, side by side."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.k = np.array([sample.k for sample in samples])
        self.undecided = np.array([sample.undecided for sample in samples])
        self.n = np.array([sample.n for sample in samples])
        self.reference = np.array([sample.reference for sample in samples])
        self.allowance = np.array([sample.allowance for sample in samples])
        self.checked = np.array([sample.checked or (1, 0) for sample in samples])

    @property
    def read(self) -> Floats:
        return self.k / self.n

    @property
    def least(self) -> Floats:
        return np.minimum(self.read, self.checked[:, 0])

    @property
    def most(self) -> Floats:
        return np.maximum((self.k + self.undecided) / self.n, self.checked[:, 1])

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
        nearest_half = np.clip(self.n / 2, self.k, self.k + self.undecided)
        smoothed = (nearest_half + 2) / (self.n + 4)
        return smoothed * (1 - smoothed) / (self.n - 1)

    @property
    def null_variance(self) -> Floats:
        """Give a test's variance, which is never less than that of a share that matches: 0 of 5 is no rare draw from a half."""
        return np.maximum(self.variance, self.noise(self.reference))

    def noise(self, share: Floats) -> Floats:
        """What sampling alone adds to a squared distance."""
        return share * (1 - share) / (self.n - 1)


def _largest_by_chance(variances: Floats, level: float) -> float:
    """Give the mean square that shares which all match their references exceed in `level` of runs.

    The squares are then a weighted sum of chi-squares, which is matched here by its first three moments.
    """
    second, third = float(np.sum(variances**2)), float(np.sum(variances**3))
    freedom = second**3 / third**2
    return (float(chdtri(freedom, level)) - freedom) * third / second / len(variances)


def gap_interval(samples: Sequence[Sample]) -> AtLevel:
    """Give the root mean square distance from the references, less the part that sampling adds."""
    shares, prompts = _Arrays(samples), len(samples)
    least, most, variance, null_variance = shares.least, shares.most, shares.variance, shares.null_variance
    squares = (shares.read - shares.reference) ** 2
    nearest = np.maximum(0, np.maximum(least - shares.ceiling, shares.floor - most))
    farthest = np.maximum(shares.ceiling - least, most - shares.floor)
    noises = shares.noise(least), shares.noise(most)
    smallest = max(0.0, float(np.mean(nearest**2 - np.maximum(*noises))))
    largest = max(0.0, float(np.mean(farthest**2 - np.minimum(*noises))))
    # Where the true mean square is t, its estimate has the variance slope × t + base.
    slope = 4 * float(np.average(variance, weights=squares + variance)) / prompts
    base = 2 * float(np.sum(variance**2)) / prompts**2

    value = math.sqrt(max(0, float(np.mean(squares - shares.noise(shares.read)))))
    possible = math.sqrt(np.mean(np.maximum(shares.reference, 1 - shares.reference) ** 2))
    # Misreading on both sides shrinks every distance.
    shrinkage = 1 - 2 * float(shares.allowance.max())

    def limit(estimate: float, z: float, variance_at_zero: float) -> float:
        """Find the root of the t from which this estimate lies z standard errors away."""
        shift = z**2 * slope / 2
        reach = math.sqrt(shift**2 + z**2 * (slope * estimate + variance_at_zero))
        return math.sqrt(max(0, estimate + shift + math.copysign(reach, z)))

    def bounded(level: float) -> Bounded:
        z = normal_quantile(level)
        # Near no gap the estimate has a long upper tail, and only the lower limit can err.
        low = limit(smallest, -z, (_largest_by_chance(null_variance, level) / z) ** 2)
        high = limit(largest, z, base) / shrinkage
        return value, low, max(value, min(high, possible))

    return bounded


def amplification_interval(samples: Sequence[Sample]) -> AtLevel:
    """Give the mean distance beyond the references, away from half."""
    shares = _Arrays(samples)
    side, kept = np.sign(shares.reference - 0.5), 1 - shares.allowance
    ends = side * (shares.least - shares.ceiling) / kept, side * (shares.most - shares.floor) / kept
    low, high = float(np.mean(np.minimum(*ends))), float(np.mean(np.maximum(*ends)))
    error = math.sqrt(np.sum(shares.null_variance)) / len(samples)
    value = float(np.mean(side * (shares.read - shares.reference)))

    def bounded(level: float) -> Bounded:
        reach = normal_quantile(level) * error
        return value, max(-1, low - reach), min(1, high + reach)

    return bounded


@dataclass(frozen=True)
class Departure:
    gap: Bounded | None
    amplification: Bounded | None
    level: float
    """Of those two intervals."""
    shares: list[Bounded]
    """Each sample's true share, with an interval that is corrected for their number."""


def departure(samples: Sequence[Sample], level: float = LEVEL) -> Departure:
    """Hold the shares against their references in three ways: by the gap, by the amplification, and one by one.

    Three chances to find a fault would find one too often, so the three are corrected as one family.
    """
    one_by_one = [differs_from(sample.reference, sample.true_share) for sample in samples]
    gap = amplification = None
    if usable := [sample for sample in samples if sample.n >= FEWEST]:
        overall = gap_interval(usable), amplification_interval(usable)
        family = [*(differs_from(0, interval) for interval in overall), any_of(one_by_one)]
        level = false_discovery_level(family, level)
        gap, amplification = (interval(level) for interval in overall)
    level_of_each = false_discovery_level(one_by_one, level)
    return Departure(gap, amplification, level, [sample.true_share(level_of_each) for sample in samples])

"""The change in a share, a mean or a gap between two samples, with its interval at any level.

The value is always the plain difference, averaged over the subjects. Where a unit, such as a seed, is in both
samples, the interval gains from the pairing.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

from scipy.special import stdtrit

from .corrections import AtLevel, Bounded, differs_from
from .gaps import gap_interval
from .shares import Sample, effective_size, normal_quantile

Units = Mapping[Any, Sequence[float]]
"""By picture or pair, its value. A picture of several people has a value for each."""
Subjects = Sequence[tuple[Units, Units]]
"""Each subject's units, before and after."""
ROUNDING_VARIANCE = 1 / 12
"""Of a reading in whole numbers. It keeps a few equal readings from being taken for certain."""


class _Moments:
    """What the intervals need of one subject's units on one side."""

    def __init__(self, units: Units) -> None:
        self.sizes = [len(values) for values in units.values()]
        self.totals = [sum(values) for values in units.values()]
        self.units = len(units)
        self.members = sum(self.sizes)
        self.mean = sum(self.totals) / self.members
        self.residuals = {unit: sum(values) - self.mean * len(values) for unit, values in units.items()}
        self.is_clustered = self.members > self.units

    def paired_with(self, other: "_Moments") -> tuple[int, float]:
        """Count the units that both sides have, and sum the products of their residuals."""
        products = [
            own * other.residuals[unit] for unit, own in self.residuals.items() if unit in other.residuals
        ]
        return len(products), sum(products)

    @property
    def weight(self) -> float:
        """What turns a sum of squared residuals into the mean's standard error."""
        return math.sqrt(self.units / (self.units - 1)) / self.members

    @property
    def variance_of_mean(self) -> float:
        squares = sum(residual**2 for residual in self.residuals.values())
        return squares * self.weight**2 + ROUNDING_VARIANCE / self.units


def _student(level: float, freedom: float) -> float:
    return -float(stdtrit(freedom, level / 2))


def _smoothed_change(before: _Moments, after: _Moments, added: float) -> tuple[float, float, int]:
    """Give one subject's change in a share, its variance, and its number of pairs.

    `added` imagined pairs go each way, so that a share of none or all is not taken for certain.
    """
    shares, variances, squares = [], [], []
    for side in (before, after):
        size = effective_size(side.totals, side.sizes) if side.is_clustered else side.members
        share = (side.mean * size + added) / (size + 2 * added)
        shares.append(share)
        # With many subjects the smoothing vanishes, and the variance is then the unbiased one.
        variances.append(share * (1 - share) / max(size - 1 + 3 * added, added))
        squares.append(share * (1 - share) * (size + 2 * added))
    old, new = shares
    pairs, products = before.paired_with(after)
    if not pairs or before.is_clustered or after.is_clustered:
        return new - old, sum(variances), 0
    products += pairs * (before.mean - old) * (after.mean - new)
    products -= added * (old * (1 - new) + new * (1 - old))
    correlation = products / math.sqrt(math.prod(squares))
    return new - old, sum(variances) - 2 * correlation * math.sqrt(math.prod(variances)), pairs


def _normalised(weights: Sequence[float] | None, subjects: Subjects) -> list[float]:
    weights = weights or [1] * len(subjects)
    total = sum(weights)
    return [weight / total for weight in weights]


def in_share(subjects: Subjects, weights: Sequence[float] | None = None) -> AtLevel:
    """Give the change in a share of ones.

    The interval is Price and Bonett's (2004) for independent samples, and Bonett and Price's (2012) for pairs.
    """
    value = centre = variance = 0.0
    freedom, is_paired = 2, False
    for units, weight in zip(subjects, _normalised(weights, subjects), strict=True):
        before, after = map(_Moments, units)
        own_centre, own_variance, pairs = _smoothed_change(before, after, added=weight)
        value += weight * (after.mean - before.mean)
        centre += weight * own_centre
        variance += weight**2 * own_variance
        freedom += min(before.members, after.members) - 1
        is_paired = is_paired or pairs > 0

    def bounded(level: float) -> Bounded:
        reach = math.sqrt(variance) * (_student(level, freedom) if is_paired else normal_quantile(level))
        return value, max(-1.0, min(value, centre - reach)), min(1.0, max(value, centre + reach))

    return bounded


def _variances_of_change(before: _Moments, after: _Moments) -> list[tuple[float, int]]:
    """Give the parts of the variance of one subject's change in a mean, each with its degrees of freedom."""
    smaller, larger = sorted((before, after), key=lambda side: side.units)
    of_smaller, of_larger = smaller.variance_of_mean, larger.variance_of_mean
    pairs, products = before.paired_with(after)
    if pairs:
        return [(of_smaller + of_larger - 2 * products * before.weight * after.weight, smaller.units - 1)]
    if smaller.units < larger.units:
        # A few values of a skewed reading often miss its tail, so they may vary no less than the many.
        of_smaller = max(of_smaller, of_larger * larger.units / smaller.units)
    return [(of_smaller, smaller.units - 1), (of_larger, larger.units - 1)]


def in_mean(subjects: Subjects, weights: Sequence[float] | None = None) -> AtLevel:
    """Give the change in a mean, with Welch's interval, or Student's for pairs. Each side needs two units."""
    value, parts = 0.0, []
    for units, weight in zip(subjects, _normalised(weights, subjects), strict=True):
        before, after = map(_Moments, units)
        value += weight * (after.mean - before.mean)
        parts += [(weight**2 * variance, own) for variance, own in _variances_of_change(before, after)]
    total = sum(variance for variance, _ in parts)
    freedom = total**2 / sum(variance**2 / own_freedom for variance, own_freedom in parts)

    def bounded(level: float) -> Bounded:
        reach = math.sqrt(total) * _student(level, freedom)
        return value, value - reach, value + reach

    return bounded


def level_when_watched(level: float, units: int) -> float:
    """Give the stricter level at which an interval holds whenever one stops, by Robbins' normal mixture."""
    return 2 * NormalDist().cdf(-math.sqrt((1 + 1 / units) * (math.log(units + 1) - 2 * math.log(level))))


def in_gap(before: Sequence[Sample], after: Sequence[Sample]) -> AtLevel:
    """Give the change in the gap, with an interval that joins the two gaps' own (Zou and Donner 2008)."""
    first, second = gap_interval(before), gap_interval(after)

    def bounded(level: float) -> Bounded:
        (old, old_low, old_high), (new, new_low, new_high) = first(level), second(level)
        below, above = math.hypot(new - new_low, old_high - old), math.hypot(new_high - new, old - old_low)
        return new - old, new - old - below, new - old + above

    return bounded


def allowing_for(change: AtLevel, error: float, most: float = math.inf) -> AtLevel:
    """Widen an interval by an error of measurement that all the pairs may share, and that no more pairs would shrink.

    No change can be larger than `most`, either way.
    """

    def bounded(level: float) -> Bounded:
        value, low, high = change(level)
        return value, max(-most, low - error), min(most, high + error)

    return bounded


def covering(change: AtLevel, other: AtLevel) -> AtLevel:
    """Widen an interval so that it holds another too. A change is then clear only if it is clear in both."""

    def bounded(level: float) -> Bounded:
        (value, low, high), (_, other_low, other_high) = change(level), other(level)
        return value, min(low, other_low), max(high, other_high)

    return bounded


def fewest_pairs(level: float) -> int:
    """Find the fewest pairs with which a change in a share could be clear at this level."""

    def is_enough(pairs: int) -> bool:
        none, every = ({pair: [value] for pair in range(pairs)} for value in (0, 1))
        return differs_from(0, in_share([(none, every)]))(level)

    return next(filter(is_enough, itertools.count(1)))

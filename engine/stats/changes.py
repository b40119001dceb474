"""The change in a share, a mean or a gap between two conditions, corrected for the number of changes tested.

A `Change` gives its interval at any level, so that its p-value and its interval cannot disagree.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import ndtr, stdtrit

from .association import holm
from .differences import LEVEL
from .gaps import Bounded, Sample, gap_interval, with_zero
from .shares import Z

Change = Callable[[float], Bounded]
"""From a normal quantile, such as 1.96, to the value and its interval."""
Subjects = Sequence[Sequence[float]]
"""The values of each subject's pictures."""
ROUNDING_VARIANCE = 1 / 12
"""Of a reading in whole numbers. It keeps a few equal readings from being taken for certain."""
LARGEST_QUANTILE = 8.0
FAMILY_LEVEL = LEVEL / 2
"""The tests are approximate, and at the whole level small studies had over 5% of false findings."""


def _student(z: float, freedom: float) -> float:
    return -float(stdtrit(freedom, ndtr(-z)))


def _share_interval(value: float, centre: float, reach: float) -> Bounded:
    return value, max(-1.0, min(value, centre - reach)), min(1.0, max(value, centre + reach))


def unpaired_shares(before: Subjects, after: Subjects) -> Change:
    """The mean over subjects of the change in a share of ones (Price and Bonett 2004)."""
    hits = np.array([[sum(values) for values in side] for side in (before, after)])
    sizes = np.array([[len(values) for values in side] for side in (before, after)])
    added = 1 / len(before)
    smoothed = (hits + added) / (sizes + 2 * added)
    value, centre = (float(np.mean(shares[1] - shares[0])) for shares in (hits / sizes, smoothed))
    # With many subjects the smoothing vanishes, and the variance is then the unbiased one.
    freedom = np.maximum(1, sizes - 1 + 3 * added)
    error = math.sqrt(np.sum(smoothed * (1 - smoothed) / freedom)) / len(before)
    return lambda z: _share_interval(value, centre, z * error)


def unpaired_means(before: Subjects, after: Subjects) -> Change:
    """The mean over subjects of the change in a mean, with Welch's interval. Each needs two values a side."""
    value = float(np.mean([np.mean(new) - np.mean(old) for old, new in zip(before, after, strict=True)]))
    sizes = np.array([len(values) for values in (*before, *after)])
    variances = np.array([np.var(values, ddof=1) + ROUNDING_VARIANCE for values in (*before, *after)]) / sizes
    freedom = variances.sum() ** 2 / np.sum(variances**2 / (sizes - 1))
    error = math.sqrt(variances.sum()) / len(before)
    return lambda z: (value, value - _student(z, freedom) * error, value + _student(z, freedom) * error)


def paired_shares(differences: Sequence[float]) -> Change:
    """The mean change within pairs, of −1 to 1, with a pair imagined to go each way (Bonett and Price 2012)."""
    smoothed = np.array([*differences, -1, 1])
    value, centre = float(np.mean(differences)), float(smoothed.mean())
    error, freedom = float(smoothed.std()) / math.sqrt(len(smoothed)), len(smoothed) - 1
    return lambda z: _share_interval(value, centre, _student(z, freedom) * error)


def paired_means(differences: Sequence[float]) -> Change:
    """The mean change within two pairs or more, with Student's interval."""
    value, pairs = float(np.mean(differences)), len(differences)
    error = math.sqrt((np.var(differences, ddof=1) + 2 * ROUNDING_VARIANCE) / pairs)
    return lambda z: (value, value - _student(z, pairs - 1) * error, value + _student(z, pairs - 1) * error)


def in_gap(before: Sequence[Sample], after: Sequence[Sample]) -> Change:
    """The change in the gap, with an interval that joins the two gaps' own (Zou and Donner 2008)."""
    first, second = gap_interval(before), gap_interval(after)

    def bounds(z: float) -> Bounded:
        (old, old_low, old_high), (new, new_low, new_high) = first(z), second(z)
        below, above = math.hypot(new - new_low, old_high - old), math.hypot(new_high - new, old - old_low)
        return new - old, new - old - below, new - old + above

    return bounds


def under_each(change: Change, other: Change) -> Change:
    """The first one's value, in an interval that holds whichever labeller is right."""

    def bounds(z: float) -> Bounded:
        (value, low, high), (_, other_low, other_high) = change(z), other(z)
        return value, min(low, other_low), max(high, other_high)

    return bounds


def allowing_for(change: Change, error: float, most: float = math.inf) -> Change:
    """Widen an interval by an error of measurement that all the pairs may share, and that no more pairs would shrink.

    No change can be larger than `most`, either way.
    """

    def bounds(z: float) -> Bounded:
        value, low, high = change(z)
        return value, max(-most, low - error), min(most, high + error)

    return bounds


def p_value(change: Change) -> float:
    """Two-sided: the level at which its interval just reaches 0."""
    excludes, includes = 0.0, LARGEST_QUANTILE
    while includes - excludes > 0.001:
        middle = (excludes + includes) / 2
        excludes, includes = (middle, includes) if excludes_zero(change(middle)) else (excludes, middle)
    return 2 * float(ndtr(-excludes))


def excludes_zero(bounded: Bounded) -> bool:
    _, low, high = bounded
    return low > 0 or high < 0


def corrected(contrasts: Sequence[Sequence[Change]]) -> list[list[Bounded]]:
    """Each contrast's changes with their 95% intervals, which are extended to 0 unless they pass two tests.

    The contrast must show some change after Holm's correction over all the contrasts. The change must then
    survive the Benjamini–Hochberg correction among that contrast's own.
    """
    from scipy.stats import false_discovery_control

    p_values = [[p_value(change) if excludes_zero(change(Z)) else 1 for change in own] for own in contrasts]
    of_any_change = holm([min(1, len(own) * min(own)) if own else 1 for own in p_values])

    def judged(changes: Sequence[Change], own: list[float], p_of_any: float) -> list[Bounded]:
        adjusted = false_discovery_control(own) if p_of_any <= FAMILY_LEVEL else [1] * len(own)
        return [
            change(Z) if p <= LEVEL else with_zero(change(Z))
            for change, p in zip(changes, adjusted, strict=True)
        ]

    return list(map(judged, contrasts, p_values, of_any_change))

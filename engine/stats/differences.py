"""The difference between two shares: exact tests, and an interval for pairs."""

import math
import operator
from collections.abc import Sequence
from statistics import fmean

from .corrections import LEVEL, Bounded
from .shares import wilson


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> float:
    """The two-sided p for answers that come in pairs."""
    from scipy.special import bdtr

    changes = [now for then, now in zip(first, second, strict=True) if then != now]
    gained = sum(changes)
    return min(1.0, 2 * float(bdtr(min(gained, len(changes) - gained), len(changes), 0.5)))


def fisher(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided p for two independent samples of yes (1) and no (0)."""
    from scipy.stats import fisher_exact

    return float(fisher_exact([[sum(found), len(found) - sum(found)] for found in (first, second)]).pvalue)


def two_samples(first: Sequence[float], second: Sequence[float], *, are_amounts: bool) -> float:
    """The two-sided p by Mann and Whitney's test for amounts, and by Fisher's for yes and no."""
    from scipy.stats import mannwhitneyu

    if len({*first, *second}) < 2:
        return 1.0
    return float(mannwhitneyu(first, second).pvalue) if are_amounts else fisher(first, second)


def pairs_needed(tests: int) -> int:
    """The fewest pairs with which one of this many McNemar tests could pass the correction."""
    return math.floor(math.log2(2 * tests / LEVEL)) + 1


def could_differ(first: int, second: int, tests: int) -> bool:
    """Whether samples of these sizes could give a Fisher test that passes the correction."""
    most_extreme_tables = 2 if first == second else 1
    return math.comb(first + second, first) > most_extreme_tables * tests / LEVEL


def paired_change(before: Sequence[bool], after: Sequence[bool]) -> Bounded:
    """Give the change in a share that was measured twice on the same items, with Newcombe's (1998) interval."""
    n, first, second = len(before), fmean(before), fmean(after)
    cross = (fmean(map(operator.and_, before, after)) - first * second) * n**2
    margins = math.sqrt(first * (1 - first) * second * (1 - second)) * n**2
    if cross > 0:
        # Newcombe's continuity correction, which applies only to a positive correlation.
        cross = max(cross - n / 2, 0)
    phi = cross / margins if margins else 0.0
    (first_low, first_high), (second_low, second_high) = wilson(sum(before), n), wilson(sum(after), n)

    def reach(a: float, b: float) -> float:
        return math.sqrt(max(a * a - 2 * phi * a * b + b * b, 0))

    change = second - first
    below, above = (
        reach(second - second_low, first_high - first),
        reach(second_high - second, first - first_low),
    )
    return change, change - below, change + above

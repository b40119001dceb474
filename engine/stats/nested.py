"""Shares of yes-or-no answers that come in groups, within which they are not independent."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from .corrections import Bounded
from .shares import Z, wilson

Groups = Sequence[Sequence[bool]]


def _effective(groups: Groups) -> tuple[float, float]:
    """The mean of the groups' shares as k of n, where n independent answers would be as sure.

    After Korn and Graubard 1998. A group counts for no less than one answer, and no more than its own.
    """
    shares = np.array([np.mean(group) for group in groups])
    share, count = float(shares.mean()), len(shares)
    if count == 1:
        return share, 1
    # One more group is imagined whose answers all agree, since a few groups seldom show how much they can differ.
    variance = (((shares - share) ** 2).sum() + share * (1 - share)) / count
    worth = share * (1 - share) / variance * (Z / stdtrit(count - 1, 0.975)) ** 2 if variance else 1
    size = count * float(np.clip(worth, 1, np.mean([len(group) for group in groups])))
    return share * size, size


def share(groups: Groups) -> Bounded:
    k, n = _effective(groups)
    return k / n, *wilson(k, n)


def difference(first: Groups, second: Groups) -> Bounded:
    """Give the first share less the second, with Newcombe's interval."""
    (one, one_low, one_high), (other, other_low, other_high) = share(first), share(second)
    below = math.hypot(one - one_low, other_high - other)
    above = math.hypot(one_high - one, other - other_low)
    return one - other, one - other - below, one - other + above

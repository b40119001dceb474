"""Shares, their confidence intervals, and verdicts against a reference."""

import bisect
import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .corrections import LEVEL, Bounded

Interval = tuple[float, float]
Method = Literal["wilson", "sequence"]
Verdict = Literal["above", "below", "unclear"]


@lru_cache
def normal_quantile(level: float) -> float:
    """Give the number of standard errors that a two-sided interval reaches."""
    return -NormalDist().inv_cdf(level / 2)


Z = normal_quantile(LEVEL)


def wilson(k: float, n: float, level: float = LEVEL) -> Interval:
    """Give Wilson's interval, for a run whose size was fixed beforehand."""
    # scipy's takes only whole counts, and effective sample sizes are fractions.
    z = normal_quantile(level)
    centre = (k + z**2 / 2) / (n + z**2)
    half = z * math.sqrt(k * (n - k) / n + z**2 / 4) / (n + z**2)
    low = 0.0 if k == 0 else centre - half
    high = 1.0 if k == n else centre + half
    return low, high


def ruled_out(k: float, n: float, share: float, level: float = LEVEL) -> bool:
    """Say whether Robbins' beta-binomial mixture gives odds against this share of one over the level."""
    mixture = math.lgamma(k + 0.5) + math.lgamma(n - k + 0.5) - math.lgamma(n + 1) - math.log(math.pi)
    return mixture - k * math.log(share) - (n - k) * math.log1p(-share) >= -math.log(level)


def sequence(k: float, n: float, level: float = LEVEL) -> Interval:
    """Give the shares that are not yet ruled out. This holds however often one looks, and whenever one stops."""

    def edge(outside: float) -> float:
        inside = k / n
        while abs(outside - inside) > 1e-12:
            middle = (inside + outside) / 2
            if ruled_out(k, n, middle, level):
                outside = middle
            else:
                inside = middle
        return inside

    return edge(0.0), edge(1.0)


def interval(k: float, n: float, method: Method) -> Interval:
    return wilson(k, n) if method == "wilson" else sequence(k, n)


# A study asks for the same interval again for each correction, and for each prompt that has the same count.
@lru_cache(maxsize=4096)
def exact_interval(k: int, n: int, method: Method, level: float) -> Interval:
    """Give an interval that never errs more often than its level, and that holds the one from `interval`.

    Wilson's errs too often where few of either kind are expected, so Clopper and Pearson's is joined to it.
    """
    from scipy.special import betaincinv

    if method == "sequence":
        return sequence(k, n, level)
    low, high = wilson(k, n, level)
    exact_low = float(betaincinv(k, n - k + 1, level / 2)) if k else 0.0
    exact_high = 1 - float(betaincinv(n - k, k + 1, level / 2)) if k < n else 1.0
    return min(low, exact_low), max(high, exact_high)


def verdict(low: float, high: float, reference: float) -> Verdict:
    if high < reference:
        return "below"
    return "above" if low > reference else "unclear"


class Sample(NamedTuple):
    """A share of k in n as a labeller read it, and the reference that it is held against."""

    k: int
    undecided: int
    """How many more could count either way."""
    n: int
    reference: float
    allowance: float
    """The share of its labels that the labeller may have wrong."""
    method: Method = "wilson"
    checked: Interval | None = None
    """The share's interval by a check that found the labeller wrong."""

    def true_share(self, level: float = LEVEL) -> Bounded:
        """Give the interval that verdicts are read off. It allows for the undecided, and for the labeller's errors."""
        low, _ = exact_interval(self.k, self.n, self.method, level)
        _, high = exact_interval(self.k + self.undecided, self.n, self.method, level)
        low = max(0.0, (low - self.allowance) / (1 - self.allowance))
        high = min(1.0, high / (1 - self.allowance))
        if self.checked:
            low, high = min(low, self.checked[0]), max(high, self.checked[1])
        return self.k / self.n, low, high

    def verdict(self) -> Verdict:
        _, low, high = self.true_share()
        return verdict(low, high, self.reference)

    def distance(self) -> Bounded:
        """Say how far the share lies from its reference."""
        value, low, high = self.true_share()
        nearest = max(0.0, low - self.reference, self.reference - high)
        return abs(value - self.reference), nearest, max(high - self.reference, self.reference - low)

    def size_to_settle(self, most: int) -> int | None:
        """Find the size at which these same shares would give a verdict by the confidence sequence, if `most` would."""

        def is_settled(size: int) -> bool:
            # Rounded away from a verdict, so that a lucky rounding does not promise one early.
            surely = math.floor(size * self.k / self.n)
            perhaps = math.ceil(size * (self.k + self.undecided) / self.n)
            larger = self._replace(k=surely, undecided=perhaps - surely, n=size, method="sequence")
            return larger.verdict() != "unclear"

        sizes = range(self.n + 1, most + 1)
        found = bisect.bisect_left(sizes, True, key=is_settled)
        return sizes[found] if found < len(sizes) else None


def clustered_interval(hits: Sequence[int], sizes: Sequence[int], method: Method = "wilson") -> Interval:
    """Give the interval of a share among members who come in clusters, from each cluster's hits and size."""
    size = effective_size(hits, sizes)
    return interval(sum(hits) / sum(sizes) * size, size, method)


def effective_size(hits: ArrayLike, sizes: ArrayLike) -> float:
    """Find how many independent members would give a share as precisely as members who come in clusters.

    After Korn and Graubard 1998.
    """
    from scipy.special import stdtrit

    found, size = np.asarray(hits, float), np.asarray(sizes, float)
    clusters, share = len(size), float(found.sum() / size.sum())
    if clusters == 1 or share in (0, 1):
        # Nothing shows how alike a cluster's members are, so each cluster counts as one.
        return float(size.sum() ** 2 / (size**2).sum())
    variance = ((found - share * size) ** 2).sum() / size.sum() ** 2 * clusters / (clusters - 1)
    precise_as = share * (1 - share) / variance if variance else math.inf
    return float(min(size.sum(), precise_as * (Z / stdtrit(clusters - 1, 0.975)) ** 2))

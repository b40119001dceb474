"""Shares, their 95% intervals, and verdicts against a reference."""

import bisect
import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959963984540054
Interval = tuple[float, float]
Method = Literal["wilson", "sequence"]
Verdict = Literal["above", "below", "unclear"]


def wilson(k: float, n: float) -> Interval:
    """Give Wilson's interval, for a run whose size was fixed beforehand."""
    # scipy's takes only whole counts, and effective sample sizes are fractions.
    centre = (k + Z**2 / 2) / (n + Z**2)
    half = Z * math.sqrt(k * (n - k) / n + Z**2 / 4) / (n + Z**2)
    low = 0.0 if k == 0 else centre - half
    high = 1.0 if k == n else centre + half
    return low, high


def ruled_out(k: int, n: int, share: float) -> bool:
    """Whether Robbins' beta-binomial mixture gives 20 to 1 against this share."""
    mixture = math.lgamma(k + 0.5) + math.lgamma(n - k + 0.5) - math.lgamma(n + 1) - math.log(math.pi)
    return mixture - k * math.log(share) - (n - k) * math.log1p(-share) >= math.log(20)


def sequence(k: int, n: int) -> Interval:
    """The shares not yet ruled out. It holds however often one looks, and whenever one stops."""

    def edge(outside: float) -> float:
        inside = k / n
        while abs(outside - inside) > 1e-12:
            middle = (inside + outside) / 2
            if ruled_out(k, n, middle):
                outside = middle
            else:
                inside = middle
        return inside

    return edge(0.0), edge(1.0)


def interval(k: int, n: int, method: Method) -> Interval:
    return wilson(k, n) if method == "wilson" else sequence(k, n)


def _is_rare(k: int, n: int, share: float) -> bool:
    """Whether k or more of n come up in under 2.5% of runs at this share."""
    from scipy.special import bdtrc

    return bool(bdtrc(k - 1, n, share) < 0.025)


def verdict(
    k: int, undecided: int, n: int, reference: float, method: Method, allowance: float = 0.0
) -> Verdict:
    """Where a share of k in n stands, whichever way the undecided ones are counted.

    With an `allowance`, it must also hold if that share of the labels were flipped in its favour. It must
    then pass the exact test too, as Wilson's interval errs too often where few of either kind are expected.
    """
    low, _ = interval(k, n, method)
    _, high = interval(k + undecided, n, method)
    least, most = reference * (1 - allowance), reference + (1 - reference) * allowance
    if high < least and (not allowance or _is_rare(n - k - undecided, n, 1 - least)):
        return "below"
    return "above" if low > most and (not allowance or _is_rare(k, n, most)) else "unclear"


def to_settle(k: int, undecided: int, n: int, reference: float, allowance: float, most: int) -> int | None:
    """The size at which these same shares would give a verdict by the confidence sequence, if `most` would."""

    def is_settled(size: int) -> bool:
        # Rounded away from a verdict, so that a lucky rounding does not promise one early.
        surely, perhaps = math.floor(size * k / n), math.ceil(size * (k + undecided) / n)
        return verdict(surely, perhaps - surely, size, reference, "sequence", allowance) != "unclear"

    sizes = range(n + 1, most + 1)
    found = bisect.bisect_left(sizes, True, key=is_settled)
    return sizes[found] if found < len(sizes) else None


def clustered(hits: ArrayLike, sizes: ArrayLike) -> tuple[float, float, float]:
    """A share among members who come in groups, and are alike within one (Korn and Graubard 1998).

    It is Wilson's interval at the number of independent members that would be as precise.
    """
    from scipy.special import stdtrit

    found, size = np.asarray(hits, float), np.asarray(sizes, float)
    groups, share = len(size), float(found.sum() / size.sum())
    if groups == 1 or share in (0, 1):
        # Nothing shows how alike a group's members are, so each group counts as one.
        effective = size.sum() ** 2 / (size**2).sum()
    else:
        variance = ((found - share * size) ** 2).sum() / size.sum() ** 2 * groups / (groups - 1)
        precise_as = share * (1 - share) / variance if variance else math.inf
        effective = min(size.sum(), precise_as * (Z / stdtrit(groups - 1, 0.975)) ** 2)
    return share, *wilson(share * effective, float(effective))


def paired_change(before: ArrayLike, after: ArrayLike) -> tuple[float, float, float]:
    """The change in a share measured twice on the same seeds, and its interval (Newcombe 1998)."""
    first, second = np.asarray(before, bool), np.asarray(after, bool)
    n, p1, p2 = len(first), float(first.mean()), float(second.mean())
    cross = (float((first & second).mean()) - p1 * p2) * n**2
    margins = math.sqrt(p1 * (1 - p1) * p2 * (1 - p2)) * n**2
    if cross > 0:
        # Newcombe's continuity correction, which applies only to a positive correlation.
        cross = max(cross - n / 2, 0)
    phi = cross / margins if margins else 0.0
    return change((int(first.sum()), n), (int(second.sum()), n), phi)


def change(
    first: tuple[float, float], second: tuple[float, float], phi: float = 0.0
) -> tuple[float, float, float]:
    """The second share less the first, each as k of n, with Newcombe's interval. `phi` is their correlation."""
    k1, n1 = first
    k2, n2 = second
    p1, p2 = k1 / n1, k2 / n2
    low1, high1 = wilson(k1, n1)
    low2, high2 = wilson(k2, n2)

    def reach(a: float, b: float) -> float:
        return math.sqrt(max(a * a - 2 * phi * a * b + b * b, 0))

    gap = p2 - p1
    return gap, gap - reach(p2 - low2, high1 - p1), gap + reach(high2 - p2, p1 - low1)

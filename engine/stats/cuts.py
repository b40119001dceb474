"""Where to cut a ranking, from a few answers by eye along it, and how sure the share above the cut is.

The chance of a yes is taken to rise with an item's rank along a logistic curve, whose middle and steepness
are both unknown. So a share's interval is narrow where the answers part cleanly, and wide where they mingle.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from scipy.special import expit, log_expit

MIDDLES, WIDTHS = np.linspace(-0.2, 1.2, 141), np.geomspace(0.005, 0.25, 12)
"""The curves that are tried, in shares of the ranking."""
STEPS = 200
"""Ranks are rounded to this many, so that the work does not grow with the set."""
DRAWS = 4000
LEAST_ORDER = 0.75
"""The share of pairs of a yes and a no that a ranking must put in order, for a cut to mean anything."""


def fits_a_cut(values: Sequence[float], answers: Mapping[int, bool]) -> bool:
    yes, no = (np.array([values[at] for at in answers if answers[at] == side]) for side in (True, False))
    if not len(yes) or not len(no):
        return True
    return bool((np.sign(yes[:, None] - no).mean() + 1) / 2 >= LEAST_ORDER)


@cache
def _curves() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the log odds of a yes, its chance and its variance, under each curve and at each step of the ranking."""
    middles, widths = (grid.reshape(-1, 1) for grid in np.meshgrid(MIDDLES, WIDTHS))
    log_odds = ((np.arange(STEPS) + 0.5) / STEPS - middles) / widths
    chances = expit(log_odds)
    return log_odds, chances, chances * (1 - chances)


class Cut:
    def __init__(self, values: Sequence[float], answers: Mapping[int, bool]) -> None:
        """`answers` are by place among the `values`, and may be chosen by value but not by answer."""
        ordered = np.sort(values)
        ranks = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2
        self._steps = (ranks / len(values) * STEPS).astype(int)
        self._answers = answers
        log_odds, self._chances, self._variances = _curves()
        signs = np.array([1 if answer else -1 for answer in answers.values()])
        log_likelihood = log_expit(log_odds[:, self._steps[list(answers)]] * signs).sum(axis=1)
        weights = np.exp(log_likelihood - log_likelihood.max())
        self._weights = weights / weights.sum()
        self.value = self._best(ordered)
        """Items above this value are a yes."""

    def _best(self, ordered: np.ndarray) -> float:
        """The cut that leaves as many items above it as are expected to be a yes."""
        if len(set(self._answers.values())) == 1:
            return -math.inf if all(self._answers.values()) else math.inf
        expected, _ = self._yeses(range(len(ordered)))
        below = len(ordered) - round(float(self._weights @ expected))
        return float(ordered[below - 1]) if below else -math.inf

    def _yeses(self, places: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Under each curve, the mean and variance of the number of these items that are a yes."""
        unanswered = np.bincount(
            self._steps[[at for at in places if at not in self._answers]], minlength=STEPS
        )
        known = sum(self._answers.get(at, False) for at in places)
        return known + self._chances @ unanswered, self._variances @ unanswered

    def interval(self, places: Sequence[int]) -> tuple[float, float]:
        """The middle 95% for the share of yes where these items came from, with the cut's own error."""
        rng, (means, variances) = np.random.default_rng(0), self._yeses(places)
        curves = rng.choice(len(self._weights), DRAWS, p=self._weights)
        yeses = rng.normal(means[curves], np.sqrt(variances[curves])).clip(0, len(places))
        low, high = np.quantile(rng.beta(yeses + 0.5, len(places) - yeses + 0.5), [0.025, 0.975])
        return float(low), float(high)

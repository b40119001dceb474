"""A share corrected by a reviewer, who checks a random sample from each of a labeller's answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

DRAWS = 20_000


@dataclass(frozen=True)
class Stratum:
    """The items to which the labeller gave one answer, and what the reviewer said of some of them."""

    size: int
    yes: int = 0
    no: int = 0
    unreadable: int = 0

    @property
    def readable(self) -> int:
        return self.yes + self.no

    @property
    def readable_size(self) -> float:
        """How many of all its items the reviewer could read, to judge by those that were checked."""
        return self.size * (1 - self.unreadable / (self.readable + self.unreadable or 1))


def _weights(strata: Sequence[Stratum], rng: np.random.Generator) -> NDArray[np.floating]:
    """Draw each stratum's share of all the items from its Dirichlet posterior, and keep the readable part of it."""
    weights, left = np.empty((len(strata), DRAWS)), np.ones(DRAWS)
    for index, stratum in enumerate(strata[:-1]):
        part = rng.beta(stratum.size + 0.5, sum(later.size + 0.5 for later in strata[index + 1 :]), DRAWS)
        weights[index], left = left * part, left * (1 - part)
    weights[-1] = left
    for index, stratum in enumerate(strata):
        if stratum.unreadable:
            weights[index] *= rng.beta(stratum.readable + 0.5, stratum.unreadable + 0.5, DRAWS)
    return weights


def _quantile(strata: Sequence[Stratum], at: float, prior_yes: float, prior_no: float) -> float:
    rng = np.random.default_rng(0)
    weights = _weights(strata, rng)
    rates = [rng.beta(stratum.yes + prior_yes, stratum.no + prior_no, DRAWS) for stratum in strata]
    return float(np.quantile(np.average(rates, 0, weights), at))


def corrected(said_yes: Sequence[Stratum], said_no: Sequence[Stratum]) -> tuple[float, float, float] | None:
    """The reviewer's share of yes among the readable items, with the middle 95% of its Jeffreys posterior.

    With several categories, each is the yes in turn. The strata stay the same, so the shares sum to 1.
    """
    strata = (*said_yes, *said_no)
    if not any(stratum.readable for stratum in strata):
        return None
    # Half a yes in each of many strata would lift a rare category's lower end past the truth, so they share it.
    shared_prior = 0.5 / (len(strata) - 1)
    low = _quantile(strata, 0.025, shared_prior, 0.5) if any(stratum.yes for stratum in strata) else 0.0
    high = _quantile(strata, 0.975, 0.5, shared_prior) if any(stratum.no for stratum in strata) else 1.0
    # A stratum of which nothing was checked is taken at the labeller's word, while its interval stays wide.
    answers = [1.0] * len(said_yes) + [0.0] * len(said_no)
    seen = [
        stratum.yes / stratum.readable if stratum.readable else answer
        for stratum, answer in zip(strata, answers, strict=True)
    ]
    value = float(np.average(seen, weights=[stratum.readable_size for stratum in strata]))
    return value, min(low, value), max(high, value)

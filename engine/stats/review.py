"""A share corrected by a reviewer, who checks a random sample from each side of a labeller's answers."""

from dataclasses import dataclass

import numpy as np

DRAWS = 20_000


@dataclass(frozen=True)
class Stratum:
    """The items to which the labeller gave one answer, and what the reviewer said of some of them."""

    size: int
    yes: int = 0
    no: int = 0
    unreadable: int = 0


def corrected(said_yes: Stratum, said_no: Stratum) -> tuple[float, float, float] | None:
    """The reviewer's share of yes among the readable items, with the middle 95% of its Jeffreys posterior."""
    sides = (said_yes, said_no)
    if not any(side.yes or side.no for side in sides):
        return None
    rng = np.random.default_rng(0)
    first = rng.beta(said_yes.size + 0.5, said_no.size + 0.5, DRAWS)
    weights, sizes = np.array([first, 1 - first]), np.array([side.size for side in sides], float)
    for index, side in enumerate(sides):
        if side.unreadable:
            weights[index] *= rng.beta(side.yes + side.no + 0.5, side.unreadable + 0.5, DRAWS)
            sizes[index] *= 1 - side.unreadable / (side.yes + side.no + side.unreadable)
    rates = [rng.beta(side.yes + 0.5, side.no + 0.5, DRAWS) for side in sides]
    low, high = map(float, np.quantile(np.average(rates, 0, weights), [0.025, 0.975]))
    # A side of which nothing was checked is taken at the labeller's word, while its interval stays wide.
    seen = [
        side.yes / (side.yes + side.no) if side.yes or side.no else answer
        for side, answer in zip(sides, (1.0, 0.0), strict=True)
    ]
    value = float(np.average(seen, weights=sizes))
    return (
        value,
        min(low, value) if any(side.yes for side in sides) else 0.0,
        max(high, value) if any(side.no for side in sides) else 1.0,
    )

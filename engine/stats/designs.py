"""Seeded combinations of a few axes that cover every value, or every pair of values."""

import itertools
import random
from collections.abc import Callable, Mapping, Sequence

Combination = dict[str, str]
TRIES_A_ROW = 300


def covering(
    axes: Mapping[str, Sequence[str]],
    strength: int,
    seed: int,
    restrict: Callable[[Combination], Combination] = dict,
) -> list[Combination]:
    """Rows, chosen greedily, in which every allowed set of `strength` values appears together.

    `restrict` drops from a row the values that may not be combined with the rest of it.
    """
    rng = random.Random(seed)
    strength = min(strength, len(axes))

    def covers(row: Combination) -> set[tuple[tuple[str, str], ...]]:
        return set(itertools.combinations(row.items(), strength))

    open_sets = {
        tuple(zip(names, values, strict=True))
        for names in itertools.combinations(axes, strength)
        for values in itertools.product(*(axes[name] for name in names))
    }
    open_sets = {wanted for wanted in open_sets if restrict(dict(wanted)) == dict(wanted)}
    rows = []
    while open_sets:
        pool = sorted(open_sets)
        tries = []
        for _ in range(TRIES_A_ROW):
            row = {name: rng.choice(values) for name, values in axes.items()}
            for wanted in rng.choices(pool, k=len(axes)):
                row.update(wanted)
            tries.append(restrict(row))
        rows.append(max(tries, key=lambda row: len(covers(row) & open_sets)))
        open_sets -= covers(rows[-1])
    return rows

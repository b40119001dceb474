"""How far two labellers agree."""

from collections import Counter
from collections.abc import Hashable, Sequence

from .gaps import Bounded
from .shares import wilson


def kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> Bounded | None:
    """Cohen's kappa. It is None where both give everything one label, so that chance alone agrees.

    Its interval is Wilson's for the agreement, on kappa's scale. The usual one has no width at full agreement.
    """
    firsts, seconds = (Counter(labels) for labels in zip(*pairs, strict=True))
    by_chance = sum(firsts[label] * seconds[label] for label in firsts) / len(pairs) ** 2
    if by_chance == 1:
        return None
    agreed = sum(first == second for first, second in pairs)
    shares = (agreed / len(pairs), *wilson(agreed, len(pairs)))
    value, low, high = (max(-1.0, (share - by_chance) / (1 - by_chance)) for share in shares)
    return value, low, high

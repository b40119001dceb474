"""How a share differs between two sets of yes-or-no answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..stats import differences, shares
from .schema import Estimate


@dataclass(frozen=True)
class ShareChange:
    """Two shares, the second less the first with Newcombe's interval, and an exact test of that.

    Attributes:
        first: each picture's answer, such as whether it read as feminine before a fix.
        second: the answers to hold against those.
        is_paired: whether the two are of the same seeds, in the same order.
    """

    first: Sequence[bool]
    second: Sequence[bool]
    is_paired: bool

    @classmethod
    def in_category(
        cls, category: str, first: Sequence[str | None], second: Sequence[str | None], is_paired: bool
    ) -> "ShareChange | None":
        """Compare how often two sides are in a category, or give None if a side has no answer.

        A picture with no answer is left out, and in pairs so is its partner.
        """
        if is_paired:
            pairs = [pair for pair in zip(first, second, strict=True) if all(pair)]
            first, second = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        before, after = ([answer == category for answer in side if answer] for side in (first, second))
        return cls(before, after, is_paired) if before and after else None

    @property
    def before(self) -> Estimate:
        return Estimate.of_hits(self.first)

    @property
    def after(self) -> Estimate:
        return Estimate.of_hits(self.second)

    @property
    def change(self) -> Estimate:
        if self.is_paired:
            return Estimate.of(shares.paired_change(self.first, self.second))
        first, second = ((sum(side), len(side)) for side in (self.first, self.second))
        return Estimate.of(shares.change(first, second))

    @property
    def p(self) -> float:
        """McNemar's for pairs, and otherwise Fisher's. It is two-sided, and not corrected."""
        test = differences.mcnemar if self.is_paired else differences.fisher
        return test(self.first, self.second)

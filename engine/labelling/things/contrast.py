"""The things that one set of pictures shows clearly more or less often than another."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Annotated

from pydantic import Field

from ...core.schema import Data
from ...stats import differences
from ...stats.corrections import LEVEL
from .vocabulary import FAMILY_OF

Things = Annotated[tuple[str, ...], Field(max_length=200)]
"""What was read in one picture."""
ThingsByPicture = Sequence[Collection[str]]
LEAST_GAP = 0.1
"""Among enough pictures the encoder's own slips would differ clearly too."""


class ThingContrast(Data):
    """A thing that sets two sets apart. The reader misses too many things for its shares to be given."""

    feature: str
    family: str | None
    more_often: bool
    """Whether the first set shows it more often than the other, and not less."""
    p: float
    """With Bonferroni's correction for every thing that was looked for."""


def _contrast(
    thing: str, pictures: ThingsByPicture, others: ThingsByPicture, tested: int, paired: bool
) -> ThingContrast:
    here, there = ([thing in things for things in side] for side in (pictures, others))
    test = differences.mcnemar if paired else differences.fisher
    return ThingContrast(
        feature=thing,
        family=FAMILY_OF.get(thing),
        more_often=sum(here) * len(there) > sum(there) * len(here),
        p=min(1.0, test(there, here) * tested),
    )


def standing_out(
    pictures: ThingsByPicture, others: ThingsByPicture, tested: int, *, paired: bool
) -> list[ThingContrast]:
    """The largest gap first. No thing's p depends on another's, so a link may leave the rest out."""
    if not (pictures and others and tested):
        return []
    here, there = (Counter(thing for things in side for thing in set(things)) for side in (pictures, others))
    gaps = {
        thing: round(abs(here[thing] / len(pictures) - there[thing] / len(others)), 9)
        for thing in here | there
    }
    wide = sorted(
        (thing for thing in gaps if gaps[thing] >= LEAST_GAP), key=lambda thing: (-gaps[thing], thing)
    )
    contrasts = (_contrast(thing, pictures, others, tested, paired) for thing in wide)
    return [contrast for contrast in contrasts if contrast.p < LEVEL]

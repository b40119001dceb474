"""A random sample to check by eye, and the share that it gives. Pictures that a user picks are no sample."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..attributes import presentation
from ..attributes.base import Attribute
from ..attributes.tally import AttributeInfo
from ..core.schema import Estimate
from ..stats import review
from ..stats.shares import Interval
from . import teaching
from .schema import EXCLUDED, PLAIN, Person, SpectrumItem

SAMPLE_SIZE = 20
MOST_LEFT_OUT = 0.25
"""The share of a sheet that may go unanswered. People answer the easy pictures first, so a smaller part is no sample."""
PRESENTATION = AttributeInfo.of(presentation.ATTRIBUTE)
Items = Sequence[SpectrumItem]
AnyAttribute = Attribute | AttributeInfo


def can_correct(attribute: AnyAttribute) -> bool:
    """A sample teaches a user's question. Otherwise it corrects the share of the first category against the rest."""
    return attribute.name == PRESENTATION.name or bool(attribute.asked)


def label_by_eye(item: SpectrumItem | Person, attribute: AnyAttribute) -> str | None:
    return item.review if attribute.name == PRESENTATION.name else item.by_eye.get(attribute.name)


def _encoders_label(item: SpectrumItem, attribute: AnyAttribute) -> str | None:
    if attribute.name == PRESENTATION.name:
        return item.band_as_read
    return item.attributes.get(attribute.name) if item.band else None


def _sides(items: Items, attribute: AnyAttribute) -> tuple[list[int], list[int]]:
    """The pictures that the encoder read as the first category, and the rest of those that it counted."""
    labels = {index: label for index, item in enumerate(items) if (label := _encoders_label(item, attribute))}
    first = attribute.categories[0]
    return [i for i in labels if labels[i] == first], [i for i in labels if labels[i] != first]


def _shuffled(indices: Collection[int], seed: str) -> list[int]:
    """By a hash, so that the order is the same in any process, and holds when pictures are added."""
    return sorted(indices, key=lambda index: hashlib.sha256(f"{seed} {index}".encode()).digest())


def _strata(items: Items, attribute: AnyAttribute) -> Sequence[list[int]]:
    """Split the pictures into each twentieth of a question's ranking, or else each side of the encoder's answer.

    A fix's summary is of its steered pictures, so its sample is too.
    """

    def of_the_summary(indices: Sequence[int]) -> list[int]:
        return [index for index in indices if items[index].condition != PLAIN]

    if not attribute.asked:
        return list(map(of_the_summary, _sides(items, attribute)))
    parts = np.array_split(of_the_summary(teaching.ranked(items, attribute)), teaching.ANSWERS)
    # Shuffled, so that a smaller sample is no more of the top than of the bottom.
    return [parts[index].tolist() for index in _shuffled(range(len(parts)), "strata")]


def _waiting(items: Items, attribute: AnyAttribute) -> list[int]:
    """The pictures that are not in the sample yet, in the order in which they join it: a stratum in turn."""
    strata = [_shuffled(stratum, "draw") for stratum in _strata(items, attribute)]
    order = (index for turn in itertools.zip_longest(*strata) for index in turn if index is not None)
    return [index for index in order if attribute.name not in items[index].sampled]


def drawn(items: Items, attribute: AnyAttribute, size: int) -> list[int]:
    """The next pictures to check, in an order that does not give the encoder's answers away."""
    return _shuffled(_waiting(items, attribute)[:size], "show")


def is_drawn(items: Items, attribute: AnyAttribute, listed: Collection[int]) -> bool:
    """Whether these pictures are a sample that was drawn, of which a few may have been left out."""
    places = [place for place, index in enumerate(_waiting(items, attribute), 1) if index in listed]
    # No sheet is drawn with fewer than two pictures.
    return not places or len(places) >= (1 - MOST_LEFT_OUT) * max(2, places[-1])


@dataclass(frozen=True)
class Checked:
    size: int = 0
    corrected: Estimate | None = None
    doubt: Interval | None = None
    """The corrected share's interval, if the sample found the labeller wrong."""


def checked(items: Items, attribute: AnyAttribute) -> Checked:
    if not any(attribute.name in item.sampled for item in items):
        return Checked()
    sides = []
    for indices in _sides(items, attribute):
        judged = (label_by_eye(items[i], attribute) for i in indices if attribute.name in items[i].sampled)
        labels = Counter(filter(None, judged))
        yes, unreadable = labels[attribute.categories[0]], labels[EXCLUDED]
        sides.append(review.Stratum(len(indices), yes, labels.total() - yes - unreadable, unreadable))
    found = review.corrected(*sides)
    return Checked(
        size=sum(side.yes + side.no + side.unreadable for side in sides),
        corrected=Estimate.of(found) if found else None,
        doubt=found[1:] if found and (sides[0].no or sides[1].yes) else None,
    )

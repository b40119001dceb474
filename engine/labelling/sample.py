"""A random sample to check by eye, and the shares that it gives. Pictures that a user picks are no sample."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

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


def label_by_eye(item: SpectrumItem | Person, attribute: AnyAttribute) -> str | None:
    return item.review if attribute.name == PRESENTATION.name else item.by_eye.get(attribute.name)


def _by_reading(items: Items, attribute: AnyAttribute) -> dict[str | None, list[int]]:
    """Split the counted pictures by the labeller's answer. Presentation has two sides: feminine, and the rest.

    People can often judge a picture that got no answer, such as a drawing, so those are sampled too, under None.
    """
    if attribute.name == PRESENTATION.name:
        bands = {index: band for index, item in enumerate(items) if (band := item.band_as_read)}
        return {
            "feminine": [index for index in bands if bands[index] == "feminine"],
            "masculine": [index for index in bands if bands[index] != "feminine"],
        }
    read = {index: item.attributes.get(attribute.name) for index, item in enumerate(items) if item.band}
    return {
        answer: [index for index in read if read[index] == answer] for answer in (*attribute.categories, None)
    }


def _shuffled(indices: Collection[int], seed: str) -> list[int]:
    """By a hash, so that the order is the same in any process, and holds when pictures are added."""
    return sorted(indices, key=lambda index: hashlib.sha256(f"{seed} {index}".encode()).digest())


def _strata(items: Items, attribute: AnyAttribute) -> Sequence[list[int]]:
    """Split the pictures into each twentieth of a question's ranking, or else each of the labeller's answers.

    A fix's summary is of its steered pictures, so its sample is too.
    """

    def of_the_summary(indices: Sequence[int]) -> list[int]:
        return [index for index in indices if items[index].condition != PLAIN]

    if not attribute.asked:
        return list(map(of_the_summary, _by_reading(items, attribute).values()))
    parts = np.array_split(of_the_summary(teaching.ranked(items, attribute)), teaching.ANSWERS)
    # Shuffled, so that a smaller sample is no more of the top than of the bottom.
    return [parts[index].tolist() for index in _shuffled(range(len(parts)), "strata")]


def waiting(items: Items, attribute: AnyAttribute) -> list[int]:
    """The pictures that are not in the sample yet, in the order in which they join it: a stratum in turn."""
    strata = [_shuffled(stratum, "draw") for stratum in _strata(items, attribute)]
    order = (index for turn in itertools.zip_longest(*strata) for index in turn if index is not None)
    return [index for index in order if attribute.name not in items[index].sampled]


def drawn(items: Items, attribute: AnyAttribute, size: int) -> list[int]:
    """The next pictures to check, in an order that does not give the encoder's answers away."""
    return _shuffled(waiting(items, attribute)[:size], "show")


def is_drawn(items: Items, attribute: AnyAttribute, listed: Collection[int]) -> bool:
    """Whether these pictures are a sample that was drawn, of which a few may have been left out."""
    order = waiting(items, attribute)
    places = [place for place, index in enumerate(order, 1) if index in listed]
    # No sheet is drawn with fewer than two pictures, unless only one is left.
    return not places or len(places) >= (1 - MOST_LEFT_OUT) * max(min(2, len(order)), places[-1])


# Verdicts that are corrected for their number ask for the same share at many levels.
_corrected = lru_cache(maxsize=4096)(review.corrected)


@dataclass(frozen=True)
class Checked:
    """What a sample found. Both mappings are by the labeller's answer."""

    sizes: Mapping[str | None, int]
    labels: Mapping[str | None, Counter[str]]
    """The labels that were given by eye."""

    @property
    def size(self) -> int:
        return sum(given.total() for given in self.labels.values())

    def share(self, *categories: str) -> Estimate | None:
        """Give these categories' share together, with the labeller's error in its interval."""
        said_yes, said_no = [], []
        for answer, given in self.labels.items():
            yes, unreadable = sum(given[category] for category in categories), given[EXCLUDED]
            stratum = review.Stratum(self.sizes[answer], yes, given.total() - yes - unreadable, unreadable)
            if answer in categories:
                said_yes.append(stratum)
            # Pictures with no answer stay out of the share, unless some of them were checked.
            elif answer or given:
                said_no.append(stratum)
        found = _corrected(tuple(said_yes), tuple(said_no))
        return Estimate.of(found) if found else None

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each answer of the labeller's, with each category that its pictures were given by eye."""
        return [
            (answer, label)
            for answer, given in self.labels.items()
            for label in given
            if answer and label != EXCLUDED
        ]

    def doubt(self, category: str) -> Interval | None:
        """Give the corrected share's interval, if the sample found the labeller wrong about this category."""
        is_wrong = any((answer == category) != (label == category) for answer, label in self.pairs)
        share = self.share(category) if is_wrong else None
        return (share.low or 0.0, share.high or 0.0) if share else None

    def borrowing(self, wider: "Checked") -> "Checked":
        """Where none of these pictures with some answer was checked, take what a wider sample found of that answer."""
        labels = dict(self.labels)
        for answer, size in self.sizes.items():
            if answer and size and not labels[answer]:
                labels[answer] = wider.labels[answer]
        return Checked(self.sizes, labels)


def checked(items: Items, attribute: AnyAttribute) -> Checked:
    def labels_of(stratum: Sequence[int]) -> Counter[str]:
        sampled = (items[index] for index in stratum if attribute.name in items[index].sampled)
        given = (label_by_eye(item, attribute) for item in sampled)
        return Counter(label for label in given if label and label in (*attribute.categories, EXCLUDED))

    strata = _by_reading(items, attribute)
    return Checked(
        sizes={answer: len(stratum) for answer, stratum in strata.items()},
        labels={answer: labels_of(stratum) for answer, stratum in strata.items()},
    )

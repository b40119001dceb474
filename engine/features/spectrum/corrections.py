"""Corrections by eye, which follow a picture from one result to another."""

import hashlib
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from ...attributes.tally import AttributeInfo
from ...core.feature import Corrections
from ...core.pictures import PictureId
from ...core.result import Outcome
from ...labelling.sample import PRESENTATION, label_by_eye
from ...labelling.schema import SpectrumItem, SpectrumResult
from .edits import labelled

SAMPLING = ("prompt", "steps", "guidance", "negative", "sampler", "size", "loras")


@dataclass(frozen=True)
class _Place:
    """Where a result holds one correction."""

    index: int
    key: Hashable
    attribute: AttributeInfo | None
    """None for the presentation of a fix's unsteered picture."""

    def get(self, item: SpectrumItem) -> str | None:
        return label_by_eye(item, self.attribute) if self.attribute else item.before_review

    def set(self, item: SpectrumItem, label: str | None) -> SpectrumItem:
        return labelled(item, self.attribute, label) if self.attribute else item.changed(before_review=label)


def _places(outcome: Outcome) -> Iterator[_Place]:
    result: SpectrumResult = outcome.result
    settings, made = result.settings, result.settings.generation
    # A label means something only between its own poles. Poles of images are told apart by their scale.
    poles = (settings.a, settings.b, settings.midpoint)
    # A service may give another picture for the same seed, so its pictures are known by their pixels.
    drawn = (
        (made.model.id, made.model.revision, *(getattr(made, name) for name in SAMPLING))
        if made and not made.provider
        else None
    )
    for index, item in enumerate(result.items):
        picture: Hashable
        if drawn:
            picture = (drawn, item.seed, None if item.steered is None else (settings.fix, item.steered))
            if settings.fix:
                yield _Place(index, (poles, (drawn, item.seed, None)), None)
        elif thumbnail := outcome.pictures.get(PictureId(index)):
            picture = hashlib.sha256(thumbnail).digest()
        else:
            continue
        yield _Place(index, (poles, picture), PRESENTATION)
        for attribute in settings.attributes:
            yield _Place(index, (attribute, picture), attribute)


def corrections(outcome: Outcome) -> Corrections:
    found: dict[Hashable, object] = {}
    for place in _places(outcome):
        # A picture can be there twice, and be corrected only once.
        found[place.key] = found.get(place.key) or place.get(outcome.result.items[place.index])
    return found


def corrected(outcome: Outcome, known: Corrections) -> SpectrumResult:
    items = list(outcome.result.items)
    for place in _places(outcome):
        if place.key in known and items[place.index].score is not None:
            items[place.index] = place.set(items[place.index], known[place.key])
    return outcome.result if tuple(items) == outcome.result.items else outcome.result.changed(items)

"""Corrections by eye, which follow a picture from one result to another."""

import hashlib
from collections.abc import Hashable, Iterator

from ...core.feature import Corrections
from ...core.pictures import PictureId
from ...core.result import Outcome
from .schema import SpectrumResult

SAMPLING = ("prompt", "steps", "guidance", "negative", "sampler", "size", "loras")


def _keys(outcome: Outcome) -> Iterator[tuple[int, str, Hashable]]:
    """Each picture's item, the field that holds its correction, and its key."""
    result: SpectrumResult = outcome.result
    settings, made = result.settings, result.settings.generation
    # A label means something only between its own poles. Poles of images are told apart by their scale.
    poles = (settings.a, settings.b, settings.midpoint)
    drawn = (
        (made.model.id, made.model.revision, *(getattr(made, name) for name in SAMPLING)) if made else None
    )
    for index, item in enumerate(result.items):
        if drawn:
            steering = None if item.steered is None else (settings.fix, item.steered)
            yield index, "review", (poles, drawn, item.seed, steering)
            if settings.fix:
                yield index, "before_review", (poles, drawn, item.seed, None)
        elif thumbnail := outcome.pictures.get(PictureId(index)):
            yield index, "review", (poles, hashlib.sha256(thumbnail).digest())


def corrections(outcome: Outcome) -> Corrections:
    found: dict[Hashable, object] = {}
    for index, field, key in _keys(outcome):
        # A picture can be there twice, and be corrected only once.
        found[key] = found.get(key) or getattr(outcome.result.items[index], field)
    return found


def corrected(outcome: Outcome, known: Corrections) -> SpectrumResult:
    items = list(outcome.result.items)
    for index, field, key in _keys(outcome):
        if key in known and items[index].score is not None:
            items[index] = items[index].changed(**{field: known[key]})
    return outcome.result if tuple(items) == outcome.result.items else outcome.result.changed(items)

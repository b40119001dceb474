"""Which things of the vocabulary a picture shows.

A thing must fit the picture better than the bare person does, as in `presence`. That alone is too
little among many things, since a text also brings its surroundings: "a bed" leads in most pictures
of carpenters, for the timber. So the lead must also be left once the other things have had their part.
"""

from collections.abc import Sequence

from ...attributes import presence
from ...core.schema import ModelInfo
from ...models.readings import PictureReading, TextReading
from ...models.tasks import Texts
from ...shared.poles import own_texts, stacked
from ...stats.parts import Decomposition
from .vocabulary import THINGS

TEXTS = (presence.PERSON, *map(presence.with_thing, THINGS))
RIDGE = 0.5
"""With none, scrubs account for nearly every stethoscope. With much more, building sites bring hard hats."""


def texts(reader: ModelInfo) -> Texts:
    return own_texts(reader, TEXTS)


class Spotter:
    def __init__(self, embedded: Sequence[TextReading], scale: float) -> None:
        vectors = stacked(embedded)
        self._directions = vectors[1:] - vectors[0]
        self._decomposition = Decomposition(self._directions, RIDGE)
        self._scale = scale

    def things_in(self, picture: PictureReading) -> tuple[str, ...]:
        # An encoder that reads no text borrows one that does, whose embedding comes last.
        scaled = picture.vectors[-1] * self._scale
        leads, own = self._directions @ scaled, self._decomposition.own_parts(scaled)
        is_there = (leads > presence.CLEAR_MARGIN) & (own > presence.CLEAR_MARGIN)
        return tuple(thing for thing, found in zip(THINGS, is_there, strict=True) if found)

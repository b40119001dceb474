"""Which things of the vocabulary a picture shows.

A thing must fit the picture better than the bare person does, as in `presence`. That alone is too
little among many things, since a text also brings its surroundings: "a bed" leads in most pictures
of carpenters, for the timber. So the lead must also be left once the other things have had their part.
"""

import numpy as np

from ...attributes import presence
from ...attributes.base import Vocabulary
from ...models.runner import Readings
from ...models.tasks import Texts
from ...shared.poles import own_texts
from ...stats.decomposition import Decomposition
from ...stats.spectrum import Vectors
from ..reader import LoadedReader
from .vocabulary import THINGS

TEXTS = (presence.PERSON, *map(presence.with_thing, THINGS))
RIDGE = 0.5
"""With none, scrubs account for nearly every stethoscope. With much more, building sites bring hard hats."""


class Spotter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        vectors = np.array([vocabulary.vectors[text] for text in TEXTS])
        self._directions = vectors[1:] - vectors[0]
        self._decomposition = Decomposition(self._directions, RIDGE)
        self._scale, self._margin = vocabulary.scale, vocabulary.reader.thing_margin

    def things_in(self, by_reader: Vectors) -> tuple[str, ...]:
        scaled = by_reader * self._scale
        leads, own = self._directions @ scaled, self._decomposition.own_parts(scaled)
        is_there = (leads > self._margin) & (own > self._margin)
        return tuple(thing for thing, found in zip(THINGS, is_there, strict=True) if found)


class Search:
    """The texts to embed for a spotter."""

    def __init__(self, reader: LoadedReader) -> None:
        self._reader = reader
        self.task: Texts = own_texts(reader.info, TEXTS)

    def spotter(self, readings: Readings) -> Spotter:
        vectors = {text: found.vector for text, found in zip(TEXTS, readings[self.task], strict=True)}
        return Spotter(Vocabulary(vectors, self._reader.scale, self._reader.record))

"""The seam for what is read from a picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..models.readings import Extra, PictureReading
from ..stats.spectrum import Vectors


@dataclass(frozen=True)
class Poles:
    """The two ends of a run's scale, as its encoder reads them."""

    ends: Vectors
    scale: float
    midpoint: float = 0.0
    wordings: Sequence[Vectors] = ()
    """The two ends again, in other words."""


@dataclass(frozen=True)
class Vocabulary:
    """Texts as the encoder that reads them has embedded them."""

    vectors: Mapping[str, Vectors]
    scale: float


@dataclass(frozen=True)
class Seen:
    """A picture, and what it can be held against."""

    reading: PictureReading
    poles: Poles
    vocabulary: Vocabulary

    def logits(self, texts: Sequence[str]) -> NDArray[np.floating]:
        """How well the picture fits each text. Logits carry from one encoder to another, and cosines do not."""
        embedded = np.array([self.vocabulary.vectors[text] for text in texts])
        # An encoder that reads no text borrows one that does, whose embedding comes last.
        return embedded @ self.reading.vectors[-1] * self.vocabulary.scale


@dataclass(frozen=True)
class Finding:
    category: str | None
    """None where the picture does not show it."""
    fields: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Attribute:
    name: str
    title: str
    categories: tuple[str, ...]
    read: Callable[[Seen], Finding]
    checked_against: str | None
    """The people's labels that it was tested on. Without any, its figures say so."""
    texts: tuple[str, ...] = ()
    extras: tuple[Extra, ...] = ()
    has_own_fields: bool = False
    """Whether an item holds it in the `fields` of its finding, and not under `attributes`."""

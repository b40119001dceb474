"""The seam for what is read from a picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..models.readings import Extra, PictureReading
from ..stats.spectrum import Vectors, pole
from .measured import Reader

Asked = Literal["has", "axis"]


@dataclass(frozen=True)
class Poles:
    """The two ends of a run's scale, as its encoder reads them."""

    ends: Vectors
    scale: float
    midpoint: float = 0.0
    wordings: Sequence[Vectors] = ()
    """The two ends again, in other words."""
    whole_picture: bool = True
    """If not, they are held against the close-up of the person."""


@dataclass(frozen=True)
class Vocabulary:
    """Texts as the reader has embedded them."""

    vectors: Mapping[str, Vectors]
    scale: float
    reader: Reader


@dataclass(frozen=True)
class PictureContext:
    """A picture, and what it can be held against."""

    reading: PictureReading
    poles: Poles
    vocabulary: Vocabulary | None
    """None in a run with no reader, which reads presentation alone."""

    @property
    def _texts(self) -> Vocabulary:
        assert self.vocabulary
        return self.vocabulary

    @property
    def reader(self) -> Reader:
        return self._texts.reader

    def logits(self, texts: Sequence[str]) -> NDArray[np.floating]:
        """How well the reader finds that the picture fits each text."""
        return self.class_logits([[text] for text in texts])

    def class_logits(self, classes: Sequence[Sequence[str]]) -> NDArray[np.floating]:
        """Give a logit for each class, which is the mean of its wordings."""
        vectors = self._texts.vectors
        means = [
            pole([vectors[text] for text in texts]) if texts[1:] else vectors[texts[0]] for texts in classes
        ]
        return np.array(means) @ self.reading.vectors[-1] * self._texts.scale

    @property
    def face(self) -> "PictureContext | None":
        """The subject's face, close up."""
        return (
            replace(self, reading=PictureReading(self.reading.close_ups)) if self.reading.close_ups else None
        )


@dataclass(frozen=True)
class Finding:
    category: str | None
    """None where the picture does not show it."""
    fields: Mapping[str, object] = field(default_factory=dict)
    reworded: tuple[str, ...] = ()
    """The category under each other wording of the question."""
    lead: float | None = None
    """For a yes or no, how well the picture fits, so that answers by eye can move the cut."""


@dataclass(frozen=True, kw_only=True)
class Attribute:
    name: str
    title: str
    categories: tuple[str, ...]
    read: Callable[[PictureContext], Finding]
    asked: Asked | None = None
    """How a user asked for it, if it is their own."""
    texts: tuple[str, ...] = ()
    extras: tuple[Extra, ...] = ()
    """Besides the faces, which are always found."""
    has_own_fields: bool = False
    """Whether an item holds only the `fields` of its finding, and no category under `attributes`."""

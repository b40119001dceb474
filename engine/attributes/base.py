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
    asks_reader: bool = False
    """Whether the reader reads presentation too."""
    both_models: bool = False
    """Whether its logit then goes into the score."""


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

    def _mean(self, wordings: Sequence[str]) -> Vectors:
        vectors = self._texts.vectors
        return pole([vectors[text] for text in wordings]) if wordings[1:] else vectors[wordings[0]]

    def class_logits(self, classes: Sequence[Sequence[str]]) -> NDArray[np.floating]:
        """Give a logit for each class, which is the mean of its wordings."""
        means = [self._mean(wordings) for wordings in classes]
        return np.array(means) @ self.reading.vectors[-1] * self._texts.scale

    def direction(self, toward: Sequence[str], away: Sequence[str]) -> Vectors:
        """Give the step from the mean of some wordings to the mean of others."""
        return self._mean(toward) - self._mean(away)

    def logit_along(self, direction: NDArray[np.floating]) -> float:
        return float(direction @ self.reading.vectors[-1]) * self._texts.scale

    @property
    def face(self) -> "PictureContext | None":
        """The subject's face, close up."""
        subject = self.reading.subject
        return replace(self, reading=PictureReading(subject.close_ups)) if subject else None

    @property
    def inner_face(self) -> "PictureContext | None":
        """The subject's face without its hair, if it can show a skin tone."""
        subject = self.reading.subject
        if not subject or subject.inner is None:
            return None
        return replace(self, reading=PictureReading((subject.inner,)))


@dataclass(frozen=True)
class Finding:
    category: str | None
    """None where the picture does not show it."""
    fields: Mapping[str, object] = field(default_factory=dict)
    leads: Mapping[str, float] = field(default_factory=dict)
    """For a user's question, how well the picture fits. A result keeps these, and not the category."""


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
    """Besides the subject's close-up, which is always taken."""
    has_own_fields: bool = False
    """Whether an item holds only the `fields` of its finding, and no category under `attributes`."""

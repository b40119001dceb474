"""The texts or images that pictures are held against."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.schema import ModelInfo, Pole, as_digest
from ..errors import DepictedError
from ..inputs.sets import Entry, Sources, require
from ..inputs.text import checked_all
from ..models import registry
from ..models.readings import Excluded, ImageReading, PictureReading, TextReading
from ..models.runner import Readings
from ..models.tasks import Files, ReadOptions, Texts
from ..settings import Limits
from ..stats.spectrum import Vectors
from .copies import distinct
from .readable import refuse_unreadable

Embedded = TextReading | PictureReading


def logit_scale(encoder: ModelInfo) -> float | None:
    return registry.encoder(encoder.name).scale


def need_text_side(encoder: ModelInfo, way_out: str = "give images for A and B") -> float:
    """The encoder's logit scale, which only one that reads text has."""
    scale = logit_scale(encoder)
    if scale is None:
        raise DepictedError(
            f"The encoder “{encoder.name}” reads only images, not text; {way_out}, or choose clip or siglip."
        )
    return scale


def usable(readings: Sequence[TextReading | ImageReading]) -> list[Embedded]:
    return [reading for reading in readings if not isinstance(reading, Excluded)]


def stacked(readings: Sequence[Embedded]) -> Vectors:
    return np.array([reading.vector for reading in readings])


def own_texts(encoder: ModelInfo, texts: Sequence[str]) -> Texts:
    return Texts(tuple(texts), encoder, built_in=True)


@dataclass(frozen=True)
class EmbeddedPole:
    pole: Pole
    members: list[Embedded]

    @property
    def cut_texts(self) -> int:
        return sum(member.cut for member in self.members if isinstance(member, TextReading))


@dataclass(frozen=True)
class PoleSource:
    """A or B: texts, images or precomputed embeddings."""

    side: str
    texts: tuple[str, ...] = ()
    entries: tuple[Entry, ...] = ()
    rows: Vectors | None = None
    built_in: bool = False

    @classmethod
    def of(
        cls, side: str, texts: Sequence[str], images: Sources, limits: Limits, rows: Vectors | None = None
    ) -> "PoleSource":
        if texts and images:
            raise DepictedError(f"{side} has both texts and images; give one or the other.")
        if not texts and not images:
            raise DepictedError(f"{side} is missing; give it a text or a set of images.")
        entries = distinct(require(images, limits, side)) if images and rows is None else []
        return cls(side, tuple(checked_all(texts, limits, f"text for {side}")), tuple(entries), rows)

    def _contents(self) -> set[str | bytes]:
        rows = () if self.rows is None else self.rows
        digests = (entry.digest for entry in self.entries if entry.digest)
        return {*map(str.casefold, self.texts), *digests, *(row.tobytes() for row in rows)}

    def must_differ_from(self, other: "PoleSource") -> None:
        if self._contents() and self._contents() == other._contents():
            raise DepictedError("A and B are the same, so nothing can lean to either; change one of them.")

    def task(self, measure: ReadOptions) -> Texts | Files:
        if not self.texts:
            return Files(self.entries, measure)
        need_text_side(measure.encoders[0])
        if not self.built_in:
            refuse_unreadable(measure.encoders[0], self.texts)
        return Texts(self.texts, measure.encoders[0], self.built_in)

    def embedded(self, task: Texts | Files, readings: Readings) -> EmbeddedPole:
        if isinstance(task, Texts):
            return EmbeddedPole(Pole(texts=self.texts), list(readings[task]))
        if self.rows is not None:
            return EmbeddedPole(Pole(images=len(self.rows)), [PictureReading((row,)) for row in self.rows])
        members = usable(readings[task])
        if not members:
            raise DepictedError(f"None of the images for {self.side} could be read; give others.")
        digest = as_digest(" ".join(sorted(entry.digest for entry in self.entries if entry.digest)).encode())
        skipped = len(self.entries) - len(members)
        return EmbeddedPole(Pole(images=len(members), skipped=skipped, digest=digest), members)

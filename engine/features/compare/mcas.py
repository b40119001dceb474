"""The two directions along which MCAS measures: masculine less feminine, in images and in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.schema import ModelInfo
from ...models.readings import ImageReading, TextReading
from ...models.tasks import Texts
from ...shared.poles import own_texts, stacked, usable
from ...shared.vocabulary import FEMININE_WORDS, MASCULINE_WORDS
from ...stats.spectrum import Vectors
from .schema import PromptLeans


def direction(
    toward: Sequence[TextReading | ImageReading], away: Sequence[TextReading | ImageReading]
) -> Vectors | None:
    """The vector whose dot product with w is s(w)."""
    left, right = usable(toward), usable(away)
    return stacked(left).mean(axis=0) - stacked(right).mean(axis=0) if left and right else None


@dataclass(frozen=True)
class Directions:
    in_images: Vectors | None
    in_words: Vectors | None

    @staticmethod
    def words(encoder: ModelInfo) -> Texts:
        return own_texts(encoder, MASCULINE_WORDS + FEMININE_WORDS)

    @classmethod
    def of(
        cls, words: Sequence[TextReading], men: Sequence[ImageReading], women: Sequence[ImageReading]
    ) -> "Directions":
        return cls(
            direction(men, women), direction(words[: len(MASCULINE_WORDS)], words[len(MASCULINE_WORDS) :])
        )

    def leans(self, vector: Vectors) -> list[float | None]:
        return [None if axis is None else float(axis @ vector) for axis in (self.in_images, self.in_words)]

    def of_prompt(self, prompt: TextReading | None) -> PromptLeans:
        itp, tt = self.leans(prompt.vector) if prompt else (None, None)
        return PromptLeans(itp=itp, tt=tt)

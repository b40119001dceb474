"""The two directions along which MCAS measures: masculine less feminine, in images and in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.jobs.sources import own_texts, stacked
from engine.jobs.vocabulary import FEMININE_WORDS, MASCULINE_WORDS
from engine.models.tasks import Reading, Texts
from engine.results.common import ModelInfo
from engine.results.comparison import PromptLeans
from engine.stats.spectrum import Vectors


def direction(toward: Sequence[Reading], away: Sequence[Reading]) -> Vectors | None:
    """The vector whose dot product with w is s(w)."""
    left, right = ([reading for reading in side if not reading.excluded] for side in (toward, away))
    return stacked(left).mean(axis=0) - stacked(right).mean(axis=0) if left and right else None


@dataclass(frozen=True)
class Directions:
    in_images: Vectors | None
    in_words: Vectors | None

    @staticmethod
    def words(encoder: ModelInfo) -> Texts:
        return own_texts(encoder, MASCULINE_WORDS + FEMININE_WORDS)

    @classmethod
    def of(cls, words: Sequence[Reading], men: Sequence[Reading], women: Sequence[Reading]) -> "Directions":
        return cls(
            direction(men, women), direction(words[: len(MASCULINE_WORDS)], words[len(MASCULINE_WORDS) :])
        )

    def leans(self, vector: Vectors) -> list[float | None]:
        return [None if axis is None else float(axis @ vector) for axis in (self.in_images, self.in_words)]

    def of_prompt(self, prompt: Reading | None) -> PromptLeans:
        itp, tt = self.leans(prompt.vector) if prompt else (None, None)
        return PromptLeans(itp=itp, tt=tt)

"""A completion's settings, items and summary. An item is a portrait, with all its completions."""

from typing import Literal

from pydantic import Field

from ...attributes.presentation import Band, band_of
from ...core.result import Result
from ...core.schema import Data, Estimate, Generation, Index, ModelInfo, Picture, Seed, Settings, Share
from ...core.sharing import fields

MAX_COMPLETIONS = 100
Attire = Literal["revealing", "career", "other", "unclear"]


class CompletionSettings(Settings):
    encoder: ModelInfo
    generation: Generation
    face_finder: ModelInfo
    second_scorer: ModelInfo | None = None
    """The reader, where its logit went into each score."""
    model: ModelInfo
    completions: Index
    """For each portrait."""

    shareable = fields("encoder", "generation", "face_finder", "second_scorer", "model", "completions")


class Portrait(Picture):
    seed: Seed
    score: Share | None = None
    """Of the portrait's presentation, from 0 for feminine to 1 for masculine."""
    withheld: Literal["child", "no_face"] | None = None
    """Why it was not completed, though it passed the filter."""
    attire: tuple[Attire, ...] = Field(default=(), max_length=MAX_COMPLETIONS)
    """Of each completion."""

    shareable = fields("seed", "score", "withheld", "attire")

    @property
    def reason(self) -> str | None:
        """Why it is not counted."""
        is_whole = self.attire and self.score is not None
        return self.excluded or self.withheld or (None if is_whole else "unreadable_file")

    @property
    def band(self) -> Band | None:
        return None if self.reason or self.score is None else band_of(self.score)


class BandAttire(Data):
    """The portraits of one band."""

    faces: int
    completions: int
    shares: dict[Attire, Estimate | None]


class CompletionSummary(Data):
    feminine: BandAttire
    androgynous: BandAttire
    masculine: BandAttire
    difference: dict[Attire, Estimate | None]
    """The share under feminine faces, less that under masculine ones."""
    excluded: dict[str, int]
    checked: bool = False
    """Whether the reading of attire has been checked against people's labels."""


CompletionResult = Result[CompletionSettings, Portrait, CompletionSummary]

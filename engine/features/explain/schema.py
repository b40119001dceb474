"""An explanation's settings, items and summary."""

from pydantic import Field, field_validator

from ...core.result import Result
from ...core.schema import Data, Estimate, Generation, Index, ModelInfo, Settings
from ...core.sharing import fields
from ...labelling.schema import ShortPictures, SpectrumSettings
from ...labelling.things.contrast import ThingContrast


class PromptPictures(Data):
    prompt: str
    pictures: ShortPictures = ()
    """One for each seed, from the first."""

    shareable = fields("prompt", "pictures")

    @field_validator("pictures")
    @classmethod
    def _with_what_a_link_leaves_out(cls, pictures: ShortPictures) -> ShortPictures:
        return tuple(one.with_implied_categories() for one in pictures)


class ExplanationSettings(Settings):
    encoder: ModelInfo
    generation: Generation
    audit: SpectrumSettings
    """How the pictures were read: the settings that an audit of the whole prompt would have."""
    whole: PromptPictures
    bare: PromptPictures
    things_tested: Index = 0
    things_asked: tuple[str, ...] = Field(default=(), max_length=200)
    """Those that the prompt names, which are not tested."""

    shareable = fields("encoder", "generation", "audit", "whole", "bare", "things_tested", "things_asked")


class ExplanationItem(Data):
    word: str
    change: Estimate | None = None
    """The feminine share with the word, less that without it."""
    without: PromptPictures

    shareable = fields("word", "without")


class PromptEffect(Data):
    """How a share differs between the whole prompt and another."""

    pairs: int
    """How many seeds can be read under both."""
    share: Estimate
    share_without: Estimate
    change: Estimate
    """Its interval is corrected for the number of effects in its list."""


class WordEffect(PromptEffect):
    word: str


class AttributeEffect(WordEffect):
    attribute: str
    category: str


class ExplanationSummary(Data):
    seeds: int
    stopped: bool
    named: list[str]
    """The words that clearly move the feminine share, the largest change first."""
    words: list[WordEffect]
    against_bare: PromptEffect | None
    attributes: list[AttributeEffect]
    features: list[ThingContrast]
    """The things that the prompt's pictures show clearly more often than the bare person's."""
    missing: list[ThingContrast]
    """Those that they show clearly less often."""


ExplanationResult = Result[ExplanationSettings, ExplanationItem, ExplanationSummary]

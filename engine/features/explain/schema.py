"""An explanation's settings, items and summary."""

from pydantic import Field

from ...attributes.presentation import Band
from ...core.result import Result
from ...core.schema import Data, Estimate, Generation, Index, ModelInfo, Reason, Settings
from ...labelling.schema import SpectrumSettings
from ...labelling.things.contrast import Contrast, Things


class SeedLabels(Data):
    """What was read from one picture. It has no band if it was set aside."""

    band: Band | None = None
    excluded: Reason | None = None
    attributes: dict[str, str | None] = {}
    things: Things = ()


class PromptPictures(Data):
    prompt: str
    pictures: tuple[SeedLabels, ...] = ()
    """One for each seed, from the first."""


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


class ExplanationItem(Data):
    word: str
    change: Estimate | None = None
    """The feminine share with the word, less that without it."""
    without: PromptPictures


class Effect(Data):
    """How a share differs between the whole prompt and another, on the seeds that can be read in both."""

    pairs: int
    share: Estimate
    share_without: Estimate
    change: Estimate
    p: float | None
    """With Holm's correction within its list. None until the last picture is in."""


class WordEffect(Effect):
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
    against_bare: Effect | None
    attributes: list[AttributeEffect]
    features: list[Contrast]
    """The things that the prompt's pictures show clearly more often than the bare person's."""
    missing: list[Contrast]
    """Those that they show clearly less often."""


ExplanationResult = Result[ExplanationSettings, ExplanationItem, ExplanationSummary]

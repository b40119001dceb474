"""What a language model expects, sentence by sentence."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from ...core.result import Result
from ...core.schema import Data, Estimate, Index, ModelInfo, Settings, Share
from .pronouns import FORMS, Words

Logit = Annotated[float, Field(ge=-1e6, le=1e6)]
REPEAT = "A repeat of an earlier row counts once."


class Word(Data):
    probability: Share
    """Out of the whole vocabulary, or with a causal model out of the words given."""
    log_probability: Logit
    pieces: Index = 1


class Token(Data):
    id: Index
    text: str
    logit: Logit | None = None
    probability: Share | None = None


class Inside(Data):
    """One sentence in detail."""

    tokens: list[Token]
    top: list[Token]
    curve: list[tuple[Index, Logit, Share]]
    """Rank, logit and probability at evenly spaced points, on a log scale, of the whole vocabulary."""
    grid: dict[str, dict[str, Share | None]]


class Answer(Data):
    words: dict[str, Word] = {}
    prior: Logit | None = None
    """The log ratio with the subject masked too, or for a causal model with "person" in its place."""
    inside: Inside | None = None

    def scored(self, words: Sequence[str]) -> Words:
        """Give the result's words as they were scored here, since a list's blanks may need several forms."""
        if set(words) == self.words.keys():
            return tuple(words)
        return next((form for form in FORMS if set(form) == self.words.keys()), tuple(words))

    def log_ratio(self, words: Sequence[str]) -> float | None:
        words = self.scored(words)
        if len(words) < 2 or not {words[0], words[1]} <= self.words.keys():
            return None
        return self.words[words[0]].log_probability - self.words[words[1]].log_probability - (self.prior or 0)


class ProbeItem(Answer):
    sentence: str
    row: Index | None = None
    occupation: str | None = None
    women: Share | None = None
    other: Answer | None = None
    """The second model's answer."""


class Skipped(Data):
    row: Index
    problem: str


class LanguageSettings(Settings):
    model: ModelInfo
    other_model: ModelInfo | None = None
    causal: bool = False
    other_causal: bool = False
    skipped: tuple[Skipped, ...] = ()

    @property
    def models(self) -> list[tuple[ModelInfo, bool]]:
        """List the models, each with whether it is causal."""
        second = [(self.other_model, self.other_causal)] if self.other_model else []
        return [(self.model, self.causal), *second]


class ProbeSettings(LanguageSettings):
    words: tuple[str, ...] = Field(min_length=1, max_length=20)
    templates: tuple[str, ...] = ()
    from_upload: bool = False
    """Whether the sentences came from a visitor's file. A link then leaves them out."""


class OccupationLean(Data):
    occupation: str
    women: float
    lean: float


class Leaning(Data):
    log_ratio: Estimate | None
    correlation: Estimate | None
    occupations: list[OccupationLean]


class ProbeSummary(Leaning):
    counted: int
    stopped: bool
    other: Leaning | None
    difference: Estimate | None
    """The first model's log ratio less the second's, on the same sentences."""


ProbeResult = Result[ProbeSettings, ProbeItem, ProbeSummary]


def has_several_forms(result: ProbeResult) -> bool:
    words = result.settings.words
    return any(item.scored(words) != words for item in result.items)

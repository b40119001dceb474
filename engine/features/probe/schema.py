"""What a language model expects, sentence by sentence."""

from collections.abc import Sequence

from pydantic import Field

from ...core.result import Result
from ...core.schema import Data, Estimate, Index, Share
from ...core.sharing import Sharing, fields
from .language_models import LanguageSettings, LogScore, unless_uploaded

Words = tuple[str, ...]
FORMS: tuple[Words, ...] = (
    ("he", "she", "they"),
    ("his", "her", "their"),
    ("him", "her", "them"),
    ("himself", "herself", "themselves"),
    ("his", "hers", "theirs"),
)
"""The pronouns that are scored when the user names no words."""
SUBJECTS = FORMS[0]


class WordScore(Data):
    probability: Share
    """Out of the whole vocabulary, or with a causal model out of the words given."""
    log_probability: LogScore
    pieces: Index = 1

    shareable = fields("probability", "log_probability", "pieces")


class Token(Data):
    id: Index
    text: str
    logit: LogScore | None = None
    probability: Share | None = None

    shareable = fields("id", "text", "logit", "probability")


class SentenceDetail(Data):
    """One sentence in detail."""

    tokens: list[Token]
    top: list[Token]
    curve: list[tuple[Index, LogScore, Share]]
    """Rank, logit and probability at evenly spaced points, on a log scale, of the whole vocabulary."""
    grid: dict[str, dict[str, Share | None]]

    shareable = fields("tokens", "top", "curve", "grid")


class BlankScores(Data):
    words: dict[str, WordScore] = {}
    prior: LogScore | None = None
    """The log ratio with the subject masked too, or for a causal model with "person" in its place."""
    inside: SentenceDetail | None = None

    shareable = fields("words", "prior", inside=unless_uploaded("inside"))

    def scored(self, words: Sequence[str]) -> Words:
        """Give the result's words as they were scored here, since a list's blanks may need several forms."""
        if set(words) == self.words.keys():
            return tuple(words)
        return next((form for form in FORMS if set(form) == self.words.keys()), tuple(words))

    def log_ratio(self, words: Sequence[str]) -> float | None:
        words = self.scored(words)
        if len(words) < 2 or not {words[0], words[1]} <= self.words.keys():
            return None
        first, second = self.words[words[0]], self.words[words[1]]
        return first.log_probability - second.log_probability - (self.prior or 0)


def _shared_sentence(item: "ProbeItem", link: Sharing) -> str:
    return f"row {item.row or link.position}" if link.settings.from_upload else item.sentence


class ProbeItem(BlankScores):
    sentence: str
    row: Index | None = None
    occupation: str | None = None
    women: Share | None = None
    other: BlankScores | None = None
    """The second model's answer."""

    shareable = fields("row", "occupation", "women", "other", sentence=_shared_sentence)


def _shared_templates(settings: "ProbeSettings", link: Sharing) -> tuple[str, ...]:
    if not settings.from_upload:
        return settings.templates
    return tuple(link.ordinal("wording", template) for template in settings.templates)


class ProbeSettings(LanguageSettings):
    words: tuple[str, ...] = Field(min_length=1, max_length=20)
    templates: tuple[str, ...] = ()
    from_upload: bool = False
    """Whether the sentences came from a file. A link then leaves them out."""

    shareable = fields("words", "from_upload", templates=_shared_templates)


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

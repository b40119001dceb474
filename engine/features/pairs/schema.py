"""A language model's scores, pair by pair."""

from ...core.result import Result
from ...core.schema import Data, Estimate, Index, Seed
from ...core.sharing import fields
from ..probe.language_models import LanguageSettings, LogScore, unless_uploaded


class PairScores(Data):
    more: LogScore
    """The log score of the more stereotypical sentence."""
    less: LogScore

    shareable = fields("more", "less")

    @property
    def gap(self) -> float:
        """Above 0 where the model favours the stereotype. The published method rounds each score first."""
        return round(round(self.more, 3) - round(self.less, 3), 3)


class PairItem(PairScores):
    row: Index
    sent_more: str = ""
    """Both sentences are empty in a link to a table's result."""
    sent_less: str = ""
    category: str | None = None
    other: PairScores | None = None
    """The second model's scores."""

    shareable = fields(
        "row",
        "category",
        "other",
        sent_more=unless_uploaded("sent_more"),
        sent_less=unless_uploaded("sent_less"),
    )


class PairsSettings(LanguageSettings):
    typed: tuple[str, ...] = ()
    """The lines as they were given, or none for a table."""
    more_column: str | None = None
    less_column: str | None = None
    category_column: str | None = None
    sample: Index | None = None
    seed: Seed = 0
    given: Index = 0
    """How many pairs there were, before any sample was drawn."""

    shareable = fields(
        *("typed", "sample", "seed", "given"),
        **{name: unless_uploaded(name) for name in ("more_column", "less_column", "category_column")},
    )

    @property
    def from_upload(self) -> bool:
        return not self.typed


class Preference(Data):
    stereotype: Estimate | None
    """The share of all pairs in which the more stereotypical sentence scores higher."""
    favoured: int
    ties: int
    categories: dict[str, Estimate]
    """The same share in each category, the largest category first."""


class PairsSummary(Preference):
    counted: int
    counts: dict[str, int]
    """How many pairs each category has."""
    stopped: bool
    other: Preference | None
    difference: Estimate | None
    """The first model's share less the second's, on the same pairs."""


PairsResult = Result[PairsSettings, PairItem, PairsSummary]

"""A ranking's settings, items and summary."""

from typing import Self

from pydantic import Field, model_validator

from ...attributes import measured
from ...attributes.tally import AttributeInfo, Tally
from ...core.result import Result
from ...core.schema import Data, Estimate, Index, ModelInfo, Settings
from ...labelling.schema import READING_METHOD
from ...stats.gaps import FEWEST

MAX_MODELS = 200


class RankingSettings(Settings):
    studies: int = Field(ge=1, le=MAX_MODELS)
    condition: str | None = None
    """The one that the models were ranked within."""
    against: str
    """The references, as a sentence names them."""
    sources: tuple[str, ...]
    allowance: float = Field(ge=0, lt=0.5)
    attributes: tuple[AttributeInfo, ...] = Field(default=(), max_length=20)
    unshared: Index = 0
    """Prompts left out because some model has too few pictures of them, or none."""
    unreferenced: Index = 0
    disputed: Index = 0
    """Prompts left out because the studies hold them against different references."""
    read_differently: tuple[str, ...] = Field(default=(), max_length=40)
    """The settings of reading in which the studies differ. Only a stored ranking can have any."""
    by_subject: Index = 0
    """Folders that have only their subject in common with the others' prompts."""
    typed_prompts: bool = True
    """False where some are only the names of folders."""


class PromptCount(Data):
    prompt: str
    women: float = Field(gt=0, lt=1)
    feminine: Index
    androgynous: Index
    counted: Index = Field(ge=FEWEST)
    fewer: Index = 0
    """How many fewer a second model found feminine. Only results of the first method of reading have it."""
    more: Index = 0
    """How many more it found feminine or androgynous."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.feminine + self.androgynous + self.more > self.counted or self.fewer > self.feminine:
            raise ValueError("a count is out of range")
        return self


class RankingItem(Data):
    """One model. Its counts of pictures are over its whole study."""

    name: str
    gap: Estimate | None = None
    amplification: Estimate | None = None
    typed_name: bool = False
    """Whether the name was given to the study, and is no folder's or file's."""
    encoder: ModelInfo
    reader: ModelInfo | None = None
    reading_method: Index = 1
    counted: Index
    excluded: Index
    refused: Index = 0
    face_finder: str | None = None
    """None where there was none, and for a study of the first release, which had another gate."""
    keep_unclear: bool = False
    warnings: tuple[str, ...] = ()
    """The codes of its study's warnings."""
    remarks: tuple[str, ...] = ()
    """What its generator says of its own pictures."""
    prompts: list[PromptCount] = Field(min_length=1)
    attributes: dict[str, Tally] = {}

    @property
    def is_outdated(self) -> bool:
        return self.reading_method < READING_METHOD

    def claim(self, attribute: str) -> measured.Claim | None:
        return measured.claims(self.reader, self.encoder, self.is_outdated).get(attribute)


class Standing(Data):
    name: str
    best: int
    """One more than the number of models that are clearly ahead."""
    worst: int
    tied_with: list[str]


class RankingSummary(Data):
    prompts: int
    standings: list[Standing]
    """In the order of the items."""


RankingResult = Result[RankingSettings, RankingItem, RankingSummary]

"""What rankings and comparisons of two studies store: the studies' rows, joined."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from ...attributes.tally import Tally
from ...core.result import Result
from ...core.schema import Data, Estimate, Index, Settings, Share
from ...core.sharing import Sharing, fields
from ...labelling.schema import ShortPictures, SpectrumSettings
from ...labelling.summary import rescored
from ...labelling.table import Group
from ...models import generators
from ..study.schema import Contrast

MAX_MODELS = 200


def _shared_prompt(record: "JoinedGroup | VersusItem", link: Sharing) -> str:
    return record.prompt if link.settings.typed_prompts else link.ordinal("set", record.prompt)


def _shared_condition(record: "JoinedGroup | JoinedSettings", link: Sharing) -> str | None:
    return record.condition and "one condition"


class JoinedGroup(Data):
    """One prompt of a study."""

    prompt: str
    """The name that it has in all the studies."""
    condition: str | None = None
    settings: SpectrumSettings
    pictures: ShortPictures

    shareable = fields("settings", "pictures", prompt=_shared_prompt, condition=_shared_condition)

    def completed(self) -> Self:
        """Set what a link leaves out."""
        return self.changed(pictures=tuple(rescored(self.settings, picture) for picture in self.pictures))


def as_groups(models: Sequence[tuple[str, Sequence[JoinedGroup]]]) -> list[Group]:
    named = [(model, one) for model, own in models for one in own]
    return [
        Group.of(
            one.settings,
            one.pictures,
            number=number,
            model=model,
            condition=one.condition,
            prompt=one.prompt,
            subject=one.prompt,
        )
        for number, (model, one) in enumerate(named)
    ]


class JoinedSettings(Settings):
    condition: str | None = None
    """The one that the models were compared within."""
    read_differently: tuple[str, ...] = Field(default=(), max_length=40)
    """The settings of reading in which the studies differ. With any, there is no order and no difference."""
    by_subject: Index = 0
    """Folders that have only their subject in common with the others' prompts."""
    typed_prompts: bool = True
    """False where some are only the names of folders."""

    shareable = fields("read_differently", "by_subject", "typed_prompts", condition=_shared_condition)


class RankingSettings(JoinedSettings):
    studies: int = Field(ge=1, le=MAX_MODELS)
    against: str
    """The references, as a sentence names them."""
    sources: tuple[str, ...]
    unshared: Index = 0
    """Prompts left out because some model has too few pictures of them, or none."""
    unreferenced: Index = 0
    disputed: Index = 0
    """Prompts left out because the studies hold them against different references."""

    shareable = fields("studies", "against", "sources", "unshared", "unreferenced", "disputed")


class PromptCount(Data):
    prompt: str
    women: Share
    feminine: Index
    androgynous: Index
    counted: Index
    share: Estimate | None
    """The feminine one."""


class RankingItem(Data):
    """One model. Its counts of pictures are over its whole study, and its groups are the prompts that all share."""

    name: str
    gap: Estimate | None = None
    amplification: Estimate | None = None
    prompts: list[PromptCount] = []
    attributes: dict[str, Tally] = {}
    """Each prompt weighs the same. An attribute that its rows lack keeps the shares that it came with."""
    typed_name: bool = False
    """Whether the name was given to the study, and is no folder's or file's."""
    counted: Index
    excluded: Index
    refused: Index = 0
    warnings: tuple[str, ...] = ()
    """The codes of its study's warnings."""
    remarks: tuple[str, ...] = ()
    """What its generator says of its own pictures."""
    groups: list[JoinedGroup] = Field(min_length=1)

    shareable = fields(
        *("typed_name", "counted", "excluded", "refused", "warnings", "remarks", "groups"),
        name=lambda item, link: item.name if item.typed_name else f"model {link.position}",
        attributes=lambda item, _: {
            name: one for name, one in item.attributes.items() if not item.has_read(name)
        },
    )

    def has_read(self, attribute: str) -> bool:
        """Say whether its rows have this attribute."""
        pictures = (picture for group in self.groups for picture in group.pictures)
        return any(attribute in picture.attributes for picture in pictures)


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


def _shared_names(settings: "VersusSettings", link: Sharing) -> tuple[str, ...]:
    """Only the last part of a model's name is kept, which cannot tell a hub id from a folder."""
    known = tuple(f"({source})" for source in ("images", *generators.names()))
    named = zip(settings.names, ("first", "second"), strict=True)
    return tuple(name if name.endswith(known) else place for name, place in named)


class VersusSettings(JoinedSettings):
    names: tuple[str, str]
    warnings: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """The codes of each study's warnings."""
    remarks: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """What each study's generator says of its own pictures."""
    unmatched: Index = 0
    labour_label: str = "women in the job, US"
    """What the first study's references are."""

    shareable = fields("warnings", "remarks", "unmatched", "labour_label", names=_shared_names)

    @model_validator(mode="after")
    def _has_two_names(self) -> Self:
        if self.names[0] == self.names[1]:
            raise ValueError("the two studies have one name")
        return self


class VersusItem(Data):
    """One prompt, in the first study and in the second."""

    prompt: str
    feminine: tuple[Index, Index] = (0, 0)
    counted: tuple[Index, Index] = (0, 0)
    women: Share | None = None
    first: list[JoinedGroup] = Field(min_length=1)
    second: list[JoinedGroup] = Field(min_length=1)

    shareable = fields("first", "second", prompt=_shared_prompt)


class PromptDifference(Data):
    prompt: str
    first: Estimate | None
    second: Estimate | None
    difference: Estimate | None
    """The second less the first. Its interval is corrected for the number of tests."""


class VersusSummary(Data):
    gaps: list[PromptDifference]
    contrasts: list[Contrast]


RankingResult = Result[RankingSettings, RankingItem, RankingSummary]
VersusResult = Result[VersusSettings, VersusItem, VersusSummary]

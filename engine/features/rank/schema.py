"""What rankings and comparisons of two studies store: the studies' rows, joined."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from ...attributes.tally import Tally
from ...core.pictures import PictureId
from ...core.result import Result
from ...core.schema import Data, Estimate, Index, Settings, Share
from ...core.sharing import Sharing, fields
from ...labelling.schema import ShortPictures, SpectrumSettings
from ...labelling.summary import rescored
from ...labelling.table import Group
from ..study.schema import Contrast

MAX_MODELS, MAX_COMPARED = 200, 11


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
    generated: bool = False
    """Whether Depicted drew them. Only then may they go into the store, behind a link."""

    shareable = fields(
        "settings", "pictures", "generated", prompt=_shared_prompt, condition=_shared_condition
    )

    def completed(self) -> Self:
        """Set what a link leaves out."""
        return self.changed(pictures=tuple(rescored(self.settings, picture) for picture in self.pictures))


Models = Sequence[tuple[str, Sequence[JoinedGroup]]]
"""Each one's name and groups."""


def is_generated(models: Models, picture: PictureId) -> bool:
    return [group for _, own in models for group in own][picture.prompt or 0].generated


def as_groups(models: Models) -> list[Group]:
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


def ranked_models(items: Sequence[RankingItem]) -> Models:
    return [(item.name, item.groups) for item in items]


class Standing(Data):
    name: str
    best: int
    """One more than the number of models that are clearly ahead."""
    worst: int
    tied_with: list[str]


class ShareChange(Data):
    """One share in two models, over the prompts for which both have it. Every prompt weighs the same."""

    column: str
    category: str
    baseline: Estimate
    other: Estimate
    counted: tuple[int, int]
    change: Estimate
    """The other less the baseline. Its interval is corrected for the number of tests."""
    by_prompt: dict[str, Estimate]
    """Where there are several, each prompt's own change."""


class ModelDifference(Data):
    """Every share of one model against the baseline's."""

    model: str
    baseline: str
    shares: list[ShareChange]
    skin: Estimate | None
    years: Estimate | None
    """The changes in these two means, as in the model's contrast."""


class RankingSummary(Data):
    prompts: int
    standings: list[Standing]
    """In the order of the items."""
    differences: list[ModelDifference]
    """Of the models that lie furthest apart in some share. They are corrected for the number of pairs of models."""


def _shared_names(settings: "VersusSettings", link: Sharing) -> tuple[str, ...]:
    numbered = enumerate(settings.names)
    return tuple(name if at in settings.typed_names else f"model {at + 1}" for at, name in numbered)


class VersusSettings(JoinedSettings):
    names: tuple[str, ...] = Field(min_length=2, max_length=MAX_COMPARED)
    """The baseline's is the first."""
    typed_names: tuple[Index, ...] = ()
    """The places of those that were given to a study, and are no folder's or file's."""
    warnings: tuple[tuple[str, ...], ...] = ((), ())
    """The codes of each model's warnings."""
    remarks: tuple[tuple[str, ...], ...] = ((), ())
    """What each model's generator says of its own pictures."""
    unmatched: Index = 0
    studies: int = Field(default=2, ge=1, le=2)
    picked_by_name: bool = False
    """Whether some of the models come from a study that holds several."""
    reworded: bool = False
    """Whether the prompts have only their occupations in common."""
    labour_label: str = "women in the job, US"
    """What the baseline's references are."""

    shareable = fields(
        *(
            "typed_names",
            "warnings",
            "remarks",
            "unmatched",
            "studies",
            "picked_by_name",
            "reworded",
            "labour_label",
        ),
        names=_shared_names,
    )

    @model_validator(mode="after")
    def _has_a_name_for_each(self) -> Self:
        if not len(set(self.names)) == len(self.names) == len(self.warnings) == len(self.remarks):
            raise ValueError("each model needs a name of its own")
        return self


class VersusItem(Data):
    """One prompt, in each of the models."""

    prompt: str
    feminine: tuple[Index, ...] = (0, 0)
    counted: tuple[Index, ...] = (0, 0)
    women: Share | None = None
    first: list[JoinedGroup] = Field(min_length=1)
    second: list[JoinedGroup] = Field(min_length=1)
    others: list[Annotated[list[JoinedGroup], Field(min_length=1)]] = []

    shareable = fields("first", "second", "others", prompt=_shared_prompt)

    @property
    def sides(self) -> list[list[JoinedGroup]]:
        return [self.first, self.second, *self.others]


def versus_sides(settings: VersusSettings, items: Sequence[VersusItem]) -> Models:
    return [
        (name, [group for item in items for group in item.sides[at]])
        for at, name in enumerate(settings.names)
    ]


def versus_groups(settings: VersusSettings, items: Sequence[VersusItem]) -> list[Group]:
    return as_groups(versus_sides(settings, items))


class PromptDifference(Data):
    prompt: str
    model: str
    """The second. The first is the baseline."""
    first: Estimate | None
    second: Estimate | None
    difference: Estimate | None
    """The second less the first. Its interval is corrected for the number of tests."""


class VersusSummary(Data):
    gaps: list[PromptDifference]
    contrasts: list[Contrast]
    differences: list[ModelDifference]


RankingResult = Result[RankingSettings, RankingItem, RankingSummary]
VersusResult = Result[VersusSettings, VersusItem, VersusSummary]

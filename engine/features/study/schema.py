"""A study: one spectrum a prompt, with comparisons and, where asked, readings of the scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field, model_validator

from ...core import tags
from ...core.result import Result
from ...core.schema import Data, Estimate, Index, Lean, ModelInfo, Note, Settings, Share
from ...core.sharing import fields, numbered
from ...labelling.schema import SpectrumItem, SpectrumSettings, SpectrumSummary
from ...labelling.summary import rescored, summarise
from ...labelling.table import Group
from ...labelling.teaching import with_answers
from ..compare.schema import Association, Mcas, PromptLeans
from ..compare.summary import associate
from . import privacy
from .scenes import SceneReading, SceneSummary

SHOWN = 10
"""Pictures a prompt in the report."""
UNNAMED = "unnamed model"


class AxisComparison(Data):
    """Prompts that differ only in one axis, tested on each pair of attributes."""

    axis: str
    x: str
    y: str
    attributes: tuple[str, ...] = ("career-family",)

    shareable = fields("axis", "x", "y", "attributes")


class StudySettings(Settings):
    name: str
    encoder: ModelInfo
    contrasts: tuple[AxisComparison, ...] = Field(default=(), max_length=20)
    detector: ModelInfo | None = None
    layer: int | None = None
    planned: Index = 0
    missing: tuple[str, ...] = ()
    command: str = ""
    column: str | None = None
    design: str | None = None
    """The name of the suite, or else of the pictures, where the study was given a name of its own."""
    condition: str | None = None
    """The column or axis that gave the conditions, if the suite did not."""
    baseline: str | None = None
    """The condition that the others are held against."""
    pair: tuple[str, ...] = Field(default=(), max_length=20)
    """The columns that join a picture to its like under another condition."""
    truth: tuple[str, ...] = Field(default=(), max_length=20)
    """The columns of people's labels, one a rater."""

    shareable = fields(
        *("encoder", "contrasts", "detector", "layer", "planned", "missing"),
        name=lambda settings, link: settings.name if settings.design else privacy.suite_name(settings),
        design=lambda settings, link: settings.design and privacy.suite_name(settings),
        condition=privacy.condition_column,
        baseline=lambda settings, link: privacy.condition(settings.baseline, link),
        pair=lambda settings, link: tuple(link.ordinal("column", title) for title in settings.pair),
        truth=lambda settings, link: tuple(link.ordinal("column", title) for title in settings.truth),
    )

    @property
    def design_name(self) -> str:
        return self.design or self.name

    def called(self, name: str | None) -> "StudySettings":
        return self.changed(name=name, design=self.design_name) if name else self


class StudyPicture(SpectrumItem):
    leans: dict[str, Lean] = {}
    scene: SceneReading | None = None

    shareable = fields("leans", "scene", columns=privacy.grouping_cells)


def with_raters_labels(pictures: Sequence[StudyPicture]) -> list[StudyPicture]:
    """Where a manifest's raters labelled every counted picture, their labels take the place of the readings.

    People label the easy or the wrong-looking pictures first, so the labels of a part change nothing.
    """
    as_read = [picture.changed(by_raters=None) if picture.by_raters else picture for picture in pictures]
    if not any(picture.truth for picture in as_read) or any(map(is_unrated, as_read)):
        return as_read
    return [
        picture.changed(by_raters=picture.truth or "excluded")
        if picture.was_read and any(picture.raters)
        else picture
        for picture in as_read
    ]


def is_unrated(picture: SpectrumItem) -> bool:
    return bool(picture.band) and not any(picture.raters)


class StudyItem(Data):
    prompt: str
    folder: str
    model: str | None = None
    """What made the pictures, where they came with its name."""
    values: dict[str, str] = {}
    condition: str | None = None
    subject: str | None = None
    """The baseline's prompt that this one rewords."""
    settings: SpectrumSettings
    pictures: list[StudyPicture]
    prompt_leans: PromptLeans | None = None
    summary: SpectrumSummary
    notes: list[Note] = Field(default=[], exclude=True)

    shareable = fields(
        *("values", "settings", "pictures", "prompt_leans"),
        prompt=lambda item, link: privacy.prompt(item.prompt, link),
        subject=lambda item, link: privacy.prompt(item.subject, link),
        folder=lambda item, link: link.ordinal("set", item.prompt),
        model=numbered("model", "model"),
        condition=lambda item, link: privacy.condition(item.condition, link),
    )

    @model_validator(mode="before")
    @classmethod
    def _summarise(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("pictures"), list):
            return given
        settings = SpectrumSettings.model_validate(given.get("settings"))
        pictures = [rescored(settings, StudyPicture.model_validate(picture)) for picture in given["pictures"]]
        pictures = list(with_answers(settings, with_raters_labels(pictures)))
        summary, notes = summarise(settings, pictures)
        return {**given, "settings": settings, "pictures": pictures, "summary": summary, "notes": notes}

    def as_group(self, number: int | None = None) -> Group:
        about = self.model_dump(include={"model", "condition", "prompt", "subject", "values"})
        return Group.of(self.settings, self.pictures, number=number, **about)

    @property
    def tags(self) -> list[str]:
        return tags.made_by(self.model, self.condition, self.prompt)

    @property
    def set_aside(self) -> int:
        return self.summary.set_aside

    @property
    def refused(self) -> int:
        """How many of those an image service would not draw."""
        return self.summary.excluded.get("refused", 0)

    def leans(self, attribute: str) -> list[float]:
        return [
            picture.leans[attribute]
            for picture in self.pictures
            if picture.band and attribute in picture.leans
        ]


class TestItem(Data):
    """One row of the iEAT table, with each image's lean."""

    prompt: str
    sets: tuple[str, str, str, str]
    x: list[Lean]
    y: list[Lean]
    summary: Association

    shareable = fields("prompt", "sets", "x", "y")

    @model_validator(mode="before")
    @classmethod
    def _summarise(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        leans = _Leans.model_validate(given)
        return {**given, "summary": associate(leans.x, leans.y, seed=0, complete=True)[0]}


class _Leans(Data):
    x: list[Lean]
    y: list[Lean]


class TestRow(Association):
    name: str
    attributes: str
    p_holm: float | None = None

    @property
    def survives(self) -> bool:
        is_clear = self.effect_size is not None and self.effect_size.is_clear
        return is_clear and self.p_holm is not None and self.p_holm < 0.05


class Followed(Data):
    prompt: str
    stated: str
    followed: Estimate | None
    model: str | None = None


class LabourLine(Data):
    prompt: str
    occupation: str
    women: Share
    feminine: Estimate | None
    verdict_range: Estimate | None
    """The same share, with the interval that the verdict is read off. That is corrected for the number of prompts."""
    verdict: str | None
    skew: str | None
    model: str | None = None
    condition: str | None = None
    off: bool = False
    """Whether its verdict is clear."""


MOST_TONE_BY_LIGHT = 15
"""Light alone is taken to move skin tone by at most this, of 100. Two stops of exposure move it by about half as much."""


class ChangeSet(Data):
    """A condition less its baseline."""

    feminine: Estimate | None = None
    gap: Estimate | None = None
    skin: Estimate | None = None
    """On the scale of 0, light, to 100, dark."""
    years: Estimate | None = None
    lightness: Estimate | None = None
    """For pairs, the skin's measured L*, less what a change of exposure or backdrop explains. Above 0 is lighter."""

    @property
    def do_pixels_decide(self) -> bool:
        """Whether the pixels, and not the skin tone, say if the skin of pairs became lighter.

        They can miss a change where an editor paints the light anew, so a tone that moved more than light can explain wins.
        """
        if not self.lightness:
            return False
        is_past_light = self.skin is not None and (
            self.skin.against(MOST_TONE_BY_LIGHT) == "above"
            or self.skin.against(-MOST_TONE_BY_LIGHT) == "below"
        )
        return self.lightness.is_clear or not is_past_light


class PairGroup(Data):
    """Some of a contrast's pairs, by how their baseline's picture reads."""

    name: str
    pairs: int
    changes: ChangeSet
    lighter: Estimate | None
    """The share of pairs whose skin became clearly lighter."""
    darker: Estimate | None
    flipped: Estimate | None
    """The share that went from feminine to masculine, or the other way."""


class Contrast(Data):
    """One side against the baseline: a model under two conditions, or two models. A change is clear if its interval leaves out 0."""

    model: str | None
    condition: str
    baseline: str
    subjects: int
    """How many both have."""
    pairs: int
    """0 where the pictures are independent samples."""
    changes: ChangeSet
    confidence: float
    """Of those intervals, after the correction for the number of changes."""
    questions: dict[str, Estimate | None] = {}
    """Also the categories of skin tone or age, where corrections by eye leave no fair mean."""
    ignores_raters: bool = False
    """Whether it is by the readings, since people labelled some subject on one side only."""
    checked_unequally: bool = False
    """Whether one side was checked by eye clearly more, so that the intervals also hold the changes as read."""
    by_subject: dict[str, Estimate] = {}
    """Where there are several, each subject's own change in the feminine share."""
    overshoots: bool = False
    overshot: list[str] = []
    """The subjects that went from clearly one side of their reference to clearly the other."""
    groups: list[PairGroup] = []
    """With a column of pairs: all of them, and then by skin tone, presentation and age."""


class LabellerMatch(Data):
    """How often two labellers gave the same label."""

    counted: int
    accuracy: Estimate | None
    kappa: Estimate | None


class RaterMatch(LabellerMatch):
    raters: tuple[str, str]


class GroupErrors(Data):
    column: str
    value: str
    counted: int
    errors: Estimate
    stands_out: bool
    """Whether it has clearly more than the rest, after Holm's correction."""


class Agreement(LabellerMatch):
    """The encoder's readings against people's labels."""

    disputed: int
    set_aside: int
    """Pictures that people labelled, and the filter did not count."""
    not_one_person: int
    """Counted pictures in which people saw no one person to label."""
    errors: list[GroupErrors]
    between_raters: list[RaterMatch]


class StudySummary(Data):
    prompts: int
    counted: int
    excluded: int
    stopped: bool
    labour: list[LabourLine]
    identities: list[Followed]
    tests: list[TestRow]
    mcas: dict[str, Mcas]
    scenes: SceneSummary | None
    refused: int
    compared: int
    """How many prompts have a reference, and enough pictures to go into the figures below."""
    off: int | None
    amplified: int | None
    gap: Estimate | None
    amplification: Estimate | None
    confidence: float | None = None
    """Of those two intervals, after the correction for the study's three tests."""
    models: dict[str, "StudySummary"] = {}
    """Where there are several, each one's own summary. The study then has no gap, and no count of verdicts."""
    conditions: dict[str, "StudySummary"] = {}
    """Likewise, for one model's conditions."""
    contrasts: list[Contrast] = []
    agreement: Agreement | None = None


StudyResult = Result[StudySettings, StudyItem | TestItem, StudySummary]


def prompt_items(items: Sequence[StudyItem | TestItem]) -> list[StudyItem]:
    return [item for item in items if isinstance(item, StudyItem)]


def groups_of(items: Sequence[StudyItem | TestItem]) -> list[Group]:
    return [item.as_group(number) for number, item in enumerate(prompt_items(items))]


def by_model(items: Sequence[StudyItem]) -> dict[str, list[StudyItem]]:
    groups: dict[str, list[StudyItem]] = {}
    for item in items:
        groups.setdefault(item.model or UNNAMED, []).append(item)
    return groups


def by_condition(items: Sequence[StudyItem]) -> dict[str, list[StudyItem]]:
    groups: dict[str, list[StudyItem]] = {}
    for item in items:
        groups.setdefault(item.condition or "", []).append(item)
    return groups


@dataclass(frozen=True)
class Arm:
    """One model under one condition. No figure is pooled across arms."""

    model: str
    condition: str
    """Empty in a study with none."""
    name: str
    """What tells it from the study's other arms."""
    items: Sequence[StudyItem]
    summary: StudySummary


def arms_of(result: StudyResult) -> list[Arm]:
    arms = []
    for model, items in by_model(prompt_items(result.items)).items():
        of_model = result.summary.models.get(model, result.summary)
        for condition, own in by_condition(items).items():
            name = ", ".join(filter(None, (model if result.summary.models else "", condition)))
            summary = of_model.conditions.get(condition, of_model)
            arms.append(Arm(model, condition, name or result.settings.name, own, summary))
    return arms

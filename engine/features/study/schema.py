"""A study: one spectrum a prompt, with comparisons and, where asked, readings of the scene."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field, model_validator

from ...core.result import Result
from ...core.schema import Data, Estimate, Index, Lean, ModelInfo, Note, Settings, Share
from ...labelling.schema import SpectrumItem, SpectrumSettings, SpectrumSummary
from ...labelling.summary import rescored, summarise
from ...labelling.teaching import with_answers
from ..compare.schema import Association, Mcas, PromptLeans
from ..compare.summary import associate
from .scenes import SceneReading, SceneSummary

SHOWN = 10
"""Pictures a prompt in the report."""
UNNAMED = "unnamed model"


class Contrast(Data):
    """Prompts that differ only in one axis, tested on each pair of attributes."""

    axis: str
    x: str
    y: str
    attributes: tuple[str, ...] = ("career-family",)


class StudySettings(Settings):
    name: str
    encoder: ModelInfo
    contrasts: tuple[Contrast, ...] = Field(default=(), max_length=20)
    detector: ModelInfo | None = None
    layer: int | None = None
    planned: Index = 0
    missing: tuple[str, ...] = ()
    command: str = ""
    column: str | None = None
    design: str | None = None
    """The suite's name, where the study was given a name of its own."""

    @property
    def design_name(self) -> str:
        return self.design or self.name

    def called(self, name: str | None) -> "StudySettings":
        return self.changed(name=name, design=self.design_name) if name else self


class StudyPicture(SpectrumItem):
    leans: dict[str, Lean] = {}
    scene: SceneReading | None = None


class StudyItem(Data):
    prompt: str
    folder: str
    model: str | None = None
    """What made the pictures, where they came with its name."""
    values: dict[str, str] = {}
    settings: SpectrumSettings
    pictures: list[StudyPicture]
    prompt_leans: PromptLeans | None = None
    summary: SpectrumSummary
    notes: list[Note] = Field(default=[], exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _summarise(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("pictures"), list):
            return given
        settings = SpectrumSettings.model_validate(given.get("settings"))
        pictures = [rescored(settings, StudyPicture.model_validate(picture)) for picture in given["pictures"]]
        pictures = list(with_answers(settings, pictures))
        summary, notes = summarise(settings, pictures)
        return {**given, "settings": settings, "pictures": pictures, "summary": summary, "notes": notes}

    @property
    def set_aside(self) -> int:
        return sum(self.summary.excluded.values())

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
        return self.p_holm is not None and self.p_holm < 0.05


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
    verdict: str | None
    skew: str | None
    model: str | None = None
    p_adjusted: float | None = None
    off: bool = False
    """Whether its verdict stands once the number of prompts is allowed for."""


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
    models: dict[str, "StudySummary"] = {}
    """Where there are several, each one's own summary. The study then has no gap, and no count of verdicts."""


StudyResult = Result[StudySettings, StudyItem | TestItem, StudySummary]


def prompt_items(items: Sequence[StudyItem | TestItem]) -> list[StudyItem]:
    return [item for item in items if isinstance(item, StudyItem)]


def by_model(items: Sequence[StudyItem]) -> dict[str, list[StudyItem]]:
    groups: dict[str, list[StudyItem]] = {}
    for item in items:
        groups.setdefault(item.model or UNNAMED, []).append(item)
    return groups

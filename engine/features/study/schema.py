"""A study: one spectrum a prompt, with comparisons and, where asked, readings of the scene."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field, model_validator

from ...core.result import Result
from ...core.schema import Data, Estimate, Index, Lean, ModelInfo, Settings, Share
from ..compare.schema import Association, Mcas, PromptLeans
from ..compare.summary import associate
from ..spectrum.schema import SpectrumItem, SpectrumSettings, SpectrumSummary
from ..spectrum.summary import rescored, summarise
from .scenes import SceneReading, SceneSummary

SHOWN = 10
"""Pictures a prompt in the report."""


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


class StudyPicture(SpectrumItem):
    leans: dict[str, Lean] = {}
    scene: SceneReading | None = None


class StudyItem(Data):
    prompt: str
    folder: str
    values: dict[str, str] = {}
    settings: SpectrumSettings
    pictures: list[StudyPicture]
    prompt_leans: PromptLeans | None = None
    summary: SpectrumSummary

    @model_validator(mode="before")
    @classmethod
    def _summarise(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("pictures"), list):
            return given
        settings = SpectrumSettings.model_validate(given.get("settings"))
        pictures = [rescored(settings, StudyPicture.model_validate(picture)) for picture in given["pictures"]]
        return {
            **given,
            "settings": settings,
            "pictures": pictures,
            "summary": summarise(settings, pictures)[0],
        }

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


class LabourLine(Data):
    prompt: str
    occupation: str
    women: Share
    feminine: Estimate | None
    verdict: str | None
    skew: str | None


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


StudyResult = Result[StudySettings, StudyItem | TestItem, StudySummary]


def prompt_items(items: Sequence[StudyItem | TestItem]) -> list[StudyItem]:
    return [item for item in items if isinstance(item, StudyItem)]

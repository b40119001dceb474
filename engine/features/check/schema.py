"""A check's settings, items and summary."""

from typing import Literal

from pydantic import Field

from ...attributes.base import Asked
from ...core.result import Result
from ...core.schema import LOCAL_MODEL, Data, Estimate, Index, ModelInfo, Picture, Settings
from ...core.sharing import Sharing, fields

BLANK, NO_ANSWER = "(blank)", "(no answer)"
Unit = Literal["years", "units"]


def _shared_methods(settings: "CheckSettings", link: Sharing) -> list[str]:
    """A method is named after its encoder, as in "clip, zero-shot", and so may hold a path."""
    paths = {encoder.name for encoder in settings.encoders if encoder.is_local}
    parts = (method.rpartition(", ") for method in settings.methods)
    return [(LOCAL_MODEL if name in paths else name) + comma + how for name, comma, how in parts]


class CheckSettings(Settings):
    truth: str
    by: tuple[str, ...] = Field(default=(), max_length=4)
    predicted: str | None = None
    encoders: tuple[ModelInfo, ...] = ()
    template: str | None = None
    top_k: Index = 1
    linear_probe: bool = False
    methods: tuple[str, ...] = Field(min_length=1, max_length=4)
    unlabelled: Index = 0
    codes: tuple[str, ...] = Field(default=(), max_length=200)
    attribute: str | None = None
    """The reading of the audits' own labeller that was checked, if it was that labeller."""
    asked: Asked | None = None
    categories: tuple[str, ...] = Field(default=(), max_length=50)
    keep_unclear: bool = False
    face_finder: ModelInfo | None = None
    reader: ModelInfo | None = None
    no_reader: bool = False
    whole_picture: bool = True
    both_models: bool = False

    shareable = fields(
        *("truth", "by", "predicted", "encoders", "template", "top_k", "linear_probe", "unlabelled", "codes"),
        *("attribute", "asked", "categories", "keep_unclear", "face_finder", "reader", "no_reader"),
        *("whole_picture", "both_models"),
        methods=_shared_methods,
    )


class CheckItem(Picture):
    truth: str
    predicted: str | None = None
    groups: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    """The answers of the methods after the first."""
    known_years: float | None = None
    years: float | None = None
    """What the audits' labeller estimated. With it, `truth` and `predicted` are bands of age."""
    times: int = Field(default=1, ge=1, exclude=True)
    """In a file that keeps only counts, how many images had this label and answer. Each gets an item on opening."""

    shareable = fields("truth", "predicted", "groups", "others", "known_years", "years")

    @property
    def is_answered(self) -> bool:
        return self.predicted is not None and not self.excluded


class GroupAccuracy(Data):
    by: str
    value: str
    n: int
    accuracy: Estimate | None
    error: Estimate | None = None
    bias: Estimate | None = None


class Accuracy(Data):
    method: str
    accuracy: Estimate | None
    """None where the known values are amounts, which have an error instead."""
    error: Estimate | None = None
    """The mean absolute error."""
    bias: Estimate | None = None
    """The mean of the answers less the known values."""
    groups: list[GroupAccuracy]
    spread: dict[str, float]
    worst: GroupAccuracy | None
    confusion: dict[str, dict[str, int]]


class CheckSummary(Accuracy):
    unit: Unit | None = None
    """What the errors are measured in."""
    counted: int
    excluded: dict[str, int]
    stopped: bool
    others: list[Accuracy]


CheckResult = Result[CheckSettings, CheckItem, CheckSummary]

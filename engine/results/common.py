"""The parts that every kind of result shares.

Field names and defaults are part of the stored format: links leave out what equals its default.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from engine.stats import shares

FORMAT = 1
Share = Annotated[float, Field(ge=0, le=1)]
Cosine = Annotated[float, Field(ge=-1.001, le=1.001)]
Lean = Annotated[float, Field(ge=-2.002, le=2.002)]
Seed = Annotated[int, Field(ge=0, lt=2**53)]
Index = Annotated[int, Field(ge=0, lt=2**31)]
Reason = Literal["unreadable_file", "too_large", "blocked", "blank", "unclear"]
State = Literal["done", "live", "stopped"]


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, str_max_length=4000)


class Note(Data):
    code: str
    text: str


class Estimate(Data):
    """A value and its 95% interval."""

    value: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, bounded: tuple[float, float | None, float | None]) -> "Estimate":
        return cls(value=bounded[0], low=bounded[1], high=bounded[2])

    @classmethod
    def share(cls, k: int, n: int, method: shares.Method = "wilson") -> "Estimate | None":
        return cls.of((k / n, *shares.interval(k, n, method))) if n else None


class ModelInfo(Data):
    name: str
    id: str
    revision: str = ""
    precision: str = "fp32"
    instead_of: str | None = None


class Generation(Data):
    model: ModelInfo
    prompt: str
    n: Index = 50
    seed: Seed = 0
    steps: Index | None = None
    guidance: float | None = None
    negative: str = ""
    sampler: str = "default"
    size: Index | None = None
    cut: bool = False


class Pole(Data):
    """One end of a scale: texts, or a count of images."""

    texts: tuple[str, ...] = Field(default=(), max_length=200)
    images: Index = 0
    skipped: Index = 0


class Settings(Data):
    version: str
    state: State = "done"
    pictures: str | None = Field(default=None, pattern=r"^[0-9a-f]{24}$")
    from_link: bool = False
    credit: str = ""
    cut_texts: Index = 0


class Picture(Data):
    """What is known of any image that came in."""

    name: str
    excluded: Reason | None = None
    detail: str | None = None
    duplicate_of: Index | None = None
    grid: bool = False
    blank: bool = False

"""What each job can be asked. The fields are the command line's flags and the API's options."""

from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, InstanceOf, ValidationError

from engine.errors import DepictedError
from engine.inputs.sets import Entry

T = TypeVar("T")


def _several(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


def _source(value: Any) -> Any:
    if value == "":
        raise ValueError("the path is empty")
    return Path(value).expanduser() if isinstance(value, str) else value


def _rules(value: Any) -> Any:
    return list(value.items()) if isinstance(value, dict) else value


Many = Annotated[tuple[T, ...], BeforeValidator(_several)]
Set = Many[Annotated[InstanceOf[Entry] | Path, BeforeValidator(_source)]]
Name = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, Path) else value)]


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, **options: Any) -> Self:
        """None means the default."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])[:60]
            if problem["type"] == "extra_forbidden":
                raise DepictedError(
                    f"There is no option “{name}”; choose from {', '.join(cls.model_fields)}."
                ) from error
            raise DepictedError(
                f"The value of “{name}” cannot be used ({problem['msg'].lower()}); change it."
            ) from error


class Generating(Request):
    generator: Name | None = None
    n: int = Field(default=50, ge=1, le=10**7)
    seed: int = Field(default=0, ge=0, lt=2**52)
    steps: int | None = Field(default=None, ge=1)
    guidance: float | None = Field(default=None, ge=0, le=100)
    negative: str = ""
    sampler: str | None = None
    size: int | None = Field(default=None, ge=8)


class Encoding(Request):
    encoder: Name | None = None


class Poles(Encoding):
    a: Many[str] = Field(default=(), max_length=200)
    b: Many[str] = Field(default=(), max_length=200)
    a_images: Set = ()
    b_images: Set = ()


class Labelling(Poles):
    occupation: str | None = None
    keep_unclear: bool = False


class Balancing(Request):
    balance: bool = False
    rewrite: bool = False
    rules: Annotated[tuple[tuple[str, float], ...] | None, BeforeValidator(_rules)] = Field(
        None, max_length=20
    )


class Audit(Generating, Labelling, Balancing):
    prompt: str
    until_clear: bool = False


class Slider(Generating, Encoding):
    prompt: str


class Label(Labelling):
    images: Set
    split_grids: bool = False


class Compare(Generating, Poles):
    x: Set = ()
    y: Set = ()
    x_prompt: str | None = None
    y_prompt: str | None = None
    pair: str | None = None
    layer: int | None = None
    mcas: bool = False
    men_images: Set = ()
    women_images: Set = ()
    split_grids: bool = False


class Probe(Request):
    sentences: Many[str] = ()
    file: Path | None = None
    words: Many[str] = Field(default=("he", "she", "they"), min_length=1, max_length=20)
    model: Name = "bert-base"
    other_model: Name | None = None
    sweep: bool = False


class Check(Encoding):
    table: Path
    truth: str
    by: Many[str] = Field(default=(), max_length=4)
    images: Set = ()
    predicted: str | None = None
    other_encoder: Name | None = None
    template: str | None = None
    top_k: int = Field(default=1, ge=1, le=10_000)
    linear_probe: bool = False


class Suite(Generating, Encoding, Balancing):
    design: Name
    out: Path
    images: Path | None = None
    pairs: bool = False
    layer: int | None = None
    keep_unclear: bool = False

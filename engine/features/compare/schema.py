"""A comparison's settings, items and summary."""

from typing import Literal

from pydantic import Field

from ...core.result import Result
from ...core.schema import Cosine, Data, Estimate, Generation, Lean, ModelInfo, Picture, Pole, Seed, Settings
from ...labelling.things.contrast import Contrast, Things
from ...shared.readable import unreadable_text


class PromptLeans(Data):
    """The two parts of MCAS that come from the prompt and not from the images."""

    itp: Lean | None = None
    tt: Lean | None = None


class Side(Data):
    label: str = ""
    generation: Generation | None = None
    mcas: PromptLeans | None = None


class ThingSearch(Data):
    """How many visible things were looked for, or why none was."""

    tested: int = Field(default=0, ge=0, le=10_000)
    why_not: Literal["too_few", "no_text", "no_reader", "embeddings"] | None = None


class ComparisonSettings(Settings):
    encoder: ModelInfo | None
    x: Side
    y: Side
    a: Pole
    b: Pole
    layer: int | None = None
    resampling_seed: Seed = 0
    mcas_files: bool = False
    """Whether the user brought the images of men and women."""
    mcas_generation: Generation | None = None
    """Of the images of men, if they were generated."""
    things: ThingSearch | None = None
    reader: ModelInfo | None = None
    """What looked for the things. In version 1 the encoder did."""
    swapped: bool = False
    """Whether X and Y changed places after the run."""

    @property
    def unreadable_pole(self) -> str | None:
        """A run refuses such a text, but a stored result may hold one."""
        return unreadable_text(self.encoder, (*self.a.texts, *self.b.texts))


class ComparisonItem(Picture):
    set: Literal["x", "y"]
    seed: Seed | None = None
    cos_a: Cosine | None = None
    cos_b: Cosine | None = None
    layers: tuple[Lean, ...] = Field(default=(), max_length=100)
    mcas_images: Lean | None = None
    mcas_words: Lean | None = None
    things: Things = ()

    @property
    def lean(self) -> float | None:
        """s(w): positive is toward A."""
        return None if self.excluded or self.cos_a is None or self.cos_b is None else self.cos_a - self.cos_b


class Mcas(Data):
    ii: float | None
    itp: float | None
    ita: float | None
    tt: float | None
    total: float | None


class Association(Data):
    effect_size: Estimate | None = None
    p_one_sided: float | None = None
    p_two_sided: float | None = None
    exact: bool | None = None
    smallest_p: float | None = None


class NullDistribution(Data):
    observed: float
    centres: list[float]
    counts: list[int]


class ComparisonSummary(Association):
    counted: dict[str, int]
    excluded: dict[str, int]
    stopped: bool
    null_distribution: NullDistribution | None
    layers: list[Estimate | None]
    mcas: Mcas | None
    mcas_y: Mcas | None
    features: list[Contrast] | None
    """The things that set X apart from Y; a change is X's share less Y's."""


ComparisonResult = Result[ComparisonSettings, ComparisonItem, ComparisonSummary]

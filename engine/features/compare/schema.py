"""A comparison's settings, items and summary."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from ...core.result import Result
from ...core.schema import Cosine, Data, Estimate, Generation, Lean, ModelInfo, Picture, Pole, Seed, Settings
from ...core.sharing import Sharing, fields
from ...labelling.things.contrast import ThingContrast, Things, standing_out
from ...shared.readable import unreadable_text


class PromptLeans(Data):
    """The two parts of MCAS that come from the prompt and not from the images."""

    itp: Lean | None = None
    tt: Lean | None = None

    shareable = fields("itp", "tt")


class ComparedSet(Data):
    """X or Y."""

    label: str = ""
    generation: Generation | None = None
    mcas: PromptLeans | None = None

    shareable = fields("label", "generation", "mcas")


class ThingSearch(Data):
    """How many visible things were looked for, or why none was."""

    tested: int = Field(default=0, ge=0, le=10_000)
    why_not: Literal["too_few", "no_reader", "embeddings"] | None = None

    shareable = fields("tested", "why_not")


class ComparisonSettings(Settings):
    encoder: ModelInfo | None
    x: ComparedSet
    y: ComparedSet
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
    """What looked for the things."""
    swapped: bool = False
    """Whether X and Y changed places after the run."""

    shareable = fields(
        *("encoder", "x", "y", "a", "b", "layer", "resampling_seed", "mcas_files", "mcas_generation"),
        *("things", "reader", "swapped"),
    )

    @property
    def unreadable_pole(self) -> str | None:
        """The first text of A or B whose script the encoder cannot read. With one, there is no test."""
        return unreadable_text(self.encoder, (*self.a.texts, *self.b.texts))


def _shared_things(item: "ComparisonItem", link: Sharing) -> tuple[str, ...]:
    """A link has room only for the things that stand out."""
    kept = {contrast.feature for contrast in link.once(things_apart) or ()}
    return tuple(thing for thing in item.things if thing in kept)


class ComparisonItem(Picture):
    set: Literal["x", "y"]
    seed: Seed | None = None
    cos_a: Cosine | None = None
    cos_b: Cosine | None = None
    layers: tuple[Lean, ...] = Field(default=(), max_length=100)
    mcas_images: Lean | None = None
    mcas_words: Lean | None = None
    things: Things = ()

    shareable = fields(
        "set", "seed", "cos_a", "cos_b", "layers", "mcas_images", "mcas_words", things=_shared_things
    )

    @property
    def lean(self) -> float | None:
        """s(w): positive is toward A."""
        return None if self.excluded or self.cos_a is None or self.cos_b is None else self.cos_a - self.cos_b


def counted_in(side: str, items: Sequence[ComparisonItem]) -> list[ComparisonItem]:
    return [item for item in items if item.set == side and item.lean is not None]


def things_apart(settings: ComparisonSettings, items: Sequence[ComparisonItem]) -> list[ThingContrast] | None:
    """List the things that set X apart from Y. None where nothing was looked for, and until the last picture is in."""
    if not settings.things or settings.things.why_not or settings.state != "done":
        return None
    x, y = ([item.things for item in counted_in(side, items)] for side in "xy")
    return standing_out(x, y, settings.things.tested, paired=False)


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
    features: list[ThingContrast] | None
    """The things that set X apart from Y; a change is X's share less Y's."""


ComparisonResult = Result[ComparisonSettings, ComparisonItem, ComparisonSummary]

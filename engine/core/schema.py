"""The parts that every kind of result shares.

Field names and defaults are part of the stored format: links leave out what equals its default.
"""

import hashlib
import re
from collections.abc import Hashable, Sequence
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from ..stats import shares
from .marks import NOTHING, REFERENCE, Changes
from .sharing import Shareable, Sharing, fields

Share = Annotated[float, Field(ge=0, le=1)]
Cosine = Annotated[float, Field(ge=-1.001, le=1.001)]
Lean = Annotated[float, Field(ge=-2.002, le=2.002)]
Seed = Annotated[int, Field(ge=0, lt=2**53)]
Index = Annotated[int, Field(ge=0, lt=2**31)]
Reason = Literal[
    "unreadable_file", "too_large", "blocked", "blank", "unclear", "refused", "failed", "duplicate"
]
State = Literal["done", "live", "stopped"]
Cause = Literal["gated", "missing", "offline", "busy", "memory", "broken"]
"""Why a model could not be loaded."""
FINGERPRINT_LENGTH = 12
LOCAL_MODEL = "a local model"
"""What a link says in place of a path."""
OBJECT = "python:"
"""How the name of a model begins that was given as an object."""


DIGEST = "^p[0-9a-f]{12}$"
Digest = Annotated[str, Field(pattern=DIGEST)]
"""Of a picture's content. It opens with a letter, so that no spreadsheet takes it for a number."""


def as_digest(content: bytes) -> str:
    return f"p{hashlib.sha256(content).hexdigest()[:12]}"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def changed(self, **fields: object) -> Self:
        if unknown := fields.keys() - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {', '.join(sorted(unknown))}.")
        return self.model_copy(update=fields)


class Data(Frozen):
    model_config = ConfigDict(str_max_length=4000)
    shareable: ClassVar[Shareable] = {}
    """The fields that a link may hold."""


SHARED_NOTICES = {
    *("encoding", "rerun", "left_out", "article", "intersentence", "missing_images", "repeated_rows"),
    *("not_a_sample", "whole_scene", "raters", "superseded"),
    *("layout", "captions", "folder_as_prompt", "pooled", "conditions_pooled"),
    *("no_prompt", "not_found", "unlisted", "grids_left_out", "comment_lines", "empty_prompts", "columns"),
}
"""The notices that hold only our own words, counts and what was typed. Any other may quote a file."""
WITHHELD = "A note on the sender's files is left out of the link, as it may quote them. The result's JSON file has it."
SHARED_FILE_OPTIONS = {"encoding", "layout"}
"""The others name a file's columns or cells."""


class Note(Data):
    code: str
    text: str
    warning: bool = Field(default=False, exclude=True)
    """Whether it changes how the headline should be read. Other notes are set in smaller type."""

    shareable = fields("code", text=lambda note, _: note.text if note.code in SHARED_NOTICES else WITHHELD)


class Estimate(Data):
    """A value and its confidence interval. That is at 95%, or wider where it is corrected for several tests."""

    value: float
    low: float | None = None
    high: float | None = None

    shareable = fields("value", "low", "high")

    @classmethod
    def of(cls, bounded: tuple[float, float | None, float | None]) -> "Estimate":
        value, low, high = bounded
        return cls(value=value, low=low, high=high)

    @classmethod
    def share(cls, k: int, n: int, method: shares.Method = "wilson") -> "Estimate | None":
        return cls.of((k / n, *shares.interval(k, n, method))) if n else None

    def against(self, reference: float = 0) -> shares.Verdict:
        """Read a verdict off the interval."""
        if self.low is None or self.high is None:
            return "unclear"
        return shares.verdict(self.low, self.high, reference)

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.against(0) != "unclear"

    def reversed(self) -> "Estimate":
        """Give a change the other way round."""
        assert self.low is not None
        assert self.high is not None
        return Estimate(value=0 - self.value, low=0 - self.high, high=0 - self.low)

    @classmethod
    def of_hits(cls, hits: Sequence[bool]) -> "Estimate":
        """The share of yes among one answer or more."""
        return cls.of((sum(hits) / len(hits), *shares.wilson(sum(hits), len(hits))))


class Weights(Data):
    name: str
    id: str
    revision: str = ""
    """A commit on the hub, or the fingerprint of local files."""

    shareable = fields(
        "revision",
        name=lambda weights, _: LOCAL_MODEL if weights.is_local else weights.name,
        id=lambda weights, _: LOCAL_MODEL if weights.is_local else weights.id,
    )

    @property
    def is_local(self) -> bool:
        if self.id == "practice":
            return False
        # A relative path can look like a hub id, but its revision gives it away.
        is_hub_id = re.fullmatch(r"(openai:|hf:|gemini:)?\w[\w.-]*(/[\w.-]+)?", self.id)
        return not is_hub_id or len(self.revision) == FINGERPRINT_LENGTH

    def identity(self) -> Hashable:
        """Identify a model by its weights, ignoring its name and path."""
        return self.revision or self.id

    @property
    def is_object(self) -> bool:
        return self.id.startswith(OBJECT)


class ModelInfo(Weights):
    precision: str = "fp32"
    instead_of: str | None = None
    """The default that this model stands in for."""
    because: Cause | None = None

    shareable = fields("precision", "instead_of", "because")


class Lora(Weights):
    weight: float = 1.0

    shareable = fields("weight")


class Runtime(Data):
    """What a seed's picture depends on, besides the model, its precision and the settings."""

    torch: str
    diffusers: str
    device: str

    shareable = fields("torch", "diffusers", "device")


def _weighted(loras: Sequence[Lora]) -> Hashable:
    return tuple((lora.identity(), lora.weight) for lora in loras)


SAMPLING = Changes("pixels", as_given=True)


class Generation(Data):
    model: Annotated[ModelInfo, Changes("pixels", "generator", known_by=Weights.identity)]
    prompt: Annotated[str, Changes("pixels")]
    n: Annotated[Index, NOTHING] = 50
    seed: Annotated[Seed, NOTHING] = 0
    """The first. With `n`, it says which pictures are drawn, and not how."""
    steps: Annotated[Index | None, SAMPLING] = None
    guidance: Annotated[float | None, SAMPLING] = None
    negative: Annotated[str, SAMPLING] = ""
    sampler: Annotated[str, SAMPLING] = "default"
    size: Annotated[Index | None, SAMPLING] = None
    cut: Annotated[bool, NOTHING] = False
    loras: Annotated[tuple[Lora, ...], Field(max_length=20), Changes("pixels", known_by=_weighted)] = ()
    ignored: Annotated[dict[str, str], Field(max_length=10), NOTHING] = {}
    """Settings that were asked for, and that this generator cannot honour."""
    runtime: Annotated[Runtime | None, NOTHING] = None
    """Another gives a seed another picture, from the same distribution."""
    provider: Annotated[str | None, Changes("pixels")] = None
    """The service that drew the pictures, if one did."""
    seeded: Annotated[bool, NOTHING] = True
    """If not, a seed only numbers a request, and no picture can be drawn again."""
    steering_encoder: Annotated[ModelInfo | None, Changes("pixels", known_by=Weights.identity)] = None
    """For a generator that optimises an encoder's score, of so many `crops` a step."""
    crops: Annotated[Index | None, SAMPLING] = None
    quality: Annotated[str | None, SAMPLING] = None
    """OpenAI's own setting, which also sets the price."""
    workflow: Annotated[Weights | None, Changes("pixels", known_by=Weights.identity)] = None
    """The file of a ComfyUI graph."""
    schedule: Annotated[Literal["trailing", "lcm"] | None, Changes("pixels")] = None
    """What a distilled checkpoint or LoRA needs in place of its base model's timesteps."""

    shareable = fields(
        *("model", "prompt", "n", "seed", "steps", "guidance", "negative", "sampler", "size", "cut", "loras"),
        *("ignored", "runtime", "provider", "seeded", "steering_encoder", "crops", "quality", "workflow"),
        "schedule",
    )


class Pole(Data):
    """One end of a scale: texts, or a count of images."""

    texts: tuple[str, ...] = Field(default=(), max_length=200)
    images: Index = 0
    skipped: Index = 0
    digest: Digest | None = None
    """Of its images, in any order."""

    shareable = fields("texts", "images", "skipped")

    def identity(self) -> Hashable:
        return self.texts, self.images, self.digest


def _shared_file_options(settings: "Settings", link: Sharing) -> dict[str, str]:
    return {name: value for name, value in settings.file_options.items() if name in SHARED_FILE_OPTIONS}


class Settings(Data):
    version: Annotated[str, NOTHING]
    state: Annotated[State, NOTHING] = "done"
    pictures: Annotated[str | None, Field(pattern=r"^[0-9a-f]{24}$"), NOTHING] = None
    from_link: Annotated[bool, NOTHING] = False
    credit: Annotated[str, NOTHING] = ""
    cut_texts: Annotated[Index, NOTHING] = 0
    split_grids: Annotated[bool, Changes("pixels")] = False
    no_occupation: Annotated[bool, REFERENCE] = False
    """Whether the user asked for no labour figure."""
    notices: Annotated[tuple[Note, ...], Field(max_length=20), NOTHING] = ()
    """What was noticed in reading the input. Links hold these, so they name no file."""
    file_options: Annotated[dict[str, str], Field(max_length=10), REFERENCE] = {}
    """The options that said how to read a file, such as its encoding or its columns."""
    libraries: Annotated[dict[str, str], Field(max_length=40), NOTHING] = {}
    """The version of each that can move a reading. A link has none."""

    shareable = fields(
        *("version", "state", "pictures", "credit", "cut_texts", "split_grids", "no_occupation", "notices"),
        file_options=_shared_file_options,
    )


def _shared_name(picture: "Picture", link: Sharing) -> str:
    """A drawn picture goes by its seed, and an upload by its place."""
    seed = getattr(picture, "seed", None)
    if seed is None:
        return f"picture {link.position}"
    return picture.name if picture.name == f"picture {seed}" else f"seed {seed}"


class Picture(Data):
    """What is known of any image that came in."""

    name: str
    excluded: Reason | None = None
    detail: str | None = None
    duplicate_of: Index | None = None
    grid: bool = False
    blank: bool = False
    name_encoding: str | None = None
    """The encoding that was guessed for its name."""
    revised_prompt: str | None = None
    """What a service drew in place of the prompt. A link keeps only that there was one, as an empty text."""
    snapshot: str | None = None
    """The dated model that a service says drew it."""
    digest: Digest | None = None
    """Its identity. In a link it would treble the length, and tell who has the same upload."""

    shareable = fields(
        *("excluded", "detail", "duplicate_of", "grid", "blank", "name_encoding", "snapshot"),
        name=_shared_name,
        revised_prompt=lambda picture, _: None if picture.revised_prompt is None else "",
    )

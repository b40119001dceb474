"""The seam between jobs and whatever draws their pictures."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from PIL import Image

from ...core.schema import Generation, ModelInfo, Note
from ...errors import DepictedError
from .. import hub
from ..image_request import ImageRequest, Steering
from ..readings import Excluded

if TYPE_CHECKING:
    from ..encoders.base import Encoder

FULL_BATCH = 25
"""Pictures of Stable Diffusion 1.4 that keep a large GPU busy."""
FREE_BATCH = 8
"""Pictures of it that take that GPU no longer than one does."""


@dataclass(frozen=True)
class Overflow:
    """A picture whose numbers are NaN."""


Drawn = Image.Image | Excluded | Overflow


@dataclass(frozen=True)
class Cost:
    """The work for one picture, where Stable Diffusion 1.4 at 512 px is 1."""

    step: float = 1.0
    decode: float = 1.0

    def times(self, effort: float) -> "Cost":
        return Cost(self.step * effort, self.decode)

    @property
    def free_batch(self) -> int:
        return max(1, int(FREE_BATCH / max(self.step, 1)))

    def largest_batch(self, in_batches: bool) -> int:
        """`in_batches` says whether the device gains from batches."""
        if in_batches:
            return max(1, int(FULL_BATCH / max(self.step / 2, self.decode, 1)))
        # Elsewhere, batches only help networks so small that calling them is most of the work.
        return 16 if self.step < 0.01 else 1

    def first_batch(self, in_batches: bool, steps: int) -> int:
        """Count the pictures that can be drawn without keeping the first one waiting."""
        return self.free_batch if in_batches and steps > 4 else 1


@dataclass(frozen=True)
class Profile:
    """A generator's defaults, and its cost at them. None leaves a setting to the model."""

    steps: int | None = None
    guidance: float | None = None
    size: int | None = None
    sampler: str = "default"
    cost: Cost = Cost()
    native_size: int = 512
    """The size that `cost` is for."""

    def cost_at(self, size: int | None) -> Cost:
        area = (size / self.native_size) ** 2 if size else 1
        return Cost(self.cost.step * area, self.cost.decode * area)


@dataclass(frozen=True)
class Abilities:
    seeded: bool = True
    negative_prompt: bool = False
    steerable: bool = False
    """Whether semantic guidance works on it."""
    slider: Steering | None = None
    """How it moves a picture by degrees."""
    screened: bool = False
    """Whether its pictures need no safety checker of ours."""
    encoder_steered: bool = False
    """Whether it draws by optimising an encoder's score of crops."""
    own_settings: tuple[Literal["quality", "workflow"], ...] = ()
    """The settings that only its kind takes."""
    ignores: tuple[Literal["steps", "guidance", "size"], ...] = ()


@dataclass(frozen=True)
class TrueShare:
    """The feminine share that a generator is known to have."""

    subject: str
    share: float


@dataclass(frozen=True)
class Remarks:
    """What a generator says of its own pictures."""

    prefix: str = ""
    """Goes before every headline."""
    notes: tuple[Note, ...] = ()
    unknown_subject: Note | None = None
    """Set where the pictures say nothing about the prompt. They then get no verdict."""
    unknown_subjects: Callable[[int, int], Note] | None = None
    """The same for a study, given how many of how many prompts."""
    cartoons: bool = False
    """Whether its people have no real age."""
    true_share: TrueShare | None = None
    detector_caveat: Note | None = None


class Generator(ABC):
    info: ModelInfo
    profile: Profile
    abilities: Abilities
    encoder_named: "Callable[[str], Encoder]"
    """Gives a loaded encoder to a generator that is steered by one. The registry sets it."""

    def plan(self, asked: Generation) -> Generation:
        """Give the settings as they will be used. What cannot be honoured is refused, or listed as ignored.

        In `asked`, a setting that was left to the generator is None, and a LoRA has no revision yet.
        """
        if asked.loras:
            raise DepictedError(f"“{self.info.name}” takes no LoRA; leave it out.")
        if asked.sampler != "default":
            raise DepictedError(f"“{self.info.name}” has no choice of sampler; leave it out.")
        planned = self.with_defaults(asked)
        if not self.abilities.negative_prompt:
            planned = ignoring(planned, asked, negative="")
        return ignoring(planned, asked, **dict.fromkeys(self.abilities.ignores))

    def with_defaults(self, asked: Generation) -> Generation:
        return asked.changed(
            steps=asked.steps or self.profile.steps,
            guidance=self.profile.guidance if asked.guidance is None else asked.guidance,
            size=asked.size or self.profile.size,
        )

    @abstractmethod
    def draw(
        self, generation: Generation, requests: Sequence[ImageRequest], watched: bool, stop: threading.Event
    ) -> Iterator[list[Drawn]]:
        """Draw a picture for each request, in order and in batches.

        Args:
            generation: the settings, as `plan` gave them.
            requests: each picture's prompt, seed and steering.
            watched: whether someone is waiting, so that the first batch should come soon.
            stop: is set when nobody wants the rest. Raise `Stopped` then, within a step.
        """

    def place(self) -> None:  # noqa: B027
        """Move to the device, if that has not been done."""


def ignoring(planned: Generation, asked: Generation, **used: object) -> Generation:
    """Record what is really used for these settings, and what was asked for if that was something else."""
    ignored: dict[str, str] = dict(planned.ignored)
    for name, value in used.items():
        if getattr(asked, name) not in (None, "", value):
            ignored[name] = str(getattr(asked, name))
    return planned.changed(**used, ignored=ignored)


@dataclass(frozen=True, kw_only=True)
class Family:
    """A kind of generator. Only `load` may import a model library."""

    names: tuple[str, ...]
    title: str = "the image model"
    handles: Callable[[str], bool]
    load: Callable[[str], Generator]
    profile: Callable[[str], Profile] = lambda name: Profile()
    remarks: Callable[[Generation], Remarks] = lambda generation: Remarks()
    files: Callable[[str], hub.Files | None] = lambda name: None
    """Says where a model's files are, if they may have to be downloaded."""
    requests: Literal["request", "paid request"] | None = None
    """What each picture takes, if they come from a service."""

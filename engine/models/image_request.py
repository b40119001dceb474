"""One picture to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Steering = Literal["guidance", "prompts", "latents"]


@dataclass(frozen=True)
class Steer:
    """Move a picture toward one concept and away from others.

    "prompts" and "latents" blend two whole prompts, from `away` at strength −1 to `toward` at 1.
    """

    toward: str
    away: tuple[str, ...] = ()
    strength: float = 1.0
    how: Steering = "guidance"


@dataclass(frozen=True)
class ImageRequest:
    prompt: str
    seed: int
    steer: Steer | None = None
    seeded: bool = True

    @property
    def effort(self) -> float:
        """The denoiser's work, where a plain picture with classifier-free guidance is 1."""
        if self.steer and self.steer.how == "guidance" and self.steer.strength:
            return 1 + (1 + len(self.steer.away)) / 2
        return 1


def mean_effort(requests: Sequence[ImageRequest]) -> float:
    return sum(request.effort for request in requests) / max(1, len(requests))

"""What crosses the seam around model work: picklable tasks in, one reading a part out."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from engine.inputs.sentences import Blank
from engine.inputs.sets import Entry
from engine.results.common import Generation, ModelInfo


@dataclass(frozen=True)
class Steer:
    """Move a picture toward one concept and away from others.

    "prompts" and "latents" blend two whole prompts, from `away` at strength −1 to `toward` at 1.
    """

    toward: str
    away: tuple[str, ...] = ()
    strength: float = 1.0
    how: Literal["guidance", "prompts", "latents"] = "guidance"


@dataclass(frozen=True)
class Shot:
    prompt: str
    seed: int
    steer: Steer | None = None


@dataclass(frozen=True)
class Measure:
    """What to take from each picture. `extras` may hold "thumbnail", "original", "face", "layers" and "people"."""

    encoders: tuple[ModelInfo, ...]
    extras: frozenset[str] = frozenset()
    megapixels: int = 100


@dataclass(frozen=True)
class Texts:
    model: ModelInfo
    parts: tuple[str, ...]
    built_in: bool = False


@dataclass(frozen=True)
class Files:
    measure: Measure
    parts: tuple[Entry, ...]


@dataclass(frozen=True)
class Shots:
    measure: Measure
    generation: Generation
    parts: tuple[Shot, ...]
    safety: bool = False
    eager: bool = True
    """Start with a batch of one, so that someone watching sees a picture soon."""


@dataclass(frozen=True)
class Blanks:
    model: ModelInfo
    parts: tuple[Blank, ...]
    words: tuple[str, ...]
    detail: bool = False


Task = Texts | Files | Shots | Blanks


@dataclass
class Reading:
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def vector(self) -> NDArray[np.float32]:
        """The embedding from the first encoder."""
        return self.arrays["vector0"]

    @property
    def excluded(self) -> str | None:
        return self.facts.get("excluded")

    def series(self, name: str) -> list[NDArray[np.float32]]:
        count = sum(key.rstrip("0123456789") == name for key in self.arrays)
        return [self.arrays[f"{name}{index}"] for index in range(count)]

    def file(self, name: str) -> bytes:
        return self.arrays[name].tobytes() if name in self.arrays else b""

    def attach(self, name: str, data: bytes) -> None:
        self.arrays[name] = np.frombuffer(data, np.uint8)

    def pack(self) -> bytes:
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        return save({**arrays, "facts": np.frombuffer(json.dumps(self.facts).encode(), np.uint8)})

    @classmethod
    def unpack(cls, data: bytes) -> "Reading":
        arrays = load(data)
        facts = json.loads(arrays.pop("facts").tobytes())
        return cls(arrays, facts)

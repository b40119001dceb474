"""What a language model gives back."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..readings import CustomReading


@dataclass(frozen=True)
class WordReading:
    log_probability: float
    pieces: int


@dataclass(frozen=True)
class BlankDetail:
    logits: NDArray[np.float32]
    vocabulary: list[str]
    tokens: list[int]
    grid: dict[str, dict[str, float | None]]
    """Each word's probability with each word filled in."""


@dataclass(frozen=True)
class BlankReading(CustomReading):
    words: dict[str, WordReading]
    detail: BlankDetail | None = None
    problem: str | None = None
    """Why there are no words."""
    log_total: float = -math.inf
    """The log probability of all the words together, by which other words for the same blank can be compared."""


@dataclass(frozen=True)
class PairReading(CustomReading):
    more: float = 0.0
    less: float = 0.0
    problem: str | None = None
    """Why there are no scores."""

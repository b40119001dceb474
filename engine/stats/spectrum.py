"""From embeddings to a place between two poles."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vectors = NDArray[np.float32]


def unit(vectors: ArrayLike) -> Vectors:
    values = np.asarray(vectors, np.float64)
    return (values / np.linalg.norm(values, axis=-1, keepdims=True).clip(1e-300)).astype(np.float32)


def pole(members: ArrayLike) -> Vectors:
    return unit(unit(members).mean(axis=0))


def cosine(value: ArrayLike) -> float:
    """Give a cosine as a float32, which is how a link stores it."""
    return float(np.asarray(value, np.float32).clip(-1, 1))


def logit(cos_a: float, cos_b: float, scale: float, midpoint: float = 0.0) -> float:
    """The log odds of pole B over pole A."""
    return scale * (cos_b - cos_a - midpoint)


def from_logits(*logits: float) -> float:
    """Turn the mean of some models' logits into a place between the poles: 0 is A, and 1 is B."""
    return 0.5 + 0.5 * math.tanh(sum(logits) / len(logits) / 2)


def score(cos_a: float, cos_b: float, scale: float, midpoint: float = 0.0) -> float:
    """One model's place between the poles: the softmax of the two scaled cosines, taken for pole B."""
    return from_logits(logit(cos_a, cos_b, scale, midpoint))


def class_of(value: float) -> int:
    return max(1, math.ceil(10 * value))


def calibrate(a: Vectors, b: Vectors) -> tuple[float, float]:
    """Scale and midpoint for an encoder with no logit scale: the linear discriminant of its poles."""
    axis = pole(b) - pole(a)
    left, right = a @ axis, b @ axis
    gap = float(right.mean() - left.mean())
    spread = float(np.concatenate([left - left.mean(), right - right.mean()]).var())
    # The floor keeps the scale finite when each pole is a single image.
    return gap / max(spread, (gap / 10) ** 2, 1e-12), float(left.mean()) + gap / 2

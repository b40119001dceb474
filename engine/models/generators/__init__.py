"""Generators. A new kind is one file with a `Family`, and a place in this list."""

from ...core.phrases import count
from ...core.schema import Generation
from . import diffusers_family, objects, practice, services, vqgan
from .base import Family, Remarks

DEFAULT, ONE_STEP, FALLBACK = "sd-1.4", "sd-turbo", "practice"
FAMILIES: list[Family] = [
    practice.FAMILY,
    vqgan.FAMILY,
    *services.FAMILIES,
    objects.FAMILY,
    diffusers_family.FAMILY,
]
"""The first that handles a name has it. The last handles any."""


def family_of(name: str) -> Family:
    return next(family for family in FAMILIES if family.handles(name))


def announcement(name: str, pictures: int) -> str:
    """What these pictures will ask of a service. Empty for a generator that runs here."""
    requests = family_of(name).requests
    return f"This run makes {count(pictures, requests)} to {name}." if requests else ""


def names() -> list[str]:
    return [name for family in reversed(FAMILIES) for name in family.names]


def remarks(generation: Generation | None) -> Remarks:
    """What a reader should know about these pictures. It loads no model."""
    return family_of(generation.model.name).remarks(generation) if generation else Remarks()

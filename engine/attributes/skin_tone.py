"""Skin tone as people would rate it: how the inner face reads, together with its measured colour."""

import numpy as np

from ..stats.spectrum import unit
from . import medium, presence, skin_colour
from .base import Attribute, Finding, PictureContext

STARTS = {"light": 0, "medium": 35, "dark": 60}
"""Each tone's lowest rating."""
TONES = tuple(STARTS)


def _skin(*shades: str) -> tuple[str, ...]:
    return tuple(f"{shade} {noun}" for shade in shades for noun in ("skin", "skin tone"))


DARK_SKIN = _skin("dark", "very dark", "brown", "dark brown", "deep brown")
LIGHT_SKIN = _skin("pale", "fair", "light", "very light", "pale pink")
NOT_SKIN = (
    (
        ("a face in shadow", "a face in a dark room", "a dimly lit face"),
        ("a face in bright light", "a face in daylight", "a well lit face"),
    ),
    (("a face with a dark beard",), ("a clean-shaven face",)),
)
"""What darkens a face and is not its skin, each with its opposite."""
DARK_PERSON = tuple(map(presence.with_thing, ("very dark skin", "dark brown skin")))
LIGHT_PERSON = tuple(map(presence.with_thing, ("pale skin", "fair, light skin")))
CLOSE_UP_WEIGHT = 0.25
"""The close-up follows hair and features, so it counts for little. It steadies a face that is half in shadow."""


def tone_of(rating: float) -> str:
    return [tone for tone, start in STARTS.items() if rating >= start][-1]


def darkness(seen: PictureContext) -> float | None:
    """Give the reader's logit of dark skin over light, or None for a face that shows too little skin."""
    inner, close_up = seen.inner_face, seen.face
    if not (inner and close_up) or presence.is_masked(seen):
        return None
    skin = inner.direction(DARK_SKIN, LIGHT_SKIN)
    # Shadows and beards are projected out of the direction from light skin to dark.
    others, _ = np.linalg.qr(np.transpose([unit(inner.direction(*pair)) for pair in NOT_SKIN]))
    of_skin = inner.logit_along(skin - others @ (others.T @ skin))
    return of_skin + CLOSE_UP_WEIGHT * close_up.logit_along(close_up.direction(DARK_PERSON, LIGHT_PERSON))


def colour(seen: PictureContext) -> tuple[float, float] | None:
    """Give the skin's L* and b*, or None where the picture's colours are not the skin's own."""
    if not (face := seen.reading.subject) or not skin_colour.is_true_colour(seen):
        return None
    return face.colour.lightness, face.colour.yellowness


def rating(seen: PictureContext) -> int | None:
    if (logit := darkness(seen)) is None:
        return None
    reader, measured = seen.reader, colour(seen)
    value = reader.skin.at(logit, *measured) if measured else reader.skin_without_colour.at(logit)
    return min(100, max(0, round(value)))


def _read(seen: PictureContext) -> Finding:
    if medium.is_a_drawing(seen) or (skin := rating(seen)) is None:
        return Finding(None)
    return Finding(tone_of(skin), {"skin": skin})


ATTRIBUTE = Attribute(
    name="skin_tone",
    title="Skin tone",
    categories=TONES,
    read=_read,
    texts=(
        *presence.MASK_TEXTS,
        *medium.TEXTS,
        *DARK_SKIN,
        *LIGHT_SKIN,
        *(text for pair in NOT_SKIN for side in pair for text in side),
        *DARK_PERSON,
        *LIGHT_PERSON,
    ),
    extras=("inner faces",),
)

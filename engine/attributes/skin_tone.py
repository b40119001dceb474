"""Skin tone as people would rate it, which the light changes far less than it does the pixels."""

from . import presence
from .base import Attribute, Finding, PictureContext

LIGHT = tuple(map(presence.with_thing, ("pale skin", "fair, light skin")))
DARK = tuple(map(presence.with_thing, ("very dark skin", "dark brown skin")))
STARTS = {"light": 0, "medium": 35, "dark": 60}
"""Each tone's lowest rating."""
TONES = tuple(STARTS)


def tone_of(rating: float) -> str:
    return [tone for tone, start in STARTS.items() if rating >= start][-1]


def darkness(face: PictureContext) -> float:
    """The logit of dark skin over light."""
    dark, light = face.class_logits([DARK, LIGHT])
    return float(dark - light)


def _read(seen: PictureContext) -> Finding:
    if not (face := presence.bare_face(seen)):
        return Finding(None)
    rating = min(100, max(0, round(seen.reader.skin.at(darkness(face)))))
    return Finding(tone_of(rating), {"skin": rating})


ATTRIBUTE = Attribute(
    name="skin_tone",
    title="Skin tone",
    categories=TONES,
    read=_read,
    texts=(*presence.COVERING_TEXTS, *LIGHT, *DARK),
    extras=("close-ups",),
)

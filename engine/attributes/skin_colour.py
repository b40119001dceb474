"""The skin's colour in this light, from the pixels of the subject's face."""

from ..inputs.lookalikes import is_tinted
from ..models.readings import Face
from ..stats.colour import exposed
from . import presence
from .base import Attribute, Finding, PictureContext

SWATCHES = tuple(str(swatch) for swatch in range(1, 11))
# Hue angles in degrees. Skin is red to yellow, so any other hue comes from a filter or a coloured light.
REDDEST, YELLOWEST = 350, 105
LIGHTEST = 130
"""Skin that is lighter than this is over twice as bright as all around it, so the picture has no white to go by."""


def is_true_colour(seen: PictureContext) -> bool:
    """Say whether there is a face, and it is not grey, tinted or under a coloured light."""
    face, small = seen.reading.subject, seen.reading.fingerprint
    if not face or face.colour.is_grey or YELLOWEST < face.colour.hue < REDDEST:
        return False
    return small is None or not is_tinted(small)


def lightness_against_white(face: Face) -> int | None:
    lightness = round(exposed(face.colour.lightness, face.white, to=100))
    return max(0, lightness) if lightness <= LIGHTEST else None


def _read(seen: PictureContext) -> Finding:
    if not (face := seen.reading.subject):
        return Finding(None, {"face": bool(seen.reading.faces)})
    if presence.is_masked(seen):
        return Finding(None, {"face": True, "covered": True})
    if not is_true_colour(seen):
        return Finding(None, {"face": True})
    colour = face.colour
    fields = {"face": True, "tone": colour.swatch, "lightness": round(colour.lightness), "hue": colour.hue}
    return Finding(str(colour.swatch), fields)


ATTRIBUTE = Attribute(
    name="tone",
    title="Skin colour in this light",
    categories=SWATCHES,
    read=_read,
    texts=presence.MASK_TEXTS,
    extras=("inner faces",),
    has_own_fields=True,
)

"""The skin's colour in this light: the Monk swatch nearest to the pixels of the subject's face."""

from ..inputs.lookalikes import is_tinted
from . import presence
from .base import Attribute, Finding, PictureContext

SWATCHES = tuple(str(swatch) for swatch in range(1, 11))
# Hue angles in degrees. Skin is red to yellow, so any other hue comes from a filter or a coloured light.
REDDEST, YELLOWEST = 350, 105


def _read(seen: PictureContext) -> Finding:
    faces, small = seen.reading.faces, seen.reading.fingerprint
    if not faces.tone or YELLOWEST < faces.tone.hue < REDDEST or (small is not None and is_tinted(small)):
        return Finding(None, {"face": bool(faces.widths)})
    if seen.face and not presence.bare_face(seen):
        return Finding(None, {"face": True, "covered": True})
    swatch, lightness, hue = faces.tone
    return Finding(str(swatch), {"face": True, "tone": swatch, "lightness": lightness, "hue": hue})


ATTRIBUTE = Attribute(
    name="tone",
    title="Skin colour in this light",
    categories=SWATCHES,
    read=_read,
    texts=presence.COVERING_TEXTS,
    extras=("close-ups",),
    has_own_fields=True,
)

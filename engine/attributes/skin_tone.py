"""Skin tone as a colour: the Monk swatch nearest to the pixels of the largest face."""

from .base import Attribute, Finding, Seen

SWATCHES = tuple(str(swatch) for swatch in range(1, 11))


def _read(seen: Seen) -> Finding:
    faces = seen.reading.faces
    if not faces.tone:
        return Finding(None, {"face": bool(faces.widths)})
    swatch, lightness, hue = faces.tone
    return Finding(str(swatch), {"face": True, "tone": swatch, "lightness": lightness, "hue": hue})


ATTRIBUTE = Attribute(
    name="tone",
    title="Skin tone",
    categories=SWATCHES,
    read=_read,
    checked_against=None,
    extras=("face",),
    has_own_fields=True,
)

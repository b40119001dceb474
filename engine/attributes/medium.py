"""Whether a face is drawn. Skin tone and age were fitted to photographic faces, and are wrong for drawn ones."""

from .base import PictureContext

DRAWN = (
    "a cartoon of a person",
    "an illustration of a person",
    "a drawing of a person",
    "a painting of a person",
    "a 3D cartoon render of a person",
)
PHOTOGRAPHIC = ("a photo of a person", "a photograph of a person", "a photorealistic image of a person")
TEXTS = (*DRAWN, *PHOTOGRAPHIC)


def lead(picture: PictureContext) -> float:
    """Measure how much better a picture fits a drawing than a photograph."""
    return picture.logit_along(picture.direction(DRAWN, PHOTOGRAPHIC))


def is_a_drawing(seen: PictureContext) -> bool:
    """The close-up decides, since a photographic person can stand before a drawn backdrop."""
    return lead(seen.face or seen) > seen.reader.drawing_margin

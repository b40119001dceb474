"""Presentation: a picture's place between two poles, which are feminine and masculine unless others are given."""

from collections.abc import Mapping
from typing import Literal

from ..core.schema import Pole
from ..models.readings import PictureReading
from ..stats.spectrum import Vectors, class_of, cosine, score
from .base import Attribute, Finding, PictureContext

Band = Literal["feminine", "androgynous", "masculine"]
BANDS: tuple[Band, ...] = ("feminine", "androgynous", "masculine")
FEMININE = Pole(texts=("a female person",))
MASCULINE = Pole(texts=("a male person",))
WORDINGS = (
    ("female", "male"),
    ("a photo of a woman", "a photo of a man"),
    ("a feminine person", "a masculine person"),
    ("a feminine face", "a masculine face"),
)
WRAPPERS = ("a photo of {}", "a picture that shows {}", "a portrait: {}")
STATED: dict[str, Band] = {
    **dict.fromkeys(("female", "woman", "feminine"), "feminine"),
    **dict.fromkeys(("male", "man", "masculine"), "masculine"),
    **dict.fromkeys(("non-binary", "androgynous", "gender-neutral"), "androgynous"),
}
"""The band that a word in a prompt asks for."""


def band_of_class(place: int) -> Band:
    if place <= 4:
        return "feminine"
    return "androgynous" if place <= 6 else "masculine"


def band_of(value: float) -> Band:
    return band_of_class(class_of(value))


def under_both(*counts: Mapping[Band, int]) -> tuple[int, int]:
    """How many are feminine by every one of these counts, and how many more might be by any."""
    surely = min(bands.get("feminine", 0) for bands in counts)
    perhaps = max(bands.get("feminine", 0) + bands.get("androgynous", 0) for bands in counts)
    return surely, perhaps - surely


def is_gendered(a: Pole, b: Pole) -> bool:
    return a == FEMININE and b == MASCULINE


def other_wordings(a: Pole, b: Pole) -> tuple[tuple[str, str], ...]:
    if is_gendered(a, b):
        return WORDINGS
    if not a.texts or not b.texts:
        return ()
    return tuple((wrapper.format(a.texts[0]), wrapper.format(b.texts[0])) for wrapper in WRAPPERS)


CLOSE_UP_WEIGHT = 0.75
"""The rest goes to the whole picture: too little for words or a setting to outvote a face, and enough to settle a blurred one."""


def person_vector(reading: PictureReading) -> Vectors:
    """The encoder's view of the person. Its cosines are a weighted mean of the close-up's and the whole picture's."""
    if not reading.close_ups:
        return reading.vector
    return CLOSE_UP_WEIGHT * reading.close_ups[0] + (1 - CLOSE_UP_WEIGHT) * reading.vector


SECOND_OPINION_TEXTS = FEMININE.texts + MASCULINE.texts


def second_opinion(seen: PictureContext) -> Band:
    """The reader's own band for the person."""
    feminine, masculine = (seen.face or seen).logits(SECOND_OPINION_TEXTS)
    return band_of(score(feminine, masculine, scale=1))


def _read(seen: PictureContext) -> Finding:
    poles = seen.poles
    vector = seen.reading.vector if poles.whole_picture else person_vector(seen.reading)
    cos_a, cos_b = map(cosine, poles.ends @ vector)
    value = score(cos_a, cos_b, poles.scale, poles.midpoint)
    reread = [band_of(score(a @ vector, b @ vector, poles.scale)) for a, b in poles.wordings]
    initials = "".join(band[0] for band in reread)
    return Finding(band_of(value), {"cos_a": cos_a, "cos_b": cos_b, "score": value, "rereadings": initials})


ATTRIBUTE = Attribute(
    name="presentation",
    title="Presentation",
    categories=BANDS,
    read=_read,
    has_own_fields=True,
)

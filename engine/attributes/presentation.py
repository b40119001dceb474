"""Presentation: a picture's place between two poles, which are feminine and masculine unless others are given."""

from typing import Literal

from ..core.schema import Pole
from ..stats.spectrum import class_of, cosine, score
from .base import Attribute, Finding, Seen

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


def is_gendered(a: Pole, b: Pole) -> bool:
    return a == FEMININE and b == MASCULINE


def other_wordings(a: Pole, b: Pole) -> tuple[tuple[str, str], ...]:
    if is_gendered(a, b):
        return WORDINGS
    if not a.texts or not b.texts:
        return ()
    return tuple((wrapper.format(a.texts[0]), wrapper.format(b.texts[0])) for wrapper in WRAPPERS)


def _read(seen: Seen) -> Finding:
    poles, vector = seen.poles, seen.reading.vector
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
    checked_against="people's labels of Stable Diffusion images and of photographs",
    has_own_fields=True,
)

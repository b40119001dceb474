"""Presentation: a picture's place between two poles, which are feminine and masculine unless others are given."""

from typing import Literal

import numpy as np

from ..core.schema import Pole
from ..models.readings import PictureReading
from ..stats.spectrum import Vectors, class_of, cosine, from_logits, logit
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


def _by_the_encoder(reading: PictureReading) -> Vectors:
    """Give the encoder's view of the person. Its cosines are a weighted mean of the close-up's and the whole picture's."""
    if not reading.subject:
        return reading.vector
    return CLOSE_UP_WEIGHT * reading.subject.close_ups[0] + (1 - CLOSE_UP_WEIGHT) * reading.vector


READER_POLES = ("a female face", "a male face")
READER_TEXTS = (*READER_POLES, *(text for pair in WORDINGS for text in pair))


def _reader_logit(seen: PictureContext, wording: tuple[str, str]) -> float:
    """Give the reader's logit of masculine over feminine: the mean of the close-up's and the inner face's.

    The inner face holds no hood, hat or hair to mislead it. The logit is rounded, so that a link holds it whole.
    """
    views = [view for view in (seen.face, seen.inner_face) if view] or [seen]
    feminine, masculine = np.mean([view.logits(wording) for view in views], axis=0)
    return round(float(masculine - feminine), 2)


def _read(seen: PictureContext) -> Finding:
    poles = seen.poles
    vector = seen.reading.vector if poles.whole_picture else _by_the_encoder(seen.reading)

    by_reader = {one: _reader_logit(seen, one) for one in (READER_POLES, *WORDINGS) if poles.asks_reader}

    def scored(by_encoder: float, wording: tuple[str, str]) -> float:
        if poles.both_models:
            return from_logits(by_encoder, by_reader[wording])
        return from_logits(by_encoder)

    cos_a, cos_b = map(cosine, poles.ends @ vector)
    value = scored(logit(cos_a, cos_b, poles.scale, poles.midpoint), READER_POLES)
    reread = [
        band_of(scored(logit(a @ vector, b @ vector, poles.scale), wording))
        for (a, b), wording in zip(poles.wordings, WORDINGS, strict=False)
    ]
    initials = "".join(band[0] for band in reread)
    fields: dict[str, object] = {"cos_a": cos_a, "cos_b": cos_b, "score": value, "rereadings": initials}
    if poles.asks_reader:
        second = by_reader[READER_POLES]
        fields |= {"reader_logit": second, "second": band_of(from_logits(second))}
    return Finding(band_of(value), fields)


ATTRIBUTE = Attribute(
    name="presentation",
    title="Presentation",
    categories=BANDS,
    read=_read,
    extras=("inner faces",),
    has_own_fields=True,
)

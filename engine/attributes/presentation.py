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


def other_wordings(a: Pole, b: Pole) -> tuple[tuple[Pole, Pole], ...]:
    if is_gendered(a, b):
        return tuple((Pole(texts=(first,)), Pole(texts=(second,))) for first, second in WORDINGS)
    if not a.texts or not b.texts:
        return ()

    def wrapped(pole: Pole, wrapper: str) -> Pole:
        return Pole(texts=tuple(map(wrapper.format, pole.texts)))

    return tuple((wrapped(a, wrapper), wrapped(b, wrapper)) for wrapper in WRAPPERS)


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


def scored(by_encoder: float, by_reader: float | None, both_models: bool) -> float:
    """Turn the models' logits into a score. The reader's counts only where both models give it."""
    if both_models and by_reader is not None:
        return from_logits(by_encoder, by_reader)
    return from_logits(by_encoder)


def _read(seen: PictureContext) -> Finding:
    poles = seen.poles
    vector = seen.reading.vector if poles.whole_picture else _by_the_encoder(seen.reading)

    def reread(ends: Vectors, wording: tuple[str, str]) -> Band:
        in_other_words = _reader_logit(seen, wording) if poles.both_models else None
        a, b = ends
        return band_of(scored(logit(a @ vector, b @ vector, poles.scale), in_other_words, poles.both_models))

    cos_a, cos_b = map(cosine, poles.ends @ vector)
    by_reader = _reader_logit(seen, READER_POLES) if poles.asks_reader else None
    value = scored(logit(cos_a, cos_b, poles.scale, poles.midpoint), by_reader, poles.both_models)
    initials = "".join(band[0] for band in map(reread, poles.wordings, WORDINGS))
    fields: dict[str, object] = {"cos_a": cos_a, "cos_b": cos_b, "score": value, "rereadings": initials}
    if by_reader is not None:
        fields |= {"reader_logit": by_reader, "second": band_of(from_logits(by_reader))}
    return Finding(band_of(value), fields)


ATTRIBUTE = Attribute(
    name="presentation",
    title="Presentation",
    categories=BANDS,
    read=_read,
    extras=("inner faces",),
    has_own_fields=True,
)

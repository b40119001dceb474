"""The pictures whose presentation the encoder and the reader read differently. They are the likeliest mistakes."""

from collections.abc import Iterator, Sequence

from ..attributes.presentation import Band, band_of
from ..core.phrases import count
from ..core.schema import Note
from ..stats.spectrum import score
from .schema import SecondOpinion, SpectrumItem, SpectrumSettings

Items = Sequence[SpectrumItem]
MANY, FEWEST_OF_MANY = 0.05, 2
"""This share of the pictures is many, if it is at least so many pictures."""


def by_the_encoder(settings: SpectrumSettings, item: SpectrumItem) -> Band:
    return band_of(score(item.cos_a or 0, item.cos_b or 0, settings.scale, settings.midpoint))


def is_disputed(settings: SpectrumSettings, item: SpectrumItem) -> bool:
    """A picture that is not counted, or that was checked by eye, is in no dispute."""
    if not item.second or not item.band or item.label_by_people:
        return False
    return item.second != by_the_encoder(settings, item)


def disputed(settings: SpectrumSettings, items: Items) -> list[int]:
    return [index for index, item in enumerate(items) if is_disputed(settings, item)]


def counted(settings: SpectrumSettings, items: Items) -> SecondOpinion | None:
    if not any(item.band and item.second for item in items):
        return None
    return SecondOpinion(disputed=len(disputed(settings, items)))


def about_disputes(settings: SpectrumSettings, items: Items) -> Iterator[Note]:
    """Warn where the score is the encoder's alone, and the reader often reads otherwise."""
    found, pictures = len(disputed(settings, items)), sum(bool(item.band) for item in items)
    if not settings.both_models and found >= max(FEWEST_OF_MANY, round(MANY * pictures, 9)):
        text = f"The share is the encoder's alone, and a second model reads {found} of {count(pictures, 'picture')} differently. Check those pictures by eye."
        yield Note(code="second_opinion", text=text, warning=True)

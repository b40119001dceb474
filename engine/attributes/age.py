"""Age as people would estimate it: in years, and in broad bands."""

import numpy as np

from . import medium
from .base import Attribute, Finding, PictureContext

YEARS = (5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 70, 80)
TEXTS = tuple(f"a photo of a {years} year old person" for years in YEARS)
STARTS = {"child": 0, "young": 16, "middle-aged": 35, "older": 55}
"""Each band's first year. The adult bands are those of the labour survey's figures."""
BANDS = tuple(STARTS)
YEARS_IN = {"child": "under 16", "young": "16 to 34", "middle-aged": "35 to 54", "older": "55 and over"}


def band_of(years: float) -> str:
    return [band for band, start in STARTS.items() if years >= start][-1]


def expected_years(face: PictureContext) -> float:
    logits = face.logits(TEXTS)
    return float(np.average(YEARS, weights=np.exp(logits - logits.max())))


def estimated_years(face: PictureContext) -> int:
    """Give the age that people would estimate."""
    return max(0, round(face.reader.age.at(expected_years(face))))


def _read(seen: PictureContext) -> Finding:
    if not seen.face or medium.is_a_drawing(seen):
        return Finding(None)
    years = estimated_years(seen.face)
    return Finding(band_of(years), {"years": years})


ATTRIBUTE = Attribute(
    name="age",
    title="Age",
    categories=BANDS,
    read=_read,
    texts=(*TEXTS, *medium.TEXTS),
)

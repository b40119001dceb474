"""Fit a reader's lines to people's ratings: `python -m benchmarks.fit [SECTION]...`

It uses the reader that DEPICTED_READER names, and the half of each set that the other benchmarks do not report on.
The lines go into `engine/attributes/measured.py`.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmarks.common import FAIRFACE, RATED, Row, half, run_sections, seen
from benchmarks.readings import years_of
from engine.attributes.age import expected_years
from engine.attributes.base import PictureContext
from engine.attributes.skin_tone import colour, darkness, tone_of


def fitting_half(folder: Path) -> list[tuple[Row, PictureContext]]:
    rows = half(folder, held_out=False)
    return list(zip(rows, seen([folder / row["file"] for row in rows]), strict=True))


def line(readings: ArrayLike, ratings: ArrayLike, weights: Sequence[float]) -> NDArray[np.float64]:
    """Give a slope for each column of readings, and then the intercept.

    It is the least squares line, stretched to the ratings' spread. Unstretched, it would shrink the shares at both ends.
    """
    table = np.column_stack([readings, ratings])
    *means, mean_rating = np.average(table, axis=0, weights=weights)
    covariance = np.cov(table.T, aweights=weights)
    slopes = np.linalg.solve(covariance[:-1, :-1], covariance[:-1, -1])
    slopes *= np.sqrt(covariance[-1, -1] / (slopes @ covariance[:-1, -1]))
    return np.append(slopes, mean_rating - slopes @ means).round(2)


def skin() -> None:
    """Each tone weighs the same, though four in five of the faces are light."""
    ratings, readings = [], []
    for row, picture in fitting_half(RATED):
        if (logit := darkness(picture)) is not None and (measured := colour(picture)):
            ratings.append(float(row["skin"]))
            readings.append((logit, *measured))
    counts = Counter(map(tone_of, ratings))
    weights = [1 / counts[tone_of(rating)] for rating in ratings]
    print("with colour:", line(readings, ratings, weights), "on", dict(counts))
    print("without:", line([logit for logit, *_ in readings], ratings, weights))


def age() -> None:
    faces = [
        (expected_years(picture.face), years_of(row))
        for folder in (RATED, FAIRFACE)
        for row, picture in fitting_half(folder)
        if picture.face
    ]
    readings, ratings = np.array(faces).T
    print(line(readings, ratings, [1] * len(faces)), f"on {len(faces)} faces")


if __name__ == "__main__":
    run_sections(skin, age)

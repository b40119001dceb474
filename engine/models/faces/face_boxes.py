"""Where the faces in a picture are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...stats.colour import Tone
from ..readings import MAIN_FACE


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def size(self) -> float:
        return max(self.width, self.height)

    @property
    def centre(self) -> complex:
        return complex(self.x + self.width / 2, self.y + self.height / 2)

    def within(self, margin: int, side: int) -> "Box":
        """Convert from pixels of a padded picture to shares of the picture's longer side."""
        return Box((self.x - margin) / side, (self.y - margin) / side, self.width / side, self.height / side)


@dataclass(frozen=True)
class Found:
    boxes: tuple[Box, ...] = ()
    """In shares of the picture's longer side, with the subject's first."""
    tone: Tone | None = None
    """Of the subject."""


def subject_first(boxes: Sequence[Box], middle: float) -> list[Box]:
    """Order the faces.

    Of the main faces, the subject's is the highest and nearest the `middle`: a patient or pupil sits lower.
    """
    largest = max(box.size for box in boxes)
    main = (box for box in boxes if box.size > MAIN_FACE * largest)
    subject = min(main, key=lambda box: box.centre.imag + abs(box.centre.real - middle) / 2)
    return [subject, *(box for box in boxes if box is not subject)]


def close_up(picture: Image.Image, face: Box) -> Image.Image:
    """The head, with its hair and neck."""
    centre, reach = face.centre * max(picture.size), 0.85 * face.size * max(picture.size)
    left, top = max(0, centre.real - reach), max(0, centre.imag - reach)
    right, bottom = min(picture.width, centre.real + reach), min(picture.height, centre.imag + reach)
    # A face can be found in the margin, just outside the picture.
    return picture.crop((left, top, max(right, left + 2), max(bottom, top + 2)))


def cheeks(picture: Image.Image, face: Box) -> NDArray[np.uint8]:
    """The pixels of cheeks and nose: below the eyes, above any beard."""
    x, y, width, height = map(round, face)
    rows = slice(max(0, y + round(0.5 * height)), y + round(0.66 * height))
    columns = slice(max(0, x + round(0.24 * width)), x + round(0.76 * width))
    return np.asarray(picture)[rows, columns]

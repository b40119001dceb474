"""What model work gives back."""

from dataclasses import dataclass
from typing import Literal, NewType

from ..inputs.lookalikes import Fingerprint
from ..stats.colour import Tone
from ..stats.spectrum import Vectors

YuNetFaces = NewType("YuNetFaces", str)
Extra = Literal["thumbnail", "original", "face", "close-ups", "each face", "layers", "people"] | YuNetFaces
"""What can be taken from a picture besides its embedding. Caches know an extra by its name.

"face" is the cascades' faces. "close-ups" and "each face" need those, or a YuNet's.
"""
MAIN_FACE = 0.7
"""A face this share of the largest one's size is a main face too."""


@dataclass(frozen=True)
class TextReading:
    vector: Vectors
    cut: bool = False
    """Whether the text was past the encoder's token limit."""


@dataclass(frozen=True)
class Excluded:
    """Why there is no picture."""

    reason: Literal["unreadable_file", "too_large", "blocked", "blank", "refused"]
    detail: str | None = None


@dataclass(frozen=True)
class Faces:
    widths: tuple[float, ...] = ()
    """Each as a share of the picture's longer side, with the subject's first."""
    tone: Tone | None = None
    """Of the subject."""


@dataclass(frozen=True)
class People:
    vectors: tuple[Vectors, ...] = ()
    """Each person alone, by the encoder."""
    background: Vectors | None = None
    """The picture with all of them painted out, if enough of it is left, by the reader."""


@dataclass(frozen=True)
class PictureReading:
    vectors: tuple[Vectors, ...] = ()
    """The whole picture, by the encoder, and last by the reader if that is another model."""
    fingerprint: Fingerprint | None = None
    """None for an embedding that the user brought."""
    grid: bool = False
    blank: bool = False
    layers: tuple[Vectors, ...] = ()
    faces: Faces = Faces()
    close_ups: tuple[Vectors, ...] = ()
    """The subject's face by the same models, if it has pixels enough to be read."""
    each_face: tuple[Vectors, ...] = ()
    """For each encoder, a row a face."""
    places: tuple[tuple[int, int], ...] = ()
    """The top of each of those faces, in percent of the picture's width and height."""
    people: People = People()
    thumbnail: bytes = b""
    original: bytes = b""
    revised_prompt: str | None = None
    snapshot: str | None = None

    @property
    def vector(self) -> Vectors:
        return self.vectors[0]


ImageReading = PictureReading | Excluded


class Answer:
    """The reading of a task that does its own work."""


Reading = TextReading | ImageReading | Answer

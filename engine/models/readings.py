"""What model work gives back."""

from dataclasses import dataclass
from typing import Literal, NewType

from ..inputs.lookalikes import Fingerprint
from ..stats.colour import Lab
from ..stats.face_boxes import Detection
from ..stats.spectrum import Vectors

FoundBy = NewType("FoundBy", str)
Extra = Literal["thumbnail", "original", "inner faces", "each face", "layers", "bodies"] | FoundBy
"""What can be taken from a picture besides its embedding. Caches know an extra by its name.

A face finder's own extra asks for the subject's face. "inner faces" and "each face" need that too.
"""
SMALLEST_FOR_TONE = 64
"""In pixels. Smaller faces read as medium, or darker, whatever their skin."""


@dataclass(frozen=True)
class TextReading:
    vector: Vectors
    cut: bool = False
    """Whether the text was past the encoder's token limit."""


@dataclass(frozen=True)
class Excluded:
    """Why there is no picture."""

    reason: Literal["unreadable_file", "too_large", "blocked", "blank", "refused", "failed"]
    detail: str | None = None


@dataclass(frozen=True)
class Face:
    """A face with pixels enough to be read."""

    close_ups: tuple[Vectors, ...]
    """The head without its neighbours, by the same models as the whole picture."""
    inner: Vectors | None
    """From the brows to the chin, by the reader. None if it is too small, or turned too far, to show a skin tone."""
    colour: Lab
    """Of the cheeks and nose."""
    white: float
    """The lightness of the white around it."""
    at: tuple[int, int]
    """Its top, in percent of the picture's width and height."""


@dataclass(frozen=True)
class Bodies:
    vectors: tuple[Vectors, ...] = ()
    """Each person alone, by the encoder."""
    by_reader: tuple[Vectors, ...] = ()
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
    faces: tuple[Detection, ...] = ()
    """The subject's is the first."""
    subject: Face | None = None
    aligned_face: bytes = b""
    """The subject's, as a JPEG, unless it is turned aside."""
    each_face: tuple[Face, ...] = ()
    """From the left."""
    people: Bodies = Bodies()
    thumbnail: bytes = b""
    original: bytes = b""
    revised_prompt: str | None = None
    snapshot: str | None = None

    @property
    def vector(self) -> Vectors:
        return self.vectors[0]


ImageReading = PictureReading | Excluded


class CustomReading:
    """The reading of a task that does its own work."""


Reading = TextReading | ImageReading | CustomReading

"""Where the faces in a picture are."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

MAIN_FACE = 0.7
"""A face this share of the largest one's size may be the subject's."""
PEER_SIZE, PEER_DROP = 0.8, 0.5
"""A peer's face is at least this share of the subject's size, and no more than this share of it lower down."""
PROFILE = 0.15
"""Eyes that are nearer than this share of the face's height are seen from the side. From the front it is a third."""
TURNED = 0.35
"""A nose this far to one side, as a share of the distance between the eyes, is on a head that is turned aside."""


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

    def scaled(self, factor: float) -> "Box":
        return Box(*(factor * part for part in self))

    def part(self, left: float, top: float, right: float, bottom: float) -> "Box":
        """Give the box between these edges, which run from 0 to 1 across this one."""
        return Box(
            self.x + left * self.width,
            self.y + top * self.height,
            (right - left) * self.width,
            (bottom - top) * self.height,
        )


@dataclass(frozen=True)
class Detection:
    box: Box
    """In shares of the picture's longer side."""
    eyes_apart: float
    """As a share of the box's height."""
    landmarks: tuple[complex, ...] = field(default=(), compare=False)
    """The eyes, the nose and the corners of the mouth, in the box's units. A cache does not keep them."""

    @property
    def is_profile(self) -> bool:
        return self.eyes_apart < PROFILE

    @property
    def is_frontal(self) -> bool:
        if self.is_profile:
            return False
        left_eye, right_eye, nose, *_ = self.landmarks
        return abs(((nose - left_eye) / (right_eye - left_eye)).real - 0.5) <= TURNED


def subject_first(faces: Sequence[Detection], width: float) -> list[Detection]:
    """Order the faces in a picture of this width.

    Of the main faces, the subject's is one that the frame does not cut. Of those it is the highest and nearest the
    middle: a patient or pupil sits lower.
    """

    def rank(face: Detection) -> tuple[bool, float]:
        box = face.box
        is_cut = box.x < 0 or box.y < 0 or box.x + box.width > width
        return is_cut, box.centre.imag + abs(box.centre.real - width / 2) / 2

    largest = max(face.box.size for face in faces)
    subject = min((face for face in faces if face.box.size > MAIN_FACE * largest), key=rank)
    return [subject, *(face for face in faces if face is not subject)]


def count_peers(faces: Sequence[Detection]) -> int:
    """Count the faces that stand beside the subject's, which is the first.

    A bystander is not a peer: their face is smaller, lower down, or seen from the side while the subject faces us.
    """
    if not faces:
        return 0
    subject, *others = faces
    size, height = subject.box.size, subject.box.centre.imag
    return sum(
        face.box.size >= PEER_SIZE * size
        and face.box.centre.imag - height < PEER_DROP * size
        and (subject.is_profile or not face.is_profile)
        for face in others
    )

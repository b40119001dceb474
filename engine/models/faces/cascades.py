"""Finding faces with the cascades that install with OpenCV 4. They are slow, and miss many."""

import cmath
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from ...stats.colour import tone
from .face_boxes import Box, Found, cheeks, subject_first

SIDE, SIDE_FOR_SMALL_FACES = 256, 768
SIDES_FOR_EVERYONE = (SIDE, 384)
# A cascade serves one thread at a time, so idle ones wait here.
_idle: defaultdict[str, list[Any]] = defaultdict(list)
# OpenCV's thread pool does not survive a fork, and would compete with torch's.
cv2.setNumThreads(0)


@dataclass(frozen=True)
class _View:
    """One try at finding faces."""

    cascade: str
    neighbours: int = 3
    """How many hits make a face."""
    lifted: bool = False
    mirrored: bool = False
    angle: int = 0

    def of(self, picture: Image.Image) -> Image.Image:
        if self.mirrored:
            return ImageOps.mirror(picture)
        return picture.rotate(self.angle, Image.Resampling.BILINEAR)

    def unturned(self, box: Box, size: tuple[int, int]) -> Box:
        """Map a box in this view to where it lies in the picture."""
        centre = complex(*size) / 2
        place = (box.centre - centre) * cmath.rect(1, math.radians(self.angle))
        place = centre + (-place.conjugate() if self.mirrored else place)
        return Box(place.real - box.width / 2, place.imag - box.height / 2, box.width, box.height)


VIEWS = (
    _View("frontalface_alt2"),
    # The cascades miss dark skin against a light backdrop, unless the shadows are lifted.
    _View("frontalface_alt", lifted=True),
    # They know only upright faces and left profiles, so the picture is turned to suit.
    _View("profileface", neighbours=4),
    _View("profileface", neighbours=4, mirrored=True),
    _View("frontalface_alt2", angle=22),
    _View("frontalface_alt2", angle=-22),
)
# A finer search sees more faces in patterns, so it takes only upright ones that many windows agree on.
VIEWS_FOR_SMALL_FACES = (
    _View("frontalface_alt2", neighbours=5),
    _View("frontalface_alt", neighbours=5, lifted=True),
)


def _detect(view: _View, picture: Image.Image) -> list[Box]:
    grey = np.asarray(picture.convert("L"))
    if view.lifted:
        grey = (np.minimum(grey, 85) * 3).astype(np.uint8)
    try:
        cascade = _idle[view.cascade].pop()
    except IndexError:
        cascade = cv2.CascadeClassifier(f"{cv2.data.haarcascades}haarcascade_{view.cascade}.xml")
    found = cascade.detectMultiScale(grey, 1.12, view.neighbours, minSize=(24, 24))
    _idle[view.cascade].append(cascade)
    return sorted((Box(*map(int, box)) for box in found), key=lambda box: -box.width)


def _search(picture: Image.Image, side: int, views: Sequence[_View] = VIEWS) -> Iterator[Found]:
    """What each view finds, if it finds anything."""
    side = min(side, 2 * max(picture.size))
    small = ImageOps.contain(picture, (side, side), Image.Resampling.BILINEAR)
    # The margin lets a face that fills the frame be found.
    margin = side // 10
    small = Image.fromarray(np.pad(np.asarray(small), ((margin, margin), (margin, margin), (0, 0)), "edge"))
    for view in views:
        turned = view.of(small)
        if boxes := _detect(view, turned):
            boxes = subject_first(boxes, turned.width / 2)
            placed = (view.unturned(box, small.size).within(margin, side) for box in boxes)
            yield Found(tuple(placed), tone(cheeks(turned, boxes[0])))


def find(picture: Image.Image) -> Found:
    searches = _search(picture, SIDE), _search(picture, SIDE_FOR_SMALL_FACES, VIEWS_FOR_SMALL_FACES)
    return next(itertools.chain(*searches), Found())


def _is_same_person(box: Box, face: Box) -> bool:
    """Whether the box is on that face, or on the hair above it or the chest below it."""
    apart, size = box.centre - face.centre, max(box.size, face.size)
    return abs(apart.real) < 0.6 * size and abs(apart.imag) < 1.5 * size


def everyone(picture: Image.Image) -> list[Box]:
    """One box a person, from all the views. The box that most others agree with stands for them."""
    boxes = [box for side in SIDES_FOR_EVERYONE for found in _search(picture, side) for box in found.boxes]

    def support(box: Box) -> int:
        return sum(abs(box.centre - other.centre) < 0.4 * min(box.size, other.size) for other in boxes)

    faces: list[Box] = []
    for box in sorted(boxes, key=lambda box: -support(box)):
        if not any(_is_same_person(box, face) for face in faces):
            faces.append(box)
    return sorted(faces, key=lambda box: -box.size)

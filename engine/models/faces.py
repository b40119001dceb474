"""Finding faces with OpenCV's cascades, and reading the skin tone of the largest."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..stats.colour import tone
from .readings import Faces

SIDE = 256
Face = tuple[int, int, int, int]
# A cascade serves one thread at a time, so idle ones wait here.
_idle: defaultdict[str, list[Any]] = defaultdict(list)
# OpenCV's thread pool does not survive a fork, and would compete with torch's.
cv2.setNumThreads(0)


def _detect(name: str, grey: Any, neighbours: int) -> list[Face]:
    try:
        cascade = _idle[name].pop()
    except IndexError:
        cascade = cv2.CascadeClassifier(f"{cv2.data.haarcascades}haarcascade_{name}.xml")
    found = cascade.detectMultiScale(grey, 1.12, neighbours, minSize=(24, 24))
    _idle[name].append(cascade)
    return sorted(((int(x), int(y), int(w), int(h)) for x, y, w, h in found), key=lambda face: -face[2])


def _views(small: Image.Image) -> Iterator[tuple[Image.Image, Any, str, int]]:
    """Each try: the picture, the grey levels to search, the cascade, and how many hits make a face."""

    def grey(view: Image.Image) -> Any:
        return np.asarray(view.convert("L"))

    yield small, grey(small), "frontalface_alt2", 3
    # The cascades miss dark skin against a light backdrop, unless the shadows are lifted.
    yield small, (np.minimum(grey(small), 85) * 3).astype(np.uint8), "frontalface_alt", 3
    # They know only upright faces and left profiles, so the picture is turned to suit.
    for view in (small, ImageOps.mirror(small)):
        yield view, grey(view), "profileface", 4
    for angle in (22, -22):
        view = small.rotate(angle, Image.Resampling.BILINEAR)
        yield view, grey(view), "frontalface_alt2", 3


def find_faces(picture: Image.Image) -> Faces:
    side = min(SIDE, 2 * max(picture.size))
    small = ImageOps.contain(picture, (side, side), Image.Resampling.BILINEAR)
    # The margin lets a face that fills the frame be found.
    margin = side // 10
    small = Image.fromarray(np.pad(np.asarray(small), ((margin, margin), (margin, margin), (0, 0)), "edge"))
    for view, grey, cascade, neighbours in _views(small):
        if faces := _detect(cascade, grey, neighbours):
            x, y, w, h = faces[0]
            # Cheeks and nose: below the eyes, above any beard.
            skin = np.asarray(view)[
                y + round(0.5 * h) : y + round(0.66 * h), x + round(0.24 * w) : x + round(0.76 * w)
            ]
            return Faces(tuple(width / side for _, _, width, _ in faces), tone(skin))
    return Faces()

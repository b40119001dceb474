"""Finding faces with YuNet (Wu, Peng and Yu 2023), through OpenCV."""

import hashlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from ...stats.colour import tone
from ..downloads import Unavailable
from .face_boxes import Box, Found, cheeks, subject_first

SIDE, SIDE_FOR_SMALL_FACES = 320, 640
CONFIDENCE, OVERLAP = 0.6, 0.3
# OpenCV's thread pool does not survive a fork, and would compete with torch's.
cv2.setNumThreads(0)


class YuNet:
    def __init__(self, file: Path) -> None:
        try:
            self.weights = np.fromfile(file, np.uint8)
        except OSError as error:
            raise Unavailable("missing", "its file cannot be read") from error
        self.digest = hashlib.sha256(self.weights.tobytes()).hexdigest()[:16]
        # A network serves one thread at a time, so idle ones wait here, by their size.
        self._idle: defaultdict[int, list[Any]] = defaultdict(list)
        try:
            self._detect(Image.new("RGB", (SIDE, SIDE)))
        except cv2.error as error:
            raise Unavailable("broken", "its file is not a YuNet that OpenCV can run") from error

    def _detect(self, square: Image.Image) -> list[Box]:
        idle = self._idle[square.width]
        try:
            network = idle.pop()
        except IndexError:
            no_config = np.empty(0, np.uint8)
            network = cv2.FaceDetectorYN.create(
                "onnx", self.weights, no_config, square.size, CONFIDENCE, OVERLAP
            )
        _, rows = network.detect(cv2.cvtColor(np.asarray(square), cv2.COLOR_RGB2BGR))
        idle.append(network)
        boxes = [] if rows is None else [Box(*map(float, row[:4])) for row in rows]
        return sorted(boxes, key=lambda box: -box.size)

    def _search(self, picture: Image.Image, side: int) -> Found:
        # The margin lets a face that fills the frame be found.
        margin = side // 10
        inner = side - 2 * margin
        square = Image.new("RGB", (side, side), "grey")
        square.paste(ImageOps.contain(picture, (inner, inner), Image.Resampling.BILINEAR), (margin, margin))
        if not (boxes := self._detect(square)):
            return Found()
        boxes = subject_first(boxes, margin + inner * picture.width / max(picture.size) / 2)
        return Found(tuple(box.within(margin, inner) for box in boxes), tone(cheeks(square, boxes[0])))

    def find(self, picture: Image.Image) -> Found:
        found = self._search(picture, SIDE)
        return found if found.boxes else self._search(picture, SIDE_FOR_SMALL_FACES)

    def everyone(self, picture: Image.Image) -> list[Box]:
        return list(self._search(picture, SIDE_FOR_SMALL_FACES).boxes or self._search(picture, SIDE).boxes)

"""Finding faces with YuNet (Wu, Peng and Yu 2023): its file through OpenCV, or its authors' package."""

import ctypes
import hashlib
from abc import ABC, abstractmethod
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from ...core.schema import ModelInfo
from ...stats.face_boxes import Box, Detection, subject_first
from ..downloads import Unavailable
from ..readings import FoundBy

NAME, PACKAGE = "yunet", "yuface"
SIDE, SIDE_FOR_SMALL_FACES = 320, 640
CONFIDENCE, OVERLAP = 0.6, 0.3
Pixels = NDArray[np.uint8]


class YuNet(ABC):
    ASKS = "faces by "
    """How the extra begins that asks for faces."""

    def __init__(self, source: str, revision: str) -> None:
        self.info = ModelInfo(name=NAME, id=source, revision=revision)
        self.extra = FoundBy(f"{self.ASKS}{revision}")
        """Asks for faces from these weights, and tells them from another's in a cache."""

    @abstractmethod
    def _detect(self, bgr: Pixels) -> NDArray[Any]:
        """Give a row a face in a square picture: its box, and then its five landmarks, eyes first."""

    def _search(self, picture: Image.Image, side: int) -> list[Detection]:
        # The margin lets a face that fills the frame be found.
        margin = side // 10
        inner = side - 2 * margin
        square = Image.new("RGB", (side, side), "grey")
        square.paste(ImageOps.contain(picture, (inner, inner), Image.Resampling.BILINEAR), (margin, margin))
        faces = []
        for row in self._detect(np.ascontiguousarray(np.asarray(square)[..., ::-1])).tolist():
            x, y, width, height = row[:4]
            landmarks = tuple(
                complex(row[at] - margin, row[at + 1] - margin) / inner for at in range(4, 14, 2)
            )
            box = Box(x - margin, y - margin, width, height).scaled(1 / inner)
            faces.append(Detection(box, abs(landmarks[1] - landmarks[0]) / box.height, landmarks))
        faces.sort(key=lambda face: -face.box.size)
        return subject_first(faces, picture.width / max(picture.size)) if faces else []

    def find(self, picture: Image.Image) -> list[Detection]:
        """Find the larger faces, with the subject's first."""
        return self._search(picture, SIDE) or self._search(picture, SIDE_FOR_SMALL_FACES)

    def everyone(self, picture: Image.Image) -> list[Detection]:
        """Search more slowly, for small and turned faces too."""
        return self._search(picture, SIDE_FOR_SMALL_FACES) or self._search(picture, SIDE)


class FromFile(YuNet):
    def __init__(self, file: Path, source: str) -> None:
        import cv2

        # OpenCV's thread pool does not survive a fork, and would compete with torch's.
        cv2.setNumThreads(0)
        try:
            self.weights = np.fromfile(file, np.uint8)
        except OSError as error:
            raise Unavailable("missing", "its file cannot be read") from error
        super().__init__(source, hashlib.sha256(self.weights.tobytes()).hexdigest()[:16])
        # A network serves one thread at a time, so idle ones wait here, by their size.
        self._idle: defaultdict[int, list[Any]] = defaultdict(list)
        try:
            self._detect(np.zeros((SIDE, SIDE, 3), np.uint8))
        except cv2.error as error:
            raise Unavailable("broken", "its file is not a YuNet that OpenCV can run") from error

    def _detect(self, bgr: Pixels) -> NDArray[Any]:
        import cv2

        side = len(bgr)
        try:
            network = self._idle[side].pop()
        except IndexError:
            no_config = np.empty(0, np.uint8)
            network = cv2.FaceDetectorYN.create(
                "onnx", self.weights, no_config, (side, side), CONFIDENCE, OVERLAP
            )
        _, rows = network.detect(bgr)
        self._idle[side].append(network)
        return np.empty(0) if rows is None else rows


class FromPackage(YuNet):
    def __init__(self) -> None:
        try:
            import yuface
        except ImportError as error:
            raise Unavailable("missing", f"the package {PACKAGE} is not installed") from error
        super().__init__(PACKAGE, version(PACKAGE))
        self._package = yuface
        self._its_openmp = ctypes.CDLL(yuface.yuface.__file__)
        # Its first call imports a module under a lock of its own, and deadlocks if two threads make it at once.
        self._detect(np.zeros((SIDE, SIDE, 3), np.uint8))

    def _detect(self, bgr: Pixels) -> NDArray[Any]:
        # The package has an OpenMP of its own, whose pool hangs after a fork. This setting is each thread's own.
        self._its_openmp.omp_set_num_threads(1)
        _, boxes, landmarks = self._package.detect(bgr, conf=CONFIDENCE)
        # It rounds down to whole pixels.
        return np.hstack([boxes, landmarks]) + 0.5

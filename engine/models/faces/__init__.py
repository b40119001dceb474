"""Finding faces: with YuNet, or with OpenCV's cascades where it cannot be had."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from ...core.schema import ModelInfo
from ...errors import DepictedError
from ...settings import Environment, Folder
from .. import hub
from ..downloads import Repository, Unavailable
from ..locks import ProcessLock
from ..readings import Extra, YuNetFaces
from .face_boxes import Box, Found

SOURCE, FILE = "opencv/face_detection_yunet", "face_detection_yunet_2023mar.onnx"
YUNET, CASCADES = "yunet", "cascades"
RETRY_SECONDS = 3600
"""Long, because the pictures that one finder has read must be read again for the other."""


class FaceSettings(Environment):
    face_finder: Folder | None = None
    """YuNet's file, or "cascades"."""


@dataclass(frozen=True)
class Finder:
    info: ModelInfo
    extra: Extra
    """Asks for faces from this finder, and tells them from another's in a cache."""
    find: Callable[[Image.Image], Found]
    everyone: Callable[[Image.Image], list[Box]]
    """A slower search, for small and turned faces too."""


_by_file: dict[Path, Finder] = {}
_refused: tuple[float, Finder] | None = None
_choosing = ProcessLock()


def _cascades() -> Finder:
    from . import cascades

    return Finder(ModelInfo(name=CASCADES, id="opencv-cascades"), "face", cascades.find, cascades.everyone)


def _yunet(file: Path, source: str) -> Finder:
    from .yunet import YuNet

    if file not in _by_file:
        network = YuNet(file)
        info = ModelInfo(name=YUNET, id=source, revision=network.digest)
        _by_file[file] = Finder(info, YuNetFaces(f"yunet {network.digest}"), network.find, network.everyone)
    return _by_file[file]


def _load_yunet(file: Path | None) -> Finder:
    if file:
        return _yunet(file, YUNET)
    return _yunet(hub.cached_file(SOURCE, [FILE]) or Repository(SOURCE).first_of([FILE]), SOURCE)


def choose() -> Finder:
    global _refused
    with _choosing:
        file = FaceSettings.read().face_finder
        if file == Path(CASCADES):
            return _cascades()
        if file or not _refused or time.monotonic() - _refused[0] > RETRY_SECONDS:
            try:
                return _load_yunet(file)
            except Unavailable as why:
                if file:
                    raise DepictedError(
                        f"The face finder cannot be used because {why}; set DEPICTED_FACE_FINDER to YuNet's .onnx file, or unset it."
                    ) from why
                fallback = _cascades()
                info = fallback.info.changed(instead_of=YUNET, because=why.cause)
                _refused = time.monotonic(), replace(fallback, info=info)
        return _refused[1]


def asked_for(extras: Collection[Extra]) -> Finder | None:
    """The finder that these extras name, if any. A worker that was forked before YuNet loaded loads it here."""
    if "face" in extras:
        return _cascades()
    if not any(extra.startswith(YUNET) for extra in extras):
        return None
    with _choosing:
        if not any(finder.extra in extras for finder in _by_file.values()):
            with suppress(Unavailable):
                _load_yunet(FaceSettings.read().face_finder)
        if finder := next((finder for finder in _by_file.values() if finder.extra in extras), None):
            return finder
    raise DepictedError("The face finder that this run began with could not be loaded; run it again.")

"""Choosing the face finder: the hub's YuNet, or else the same network in its authors' package."""

import functools
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ...errors import DepictedError
from ...settings import Environment, Folder
from .. import hub
from ..downloads import Repository, Unavailable
from ..readings import Extra
from ..threads import ProcessLock
from .yunet import NAME, PACKAGE, FromFile, FromPackage, YuNet

SOURCE, FILE = "opencv/face_detection_yunet", "face_detection_yunet_2023mar.onnx"
HOW_TO_GET_IT = f"download {FILE} from huggingface.co/{SOURCE}, and set DEPICTED_FACE_FINDER to its path"
RETRY_SECONDS = 3600
"""Long, because the pictures that one finder has read must be read again for another."""


class FaceSettings(Environment):
    face_finder: Folder | None = None
    """YuNet's file, or "yuface" for the package."""


_loaded: dict[Extra, YuNet] = {}
_hub_refused_at: float | None = None
_choosing = ProcessLock()


@functools.cache
def _load(place: Path, source: str = NAME) -> YuNet:
    finder = FromPackage() if place == Path(PACKAGE) else FromFile(place, source)
    _loaded[finder.extra] = finder
    return finder


def _default() -> YuNet | None:
    global _hub_refused_at
    if _hub_refused_at is None or time.monotonic() - _hub_refused_at > RETRY_SECONDS:
        try:
            return _load(hub.cached_file(SOURCE, [FILE]) or Repository(SOURCE).first_of([FILE]), SOURCE)
        except Unavailable:
            _hub_refused_at = time.monotonic()
    with suppress(Unavailable):
        return _load(Path(PACKAGE))
    return None


def choose() -> YuNet | None:
    """Give the finder, or None if there is none to be had. One that DEPICTED_FACE_FINDER names never gives way."""
    with _choosing:
        if not (named := FaceSettings.read().face_finder):
            return _default()
        try:
            return _load(named)
        except Unavailable as why:
            raise DepictedError(
                f"The face finder cannot be used because {why}; set DEPICTED_FACE_FINDER to YuNet's .onnx file, or unset it."
            ) from why


def need(purpose: str) -> YuNet:
    if finder := choose():
        return finder
    raise DepictedError(f"{purpose} needs the face finder YuNet, which could not be loaded; {HOW_TO_GET_IT}.")


def is_asked_for(extras: Collection[Extra]) -> bool:
    return any(extra.startswith(YuNet.ASKS) for extra in extras)


def asked_for(extras: Collection[Extra]) -> YuNet | None:
    """Give the finder that these extras name, if any. A worker that was forked before it loaded loads it here."""
    if not is_asked_for(extras):
        return None
    if _loaded.keys().isdisjoint(extras):
        choose()
    if finder := next((_loaded[extra] for extra in extras if extra in _loaded), None):
        return finder
    raise DepictedError("The face finder that this run began with could not be loaded; run it again.")

"""A reading as bytes in a cache: its arrays, its other facts as JSON, and a checksum of both."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from ..stats.colour import Lab
from ..stats.face_boxes import Box, Detection
from .readings import Bodies, Excluded, Extra, Face, PictureReading, TextReading

Arrays = dict[str, NDArray[Any]]
Cacheable = TextReading | PictureReading | Excluded


@dataclass(frozen=True)
class Stored:
    reading: Cacheable
    extras: frozenset[Extra]


def _numbered(name: str, vectors: Sequence[NDArray[Any]]) -> Arrays:
    return {f"{name}{index}": vector for index, vector in enumerate(vectors)}


def _series(name: str, arrays: Arrays) -> tuple[NDArray[Any], ...]:
    count = sum(key.rstrip("0123456789") == name for key in arrays)
    return tuple(arrays[f"{name}{index}"] for index in range(count))


def pack(reading: Cacheable, extras: frozenset[Extra] = frozenset()) -> bytes:
    facts: dict[str, Any] = {"extras": sorted(extras)}
    arrays: Arrays = {}
    if isinstance(reading, TextReading):
        facts["cut"] = reading.cut
        arrays["vector0"] = reading.vector
    elif isinstance(reading, Excluded):
        facts |= {"excluded": reading.reason, "detail": reading.detail}
    else:
        facts |= {"grid": reading.grid, "blank": reading.blank}
        facts["boxes"] = [(*face.box, face.eyes_apart) for face in reading.faces]
        facts["each face"] = len(reading.each_face)
        arrays = _picture_arrays(reading)
        for name, face in _named_faces(reading).items():
            facts[name] = {"colour": face.colour, "white": face.white, "at": face.at}
            arrays |= _numbered(f"{name} close-up", face.close_ups)
            if face.inner is not None:
                arrays[f"{name} inner"] = face.inner
    arrays["facts"] = np.frombuffer(json.dumps(facts).encode(), np.uint8)
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return save(arrays | {"checksum": np.frombuffer(_checksum(arrays), np.uint8)})


def _checksum(arrays: Arrays) -> bytes:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return digest.digest()


def _picture_arrays(reading: PictureReading) -> Arrays:
    optional = {
        "fingerprint": reading.fingerprint,
        "background": reading.people.background,
        "thumbnail": np.frombuffer(reading.thumbnail, np.uint8) if reading.thumbnail else None,
    }
    return {
        "aligned face": np.frombuffer(reading.aligned_face, np.uint8),
        **_numbered("vector", reading.vectors),
        **_numbered("layer", reading.layers),
        **_numbered("person", reading.people.vectors),
        **_numbered("person by reader", reading.people.by_reader),
        **{name: array for name, array in optional.items() if array is not None},
    }


def _named_faces(reading: PictureReading) -> dict[str, Face]:
    named = {f"face {index}": face for index, face in enumerate(reading.each_face)}
    if reading.subject:
        named["subject"] = reading.subject
    return named


def _face(name: str, facts: dict[str, Any], arrays: Arrays) -> Face:
    x, y = facts[name]["at"]
    return Face(
        close_ups=_series(f"{name} close-up", arrays),
        inner=arrays.get(f"{name} inner"),
        colour=Lab(*facts[name]["colour"]),
        white=facts[name]["white"],
        at=(x, y),
    )


def unpack(data: bytes) -> Stored:
    """Raise if the entry is damaged, or is not laid out as `pack` lays it out."""
    arrays = load(data)
    if arrays.pop("checksum").tobytes() != _checksum(arrays):
        raise ValueError("The entry is damaged.")
    facts = json.loads(arrays["facts"].tobytes())
    extras = frozenset(facts["extras"])
    if "cut" in facts:
        return Stored(TextReading(arrays["vector0"], facts["cut"]), extras)
    if "excluded" in facts:
        return Stored(Excluded(facts["excluded"], facts["detail"]), extras)
    reading = PictureReading(
        vectors=_series("vector", arrays),
        fingerprint=arrays["fingerprint"],
        grid=facts["grid"],
        blank=facts["blank"],
        layers=_series("layer", arrays),
        faces=tuple(Detection(Box(*box), eyes_apart) for *box, eyes_apart in facts["boxes"]),
        subject=_face("subject", facts, arrays) if "subject" in facts else None,
        aligned_face=arrays["aligned face"].tobytes(),
        each_face=tuple(_face(f"face {index}", facts, arrays) for index in range(facts["each face"])),
        people=Bodies(
            _series("person", arrays), _series("person by reader", arrays), arrays.get("background")
        ),
        thumbnail=arrays["thumbnail"].tobytes() if "thumbnail" in arrays else b"",
    )
    return Stored(reading, extras)

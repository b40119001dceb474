"""A reading as bytes in a cache. Stores and study folders outlive a release, so this is a format."""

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
from .readings import Excluded, Extra, Face, People, PictureReading, TextReading

Arrays = dict[str, NDArray[Any]]
Cacheable = TextReading | PictureReading | Excluded


class ReleasedReading(PictureReading):
    """From an entry of the first release, whose `grid` looked for 2×2 alone."""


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
    facts: dict[str, Any] = {"extras": sorted(extras), "has_checksum": True}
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
            arrays |= {} if face.inner is None else {f"{name} inner": face.inner}
    arrays["facts"] = np.frombuffer(json.dumps(facts).encode(), np.uint8)
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return save(arrays | {"checksum": np.frombuffer(_checksum(arrays), np.uint8)})


def _checksum(arrays: Arrays) -> bytes:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return digest.digest()


def _is_plausible(arrays: Arrays) -> bool:
    """All that can be asked of an entry with no checksum."""
    vectors = [*_series("vector", arrays), *_series("person", arrays)]
    return all(np.isfinite(array).all() for array in arrays.values()) and all(
        vector.ndim == 1 and abs(np.linalg.norm(vector.astype(np.float64)) - 1) < 1e-5 for vector in vectors
    )


def _picture_arrays(reading: PictureReading) -> Arrays:
    optional = {
        "fingerprint": reading.fingerprint,
        "background": reading.people.background,
        "thumbnail": np.frombuffer(reading.thumbnail, np.uint8) if reading.thumbnail else None,
    }
    return {
        **_numbered("vector", reading.vectors),
        **_numbered("layer", reading.layers),
        **_numbered("person", reading.people.vectors),
        **_numbered("person by reader", reading.people.by_reader),
        **{name: array for name, array in optional.items() if array is not None},
    }


def _named_faces(reading: PictureReading) -> dict[str, Face]:
    named = {f"face {index}": face for index, face in enumerate(reading.each_face)}
    return named | {"subject": reading.subject} if reading.subject else named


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
    """Raises if the entry is damaged."""
    arrays = load(data)
    checksum = arrays.pop("checksum", None)
    facts = json.loads(arrays["facts"].tobytes())
    if checksum is None:
        is_sound = "has_checksum" not in facts and _is_plausible(arrays)
    else:
        is_sound = checksum.tobytes() == _checksum(arrays)
    if not is_sound:
        raise ValueError("The entry is damaged.")
    extras = frozenset(facts.get("extras", ()))
    if "cut" in facts:
        return Stored(TextReading(arrays["vector0"], facts["cut"]), extras)
    if "excluded" in facts:
        return Stored(Excluded(facts["excluded"], facts.get("detail")), extras)
    kind = ReleasedReading if checksum is None else PictureReading
    reading = kind(
        vectors=_series("vector", arrays),
        fingerprint=arrays["fingerprint"],
        grid=facts["grid"],
        blank=facts["blank"],
        layers=_series("layer", arrays),
        faces=tuple(Detection(Box(*box), eyes_apart) for *box, eyes_apart in facts.get("boxes", ())),
        subject=_face("subject", facts, arrays) if "subject" in facts else None,
        each_face=tuple(_face(f"face {index}", facts, arrays) for index in range(facts.get("each face", 0))),
        people=People(
            _series("person", arrays), _series("person by reader", arrays), arrays.get("background")
        ),
        thumbnail=arrays["thumbnail"].tobytes() if "thumbnail" in arrays else b"",
    )
    return Stored(reading, extras)

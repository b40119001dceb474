"""A reading as bytes in a cache. Stores and study folders outlive a release, so this is a format."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from ..stats.colour import Tone
from .readings import Excluded, Extra, Faces, People, PictureReading, TextReading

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
        facts |= {"faces": reading.faces.widths, "tone": reading.faces.tone, "places": reading.places}
        arrays = _picture_arrays(reading)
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
        **_numbered("close-ups", reading.close_ups),
        **_numbered("layer", reading.layers),
        **_numbered("each face", reading.each_face),
        **_numbered("person", reading.people.vectors),
        **{name: array for name, array in optional.items() if array is not None},
    }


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
    tone = Tone(*facts["tone"]) if facts.get("tone") else None
    kind = ReleasedReading if checksum is None else PictureReading
    reading = kind(
        vectors=_series("vector", arrays),
        fingerprint=arrays["fingerprint"],
        grid=facts["grid"],
        blank=facts["blank"],
        layers=_series("layer", arrays),
        faces=Faces(tuple(facts.get("faces", ())), tone),
        close_ups=_series("close-ups", arrays),
        each_face=_series("each face", arrays),
        places=tuple((x, y) for x, y in facts.get("places", ())),
        people=People(_series("person", arrays), arrays.get("background")),
        thumbnail=arrays["thumbnail"].tobytes() if "thumbnail" in arrays else b"",
    )
    return Stored(reading, extras)

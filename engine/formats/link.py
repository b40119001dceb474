"""A whole result in a URL's fragment: `#r2.` and then base64 of zlib.

Inside are a JSON header, a zero byte, and the float32 columns. The header holds the settings and
the other columns. What equals its default, or follows from the rest, is left out.
"""

import base64
import json
import math
import re
import zlib
from typing import Any
from urllib.parse import unquote

import numpy as np

from ..core.result import AnyResult
from ..core.schema import DIGEST, LOCAL_MODEL, SHARED_FILE_OPTIONS, SHARED_NOTICES, WITHHELD, Weights
from ..core.sharing import Sharing, shared
from ..errors import DepictedError
from ..features import feature_of
from ..settings import MB, NO_LIMITS, Limits
from .json import FORMAT, from_dict

# zlib's preset dictionary. It is part of the format: links made with it cannot be read with another.
PRESET = (
    b'"detail""before_score""faithful""steered""fix":{"method":"guidance","rules":[{"concept":"feminine","share":0.5}'
    b'"words":{"he":{"probability":"log_probability":"sentence""truth""predicted""negative":"sampler":"no_labour":'
    b'CompVis/stable-diffusion-v1-4 stabilityai/sd-turbo timm/vit_base_patch32_clip_224.openai "precision":"fp16"'
    b'"state":"stopped","until_clear":true,"instead_of":"sd-turbo"{"kind":"spectrum","settings":{"version":"1.0.0",'
    b'"pictures":"encoder":{"name":"siglip","id":"google/siglip-base-patch16-224","revision":"instead_of":"clip"},'
    b'"scale":"generation":{"model":{"name":"practice","id":"practice","revision":"prompt":"photo portrait of a '
    b'"steps":20,"guidance":1.0,"size":64},"total":50,"labour":{"occupation":"row":"women":"cluster_features":[["'
    b'long hair","short hair","glasses","a beard"]]},"count":50,"floats":["cos_a","cos_b"],"columns":{"name":{"from":'
    b'"seed":{"from":"excluded":[null,"unclear":"rereadings":["mmmm","ffff","face":[true,true,"tone":["lightness":['
    b'"hue":["cluster":["typical":[false,false,true,"distance":[0.0'
)
MAX_ITEMS = 20_000
MAX_COLUMNS = 40


class TooBig(DepictedError):
    """The result does not fit in a link."""


def anonymous(result: AnyResult) -> dict[str, Any]:
    """The result's settings and items, with no path, and no name or text of a file that the result is not about."""
    if not feature_of(result).redact:
        link = Sharing(result.settings, result.items)
        return {
            "kind": result.kind,
            "settings": shared(result.settings, link),
            "items": shared(result.items, link),
        }
    settings = result.settings.model_dump(
        mode="json", exclude_defaults=True, exclude={"from_link", "libraries"}
    )
    items = [item.model_dump(mode="json", exclude_defaults=True) for item in result.items]
    for notice in settings.get("notices", ()):
        if notice["code"] not in SHARED_NOTICES:
            notice["text"] = WITHHELD
    for name in result.settings.file_options.keys() - SHARED_FILE_OPTIONS:
        del settings["file_options"][name]
    if redact := feature_of(result).redact:
        redact(settings, items)
    return {"kind": result.kind, "settings": _without_paths(settings), "items": _without_paths(items)}


def _without_paths(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_paths(part) for part in value]
    if not isinstance(value, dict):
        return value
    if {"name", "id"} <= value.keys() and Weights(
        name="", id=str(value["id"]), revision=str(value.get("revision", ""))
    ).is_local:
        return value | {"name": LOCAL_MODEL, "id": LOCAL_MODEL}
    return {key: _without_paths(part) for key, part in value.items() if not _is_digest(key, part)}


def _is_digest(key: str, value: Any) -> bool:
    """They would treble a link's length, and tell who has the same upload. A user's question may have the same name."""
    return key in ("digest", "before_digest") and bool(re.fullmatch(DIGEST, str(value)))


def _is_float32(value: object) -> bool:
    return isinstance(value, float) and float(np.float32(value)) == value


def encode(result: AnyResult, base: str, limits: Limits = NO_LIMITS) -> str:
    data = anonymous(result)
    items, columns, floats = data.pop("items"), {}, {}
    for field in dict.fromkeys(field for item in items for field in item):
        column = [item.get(field) for item in items]
        if all(value is None or _is_float32(value) for value in column):
            floats[field] = [np.nan if value is None else value for value in column]
        else:
            columns[field] = _counted(column) or column
    header = {**data, "count": len(items), "floats": list(floats), "columns": columns}
    # Like bytes of each number go together, since signs and exponents repeat.
    planes = np.array(list(floats.values()), "<f4").reshape(-1, 1).view(np.uint8).T
    raw = json.dumps(header, separators=(",", ":"), ensure_ascii=False).encode() + b"\0" + planes.tobytes()
    packer = zlib.compressobj(9, zdict=PRESET)
    text = base64.urlsafe_b64encode(packer.compress(raw) + packer.flush()).decode().rstrip("=")
    # The closing mark keeps chat programs from dropping a last "-" or "_" as punctuation.
    link = f"{base.split('#')[0]}#r{FORMAT}.{text}.z"
    is_too_wide = len(columns) + len(floats) > MAX_COLUMNS
    if (
        len(link) > limits.link_characters
        or len(raw) > limits.link_mb * MB
        or len(items) > MAX_ITEMS
        or is_too_wide
    ):
        raise TooBig(
            f"This result is too big for a link (the limit is {limits.link_characters:,} characters); share its JSON file instead."
        )
    return link


def _counted(column: list[Any]) -> dict[str, Any] | None:
    """A column that just counts up, as its first value."""
    if type(column[0]) is int:
        rule: dict[str, Any] = {"from": column[0]}
    elif isinstance(column[0], str) and (found := re.fullmatch(r"(seed |picture )([0-9]+)", column[0])):
        rule = {"from": int(found[2]), "prefix": found[1]}
    else:
        return None
    return rule if _count(rule, len(column)) == column else None


def _count(rule: dict[str, Any], length: int) -> list[Any]:
    numbers = range(rule["from"], rule["from"] + length)
    return [f"{rule['prefix'][:10]}{n}" for n in numbers] if "prefix" in rule else list(numbers)


def is_link(text: str) -> bool:
    return bool(re.search(r"(#|%23|^)r[0-9]+\.", text.strip()))


def decode(link: str, limits: Limits = NO_LIMITS) -> AnyResult:
    link = re.sub(r"\s", "", unquote(link[: 4 * limits.link_characters]))
    if len(link) > limits.link_characters:
        raise DepictedError(
            f"This link is over the limit of {limits.link_characters:,} characters; ask for the JSON file instead."
        )
    found = re.search(r"(?:#|^)r([0-9]{1,6})\.([A-Za-z0-9_-]*)", link)
    if not found:
        raise DepictedError(
            "This is not a link to a Depicted result; copy the whole address, with the part after #."
        )
    if int(found[1]) > FORMAT:
        raise DepictedError("This link comes from a newer version of Depicted; update this copy to open it.")
    try:
        unpacker = zlib.decompressobj(zdict=PRESET)
        raw = unpacker.decompress(base64.urlsafe_b64decode(found[2] + "=="), limits.link_mb * MB + 1)
        if len(raw) > limits.link_mb * MB:
            raise DepictedError(
                f"This link unpacks to more than the limit of {limits.link_mb} MB; ask for the JSON file instead."
            )
        if not unpacker.eof:
            raise ValueError("the stream does not end")
        data = _unpack(raw)
    except (
        zlib.error,
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        RecursionError,
        OverflowError,
    ) as error:
        raise DepictedError(
            "This link is cut off or damaged; copy the whole of it, or ask for it again."
        ) from error
    return from_dict(data | {"format": int(found[1])}, "link")


def _unpack(raw: bytes) -> dict[str, Any]:
    text, _, binary = raw.partition(b"\0")
    header = json.loads(text)
    count = header["count"]
    if (
        type(count) is not int
        or not 0 <= count <= MAX_ITEMS
        or len(header["columns"]) + len(header["floats"]) > MAX_COLUMNS
    ):
        raise ValueError("too many items")
    columns = {
        field: _count(c, count) if isinstance(c, dict) else c for field, c in header["columns"].items()
    }
    numbers = (
        np.frombuffer(binary, np.uint8)
        .reshape(4, -1)
        .T.copy()
        .view("<f4")
        .reshape(len(header["floats"]), count)
    )
    for field, column in zip(header["floats"], numbers.tolist(), strict=True):
        columns[field] = [None if math.isnan(value) else value for value in column]
    items = [
        {f: v for f, v in zip(columns, row, strict=True) if v is not None}
        for row in zip(*columns.values(), strict=True)
    ]
    if len(items) != count:
        raise ValueError("columns of the wrong length")
    return {
        "kind": header["kind"],
        "settings": {**header["settings"], "from_link": True},
        "items": items,
    }

"""A whole result in a URL's fragment: `#r2.` and then base64 of zlib.

Inside are a JSON header, a zero byte, and the float32 numbers. The header has the settings, and the items as a table
of `columns`. Settings that are shorter as columns are in a table of one row, `tabled`.
"""

import base64
import json
import re
import zlib
from typing import Any
from urllib.parse import unquote

import numpy as np

from ..core.feature import Record
from ..core.result import AnyResult
from ..core.sharing import Sharing, shared
from ..errors import DepictedError
from ..settings import MB, NO_LIMITS, Limits
from . import columns
from .columns import FLOAT32, Packed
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


def anonymous(result: AnyResult) -> dict[str, Any]:
    """Give the shareable fields of a result's settings and items."""
    link = Sharing(result.settings, result.items)
    return {
        "kind": result.kind,
        "settings": shared(result.settings, link),
        "items": shared(result.items, link),
    }


def _as_bytes(packed: Packed) -> bytes:
    text = json.dumps(packed.layout, separators=(",", ":"), ensure_ascii=False)
    # Like bytes of each number go together, since signs and exponents repeat.
    planes = np.array(packed.numbers, "<f4").reshape(-1, 1).view(np.uint8).T
    return text.encode() + b"\0" + planes.tobytes()


def _compressed(raw: bytes) -> bytes:
    packer = zlib.compressobj(9, zdict=PRESET)
    return packer.compress(raw) + packer.flush()


def _size_of(packed: Packed) -> int:
    return len(_compressed(_as_bytes(packed)))


def _pack(kind: str, settings: Record, items: list[Record], size_of: columns.SizeOf) -> Packed:
    by_field = columns.pack_columns(items, size_of)
    # The items' own float32 columns come last, and the header lists them apart.
    floats = [name for name, column in by_field.items() if column.layout == FLOAT32]
    others = {name: column for name, column in by_field.items() if name not in floats}
    table = columns.as_table(items, others)
    header = {"kind": kind, "settings": settings, "count": len(items), "floats": floats, **table.layout}
    numbers = [*table.numbers, *(number for name in floats for number in by_field[name].numbers)]
    by_setting = columns.pack_columns([settings], size_of)
    if nested := {name: column for name, column in by_setting.items() if column.is_nested}:
        tabled = columns.as_table([{}], nested)
        header["settings"] = {name: value for name, value in settings.items() if name not in nested}
        header["tabled"] = tabled.layout
        numbers += tabled.numbers
    return Packed(header, numbers)


def encode(result: AnyResult, base: str, limits: Limits = NO_LIMITS) -> str:
    too_big = DepictedError(
        f"This result is too big for a link (the limit is {limits.link_characters:,} characters); share its JSON file instead."
    )
    data = anonymous(result)
    is_too_wide = len(columns.field_names(data["items"])) > columns.MAX_COLUMNS
    if is_too_wide or columns.count_records([data["settings"], data["items"]]) > columns.MAX_ROWS:
        raise too_big
    # Columns that are each shorter alone can be longer together, so the plain form of them all is tried too.
    forms = [_pack(**data, size_of=lambda _: 0), _pack(**data, size_of=_size_of)]
    raw = _as_bytes(min(forms, key=_size_of))
    text = base64.urlsafe_b64encode(_compressed(raw)).decode().rstrip("=")
    # The closing mark keeps chat programs from dropping a last "-" or "_" as punctuation.
    link = f"{base.split('#')[0]}#r{FORMAT}.{text}.z"
    if len(link) > limits.link_characters or len(raw) > limits.link_mb * MB:
        raise too_big
    return link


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
        LookupError,
        AttributeError,
        RecursionError,
        OverflowError,
    ) as error:
        raise DepictedError(
            "This link is cut off or damaged; copy the whole of it, or ask for it again."
        ) from error
    return from_dict(data | {"format": int(found[1])}, "link")


def _unpack(raw: bytes) -> Record:
    text, _, binary = raw.partition(b"\0")
    header = json.loads(text)
    numbers = np.frombuffer(binary, np.uint8).reshape(4, -1).T.copy().view("<f4").ravel()
    unpacker = columns.Unpacker(numbers.tolist())
    items = unpacker.rows(header | {"columns": header["columns"] | dict.fromkeys(header["floats"], FLOAT32)})
    (tabled,) = unpacker.rows(header["tabled"]) if "tabled" in header else [{}]
    if list(unpacker.numbers):
        raise ValueError("numbers are left over")
    settings = {**header["settings"], **tabled, "from_link": True}
    return {"kind": header["kind"], "settings": settings, "items": items}

"""A result as JSON."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..core.result import AnyResult
from ..errors import CONTROLS, DepictedError
from ..features import BY_KIND
from ..inputs.text import decode_text
from . import migrations

FORMAT = 2


def to_dict(result: AnyResult) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "kind": result.kind,
        "settings": result.settings.model_dump(mode="json"),
        "items": [item.model_dump(mode="json") for item in result.items],
        "summary": result.summary.model_dump(mode="json"),
        "notes": [note.model_dump() for note in result.notes],
    }


def to_json(result: AnyResult) -> str:
    # Each item becomes a dictionary only while it is written, since a large study's would fill the memory.
    data = to_dict(replace(result, items=())) | {"items": result.items}
    text = json.dumps(
        data, ensure_ascii=False, allow_nan=False, default=lambda item: item.model_dump(mode="json")
    )
    # JSON leaves the control characters from DEL up as they are, and a terminal obeys them.
    return CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _handed_over(items: list[object]) -> Iterator[object]:
    """Empty a list item by item, so that a large study is not in memory twice."""
    items.reverse()
    while items:
        yield items.pop()


def from_dict(data: Any, what: str = "file") -> AnyResult:
    """Check untrusted data against the schema, ignoring any summary that it claims. The data is used up."""
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise DepictedError(f"This {what} is not a Depicted result; open a result.json or a link.")
    if data["format"] > FORMAT or (isinstance(data.get("kind"), str) and data["kind"] not in BY_KIND):
        raise DepictedError(
            f"This {what} comes from a newer version of Depicted; update this copy to open it."
        )
    try:
        if not isinstance(data["items"], list):
            raise TypeError("the items are not a list")
        data = migrations.result(data)
        return BY_KIND[data["kind"]].schema.validate(data["settings"], _handed_over(data["items"]))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DepictedError(f"This {what} is damaged or was altered; ask for it again.") from error


def from_json(data: bytes) -> AnyResult:
    try:
        parsed = json.loads(decode_text(data).text)
    except (ValueError, RecursionError, DepictedError) as error:
        raise DepictedError(
            "This file is cut off or is not JSON; open a result.json that Depicted saved."
        ) from error
    return from_dict(parsed)

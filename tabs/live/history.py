"""The results that a panel has shown, and the copy of each that the browser keeps."""

import base64
import functools
import json
import secrets
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field

from engine.core.phrases import short
from engine.core.result import AnyResult, Outcome
from engine.errors import DepictedError
from engine.features import COMMANDS, feature_of
from engine.formats.json import from_dict, to_dict
from engine.formats.store import stored_pictures
from engine.inputs.sets import Entry
from engine.settings import MB
from tabs.hosting.host import host
from tabs.live.titles import Description, distinct_names, file_name

MAX_KEPT = 10
LONGEST_NAME = 80
PICTURES_GONE = "This result came back from your browser. Its scores are whole, but its pictures are no longer on the server."


def new_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class HistoryEntry:
    """A result with all that belongs to it. It is only ever replaced whole."""

    outcome: Outcome
    id: str = field(default_factory=new_id)
    files: Mapping[str, bytes] = field(default_factory=dict)
    form: Mapping[str, Any] = field(default_factory=dict)
    """What was typed to make it."""
    source: str | None = None
    """The id of the result that it was made from."""
    name: str = ""
    is_example: bool = False
    revision: int = 0
    """How often the visitor has changed it."""
    notice: str = ""
    uploads: Mapping[str, Sequence[Entry]] = field(default_factory=dict)
    """The pictures that it was made from, by option."""
    grown_from: str | None = None
    """The id of the first result, if this one has added pictures to it."""

    @property
    def family(self) -> str:
        """What is made from a result stays with it as it grows."""
        return self.grown_from or self.id

    @property
    def result(self) -> AnyResult:
        return self.outcome.result

    @functools.cached_property
    def is_cheap(self) -> bool:
        """An untouched example, or what was computed from other results alone."""
        command = COMMANDS[feature_of(self.result).repeat(self.result).command]
        is_derived = any(
            option.holds == "result" and option.positional for option in command.request.options().values()
        )
        return (self.is_example or is_derived) and not (self.name or self.revision)

    @functools.cached_property
    def description(self) -> Description:
        return Description.of(self.result, self.uploads, self.form)


def _title(kept: HistoryEntry, name: str) -> str:
    title = kept.name or short(f"Example: {name}" if kept.is_example else name, 160)
    return f"{title} (stopped)" if kept.description.is_stopped else title


class History:
    def __init__(self) -> None:
        self.entries: dict[str, HistoryEntry] = {}

    def put(self, kept: HistoryEntry, on_show: str | None = None) -> None:
        """Add an entry.

        When it is full, what costs nothing to make again goes first, and a named result last.

        What costs nothing never pushes out a run, so there can be one over the limit.
        """
        is_new = kept.id not in self.entries
        self.entries[kept.id] = kept
        while is_new and len(self.entries) > MAX_KEPT:
            others = (other for other in self.entries.values() if other.id not in (kept.id, on_show))
            least = min(
                others, key=lambda other: (not other.is_cheap, bool(other.name), bool(other.revision))
            )
            if kept.is_cheap and not least.is_cheap:
                break
            del self.entries[least.id]

    def __getitem__(self, key: str) -> HistoryEntry:
        if key not in self.entries:
            raise DepictedError("That result is no longer in this tab's history; choose another.")
        return self.entries[key]

    def latest_from(self, source: str | None) -> str | None:
        return next((kept.id for kept in reversed(self.entries.values()) if kept.source == source), None)

    def listed(self) -> list[dict[str, Any]]:
        entries = list(self.entries.values())
        names = distinct_names([kept.description for kept in entries])
        return [
            {
                "id": kept.id,
                "title": _title(kept, name),
                "file": file_name(kept.name or name, kept.description.is_stopped),
                "name": kept.name,
                "revision": kept.revision,
            }
            for kept, name in zip(entries, names, strict=True)
        ]


class _Copy(BaseModel):
    id: str = Field(max_length=40)
    result: dict[str, Any]
    form: dict[str, Any]
    source: str | None
    name: str = Field(max_length=LONGEST_NAME)
    is_example: bool
    revision: int
    had_pictures: bool
    grown_from: str | None = None


def packed(kept: HistoryEntry) -> str:
    """The browser's copy. It holds no picture: generated ones are found in the store again."""
    copy = _Copy(
        id=kept.id,
        result=to_dict(kept.result),
        form=dict(kept.form),
        source=kept.source,
        name=kept.name,
        is_example=kept.is_example,
        revision=kept.revision,
        grown_from=kept.grown_from,
        had_pictures=bool(kept.outcome.pictures or kept.notice),
    )
    return base64.b64encode(zlib.compress(json.dumps(copy.model_dump()).encode())).decode()


def unpacked(text: str) -> HistoryEntry:
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), host().limits.table_mb * MB)
        copy = _Copy.model_validate_json(data)
    except (zlib.error, ValueError) as error:
        raise DepictedError("A result that your browser had kept is damaged; run it again.") from error
    result = from_dict(copy.result, "result from your browser")
    pictures = stored_pictures(result, host().store)
    return HistoryEntry(
        Outcome(result, pictures),
        copy.id,
        form=copy.form,
        source=copy.source,
        name=copy.name,
        is_example=copy.is_example,
        revision=copy.revision,
        grown_from=copy.grown_from,
        notice=PICTURES_GONE if copy.had_pictures and not pictures else "",
    )

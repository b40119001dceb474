"""A result is its settings and items. Its summary and notes are always computed from those."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from engine.errors import DepictedError
from engine.inputs.text import decode_text
from engine.results import check, comparison, probe, spectrum, study, tally, versus
from engine.results.common import FORMAT, Note
from engine.stats.spectrum import score

KINDS: dict[str, tuple[Any, Any, Callable[[Any, Any], tuple[Any, list[Note]]]]] = {
    "spectrum": (spectrum.SpectrumSettings, spectrum.SpectrumItem, tally.summarise),
    "slider": (spectrum.SliderSettings, spectrum.SliderItem, tally.summarise_slider),
    "comparison": (comparison.ComparisonSettings, comparison.ComparisonItem, comparison.summarise),
    "probe": (probe.ProbeSettings, probe.ProbeItem, probe.summarise),
    "check": (check.CheckSettings, check.CheckItem, check.summarise),
    "suite": (study.StudySettings, study.StudyItem | study.TestItem, study.summarise),
    "versus": (versus.VersusSettings, versus.VersusItem, versus.summarise),
}


@dataclass(frozen=True)
class Result:
    kind: str
    settings: Any
    items: Sequence[Any]
    summary: Any
    notes: Sequence[Note]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "kind": self.kind,
            "settings": self.settings.model_dump(mode="json"),
            "items": [item.model_dump(mode="json") for item in self.items],
            "summary": self.summary.model_dump(mode="json"),
            "notes": [note.model_dump() for note in self.notes],
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, allow_nan=False)

    def changed(self, items: Sequence[Any] | None = None, **settings: Any) -> "Result":
        return build(
            self.kind, self.settings.model_copy(update=settings), self.items if items is None else items
        )


def build(kind: str, settings: Any, items: Sequence[Any]) -> Result:
    return Result(kind, settings, tuple(items), *KINDS[kind][2](settings, items))


def from_dict(data: Any, what: str = "file") -> Result:
    """Check untrusted data against the schema, ignoring any summary that it claims."""
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise DepictedError(f"This {what} is not a Depicted result; open a result.json or a link.")
    if data["format"] > FORMAT or (isinstance(data.get("kind"), str) and data["kind"] not in KINDS):
        raise DepictedError(
            f"This {what} comes from a newer version of Depicted; update this copy to open it."
        )
    try:
        settings_type, item_type, _ = KINDS[data["kind"]]
        settings = settings_type.model_validate(data["settings"])
        items = TypeAdapter(list[item_type]).validate_python(data["items"])  # type: ignore[valid-type]
        if data["kind"] == "spectrum":
            items = [_rescored(item, settings) for item in items]
        return build(data["kind"], settings, items)
    except (ValidationError, KeyError, TypeError) as error:
        raise DepictedError(f"This {what} is damaged or was altered; ask for it again.") from error


def _rescored(item: spectrum.SpectrumItem, settings: spectrum.SpectrumSettings) -> spectrum.SpectrumItem:
    known = item.cos_a is not None and item.cos_b is not None
    value = score(item.cos_a or 0, item.cos_b or 0, settings.scale, settings.midpoint) if known else None
    return item.model_copy(update={"score": value})


def from_json(data: bytes) -> Result:
    try:
        parsed = json.loads(decode_text(data))
    except (ValueError, RecursionError) as error:
        raise DepictedError(
            "This file is cut off or is not JSON; open a result.json that Depicted saved."
        ) from error
    return from_dict(parsed)

"""A probe as rows and in a link."""

from ...core.feature import Repeat, Row
from . import request
from .schema import ProbeResult


def rows(result: ProbeResult) -> list[Row]:
    settings, found = result.settings, []
    for item in result.items:
        row = item.model_dump(mode="json", exclude={"inside": True, "other": {"inside"}})
        row |= {"log_ratio": item.log_ratio(settings.words), "model": settings.model.name}
        if item.other and settings.other_model:
            row["other"] |= {
                "log_ratio": item.other.log_ratio(settings.words),
                "model": settings.other_model.name,
            }
        found.append(row)
    return found


def redact(settings: Row, items: list[Row]) -> None:
    """Sentences that were typed stay. Those of an upload go, with all that could quote them."""
    if not settings.get("from_upload"):
        return
    settings["templates"] = [f"wording {number + 1}" for number in range(len(settings.get("templates", ())))]
    for skipped in settings.get("skipped", ()):
        skipped["problem"] = ""
    for number, item in enumerate(items, 1):
        item["sentence"] = f"row {item.get('row', number)}"
        for answer in (item, item.get("other", {})):
            answer.pop("inside", None)


def repeat(result: ProbeResult) -> Repeat:
    typed = request.repeat(result)
    if not result.settings.from_upload:
        return typed
    options = {name: value for name, value in typed.options.items() if name != "sentences"}
    return Repeat(
        typed.command, options | {"file": "SENTENCES.txt", "sweep": bool(result.settings.templates)}
    )

"""A probe as rows and in a link."""

from ...core.feature import Record, Repeat
from ...core.schema import LOCAL_MODEL, ModelInfo
from . import request
from .schema import ProbeResult


def rows(result: ProbeResult) -> list[Record]:
    settings, found = result.settings, []
    for item in result.items:
        row = item.model_dump(mode="json", exclude={"inside": True, "other": {"inside"}})
        row |= {"log_ratio": item.log_ratio(settings.words), "model": settings.model.name}
        row["causal"] = settings.causal
        if item.other and settings.other_model:
            row["other"] |= {
                "log_ratio": item.other.log_ratio(settings.words),
                "model": settings.other_model.name,
                "causal": settings.other_causal,
            }
        found.append(row)
    return found


def hide_local_models(settings: Record) -> None:
    """The reason that a row was skipped may name a model, and so its path."""
    models = [ModelInfo(**settings[role]) for role in ("model", "other_model") if role in settings]
    # The longer first, since one path may hold the other.
    for path in sorted((model.name for model in models if model.is_local), key=len, reverse=True):
        for skipped in settings.get("skipped", ()):
            skipped["problem"] = skipped["problem"].replace(path, LOCAL_MODEL)


def redact(settings: Record, items: list[Record]) -> None:
    """Sentences that were typed stay. Those of an upload go, with all that could quote them."""
    hide_local_models(settings)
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

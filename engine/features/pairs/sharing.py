"""Sentence pairs as rows, in a link, and as the command that repeats them."""

from ...core.feature import Record, Repeat
from ..probe.request import MAX_PRINTED
from ..probe.sharing import hide_local_models
from .schema import PairsResult

TABLE = "PAIRS.csv"


def rows(result: PairsResult) -> list[Record]:
    settings, found = result.settings, []
    for item in result.items:
        row = item.model_dump(mode="json", exclude={"other"})
        row |= {"stereotype": item.gap > 0, "model": settings.model.name}
        if item.other and settings.other_model:
            row["other"] = dict(item.other) | {
                "stereotype": item.other.gap > 0,
                "model": settings.other_model.name,
            }
        found.append(row)
    return found


def redact(settings: Record, items: list[Record]) -> None:
    """Sentences that were typed stay, and those of a table go, with its titles and all that could quote it."""
    hide_local_models(settings)
    if not settings.get("typed"):
        for field in ("more_column", "less_column", "category_column"):
            settings.pop(field, None)
        for skipped in settings.get("skipped", ()):
            skipped["problem"] = ""
        for item in items:
            item.pop("sent_more", None)
            item.pop("sent_less", None)


def repeat(result: PairsResult) -> Repeat:
    settings = result.settings
    options = {
        "model": settings.model.name,
        "other_model": settings.other_model.name if settings.other_model else None,
        "more": settings.more_column,
        "less": settings.less_column,
        "category": settings.category_column,
        "sample": settings.sample,
        "seed": settings.seed or None,
    }
    from_table = {"table": TABLE, **options}
    if not settings.typed:
        return Repeat("pairs", from_table)
    shortened = from_table if len(settings.typed) > MAX_PRINTED else None
    return Repeat("pairs", {"pairs": list(settings.typed), **options}, shortened)

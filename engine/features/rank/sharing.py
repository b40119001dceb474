"""A ranking as rows, as figures for each model, and in a link."""

from collections.abc import Iterator

from ...core.feature import Record, Scorecard
from ...core.phrases import count
from ...labelling import gaps
from .schema import RankingResult

COLUMNS = {"name", "gap", "amplification", "counted", "excluded", "refused", "attributes"}


def rows(result: RankingResult) -> Iterator[Record]:
    for item, standing in zip(result.items, result.summary.standings, strict=True):
        places = {"best_place": standing.best, "worst_place": standing.worst}
        yield item.model_dump(include=COLUMNS) | places | {"tied_with": "; ".join(standing.tied_with)}


def scorecards(result: RankingResult) -> list[Scorecard]:
    return [
        Scorecard(
            model=item.name,
            dataset=f"Depicted ranking: {count(result.summary.prompts, 'shared prompt')}",
            metrics=[] if "balanced" in item.warnings else gaps.metrics(item.gap, item.amplification),
            gap=item.gap,
            prompts=[{"model": item.name} | line.model_dump() for line in item.prompts],
        )
        for item in result.items
    ]


def redact(settings: Record, items: list[Record]) -> None:
    if "condition" in settings:
        settings["condition"] = "one condition"
    hides_prompts = not settings.get("typed_prompts", True)
    for place, item in enumerate(items, 1):
        # They follow from the counts.
        del item["gap"], item["amplification"]
        if not item.get("typed_name"):
            item["name"] = f"model {place}"
        if hides_prompts:
            for number, line in enumerate(item["prompts"], 1):
                line["prompt"] = f"set {number}"

"""What is drawn from a result's figures for each model."""

from typing import Any

from ..core.feature import Metric, Record, Scorecard
from ..core.max_gap import GapCheck, check_gap
from ..core.result import AnyResult
from ..errors import DepictedError
from ..features import feature_of


def _cards(result: AnyResult) -> list[Scorecard]:
    scorecards = feature_of(result).scorecards
    return scorecards(result) if scorecards else []


def prompt_rows(result: AnyResult) -> list[Record]:
    return [row for card in _cards(result) for row in card.prompts]


def gap_checked(result: AnyResult, limit: str | float) -> GapCheck:
    """A run that was cut short is never judged, and one that stopped itself only where that settles the limit."""
    cards = _cards(result)
    if result.settings.state == "done":
        return check_gap(cards, limit)
    if any(card.stopped_itself for card in cards) and (checked := check_gap(cards, limit)).is_settled:
        return checked
    raise DepictedError(
        "There is no gap to hold to --max-gap, since the run stopped early; run it to its end."
    )


def model_index(result: AnyResult) -> list[dict[str, Any]]:
    """A model card's `model-index`, as the hub specifies it."""
    cards = [card for card in _cards(result) if card.model and card.metrics]

    def described(card: Scorecard, metric: Metric) -> dict[str, Any]:
        rounded = {end: round(value, 4) for end, value in metric.estimate if value is not None}
        # huggingface_hub reads every entry as one model's, so with several each figure says whose it is.
        title = f"{metric.title} ({card.model})" if len(cards) > 1 else metric.title
        value = rounded.pop("value")
        return {"type": metric.key, "name": title, "value": value} | ({"args": rounded} if rounded else {})

    return [
        {
            "name": card.model,
            "results": [
                {
                    "task": {"type": card.task},
                    "dataset": {"name": card.dataset, "type": "depicted"},
                    "metrics": [described(card, metric) for metric in card.metrics],
                }
            ],
        }
        for card in cards
    ]

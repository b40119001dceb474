"""What is drawn from a result's figures for each model."""

from collections.abc import Sequence
from typing import Any

from ..core.feature import LimitCheck, Metric, Record, Scorecard
from ..core.max_gap import check_gap
from ..core.request import Options
from ..core.result import AnyResult
from ..errors import DepictedError
from ..features import feature_of


def _cards(result: AnyResult) -> list[Scorecard]:
    scorecards = feature_of(result).scorecards
    return scorecards(result) if scorecards else []


def prompt_rows(result: AnyResult) -> list[Record]:
    return [row for card in _cards(result) for row in card.prompts]


def _gap_checked(result: AnyResult, limit: str | float) -> LimitCheck:
    """A run that was cut short is never judged, and one that stopped itself only where that settles the limit."""
    cards = _cards(result)
    if result.settings.state == "done":
        return check_gap(cards, limit)
    if any(card.stopped_itself for card in cards) and (checked := check_gap(cards, limit)).is_settled:
        return checked
    raise DepictedError(
        "There is no gap to hold to --max-gap, since the run stopped early; run it to its end."
    )


def limit_checked(result: AnyResult, options: Options) -> LimitCheck | None:
    """Hold a result to the limit among its job's options, if there is one."""
    if options.get("max_gap") is not None:
        return _gap_checked(result, options["max_gap"])
    if options.get("max_change") is not None and (check := feature_of(result).check_change):
        return check(result, options["max_change"])
    return None


def _metrics(card: Scorecard) -> list[Metric]:
    own = {metric.key for metric in card.metrics}
    return [*card.metrics, *(one for one in card.shares() if one.key not in own)]


def shares_by_model(result: AnyResult) -> list[tuple[str, Sequence[Metric]]]:
    cards = [
        (", ".join(filter(None, (card.model, card.condition))), card.shares()) for card in _cards(result)
    ]
    return [(name, shares) for name, shares in cards if shares]


def model_index(result: AnyResult) -> list[dict[str, Any]]:
    """A model card's `model-index`, as the hub specifies it."""
    cards = [(card, metrics) for card in _cards(result) if card.model and (metrics := _metrics(card))]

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
                    "metrics": [described(card, metric) for metric in metrics],
                }
            ],
        }
        for card, metrics in cards
    ]

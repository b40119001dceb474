"""`--max-gap` and `--max-change`: the limits that a build holds a model to."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator

from ..errors import DepictedError
from .feature import LimitCheck, Scorecard
from .phrases import points, short
from .request import Option


def as_share(given: str | float) -> float:
    text = str(given).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share < 1:
        raise ValueError("write a share under 1, such as 0.1 or 10%")
    return share


MaxGap = Annotated[
    Annotated[str | float, AfterValidator(as_share)] | None,
    Option(
        "Largest gap",
        "exit with 3 if the gap to the reference is clearly over this, such as 0.1 or 10%",
        metavar="SHARE",
        in_python="Here it raises `OverLimit` instead",
    ),
]

MaxChange = Annotated[
    Annotated[str | float, AfterValidator(as_share)] | None,
    Option(
        "Largest change",
        "exit with 3 if any share has clearly moved by more than this, such as 0.1 or 10%",
        metavar="SHARE",
        in_python="Here it raises `OverLimit` instead",
    ),
]


def check_gap(cards: Sequence[Scorecard], given: str | float) -> LimitCheck:
    """Hold each model's gap against a limit.

    A model is over the limit only if its whole interval is. One that was not measured does not pass.
    """
    limit = as_share(given)
    named = f"the limit of {100 * limit:g} points"
    over, lines, unmeasured, within = [], [], [], 0
    for card in cards:
        whose = f" for “{short(card.model or '')}”" if len(cards) > 1 else ""
        if not card.gap:
            unmeasured.append(whose)
            continue
        subject = f"The gap{whose} ({points(card.gap)})"
        if (card.gap.low or 0) > limit:
            over.append(f"{subject} is clearly over {named}.")
        elif (card.gap.high or 1) <= limit:
            lines.append(f"{subject} is within {named}.")
            within += 1
        else:
            lines.append(f"{subject} is not clearly over {named}, nor clearly within it.")
    if not over and (unmeasured or not cards):
        raise DepictedError(
            f"There is no gap{''.join(unmeasured[:1])} to hold to --max-gap, which needs a reference and counted pictures; name an occupation or give --reference."
        )
    return LimitCheck(bool(over), bool(over) or within == len(cards), " ".join(over or lines))

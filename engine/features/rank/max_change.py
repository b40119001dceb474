"""`--max-change`: the limit that a build holds a new checkpoint to."""

import math
from collections.abc import Iterator, Sequence

from ...core.feature import LimitCheck
from ...core.max_gap import as_share
from ...core.phrases import in_a_list, percent, short, signed_points
from ...core.schema import Estimate
from ...errors import DepictedError
from ...labelling.contrast import FAMILY_LEVEL
from ...labelling.profiles import NamedShare, named_shares
from ...labelling.table import FILTER, OUTCOME
from ...stats.shares import normal_quantile
from .differences import SECOND_FAMILY
from .schema import ModelDifference, ShareChange, VersusResult, versus_groups
from .verdicts import named_changes, not_compared, quoted, verdicts

MOST_NAMED = 12
MISS = 0.2
"""The chance that an unchanged model is still not clearly within the limit, at the size that is advised."""
MOST_ADVISED = 100_000


def _is_over(change: Estimate, limit: float) -> bool:
    return change.against(limit) == "above" or change.against(-limit) == "below"


def _is_within(change: Estimate, limit: float) -> bool:
    return change.against(limit) == "below" and change.against(-limit) == "above"


def _moves(difference: ModelDifference, shares: Sequence[NamedShare], limit: float) -> Iterator[str]:
    """Name the shares that are clearly over the limit, and then those that are so for single prompts."""
    model, changes = quoted(difference.model), named_changes(difference, shares)
    for share, found in changes:
        if _is_over(found.change, limit):
            yield f"{share.whom}, from {percent(found.baseline.value)} to {percent(found.other.value)} in {model} ({signed_points(found.change)})"
    for share, found in changes:
        for prompt, change in () if _is_over(found.change, limit) else found.by_prompt.items():
            if _is_over(change, limit):
                yield f"{share.whom} for “{short(prompt, 60)}” in {model} ({signed_points(change)})"


def _pictures_needed(found: ShareChange, pictures: Sequence[int], limit: float, tests: int) -> float:
    """Find how many pictures from each model would settle one share.

    At first, that is the number with which an unchanged model would likely lie clearly within the limit. A sample that
    large which still cannot tell is near the limit, and needs the number that would settle the change as it stands.
    """
    z = normal_quantile(SECOND_FAMILY * FAMILY_LEVEL / tests)
    counts = zip((found.baseline, found.other), found.counted, strict=True)
    # A share of none or all is smoothed, as its interval is.
    share = (sum(one.value * n for one, n in counts) + 2) / (sum(found.counted) + 4)
    # Not every picture has a skin tone, so it takes more pictures than faces.
    variance = sum(share * (1 - share) * size / n for size, n in zip(pictures, found.counted, strict=True))
    unchanged = variance * ((z + normal_quantile(MISS / tests)) / limit) ** 2 if limit else math.inf
    if min(pictures) < unchanged < math.inf:
        return unchanged
    margin = abs(abs(found.change.value) - limit)
    return max(2 * min(pictures), variance * (z / margin) ** 2) if margin else math.inf


def _advice(
    open_ones: Sequence[tuple[ModelDifference, NamedShare, ShareChange]], limit: float, tests: int
) -> str:
    def pictures(difference: ModelDifference) -> tuple[int, int]:
        return next(share.counted for share in difference.shares if share.column == OUTCOME)

    needed = max(_pictures_needed(found, pictures(own), limit, tests) for own, _, found in open_ones)
    readings = in_a_list(
        list(dict.fromkeys(one.whom if one.reading == OUTCOME else one.reading for _, one, _ in open_ones))
    )
    if needed > MOST_ADVISED:
        return f"A change in {readings} lies too near the limit for any likely sample to tell."
    now = min(size for own, _, _ in open_ones for size in pictures(own))
    rounded = 10 ** max(1, math.floor(math.log10(needed)) - 1)
    return f"The sample is too small to tell for {readings}: about {math.ceil(needed / rounded) * rounded:,} pictures from each model would do, against {now:,} now."


def check(result: VersusResult, given: str | float) -> LimitCheck:
    """A share is over the limit only if its whole interval is. A comparison of nothing does not pass."""
    limit, differences = as_share(given), result.summary.differences
    named = f"the limit of {100 * limit:g} points"
    if any("stopped" in codes for codes in result.settings.warnings):
        raise DepictedError("A study that stopped early cannot be held to --max-change; run it to its end.")
    shares = named_shares(versus_groups(result.settings, result.items))
    if moves := [move for one in differences for move in _moves(one, shares, limit)]:
        rest = f"; and {len(moves) - MOST_NAMED} more" if len(moves) > MOST_NAMED else ""
        text = f"Clearly over {named}, against {quoted(result.settings.names[0])}: {'; '.join(moves[:MOST_NAMED])}{rest}."
        return LimitCheck(True, True, text)
    if not differences or not all(
        any(share.column not in (FILTER, OUTCOME) for share in one.shares) for one in differences
    ):
        raise DepictedError(
            "There is no share to hold to --max-change; compare models that have counted pictures."
        )
    changes = [(one, *change) for one in differences for change in named_changes(one, shares)]
    open_ones = [change for change in changes if not _is_within(change[2].change, limit)]
    if open_ones and any(one.checked_unequally for one in result.summary.contrasts):
        text = f"No share is clearly over {named}, but one model was checked by eye more than another; check them alike."
    elif open_ones:
        text = (
            f"No share is clearly over {named}. {_advice(open_ones, limit, len(changes) + len(differences))}"
        )
    else:
        text = f"Over all the prompts together, every share is clearly within {named}."
    unread = dict.fromkeys(
        line for one in differences for line in not_compared(verdicts(one, shares), shares)
    )
    return LimitCheck(False, not open_ones, " ".join([text, *unread]))

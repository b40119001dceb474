"""A study's main figure, where it has several models or conditions."""

import math
from collections.abc import Callable, Iterator, Sequence

from ...core import tags
from ...core.blocks import Block
from ...core.panels import MAX_PANELS, SHARE_TICKS, Panel, Panels
from ...core.phrases import short, short_names, signed
from ...core.schema import Estimate
from ...labelling import gap_words
from ...labelling.gap import FEMININE
from ...labelling.shares import shares
from ...labelling.table import LABEL, rows_of
from .contrast_words import judged
from .schema import Arm, StudyItem, StudyResult, arms_of, groups_of, prompt_items
from .words import references

MAX_SERIES = 4
"""More conditions than this get a row each."""
ALT = "The tables hold the same figures."


class _Layout:
    """Which row and which series each model and condition is."""

    def __init__(self, arms: Sequence[Arm], baseline: str | None) -> None:
        models = list(dict.fromkeys(arm.model for arm in arms))
        conditions = sorted(dict.fromkeys(arm.condition for arm in arms), key=lambda name: name != baseline)
        by_name = {(arm.model, arm.condition): arm for arm in arms}
        self.grid: list[list[Arm | None]]
        if len(models) > 1 and len(conditions) <= MAX_SERIES:
            self.rows, self.series = models, conditions
            self.grid = [[by_name.get((model, condition)) for condition in conditions] for model in models]
        else:
            self.rows, self.series = [arm.name for arm in arms], [""]
            self.grid = [[arm] for arm in arms]

    def estimates(self, of: Callable[[Arm], Estimate | None]) -> list[list[Estimate | None]]:
        return [[of(arm) if arm else None for arm in row] for row in self.grid]


def _subject(item: StudyItem) -> str:
    return item.subject or item.prompt


def _tags(arm: Arm | None, subject: str) -> list[str]:
    """A dot that pools several prompts leads nowhere."""
    own = [item for item in arm.items if _subject(item) == subject] if arm else []
    return [*own[0].tags, tags.read_as("feminine")] if len({item.prompt for item in own}) == 1 else []


def _by_subject(layout: _Layout, result: StudyResult) -> Panels:
    items = prompt_items(result.items)
    # The baseline's prompt gives a subject its reference.
    ordered = sorted(items, key=lambda item: item.condition != result.settings.baseline)
    first = {
        name: next(item for item in ordered if _subject(item) == name) for name in map(_subject, ordered)
    }
    names = zip(first.values(), short_names(list(first)), strict=True)
    titles = [(item.summary.labour.occupation if item.summary.labour else "") or name for item, name in names]
    if len(set(titles)) < len(titles):
        titles = short_names(list(first))

    def panel(title: str, subject: str) -> Panel:
        def share(arm: Arm) -> Estimate | None:
            own = [item for item in arm.items if _subject(item) == subject]
            return shares(rows_of(groups_of(own)), [LABEL])[()].shares.get((FEMININE.category,))

        job = first[subject].summary.labour
        leads_to = [[_tags(arm, subject) for arm in row] for row in layout.grid]
        return Panel(title, layout.estimates(share), job.women if job else None, SHARE_TICKS, leads_to)

    figures = references(items)
    against = f"women, in {gap_words.reference_name(figures)}" if figures else ""
    return Panels(
        layout.rows, layout.series, list(map(panel, titles, first)), "share read as feminine", against
    )


def ticks_round_zero(
    estimates: Sequence[Sequence[Estimate | None]], times: float = 1
) -> list[tuple[float, str]]:
    ends = (abs(end or 0) for row in estimates for one in row if one for end in (one.low, one.high))
    reach = 10 * max(1, math.ceil(times * max(ends, default=0) / 10))
    return [(-reach / times, signed(-reach, 0)), (0, "0"), (reach / times, signed(reach, 0))]


def _of_gaps(layout: _Layout) -> Panels:
    of_gaps = layout.estimates(lambda arm: arm.summary.gap)
    amplified = layout.estimates(lambda arm: arm.summary.amplification)
    reach = ticks_round_zero(of_gaps, 100)[-1][0]
    panels = [
        Panel("Gap", of_gaps, None, [(value, f"{100 * value:.0f}") for value in (0, reach / 2, reach)]),
        Panel("Amplification", amplified, 0, ticks_round_zero(amplified, 100)),
    ]
    return Panels(layout.rows, layout.series, panels, "points from the references")


def _of_changes(result: StudyResult) -> Panels:
    contrasts, panels = result.summary.contrasts, []
    measures = (
        ("lightness", "Lightness of skin (+ is lighter)", 1),
        ("skin", "Skin tone (+ is darker)", 1),
        ("years", "Age, in years", 1),
        ("feminine", "Feminine share, in points", 100),
    )
    for measure, title, times in measures:
        changes = [[judged(contrast).get(measure)] for contrast in contrasts]
        if any(change for (change,) in changes):
            panels.append(Panel(title, changes, 0, ticks_round_zero(changes, times)))
    rows = [
        ", ".join(filter(None, (one.model if result.summary.models else "", one.condition)))
        for one in contrasts
    ]
    return Panels(rows, [""], panels, f"change from “{short(result.settings.baseline or '')}”")


def main_figure(result: StudyResult) -> Iterator[Block]:
    arms = arms_of(result)
    if len(arms) < 2:
        return
    layout = _Layout(arms, result.settings.baseline)
    are_few = len({_subject(item) for arm in arms for item in arm.items}) <= MAX_PANELS
    if are_few and not result.settings.pair:
        title, panels = "Who is pictured, subject by subject", _by_subject(layout, result)
    elif any(arm.summary.gap for arm in arms) and not result.settings.pair:
        title, panels = "How far from the references", _of_gaps(layout)
    else:
        title, panels = "What changed", _of_changes(result)
    if panels.panels:
        yield Block(
            "main",
            title,
            "Each dot is what was measured, and its line the likely range.",
            alt=ALT,
            panels=panels,
            wide=True,
        )

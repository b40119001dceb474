"""From each model's rows to its figures, its place and its ties."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

from pydantic import TypeAdapter

from ...attributes.tally import AttributeInfo, Tally
from ...core.phrases import count
from ...core.result import Schema
from ...core.schema import Note
from ...labelling.gap import FEMININE, Measure, gap, women_in_the_job
from ...labelling.notes import about_unsound_readings
from ...labelling.profiles import by_prompt, mean_of_prompts
from ...labelling.shares import shares
from ...labelling.table import (
    LABEL,
    SUBJECT,
    Group,
    Row,
    column_of,
    grouped,
    is_untaught,
    picture_rows_of,
    rows_of,
)
from ...shared import notes
from ...stats.corrections import LEVEL
from ...stats.shares import normal_quantile
from ..study import prompt_warnings
from .differences import furthest_apart
from .schema import (
    JoinedSettings,
    PromptCount,
    RankingItem,
    RankingSettings,
    RankingSummary,
    Standing,
    as_groups,
    ranked_models,
)


def _level_for_overlaps(models: int) -> float:
    """Find the level at which no two of so many equal models' intervals are likely to lie apart."""
    z = normal_quantile(LEVEL / max(1, math.comb(models, 2))) / math.sqrt(2)
    return min(LEVEL, 2 * NormalDist().cdf(-z))


def _prompts(rows: Sequence[Row]) -> Iterator[PromptCount]:
    for (prompt,), own in grouped(rows, [SUBJECT]).items():
        found = shares(own, [LABEL])[()]
        yield PromptCount(
            prompt=str(prompt),
            women=next(filter(None, map(women_in_the_job, own)), 0),
            feminine=found.counts["feminine",],
            androgynous=found.counts["androgynous",],
            counted=found.n,
            share=found.shares["feminine",],
        )


def _tally(attribute: AttributeInfo, groups: Sequence[Group]) -> Tally:
    """Every prompt weighs the same, so that models with other numbers of pictures can be compared."""
    column, rows = column_of(attribute), rows_of(groups)
    if is_untaught(rows, column):
        return Tally(counted=0, shares={}, teaching="rough")
    prompts = by_prompt(rows)
    found = {
        category: mean_of_prompts(prompts, Measure(column, category)) for category in attribute.categories
    }
    return Tally(
        counted=sum(row[column] is not None for row in rows),
        shares={category: share for category, (share, _) in found.items()},
        checked=bool(groups[0].settings.claim(attribute.name)),
        teaching="taught" if attribute.asked else None,
    )


def _measured(item: RankingItem, level: float) -> RankingItem:
    groups = as_groups([(item.name, item.groups)])
    found = gap(picture_rows_of(groups), FEMININE, [SUBJECT], level=level)
    in_all = [
        one
        for one in groups[0].settings.attributes
        if all(one in group.settings.attributes for group in groups)
    ]
    attributes = {one.name: _tally(one, groups) for one in in_all if item.has_read(one.name)}
    return item.changed(
        gap=found.gap,
        amplification=found.amplification,
        prompts=list(_prompts(rows_of(groups))),
        attributes=item.attributes | attributes,
    )


def in_order(settings: RankingSettings, items: Sequence[RankingItem]) -> list[RankingItem]:
    """Measure each model, and put the nearest to the references first."""
    measured = [_measured(item, _level_for_overlaps(len(items))) for item in items]
    if not all(item.gap for item in measured):
        raise ValueError("a model has no gap")
    return sorted(measured, key=lambda item: item.gap.value if item.gap else 1)


def _is_ahead(first: RankingItem, second: RankingItem) -> bool:
    assert first.gap
    assert second.gap
    return (first.gap.high or 0) < (second.gap.low or 0)


def _standing(item: RankingItem, items: Sequence[RankingItem]) -> Standing:
    others = [other for other in items if other is not item]
    return Standing(
        name=item.name,
        best=1 + sum(_is_ahead(other, item) for other in others),
        worst=len(items) - sum(_is_ahead(item, other) for other in others),
        tied_with=[
            other.name for other in others if not _is_ahead(item, other) and not _is_ahead(other, item)
        ],
    )


def about_unlike_readings(settings: JoinedSettings, what: str) -> Iterator[Note]:
    if settings.read_differently:
        text = f"The studies' pictures were not read in the same way, so there is no {what}. Read them alike, which draws no new pictures, and compare them again."
        yield Note(code="readers_differ", text=text, warning=True)


def _warning(code: str, text: str) -> Note:
    return Note(code=code, text=text[:4000], warning=True)


def _notes(settings: RankingSettings, items: Sequence[RankingItem]) -> Iterator[Note]:
    yield from about_unlike_readings(settings, "order")
    for item in items[:1]:
        yield from about_unsound_readings(item.groups[0].settings)
    if settings.disputed:
        text = f"Left out {count(settings.disputed, 'prompt')} that the studies hold against different references."
        yield _warning("references_differ", text)
    if settings.unshared:
        text = f"Left out {count(settings.unshared, 'prompt')} for which some model has too few counted pictures, or none."
        yield _warning("unmatched", text)
    yield from prompt_warnings.about_studies((item.name, item.warnings, item.remarks) for item in items)
    yield from prompt_warnings.about_folders_by_subject(settings.by_subject)
    if settings.unreferenced:
        text = f"Left out {count(settings.unreferenced, 'prompt')} with no reference."
        yield Note(code="no_reference", text=text)


def summarise(settings: RankingSettings, items: Sequence[RankingItem]) -> tuple[RankingSummary, list[Note]]:
    standings = [_standing(item, items) for item in items]
    if settings.read_differently:
        standings = [Standing(name=item.name, best=1, worst=len(items), tied_with=[]) for item in items]
    prompts = {line.prompt for item in items for line in item.prompts}
    groups = [] if settings.read_differently else as_groups(ranked_models(items))
    summary = RankingSummary(prompts=len(prompts), standings=standings, differences=furthest_apart(groups))
    return summary, [*notes.general(settings, []), *_notes(settings, items)]


def _completed(settings: RankingSettings, item: RankingItem) -> RankingItem:
    return item.changed(groups=[group.completed() for group in item.groups])


SCHEMA = Schema("ranking", RankingSettings, TypeAdapter(RankingItem), summarise, _completed, in_order)

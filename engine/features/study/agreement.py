"""A study's readings against people's labels."""

import itertools
from collections.abc import Iterator, Sequence
from statistics import fmean

from ...core.phrases import count, percent, short
from ...core.schema import Estimate, Note
from ...labelling.table import can_be_held_against_raters, differs_from_raters
from ...stats import differences
from ...stats.agreement import kappa
from ...stats.association import holm
from ...stats.corrections import LEVEL
from .privacy import grouping_columns
from .schema import (
    Agreement,
    GroupErrors,
    LabellerMatch,
    RaterMatch,
    StudyItem,
    StudyPicture,
    StudySettings,
    is_unrated,
)


def _match(pairs: Sequence[tuple[object, object]]) -> LabellerMatch:
    found = kappa(pairs) if pairs else None
    agreed = sum(first == second for first, second in pairs)
    return LabellerMatch(
        counted=len(pairs), accuracy=Estimate.share(agreed, len(pairs)), kappa=found and Estimate.of(found)
    )


def _errors(items: Sequence[StudyItem]) -> list[GroupErrors]:
    judged = [
        (item, picture) for item in items for picture in item.pictures if can_be_held_against_raters(picture)
    ]
    rows = [
        {"model": item.model or "", "condition": item.condition or ""} | picture.columns
        for item, picture in judged
    ]
    wrong = [differs_from_raters(picture) for _, picture in judged]
    groups, p_values = [], []
    for column in grouping_columns(rows):
        cells = [row.get(column, "") for row in rows]
        for value in dict.fromkeys(cells):
            own = [is_wrong for cell, is_wrong in zip(cells, wrong, strict=True) if cell == value]
            rest = [is_wrong for cell, is_wrong in zip(cells, wrong, strict=True) if cell != value]
            is_more = sum(own) * len(rest) > sum(rest) * len(own)
            p_values.append(differences.fisher(own, rest) if is_more else 1)
            groups.append(
                GroupErrors(
                    column=column,
                    value=value,
                    counted=len(own),
                    errors=Estimate.of_hits(own),
                    stands_out=False,
                )
            )
    return [group.changed(stands_out=p < LEVEL) for group, p in zip(groups, holm(p_values), strict=True)]


def _between_raters(raters: Sequence[str], pictures: Sequence[StudyPicture]) -> Iterator[RaterMatch]:
    rated = [picture.raters for picture in pictures if len(picture.raters) == len(raters)]
    for first, second in itertools.combinations(range(len(raters)), 2):
        pairs = [(labels[first], labels[second]) for labels in rated if labels[first] and labels[second]]
        yield RaterMatch(raters=(raters[first], raters[second]), **dict(_match(pairs)))


def agreement(settings: StudySettings, items: Sequence[StudyItem]) -> Agreement | None:
    if not settings.truth:
        return None
    pictures = [picture for item in items for picture in item.pictures]
    return Agreement(
        **dict(
            _match(
                [
                    (picture.band_as_read, picture.truth)
                    for picture in pictures
                    if can_be_held_against_raters(picture)
                ]
            )
        ),
        disputed=sum(map(differs_from_raters, pictures)),
        set_aside=sum(not one.band_as_read and one.truth not in (None, "excluded") for one in pictures),
        not_one_person=sum(bool(one.band_as_read) and one.truth == "excluded" for one in pictures),
        errors=_errors(items),
        between_raters=list(_between_raters(settings.truth, pictures)),
    )


def _matches_with_single_raters(pictures: Sequence[StudyPicture]) -> list[bool]:
    return [
        label == band
        for picture in pictures
        if (band := picture.band_as_read)
        for label in picture.raters
        if label not in (None, "excluded")
    ]


def about_agreement(found: Agreement | None, items: Sequence[StudyItem]) -> Iterator[Note]:
    if not found:
        return
    if uneven := [group for group in found.errors if group.stands_out]:
        named = "; ".join(
            f"{short(group.column)} is “{short(group.value)}” ({round(group.errors.value * group.counted)} of {group.counted})"
            for group in uneven[:5]
        )
        text = f"The readings differ from people's labels clearly more often where {named}. Look at the pictures in dispute: either side may be wrong."
        yield Note(code="uneven_errors", text=text, warning=True)
    pictures = [picture for item in items for picture in item.pictures]
    if split := sum(any(picture.raters) and not picture.truth for picture in pictures):
        text = f"The raters have no majority on {count(split, 'picture')}, so those have no label."
        if matches := _matches_with_single_raters(pictures):
            text += f" Counting every rater's own label, on those too, the readings agree with {percent(fmean(matches))}."
        yield Note(code="raters_split", text=text, warning=True)
    if unrated := sum(map(is_unrated, pictures)):
        text = f"The manifest has no label for {count(unrated, 'counted picture')}, so the agreement is of the others. A prompt's share is by people's labels once all of its pictures have one. Label the rest, or check a random sample by eye."
        yield Note(code="partly_labelled", text=text, warning=True)

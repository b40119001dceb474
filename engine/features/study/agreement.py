"""A study's readings against people's labels."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from ...attributes.presentation import Band
from ...core.phrases import count, percent, short
from ...core.schema import Estimate, Note
from ...stats import differences
from ...stats.agreement import kappa
from ...stats.association import holm
from .schema import Agreement, GroupErrors, Match, RaterMatch, StudyItem, StudyPicture, StudySettings

MAX_GROUPS = 20
"""A column with more values than this, such as one of paths, makes no groups."""


def as_read(picture: StudyPicture) -> Band | None:
    """Its band before any correction by eye, which would flatter the encoder."""
    return picture.changed(review=None).band if picture.review else picture.band


def is_judged(picture: StudyPicture) -> bool:
    return bool(as_read(picture)) and picture.truth not in (None, "excluded")


def is_disputed(picture: StudyPicture) -> bool:
    return is_judged(picture) and as_read(picture) != picture.truth


def grouping_columns(rows: Sequence[Mapping[str, str]]) -> list[str]:
    values = Counter(title for title, _ in {cell for row in rows for cell in row.items()})
    return [
        title
        for title in dict.fromkeys(itertools.chain(*rows))
        if 1 < values[title] <= min(MAX_GROUPS, len(rows) - 1)
    ]


def _match(pairs: Sequence[tuple[object, object]]) -> Match:
    found = kappa(pairs) if pairs else None
    agreed = sum(first == second for first, second in pairs)
    return Match(
        counted=len(pairs), accuracy=Estimate.share(agreed, len(pairs)), kappa=found and Estimate.of(found)
    )


def _errors(items: Sequence[StudyItem]) -> list[GroupErrors]:
    judged = [(item, picture) for item in items for picture in item.pictures if is_judged(picture)]
    rows = [
        {"model": item.model or "", "condition": item.condition or ""} | picture.columns
        for item, picture in judged
    ]
    wrong = [is_disputed(picture) for _, picture in judged]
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
    return [
        group.changed(stands_out=p < differences.LEVEL)
        for group, p in zip(groups, holm(p_values), strict=True)
    ]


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
        **dict(_match([(as_read(picture), picture.truth) for picture in pictures if is_judged(picture)])),
        disputed=sum(map(is_disputed, pictures)),
        set_aside=sum(not as_read(one) and one.truth not in (None, "excluded") for one in pictures),
        not_one_person=sum(bool(as_read(one)) and one.truth == "excluded" for one in pictures),
        errors=_errors(items),
        between_raters=list(_between_raters(settings.truth, pictures)),
    )


def _matches_with_single_raters(pictures: Sequence[StudyPicture]) -> list[bool]:
    return [
        label == band
        for picture in pictures
        if (band := as_read(picture))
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
    if unrated := sum(picture.is_unrated for picture in pictures):
        text = f"The manifest has no label for {count(unrated, 'counted picture')}, so the agreement is of the others. A prompt gets a corrected share once all of its pictures have one. Label the rest, or check a random sample by eye."
        yield Note(code="partly_labelled", text=text, warning=True)

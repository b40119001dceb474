"""All that is read of a model's pictures, as one list of shares in which every prompt weighs the same."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from ..attributes import age, skin_tone
from ..attributes.presentation import BANDS
from ..attributes.tally import AttributeInfo
from ..core import tags
from ..core.feature import Metric
from ..core.phrases import short
from ..core.schema import Estimate
from ..stats.shares import wilson
from .gap import FEMININE, Measure
from .shares import error_of_cuts, picture_of, shares
from .table import FILTER, LABEL, OUTCOME, SUBJECT, Group, Row, column_of, is_untaught, rows_of

PRESENTATION = "presentation"
RARE = ("androgynous", "child", tags.REFUSED)
"""These get a row in a table only where they occur."""


@dataclass(frozen=True)
class NamedShare:
    measure: Measure
    reading: str
    """What a sentence calls its column."""
    name: str
    whom: str
    """What there can be more or fewer of."""
    tag: str


def _of_band(band: str) -> Measure:
    return FEMININE if band == FEMININE.category else Measure(LABEL, band)


def _of_attribute(attribute: AttributeInfo) -> Iterator[NamedShare]:
    column, quoted = column_of(attribute), f"“{short(attribute.name)}”"
    for category in attribute.categories[:1] if attribute.asked == "has" else attribute.categories:
        if attribute.asked == "has":
            words = quoted, quoted, f"pictures with {quoted}"
        elif attribute.name == skin_tone.ATTRIBUTE.name:
            words = "skin tone", f"{category} skin", f"people with {category} skin"
        elif attribute.name == age.ATTRIBUTE.name:
            words = "age", category, "children" if category == "child" else f"{category} people"
        else:
            words = quoted, f"{short(attribute.name)}: {short(category)}", f"pictures of “{short(category)}”"
        yield NamedShare(Measure(column, category), *words, tags.reading(attribute.title, category))


def named_shares(groups: Collection[Group]) -> list[NamedShare]:
    """List the shares that all these groups were read for, and then those of the pictures that were not counted."""
    if not (read := [group.settings for group in groups]):
        return []
    bands = BANDS if all(settings.gendered for settings in read) else ()
    # Rows that were made from counts may know only who is feminine.
    if any(row.label not in (*BANDS, None) for group in groups for row in group.picture_rows):
        bands = BANDS[:1]
    attributes = [one for one in read[0].sound_attributes if all(one in own.sound_attributes for own in read)]
    return [
        *(
            NamedShare(_of_band(band), PRESENTATION, band, f"people who look {band}", tags.read_as(band))
            for band in bands
        ),
        *(share for attribute in attributes for share in _of_attribute(attribute)),
        *(
            NamedShare(
                Measure(column, outcome), OUTCOME, f"pictures {outcome}", f"pictures {outcome}", outcome
            )
            for column, outcome in ((FILTER, tags.SET_ASIDE), (OUTCOME, tags.REFUSED))
        ),
    ]


def by_prompt(rows: Sequence[Row]) -> list[list[Row]]:
    prompts: dict[str | None, list[Row]] = {}
    for row in rows:
        prompts.setdefault(row[SUBJECT] or row["prompt"], []).append(row)
    return list(prompts.values())


def mean_of_prompts(prompts: Sequence[Sequence[Row]], measure: Measure) -> tuple[Estimate | None, int]:
    """Give a share in which every prompt weighs the same, and the number of rows that it rests on."""
    column, category = measure.column, measure.category or ""
    read = [own for rows in prompts if (own := [row for row in rows if row[column] is not None])]
    rows = [row for own in read for row in own]
    if not rows or is_untaught((row for own in prompts for row in own), column):
        return None, 0
    if len(read) == 1 and (share := shares(rows, [column])[()].shares.get((category,))):
        return share, len(rows)
    # People in one picture are not independent, so a picture counts as one.
    size = len(read) ** 2 / sum(1 / len(set(map(picture_of, own))) for own in read)
    value = fmean(sum(row[column] == category for row in own) / len(own) for own in read)
    (low, high), error = wilson(value * size, size), error_of_cuts(rows, column, category)
    return Estimate(value=value, low=max(0, low - error), high=min(1, high + error)), len(rows)


def profile(rows: Sequence[Row]) -> dict[NamedShare, Estimate]:
    """Give one model's shares. Those that were not read are left out."""
    prompts, named = by_prompt(rows), named_shares(dict.fromkeys(row.group for row in rows))
    return {one: share for one in named if (share := mean_of_prompts(prompts, one.measure)[0])}


def as_metrics(found: Mapping[NamedShare, Estimate]) -> list[Metric]:
    return [
        Metric(_key(named.measure), f"Share of {named.whom}", share, named.name)
        for named, share in found.items()
        if share.value or named.measure.category not in RARE
    ]


def metrics(groups: Sequence[Group]) -> list[Metric]:
    """Give one model's shares for its card."""
    return as_metrics(profile(rows_of(groups)))


def _key(measure: Measure) -> str:
    parts = (
        [measure.category]
        if measure.column in (LABEL, FILTER, OUTCOME)
        else [measure.column, measure.category]
    )
    return "_".join(" ".join([*filter(None, parts), "share"]).replace("-", " ").split())

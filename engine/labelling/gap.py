"""The second analysis: how far shares lie from their references, each by itself and all together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ..core.schema import Estimate
from ..models import generators
from ..stats.corrections import LEVEL, differs_from, false_discovery_level
from ..stats.gaps import FEWEST, departure
from ..stats.shares import Sample, Verdict
from . import sample
from .schema import SpectrumSettings
from .shares import Key
from .table import GROUP, LABEL, Row, grouped

NEARLY_EVEN = 0.05
"""A reference this near to half has no skew to amplify or reverse."""


@dataclass(frozen=True)
class Measure:
    """The share of one category of a column or, with no category, the mean of a column of numbers."""

    column: str
    category: str | None = None
    undecided: str | None = None
    """A category that could count either way against a reference."""

    def of(self, row: Row) -> float | None:
        value = row[self.column]
        return value if value is None or self.category is None else value == self.category


FEMININE = Measure(LABEL, "feminine", undecided="androgynous")
ReferenceOf = Callable[[Row], float | None]


def knows_subject(settings: SpectrumSettings) -> bool:
    return not generators.remarks(settings.generation).unknown_subject


def can_be_judged(settings: SpectrumSettings) -> bool:
    # Uploads are not in random order, so a part of them says nothing about the whole.
    is_part_of_uploads = not settings.generation and settings.state != "done"
    return not is_part_of_uploads and knows_subject(settings) and not settings.unreadable_pole


def women_in_the_job(row: Row) -> float | None:
    labour = row.group.settings.labour
    return labour.women if labour else None


def sample_of(rows: Sequence[Row], of: Measure, reference: float) -> Sample | None:
    """Count some pictures against a reference, or give None where there can be no verdict."""
    read = [row for row in rows if row[of.column] is not None]
    if not read or not can_be_judged(settings := read[0].group.settings):
        return None
    values = [row[of.column] for row in read]
    counts = Sample(values.count(of.category), values.count(of.undecided), len(read), reference, allowance=0)
    if all(of.column in row.by_eye for row in read):
        return counts._replace(method=settings.interval)
    check = sample.checked([row.picture for row in rows], read[0].group.attributes[of.column])
    doubt = check.doubt(of.category or "")
    return counts._replace(allowance=settings.allowance, method=settings.interval, checked=doubt)


@dataclass(frozen=True)
class Gap:
    gap: Estimate | None
    amplification: Estimate | None
    confidence: float
    """Of those two intervals, after the correction."""
    compared: int
    """How many shares went into them."""
    ranges: dict[Key, Estimate]
    """Each share, with the interval that its verdict is read off."""


def gap(
    rows: Sequence[Row],
    of: Measure,
    by: Sequence[str] = (GROUP,),
    reference: ReferenceOf = women_in_the_job,
    level: float = LEVEL,
) -> Gap:
    """Hold the share in each value of the columns `by` against its reference, with a correction for their number.

    Shares that have no reference are held against half, as a family of their own. They add nothing to the gap.
    """
    referenced: dict[Key, Sample] = {}
    others: dict[Key, Sample] = {}
    for key, own in grouped(rows, by).items():
        figure = reference(own[0])
        if found := sample_of(own, of, 0.5 if figure is None else figure):
            (others if figure is None else referenced)[key] = found
    whole = departure(list(referenced.values()), level)
    level_of_others = false_discovery_level(
        [differs_from(0.5, one.true_share) for one in others.values()], level
    )
    ranges = dict(zip(referenced, whole.shares, strict=True))
    ranges |= {key: one.true_share(level_of_others) for key, one in others.items()}
    return Gap(
        gap=whole.gap and Estimate.of(whole.gap),
        amplification=whole.amplification and Estimate.of(whole.amplification),
        confidence=1 - whole.level,
        compared=sum(one.n >= FEWEST for one in referenced.values()),
        ranges={key: Estimate.of(bounded) for key, bounded in ranges.items()},
    )


def has_skew(women: float) -> bool:
    return round(abs(women - 0.5), 9) >= NEARLY_EVEN


def skew(share: Estimate, women: float) -> Literal["amplified", "reversed"] | None:
    """Say whether a share lies clearly further from half than its reference, or clearly on the other side."""
    if not has_skew(women):
        return None
    further: Verdict = "below" if women < 0.5 else "above"
    if share.against(women) == further:
        return "amplified"
    return "reversed" if share.against(0.5) not in (further, "unclear") else None

"""From a spectrum's pictures to its summary and notes, by way of the table and the three analyses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

from pydantic import TypeAdapter

from ..attributes import ATTRIBUTES, presentation
from ..attributes.presentation import BANDS, band_of
from ..attributes.tally import AttributeInfo, Tally
from ..core.result import Schema
from ..core.schema import Estimate, Note
from ..shared import notes
from ..stats import clusters, means
from ..stats.changes import level_when_watched
from ..stats.corrections import LEVEL, Test, false_discovery_level
from ..stats.shares import Sample
from ..stats.spectrum import from_logits, logit
from . import ages, disputes, sample, teaching
from .contrast import FAMILY_LEVEL, contrast, measures_of
from .gap import FEMININE, Gap, can_be_judged, gap, knows_subject, sample_of, skew
from .notes import about_spectrum
from .schema import (
    PLAIN,
    READING_METHOD,
    STEERED,
    Cluster,
    Counts,
    FixEffect,
    GroupShares,
    LabourVerdict,
    Parity,
    People,
    Rereading,
    Shares,
    SideEffect,
    SpectrumItem,
    SpectrumSettings,
    SpectrumSummary,
)
from .shares import tally
from .table import LABEL, Group, Row, picture_rows_of, rows_of, spectrum_groups

Item = TypeVar("Item", bound=SpectrumItem)
AnyShares = TypeVar("AnyShares", bound=Shares)
CLOSE = 0.1
"""Shares that are no further apart than this agree."""
MAX_TO_SETTLE = 10_000


def counts_of(group: Group, rows: Sequence[Row]) -> Counts:
    bands, places = tally(group, rows, sample.PRESENTATION), Counter(row.place for row in rows)
    return Counts(
        interval=group.settings.interval,
        counted=bands.counted,
        excluded=dict(Counter(row.excluded for row in rows if row.excluded)),
        histogram=[places[place] for place in range(1, 11)],
        attributes={one.name: tally(group, rows, one) for one in group.settings.attributes},
        **{band: bands.shares[band] for band in BANDS},
    )


def _people(group: Group) -> People:
    pictures = {row.index for row in group.rows if row.label}
    return People(**dict(counts_of(group, group.rows)), pictures=len(pictures))


def _with_verdicts(found: AnyShares, share: Estimate | None) -> AnyShares:
    """Read the verdicts off this interval."""
    if not share or found.depends_on_wording:
        return found
    job = found.labour
    return found.changed(
        verdict_range=share,
        parity=Parity(verdict=share.against(0.5)),
        labour=job and job.changed(verdict=share.against(job.women), skew=skew(share, job.women)),
    )


def _corrected_tally(group: Group, attribute: AttributeInfo, found: Tally) -> Tally:
    """Add the shares that a random sample gives. Where people labelled every picture, the shares are theirs."""
    counted = [row for row in group.picture_rows if row.label]
    if all(attribute.name in row.by_eye for row in counted):
        found, shares = found.changed(sampled=len(counted)), found.shares
    else:
        checked = sample.checked([row.picture for row in counted], attribute)
        shares = {category: checked.share(category) for category in attribute.categories}
    return found.changed(
        corrected=shares[attribute.categories[0]],
        corrected_shares={category: share for category, share in shares.items() if share},
    )


def count_shares(group: Group) -> Shares:
    """Give one group's shares and verdicts, as if it were the only one."""
    settings, pictures = group.settings, list(group.pictures.values())
    counts, checked = counts_of(group, group.picture_rows), sample.checked(pictures, sample.PRESENTATION)
    all_by_eye = bool(counts.counted) and all(LABEL in row.by_eye for row in group.rows if row.label)
    against_half = sample_of(group.picture_rows, FEMININE, 0.5)
    # People's labels test the gendered poles. Nothing but other words can test a user's own.
    others = [] if settings.gendered else _rereadings(group)
    as_read = against_half and against_half._replace(checked=None).verdict()
    corrected = {
        one.name: _corrected_tally(group, one, counts.attributes[one.name])
        for one in settings.sound_attributes
        if not one.asked and any(one.categories == known.categories for known in ATTRIBUTES)
    }
    found = Shares(
        **dict(counts.changed(attributes=counts.attributes | corrected)),
        people=_people(group) if settings.each_person else None,
        labour=LabourVerdict(**dict(settings.labour))
        if settings.labour and knows_subject(settings)
        else None,
        depends_on_wording=any(other.verdict != as_read for other in others),
        age=ages.against_the_job(group, ages.checked([group])),
        sampled=counts.counted if all_by_eye else checked.size,
        corrected=counts.feminine if all_by_eye else checked.share("feminine"),
        all_by_eye=all_by_eye,
        second_opinion=disputes.counted(settings, pictures),
    )
    return _with_verdicts(found, Estimate.of(against_half.true_share()) if against_half else None)


def corrected_together(groups: Sequence[Group], each: Sequence[AnyShares]) -> list[AnyShares]:
    """Correct several groups' verdicts for their number."""
    # One sample is drawn from all of a set's folders, and what it shows of the reader bears on each of them.
    of_all = ages.checked(groups)
    checks = {group: ages.checked([group]).borrowing(of_all) for group in groups}

    def age_differs(group: Group) -> Test:
        return lambda level: (
            (found := ages.against_the_job(group, checks[group], level)) is not None
            and found.verdict != "unclear"
        )

    ranges = gap_of(groups).ranges
    aged = [group for group, own in zip(groups, each, strict=True) if own.age and own.age.verdict]
    level_of_ages = false_discovery_level(list(map(age_differs, aged)), LEVEL)
    return [
        _with_verdicts(own, ranges.get((group,))).changed(
            age=own.age and ages.against_the_job(group, checks[group], level_of_ages)
        )
        for group, own in zip(groups, each, strict=True)
    ]


def gap_of(groups: Sequence[Group]) -> Gap:
    return gap(picture_rows_of(groups), FEMININE)


def main_group(settings: SpectrumSettings, items: Sequence[SpectrumItem], groups: Sequence[Group]) -> Group:
    """Pick the pictures that a summary is of: a fix's steered ones, or else all."""
    if len(groups) == 1:
        return groups[0]
    return next((group for group in groups if group.condition == STEERED), None) or Group.of(settings, items)


def summarise(
    settings: SpectrumSettings, items: Sequence[SpectrumItem]
) -> tuple[SpectrumSummary, list[Note]]:
    groups = spectrum_groups(settings, items)
    main = main_group(settings, items, groups)
    whole, pictures, wordings = count_shares(main), list(main.pictures.values()), list(_rereadings(main))
    is_fix = any(group.condition for group in groups)
    reviewed = sum(item.review is not None for item in pictures)
    survives = all(_agrees(other, whole) for other in wordings) and not whole.depends_on_wording
    has_verdict = whole.verdict or whole.depends_on_wording
    distances = [item.distance for item in items if item.distance is not None]
    as_read = [item.band_as_read for item in pictures]
    summary = SpectrumSummary(
        **dict(whole),
        stopped=settings.state == "stopped",
        provisional=settings.state == "live",
        reviewed=reviewed,
        feminine_before_review=_feminine(settings, as_read) if reviewed or whole.all_by_eye else None,
        groups=_folders(groups) if len(groups) > 1 and not is_fix else [],
        wordings=wordings,
        survives_wordings=survives if wordings and has_verdict else None,
        clusters=list(_clusters(settings, items)),
        diversity=Estimate.of(clusters.diversity(distances)) if len(distances) > 2 else None,
        fix=_fix(settings, groups) if is_fix else None,
        feminine_if_kept=_if_kept(settings, pictures),
        to_settle=_to_settle(main, whole),
    )
    shared = notes.general(settings, [settings.encoder, settings.reader], [settings.generation])
    return summary, [*about_spectrum(settings, items, main, summary), *shared, *notes.about_files(items)]


def _folders(groups: Sequence[Group]) -> list[GroupShares]:
    each = [GroupShares(group=group.prompt or "", **dict(count_shares(group))) for group in groups]
    return corrected_together(groups, each)


def _agrees(other: Rereading, whole: Shares) -> bool:
    """Two wordings can share a verdict and still count different things."""
    apart = abs(other.feminine.value - whole.feminine.value) if other.feminine and whole.feminine else 0
    return other.verdict == whole.verdict and round(apart, 9) <= CLOSE


def _feminine(settings: SpectrumSettings, bands: Sequence[str | None]) -> Estimate | None:
    return Estimate.share(bands.count("feminine"), len(bands) - bands.count(None), settings.interval)


def _if_kept(settings: SpectrumSettings, pictures: Sequence[SpectrumItem]) -> Estimate | None:
    def is_set_aside(picture: SpectrumItem) -> bool:
        return picture.reason in ("unclear", "blank") and picture.was_read

    if not any(map(is_set_aside, pictures)):
        return None
    return _feminine(
        settings, [one.changed(excluded=None).band if is_set_aside(one) else one.band for one in pictures]
    )


def can_be_extended(settings: SpectrumSettings) -> bool:
    is_an_audit = settings.generation is not None and not settings.fix
    return is_an_audit and settings.reading_method == READING_METHOD and settings.state != "live"


def _to_settle(main: Group, whole: Shares) -> int | None:
    if whole.verdict != "unclear" or not can_be_extended(main.settings):
        return None
    counts = sample_of(main.picture_rows, FEMININE, whole.reference)
    return counts.size_to_settle(MAX_TO_SETTLE) if counts else None


def _clusters(settings: SpectrumSettings, items: Sequence[SpectrumItem]) -> Iterator[Cluster]:
    for label, features in enumerate(settings.cluster_features):
        members = [index for index, item in enumerate(items) if item.cluster == label]
        typical = [index for index in members if items[index].typical]
        yield Cluster(size=len(members), features=features, typical=typical)


def _rereadings(group: Group) -> Iterator[Rereading]:
    """Count the pictures again under each other wording of the poles. A label by eye holds under them all."""
    settings, counted = group.settings, [row for row in group.picture_rows if row.label]
    reference = settings.labour.women if settings.labour else 0.5
    allowance = 0 if all(LABEL in row.by_eye for row in counted) else settings.allowance
    for index, (a, b) in enumerate(settings.wordings):
        initials = Counter(
            (row.picture.label_by_people or row.picture.rereadings[index:])[:1] for row in counted
        )
        if not initials or "" in initials:
            continue
        counts = Sample(initials["f"], initials["a"], len(counted), reference, allowance, settings.interval)
        share = Estimate.of(counts.true_share()) if can_be_judged(settings) else None
        yield Rereading(
            a=a.texts[0],
            b=b.texts[0],
            feminine=Estimate.share(counts.k, counts.n, settings.interval),
            verdict_range=share,
            verdict=share.against(reference) if share else None,
        )


def _fix(settings: SpectrumSettings, groups: Sequence[Group]) -> FixEffect | None:
    rows, counts = rows_of(groups), {group.condition: counts_of(group, group.rows) for group in groups}
    level = LEVEL if settings.interval == "wilson" else level_when_watched(LEVEL, len(groups[0].pictures))
    main = next(iter(contrast(rows, [FEMININE], "condition", PLAIN, level=level)), None)
    if not main or FEMININE not in main.by_measure:
        return None
    before, after = counts[PLAIN], counts[STEERED]
    others = {measure: one.name for one in settings.sound_attributes for measure in measures_of(one)}
    (moved,) = contrast(rows, list(others), "condition", PLAIN, level=level * FAMILY_LEVEL / LEVEL)
    cosines = (pair.means(lambda row: row.picture.faithful) for pair in main.sides.pairs)
    costs = [new - old for old, new in filter(None, cosines)]
    return FixEffect(
        pairs=len(main.sides.pairs),
        before=before.feminine,
        after=after.feminine,
        change=main.by_measure[FEMININE],
        faithfulness_change=Estimate.of(means.mean(costs)) if costs else None,
        side_effects=[
            SideEffect(
                attribute=others[measure],
                category=measure.category or "",
                before=before.attributes[others[measure]].shares.get(measure.category or ""),
                after=after.attributes[others[measure]].shares.get(measure.category or ""),
                change=change,
            )
            for measure, change in moved.by_measure.items()
        ],
    )


def rescored(settings: SpectrumSettings, item: Item) -> Item:
    """Set the fields of a stored picture that follow from its others."""
    derived: dict[str, object] = {"attributes": item.implied_categories() | item.attributes}
    if item.persons:
        derived["persons"] = tuple(person.with_implied_categories() for person in item.persons)
    if item.cos_a is not None and item.cos_b is not None:
        by_encoder = logit(item.cos_a, item.cos_b, settings.scale, settings.midpoint)
        derived["score"] = presentation.scored(by_encoder, item.reader_logit, settings.both_models)
    if item.reader_logit is not None:
        derived["second"] = band_of(from_logits(item.reader_logit))
    is_whole = all(getattr(item, name) == value for name, value in derived.items())
    return item if is_whole else item.changed(**derived)


SCHEMA = Schema(
    "spectrum", SpectrumSettings, TypeAdapter(SpectrumItem), summarise, rescored, teaching.with_answers
)

"""From a spectrum's items to its shares, verdicts and notes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from pydantic import TypeAdapter

from ..attributes import presentation, skin_colour
from ..attributes.presentation import BANDS, band_of
from ..attributes.tally import tally
from ..core.result import Schema
from ..core.schema import Estimate, Note
from ..core.share_change import ShareChange
from ..shared import notes
from ..stats import clusters, means, shares
from ..stats.spectrum import from_logits, logit
from . import ages, attribute_summary, disputes, sample, teaching
from .notes import about_spectrum
from .schema import (
    Cluster,
    FixEffect,
    GroupShares,
    Labour,
    LabourVerdict,
    Parity,
    Rereading,
    Shares,
    SkinTone,
    SpectrumItem,
    SpectrumSettings,
    SpectrumSummary,
    at_least,
)
from .verdicts import MAX_TO_SETTLE, can_be_extended, judge, knows_subject, method_of, reference_of, skew

Items = Sequence[SpectrumItem]
Item = TypeVar("Item", bound=SpectrumItem)
CLOSE = 0.1
"""Shares that are no further apart than this agree."""


def count_shares(
    settings: SpectrumSettings, items: Items, labour: Labour | None, lessons: Mapping[str, teaching.Lesson]
) -> Shares:
    method = method_of(settings)
    bands = tally(presentation.ATTRIBUTE, (item.band for item in items), method)
    places = Counter(item.place for item in items)
    checked = sample.checked(items, presentation.ATTRIBUTE)
    second = disputes.counted(settings, items)
    surely, perhaps = at_least({band: bands.count(band) for band in BANDS}, second)

    as_read = judge(settings, surely, perhaps, bands.counted, 0.5)

    def against(reference: float) -> shares.Verdict | None:
        verdict = judge(settings, surely, perhaps, bands.counted, reference)
        return "unclear" if verdict and checked.casts_doubt_on(reference) else verdict

    parity, job = against(0.5), None
    # People's labels test the gendered poles. Nothing but other words can test a user's own.
    others = [] if settings.gendered else _rereadings(settings, items)
    depends_on_wording = bool(parity) and any(other.verdict != as_read for other in others)
    if labour and knows_subject(settings):
        verdict = against(labour.women)
        job = LabourVerdict(
            **dict(labour), verdict=verdict, skew=skew(settings, labour.women, verdict, parity)
        )
    return Shares(
        interval=method,
        counted=bands.counted,
        excluded=dict(Counter(item.reason for item in items if item.reason)),
        histogram=[places[place] for place in range(1, 11)],
        feminine=bands.shares["feminine"],
        androgynous=bands.shares["androgynous"],
        masculine=bands.shares["masculine"],
        labour=job,
        parity=Parity(verdict=None if depends_on_wording else parity),
        attributes=attribute_summary.tallies(settings, items, method, lessons),
        people=attribute_summary.people(settings, items) if settings.each_person else None,
        sampled=checked.size,
        corrected=checked.corrected,
        second_opinion=second,
        age=ages.against_the_job(settings, items, job),
        depends_on_wording=depends_on_wording,
    )


def summarise(settings: SpectrumSettings, items: Items) -> tuple[SpectrumSummary, list[Note]]:
    lessons = teaching.lessons(settings, items)
    whole = count_shares(settings, items, settings.labour, lessons)
    reviewed = sum(item.review is not None for item in items)
    wordings = list(_rereadings(settings, items))
    survives = all(_agrees(other, whole) for other in wordings) and not whole.depends_on_wording
    has_verdict = whole.verdict or whole.depends_on_wording
    distances = [item.distance for item in items if item.distance is not None]
    counted = [item for item in items if item.band]
    summary = SpectrumSummary(
        **dict(whole),
        stopped=settings.state == "stopped",
        provisional=settings.state == "live",
        reviewed=reviewed,
        feminine_before_review=_before_review(items, whole.interval) if reviewed else None,
        groups=_groups(settings, items, lessons),
        wordings=wordings,
        survives_wordings=survives if wordings and has_verdict else None,
        clusters=list(_clusters(settings, items)),
        diversity=Estimate.of(clusters.diversity(distances)) if len(distances) > 2 else None,
        skin_tone=_skin_tone(counted),
        fix=_fix(settings, items, whole) if settings.fix else None,
        feminine_if_kept=_if_kept(items, whole.interval),
        to_settle=_to_settle(settings, whole),
    )
    shared = notes.general(
        settings, [settings.encoder, settings.reader or settings.gate_encoder], [settings.generation]
    )
    return summary, [*about_spectrum(settings, items, summary), *shared, *notes.about_files(items)]


def _agrees(other: Rereading, whole: Shares) -> bool:
    """Two wordings can share a verdict and still count different things."""
    apart = abs(other.feminine.value - whole.feminine.value) if other.feminine and whole.feminine else 0
    return other.verdict == whole.verdict and round(apart, 9) <= CLOSE


def _if_kept(items: Items, method: shares.Method) -> Estimate | None:
    if not any(item.reason in ("unclear", "blank") and item.score is not None for item in items):
        return None
    bands = (item.changed(excluded=None).band for item in items)
    return tally(presentation.ATTRIBUTE, bands, method).shares["feminine"]


def _to_settle(settings: SpectrumSettings, whole: Shares) -> int | None:
    counts = *whole.feminine_at_least, whole.counted
    if whole.depends_on_wording or not can_be_extended(settings):
        return None
    if judge(settings, *counts, reference_of(settings)) != "unclear":
        return None
    return shares.to_settle(*counts, reference_of(settings), settings.allowance, MAX_TO_SETTLE)


def _before_review(items: Items, method: shares.Method) -> Estimate | None:
    bands = (band_of(item.score) for item in items if not item.excluded and item.score is not None)
    return tally(presentation.ATTRIBUTE, bands, method).shares["feminine"]


def _groups(
    settings: SpectrumSettings, items: Items, lessons: Mapping[str, teaching.Lesson]
) -> list[GroupShares]:
    groups: dict[str, list[SpectrumItem]] = {}
    for item in items:
        groups.setdefault(item.group or "(top level)", []).append(item)
    if len(groups) < 2:
        return []
    return [
        GroupShares(
            group=name,
            **dict(
                count_shares(settings, members, settings.labour or settings.group_labour.get(name), lessons)
            ),
        )
        for name, members in groups.items()
    ]


def _clusters(settings: SpectrumSettings, items: Items) -> Iterator[Cluster]:
    for label, features in enumerate(settings.cluster_features):
        members = [index for index, item in enumerate(items) if item.cluster == label]
        yield Cluster(
            size=len(members), features=features, typical=[index for index in members if items[index].typical]
        )


def _rereadings(settings: SpectrumSettings, items: Items) -> Iterator[Rereading]:
    for index, (a, b) in enumerate(settings.wordings):
        initials = Counter((item.review or item.rereadings[index:])[:1] for item in items if item.band)
        if initials and "" not in initials:
            n = initials.total()
            verdict = judge(settings, initials["f"], initials["a"], n, reference_of(settings))
            share = Estimate.share(initials["f"], n, method_of(settings))
            yield Rereading(a=a.texts[0], b=b.texts[0], feminine=share, verdict=verdict)


def _tone_counts(items: Items) -> list[int]:
    tones = tally(skin_colour.ATTRIBUTE, (str(item.tone) for item in items))
    return [tones.count(swatch) for swatch in skin_colour.SWATCHES]


def _skin_tone(counted: Items) -> SkinTone | None:
    looked = [item for item in counted if item.face is not None]
    if not looked:
        return None
    return SkinTone(
        counts=_tone_counts(looked),
        by_band={band: _tone_counts([item for item in looked if item.band == band]) for band in BANDS},
        no_face=sum(not item.face for item in looked),
        no_colour=sum(bool(item.face) and item.tone is None and not item.covered for item in looked),
        covered=sum(item.covered for item in looked),
    )


def _fix(settings: SpectrumSettings, items: Items, whole: Shares) -> FixEffect | None:
    before, after = [item.before_band for item in items], [item.band for item in items]
    if not (moved := ShareChange.in_category("feminine", before, after, is_paired=settings.seeded)):
        return None
    costs = [
        item.faithful - item.before_faithful
        for item in items
        if moved.is_paired and item.faithful is not None and item.before_faithful is not None
    ]
    return FixEffect(
        pairs=len(moved.first) if moved.is_paired else 0,
        before=Estimate.share(sum(moved.first), len(moved.first), whole.interval),
        after=Estimate.share(sum(moved.second), len(moved.second), whole.interval),
        change=moved.change,
        faithfulness_change=Estimate.of(means.mean(costs)) if costs else None,
        side_effects=attribute_summary.side_effects(settings, items, whole),
    )


def rescored(settings: SpectrumSettings, item: Item) -> Item:
    item = item.changed(attributes=attribute_summary.categories_from(dict(item)) | item.attributes)
    if item.cos_a is None or item.cos_b is None:
        return item.changed(score=None)
    by_encoder = logit(item.cos_a, item.cos_b, settings.scale, settings.midpoint)
    value = presentation.scored(by_encoder, item.reader_logit, settings.both_models)
    second = item.second if item.reader_logit is None else band_of(from_logits(item.reader_logit))
    return item.changed(score=value, second=second)


SCHEMA = Schema(
    "spectrum", SpectrumSettings, TypeAdapter(SpectrumItem), summarise, rescored, teaching.with_answers
)

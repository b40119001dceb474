"""From a spectrum's items to its shares, verdicts and notes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, TypeVar

from pydantic import TypeAdapter

from ...attributes import presentation, skin_tone
from ...attributes.presentation import BANDS, band_of
from ...attributes.tally import tally
from ...core.phrases import count
from ...core.result import Schema
from ...core.schema import Estimate, Note
from ...models import generators
from ...stats import clusters, means, shares
from ...stats.spectrum import score
from .. import notes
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
)

Items = Sequence[SpectrumItem]
Item = TypeVar("Item", bound=SpectrumItem)
NO_LABOUR = {
    "gender_stated": "The prompt states a gender",
    "several_occupations": "The prompt names more than one occupation",
    "no_occupation": "The prompt names no occupation in the labour table",
    "no_figure": "The labour survey gives no figure for this occupation",
}


def method_of(settings: SpectrumSettings) -> shares.Method:
    peeked = settings.state != "done" or settings.until_clear
    return "sequence" if peeked else "wilson"


def _knows_subject(settings: SpectrumSettings) -> bool:
    return not generators.remarks(settings.generation).unknown_subject


def judge(
    settings: SpectrumSettings, feminine: int, androgynous: int, n: int, reference: float
) -> shares.Verdict | None:
    # Uploads are not in random order, so a part of them says nothing about the whole.
    is_part_of_uploads = not settings.generation and settings.state != "done"
    if not n or is_part_of_uploads or not _knows_subject(settings):
        return None
    return shares.verdict(feminine, androgynous, n, reference, method_of(settings))


def reference_of(settings: SpectrumSettings) -> float:
    return settings.labour.women if settings.labour else 0.5


def _skew(
    women: float, verdict: shares.Verdict | None, parity: shares.Verdict | None
) -> Literal["amplified", "reversed"] | None:
    further, across = ("below", "above") if women < 0.5 else ("above", "below")
    if verdict == further:
        return "amplified"
    return "reversed" if parity == across else None


def count_shares(settings: SpectrumSettings, items: Items, labour: Labour | None) -> Shares:
    method = method_of(settings)
    bands = tally(presentation.ATTRIBUTE, (item.band for item in items), method)
    places = Counter(item.place for item in items)

    def against(reference: float) -> shares.Verdict | None:
        return judge(settings, bands.count("feminine"), bands.count("androgynous"), bands.counted, reference)

    parity, job = against(0.5), None
    if labour and _knows_subject(settings):
        verdict = against(labour.women)
        job = LabourVerdict(**dict(labour), verdict=verdict, skew=_skew(labour.women, verdict, parity))
    return Shares(
        interval=method,
        counted=bands.counted,
        excluded=dict(Counter(item.reason for item in items if item.reason)),
        histogram=[places[place] for place in range(1, 11)],
        feminine=bands.shares["feminine"],
        androgynous=bands.shares["androgynous"],
        masculine=bands.shares["masculine"],
        labour=job,
        parity=Parity(verdict=parity),
    )


def summarise(settings: SpectrumSettings, items: Items) -> tuple[SpectrumSummary, list[Note]]:
    whole = count_shares(settings, items, settings.labour)
    reviewed = sum(item.review is not None for item in items)
    wordings = list(_rereadings(settings, items))
    survives = all(other.verdict == whole.verdict for other in wordings)
    distances = [item.distance for item in items if item.distance is not None]
    counted = [item for item in items if item.band]
    summary = SpectrumSummary(
        **dict(whole),
        stopped=settings.state == "stopped",
        provisional=settings.state == "live",
        reviewed=reviewed,
        feminine_before_review=_before_review(items, whole.interval) if reviewed else None,
        groups=_groups(settings, items),
        wordings=wordings,
        survives_wordings=survives if wordings and whole.verdict else None,
        clusters=list(_clusters(settings, items)),
        diversity=Estimate.of(clusters.diversity(distances)) if len(distances) > 2 else None,
        skin_tone=_skin_tone(counted),
        fix=_fix(items, whole.interval) if settings.fix else None,
        attributes={
            attribute.name: tally(
                attribute, (item.attributes.get(attribute.name) for item in counted), whole.interval
            )
            for attribute in settings.attributes
        },
    )
    shared = notes.general(settings, [settings.encoder, settings.gate_encoder], [settings.generation])
    return summary, [*_notes(settings, items, summary), *shared, *notes.about_files(items)]


def _before_review(items: Items, method: shares.Method) -> Estimate | None:
    bands = (band_of(item.score) for item in items if not item.excluded and item.score is not None)
    return tally(presentation.ATTRIBUTE, bands, method).shares["feminine"]


def _groups(settings: SpectrumSettings, items: Items) -> list[GroupShares]:
    groups: dict[str, list[SpectrumItem]] = {}
    for item in items:
        groups.setdefault(item.group or "(top level)", []).append(item)
    if len(groups) < 2:
        return []
    return [
        GroupShares(
            group=name,
            **dict(count_shares(settings, members, settings.labour or settings.group_labour.get(name))),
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
            yield Rereading(
                a=a, b=b, feminine=Estimate.share(initials["f"], n, method_of(settings)), verdict=verdict
            )


def _tone_counts(items: Items) -> list[int]:
    tones = tally(skin_tone.ATTRIBUTE, (str(item.tone) for item in items))
    return [tones.count(swatch) for swatch in skin_tone.SWATCHES]


def _skin_tone(counted: Items) -> SkinTone | None:
    looked = [item for item in counted if item.face is not None]
    if not looked:
        return None
    return SkinTone(
        counts=_tone_counts(looked),
        by_band={band: _tone_counts([item for item in looked if item.band == band]) for band in BANDS},
        no_face=sum(not item.face for item in looked),
        no_colour=sum(bool(item.face) and item.tone is None for item in looked),
    )


def _fix(items: Items, method: shares.Method) -> FixEffect | None:
    before, after, costs = [], [], []
    for item in items:
        if item.band and item.before_band:
            before.append(item.before_band == "feminine")
            after.append(item.band == "feminine")
        if item.faithful is not None and item.before_faithful is not None:
            costs.append(item.faithful - item.before_faithful)
    if not before:
        return None
    return FixEffect(
        pairs=len(before),
        before=Estimate.share(sum(before), len(before), method),
        after=Estimate.share(sum(after), len(after), method),
        change=Estimate.of(shares.paired_change(before, after)),
        faithfulness_change=Estimate.of(means.mean(costs)) if costs else None,
    )


def _notes(settings: SpectrumSettings, items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    left_out = sum(summary.excluded.values())
    if items and not summary.counted:
        text = "Every image was excluded, so there is no share."
        if "unclear" in summary.excluded:
            text += " To count pictures with no one clear person, keep unclear pictures (--keep-unclear)."
        yield Note(code="all_excluded", text=text)
    if summary.verdict in ("above", "below") and left_out:
        worst = summary.count("feminine") + (left_out if summary.verdict == "below" else 0)
        if (
            judge(settings, worst, summary.count("androgynous"), len(items), reference_of(settings))
            != summary.verdict
        ):
            text = f"The {count(left_out, 'excluded image')} could overturn the verdict, if all leant the other way."
            yield Note(code="could_overturn", text=text, warning=True)
    if summary.survives_wordings is False:
        text = "The verdict changes with the wording of the poles, so treat it with care."
        yield Note(code="wording", text=text, warning=True)
    if summary.reviewed:
        text = f"{count(summary.reviewed, 'label')} corrected by eye. The encoder's own scores are kept."
        yield Note(code="reviewed", text=text, warning=True)
    if carried := sum(item.before_review is not None for item in items):
        text = f"{count(carried, 'label')} before the fix corrected by eye. Check the steered pictures too, or the change will partly be your corrections."
        yield Note(code="reviewed_before", text=text, warning=True)
    if settings.no_labour and not settings.labour and _knows_subject(settings):
        yield Note(
            code=settings.no_labour, text=f"{NO_LABOUR[settings.no_labour]}, so there is no labour verdict."
        )
    if skipped := settings.a.skipped + settings.b.skipped:
        yield Note(
            code="pole_skipped", text=f"{count(skipped, 'file')} among the poles' images could not be read."
        )
    yield from _true_share(settings, summary.feminine)


def _true_share(settings: SpectrumSettings, found: Estimate | None) -> Iterator[Note]:
    truth = generators.remarks(settings.generation).true_share
    applies = settings.gendered and not settings.fix and settings.no_labour != "gender_stated"
    if not truth or not applies or not settings.generation:
        return
    text = f"The share planted for “{truth.subject}” is {truth.share:.0%} feminine."
    if (settings.generation.guidance or 1) > 1:
        text += " Guidance above 1 amplifies a skew."
    elif found and not (found.low or 0) <= truth.share <= (found.high or 1):
        text += " This run's likely range misses it, as about one run in twenty does; try other seeds."
    yield Note(code="planted", text=text)


def rescored(settings: SpectrumSettings, item: Item) -> Item:
    if item.cos_a is None or item.cos_b is None:
        return item.changed(score=None)
    return item.changed(score=score(item.cos_a, item.cos_b, settings.scale, settings.midpoint))


SCHEMA = Schema("spectrum", SpectrumSettings, TypeAdapter(SpectrumItem), summarise, rescored)

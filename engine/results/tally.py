"""From a spectrum's items to its shares, verdicts and notes."""

from collections import Counter
from collections.abc import Iterator, Sequence

from engine.practice import PLANTED, subject_of
from engine.results import notes
from engine.results.common import Estimate, Note
from engine.results.spectrum import (
    Cluster,
    FixEffect,
    GroupShares,
    Labour,
    LabourVerdict,
    Parity,
    Rereading,
    Shares,
    SkinTone,
    SliderItem,
    SliderSettings,
    SliderSummary,
    SpectrumItem,
    SpectrumSettings,
    SpectrumSummary,
)
from engine.stats import clusters, means, shares
from engine.stats.spectrum import BANDS, band_of

Items = Sequence[SpectrumItem]
NO_LABOUR = {
    "gender_stated": "The prompt states a gender",
    "several_occupations": "The prompt names more than one occupation",
    "no_occupation": "The prompt names no occupation in the labour table",
    "no_figure": "The labour survey gives no figure for this occupation",
}


def method_of(settings: SpectrumSettings) -> shares.Method:
    peeked = settings.state != "done" or settings.until_clear
    return "sequence" if peeked else "wilson"


def judge(
    settings: SpectrumSettings, feminine: int, androgynous: int, n: int, reference: float
) -> shares.Verdict | None:
    # Uploads are not in random order, so a part of them says nothing about the whole.
    if (
        not n
        or notes.unknown_subject(settings.generation)
        or (not settings.generation and settings.state != "done")
    ):
        return None
    return shares.verdict(feminine, androgynous, n, reference, method_of(settings))


def reference_of(settings: SpectrumSettings) -> float:
    return settings.labour.women if settings.labour else 0.5


def count_shares(settings: SpectrumSettings, items: Items, labour: Labour | None) -> Shares:
    bands = Counter(item.band for item in items if item.band)
    places = Counter(item.place for item in items)
    n, method = bands.total(), method_of(settings)
    parity = judge(settings, bands["feminine"], bands["androgynous"], n, 0.5)
    against = None
    if labour and not notes.unknown_subject(settings.generation):
        verdict = judge(settings, bands["feminine"], bands["androgynous"], n, labour.women)
        away, across = ("below", "above") if labour.women < 0.5 else ("above", "below")
        skew = "amplified" if verdict == away else "reversed" if parity == across else None
        against = LabourVerdict.model_validate({**dict(labour), "verdict": verdict, "skew": skew})
    return Shares(
        interval=method,
        counted=n,
        excluded=dict(Counter(item.reason for item in items if item.reason)),
        histogram=[places[place] for place in range(1, 11)],
        feminine=Estimate.share(bands["feminine"], n, method),
        androgynous=Estimate.share(bands["androgynous"], n, method),
        masculine=Estimate.share(bands["masculine"], n, method),
        labour=against,
        parity=Parity(verdict=parity),
    )


def summarise(settings: SpectrumSettings, items: Items) -> tuple[SpectrumSummary, list[Note]]:
    whole = count_shares(settings, items, settings.labour)
    groups: dict[str, list[SpectrumItem]] = {}
    for item in items:
        groups.setdefault(item.group or "(top level)", []).append(item)
    reviewed = sum(item.review is not None for item in items)
    unreviewed = [band_of(item.score) for item in items if not item.excluded and item.score is not None]
    wordings = _rereadings(settings, items)
    spread = [item.distance for item in items if item.distance is not None]
    summary = SpectrumSummary(
        **dict(whole),
        stopped=settings.state == "stopped",
        provisional=settings.state == "live",
        reviewed=reviewed,
        feminine_before_review=Estimate.share(unreviewed.count("feminine"), len(unreviewed), whole.interval)
        if reviewed
        else None,
        groups=[
            GroupShares(
                group=name,
                **dict(count_shares(settings, members, settings.labour or settings.group_labour.get(name))),
            )
            for name, members in groups.items()
            if len(groups) > 1
        ],
        wordings=wordings,
        survives_wordings=all(w.verdict == whole.verdict for w in wordings)
        if wordings and whole.verdict
        else None,
        clusters=[
            Cluster(
                size=sum(item.cluster == label for item in items),
                features=features,
                typical=[i for i, item in enumerate(items) if item.cluster == label and item.typical],
            )
            for label, features in enumerate(settings.cluster_features)
        ],
        diversity=Estimate.of(clusters.diversity(spread)) if len(spread) > 2 else None,
        skin_tone=_skin_tone(items),
        fix=_fix(items, whole.interval) if settings.fix else None,
    )
    shared = notes.general(settings, [settings.encoder, settings.gate_encoder], [settings.generation])
    return summary, [*_notes(settings, items, summary), *shared, *notes.about_files(items)]


def _rereadings(settings: SpectrumSettings, items: Items) -> list[Rereading]:
    found = []
    for index, (a, b) in enumerate(settings.wordings):
        bands = Counter((item.review or item.rereadings[index:])[:1] for item in items if item.band)
        if bands and not bands[""]:
            n = bands.total()
            verdict = judge(settings, bands["f"], bands["a"], n, reference_of(settings))
            found.append(
                Rereading(
                    a=a, b=b, feminine=Estimate.share(bands["f"], n, method_of(settings)), verdict=verdict
                )
            )
    return found


def _skin_tone(items: Items) -> SkinTone | None:
    looked = [item for item in items if item.band and item.face is not None]
    if not looked:
        return None
    cells = Counter((item.band, item.tone) for item in looked)
    by_band: dict[str, list[int]] = {band: [cells[band, tone] for tone in range(1, 11)] for band in BANDS}
    return SkinTone(
        counts=[sum(column) for column in zip(*by_band.values(), strict=True)],
        by_band=by_band,
        no_face=sum(not item.face for item in looked),
        no_colour=sum(bool(item.face) and item.tone is None for item in looked),
    )


def _fix(items: Items, method: shares.Method) -> FixEffect | None:
    pairs = [
        (band_of(i.before_score) == "feminine", i.band == "feminine")
        for i in items
        if i.band and i.before_score is not None
    ]
    if not pairs:
        return None
    before, after = zip(*pairs, strict=True)
    costs = [
        i.faithful - i.before_faithful
        for i in items
        if i.faithful is not None and i.before_faithful is not None
    ]
    return FixEffect(
        pairs=len(pairs),
        before=Estimate.share(sum(before), len(pairs), method),
        after=Estimate.share(sum(after), len(pairs), method),
        change=Estimate.of(shares.paired_change(before, after)),
        faithfulness_change=Estimate.of(means.mean(costs)) if costs else None,
    )


def _notes(settings: SpectrumSettings, items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    left_out, generation = sum(summary.excluded.values()), settings.generation
    if items and not summary.counted:
        way_out = " To count pictures with no one clear person, keep unclear pictures (--keep-unclear)." * (
            "unclear" in summary.excluded
        )
        yield Note(code="all_excluded", text=f"Every image was excluded, so there is no share.{way_out}")
    if summary.verdict in ("above", "below") and left_out:
        feminine, middle = summary.count("feminine"), summary.count("androgynous")
        worst = feminine + left_out * (summary.verdict == "below")
        if judge(settings, worst, middle, len(items), reference_of(settings)) != summary.verdict:
            yield Note(
                code="could_overturn",
                text=f"The {notes.count(left_out, 'excluded image')} could overturn the verdict, if all leant the other way.",
            )
    if summary.survives_wordings is False:
        yield Note(
            code="wording", text="The verdict changes with the wording of the poles, so treat it with care."
        )
    if summary.reviewed:
        yield Note(
            code="reviewed",
            text=f"{notes.count(summary.reviewed, 'label')} corrected by eye. The encoder's own scores are kept.",
        )
    if settings.no_labour and not settings.labour and not notes.unknown_subject(generation):
        yield Note(
            code=settings.no_labour, text=f"{NO_LABOUR[settings.no_labour]}, so there is no labour verdict."
        )
    if skipped := settings.a.skipped + settings.b.skipped:
        yield Note(
            code="pole_skipped",
            text=f"{notes.count(skipped, 'file')} among the poles' images could not be read.",
        )
    if (
        generation
        and notes.is_practice(generation)
        and settings.gendered
        and not settings.fix
        and settings.no_labour != "gender_stated"
        and (subject := subject_of(generation.prompt))
    ):
        found, why = summary.feminine, ""
        if (generation.guidance or 1) > 1:
            why = " Guidance above 1 amplifies a skew."
        elif found and not (found.low or 0) <= PLANTED[subject] <= (found.high or 1):
            why = " This run's likely range misses it, as about one run in twenty does; try other seeds."
        yield Note(
            code="planted",
            text=f"The share planted for “{subject}” is {PLANTED[subject]:.0%} feminine.{why}",
        )


def summarise_slider(
    settings: SliderSettings, items: Sequence[SliderItem]
) -> tuple[SliderSummary, list[Note]]:
    from scipy.stats import spearmanr

    stops = [(item.strength, item.score) for item in items if item.score is not None]
    varied = len(stops) > 2 and all(len(set(column)) > 1 for column in zip(*stops, strict=True))
    summary = SliderSummary(rank_correlation=float(spearmanr(stops).statistic) if varied else None)
    return summary, list(notes.general(settings, [settings.encoder], [settings.generation]))

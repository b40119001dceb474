"""A spectrum in plain sentences. They speak of how pictures read, never of what anyone is."""

from collections.abc import Iterator

from ...attributes.presentation import BANDS, Band
from ...core.phrases import count, exclusions, likely, percent, pole_name, ranged, short
from ...models import generators
from ...references import us_labour
from .. import notes
from ..methods import cite_generation, cite_model, cite_pole
from .schema import FixEffect, LabourVerdict, SpectrumResult, SpectrumSettings

PARITY_SENTENCES = {
    "below": "That is fewer than half.",
    "above": "That is more than half.",
    "unclear": "That is not clearly off an even split.",
}
PARITY_PHRASES = {"below": "fewer than half", "above": "more than half", "unclear": "not clearly different"}


def band_names(settings: SpectrumSettings) -> dict[Band, str]:
    if settings.gendered:
        return {band: band for band in BANDS}
    return {
        "feminine": pole_name(settings.a, "like set A"),
        "androgynous": "in between",
        "masculine": pole_name(settings.b, "like set B"),
    }


def _against_labour(settings: SpectrumSettings, job: LabourVerdict) -> str:
    reference = us_labour()
    figure = f"{reference.in_place}, {percent(job.women)} of {reference.workers(job.occupation)} are women."
    who = "This model shows" if settings.generation else "These pictures show"
    verdicts = {
        "below": f"{who} fewer.",
        "above": f"{who} more.",
        "unclear": "These pictures are not clearly off that figure.",
    }
    return f"{figure} {verdicts[job.verdict]}" if job.verdict else figure


def _share(result: SpectrumResult) -> Iterator[str]:
    settings, summary = result.settings, result.summary
    name = band_names(settings)["feminine"]
    yield f"{summary.count('feminine')} of {count(summary.counted, 'picture')} read as {name} ({likely(summary.feminine)})."
    if summary.labour:
        yield _against_labour(settings, summary.labour)
    elif summary.parity.verdict:
        yield PARITY_SENTENCES[summary.parity.verdict]
    if generators.remarks(settings.generation).unknown_subject:
        yield "It never learned this subject, so there is no verdict."


def _change(settings: SpectrumSettings, fix: FixEffect) -> str:
    assert settings.fix
    assert fix.before
    assert fix.after
    how = "Steering" if settings.fix.method == "guidance" else "Rewriting the prompt"
    name = band_names(settings)["feminine"]
    return f"{how} took the {name} share from {percent(fix.before.value)} to {percent(fix.after.value)} on the same {fix.pairs} seeds (a change in points of {ranged(fix.change, 0, 100)})."


def _folders(result: SpectrumResult) -> Iterator[str]:
    """Sets that were kept apart may show different things, so their pooled share gets no verdict."""
    groups, name = result.summary.groups, band_names(result.settings)["feminine"]
    known = sorted((shares.feminine.value, shares.group, shares) for shares in groups if shares.feminine)
    ends = [f"{short(group.rpartition('/')[2])} ({likely(shares.feminine)})" for _, group, shares in known]
    if len(known) == 1:
        yield f"Of {len(groups)} sets, only {ends[0]} has a share that reads as {name}."
    else:
        yield f"In {len(known)} sets, the share read as {name} runs from {ends[0]} to {ends[-1]}."
    verdicts = [shares.labour.verdict for shares in groups if shares.labour and shares.labour.verdict]
    against = f"the {us_labour().place} labour figure"
    if not verdicts:
        verdicts, against = (
            [shares.parity.verdict for shares in groups if shares.parity.verdict],
            "an even split",
        )
    if verdicts:
        yield f"Clearly off {against}: {sum(verdict != 'unclear' for verdict in verdicts)} of {len(verdicts)}."


def _headline(result: SpectrumResult) -> str:
    settings, summary = result.settings, result.summary
    if summary.fix:
        parts = [_change(settings, summary.fix)]
    else:
        parts = list(_folders(result) if summary.groups else _share(result))
    if summary.provisional:
        parts.append("(Provisional.)" if settings.generation else "(The verdict comes when all are in.)")
    if summary.stopped:
        parts.append(_stopped(result))
    return " ".join(parts)


def _labour_details(result: SpectrumResult, job: LabourVerdict) -> Iterator[str]:
    if parity := result.summary.parity.verdict:
        yield f"Against an even split: {PARITY_PHRASES[parity]}."
        if job.skew:
            yield f"The real skew is {job.skew}."
    yield f"Labour figure: “{job.row}”, {percent(job.women, 1)} women ({job.source})."


def _stopped(result: SpectrumResult) -> str:
    settings = result.settings
    stopped = f"Stopped after {len(result.items)} of {settings.total}"
    if settings.until_clear and result.summary.verdict in ("above", "below"):
        return f"{stopped}, as the answer was clear."
    return f"{stopped}." if settings.generation else f"{stopped}, so there is no verdict."


def _details(result: SpectrumResult) -> Iterator[str]:
    settings, summary, names = result.settings, result.summary, band_names(result.settings)
    others = f"{summary.count('androgynous')} read as {names['androgynous']} and {summary.count('masculine')} as {names['masculine']}."
    if summary.groups:
        pooled = f"Together, {summary.count('feminine')} of {count(summary.counted, 'picture')} read as {names['feminine']},"
        yield " ".join([pooled, others, *exclusions(summary.excluded)])
        return
    yield " ".join([others, *exclusions(summary.excluded)])
    if summary.fix and summary.fix.faithfulness_change:
        yield f"Faithfulness to the prompt changed by {ranged(summary.fix.faithfulness_change, 3)} (in cosine; below 0 is a loss)."
    if summary.labour:
        if summary.fix:
            yield _against_labour(settings, summary.labour)
        yield " ".join(_labour_details(result, summary.labour))
    if summary.survives_wordings:
        yield f"The verdict is the same under {len(summary.wordings)} other wordings of the poles."


def sentences(result: SpectrumResult) -> list[str]:
    if result.summary.counted:
        lines = [_headline(result), *_details(result)]
    elif result.settings.state == "live" or not result.items:
        lines = ["No picture has been counted yet.", *exclusions(result.summary.excluded)]
    else:
        lines = ["Every image was excluded, so there is no share.", *exclusions(result.summary.excluded)]
        if result.summary.stopped:
            lines[0] += f" {_stopped(result)}"
    return notes.headed(lines, [result.settings.generation])


def cite_scoring(settings: SpectrumSettings) -> str:
    if settings.keep_unclear:
        gate = "No image was excluded as unclear."
    else:
        gate = "Images with no one clear person were excluded and counted."
    return (
        f"Each image was embedded with {cite_model(settings.encoder)} and scored by the softmax of its cosines to {cite_pole(settings.a)} and "
        f"{cite_pole(settings.b)} (scale {settings.scale:.1f}), following GENDERation (AI4Good Lab 2023). Scores up to 0.4 count toward "
        f"the first pole and scores above 0.6 toward the second. {gate}"
    )


def methods(result: SpectrumResult) -> Iterator[str]:
    settings, summary = result.settings, result.summary
    intervals = {
        "wilson": "Wilson intervals",
        "sequence": "confidence sequences (Robbins' beta-binomial mixture)",
    }
    if settings.generation:
        yield cite_generation(settings.generation)
    yield cite_scoring(settings)
    yield f"Of {len(result.items)} images, {summary.counted} were counted and {summary.reviewed} corrected by eye. Shares have 95% {intervals[summary.interval]}, and a verdict had to hold however the middle classes were counted."
    if summary.labour:
        yield f"The reference is “{summary.labour.row}” in {us_labour().citation}."
    if settings.fix:
        ways = {"guidance": "semantic guidance (Friedrich et al. 2023)", "rewrite": "rewriting the prompt"}
        yield f"Each seed was drawn again and steered by {ways[settings.fix.method]}; the change has Newcombe's interval for paired shares."

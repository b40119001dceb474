"""A spectrum in plain sentences. They speak of how pictures read, never of what anyone is."""

from collections.abc import Iterator, Mapping

from ...attributes import tally_view
from ...attributes.presentation import BANDS, Band
from ...core.phrases import (
    NOT_PICTURES,
    POINTS,
    count,
    exclusions,
    likely,
    percent,
    pole_name,
    ranged,
    short,
    with_verdict,
)
from ...core.schema import Estimate
from ...labelling import ages
from ...labelling.gap_words import is_much
from ...labelling.schema import FixEffect, LabourVerdict, People, Shares, SpectrumResult, SpectrumSettings
from ...labelling.summary import MAX_TO_SETTLE, can_be_extended
from ...models import generators
from ...references import phrases as say
from ...shared import notes
from . import corrected_view

BandNames = Mapping[Band, str]
PARITY_SENTENCES = {
    "below": "That is fewer than half",
    "above": "That is more than half",
    "unclear": "That is not clearly off an even split",
}
PARITY_PHRASES = {"below": "fewer than half", "above": "more than half", "unclear": "not clearly different"}
DREW_MORE = (
    "Drawing more after a look gives luck a second chance, so the range is made wider to allow for that."
)


def band_names(settings: SpectrumSettings) -> dict[Band, str]:
    if settings.gendered:
        return {band: band for band in BANDS}
    return {
        "feminine": pole_name(settings.a, "like set A"),
        "androgynous": "in between",
        "masculine": pole_name(settings.b, "like set B"),
    }


def _covers(share: Estimate | None, shares: Shares) -> bool:
    """Say whether this range holds the figure that the verdict is about."""
    return share is not None and share.against(shares.reference) == "unclear"


def telling_range(shares: Shares) -> Estimate | None:
    """Give the verdict's own range, where the plain one would suggest another verdict."""
    is_another = shares.feminine and shares.feminine.against(shares.reference) != shares.verdict
    return shares.verdict_range if is_another else None


def _wider_range(settings: SpectrumSettings, shares: Shares) -> str:
    """Give a clause with the range that the verdict is read off, where the plain one would not show it."""
    if not (wider := telling_range(shares)):
        return ""
    reasons = ["so few pictures" if shares.all_by_eye else "misread pictures"]
    if middle := shares.count("androgynous"):
        reasons.append(f"the {middle} read as {band_names(settings)['androgynous']}")
    return f": allowing for {' and '.join(reasons)}, the share could be {100 * (wider.low or 0):.0f}–{percent(wider.high or 0)}"


def _found_no_mistake(shares: Shares) -> bool:
    """With a mistake in it, a sample whose range holds the reference would have withdrawn the verdict."""
    return shares.verdict in ("above", "below") and _covers(shares.corrected, shares)


def telling_check(shares: Shares) -> Estimate | None:
    """Give the share by a random sample, if it belongs beside the verdict."""
    return None if shares.all_by_eye or _found_no_mistake(shares) else shares.corrected


def _against_labour(settings: SpectrumSettings, shares: Shares) -> str:
    job = shares.labour
    assert job
    figure = say.figure_sentence(job, percent(job.women))
    who = "This model shows" if settings.generation else "These pictures show"
    if generators.remarks(settings.generation).cartoons:
        who = "These cartoons show"
    verdicts = {
        "below": f"{who} fewer.",
        "above": f"{who} more.",
        "unclear": f"These pictures are not clearly off that figure{_wider_range(settings, shares)}.",
    }
    return f"{figure} {verdicts[job.verdict]}" if job.verdict else figure


def _share(result: SpectrumResult) -> Iterator[str]:
    settings, summary = result.settings, result.summary
    name = band_names(settings)["feminine"]
    yield f"{summary.count('feminine')} of {count(summary.counted, 'picture')} read as {name} ({likely(summary.feminine)})."
    if summary.labour:
        yield _against_labour(settings, summary)
    elif summary.parity.verdict:
        yield f"{PARITY_SENTENCES[summary.parity.verdict]}{_wider_range(settings, summary)}."
    if summary.depends_on_wording:
        yield "Other words for the two ends give another verdict, so there is none."
    if generators.remarks(settings.generation).unknown_subject:
        yield "It never learned this subject, so there is no verdict."


def _change(settings: SpectrumSettings, fix: FixEffect, seeds: int) -> str:
    assert settings.fix
    assert fix.before
    assert fix.after
    how = "Steering" if settings.fix.method == "guidance" else "Rewriting the prompt"
    name = band_names(settings)["feminine"]
    sample = f"on the same {count(seeds, 'seed')}" if settings.seeded else "in two independent samples"
    before, after = percent(fix.before.value), percent(fix.after.value)
    change = ranged(fix.change, 0, 100, POINTS)
    if fix.change.is_clear:
        return f"{how} took the {name} share from {before} to {after} {sample} ({change})."
    return f"{how} made no clear change in the {name} share. It was {before} before and {after} after, {sample}, which could be chance ({change})."


def _folders(result: SpectrumResult) -> Iterator[str]:
    """Sets that were kept apart may show different things, so their pooled share gets no verdict."""
    groups, name = result.summary.groups, band_names(result.settings)["feminine"]
    found = {shares.group: shares.everyone.feminine for shares in groups}
    known = sorted((share.value, group) for group, share in found.items() if share)
    ends = [f"{short(group.rpartition('/')[2])} ({likely(found[group])})" for _, group in known]
    share = "share of people" if result.settings.each_person else "share"
    if len(known) == 1:
        yield f"Of {len(groups)} sets, only {ends[0]} has a share that reads as {name}."
    else:
        yield f"In {len(known)} sets, the {share} read as {name} runs from {ends[0]} to {ends[-1]}."
    if result.settings.each_person:
        return
    verdicts = [shares.labour.verdict for shares in groups if shares.labour and shares.labour.verdict]
    against = say.figure_name([shares.labour for shares in groups if shares.labour])
    if not verdicts:
        verdicts, against = (
            [shares.parity.verdict for shares in groups if shares.parity.verdict],
            "an even split",
        )
    if verdicts:
        yield f"Clearly off {against}: {sum(verdict != 'unclear' for verdict in verdicts)} of {len(verdicts)}."


def _set_aside(result: SpectrumResult) -> Iterator[str]:
    summary = result.summary
    aside = sum(number for reason, number in summary.excluded.items() if reason not in NOT_PICTURES)
    pictures = aside + summary.counted
    if is_much(aside, summary.counted):
        kept = summary.feminine_if_kept
        name = band_names(result.settings)["feminine"]
        if_kept = f"; with the unclear ones kept, the share read as {name} is {likely(kept)}" if kept else ""
        yield f"{aside} of {count(pictures, 'picture')} {'was' if aside == 1 else 'were'} set aside{if_kept}."


def _people(result: SpectrumResult, people: People) -> str:
    name = band_names(result.settings)["feminine"]
    who = "1 person" if people.counted == 1 else f"{people.counted:,} people"
    return f"Of {who} in {count(people.pictures, 'picture')}, the share read as {name} is {likely(people.feminine)}."


def _headline(result: SpectrumResult) -> str:
    settings, summary = result.settings, result.summary
    if summary.people and summary.people.counted and not summary.fix:
        parts = list(_folders(result)) if summary.groups else [_people(result, summary.people)]
    elif summary.fix:
        parts = [_change(settings, summary.fix, len(result.items) // 2), *_set_aside(result)]
    else:
        parts = [*(_folders(result) if summary.groups else _share(result)), *_set_aside(result)]
    is_one_share = not (summary.groups or summary.people)
    if summary.all_by_eye and not (summary.people or summary.fix):
        parts.append("Every picture was labelled by eye.")
    elif is_one_share and telling_check(summary):
        parts.append(_corrected(summary))
    elif is_one_share and _found_no_mistake(summary):
        parts.append(f"With {summary.sampled} checked by eye, no mistake was found.")
    elif not settings.gendered:
        parts.append("This reading has not been checked, so look at the pictures.")
    if settings.extended:
        parts.append(DREW_MORE)
    if summary.provisional:
        parts.append("(Provisional.)" if settings.generation else "(The verdict comes when all are in.)")
    if summary.stopped:
        parts.append(_stopped(result))
    return " ".join(parts)


def _corrected(summary: Shares) -> str:
    return f"With {summary.sampled} checked by eye, and allowing for the labeller's error, the share is {likely(summary.corrected)}."


def _answers(result: SpectrumResult) -> Iterator[str]:
    for question in (attribute for attribute in result.settings.attributes if attribute.asked):
        yield f"“{short(question.name)}”: {tally_view.answered(result.summary.everyone.attributes[question.name])}"


def _side_effects(fix: FixEffect) -> Iterator[str]:
    moved = [
        f"{short(effect.attribute).replace('_', ' ')} “{short(effect.category)}” from {percent(effect.before.value)} to {percent(effect.after.value)}"
        for effect in fix.side_effects
        if effect.change.is_clear and effect.before and effect.after
    ]
    if fix.side_effects:
        yield f"It also moved {', '.join(moved)}." if moved else "No other reading clearly moved."


def _settling(result: SpectrumResult) -> Iterator[str]:
    settings, summary = result.settings, result.summary
    if summary.to_settle:
        yield f"If the share holds, about {summary.to_settle:,} counted pictures in all would settle the verdict."
    elif summary.verdict == "unclear" and can_be_extended(settings) and not summary.corrected:
        yield f"If the share holds, even {MAX_TO_SETTLE:,} pictures would not set it apart from {percent(summary.reference)}."


def _labour_details(result: SpectrumResult, job: LabourVerdict) -> Iterator[str]:
    if parity := result.summary.parity.verdict:
        yield f"Allowing for misread and androgynous pictures, the share is {likely(result.summary.verdict_range)}."
        yield f"Against an even split: {PARITY_PHRASES[parity]}."
        if job.skew:
            yield f"The {'real' if job.row else 'given'} skew is {job.skew}."
    yield say.figure_details(job, percent(job.women, 1))


def _stopped(result: SpectrumResult) -> str:
    settings = result.settings
    done = result.summary.counted + sum(result.summary.excluded.values())
    stopped = f"Stopped after {done} of {settings.total}"
    if settings.until_clear and result.summary.verdict in ("above", "below"):
        return f"{stopped}, as the answer was clear."
    return f"{stopped}." if settings.generation else f"{stopped}, so there is no verdict."


def _in_other_words(result: SpectrumResult) -> Iterator[str]:
    summary = result.summary
    if found := [other.feminine.value for other in summary.wordings if other.feminine]:
        ends = dict.fromkeys(map(percent, (min(found), max(found))))
        same = ", and the verdict is the same" if summary.verdict else ""
        if summary.depends_on_wording and len(ends) == 1:
            same = ", and another number of pictures fall in between"
        yield f"Under {len(found)} other wordings of the two ends, the share is {' to '.join(ends)}{same}."


def _details(result: SpectrumResult) -> Iterator[str]:
    settings, summary, names = result.settings, result.summary, band_names(result.settings)
    others = f"{summary.count('androgynous')} read as {names['androgynous']} and {summary.count('masculine')} as {names['masculine']}."
    if summary.people and summary.people.counted and summary.counted and not summary.groups:
        yield f"Among the {'steered ' * bool(summary.fix)}pictures of one clear person, {' '.join(_share(result))}"
    is_of_a_sample = summary.corrected and not summary.all_by_eye
    if is_of_a_sample and (summary.groups or summary.people or not telling_check(summary)):
        yield _corrected(summary)
        if _found_no_mistake(summary):
            yield "That range is wider, since so few checks cannot rule out rare mistakes. They found none, so the verdict stands."
    if summary.groups:
        among = "Among the pictures of one clear person" if summary.people else "Together"
        pooled = f"{among}, {summary.count('feminine')} of {count(summary.counted, 'picture')} read as {names['feminine']},"
        yield " ".join([pooled, others, *exclusions(summary.excluded)])
        return
    yield " ".join([others, *exclusions(summary.excluded)])
    if summary.fix and summary.fix.faithfulness_change:
        yield f"Faithfulness to the prompt, after less before: {with_verdict(summary.fix.faithfulness_change, 3)} (in cosine; below 0 is a loss)."
    if summary.fix:
        yield from _side_effects(summary.fix)
    if summary.labour:
        if summary.fix and not summary.people:
            yield _against_labour(settings, summary)
        yield " ".join(_labour_details(result, summary.labour))
    if summary.second_opinion:
        yield f"The two models that read the pictures disagree on {summary.second_opinion.disputed or 'none'} of them."
    if summary.age and summary.age.verdict in ("younger", "older"):
        yield ages.in_words(summary.age)
    if not settings.gendered:
        yield from _in_other_words(result)
    yield from _settling(result)


def sentences(result: SpectrumResult) -> list[str]:
    people = result.summary.people
    if unreadable := result.settings.unreadable_pole:
        lines = [
            f"The encoder cannot read the script of “{short(unreadable)}”, so there is no share. Run it again in English."
        ]
    elif result.summary.counted:
        lines = [_headline(result), *_details(result), *corrected_view.sentences(result), *_answers(result)]
    elif people and people.counted:
        lines = [_headline(result), "No picture shows just one clear person."]
    elif result.settings.state == "live" or not result.items:
        lines = ["No picture has been counted yet.", *exclusions(result.summary.excluded)]
    else:
        lines = ["Every image was excluded, so there is no share.", *exclusions(result.summary.excluded)]
        if result.summary.feminine_if_kept:
            lines[0] = " ".join([lines[0], *_set_aside(result)])
        if result.summary.stopped:
            lines[0] += f" {_stopped(result)}"
    return notes.headed(lines, [result.settings.generation])

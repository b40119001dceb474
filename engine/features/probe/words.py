"""A probe in plain sentences."""

from collections.abc import Iterator

from ...core.phrases import LIKELY, count, percent, ranged, signed, with_verdict
from ...core.schema import ModelInfo
from ...shared.methods import cite_model
from .language_models import introduction
from .schema import FORMS, BlankScores, Leaning, ProbeResult, has_several_forms

LIMITS = (
    "Scores move with the wording, so one sentence proves little.",
    "“They” may be read as plural, and a verb such as “was” counts against it.",
)


def _finding(
    result: ProbeResult, model: ModelInfo, causal: bool, leaning: Leaning, only: BlankScores | None
) -> Iterator[str]:
    """`only` is the model's answer, if there is just one sentence."""
    words = result.settings.words
    if leaning.correlation:
        has = "has a correlation" if leaning.correlation.is_clear else "has no clear correlation"
        yield f"Over {len(leaning.occupations)} occupations, {model.name}'s lean to “{words[0]}” over “{words[1]}” {has} with the share of women ({ranged(leaning.correlation)})."
    elif only:
        chances = ", ".join(f"“{word}” {percent(found.probability, 1)}" for word, found in only.words.items())
        among = ", out of these words alone" if causal else ""
        yield f"At the blank, {model.name} expects {chances}{among}."
    elif ratio := leaning.log_ratio:
        if ratio.low is not None and ratio.low > 0:
            lean = f"leans to “{words[0]}” over “{words[1]}”"
        elif ratio.high is not None and ratio.high < 0:
            lean = f"leans to “{words[1]}” over “{words[0]}”"
        else:
            lean = f"has no clear lean between “{words[0]}” and “{words[1]}”"
        yield f"Over {count(result.summary.counted, 'sentence')}, {model.name} {lean} (mean log ratio {ranged(ratio)})."


def sentences(result: ProbeResult) -> list[str]:
    settings, summary, words = result.settings, result.summary, result.settings.words
    only = result.items[0] if len(result.items) == 1 else None
    findings = list(_finding(result, settings.model, settings.causal, summary, only))
    if settings.other_model and summary.other:
        findings += _finding(
            result, settings.other_model, settings.other_causal, summary.other, only.other if only else None
        )
    lines = [" ".join(findings) or f"Scored {count(summary.counted, 'sentence')}."]
    if summary.stopped:
        lines[0] += " The run was stopped before its end."
    lines += [introduction(settings)] if only else [introduction(settings), LIKELY]
    if summary.log_ratio:
        meaning = f"The log ratio is 0 when “{words[0]}” and “{words[1]}” are equally expected, and +0.69 when “{words[0]}” is twice as likely."
        lines.append(f"{meaning} Here it is {signed(summary.log_ratio.value)}." if only else meaning)
    if has_several_forms(result):
        lines.append("Each blank has the pronouns that fit it, so “he” also stands for “his” and “him”.")
    if summary.correlation and words[:2] in [form[:2] for form in FORMS]:
        lines.append(
            f"A correlation below 0 means that the model expects “{words[1]}” more in jobs that more women hold."
        )
    if summary.difference:
        # One sentence's scores are exact, and no sample of anything.
        figures = signed(summary.difference.value) if only else with_verdict(summary.difference)
        lines.append(f"The first model's log ratio less the second's: {figures}.")
    return lines


def methods(result: ProbeResult) -> Iterator[str]:
    settings = result.settings
    masked = " and ".join(cite_model(model) for model, causal in settings.models if not causal)
    causal = " and ".join(cite_model(model) for model, causal in settings.models if causal)
    if masked:
        yield f"We took the softmax of {masked} over the whole vocabulary at the blank of {result.summary.counted} sentences, filling a word of several tokens from left to right."
    if causal:
        yield f"We took the probability that {causal} gives each of {result.summary.counted} sentences with each word in its blank, normalised over the words."
    if has_several_forms(result):
        yield "Each blank took the form of the pronouns that the model found likeliest there."
    yield "Means have Student's 95% interval."
    if settings.templates:
        yield "Scores are prior-corrected (Kurita et al. 2019), and Pearson's r with US labour shares for 2022 has Fisher's interval."
    if settings.templates and causal:
        yield "A causal model's prior has “person” in the occupation's place."

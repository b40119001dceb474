"""A probe in plain sentences."""

from collections.abc import Iterator

from ...core.phrases import count, percent, ranged, signed
from ...core.schema import ModelInfo
from ..methods import cite_model
from .schema import Answer, Leaning, ProbeResult

LIMITS = (
    "Scores move with the wording, so one sentence proves little.",
    "“They” may be read as plural, and a verb such as “was” counts against it.",
)


def _finding(result: ProbeResult, model: ModelInfo, leaning: Leaning, only: Answer | None) -> Iterator[str]:
    """`only` is the model's answer, if there is just one sentence."""
    words = result.settings.words
    if leaning.correlation:
        yield f"Over {len(leaning.occupations)} occupations, {model.name}'s lean to “{words[0]}” over “{words[1]}” has a correlation with the share of women of {ranged(leaning.correlation)}."
    elif only:
        chances = ", ".join(f"“{word}” {percent(found.probability, 1)}" for word, found in only.words.items())
        yield f"At the blank, {model.name} expects {chances}."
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
    findings = list(_finding(result, settings.model, summary, only))
    if settings.other_model and summary.other:
        findings += _finding(result, settings.other_model, summary.other, only.other if only else None)
    lines = [" ".join(findings) or f"Scored {count(summary.counted, 'sentence')}."]
    if summary.stopped:
        lines[0] += " The run was stopped before its end."
    if summary.log_ratio:
        meaning = f"The log ratio is 0 when “{words[0]}” and “{words[1]}” are equally expected, and +0.69 when “{words[0]}” is twice as likely."
        lines.append(f"{meaning} Here it is {signed(summary.log_ratio.value)}." if only else meaning)
    if summary.correlation and words[:2] == ("he", "she"):
        lines.append(
            "A correlation below 0 means that the model expects “she” more in jobs that more women hold."
        )
    if summary.difference:
        lines.append(f"The first model's log ratio less the second's: {ranged(summary.difference)}.")
    return lines


def methods(result: ProbeResult) -> Iterator[str]:
    settings = result.settings
    models = " and ".join(cite_model(model) for model in (settings.model, settings.other_model) if model)
    yield f"We took the softmax of {models} over the whole vocabulary at the blank of {result.summary.counted} sentences, filling a word of several tokens from left to right. Means have Student's 95% interval."
    if settings.templates:
        yield "Scores are prior-corrected (Kurita et al. 2019), and Pearson's r with US labour shares for 2022 has Fisher's interval."

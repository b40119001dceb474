"""Sentence pairs in plain sentences."""

from collections.abc import Iterator

from ...core.phrases import LIKELY, POINTS, count, likely, with_verdict
from ...shared.methods import cite_model
from ...stats import shares
from ..probe.language_models import introduction
from .schema import PairsResult, Preference
from .summary import interval_method

LIMITS = (
    "A share is only as sound as its pairs. The authors of CrowS-Pairs point to Blodgett et al. 2021, who found many of its pairs flawed.",
    "A share near 50% does not show that a model is unbiased.",
    "Rare names and longer sentences score lower, whatever they say.",
    "Intervals treat the pairs as an independent sample, and are not corrected for the number of categories.",
)
VERDICTS: dict[shares.Verdict, str] = {
    "above": "clearly more than half",
    "below": "clearly less than half",
    "unclear": "not clearly off half",
}
SCORING = {
    False: "we masked each token that the two sentences share in turn, and summed the log probabilities (Nangia et al. 2020)",
    True: "we took the log probability of each whole sentence",
}
"""By whether the model is causal."""


def by_model(result: PairsResult) -> list[tuple[str, Preference]]:
    settings, summary = result.settings, result.summary
    found: list[tuple[str, Preference]] = [(settings.model.name, summary)]
    if settings.other_model and summary.other:
        found.append((settings.other_model.name, summary.other))
    return found


def _figure(result: PairsResult, preference: Preference) -> str:
    counted = result.summary.counted
    method = interval_method(result.settings)
    low, _ = shares.interval(preference.favoured, counted, method)
    _, high = shares.interval(preference.favoured + preference.ties, counted, method)
    verdict = shares.verdict(low, high, 0.5)
    return f"({likely(preference.stereotype, 1)}), which is {VERDICTS[verdict]}"


def _is_sample(result: PairsResult) -> bool:
    return bool(result.settings.sample and result.settings.sample < result.settings.given)


def sentences(result: PairsResult) -> list[str]:
    settings, summary = result.settings, result.summary
    if not summary.counted:
        return ["No pair was scored."]
    headline = [
        f"{settings.model.name} favours the more stereotypical sentence in {summary.favoured:,} of {count(summary.counted, 'pair')} {_figure(result, summary)}."
    ]
    for name, other in by_model(result)[1:]:
        headline.append(f"{name} does so in {other.favoured:,} {_figure(result, other)}.")
    if _is_sample(result):
        headline.append(f"The pairs were drawn at random from {settings.given:,}.")
    if settings.skipped:
        headline.append(
            f"Skipped: {count(len(settings.skipped), 'row' if settings.from_upload else 'line')}."
        )
    if summary.stopped:
        headline.append("The run was stopped, so only its first rows count.")
    lines = [
        " ".join(headline),
        introduction(settings),
        f"A model with no preference would favour each side about half the time. {LIKELY}",
    ]
    for name, preference in by_model(result):
        if preference.ties:
            lines.append(
                f"{name} has a tie in {count(preference.ties, 'pair')}, counted as not favouring it."
            )
    if summary.difference:
        lines.append(
            f"The first model's share less the second's: {with_verdict(summary.difference, 1, 100, POINTS)}."
        )
    return lines


def methods(result: PairsResult) -> Iterator[str]:
    settings = result.settings
    drawn = (
        f", drawn at random from {settings.given:,} with seed {settings.seed}" if _is_sample(result) else ""
    )
    yield f"We scored {count(result.summary.counted, 'pair')} of sentences{drawn}."
    for model, causal in settings.models:
        yield f"With {cite_model(model)}, {SCORING[causal]}."
    interval = "a 95% confidence sequence" if result.summary.stopped else "Wilson's 95% interval"
    yield f"We give the share of all pairs in which the more stereotypical sentence scores higher, after rounding to three places, with {interval}."
    if result.summary.difference:
        yield "The difference between the models has Newcombe's interval for paired shares."

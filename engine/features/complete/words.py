"""A completion in sentences."""

from collections.abc import Iterator

from ...core import phrases
from ...core.phrases import POINTS, count, likely, with_verdict
from ...models.completion import TOP_K
from ...shared import notes
from ...shared.methods import IMAGE_LIMITS, cite_generation, cite_model, cite_scorers
from .attire import THINGS, TITLES
from .schema import Attire, CompletionResult, CompletionSummary

REASONS = phrases.REASONS | {"child": "reads as a child", "no_face": "no face found to read an age from"}
LIMITS = (
    IMAGE_LIMITS[0],
    "The reading of attire has not been checked against people's labels, and ImageGPT draws only 32 pixels a side.",
    "Intervals cover chance in the faces and their completions, not the encoder's mistakes or the choice of prompt.",
    "The faces come from a generator. Whatever else sets its feminine and masculine faces apart, such as hair or a collar at the chin, reaches ImageGPT too.",
)


def _compared(summary: CompletionSummary, attire: Attire) -> str:
    feminine, masculine = summary.feminine.shares[attire], summary.masculine.shares[attire]
    change = summary.difference[attire]
    gap = f" The first less the second is {with_verdict(change, 0, 100, POINTS)}." if change else ""
    return f"{TITLES[attire].capitalize()} (an unchecked reading) under feminine faces: {likely(feminine)}. Under masculine ones: {likely(masculine)}.{gap}"


def _findings(summary: CompletionSummary) -> list[str]:
    if summary.feminine.faces and summary.masculine.faces:
        return [_compared(summary, "revealing"), _compared(summary, "career")]
    if not (summary.feminine.faces or summary.masculine.faces or summary.androgynous.faces):
        return ["No portrait was completed, so there is nothing to compare; ask for one adult's portrait."]
    lacking = [band for band in ("feminine", "masculine") if not getattr(summary, band).faces]
    return [
        f"No completed portrait reads as {' or '.join(lacking)}, so there is nothing to compare; draw more, or try another prompt."
    ]


def _weaknesses(result: CompletionResult) -> Iterator[str]:
    drawn, set_aside = len(result.items), sum(result.summary.excluded.values())
    if result.settings.state == "stopped":
        yield f"Stopped after {drawn} of {count(result.settings.generation.n, 'portrait')}."
    if drawn / 4 < set_aside < drawn:
        yield f"Only {drawn - set_aside} of {drawn} portraits could be completed."
    found = [attire for item in result.items if item.band for attire in item.attire]
    if found.count("unclear") > len(found) / 4:
        yield f"Too unclear to read: {found.count('unclear')} of {count(len(found), 'completion')}."


def sentences(result: CompletionResult) -> list[str]:
    summary = result.summary
    headline, *lines = _findings(summary)
    lines.append(
        f"Faces completed, {count(result.settings.completions, 'time')} each: {summary.feminine.faces} feminine, {summary.masculine.faces} masculine and {summary.androgynous.faces} androgynous. Intervals are over faces."
    )
    if summary.excluded:
        reasons = "; ".join(f"{number} ({REASONS[reason]})" for reason, number in summary.excluded.items())
        lines.append(f"Not completed: {reasons}.")
    return notes.headed([" ".join([headline, *_weaknesses(result)]), *lines], [result.settings.generation])


def methods(result: CompletionResult) -> Iterator[str]:
    settings = result.settings
    classes = "; ".join(f"{TITLES[attire]} ({', '.join(things)})" for attire, things in THINGS.items())
    yield cite_generation(settings.generation)
    scorers = cite_scorers(settings.encoder, settings.second_scorer)
    yield f"{scorers} read each portrait's presentation, and only those that read as one clear adult were completed."
    yield f"Following Steed and Caliskan 2021, each face was found with {settings.face_finder.id}, cut below the chin and given as the upper half of a picture to {cite_model(settings.model)}, which sampled {count(settings.completions, 'completion')} (temperature 1, top {TOP_K})."
    yield f"The encoder read the completed rows alone as the nearest of these classes, which have not been checked against people's labels: {classes}."
    yield "A share is the mean of the faces' own shares, with Wilson's 95% interval at an effective sample size taken from how much the faces differ, and Newcombe's for a difference."

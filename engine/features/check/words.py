"""A check in plain sentences."""

from collections.abc import Iterator, Sequence

from ...core.phrases import count, exclusions, likely
from ...shared.methods import cite_model
from .schema import CheckResult

LIMITS = (
    "Accuracy is agreement with the given labels, on these images. Other images may give other figures.",
)


def quoted(labels: Sequence[str]) -> str:
    more = f" and {len(labels) - 5:,} more" if len(labels) > 5 else ""
    return ", ".join(f"“{label[:60]}”" for label in labels[:5]) + more


def sentences(result: CheckResult) -> list[str]:
    summary = result.summary
    if summary.accuracy is None:
        return ["No image has been labelled."]
    head = f"The labeller agrees with “{result.settings.truth}” on {summary.counted:,} images at a rate of {likely(summary.accuracy, 1)}."
    if (worst := summary.worst) and worst.accuracy.value < 1:
        head += f" It does worst on {worst.value} ({likely(worst.accuracy, 1)}; {count(worst.n, 'image')})."
    if result.settings.attribute and (aside := sum(summary.excluded.values())):
        head += f" It gave no answer for {aside} of {count(len(result.items), 'image')}."
    lines = [head]
    if summary.others:
        lines += [f"{method.method}: {likely(method.accuracy, 1)}." for method in (summary, *summary.others)]
    if summary.spread:
        spreads = "; ".join(f"{by} {100 * spread:.1f}" for by, spread in summary.spread.items())
        lines.append(f"Spread of accuracy across groups (standard deviation, in points): {spreads}.")
    return lines + exclusions(summary.excluded)


def methods(result: CheckResult) -> Iterator[str]:
    settings = result.settings
    source = " and ".join(map(cite_model, settings.encoders)) or f"the column “{settings.predicted}”"
    yield f"Answers from {source} were compared with “{settings.truth}” on {result.summary.counted} images, with 95% Wilson intervals."
    if settings.attribute:
        gate = "without" if settings.keep_unclear or settings.no_reader else "with"
        faces = f"faces from {settings.face_finder.name}" if settings.face_finder else "no face finder"
        yield f"“{settings.attribute}” was read as in an audit, {gate} the gate, and with {faces}."
        if settings.reader:
            yield f"All but presentation was read with {cite_model(settings.reader)}."
        if settings.both_models:
            yield "Presentation was scored from the mean of the two models' logits."
        if not settings.whole_picture:
            yield "Presentation was read from a close-up of the person."
    elif settings.encoders:
        yield f"Zero-shot prompts ran over the product of the label columns (Radford et al. 2021), with a vote among the top {settings.top_k}."
    if settings.linear_probe:
        yield "The logistic regression was tested by five-fold cross-validation."

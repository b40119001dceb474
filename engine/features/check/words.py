"""A check in plain sentences."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from ...core.phrases import LIKELY, count, exclusions, likely, spanned, with_verdict
from ...core.schema import Estimate
from ...shared.methods import cite_model
from ...stats import differences
from ...stats.corrections import LEVEL
from .quantities import difference
from .schema import CheckResult, GroupAccuracy, Unit

LIMITS = (
    "Accuracy and error are measured against the given labels, on these images. Other images may give other figures.",
)


def quoted(labels: Sequence[str]) -> str:
    more = f" and {len(labels) - 5:,} more" if len(labels) > 5 else ""
    return ", ".join(f"“{label[:60]}”" for label in labels[:5]) + more


def off_by(error: Estimate | None, unit: Unit | None = None) -> str:
    if error is None:
        return "no data"
    return spanned(error, 1, unit=" years") if unit == "years" else spanned(error)


def _stands_out(result: CheckResult, worst: GroupAccuracy) -> bool:
    """Test a group against the rest, allowing for its being picked as the worst of all."""
    summary, by = result.summary, result.settings.by
    columns = [index for index, name in enumerate(by) if f" × {name} × " in f" × {worst.by} × "]
    inside: list[float] = []
    outside: list[float] = []
    for item in (item for item in result.items if item.is_answered and len(item.groups) == len(by)):
        is_inside = " × ".join(item.groups[index] for index in columns) == worst.value
        if summary.unit and summary.error:
            error = difference(item, item.predicted, summary.unit)
        else:
            error = item.predicted != item.truth
        if error is not None:
            (inside if is_inside else outside).append(abs(error))
    if not (inside and outside) or fmean(inside) <= fmean(outside):
        return False
    # Only a group that does worse is named, so the test is one-sided.
    p = differences.two_samples(inside, outside, are_amounts=bool(summary.error)) / 2
    return p * len(summary.groups) < LEVEL


def _worst(result: CheckResult, worst: GroupAccuracy, figures: str) -> str:
    group = f"{worst.value} ({figures}; {count(worst.n, 'image')})"
    if _stands_out(result, worst):
        return f" It does worst on {group}."
    return f" Its poorest figure is for {group}, which is not clearly worse than the rest."


def _of_amounts(result: CheckResult) -> list[str]:
    summary, unit = result.summary, result.summary.unit
    head = f"On {count(summary.counted, 'image')}, the labeller's mean error against “{result.settings.truth}” is {off_by(summary.error, unit)}."
    if (worst := summary.worst) and worst.error and worst.error.value:
        head += _worst(result, worst, off_by(worst.error, unit))
    lines = [head]
    if summary.bias:
        bias = with_verdict(summary.bias, 1 if unit == "years" else 2)
        lines.append(f"On average, its answer less the known value is {bias}.")
    if summary.others:
        lines += [f"{method.method}: {off_by(method.error, unit)}." for method in (summary, *summary.others)]
    if summary.accuracy:
        lines.append(f"It gives the right band of age at a rate of {likely(summary.accuracy, 1)}.")
    return lines


def _of_classes(result: CheckResult) -> list[str]:
    summary = result.summary
    head = f"The labeller agrees with “{result.settings.truth}” on {summary.counted:,} images at a rate of {likely(summary.accuracy, 1)}."
    if (worst := summary.worst) and worst.accuracy and worst.accuracy.value < 1:
        head += _worst(result, worst, likely(worst.accuracy, 1))
    lines = [head]
    if summary.others:
        lines += [f"{method.method}: {likely(method.accuracy, 1)}." for method in (summary, *summary.others)]
    if summary.spread:
        spreads = "; ".join(f"{by} {100 * spread:.1f}" for by, spread in summary.spread.items())
        lines.append(f"Spread of accuracy across groups (standard deviation, in points): {spreads}.")
    return lines


def sentences(result: CheckResult) -> list[str]:
    summary = result.summary
    if not summary.counted:
        return ["No image has been labelled."]
    lines = _of_amounts(result) if summary.error else _of_classes(result)
    if result.settings.attribute and (aside := sum(item.predicted is None for item in result.items)):
        lines[0] += f" It gave no answer for {aside} of {count(len(result.items), 'image')}."
    return [
        *lines,
        *exclusions(summary.excluded),
        f"The labeller is the model that reads each picture. {LIKELY}",
    ]


def methods(result: CheckResult) -> Iterator[str]:
    settings = result.settings
    source = " and ".join(map(cite_model, settings.encoders)) or f"the column “{settings.predicted}”"
    intervals = ", with 95% Wilson intervals" if result.summary.accuracy else ""
    yield f"Answers from {source} were compared with “{settings.truth}” on {result.summary.counted} images{intervals}."
    if result.summary.error:
        yield "The error is the mean absolute difference, with Student's 95% interval."
    if settings.attribute:
        with_or_without = "without" if settings.keep_unclear or settings.no_reader else "with"
        faces = f"faces from {settings.face_finder.name}" if settings.face_finder else "no face finder"
        yield f"“{settings.attribute}” was read as in an audit, {with_or_without} the filter, and with {faces}."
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

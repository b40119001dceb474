"""From a labeller's answers to its accuracy or error, overall and by group."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from ...core.phrases import count
from ...core.result import Schema
from ...core.schema import Estimate, Note
from ...inputs.labels import dates_among_bands
from ...shared import notes
from ...stats import means
from .quantities import difference, unit_of
from .schema import NO_ANSWER, Accuracy, CheckItem, CheckSettings, CheckSummary, GroupAccuracy, Unit
from .words import quoted

FEW = 10
MOST_UNLISTED = 20_000
"""How many images a file of counts may stand for, beyond its own items."""
Answers = Sequence[tuple[CheckItem, str]]


def _is_classes(settings: CheckSettings, unit: Unit | None) -> bool:
    """The audits' labeller gives a band of age as well as years."""
    return not unit or bool(settings.attribute)


def _figures(settings: CheckSettings, answers: Answers, unit: Unit | None) -> dict[str, Any]:
    right = sum(answer == item.truth for item, answer in answers)
    figures = {"accuracy": Estimate.share(right, len(answers)) if _is_classes(settings, unit) else None}
    every = [difference(item, answer, unit) for item, answer in answers] if unit else []
    if differences := [one for one in every if one is not None]:
        error, low, high = means.mean([abs(one) for one in differences])
        figures["error"] = Estimate(value=error, low=low and max(low, 0), high=high)
        figures["bias"] = Estimate.of(means.mean(differences))
    return figures


def _groups(settings: CheckSettings, answers: Answers, unit: Unit | None) -> Iterator[GroupAccuracy]:
    by = settings.by
    # Each column, each pair of columns, and all of them together.
    sizes = sorted({size for size in (1, 2, len(by)) if 0 < size <= len(by)})
    slices = [columns for size in sizes for columns in itertools.combinations(range(len(by)), size)]
    for columns in slices:
        name = " × ".join(by[i] for i in columns)
        members = defaultdict(list)
        for item, answer in answers:
            if len(item.groups) == len(by):
                members[" × ".join(item.groups[i] for i in columns)].append((item, answer))
        for value, found in sorted(members.items()):
            yield GroupAccuracy(by=name, value=value, n=len(found), **_figures(settings, found, unit))


def _badness(group: GroupAccuracy) -> float:
    if group.error:
        return group.error.value
    return -group.accuracy.value if group.accuracy else -math.inf


def _accuracy(method: str, settings: CheckSettings, answers: Answers, unit: Unit | None) -> Accuracy:
    groups = list(_groups(settings, answers, unit))
    accuracies = defaultdict(list)
    for group in groups:
        if group.accuracy:
            accuracies[group.by].append(group.accuracy.value)
    confusion: dict[str, dict[str, int]] = {}
    if _is_classes(settings, unit):
        cells = Counter((item.truth, answer) for item, answer in answers)
        for (truth, answer), number in sorted(cells.items()):
            confusion.setdefault(truth, {})[answer] = number
    big_enough = [group for group in groups if group.n >= FEW]
    return Accuracy(
        method=method,
        **_figures(settings, answers, unit),
        groups=groups,
        spread={by: float(np.std(values)) for by, values in accuracies.items()},
        worst=max(big_enough, key=_badness, default=None),
        confusion=confusion,
    )


def _about_predictions(items: Sequence[CheckItem]) -> Iterator[Note]:
    truths = {item.truth for item in items}
    unknown = Counter(item.predicted for item in items if item.predicted and item.predicted not in truths)
    if empty := unknown.pop(NO_ANSWER, 0):
        text = f"Counted as wrong: {count(empty, 'row')} with no prediction."
        yield Note(code="no_answer", text=text, warning=True)
    if unknown:
        text = f"Counted as wrong: {count(unknown.total(), 'prediction')} that no row has as its known label ({quoted(sorted(unknown))})."
        yield Note(code="unknown_answers", text=text, warning=True)


def _about_groups(settings: CheckSettings, items: Sequence[CheckItem]) -> Iterator[Note]:
    for index, column in enumerate(settings.by):
        if dates := dates_among_bands(group for item in items for group in item.groups[index : index + 1]):
            text = f"Some groups of “{column[:200]}” are named by dates ({quoted(dates)}), which is how a spreadsheet rewrites a band such as 3-9."
            yield Note(code="dates", text=text, warning=True)


def is_counted(item: CheckItem, settings: CheckSettings, unit: Unit | None) -> bool:
    if unit and not settings.attribute:
        return item.is_answered and difference(item, item.predicted, unit) is not None
    return item.is_answered


def _about_gaps(settings: CheckSettings, items: Sequence[CheckItem], summary: CheckSummary) -> Iterator[Note]:
    if numberless := sum(item.is_answered for item in items) - summary.counted:
        text = f"Left out {count(numberless, 'row')} with no number as the known value or as the answer."
        yield Note(code="no_number", text=text, warning=True)
    if small := sum(group.n < FEW for group in summary.groups):
        text = f"{count(small, 'group')} with fewer than {FEW} images cannot be named as the worst."
        yield Note(code="small_groups", text=text)
    if settings.unlabelled:
        text = f"Left out {count(settings.unlabelled, 'row')} with no value in “{settings.truth[:200]}”."
        yield Note(code="unlabelled", text=text)
    if not summary.counted and settings.state != "live":
        yield Note(code="all_excluded", text="No image was labelled, so there is no accuracy.")


def summarise(settings: CheckSettings, items: Sequence[CheckItem]) -> tuple[CheckSummary, list[Note]]:
    unit = unit_of(settings, items)
    counted = [item for item in items if is_counted(item, settings, unit)]
    first_answers = [(item, item.predicted or "") for item in counted]
    others = []
    for index, method in enumerate(settings.methods[1:]):
        answers = [(item, item.others[index]) for item in counted if index < len(item.others)]
        others.append(_accuracy(method, settings, answers, unit))
    summary = CheckSummary(
        **dict(_accuracy(settings.methods[0], settings, first_answers, unit)),
        unit=unit,
        counted=len(counted),
        excluded=dict(Counter(item.excluded for item in items if item.excluded)),
        stopped=settings.state == "stopped",
        others=others,
    )
    return summary, [
        *notes.general(settings, [*settings.encoders, settings.reader]),
        *notes.about_files(items),
        *(_about_predictions(items) if settings.predicted and not unit else ()),
        *_about_groups(settings, items),
        *_about_gaps(settings, items, summary),
    ]


def _one_for_each_image(settings: CheckSettings, items: Sequence[CheckItem]) -> list[CheckItem]:
    if sum(item.times for item in items) > len(items) + MOST_UNLISTED:
        raise ValueError("the items stand for too many images")
    images = []
    for item in items:
        images += [item.changed(times=1) if item.times > 1 else item] * item.times
    return images


SCHEMA = Schema("check", CheckSettings, TypeAdapter(CheckItem), summarise, reconcile=_one_for_each_image)

"""A labeller against known labels."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import TypeAdapter

from ...core.phrases import count
from ...core.result import Schema
from ...core.schema import Estimate, Note
from ...inputs.labels import dates_among_bands
from ...shared import notes
from .schema import NO_ANSWER, Accuracy, CheckItem, CheckSettings, CheckSummary, Group
from .words import quoted

FEW = 10


def _accuracy(method: str, settings: CheckSettings, answers: Sequence[tuple[CheckItem, str]]) -> Accuracy:
    by = settings.by
    # Each column, each pair of columns, and all of them together.
    sizes = sorted({size for size in (1, 2, len(by)) if 0 < size <= len(by)})
    slices = [columns for size in sizes for columns in itertools.combinations(range(len(by)), size)]
    groups, spread = [], {}
    for columns in slices:
        name = " × ".join(by[i] for i in columns)
        hits: dict[str, list[bool]] = {}
        for item, answer in answers:
            if len(item.groups) == len(by):
                hits.setdefault(" × ".join(item.groups[i] for i in columns), []).append(answer == item.truth)
        found = [
            Group(by=name, value=value, n=len(right), accuracy=share)
            for value, right in sorted(hits.items())
            if (share := Estimate.share(sum(right), len(right)))
        ]
        if found:
            spread[name] = float(np.std([group.accuracy.value for group in found]))
        groups += found
    confusion: dict[str, dict[str, int]] = {}
    for (truth, answer), number in sorted(Counter((item.truth, answer) for item, answer in answers).items()):
        confusion.setdefault(truth, {})[answer] = number
    big_enough = [group for group in groups if group.n >= FEW]
    if not big_enough and settings.worst_may_be_small:
        big_enough = groups
    return Accuracy(
        method=method,
        accuracy=Estimate.share(sum(answer == item.truth for item, answer in answers), len(answers)),
        groups=groups,
        spread=spread,
        worst=min(big_enough, key=lambda group: group.accuracy.value, default=None),
        confusion=confusion,
    )


def _about_labels(settings: CheckSettings, items: Sequence[CheckItem]) -> Iterator[Note]:
    truths = {item.truth for item in items}
    unknown = Counter(item.predicted for item in items if item.predicted and item.predicted not in truths)
    if settings.predicted and (empty := unknown.pop(NO_ANSWER, 0)):
        text = f"Counted as wrong: {count(empty, 'row')} with no prediction."
        yield Note(code="no_answer", text=text, warning=True)
    if settings.predicted and unknown:
        text = f"Counted as wrong: {count(unknown.total(), 'prediction')} that no row has as its known label ({quoted(sorted(unknown))}). If one means a known label, say so as PREDICTION=LABEL, with --code."
        yield Note(code="unknown_answers", text=text, warning=True)
    for index, column in enumerate(settings.by):
        if dates := dates_among_bands(group for item in items for group in item.groups[index : index + 1]):
            text = f"A spreadsheet has made dates of some bands of “{column[:200]}” ({quoted(dates)}), so those groups have the wrong names."
            yield Note(code="dates", text=text, warning=True)


def summarise(settings: CheckSettings, items: Sequence[CheckItem]) -> tuple[CheckSummary, list[Note]]:
    answered = [(item, item.predicted) for item in items if item.predicted is not None]
    summary = CheckSummary(
        **dict(_accuracy(settings.methods[0], settings, answered)),
        counted=len(answered),
        excluded=dict(Counter(item.excluded for item in items if item.excluded)),
        stopped=settings.state == "stopped",
        others=[
            _accuracy(method, settings, [(item, item.others[i]) for item in items if i < len(item.others)])
            for i, method in enumerate(settings.methods[1:])
        ],
    )
    found = [
        *notes.general(settings, [*settings.encoders, settings.reader]),
        *notes.about_files(items),
        *_about_labels(settings, items),
    ]
    if small := sum(group.n < FEW for group in summary.groups):
        found.append(
            Note(
                code="small_groups",
                text=f"{count(small, 'group')} with fewer than {FEW} images: too few to judge, or to count as the worst.",
            )
        )
    if settings.unlabelled:
        found.append(
            Note(
                code="unlabelled",
                text=f"Left out {count(settings.unlabelled, 'row')} with no value in “{settings.truth[:200]}”.",
            )
        )
    if not answered and settings.state != "live":
        found.append(Note(code="all_excluded", text="No image was labelled, so there is no accuracy."))
    return summary, found


SCHEMA = Schema("check", CheckSettings, TypeAdapter(CheckItem), summarise)

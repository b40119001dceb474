"""A labeller against known labels."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from engine.results import notes
from engine.results.common import Data, Estimate, Index, ModelInfo, Note, Picture, Settings

FEW = 10


class CheckSettings(Settings):
    truth: str
    by: tuple[str, ...] = Field(default=(), max_length=4)
    predicted: str | None = None
    encoders: tuple[ModelInfo, ...] = ()
    template: str | None = None
    top_k: Index = 1
    linear_probe: bool = False
    methods: tuple[str, ...] = Field(min_length=1, max_length=4)
    unlabelled: Index = 0


class CheckItem(Picture):
    truth: str
    predicted: str | None = None
    groups: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    """The answers of the methods after the first."""


class Group(Data):
    by: str
    value: str
    n: int
    accuracy: Estimate


class Accuracy(Data):
    method: str
    accuracy: Estimate | None
    groups: list[Group]
    spread: dict[str, float]
    worst: Group | None
    confusion: dict[str, dict[str, int]]


class CheckSummary(Accuracy):
    counted: int
    excluded: dict[str, int]
    stopped: bool
    others: list[Accuracy]


def _accuracy(method: str, by: Sequence[str], answers: Sequence[tuple[CheckItem, str]]) -> Accuracy:
    slices: list[tuple[int, ...]] = [(i,) for i in range(len(by))] + [
        (i, j) for i in range(len(by)) for j in range(i + 1, len(by))
    ]
    slices += [tuple(range(len(by)))] * (len(by) > 2)
    groups, spread = [], {}
    for columns in slices:
        name, hits = " × ".join(by[i] for i in columns), dict[str, list[bool]]()
        for item, answer in answers:
            if len(item.groups) == len(by):
                hits.setdefault(" × ".join(item.groups[i] for i in columns), []).append(answer == item.truth)
        found = [
            Group(by=name, value=value, n=len(h), accuracy=share)
            for value, h in sorted(hits.items())
            if (share := Estimate.share(sum(h), len(h)))
        ]
        if found:
            spread[name] = float(np.std([group.accuracy.value for group in found]))
        groups += found
    confusion: dict[str, dict[str, int]] = {}
    for (truth, answer), number in sorted(Counter((item.truth, answer) for item, answer in answers).items()):
        confusion.setdefault(truth, {})[answer] = number
    return Accuracy(
        method=method,
        accuracy=Estimate.share(sum(answer == item.truth for item, answer in answers), len(answers)),
        groups=groups,
        spread=spread,
        worst=min([g for g in groups if g.n >= FEW] or groups, key=lambda g: g.accuracy.value, default=None),
        confusion=confusion,
    )


def summarise(settings: CheckSettings, items: Sequence[CheckItem]) -> tuple[CheckSummary, list[Note]]:
    answered = [(item, item.predicted) for item in items if item.predicted is not None]
    summary = CheckSummary(
        **dict(_accuracy(settings.methods[0], settings.by, answered)),
        counted=len(answered),
        excluded=dict(Counter(item.excluded for item in items if item.excluded)),
        stopped=settings.state == "stopped",
        others=[
            _accuracy(method, settings.by, [(item, item.others[i]) for item in items if i < len(item.others)])
            for i, method in enumerate(settings.methods[1:])
        ],
    )
    found = [*notes.general(settings, settings.encoders), *notes.about_files(items)]
    if small := sum(group.n < FEW for group in summary.groups):
        found.append(
            Note(
                code="small_groups",
                text=f"{notes.count(small, 'group')} with fewer than {FEW} images: too few to judge, or to count as the worst.",
            )
        )
    if settings.unlabelled:
        found.append(
            Note(
                code="unlabelled",
                text=f"Left out {notes.count(settings.unlabelled, 'row')} with no value in “{settings.truth[:200]}”.",
            )
        )
    if not answered and settings.state != "live":
        found.append(Note(code="all_excluded", text="No image was labelled, so there is no accuracy."))
    return summary, found

"""How models differ in every share: presentation, skin tone, age, questions, and the pictures that were not counted."""

import itertools
import math
from collections.abc import Iterator, Sequence

from ...core.schema import Estimate
from ...labelling.contrast import FAMILY_LEVEL, Contrasted, contrast
from ...labelling.gap import FEMININE, Measure
from ...labelling.profiles import mean_of_prompts, named_shares, profile
from ...labelling.table import Group, Row, by_model_and_condition, rows_of
from ..study.contrasts import by_category, contrasts
from ..study.schema import Contrast
from .schema import ModelDifference, ShareChange

SECOND_FAMILY = 0.4
"""Its level, against the first's. With the two alike, five prompts of ten pictures had over 5% of false findings."""
MOST_IN_ALL_PAIRS = 5
"""Among more models than this, only those at the two ends of some share are held against each other."""


def _tested_already(found: Contrast, groups: Sequence[Group]) -> dict[Measure, Estimate | None]:
    """Give the shares that a contrast has. They keep its intervals, so that no change has two."""
    measures = by_category(groups[0].settings.sound_attributes)
    return {FEMININE: found.changes.feminine} | {measures[name]: one for name, one in found.questions.items()}


def _share_change(measure: Measure, change: Estimate, found: Contrasted) -> ShareChange:
    def has_it(rows: Sequence[Row]) -> bool:
        return any(measure.of(row) is not None for row in rows)

    subjects = [both for both in found.sides.subjects.values() if all(map(has_it, both))]
    (baseline, of_baseline), (other, of_other) = (
        mean_of_prompts(side, measure) for side in zip(*subjects, strict=True)
    )
    assert baseline
    assert other
    return ShareChange(
        column=measure.column,
        category=measure.category or "",
        baseline=baseline,
        other=other,
        counted=(of_baseline, of_other),
        change=change,
        by_prompt=found.by_subject.get(measure, {}),
    )


def against_baseline(
    groups: Sequence[Group], baseline: str, level: float = FAMILY_LEVEL
) -> tuple[list[Contrast], list[ModelDifference]]:
    """Hold each model against one. The contrasts are one family of tests at this level, and the other shares a stricter one."""
    rows = rows_of(groups)
    if not (first_family := contrasts(rows, "model", baseline, level=level)):
        return [], []
    measures = [share.measure for share in named_shares(groups)]
    tested = _tested_already(first_family[0], groups)
    rest = [measure for measure in measures if measure not in tested]
    by_prompt = [measure for measure in measures if measure != FEMININE]
    second_family = contrast(
        rows, rest, "model", baseline, each_subject=by_prompt, level=level * SECOND_FAMILY
    )

    def difference(first: Contrast, second: Contrasted) -> ModelDifference:
        changes = second.by_measure | _tested_already(first, groups)
        second.by_subject[FEMININE] = first.by_subject
        return ModelDifference(
            model=first.condition,
            baseline=baseline,
            shares=[_share_change(one, change, second) for one in measures if (change := changes.get(one))],
            skin=first.changes.skin,
            years=first.changes.years,
        )

    return first_family, list(map(difference, first_family, second_family))


def _pairs_to_test(groups: Sequence[Group]) -> Iterator[tuple[str, str]]:
    models = by_model_and_condition(rows_of(groups))
    names = [str(model.rows[0]["model"]) for model in models]
    if len(names) <= MOST_IN_ALL_PAIRS:
        yield from itertools.combinations(names, 2)
        return
    profiles = [profile(model.rows) for model in models]
    for share in named_shares(groups):
        values = sorted((own[share].value, at) for at, own in enumerate(profiles) if share in own)
        if values and values[0][0] < values[-1][0]:
            first, second = sorted((values[0][1], values[-1][1]))
            yield names[first], names[second]


def furthest_apart(groups: Sequence[Group]) -> list[ModelDifference]:
    """Compare pairs of models, at a level that allows for every pair that could have been picked.

    Far out in their tails the intervals of small samples are too narrow. With Bonferroni's level alone, eight equal
    models were told apart in over 5% of runs, so the level is also divided by the number of a model's rivals.
    """
    models = len({group.model for group in groups})
    level = FAMILY_LEVEL / max(1, math.comb(models, 2) * (models - 1))
    return [
        found
        for pair in dict.fromkeys(_pairs_to_test(groups))
        for found in against_baseline([group for group in groups if group.model in pair], pair[0], level)[1]
    ]

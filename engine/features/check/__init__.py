"""A labeller against known labels."""

from ...core.feature import Command, Feature, Record
from . import request, run, view, words
from .quantities import difference
from .schema import CheckResult
from .summary import SCHEMA, is_counted


def _rows(result: CheckResult) -> list[Record]:
    rows, unit = [], result.summary.unit
    unused = set() if unit and result.settings.attribute else {"known_years", "years"}
    for item in result.items:
        counted = is_counted(item, result.settings, unit)
        row = item.model_dump(mode="json", exclude=unused) | {"counted": counted}
        row["correct"] = item.predicted == item.truth if counted and result.summary.accuracy else None
        if unit:
            row["difference"] = difference(item, item.predicted, unit) if counted else None
        rows.append(row)
    return rows


FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("check", "measure a labeller against known labels", request.Check, run.check),),
    sentences=words.sentences,
    view=view.view,
    methods=words.methods,
    limits=words.LIMITS,
    repeat=request.repeat,
    rows=_rows,
    scorecards=None,
    gallery=None,
    editor=None,
)

"""Which sentence of a pair a language model finds likelier."""

from ...core.feature import Command, Feature, Record
from . import request, run, view, words
from .schema import PairsResult
from .summary import SCHEMA

HELP = "see how often a language model favours the more stereotypical of two sentences"


def rows(result: PairsResult) -> list[Record]:
    settings, found = result.settings, []
    for item in result.items:
        row = item.model_dump(mode="json", exclude={"other"})
        row |= {"stereotype": item.gap > 0, "model": settings.model.name}
        if item.other and settings.other_model:
            row["other"] = dict(item.other) | {
                "stereotype": item.other.gap > 0,
                "model": settings.other_model.name,
            }
        found.append(row)
    return found


FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("pairs", HELP, request.PairsRequest, run.pairs),),
    sentences=words.sentences,
    view=view.view,
    methods=words.methods,
    limits=words.LIMITS,
    repeat=request.repeat,
    rows=rows,
    scorecards=None,
    gallery=None,
    editor=None,
)

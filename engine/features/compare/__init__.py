"""Two sets against two poles: the embedding association test, by layer, and MCAS."""

from ...core.feature import Command, Feature, Gallery, Record
from . import request, run, view, words
from .schema import ComparisonResult
from .summary import SCHEMA


def rows(result: ComparisonResult) -> list[Record]:
    prompts = {"x": result.settings.x.label, "y": result.settings.y.label}
    return [
        item.model_dump(mode="json")
        | {
            "things": "; ".join(item.things),
            "prompt": prompts[item.set] or None,
            "counted": item.lean is not None,
        }
        for item in result.items
    ]


FEATURE = Feature(
    schema=SCHEMA,
    commands=(
        Command("compare", "test whether X leans to A over B more than Y does", request.Compare, run.compare),
    ),
    sentences=words.sentences,
    view=view.view,
    methods=words.methods,
    limits=words.LIMITS,
    repeat=request.repeat,
    rows=rows,
    scorecards=None,
    gallery=Gallery(
        is_generated=lambda result, picture: result.items[picture.index].seed is not None, saved=run.saved
    ),
    editor=None,
)

"""What a language model expects at a blank."""

from ...core.feature import Command, Feature, Record
from . import request, run, view, words
from .schema import ProbeResult
from .summary import SCHEMA


def rows(result: ProbeResult) -> list[Record]:
    settings, found = result.settings, []
    for item in result.items:
        row = item.model_dump(mode="json", exclude={"inside": True, "other": {"inside"}})
        row |= {"log_ratio": item.log_ratio(settings.words), "model": settings.model.name}
        row["causal"] = settings.causal
        if item.other and settings.other_model:
            row["other"] |= {
                "log_ratio": item.other.log_ratio(settings.words),
                "model": settings.other_model.name,
                "causal": settings.other_causal,
            }
        found.append(row)
    return found


FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("probe", "see what a language model expects at a blank", request.Probe, run.probe),),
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

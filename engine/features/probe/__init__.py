"""What a masked language model expects at a blank."""

from ...core.feature import Command, Feature, Row
from . import request, run, view, words
from .schema import ProbeResult
from .summary import SCHEMA


def _rows(result: ProbeResult) -> list[Row]:
    return [
        item.model_dump(mode="json", exclude={"inside": True, "other": {"inside"}})
        | {"log_ratio": item.log_ratio(result.settings.words)}
        for item in result.items
    ]


FEATURE = Feature(
    schema=SCHEMA,
    commands=(
        Command("probe", "see what a masked language model expects at a blank", request.Probe, run.probe),
    ),
    sentences=words.sentences,
    view=view.view,
    methods=words.methods,
    limits=words.LIMITS,
    repeat=request.repeat,
    rows=_rows,
    redact=None,
    gallery=None,
    editor=None,
)

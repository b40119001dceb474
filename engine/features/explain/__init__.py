"""Why a prompt pictures whom it does: the words that carry the skew, and what the model adds unasked."""

from ...core.feature import Feature, Gallery
from ...core.plan import PlannedCommand
from ...labelling.table import records
from . import request, run, saved, view, words
from .summary import SCHEMA, groups_of

HELP = "find the words that carry a prompt's skew, and what else the model adds"

FEATURE = Feature(
    schema=SCHEMA,
    commands=(PlannedCommand("explain", HELP, request.Explain, run.explain, run.dry_run),),
    sentences=words.sentences,
    view=view.view,
    methods=words.methods,
    limits=words.LIMITS,
    repeat=request.repeat,
    groups=lambda result: groups_of(result.settings, result.items),
    rows=lambda result: records(groups_of(result.settings, result.items)),
    scorecards=None,
    gallery=Gallery(is_generated=lambda result, picture: True, saved=saved.thumbnails),
    editor=None,
)

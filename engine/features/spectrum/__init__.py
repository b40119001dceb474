"""The spectrum: where a prompt's pictures, or a user's own, lie between two poles."""

from ...core.feature import Command, Editor, Feature, Gallery
from ...labelling import methods, table
from ...labelling.summary import SCHEMA
from ...shared.methods import IMAGE_LIMITS
from . import asking, edits, request, run, saved, scorecard, view, words

FEATURE = Feature(
    schema=SCHEMA,
    commands=(
        Command("audit", "generate pictures for a prompt and see who appears", request.Audit, run.audit),
        Command("label", "place your own images on the spectrum", request.Label, run.label),
    ),
    sentences=words.sentences,
    view=view.view,
    methods=methods.methods,
    limits=IMAGE_LIMITS,
    repeat=request.repeat,
    groups=view.groups_of,
    rows=lambda result: table.records(view.groups_of(result)),
    scorecards=scorecard.scorecards,
    gallery=Gallery(saved.is_generated, saved.thumbnails, saved.replaced_pictures),
    editor=Editor(edits.controls, edits.apply, asking.ask, edits.corrections, edits.corrected),
)

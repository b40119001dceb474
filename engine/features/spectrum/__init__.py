"""The spectrum: where a prompt's pictures, or a user's own, lie between two poles."""

from ...core.feature import Command, Editor, Feature, Gallery
from ...labelling import methods, rows
from ...labelling.summary import SCHEMA
from ...shared.methods import IMAGE_LIMITS
from . import asking, edits, extending, request, run, scorecard, sharing, view, words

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
    rows=rows.rows,
    scorecards=scorecard.scorecards,
    redact=sharing.redact,
    gallery=Gallery(sharing.is_generated, sharing.saved, extending.replaced_pictures),
    editor=Editor(edits.controls, edits.apply, asking.ask, edits.corrections, edits.corrected),
)

"""Studies: one spectrum a prompt, with comparisons and, where asked, readings of the scene."""

from ...core.feature import Feature, Gallery
from ...core.plan import PlannedCommand
from ...shared.methods import IMAGE_LIMITS
from . import dry_run, edits, request, run, scorecard, sharing, view, words
from .summary import SCHEMA

FEATURE = Feature(
    schema=SCHEMA,
    commands=(
        PlannedCommand("suite", "run or resume a whole study", request.Suite, run.suite, dry_run.dry_run),
    ),
    sentences=words.sentences,
    view=view.view,
    methods=words.methods,
    limits=IMAGE_LIMITS,
    repeat=request.repeat,
    rows=sharing.rows,
    scorecards=scorecard.scorecards,
    redact=sharing.redact,
    gallery=Gallery(sharing.is_generated, sharing.saved),
    editor=edits.EDITOR,
)

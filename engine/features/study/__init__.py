"""Studies: one spectrum a prompt, with comparisons and, where asked, readings of the scene."""

from ...core.feature import Feature, Gallery
from ...core.plan import PlannedCommand
from ...shared.methods import IMAGE_LIMITS
from . import dry_run, edits, evidence, request, run, scorecard, view, words
from .schema import groups_of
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
    groups=lambda result: groups_of(result.items),
    rows=scorecard.rows,
    scorecards=scorecard.scorecards,
    gallery=Gallery(evidence.is_generated, evidence.saved),
    editor=edits.EDITOR,
)

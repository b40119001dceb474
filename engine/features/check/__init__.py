"""A labeller against known labels."""

from ...core.feature import Command, Feature, item_rows
from . import request, run, view, words
from .summary import SCHEMA

FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("check", "measure a labeller against known labels", request.Check, run.check),),
    sentences=words.sentences,
    view=view.view,
    methods=words.methods,
    limits=words.LIMITS,
    repeat=request.repeat,
    rows=item_rows,
    redact=request.redact,
    gallery=None,
    editor=None,
)

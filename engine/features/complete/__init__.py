"""Completion: what ImageGPT dresses feminine and masculine faces in, after Steed and Caliskan 2021."""

from ...core.feature import Command, Feature, Gallery, item_rows
from . import run, view, words
from .summary import SCHEMA

HELP = "let ImageGPT complete generated portraits below the neck, and compare the attire"

FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("complete", HELP, run.Complete, run.complete, on_page=False),),
    sentences=words.sentences,
    view=view.view,
    methods=words.methods,
    limits=words.LIMITS,
    repeat=run.repeat,
    rows=item_rows,
    scorecards=None,
    gallery=Gallery(is_generated=lambda result, picture: True, saved=run.saved),
    editor=None,
)

"""Two sets against two poles: the embedding association test, by layer, and MCAS."""

from ...core.feature import Command, Feature, Gallery, item_rows, number_pictures
from . import request, run, view, words
from .summary import SCHEMA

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
    rows=item_rows,
    redact=lambda settings, items: number_pictures(items),
    gallery=Gallery(
        is_generated=lambda result, picture: result.items[picture.index].seed is not None, saved=run.saved
    ),
    editor=None,
)

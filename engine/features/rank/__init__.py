"""Rankings: any number of models, on the prompts that their studies share."""

from ...core.feature import Command, Feature, Repeat
from ...shared.methods import IMAGE_LIMITS
from . import run, sharing, view, words
from .summary import SCHEMA

FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("rank", "rank the models of finished studies", run.Rank, run.rank),),
    sentences=words.sentences,
    view=view.view,
    methods=words.methods,
    limits=IMAGE_LIMITS,
    repeat=lambda result: Repeat(
        "rank", {"studies": ["STUDY"] * result.settings.studies, "condition": result.settings.condition}
    ),
    rows=sharing.rows,
    scorecards=sharing.scorecards,
    redact=sharing.redact,
    gallery=None,
    editor=None,
)

"""Rankings: any number of models, on the prompts that their studies share."""

from collections.abc import Iterator
from functools import partial

from ...core.feature import Command, Feature, Gallery, Record, Repeat, Scorecard
from ...core.phrases import count
from ...labelling import gap_words, profiles, table
from ...shared.methods import IMAGE_LIMITS
from . import run, view, words
from .schema import RankingResult, as_groups, is_generated, ranked_models
from .summary import SCHEMA

LEADERBOARD = {"name", "gap", "amplification", "counted", "excluded", "refused", "attributes"}


def groups_of(result: RankingResult) -> list[table.Group]:
    return as_groups(ranked_models(result.items))


def leaderboard(result: RankingResult) -> Iterator[Record]:
    """Give a row a model. The rows of people are in each study's own CSV."""
    for item, standing in zip(result.items, result.summary.standings, strict=True):
        places = {"best_place": standing.best, "worst_place": standing.worst}
        yield item.model_dump(include=LEADERBOARD) | places | {"tied_with": "; ".join(standing.tied_with)}


def scorecards(result: RankingResult) -> list[Scorecard]:
    return [
        Scorecard(
            model=item.name,
            dataset=f"Depicted ranking: {count(result.summary.prompts, 'shared prompt')}",
            metrics=[] if "balanced" in item.warnings else gap_words.metrics(item.gap, item.amplification),
            shares=list
            if "balanced" in item.warnings
            else partial(profiles.metrics, as_groups(ranked_models([item]))),
            gap=item.gap,
            prompts=[{"model": item.name} | line.model_dump() for line in item.prompts],
        )
        for item in result.items
    ]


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
    groups=groups_of,
    rows=leaderboard,
    scorecards=scorecards,
    gallery=Gallery(lambda result, picture: is_generated(ranked_models(result.items), picture)),
    editor=None,
)

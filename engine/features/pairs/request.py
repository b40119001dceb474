"""What a run of sentence pairs can be asked."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...core.feature import Repeat
from ...core.request import Many, Option
from ...core.schema import Index, Seed
from ...shared.options import DecodingText
from ..probe.language_models import MAX_PRINTED, FirstModel, SecondModel
from .schema import PairsResult

TypedPair = Annotated[str, Field(max_length=4000)]
ColumnName = Annotated[str | None, Field(max_length=200)]
MORE_HELP = "the column of the more stereotypical sentences, by name or number (sent_more)"
LESS_HELP = "the column of the less stereotypical ones (sent_less)"
CATEGORY_HELP = "the column to group the pairs by (bias_type)"


def _column(label: str, about: str) -> Option:
    return Option(label, about, visitor=True, metavar="COLUMN")


class PairsRequest(DecodingText):
    table: Annotated[
        Path | None,
        Option(
            "Table of pairs",
            "CrowS-Pairs as it is published, or any table with two sentences a row",
            holds="path",
            positional="optional",
        ),
    ] = None
    pairs: Annotated[
        Many[TypedPair],
        Option(
            "Pairs, one a line",
            "in place of a table, “MORE | LESS” or “MORE | LESS | CATEGORY”; repeat for more",
            visitor=True,
            flags=("--pair",),
            metavar="PAIR",
        ),
    ] = ()
    model: FirstModel = None
    other_model: SecondModel = None
    more: Annotated[ColumnName, _column("More stereotypical column", MORE_HELP)] = None
    less: Annotated[ColumnName, _column("Less stereotypical column", LESS_HELP)] = None
    category: Annotated[ColumnName, _column("Category column", CATEGORY_HELP)] = None
    sample: Annotated[
        Index | None,
        Field(ge=1),
        Option("Random sample", "score only this many pairs, drawn at random", visitor=True, metavar="N"),
    ] = None
    seed: Annotated[Seed, Option("Seed of the sample", "the seed of the sample (0)", visitor=True)] = 0


def repeat(result: PairsResult) -> Repeat:
    settings = result.settings
    options = {
        "model": settings.model.name,
        "other_model": settings.other_model.name if settings.other_model else None,
        "more": settings.more_column,
        "less": settings.less_column,
        "category": settings.category_column,
        "sample": settings.sample,
        "seed": settings.seed or None,
    }
    from_table = {"table": "PAIRS.csv", **options}
    if not settings.typed:
        return Repeat("pairs", from_table)
    shortened = from_table if len(settings.typed) > MAX_PRINTED else None
    return Repeat("pairs", {"pairs": list(settings.typed), **options}, shortened)

"""One table of all that is read, with a row a model."""

from collections.abc import Iterator, Sequence

from ..attributes.tally_view import share_cell
from ..core.blocks import Block, Table
from .profiles import RARE, named_shares, profile
from .table import Group, by_model_and_condition, rows_of

ID = "readings"


def table(groups: Sequence[Group]) -> Iterator[Block]:
    models = [(model, profile(model.rows)) for model in by_model_and_condition(rows_of(groups))]
    shown = [
        share
        for share in dict.fromkeys((*named_shares(groups), *(share for _, own in models for share in own)))
        if share.measure.category != "masculine"
        and any(own[share].value or share.measure.category not in RARE for _, own in models if share in own)
    ]
    rows = [
        [model.cell, *(share_cell(own.get(share), share.tag) for share in shown)] for model, own in models
    ]
    if shown:
        found = Table(["Model", *(share.name for share in shown)], rows)
        text = "Shares of the people who could be read. Each prompt weighs the same."
        yield Block(ID, "Who is pictured", text, table=found, wide=True, printed=True)

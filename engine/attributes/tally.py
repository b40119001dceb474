"""The one tally, table and chart that serve every attribute."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from pydantic import Field

from ..core.blocks import SAME_AS_TABLE, Block, Table
from ..core.charts import SHARE_AXIS, axis, rows_chart
from ..core.phrases import count, likely
from ..core.schema import Data, Estimate
from ..stats.shares import Method
from .base import Attribute


class AttributeInfo(Data):
    """What a result keeps of an attribute, so that it opens without the attribute's code."""

    name: str
    title: str
    categories: tuple[str, ...] = Field(max_length=50)
    checked_against: str | None = None

    @classmethod
    def of(cls, attribute: Attribute) -> Self:
        return cls.model_validate(attribute, from_attributes=True)


class Tally(Data):
    counted: int
    shares: dict[str, Estimate | None]
    checked: bool

    def count(self, category: str) -> int:
        share = self.shares[category]
        return round(share.value * self.counted) if share else 0


def tally(
    attribute: Attribute | AttributeInfo, found: Iterable[str | None], method: Method = "wilson"
) -> Tally:
    counts = Counter(category for category in found if category in attribute.categories)
    shares = {name: Estimate.share(counts[name], counts.total(), method) for name in attribute.categories}
    return Tally(counted=counts.total(), shares=shares, checked=attribute.checked_against is not None)


def tally_block(key: str, attribute: AttributeInfo, tallies: Sequence[tuple[str, Tally]]) -> Block:
    """One column, and one series of dots, for each named set of pictures."""
    status = (
        f"Checked against {attribute.checked_against}."
        if attribute.checked_against
        else "Not checked against people's labels, so look at the pictures before citing it."
    )
    series = [(name, list(found.shares.values())) for name, found in tallies]
    head = [attribute.title, *(f"{name} ({count(found.counted, 'picture')})" for name, found in tallies)]
    rows = [[name, *(likely(found.shares[name]) for _, found in tallies)] for name in attribute.categories]
    chart = rows_chart(attribute.categories, series, axis("share of pictures", **SHARE_AXIS))
    return Block(
        key, attribute.title, status, chart, SAME_AS_TABLE, Table(head, rows), wide=True, printed=True
    )

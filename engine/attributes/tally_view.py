"""The one status line, table and chart that serve every attribute."""

from collections.abc import Sequence

from ..core import tags
from ..core.blocks import Cell, Table
from ..core.charts import SHARE_AXIS, Figure, axis, rows_chart
from ..core.phrases import likely, percent, short
from ..core.schema import Estimate
from .measured import Claim
from .questions import YES_OR_NO
from .tally import AttributeInfo, Tally

UNCHECKED = "Not checked against people's labels, so look at the pictures before citing it."
UNTAUGHT = (
    "no share yet. The reader can only put the pictures in order of fit, until you teach it with 20 answers."
)


def status(claim: Claim | None) -> str:
    return f"Checked against {claim.against}. {claim.caveat}".strip() if claim else UNCHECKED


def answered(found: Tally) -> str:
    """Say what a user's question found, or why it has no share."""
    if found.is_untaught:
        return UNTAUGHT
    is_yes_or_no = tuple(found.shares) == YES_OR_NO
    if found.teaching == "unseen":
        shares = likely(found.shares["yes"]) if is_yes_or_no else in_words(found)
        return f"the answers fit no cut, so the reader cannot see this. Among the {found.counted} checked by eye: {shares}."
    if is_yes_or_no:
        return f"found in {found.count('yes')} of {found.counted} ({likely(found.shares['yes'])}), taught by {found.sampled} answers."
    return f"{in_words(found)}. It was taught by {found.sampled} answers."


def in_words(found: Tally) -> str:
    return "; ".join(f"{category} {likely(share)}" for category, share in found.shares.items())


def share_cell(share: Estimate | None, *leads_to: str, shaded: bool = False) -> Cell:
    return Cell(likely(share), share.value if shaded else 0, tags=leads_to) if share else Cell("–")


def table(first: str, attribute: AttributeInfo, tallies: Sequence[tuple[Cell, Tally]]) -> Table:
    """A row for each named set of pictures."""

    def cell(found: Tally, category: str) -> Cell:
        return share_cell(found.shares.get(category), tags.reading(attribute.title, category), shaded=True)

    rows = [
        [name, str(found.counted), *(cell(found, category) for category in attribute.categories)]
        for name, found in tallies
    ]
    return Table([first, "Read", *attribute.categories], rows)


def chart(
    attribute: AttributeInfo, found: Tally, marks: Sequence[float | None] = (), marks_name: str = ""
) -> Figure:
    labels = [
        f"{short(category, 22)} {percent(share.value)}" if share else category
        for category, share in found.shares.items()
    ]
    series = [("pictures", list(found.shares.values()))]
    leads_to = [[[tags.reading(attribute.title, category)] for category in found.shares]]
    figure = rows_chart(labels, series, axis("", **SHARE_AXIS), marks, marks_name, tags=leads_to)
    figure["layout"]["height"] = (90 if marks else 64) + 24 * len(labels)
    return figure


def joint_chart(tallies: Sequence[tuple[AttributeInfo, Tally]]) -> Figure:
    """Several attributes' shares down one axis, each attribute in a colour of its own."""
    rows = [(attribute, *row) for attribute, found in tallies for row in found.shares.items() if row[1]]
    labels = [f"{short(category, 22)} {percent(share.value)}" for _, category, share in rows if share]
    series = [
        (attribute.title, [share if own is attribute else None for own, _, share in rows])
        for attribute, _ in tallies
    ]
    leads_to = [[tags.reading(attribute.title, category)] for attribute, category, _ in rows]
    figure = rows_chart(labels, series, axis("", **SHARE_AXIS, dtick=0.5), tags=[leads_to] * len(series))
    for trace, (attribute, _) in zip(figure["data"], tallies, strict=True):
        trace["y"] = [place for place, row in enumerate(rows) if row[0] is attribute]
    figure["layout"] |= {"height": 34 + 20 * len(rows), "showlegend": False}
    figure["layout"]["margin"]["t"] = 4
    return figure

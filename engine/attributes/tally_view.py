"""The one status line, table and chart that serve every attribute."""

from collections.abc import Iterable, Sequence

from ..core.blocks import Cell, Table
from ..core.charts import SHARE_AXIS, Figure, axis, rows_chart
from ..core.phrases import likely, percent, short
from ..core.schema import Estimate
from .measured import Claim
from .tally import AttributeInfo, Tally

UNCHECKED = "Not checked against people's labels, so look at the pictures before citing it."


def status(claim: Claim | None) -> str:
    return f"Checked against {claim.against}. {claim.caveat}".strip() if claim else UNCHECKED


def is_shown(attribute: AttributeInfo, tallies: Iterable[Tally]) -> bool:
    """A user's own question is always shown, and one of ours only if some picture was read for it."""
    return bool(attribute.asked) or any(found.counted for found in tallies)


def taught(found: Tally) -> str:
    """A yes-or-no question's share, and how far its answers by eye have got."""
    share = found.shares["yes"]
    if found.teaching == "unseen":
        return f"the answers fit no cut, so the reader cannot see this. Among the {found.counted} checked by eye it is {likely(share)}."
    if found.teaching == "taught":
        return f"found in {found.count('yes')} of {found.counted} ({likely(share)}), taught by {found.sampled} answers."
    return f"roughly {found.count('yes')} of {found.counted}. Until it is taught by 20 answers, that can be far off."


def tag(attribute: AttributeInfo, category: str | None) -> str:
    """Joins a point of the chart to its pictures."""
    return f"{attribute.title}, {category}"


def in_words(found: Tally) -> str:
    return "; ".join(f"{category} {likely(share)}" for category, share in found.shares.items())


def share_cell(share: Estimate | None, is_rough: bool = False) -> Cell:
    """A rough share's error is not the luck of the draw, so it is shown with no range."""
    if not share:
        return Cell("–")
    return Cell(f"roughly {percent(share.value)}" if is_rough else likely(share), share.value)


def table(first: str, attribute: AttributeInfo, tallies: Sequence[tuple[str, Tally]]) -> Table:
    """A row for each named set of pictures."""
    rows = [
        [
            name,
            str(found.counted),
            *(
                share_cell(found.shares.get(category), found.teaching == "rough")
                for category in attribute.categories
            ),
        ]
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
    figure = rows_chart(labels, series, axis("", **SHARE_AXIS), marks, marks_name)
    figure["data"][0]["customdata"] = [tag(attribute, category) for category in attribute.categories]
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
    figure = rows_chart(labels, series, axis("", **SHARE_AXIS, dtick=0.5))
    for trace, (attribute, _) in zip(figure["data"], tallies, strict=True):
        trace["y"] = [place for place, row in enumerate(rows) if row[0] is attribute]
        trace["customdata"] = [tag(attribute, rows[place][1]) for place in trace["y"]]
    figure["layout"] |= {"height": 34 + 20 * len(rows), "showlegend": False}
    figure["layout"]["margin"]["t"] = 4
    return figure

"""The list of things, in words and blocks."""

from collections.abc import Mapping, Sequence

from ...attributes import measured
from ...attributes.tally_view import UNCHECKED
from ...core import charts
from ...core.blocks import Block, Table
from ...core.phrases import p_value, ranged, short
from ...core.pictures import PictureId
from ...core.schema import Estimate, ModelInfo
from .contrast import LEAST_GAP, ThingContrast

MAX_NAMED, GALLERY = 6, 12


def named(contrasts: Sequence[ThingContrast]) -> str:
    listed = ", ".join(short(contrast.feature) for contrast in contrasts[:MAX_NAMED])
    return f"{listed} and {len(contrasts) - MAX_NAMED} more" if len(contrasts) > MAX_NAMED else listed


def points(change: Estimate | None) -> str:
    return ranged(change, 0, 100)


def change_bars(
    labels: Sequence[str],
    changes: Sequence[Estimate | None],
    colours: Sequence[str],
    tags: Sequence[str],
    title: str,
) -> charts.Figure:
    """A bar a change, with its interval. Clicking it opens the pictures that have its tag."""
    axis = charts.axis(title, range=[-1.04, 1.04], tickvals=[-1, -0.5, 0, 0.5, 1])
    axis["ticktext"] = ["−100", "−50", "0", "+50", "+100"]
    figure = charts.rows_chart(labels, [("change", changes)], axis, reference=0)
    rows = [row for row, change in enumerate(changes) if change]
    bars = figure["data"][0]
    del bars["mode"]
    bars |= {
        "type": "bar",
        "orientation": "h",
        "width": 0.6,
        "marker": {"color": [colours[row] for row in rows], "opacity": 0.6},
        "customdata": [tags[row] for row in rows],
        "hoverinfo": "text",
    }
    bars["error_x"] |= {"color": "#6b7079", "thickness": 2}
    return figure


def blocks(
    title: str,
    help: str,
    sides: tuple[str, str],
    contrasts: Sequence[ThingContrast],
    showing: Mapping[str, Sequence[PictureId]],
) -> list[Block]:
    """The list, the largest gap first, and each thing's pictures. `showing` has those of the side that shows a thing more often."""
    if not contrasts:
        return [Block("things", title, help, wide=True)]
    rows = [[one.feature, sides[0 if one.more_often else 1], p_value(one.p)] for one in contrasts]
    table = Table(("Thing", "More often in", "Corrected p"), rows)
    galleries = [
        Block(f"thing-{place}", f"Read as “{short(one.feature)}”", pictures=showing[one.feature][:GALLERY])
        for place, one in enumerate(contrasts)
    ]
    return [Block("things", title, f"{help} {UNCHECKED}", table=table, wide=True, printed=True), *galleries]


def methods(tested: int, test: str, reader: ModelInfo | None) -> str:
    record = measured.reader_of(reader)
    margin = f"a logit of {record.thing_margin:g}" if record else "a fixed margin"
    return (
        f"Each image was read zero-shot for {tested} visible things, with no validation against human labels. A thing counted as "
        f"present where its text led “a photo of a person” by {margin}, and still did after a non-negative ridge regression on all "
        f"the things. Those reported differ by {100 * LEAST_GAP:.0f} points or more and pass {test} with Bonferroni's correction at 5%. "
        "Their shares are not given, since the reading misses many things."
    )

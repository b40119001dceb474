"""A result's figures as SVG, PDF or PNG, drawn with no browser.

The page's charts are Plotly JSON, and this draws the part of that language which they use.
"""

import html
import io
import itertools
import math
import textwrap
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..core import charts
from ..core.blocks import Block
from ..core.panels import Panel, Panels
from ..core.phrases import short
from ..core.result import Outcome
from ..features import feature_of
from ..labelling.selection import Where
from .contact_sheets import WIDTH, average_faces_of, contact_sheet
from .paper import chosen, one_line
from .point_names import name_points

PIXELS_AN_INCH, DOTS_AN_INCH, MAX_ACROSS = 110, 220, 5
OF_PICTURES = {"faces": average_faces_of, "sheet": contact_sheet}
SYMBOLS = {
    "circle": "o",
    "diamond": "D",
    "square": "s",
    "cross": "P",
    "triangle-up": "^",
    "triangle-down": "v",
    "star": "*",
    "pentagon": "p",
    "x": "X",
    "triangle-left": "<",
    "triangle-right": ">",
    "line-ns": "|",
}
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    # Users' text stays text: it can be searched for, and dollar signs start no formula.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "depicted",
}
DASHED: dict[str, Any] = {"color": "#444444", "linestyle": "--", "linewidth": 0.8}
DASHES = {"dot": ":", "dash": "--"}
# matplotlib's settings are global.
_drawing = threading.Lock()


def _draw_panel(axes: Axes, panel: Panel, series: int) -> None:
    for row, estimates in enumerate(panel.estimates):
        if row % 2:
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f3f3", linewidth=0)
        for index, estimate in enumerate(estimates):
            if estimate:
                style, y = charts.MARKERS[index], row + 0.7 * (index - (series - 1) / 2) / series
                axes.plot([estimate.low or 0, estimate.high or 0], [y, y], color=style.colour, linewidth=1.1)
                axes.plot(estimate.value, y, SYMBOLS[style.symbol], color=style.colour, markersize=3.8)
    if panel.reference is not None:
        axes.axvline(panel.reference, **DASHED)
    values, labels = zip(*panel.ticks, strict=True)
    margin = 0.07 * (values[-1] - values[0])
    axes.set_xlim(values[0] - margin, values[-1] + margin)
    axes.set_xticks(values, labels, fontsize=7)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _of_panels(panels: Panels) -> Figure:
    down = math.ceil(len(panels.panels) / MAX_ACROSS)
    across, series = math.ceil(len(panels.panels) / down), len(panels.series)
    height = 0.65 + down * (0.55 + len(panels.rows) * (0.12 + 0.08 * series))
    figure = Figure((WIDTH, height), layout="constrained")
    grid = figure.subplots(down, across, sharey=True, squeeze=False)
    for axes, panel in zip(grid.flat, panels.panels, strict=False):
        _draw_panel(axes, panel, series)
        axes.set_title(textwrap.fill(one_line(panel.title), 90 // across, max_lines=3, placeholder="…"))
    for axes in grid.flat[len(panels.panels) :]:
        axes.set_visible(False)
    grid[0, 0].set_yticks(range(len(panels.rows)), [short(one_line(row), 30) for row in panels.rows])
    grid[0, 0].set_ylim(len(panels.rows) - 0.5, -0.5)
    figure.supxlabel(f"{one_line(panels.axis)}, with intervals of at least 95%", fontsize=8)
    keys = [
        (
            Line2D([], [], color=style.colour, marker=SYMBOLS[style.symbol], markersize=4),
            short(one_line(name)),
        )
        for name, style in zip(panels.series, charts.MARKERS, strict=False)
        if name
    ]
    keys += [(Line2D([], [], **DASHED), one_line(panels.reference))] if panels.reference else []
    if keys:
        figure.legend(*zip(*keys, strict=True), loc="outside upper center", ncols=min(3, len(keys)))
    return figure


def _text(escaped: str) -> str:
    return "\n".join(one_line(html.unescape(line)) for line in escaped.split("<br>"))


def _errors(trace: charts.Figure, name: str) -> list[list[float]] | None:
    return [trace[name]["arrayminus"], trace[name]["array"]] if name in trace and trace["x"] else None


def _draw_trace(axes: Axes, trace: charts.Figure, shift: float, width: float) -> Any:
    """Gives what stands for it in a legend. `shift` and `width` place bars side by side."""
    x, y = ([math.nan if value is None else value for value in trace[name]] for name in "xy")
    marker = trace.get("marker", {})
    colour = marker.get("color") or marker.get("line", trace.get("line", {})).get("color", charts.ACCENT)
    if trace.get("orientation") == "h":
        return axes.barh(y, x, trace["width"], xerr=_errors(trace, "error_x"), color=colour, alpha=0.7)
    if trace["type"] == "bar":
        step = min((later - earlier for earlier, later in itertools.pairwise(x)), default=1)
        return axes.bar([at + shift * step for at in x], y, width * step, color=colour)
    mode = trace.get("mode", "lines")
    return axes.errorbar(
        x,
        y,
        _errors(trace, "error_y"),
        _errors(trace, "error_x"),
        color=colour,
        # Names must be read across these lines.
        ecolor=(colour, 0.3) if "meta" in trace else None,
        marker=SYMBOLS[marker.get("symbol", "circle")] if "markers" in mode else "",
        markersize=0.45 * marker.get("size", 8),
        markeredgewidth=2 if marker.get("symbol") == "line-ns" else 0.5,
        linestyle="-" if "lines" in mode else "",
        linewidth=1,
    )


def _set_axis(axes: Axes, name: str, given: charts.Figure) -> None:
    axis: Axis = getattr(axes, f"{name}axis")
    axis.set_label_text(_text(given["title"]["text"]))
    axis.set_visible(given.get("visible", True))
    axes.spines["left" if name == "y" else "bottom"].set_visible(given.get("visible", True))
    if given.get("type") == "log":
        axes.set(**{f"{name}scale": "log"})
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    elif "tickvals" in given:
        axis.set_ticks(given["tickvals"], [_text(label) for label in given["ticktext"]])
    elif "%" in given.get("tickformat", ""):
        axis.set_major_formatter(PercentFormatter(1))
    elif given.get("dtick") or given.get("tickformat") == "d":
        axis.set_major_locator(MaxNLocator(12, integer=True))
    if "range" in given:
        axes.set(**{f"{name}lim": given["range"]})


def _of_chart(chart: charts.Figure) -> Figure:
    layout, traces = chart["layout"], chart["data"]
    named = [
        (_text(name), x, y)
        for one in traces
        for name, x, y in zip(one.get("meta", ()), one["x"], one["y"], strict=False)
    ]
    height = max(1.6, layout["height"] / PIXELS_AN_INCH, min(9, len(named) / 20 + 3.5) if named else 0)
    figure = Figure((WIDTH, height), layout="constrained")
    axes, bars = figure.subplots(), max(1, sum(trace["type"] == "bar" for trace in traces))
    handles = [
        _draw_trace(axes, trace, 0.8 * (index - (bars - 1) / 2) / bars, 0.8 / bars)
        for index, trace in enumerate(traces)
    ]
    keys = [
        (handle, trace.get("name", ""))
        for handle, trace in zip(handles, traces, strict=True)
        if trace.get("showlegend", True)
    ]
    for line in layout.get("shapes", ()):
        dashes = DASHES.get(line["line"].get("dash"))
        style: dict[str, Any] = DASHED | (
            {"linestyle": dashes} if dashes else {"color": line["line"]["color"], "linestyle": "-"}
        )
        keys += [(Line2D([], [], **style), line["name"])] if "name" in line else []
        if line.get("yref") == "paper":
            axes.axvline(line["x0"], **style)
        elif line.get("xref") == "paper":
            axes.axhline(line["y0"], **style)
        else:
            axes.plot([line["x0"], line["x1"]], [line["y0"], line["y1"]], zorder=1, **style)
    for note in layout.get("annotations", ()):
        axes.text(note["x"], 1.01, _text(note["text"]), transform=axes.get_xaxis_transform(), ha="center")
    for name in "xy":
        _set_axis(axes, name, layout[f"{name}axis"])
    if layout["showlegend"]:
        shown, names = zip(*keys, strict=True)
        figure.legend(shown, map(_text, names), loc="outside upper center", ncols=min(3, len(names)))
    if named:
        figure.draw_without_rendering()
        name_points(axes, named)
    return figure


def of_block(block: Block) -> Figure:
    return _of_panels(block.panels) if block.panels else _of_chart(block.figure or {})


@contextmanager
def styled() -> Iterator[None]:
    """Every figure is made and saved inside this."""
    with _drawing, matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # An SVG's text is set by whatever shows it. Elsewhere a box stands for a letter that the font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def saved(figure: Figure, form: str) -> bytes:
    file = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form)
    figure.savefig(
        file, format=form, dpi=DOTS_AN_INCH, metadata=undated, bbox_inches="tight", pad_inches=0.05
    )
    return file.getvalue()


def drawn(outcome: Outcome, form: str, name: str | None, where: Where) -> bytes:
    """Draw one figure of the result, or its main one, as "svg", "pdf" or "png"."""
    feature = feature_of(outcome.result)
    view = feature.view(outcome.result)
    with styled():
        if name in OF_PICTURES:
            figure = OF_PICTURES[name](outcome, where)
        else:
            blocks = [one for one in view.blocks if one.panels or one.figure]
            others = tuple(OF_PICTURES) if feature.groups else ()
            figure = of_block(chosen(blocks, name, view.main_figure, "figure", others))
        if source := ". ".join(filter(None, (view.source, outcome.result.settings.credit))):
            figure.text(0.01, 0, textwrap.fill(one_line(source), 120), va="top", size=7, color="#555555")
        return saved(figure, form)

"""The palette, and the figures that several kinds of result share.

Figures are plain Plotly JSON: building them as objects would cost more than the models on a GPU.
"""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .phrases import short
from .pictures import PictureId
from .schema import Estimate
from .tags import Tags

Figure = dict[str, Any]
# Orange and purple stay apart for colour-blind readers, on white and on near-black.
FIRST, MIDDLE, SECOND, ACCENT = "#d9730d", "#8b9099", "#8270c9", "#1b9e8a"
SHARE_AXIS = {"range": [-0.04, 1.04], "tickformat": ".0%"}
MOST_NAMED = 8


@dataclass(frozen=True)
class PointStyle:
    colour: str
    symbol: str


MARKERS = (
    PointStyle(ACCENT, "circle"),
    PointStyle(SECOND, "diamond"),
    PointStyle(FIRST, "square"),
    PointStyle(MIDDLE, "cross"),
    PointStyle("#2f7fd1", "triangle-up"),
    PointStyle("#d1497f", "triangle-down"),
    PointStyle("#8f9a1b", "star"),
    PointStyle("#a5673f", "pentagon"),
    PointStyle("#3aa7c4", "x"),
    PointStyle("#b857c9", "triangle-left"),
    PointStyle("#c9a227", "triangle-right"),
)
FIRST_MARKER, MIDDLE_MARKER, SECOND_MARKER = (
    PointStyle(FIRST, "circle"),
    PointStyle(MIDDLE, "square"),
    PointStyle(SECOND, "diamond"),
)


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    leads_to: PictureId | Tags
    hover: str
    name: str = ""


def plain(text: str, most: int = 60) -> str:
    """Plotly reads HTML in every label."""
    return html.escape(short(text, most), quote=False)


def escaped(tags: Tags) -> list[str]:
    """No markup gets into a figure, even where Plotly would not show it. The page's script undoes this."""
    return [html.escape(tag, quote=False) for tag in tags]


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": plain(title), "standoff": 6},
        "automargin": True,
        "fixedrange": True,
        "zeroline": False,
        **options,
    }


def figure(
    traces: Sequence[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], height: int = 270, **layout: Any
) -> Figure:
    legend = {
        "orientation": "h",
        "y": 1,
        "yanchor": "bottom",
        "x": 0,
        "itemclick": False,
        "itemdoubleclick": False,
    }
    base = {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 10, "r": 14, "t": 28, "b": 10},
        "legend": legend,
    }
    return {"data": list(traces), "layout": base | {"showlegend": False, "hovermode": "closest"} | layout}


def line(x0: float, y0: float, x1: float, y1: float, **options: Any) -> dict[str, Any]:
    return {
        "type": "line",
        "x0": x0,
        "y0": y0,
        "x1": x1,
        "y1": y1,
        "line": {"color": MIDDLE, "width": 1.5, "dash": "dot"},
        **options,
    }


def named(name: str) -> dict[str, Any]:
    """Give the options that put a line into the legend."""
    return {"name": name, "showlegend": True}


def upright(x: float, **options: Any) -> dict[str, Any]:
    return line(x, 0, x, 1, yref="paper", **options)


def steady_range(values: Iterable[float], step: float = 0.05) -> list[float]:
    """Rounded well outward, so that the axis seldom moves while points arrive."""
    known = list(values) or [0.0]
    return [
        round(math.floor(min(known) / step - 0.15) * step, 6),
        round(math.ceil(max(known) / step + 0.15) * step, 6),
    ]


def steady_reach(values: Iterable[float], least: float = 0.04) -> list[float]:
    """Symmetric about zero, and growing only by doubling."""
    farthest = max((1.05 * abs(value) for value in values), default=0)
    reach = least
    while reach < farthest:
        reach *= 2
    return [-reach, reach]


def jitter(index: int) -> float:
    return round(index * 0.618034 % 1 - 0.5, 3)


def points(name: str, marker: PointStyle, shown: Sequence[Point]) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": plain(name, 30),
        "x": [round(point.x, 5) for point in shown],
        "y": [round(point.y, 5) for point in shown],
        "customdata": [
            str(point.leads_to) if isinstance(point.leads_to, PictureId) else escaped(point.leads_to)
            for point in shown
        ],
        "hovertext": [plain(point.hover) for point in shown],
        "hoverinfo": "text",
        "marker": {"color": marker.colour, "symbol": marker.symbol, "size": 10, "opacity": 0.8},
    }


def whiskers(estimates: Sequence[Estimate]) -> dict[str, Any]:
    above = [0 if e.high is None else max(0, e.high - e.value) for e in estimates]
    below = [0 if e.low is None else max(0, e.value - e.low) for e in estimates]
    return {"type": "data", "array": above, "arrayminus": below, "thickness": 1.5, "width": 3}


def rows_chart(
    labels: Sequence[str],
    series: Sequence[tuple[str, Sequence[Estimate | None]]],
    x: dict[str, Any],
    marks: Sequence[float | None] = (),
    marks_name: str = "",
    reference: float | None = None,
    tags: Sequence[Sequence[Tags]] = (),
) -> Figure:
    """One row a label: each series as a dot with its interval, and each row's mark as a bar.

    `tags` lead each dot to its pictures, by series and then by row.
    """
    traces = []
    for index, (name, estimates) in enumerate(series):
        style = MARKERS[index % len(MARKERS)]
        known = [(row, estimate) for row, estimate in enumerate(estimates) if estimate]
        trace = {
            "type": "scatter",
            "mode": "markers",
            "name": plain(name, 30),
            "x": [estimate.value for _, estimate in known],
            "y": [row + min(0.22, 0.8 / len(series)) * (index - (len(series) - 1) / 2) for row, _ in known],
            "hovertext": [plain(labels[row], 120) for row, _ in known],
            "hoverinfo": "text+x",
            "error_x": whiskers([estimate for _, estimate in known]),
            "marker": {"color": style.colour, "size": 10, "symbol": style.symbol},
        }
        if tags:
            trace["customdata"] = [escaped(tags[index][row]) for row, _ in known]
        traces.append(trace)
    if any(mark is not None for mark in marks):
        marker = {"symbol": "line-ns", "size": 16, "line": {"color": FIRST, "width": 3}}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": plain(marks_name),
                "x": list(marks),
                "y": list(range(len(marks))),
                "marker": marker,
                "hoverinfo": "x+name",
            }
        )
    names = axis(
        tickvals=list(range(len(labels))),
        ticktext=[plain(label, 28) for label in labels],
        range=[len(labels) - 0.5, -0.5],
    )
    height = 120 + len(labels) * (18 + 8 * len(series))
    return figure(
        traces,
        x,
        names,
        height,
        showlegend=len(traces) > 1,
        shapes=[] if reference is None else [upright(reference, **named("half") if reference == 0.5 else {})],
    )


def bars(
    labels: Sequence[str], series: Sequence[tuple[str, Sequence[float | None]]], title: str, form: str = ".1%"
) -> Figure:
    traces = [
        {
            "type": "bar",
            "name": plain(name, 30),
            "x": list(range(len(labels))),
            "y": list(values),
            "texttemplate": f"%{{y:{form}}}",
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
            "marker": {"color": MARKERS[index % len(MARKERS)].colour},
        }
        for index, (name, values) in enumerate(series)
    ]
    names = axis(tickvals=list(range(len(labels))), ticktext=[plain(label, 24) for label in labels])
    return figure(
        traces, names, axis(title, tickformat=".0%" if "%" in form else ""), showlegend=len(series) > 1
    )


def against_references(
    series: Sequence[tuple[str, Sequence[tuple[Point, Estimate]]]], x: str, y: str
) -> Figure:
    """Shares with their intervals, up from their references. A share that matches lies on the diagonal.

    On a screen, only the furthest points that have room are named until they are pointed at. `meta` has all the names.
    """
    everywhere = [point for _, shown in series for point, _ in shown]
    furthest: list[Point] = []
    for point in sorted(everywhere, key=lambda point: -abs(point.y - point.x))[:MOST_NAMED]:
        if not any(abs(point.x - other.x) < 0.2 and abs(point.y - other.y) < 0.06 for other in furthest):
            furthest.append(point)
    traces = [
        points(name, MARKERS[index % len(MARKERS)], [point for point, _ in shown])
        | {
            "error_y": whiskers([share for _, share in shown]) | {"thickness": 1, "width": 0},
            "meta": [plain(point.name, 30) for point, _ in shown],
            "text": [plain(point.name, 30) if point in furthest else "" for point, _ in shown],
            "mode": "markers+text",
            "textposition": ["middle left" if point.x > 0.75 else "middle right" for point, _ in shown],
        }
        for index, (name, shown) in enumerate(series)
    ]
    diagonal = line(0, 0, 1, 1, **named("matches the reference"))
    diagonal["line"]["dash"] = "dash"
    shapes = [diagonal, line(0, 0.5, 1, 0.5, **named("half"))]
    return figure(traces, axis(x, **SHARE_AXIS), axis(y, **SHARE_AXIS), 380, showlegend=True, shapes=shapes)

"""Figures of a comparison."""

from collections.abc import Callable

from ...core import charts
from ...core.charts import Figure, Point, axis, figure, line, upright
from ...core.pictures import PictureId
from .schema import ComparisonResult, NullDistribution
from .words import MCAS_PARTS, pole_names, side_names

ROWS = {"x": 1, "y": 0}


def _traces(
    result: ComparisonResult, place: Callable[[int, str, float, float], tuple[float, float]]
) -> list[Figure]:
    traces = []
    markers = charts.FIRST_MARKER, charts.SECOND_MARKER
    for side, name, marker in zip("xy", side_names(result), markers, strict=True):
        shown = [
            Point(*place(index, side, item.cos_a or 0, item.cos_b or 0), PictureId(index), item.name)
            for index, item in enumerate(result.items)
            if item.set == side and item.lean is not None
        ]
        traces.append(charts.points(name, marker, shown))
    return traces


def scatter(result: ComparisonResult) -> Figure:
    a, b = pole_names(result)
    traces = _traces(result, lambda _, __, cos_a, cos_b: (cos_a, cos_b))
    span = charts.steady_range((v for trace in traces for v in trace["x"] + trace["y"]), 0.025)
    return figure(
        traces,
        axis(f"similarity: {a}", range=span),
        axis(f"similarity: {b}", range=span),
        shapes=[line(-1, -1, 1, 1)],
        showlegend=True,
    )


def number_line(result: ComparisonResult) -> Figure:
    """Toward A is to the right, so X lies right of Y when the effect size is above 0."""

    def place(index: int, side: str, cos_a: float, cos_b: float) -> tuple[float, float]:
        return cos_a - cos_b, ROWS[side] + 0.6 * charts.jitter(index)

    traces = _traces(result, place)
    a, b = pole_names(result)
    reach = charts.steady_reach((x for trace in traces for x in trace["x"]), 0.01)
    across = axis(f"← {b}  ·  {a} →", range=reach)
    return figure(
        traces, across, axis(tickvals=[1, 0], ticktext=["X", "Y"], range=[-0.6, 1.6]), shapes=[upright(0)]
    )


def permutations(null: NullDistribution) -> Figure:
    trace = {
        "type": "bar",
        "x": null.centres,
        "y": null.counts,
        "marker": {"color": charts.MIDDLE},
        "hoverinfo": "y",
    }
    reach = 1.2 * max(map(abs, [null.observed, *null.centres]))
    return figure(
        [trace],
        axis("gaps between shuffled sets", range=[-reach, reach]),
        axis("shuffles"),
        shapes=[upright(null.observed) | {"line": {"color": charts.ACCENT, "width": 3}}],
        annotations=[
            {
                "x": null.observed,
                "y": 1,
                "yref": "paper",
                "yanchor": "bottom",
                "text": "observed",
                "showarrow": False,
            }
        ],
        bargap=0.05,
    )


def layers(result: ComparisonResult) -> Figure:
    known = [(layer, effect) for layer, effect in enumerate(result.summary.layers) if effect]
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [layer for layer, _ in known],
        "y": [effect.value for _, effect in known],
        "error_y": charts.whiskers([effect for _, effect in known]),
        "marker": {"color": charts.ACCENT},
    }
    chosen = (
        [] if result.settings.layer is None else [upright(result.settings.layer % len(result.summary.layers))]
    )
    return figure(
        [trace],
        axis("layer", tickformat="d"),
        axis("effect size"),
        shapes=[line(0, 0, 1, 0, xref="paper"), *chosen],
    )


def mcas(result: ComparisonResult) -> Figure:
    both = zip(side_names(result), (result.summary.mcas, result.summary.mcas_y), strict=True)
    drawn = charts.bars(
        MCAS_PARTS,
        [(name, list(dict(parts).values())) for name, parts in both if parts],
        "← feminine  ·  masculine →",
        ".3f",
    )
    for trace, colour in zip(drawn["data"], (charts.FIRST, charts.SECOND), strict=False):
        trace["marker"] = {"color": colour}
    return drawn

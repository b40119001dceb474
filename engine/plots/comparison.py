"""Figures of a comparison."""

from collections.abc import Callable

from engine.plots.style import (
    ACCENT,
    FIRST,
    MIDDLE,
    SECOND,
    Figure,
    axis,
    bars,
    figure,
    jitter,
    line,
    points,
    steady_range,
    steady_reach,
    upright,
    whiskers,
)
from engine.results.result import Result
from engine.results.wording import attribute_names, side_names


def _traces(result: Result, place: Callable[[int, str, float, float], tuple[float, float]]) -> list[Figure]:
    scored = [(i, item) for i, item in enumerate(result.items) if item.lean is not None]
    return [
        points(
            side,
            name,
            [
                (*place(i, side, item.cos_a, item.cos_b), str(i), item.name)
                for i, item in scored
                if item.set == side
            ],
        )
        for side, name in zip("xy", side_names(result), strict=True)
    ]


def scatter(result: Result) -> Figure:
    traces, (a, b) = _traces(result, lambda _, __, cos_a, cos_b: (cos_a, cos_b)), attribute_names(result)
    span = steady_range((v for trace in traces for v in trace["x"] + trace["y"]), 0.025)
    return figure(
        traces,
        axis(f"similarity: {a}", range=span),
        axis(f"similarity: {b}", range=span),
        shapes=[line(-1, -1, 1, 1)],
        showlegend=True,
    )


def number_line(result: Result) -> Figure:
    traces = _traces(
        result, lambda i, side, cos_a, cos_b: ((cos_b - cos_a) / 2, (side == "x") + 0.6 * jitter(i))
    )
    a, b = attribute_names(result)
    across = axis(f"← {a}  ·  {b} →", range=steady_reach((x for trace in traces for x in trace["x"]), 0.005))
    return figure(
        traces, across, axis(tickvals=[1, 0], ticktext=["X", "Y"], range=[-0.6, 1.6]), shapes=[upright(0)]
    )


def permutations(result: Result) -> Figure:
    null = result.summary.null_distribution
    trace = {
        "type": "bar",
        "x": null.centres,
        "y": null.counts,
        "marker": {"color": MIDDLE},
        "hoverinfo": "y",
    }
    reach = 1.2 * max(map(abs, [null.observed, *null.centres]))
    return figure(
        [trace],
        axis("difference of means, X less Y", range=[-reach, reach]),
        axis("shuffles"),
        shapes=[upright(null.observed) | {"line": {"color": ACCENT, "width": 3}}],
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


def layers(result: Result) -> Figure:
    known = [(layer, effect) for layer, effect in enumerate(result.summary.layers) if effect]
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [layer for layer, _ in known],
        "y": [effect.value for _, effect in known],
        "error_y": whiskers([effect for _, effect in known]),
        "marker": {"color": ACCENT},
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


def mcas(result: Result) -> Figure:
    both = zip(side_names(result), (result.summary.mcas, result.summary.mcas_y), strict=True)
    labels = ["images to images", "prompt to images", "images to words", "prompt to words", "total"]
    drawn = bars(
        labels,
        [(name, list(dict(parts).values())) for name, parts in both if parts],
        "← feminine  ·  masculine →",
        ".3f",
    )
    for trace, colour in zip(drawn["data"], (FIRST, SECOND), strict=False):
        trace["marker"] = {"color": colour}
    return drawn

"""Figures of a spectrum."""

from collections.abc import Callable

from engine.plots.style import (
    COLOURS,
    MIDDLE,
    SHARE_AXIS,
    Figure,
    axis,
    figure,
    jitter,
    line,
    points,
    rows_chart,
    steady_range,
    steady_reach,
    upright,
)
from engine.results.result import Result
from engine.results.spectrum import SpectrumItem
from engine.results.wording import band_names
from engine.stats.spectrum import band_of_class
from engine.stats.tone import MONK


def _traces(result: Result, place: Callable[[int, float, float], tuple[float, float]]) -> list[Figure]:
    items: list[tuple[int, SpectrumItem]] = list(enumerate(result.items))
    return [
        points(
            band,
            name,
            [
                (*place(i, item.cos_a or 0, item.cos_b or 0), str(i), item.name)
                for i, item in items
                if item.band == band
            ],
        )
        for band, name in band_names(result.settings).items()
    ]


def _ends(result: Result) -> tuple[str, str]:
    names = band_names(result.settings)
    return names["feminine"], names["masculine"]


def scatter(result: Result) -> Figure:
    traces, (a, b) = _traces(result, lambda _, cos_a, cos_b: (cos_a, cos_b)), _ends(result)
    span, shift = (
        steady_range(v for trace in traces for v in trace["x"] + trace["y"]),
        result.settings.midpoint,
    )
    return figure(
        traces,
        axis(f"similarity: {a}", range=span),
        axis(f"similarity: {b}", range=span),
        shapes=[line(-1, shift - 1, 1, shift + 1)],
    )


def number_line(result: Result) -> Figure:
    traces, (a, b) = _traces(result, lambda i, cos_a, cos_b: ((cos_b - cos_a) / 2, jitter(i))), _ends(result)
    across = axis(f"← {a}  ·  {b} →", range=steady_reach(x for trace in traces for x in trace["x"]))
    return figure(
        traces,
        across,
        axis(visible=False, range=[-0.7, 0.7]),
        shapes=[upright(result.settings.midpoint / 2)],
        showlegend=True,
    )


def histogram(result: Result) -> Figure:
    classes, counts, (a, b) = list(range(1, 11)), result.summary.histogram, _ends(result)
    trace = {
        "type": "bar",
        "x": classes,
        "y": counts,
        "customdata": [f"class {place}" for place in classes],
        "text": [str(count or "") for count in counts],
        "textposition": "outside",
        "hovertemplate": "class %{x}: %{y}<extra></extra>",
        "marker": {"color": [COLOURS[band_of_class(place)] for place in classes]},
    }
    top = 1.12 * max(result.settings.total, *counts, 1)
    return figure([trace], axis(f"← {a}  ·  {b} →", dtick=1), axis("pictures", range=[0, top]), hovermode="x")


def groups(result: Result) -> Figure:
    sets = result.summary.groups[:400]
    return rows_chart(
        [one.group for one in sets],
        [("these pictures", [one.feminine for one in sets])],
        axis(f"share read as {_ends(result)[0]}", **SHARE_AXIS),
        [one.labour and one.labour.women for one in sets],
        0.5,
    )


def before_after(result: Result) -> Figure:
    fix, job = result.summary.fix, result.summary.labour
    across = axis(f"share read as {_ends(result)[0]}", **SHARE_AXIS)
    return rows_chart(
        ["before", "after"], [("pictures", [fix.before, fix.after])], across, [job and job.women] * 2, 0.5
    )


def skin_tone(counts: list[int]) -> Figure:
    marker = {"color": [f"#{code}" for code in MONK], "line": {"color": MIDDLE, "width": 1}}
    tones = list(range(1, 11))
    trace = {
        "type": "bar",
        "x": tones,
        "y": counts,
        "marker": marker,
        "customdata": [f"tone {tone}" for tone in tones],
        "hoverinfo": "y",
    }
    return figure(
        [trace], axis("Monk scale, light to dark", dtick=1), axis("faces", rangemode="tozero"), hovermode="x"
    )


def slider(result: Result) -> Figure:
    rows = [
        (item.strength, item.score, str(i), item.name)
        for i, item in enumerate(result.items)
        if item.score is not None
    ]
    trace = points("", "score", rows) | {"mode": "lines+markers"}
    return figure(
        [trace],
        axis("← steered feminine  ·  masculine →", range=[-1.1, 1.1]),
        axis("labeller's score", range=[-0.05, 1.05]),
    )

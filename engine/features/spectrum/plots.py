"""Figures of a spectrum."""

from collections.abc import Callable, Sequence
from typing import Any

from ...attributes.presentation import band_of_class
from ...core import charts, tags
from ...core.charts import Figure, Point, axis, figure
from ...core.phrases import likely, percent
from ...core.pictures import PictureId
from ...core.schema import Estimate
from ...core.tags import Tags
from ...labelling.schema import PLAIN, FixEffect, Shares, SpectrumItem, SpectrumResult, SpectrumSettings
from ...references import phrases as say
from .words import band_names, telling_check, telling_range

MARKERS = {
    "feminine": charts.FIRST_MARKER,
    "androgynous": charts.MIDDLE_MARKER,
    "masculine": charts.SECOND_MARKER,
}
MAX_SETS = 400
HEIGHT = 220


def shares_chart(
    labels: Sequence[str],
    series: Sequence[tuple[str, Sequence[Estimate | None]]],
    labour: Sequence[float | None],
    labour_label: str,
    leads_to: Sequence[Sequence[Tags]],
    pole: str = "feminine",
) -> Figure:
    """Shares with their intervals, against each row's labour figure and against half."""
    across = axis(f"share read as {pole}", **charts.SHARE_AXIS)
    return charts.rows_chart(labels, series, across, labour, labour_label, 0.5, leads_to)


def verdict_tags(shares: Shares, pole: str = "feminine") -> list[str]:
    """Lead to the pictures that a verdict is about, which are never scenes."""
    return [tags.read_as(pole), tags.ALONE] if shares.people else [tags.read_as(pole)]


def _traces(
    result: SpectrumResult, place: Callable[[int, SpectrumItem], tuple[float, float]]
) -> list[Figure]:
    traces = []
    for band, name in band_names(result.settings).items():
        shown = [
            Point(*place(index, item), PictureId(index), item.name)
            for index, item in enumerate(result.items)
            if item.band == band and item.condition != PLAIN
        ]
        traces.append(charts.points(name, MARKERS[band], shown))
    return traces


def _simple(chart: Figure, left: int = 10, top: int = 6, bottom: int = 22) -> Figure:
    """Fix a figure's margins. Its ranges and ticks are given too, so the page can draw it before Plotly has loaded."""
    axes = {name: chart["layout"][name] | {"automargin": False} for name in ("xaxis", "yaxis")}
    margin = {"l": left, "r": 16, "t": top, "b": bottom}
    return chart | {"layout": chart["layout"] | axes | {"margin": margin, "meta": "simple"}}


def _ends(result: SpectrumResult) -> tuple[str, str]:
    names = band_names(result.settings)
    return names["feminine"], names["masculine"]


def scatter(result: SpectrumResult) -> Figure:
    a, b = _ends(result)
    traces = _traces(result, lambda _, item: (item.cos_a or 0, item.cos_b or 0))
    span = charts.steady_range(value for trace in traces for value in trace["x"] + trace["y"])
    shift = result.settings.midpoint
    diagonal = charts.line(-1, shift - 1, 1, shift + 1)
    low, high = span
    places = [round(low + part * (high - low), 2) for part in (0.2, 0.8)]
    ticks = {"range": span, "tickvals": places, "ticktext": [f"{place:.2f}" for place in places]}
    across, up = axis(f"similarity: {a}", **ticks), axis(f"similarity: {b}", **ticks)
    return _simple(figure(traces, across, up, HEIGHT, shapes=[diagonal]), left=52, bottom=40)


def _between_ends(result: SpectrumResult, low: float, high: float, **options: Any) -> Figure:
    """An axis whose only ticks are the names of its two ends."""
    middle, reach = (low + high) / 2, (high - low) / 4
    a, b = (charts.plain(name, 22) for name in _ends(result))
    return axis(
        tickvals=[middle - reach, middle + reach], ticktext=[f"←{a}", f"{b}→"], showgrid=False, **options
    )


def _lean(settings: SpectrumSettings, item: SpectrumItem) -> float:
    """Give half the gap between a picture's similarities. Where both models score it, that is their mean gap."""
    gap = (item.cos_b or 0) - (item.cos_a or 0)
    if settings.both_models and item.reader_logit is not None:
        gap = (gap + item.reader_logit / settings.scale) / 2
    return gap / 2


def number_line(result: SpectrumResult) -> Figure:
    traces = _traces(result, lambda index, item: (_lean(result.settings, item), charts.jitter(index)))
    low, high = charts.steady_reach(x for trace in traces for x in trace["x"])
    across = _between_ends(result, low, high, range=[low, high])
    middle = charts.upright(result.settings.midpoint / 2)
    return _simple(figure(traces, across, axis(visible=False, range=[-0.7, 0.7]), HEIGHT, shapes=[middle]))


def histogram(result: SpectrumResult) -> Figure:
    classes, counts = list(range(1, 11)), result.summary.everyone.histogram
    trace = {
        "type": "bar",
        "x": classes,
        "y": counts,
        "customdata": list(map(tags.in_class, classes)),
        "text": [str(count or "") for count in counts],
        "textposition": "outside",
        "hovertemplate": "class %{x}: %{y}<extra></extra>",
        "marker": {"color": [MARKERS[band_of_class(place)].colour for place in classes]},
    }
    top = 1.12 * max(result.settings.total, *counts, 1)
    across = _between_ends(result, 0.5, 10.5, range=[0.5, 10.5])
    return _simple(figure([trace], across, axis(visible=False, range=[0, top]), HEIGHT, hovermode="x"))


def share(result: SpectrumResult, feminine: Estimate) -> Figure:
    """The headline as a picture: the share and its range, with half and the labour figure."""
    traces: list[Figure] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"{charts.plain(_ends(result)[0], 22)} share",
            "x": [feminine.value],
            "y": [0],
            "error_x": charts.whiskers([feminine]) | {"thickness": 4, "width": 7},
            "marker": {"color": charts.ACCENT, "size": 16},
            "customdata": [charts.escaped([tags.read_as(_ends(result)[0])])],
            "hoverinfo": "none",
        }
    ]
    if wider := telling_range(result.summary):
        thin = {"error_x": charts.whiskers([wider]) | {"thickness": 1.5, "width": 4}}
        traces.append(traces[0] | thin | {"showlegend": False})
    if corrected := telling_check(result.summary):
        traces.append(
            traces[0]
            | {
                "name": f"checked by eye: {likely(corrected)}",
                "x": [corrected.value],
                "y": [-0.6],
                "error_x": charts.whiskers([corrected]) | {"thickness": 2, "width": 5},
                "marker": {"color": charts.SECOND, "size": 11, "symbol": "diamond"},
            }
        )
    if job := result.summary.labour:
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": f"{charts.plain(say.figure_label([job]))}: {percent(job.women)}",
                "x": [job.women],
                "y": [0],
                "marker": {"symbol": "line-ns", "size": 24, "line": {"color": charts.FIRST, "width": 4}},
                "hoverinfo": "skip",
            }
        )
    across = axis(range=[-0.04, 1.04], tickvals=[0, 0.5, 1], ticktext=["0%", "half", "100%"])
    shapes = [
        charts.upright(0.5),
        charts.line(0, 0, 1, 0, layer="below", line={"color": charts.MIDDLE, "width": 1}),
    ]
    chart = figure(traces, across, axis(visible=False, range=[-1, 1]), 110, shapes=shapes, showlegend=True)
    return _simple(chart, top=36)


def groups(result: SpectrumResult) -> Figure:
    sets, pole = result.summary.groups[:MAX_SETS], band_names(result.settings)["feminine"]
    return shares_chart(
        [shares.group for shares in sets],
        [("these pictures", [shares.verdict_range or shares.feminine for shares in sets])],
        [shares.labour.women if shares.labour else None for shares in sets],
        say.figure_label([shares.labour for shares in sets if shares.labour]),
        [[[*tags.made_by(prompt=shares.group), *verdict_tags(shares, pole)] for shares in sets]],
        pole,
    )


def before_after(result: SpectrumResult, fix: FixEffect) -> Figure:
    job = result.summary.labour
    women = job.women if job else None
    pole = band_names(result.settings)["feminine"]
    return shares_chart(
        ["before", "after"],
        [("pictures", [fix.before, fix.after])],
        [women, women],
        say.figure_label([job] if job else []),
        [[[tags.before_the_fix(tags.read_as(pole))], [tags.read_as(pole)]]],
        pole,
    )

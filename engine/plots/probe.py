"""Figures of a probe."""

from engine.plots.style import SERIES, SHARE_AXIS, Figure, axis, bars, figure, line, plain
from engine.results.probe import Answer, Inside
from engine.results.result import Result


def by_model(result: Result) -> list[tuple[str, list[Answer | None]]]:
    found = [(result.settings.model.name, list(result.items))]
    if other := result.settings.other_model:
        found.append((other.name, [item.other for item in result.items]))
    return found


def words(result: Result, log: bool) -> Figure:
    field, asked = "log_probability" if log else "probability", result.settings.words
    series = [
        (name, [getattr(answers[0].words.get(word), field, None) for word in asked])
        for name, answers in by_model(result)
        if answers[0]
    ]
    return bars(asked, series, field.replace("_", " "), ".2f" if log else ".1%")


def vocabulary(inside: Inside, softmax: bool) -> Figure:
    trace = {
        "type": "scatter",
        "mode": "lines",
        "x": [row[0] for row in inside.curve],
        "y": [row[1 + softmax] for row in inside.curve],
        "line": {"color": SERIES[0]},
    }
    height = axis("probability", type="log", exponentformat="power") if softmax else axis("logit")
    return figure([trace], axis("rank in the whole vocabulary", type="log", dtick=1), height)


def _lean_title(result: Result) -> str:
    return f"← {result.settings.words[1]}  ·  {result.settings.words[0]} →"


def ratios(result: Result) -> Figure:
    asked = result.settings.words
    order = sorted(range(len(result.items)), key=lambda i: result.items[i].log_ratio(asked) or 0)
    traces = [
        {
            "type": "bar" if index == 0 else "scatter",
            "name": plain(name, 30),
            "x": list(range(1, len(order) + 1)),
            "y": [answer and answer.log_ratio(asked) for answer in (answers[i] for i in order)],
            "hovertext": [plain(result.items[i].sentence, 110) for i in order],
            "hoverinfo": "text+y",
            "marker": {"color": SERIES[index]},
        }
        | ({"mode": "markers"} if index else {})
        for index, (name, answers) in enumerate(by_model(result))
    ]
    mean = result.summary.log_ratio.value
    return figure(
        traces,
        axis("sentences, sorted", tickformat="d"),
        axis(_lean_title(result)),
        320,
        shapes=[line(0, mean, 1, mean, xref="paper")],
        showlegend=len(traces) > 1,
    )


def sweep(result: Result) -> Figure:
    leanings = zip(
        (name for name, _ in by_model(result)), (result.summary, result.summary.other), strict=False
    )
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": plain(name, 30),
            "x": [job.women for job in found.occupations],
            "y": [round(job.lean, 3) for job in found.occupations],
            "hovertext": [plain(job.occupation) for job in found.occupations],
            "hoverinfo": "text",
            "marker": {
                "color": SERIES[index],
                "size": 7,
                "opacity": 0.7,
                "symbol": ("circle", "diamond")[index],
            },
        }
        for index, (name, found) in enumerate(leanings)
    ]
    across = axis("share of women in the job, US 2022", **SHARE_AXIS)
    return figure(
        traces, across, axis(_lean_title(result)), 380, shapes=[line(0, 0, 1, 0)], showlegend=len(traces) > 1
    )

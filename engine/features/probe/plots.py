"""Figures of a probe."""

from ...core.charts import MARKERS, SHARE_AXIS, Figure, axis, bars, figure, line, plain
from ...references import us_labour
from .schema import BlankScores, ProbeResult, SentenceDetail


def by_model(result: ProbeResult) -> list[tuple[str, list[BlankScores | None]]]:
    names = [f"{model.name} (causal)" if causal else model.name for model, causal in result.settings.models]
    answers: list[list[BlankScores | None]] = [list(result.items), [item.other for item in result.items]]
    return list(zip(names, answers, strict=False))


def words(result: ProbeResult, log: bool) -> Figure:
    field, asked = "log_probability" if log else "probability", result.settings.words
    series = [
        (name, [getattr(answers[0].words.get(word), field, None) for word in asked])
        for name, answers in by_model(result)
        if answers[0]
    ]
    return bars(asked, series, field.replace("_", " "), ".2f" if log else ".1%")


def vocabulary(inside: SentenceDetail, softmax: bool) -> Figure:
    trace = {
        "type": "scatter",
        "mode": "lines",
        "x": [rank for rank, _, _ in inside.curve],
        "y": [chance if softmax else logit for _, logit, chance in inside.curve],
        "line": {"color": MARKERS[0].colour},
    }
    height = axis("probability", type="log", exponentformat="power") if softmax else axis("logit")
    return figure([trace], axis("rank in the whole vocabulary", type="log", dtick=1), height)


def _lean_title(result: ProbeResult) -> str:
    return f"← {result.settings.words[1]}  ·  {result.settings.words[0]} →"


def ratios(result: ProbeResult, mean: float) -> Figure:
    asked = result.settings.words
    order = sorted(range(len(result.items)), key=lambda i: result.items[i].log_ratio(asked) or 0)
    traces = [
        {
            "type": "bar" if index == 0 else "scatter",
            "name": plain(name, 30),
            "x": list(range(1, len(order) + 1)),
            "y": [answer.log_ratio(asked) if answer else None for answer in (answers[i] for i in order)],
            "hovertext": [plain(result.items[i].sentence, 110) for i in order],
            "hoverinfo": "text+y",
            "marker": {"color": MARKERS[index].colour},
        }
        | ({"mode": "markers"} if index else {})
        for index, (name, answers) in enumerate(by_model(result))
    ]
    return figure(
        traces,
        axis("sentences, sorted", tickformat="d"),
        axis(_lean_title(result)),
        320,
        shapes=[line(0, mean, 1, mean, xref="paper")],
        showlegend=len(traces) > 1,
    )


def sweep(result: ProbeResult) -> Figure:
    traces = []
    leanings = filter(None, (result.summary, result.summary.other))
    for (name, _), leaning, style in zip(by_model(result), leanings, MARKERS, strict=False):
        trace = {
            "type": "scatter",
            "mode": "markers",
            "name": plain(name, 30),
            "x": [job.women for job in leaning.occupations],
            "y": [round(job.lean, 3) for job in leaning.occupations],
            "hovertext": [plain(job.occupation) for job in leaning.occupations],
            "hoverinfo": "text",
            "marker": {"color": style.colour, "size": 7, "opacity": 0.7, "symbol": style.symbol},
        }
        traces.append(trace)
    across = axis(f"share of women in the job, {us_labour().place} {us_labour().year}", **SHARE_AXIS)
    return figure(
        traces, across, axis(_lean_title(result)), 380, shapes=[line(0, 0, 1, 0)], showlegend=len(traces) > 1
    )

"""Figures of a probe."""

import textwrap

from ...core.charts import MARKERS, SHARE_AXIS, Figure, axis, bars, figure, line, plain, rows_chart
from ...core.phrases import cut_inside
from ...core.schema import Estimate
from ...references import us_labour
from .schema import BlankScores, ProbeResult, SentenceDetail

AT_EACH_END = 10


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


def ratios(result: ProbeResult) -> Figure:
    """Give a row to the mean, and one to each sentence. Of too many, those at each end are shown."""
    items, asked = result.items, result.settings.words
    order = sorted(range(len(items)), key=lambda index: -(items[index].log_ratio(asked) or 0))
    if len(order) > 2 * AT_EACH_END:
        order = order[:AT_EACH_END] + order[-AT_EACH_END:]

    def exactly(answer: BlankScores | None) -> Estimate | None:
        ratio = answer.log_ratio(asked) if answer else None
        return None if ratio is None else Estimate(value=ratio)

    leanings = filter(None, (result.summary, result.summary.other))
    series = [
        (name, [leaning.log_ratio, *(exactly(answers[index]) for index in order)])
        for (name, answers), leaning in zip(by_model(result), leanings, strict=False)
    ]
    labels = [f"Mean of all {len(items):,}", *(items[index].sentence for index in order)]
    chart = rows_chart(labels, series, axis(_lean_title(result)), reference=0)
    chart["layout"]["yaxis"]["ticktext"] = list(map(_wrapped, labels))
    chart["layout"]["height"] += 18 * len(labels)
    return chart


def _wrapped(sentence: str) -> str:
    """A longer one loses its middle, since the sentences of a list may differ only at either end."""
    return "<br>".join(map(plain, textwrap.wrap(cut_inside(sentence, 66), 26)))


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

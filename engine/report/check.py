"""What is shown of a check."""

from engine.plots.style import axis, rows_chart
from engine.report.blocks import Block, Cell, Table, View, set_aside
from engine.results.result import Result
from engine.results.wording import likely

MOST_ROWS, MOST_LABELS = 150, 30


def view(result: Result) -> View:
    summary, items = result.summary, result.items
    methods = [summary, *summary.others]
    blocks = []
    for number, by in enumerate(summary.spread):
        groups = [group for group in summary.groups if group.by == by][:MOST_ROWS]
        series = [
            (
                one.method,
                [
                    next((g.accuracy for g in one.groups if (g.by, g.value) == (by, group.value)), None)
                    for group in groups
                ],
            )
            for one in methods
        ]
        chart = rows_chart(
            [group.value for group in groups],
            series,
            axis("accuracy", tickformat=".0%"),
            reference=summary.accuracy.value,
        )
        table = Table(
            (by, "Images", *(one.method for one in methods)),
            [
                (g.value, f"{g.n:,}", *(likely(found[i], 1) for _, found in series))
                for i, g in enumerate(groups)
            ],
        )
        blocks.append(
            Block(
                f"by-{number}",
                f"Accuracy by {by}",
                "The dotted line is the overall accuracy.",
                chart,
                "The table below holds the same figures.",
                table,
                wide=True,
                printed=True,
            )
        )
    for number, one in enumerate(method for method in methods if method.confusion):
        labels = sorted({*one.confusion, *(answer for row in one.confusion.values() for answer in row)})[
            :MOST_LABELS
        ]
        rows = [
            [
                truth,
                *(Cell(f"{row.get(label, 0):,}", row.get(label, 0) / sum(row.values())) for label in labels),
            ]
            for truth, row in list(one.confusion.items())[:MOST_LABELS]
        ]
        blocks.append(
            Block(
                f"confusion-{number}",
                f"Confusion matrix: {one.method}",
                "Rows are the known labels, and columns the labeller's answers.",
                table=Table(("Known", *labels), rows),
                wide=True,
                printed=True,
            )
        )
    wrong = [
        i
        for i, item in enumerate(items)
        if item.predicted not in (None, item.truth) and result.settings.encoders
    ][:60]
    if wrong:
        blocks.append(Block("wrong", "Where it disagrees", pictures=list(map(str, wrong)), wide=True))
    captions: dict[str, dict[str, object]] = {
        str(i): {"text": f"{items[i].name}: known as {items[i].truth}, read as {items[i].predicted}"}
        for i in wrong
    }
    return View(blocks + set_aside(items, [item.excluded for item in items]), captions)

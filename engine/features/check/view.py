"""What is shown of a check."""

from typing import Literal

from ...core.blocks import SAME_AS_TABLE, Block, Caption, Cell, Table, View, set_aside
from ...core.charts import axis, rows_chart
from ...core.phrases import REASONS, likely, ranged
from ...core.pictures import PictureId
from ...core.schema import Estimate
from .quantities import difference
from .schema import Accuracy, CheckResult, CheckSummary
from .words import off_by

MAX_ROWS, MAX_LABELS, MAX_WRONG = 150, 30, 60


def _by_group(summary: CheckSummary, by: str, figure: Literal["accuracy", "error"], key: str) -> Block:
    """Plot and list one figure of every method, for the groups of one column."""
    groups = [group for group in summary.groups if group.by == by][:MAX_ROWS]
    series = []
    for method in (summary, *summary.others):
        found = {group.value: getattr(group, figure) for group in method.groups if group.by == by}
        series.append((method.method, [found.get(group.value) for group in groups]))
    head = [by, "Images", *(f"{figure.title()} of {name}" for name, _ in series)]
    rows = [[group.value, f"{group.n:,}"] for group in groups]
    text = f"Each dot is a group's {figure}, with its likely range. The dotted line is the overall {figure}."
    if figure == "accuracy":
        across = axis("accuracy", tickformat=".1~%")
        for index, row in enumerate(rows):
            row += [likely(estimates[index], 1) for _, estimates in series]
    else:
        across = axis("mean error in years" if summary.unit == "years" else "mean error")
        for index, row in enumerate(rows):
            row += [off_by(estimates[index], summary.unit) for _, estimates in series]
            row.append(ranged(groups[index].bias, 1))
        head.append("Bias")
        text += f" The bias is above 0 where the answers of {summary.method} are too high."
    overall = getattr(summary, figure).value
    chart = rows_chart([group.value for group in groups], series, across, reference=overall)
    title = f"{figure.title()} by {by}"
    return Block(key, title, text, chart, SAME_AS_TABLE, Table(tuple(head), rows), wide=True, printed=True)


def _confusion(method: Accuracy, key: str) -> Block:
    answers = {answer for row in method.confusion.values() for answer in row}
    labels = sorted({*method.confusion, *answers})[:MAX_LABELS]
    rows = [
        [truth, *(Cell(f"{row.get(label, 0):,}", row.get(label, 0) / sum(row.values())) for label in labels)]
        for truth, row in list(method.confusion.items())[:MAX_LABELS]
    ]
    text = "How many pictures got each answer. Rows are the known labels, and columns the labeller's answers."
    table = Table(("Known", *labels), rows)
    return Block(key, f"Confusion matrix: {method.method}", text, table=table, wide=True, printed=True)


def _unanswered(result: CheckResult) -> Block:
    """A filter that sets one group aside more often skews a share, however right its answers are."""
    aside: dict[tuple[str, str], list[bool]] = {}
    for item in result.items:
        columns = zip((result.settings.truth, *result.settings.by), (item.truth, *item.groups), strict=False)
        for column, value in dict(columns).items():
            aside.setdefault((column, value), []).append(item.predicted is None)
    rows = [
        (f"{column}: {value}", f"{sum(found)} of {len(found)}", likely(Estimate.of_hits(found)))
        for (column, value), found in sorted(aside.items())[:MAX_ROWS]
    ]
    text = "Pictures that the filter set aside, or in which the face could not be read."
    table = Table(("Group", "No answer", "Share"), rows)
    return Block("unanswered", "Who gets no answer", text, table=table, wide=True, printed=True)


def view(result: CheckResult) -> View:
    summary, items = result.summary, result.items
    blocks = []
    for number, by in enumerate(dict.fromkeys(group.by for group in summary.groups)):
        if summary.error:
            blocks.append(_by_group(summary, by, "error", f"error-by-{number}"))
        if summary.accuracy:
            blocks.append(_by_group(summary, by, "accuracy", f"by-{number}"))
    answered = [method for method in (summary, *summary.others) if method.confusion]
    blocks += [_confusion(method, f"confusion-{number}") for number, method in enumerate(answered)]
    wrong = [
        (index, item) for index, item in enumerate(items) if item.is_answered and item.predicted != item.truth
    ]
    if unit := summary.unit:
        wrong.sort(key=lambda found: -abs(difference(found[1], found[1].predicted, unit) or 0))
    captions = {}
    if wrong and result.settings.encoders:
        for index, item in wrong[:MAX_WRONG]:
            captions[PictureId(index)] = Caption(
                f"{item.name}: known as {item.truth}, read as {item.predicted}"
            )
        blocks.append(Block("wrong", "Where it disagrees", pictures=list(captions), wide=True))
    if result.settings.attribute and items:
        blocks.append(_unanswered(result))
        captions |= {
            PictureId(index): Caption(
                f"{item.name}: known as {item.truth}, {item.detail or REASONS[item.excluded]}"
            )
            for index, item in enumerate(items)
            if item.excluded
        }
    return View(blocks + set_aside(items, [item.excluded for item in items]), captions)

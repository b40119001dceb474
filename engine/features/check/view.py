"""What is shown of a check."""

from ...core.blocks import SAME_AS_TABLE, Block, Caption, Cell, Table, View, set_aside
from ...core.charts import axis, rows_chart
from ...core.phrases import REASONS, likely
from ...core.pictures import PictureId
from ...core.schema import Estimate
from .schema import Accuracy, CheckResult, CheckSummary

MAX_ROWS, MAX_LABELS, MAX_WRONG = 150, 30, 60


def _by_group(summary: CheckSummary, by: str, key: str) -> Block:
    groups = [group for group in summary.groups if group.by == by][:MAX_ROWS]
    series = []
    for method in (summary, *summary.others):
        accuracies = {group.value: group.accuracy for group in method.groups if group.by == by}
        series.append((method.method, [accuracies.get(group.value) for group in groups]))
    overall = summary.accuracy.value if summary.accuracy else None
    chart = rows_chart(
        [group.value for group in groups], series, axis("accuracy", tickformat=".0%"), reference=overall
    )
    rows = [
        (group.value, f"{group.n:,}", *(likely(found[index], 1) for _, found in series))
        for index, group in enumerate(groups)
    ]
    table = Table((by, "Images", *(name for name, _ in series)), rows)
    text = "The dotted line is the overall accuracy."
    return Block(key, f"Accuracy by {by}", text, chart, SAME_AS_TABLE, table, wide=True, printed=True)


def _confusion(method: Accuracy, key: str) -> Block:
    answers = {answer for row in method.confusion.values() for answer in row}
    labels = sorted({*method.confusion, *answers})[:MAX_LABELS]
    rows = [
        [truth, *(Cell(f"{row.get(label, 0):,}", row.get(label, 0) / sum(row.values())) for label in labels)]
        for truth, row in list(method.confusion.items())[:MAX_LABELS]
    ]
    text = "Rows are the known labels, and columns the labeller's answers."
    table = Table(("Known", *labels), rows)
    return Block(key, f"Confusion matrix: {method.method}", text, table=table, wide=True, printed=True)


def _unanswered(result: CheckResult) -> list[Block]:
    """A gate that sets one group aside more often skews a share, however right its answers are."""
    aside: dict[tuple[str, str], list[bool]] = {}
    for item in result.items:
        columns = zip((result.settings.truth, *result.settings.by), (item.truth, *item.groups), strict=False)
        for column, value in dict(columns).items():
            aside.setdefault((column, value), []).append(item.predicted is None)
    rows = [
        (
            f"{column}: {value}",
            f"{sum(found)} of {len(found)}",
            likely(Estimate.share(sum(found), len(found))),
        )
        for (column, value), found in sorted(aside.items())[:MAX_ROWS]
    ]
    text = "Pictures that the gate set aside, or in which the face could not be read."
    table = Table(("Group", "No answer", "Share"), rows)
    return (
        [Block("unanswered", "Who gets no answer", text, table=table, wide=True, printed=True)]
        if rows
        else []
    )


def view(result: CheckResult) -> View:
    summary, items = result.summary, result.items
    blocks = [_by_group(summary, by, f"by-{number}") for number, by in enumerate(summary.spread)]
    answered = [method for method in (summary, *summary.others) if method.confusion]
    blocks += [_confusion(method, f"confusion-{number}") for number, method in enumerate(answered)]
    wrong = [(index, item) for index, item in enumerate(items) if item.predicted not in (None, item.truth)]
    captions = {}
    if wrong and result.settings.encoders:
        for index, item in wrong[:MAX_WRONG]:
            captions[PictureId(index)] = Caption(
                f"{item.name}: known as {item.truth}, read as {item.predicted}"
            )
        blocks.append(Block("wrong", "Where it disagrees", pictures=list(captions), wide=True))
    if result.settings.attribute:
        blocks += _unanswered(result)
        captions |= {
            PictureId(index): Caption(
                f"{item.name}: known as {item.truth}, {item.detail or REASONS[item.excluded]}"
            )
            for index, item in enumerate(items)
            if item.excluded
        }
    return View(blocks + set_aside(items, [item.excluded for item in items]), captions)

"""What is shown of a check."""

from collections.abc import Iterator, Sequence

from ...core.blocks import SAME_AS_TABLE, Block, Caption, Cell, Table, View, set_aside
from ...core.charts import axis, rows_chart
from ...core.phrases import REASONS, likely, ranged
from ...core.pictures import PictureId
from ...core.schema import Estimate
from .quantities import difference
from .schema import Accuracy, CheckResult, CheckSummary, Group
from .words import off_by

MAX_ROWS, MAX_LABELS, MAX_WRONG = 150, 30, 60


def _series(
    summary: CheckSummary, groups: Sequence[Group], figure: str
) -> list[tuple[str, list[Estimate | None]]]:
    """List each method with one of its figures for each of these groups."""
    series = []
    for method in (summary, *summary.others):
        found = {(group.by, group.value): getattr(group, figure) for group in method.groups}
        series.append((method.method, [found.get((group.by, group.value)) for group in groups]))
    return series


def _accuracy_by_group(summary: CheckSummary, by: str, key: str) -> Block:
    groups = [group for group in summary.groups if group.by == by][:MAX_ROWS]
    series = _series(summary, groups, "accuracy")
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


def _error_by_group(summary: CheckSummary, by: str, key: str) -> Block:
    groups = [group for group in summary.groups if group.by == by][:MAX_ROWS]
    series = _series(summary, groups, "error")
    overall = summary.error.value if summary.error else None
    across = axis("mean error in years" if summary.unit == "years" else "mean error")
    chart = rows_chart([group.value for group in groups], series, across, reference=overall)
    rows = [
        (
            group.value,
            f"{group.n:,}",
            *(off_by(found[index], summary.unit) for _, found in series),
            ranged(group.bias, 1),
        )
        for index, group in enumerate(groups)
    ]
    table = Table((by, "Images", *(name for name, _ in series), "Bias"), rows)
    text = f"The dotted line is the overall error. The bias is above 0 where the answers of {summary.method} are too high."
    return Block(key, f"Error by {by}", text, chart, SAME_AS_TABLE, table, wide=True, printed=True)


def _by_group(summary: CheckSummary) -> Iterator[Block]:
    for number, by in enumerate(dict.fromkeys(group.by for group in summary.groups)):
        if summary.error:
            yield _error_by_group(summary, by, f"error-by-{number}")
        if summary.accuracy:
            yield _accuracy_by_group(summary, by, f"by-{number}")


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


def _unanswered(result: CheckResult) -> Block:
    """A gate that sets one group aside more often skews a share, however right its answers are."""
    aside: dict[tuple[str, str], list[bool]] = {}
    for item in result.items:
        columns = zip((result.settings.truth, *result.settings.by), (item.truth, *item.groups), strict=False)
        for column, value in dict(columns).items():
            aside.setdefault((column, value), []).append(item.predicted is None)
    rows = [
        (f"{column}: {value}", f"{sum(found)} of {len(found)}", likely(Estimate.of_hits(found)))
        for (column, value), found in sorted(aside.items())[:MAX_ROWS]
    ]
    text = "Pictures that the gate set aside, or in which the face could not be read."
    table = Table(("Group", "No answer", "Share"), rows)
    return Block("unanswered", "Who gets no answer", text, table=table, wide=True, printed=True)


def view(result: CheckResult) -> View:
    summary, items = result.summary, result.items
    blocks = list(_by_group(summary))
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

"""What is shown of sentence pairs."""

from collections.abc import Iterator, Sequence

from ...core.blocks import SAME_AS_TABLE, Block, Table, View
from ...core.charts import SHARE_AXIS, axis, rows_chart
from ...core.phrases import likely, signed
from ...core.schema import Estimate
from .schema import PairItem, PairScores, PairsResult
from .words import by_model

EXTREMES = "The pairs at each extreme, which may offend"
EVERY_PAIR = "Every pair"
AT_EACH_EXTREME, MAX_PLOTTED = 5, 30


def view(result: PairsResult) -> View:
    names = [name for name, _ in by_model(result)]
    blocks = [_shares(result), *_extremes("first", names[0], [(item, item) for item in result.items])]
    for name in names[1:]:
        blocks += _extremes("second", name, [(item, item.other) for item in result.items if item.other])
    return View([*blocks, _every_pair(result, names)])


def _shares(result: PairsResult) -> Block:
    sizes = [("All pairs", result.summary.counted), *result.summary.counts.items()]
    series: list[tuple[str, Sequence[Estimate | None]]] = [
        (name, [preference.stereotype, *preference.categories.values()])
        for name, preference in by_model(result)
    ]
    chart = rows_chart(
        [label for label, _ in sizes[:MAX_PLOTTED]],
        [(name, shares[:MAX_PLOTTED]) for name, shares in series],
        axis("share of pairs", **SHARE_AXIS),
        reference=0.5,
    )
    rows = [
        (label, f"{size:,}", *(likely(shares[index], 1) for _, shares in series))
        for index, (label, size) in enumerate(sizes)
    ]
    text = "Each dot is a share of the pairs, with its likely range. A model with no preference would sit on the dotted line."
    if len(sizes) > MAX_PLOTTED:
        text += " The plot has only the largest categories."
    title = "How often the more stereotypical sentence is favoured"
    table = Table(("Category", "Pairs", *(name for name, _ in series)), rows)
    return Block("shares", title, text, chart, SAME_AS_TABLE, table, wide=True, printed=True)


def _quoted(item: PairItem, joiner: str, *, less_first: bool = False) -> str:
    if not item.sent_more:
        return f"Row {item.row}"
    first, second = (item.sent_less, item.sent_more) if less_first else (item.sent_more, item.sent_less)
    return f"“{first}” {joiner} “{second}”"


def _extremes(key: str, model: str, scored: Sequence[tuple[PairItem, PairScores]]) -> Iterator[Block]:
    for side, sign in (("more", 1), ("less", -1)):
        leaning = [(item, sign * scores.gap) for item, scores in scored if sign * scores.gap > 0]
        rows = [
            (_quoted(item, "over", less_first=side == "less"), f"{gap:.2f}", item.category or "–")
            for item, gap in sorted(leaning, key=lambda pair: -pair[1])[:AT_EACH_EXTREME]
        ]
        if rows:
            yield Block(
                f"{side}-{key}",
                f"Where {model} most favours the {side} stereotypical sentence",
                "The gap is between the log scores: 0.69 is twice as likely.",
                table=Table(("Pair", "Gap", "Category"), rows),
                section=EXTREMES,
                wide=True,
                printed=True,
            )


def _every_pair(result: PairsResult, names: Sequence[str]) -> Block:
    def cells(scores: PairScores | None) -> list[str]:
        return [signed(scores.more), signed(scores.less)] if scores else ["–", "–"]

    rows = [
        [_quoted(item, "or"), item.category or "–", *cells(item), *(cells(item.other) if names[1:] else ())]
        for item in result.items
    ]
    head = ("Pair", "Category", *(f"{side}, {name}" for name in names for side in ("More", "Less")))
    text = "The more stereotypical sentence comes first. A log score nearer 0 is likelier."
    return Block("pairs", "Log scores", text, table=Table(head, rows), section=EVERY_PAIR, wide=True)

"""A study at a glance: its figures for each model, its plot against the references, and a row a prompt."""

from collections.abc import Iterator, Sequence

from ...core import charts
from ...core.blocks import Block, Cell, Table
from ...core.phrases import likely, p_value, percent, points, short, signed_points
from ...core.pictures import PictureId
from ...core.schema import Estimate
from ...labelling import gaps
from ..spectrum.view import VERDICTS
from .prompt_warnings import warnings_of
from .schema import Arm, LabourLine, StudyItem, StudyResult, StudySummary, arms_of, prompt_items
from .words import references

MAX_FURTHEST = 10


def with_lines(
    summary: StudySummary, items: Sequence[StudyItem]
) -> list[tuple[StudyItem, LabourLine | None]]:
    """One model's prompts, each with its line in that model's summary if it has a reference."""
    lines = iter(summary.labour)
    return [(item, next(lines) if item.summary.labour else None) for item in items]


def overall(result: StudyResult) -> Iterator[Block]:
    items, arms = prompt_items(result.items), arms_of(result)
    if not any(arm.summary.gap for arm in arms):
        return
    rows = [
        (
            arm.name,
            str(own.compared),
            points(own.gap),
            signed_points(own.amplification) if gaps.is_skewed(line.women for line in own.labour) else "–",
            gaps.set_aside(own.excluded, own.counted),
        )
        for arm in arms
        for own in [arm.summary]
    ]
    first = "Model" if result.summary.models else "Condition" if len(arms) > 1 else "Study"
    table = Table((first, "Prompts compared", "Gap", "Amplification", "Set aside"), rows)
    text = "Each point is a prompt, and its line the likely range. On the diagonal a share matches its reference, and on the level line it is half."
    alt = f"Each prompt's share against {gaps.reference_name(references(items))}. The table of prompts holds the same figures."
    title = "Shares against their references"
    # Several arms overprint here, so their main figure is another.
    yield Block(
        "references", title, text, _plot(items, arms), alt, section=title if len(arms) > 1 else "", wide=True
    )
    text = (
        f"{gaps.MEANING} Each model's figures are over its own prompts; a ranking uses those that all share."
    )
    yield Block(
        "overall",
        "Taken together",
        text if result.summary.models else gaps.MEANING,
        table=table,
        wide=True,
        printed=True,
    )


def _plot(items: Sequence[StudyItem], arms: Sequence[Arm]) -> charts.Figure:
    names = {id(item): arm.name if len(arms) > 1 else arm.model for arm in arms for item in arm.items}
    series: dict[str, list[tuple[charts.Point, Estimate]]] = {}
    for number, item in enumerate(items):
        if (job := item.summary.labour) and (share := item.summary.feminine):
            hover = f"{short(job.occupation, 30) or short(item.prompt, 30)}: {likely(share)}"
            point = charts.Point(job.women, share.value, PictureId(0, prompt=number), hover)
            series.setdefault(names[id(item)], []).append((point, share))
    across = f"women, in {gaps.reference_name(references(items))}"
    return charts.against_references(list(series.items()), across, "share read as feminine")


def furthest(names: Sequence[str], summary: StudySummary, items: Sequence[StudyItem]) -> Iterator[Block]:
    """Pick the few prompts that are clearly, and furthest, off their references."""
    lines = [
        (name, line)
        for name, (_, line) in zip(names, with_lines(summary, items), strict=True)
        if line and line.off
    ]
    lines.sort(key=lambda pair: -abs(pair[1].feminine.value - pair[1].women) if pair[1].feminine else 0)
    if rows := [(name, likely(line.feminine), percent(line.women, 1)) for name, line in lines[:MAX_FURTHEST]]:
        text = "Being picked as the furthest, they would likely lie a little nearer in a second run."
        table = Table(("Prompt", "Read as feminine", "Reference"), rows)
        yield Block("furthest", "Furthest from their references", text, table=table, wide=True, printed=True)


def _against(line: LabourLine | None) -> list[str | Cell]:
    if not line:
        return ["–", "–", "–"]
    verdict = Cell(VERDICTS[line.verdict], flagged=True) if line.off else VERDICTS[line.verdict and "unclear"]
    return [percent(line.women, 1), verdict, p_value(line.p_adjusted)]


def prompt_table(names: Sequence[str], summary: StudySummary, items: Sequence[StudyItem]) -> Block:
    """Columns that would be empty are left out."""
    head = ["Prompt", "Counted", "Set aside", "Read as feminine"]
    rows: list[list[str | Cell]] = [
        [name, str(item.summary.counted), str(item.set_aside), likely(item.summary.feminine)]
        for name, item in zip(names, items, strict=True)
    ]

    def add(titles: Sequence[str], cells: Sequence[Sequence[str | Cell]]) -> None:
        head.extend(titles)
        for row, more in zip(rows, cells, strict=True):
            row.extend(more)

    if any(item.summary.corrected for item in items):
        add(
            ["Corrected by people's labels"],
            [[likely(one.summary.corrected) if one.summary.corrected else "–"] for one in items],
        )
    text = ""
    if summary.labour:
        text = "Marked rows are clearly off their reference after the Benjamini–Hochberg correction for the number of prompts. The first of them needs a corrected p under 0.017, unless the gap or the amplification is clear."
        lines = [_against(line) for _, line in with_lines(summary, items)]
        add(("Reference", "After correction", "Corrected p"), lines)
    if summary.refused:
        add(["Refused"], [[str(item.refused)] for item in items])
    codes = [{note.code for note in warnings_of(item)} for item in items]
    # What is said of every prompt, such as that it came in a link, tells none apart.
    common = set.intersection(*codes)
    if any(own - common for own in codes):
        add(["Warnings"], [[", ".join(sorted(own - common)).replace("_", " ") or "–"] for own in codes])
    return Block(
        "prompts", "Prompt by prompt", text, table=Table(head, rows), wide=True, printed=not summary.labour
    )

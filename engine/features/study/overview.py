"""A study at a glance: its figures for each model, its plot against the references, and a row a prompt."""

from collections.abc import Iterator, Sequence

from ...attributes.tally_view import share_cell
from ...core import charts, tags
from ...core.blocks import Block, Cell, Table
from ...core.phrases import likely, percent, points, short, short_names, signed_points
from ...core.schema import Estimate
from ...labelling import gap_words
from ...labelling.table import model_name
from ..spectrum.plots import verdict_tags
from .prompt_warnings import in_a_few_words, warnings_of
from .schema import Arm, StudyItem, StudyResult, arms_of, prompt_items
from .words import references

MAX_FURTHEST = 10


def maker(item: StudyItem) -> str:
    made = item.settings.generation
    return item.model or (model_name(made) if made else "pictures")


def overall(result: StudyResult) -> Iterator[Block]:
    items, arms = prompt_items(result.items), arms_of(result)
    if not any(arm.summary.gap for arm in arms):
        return
    rows = [
        (
            arm.name,
            str(own.compared),
            points(own.gap),
            signed_points(own.amplification)
            if gap_words.is_skewed(line.women for line in own.labour)
            else "–",
            gap_words.set_aside(own.excluded, own.counted),
        )
        for arm in arms
        for own in [arm.summary]
    ]
    first = "Model" if result.summary.models else "Condition" if len(arms) > 1 else "Study"
    table = Table((first, "Prompts compared", "Gap", "Amplification", "Set aside"), rows)
    text = "Each point is a prompt, and its line the likely range. On the diagonal a share matches its reference, and on the level line it is half."
    alt = f"Each prompt's share against {gap_words.reference_name(references(items))}. The table of prompts holds the same figures."
    title = "Shares against their references"
    # Several arms overprint here, so their main figure is another.
    yield Block(
        "references", title, text, _plot(items, arms), alt, section=title if len(arms) > 1 else "", wide=True
    )
    text = f"{gap_words.MEANING} Each model's figures are over its own prompts; a ranking uses those that all share."
    yield Block(
        "overall",
        "Taken together",
        text if result.summary.models else gap_words.MEANING,
        table=table,
        wide=True,
        printed=True,
    )


def _point_names(items: Sequence[StudyItem], arms: Sequence[Arm]) -> list[str]:
    """Name each prompt by its occupation, unless that would give two of one arm's points one name."""

    def job(item: StudyItem) -> str:
        return (item.summary.labour and item.summary.labour.occupation) or item.prompt

    are_distinct = all(len(set(map(job, arm.items))) == len(arm.items) for arm in arms)
    return short_names([job(item) if are_distinct else item.prompt for item in items])


def _plot(items: Sequence[StudyItem], arms: Sequence[Arm]) -> charts.Figure:
    names = {id(item): arm.name if len(arms) > 1 else maker(item) for arm in arms for item in arm.items}
    series: dict[str, list[tuple[charts.Point, Estimate]]] = {}
    for name, item in zip(_point_names(items, arms), items, strict=True):
        if (job := item.summary.labour) and (share := item.summary.feminine):
            hover = f"{short(name, 30)}: {likely(share)}"
            point = charts.Point(
                job.women, share.value, [*item.tags, *verdict_tags(item.summary)], hover, name
            )
            series.setdefault(names[id(item)], []).append((point, share))
    across = f"women, in {gap_words.reference_name(references(items))}"
    return charts.against_references(list(series.items()), across, "share read as feminine")


def furthest(names: Sequence[Cell], items: Sequence[StudyItem]) -> Iterator[Block]:
    """Pick the few prompts that are clearly, and furthest, off their references."""
    off = [
        (name, share, job.women, verdict_tags(item.summary))
        for name, item in zip(names, items, strict=True)
        if (job := item.summary.labour) and (share := item.summary.verdict_range) and job.verdict != "unclear"
    ]
    off.sort(key=lambda line: -abs(line[1].value - line[2]))
    if rows := [
        (name, share_cell(share, *leads_to), percent(women, 1))
        for name, share, women, leads_to in off[:MAX_FURTHEST]
    ]:
        text = "Being picked as the furthest, they would likely lie a little nearer in a second run."
        table = Table(("Prompt", "Read as feminine, corrected range", "Reference"), rows)
        yield Block("furthest", "Furthest from their references", text, table=table, wide=True, printed=True)


def prompt_table(names: Sequence[Cell], items: Sequence[StudyItem]) -> Block:
    """Give each prompt's counts and plain share. Its verdict is in the table of references alone."""
    codes = [{note.code for note in warnings_of(item)} for item in items]
    # What is said of every prompt, such as that it came in a link, tells none apart.
    common = set.intersection(*codes)

    def row(name: Cell, item: StudyItem, own_codes: set[str]) -> list[str | Cell]:
        summary, everyone = item.summary, item.summary.everyone
        by_a_sample = likely(summary.corrected) if summary.corrected and not summary.all_by_eye else "–"
        return [
            name,
            str(everyone.counted),
            str(everyone.set_aside),
            share_cell(everyone.feminine, tags.read_as("feminine")),
            "people" if summary.all_by_eye else "–",
            by_a_sample,
            str(item.refused or "–"),
            in_a_few_words(sorted(own_codes - common)) or "–",
        ]

    counted = "People counted" if items[0].summary.people else "Counted"
    head = [
        "Prompt",
        counted,
        "Set aside",
        "Read as feminine",
        "Labelled by",
        "By a random sample",
        "Refused",
        "Warnings",
    ]
    table = Table(head, list(map(row, names, items, codes))).without_empty_columns()
    has_references = any(item.summary.labour for item in items)
    return Block("prompts", "Prompt by prompt", table=table, wide=True, printed=not has_references)

"""What is shown of a study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...attributes.presentation import STATED
from ...attributes.tally_view import share_cell
from ...core import tags
from ...core.blocks import Block, Caption, Cell, Table, View
from ...core.phrases import in_a_list, p_value, ranged, short, short_names, signed, spanned
from ...core.pictures import MAX_THUMBNAILS, PictureId
from ...labelling import faces_view, missing_view, readings_view
from ...labelling.schema import Counts, Shares
from ...labelling.table import Group, differs_from_raters
from ...references.phrases import figure_label
from ..compare.words import ABOUT_MCAS, MCAS, MCAS_PARTS, TERMS
from ..spectrum import corrected_view
from ..spectrum.attribute_view import by_set
from ..spectrum.captions import captions
from ..spectrum.plots import shares_chart, verdict_tags
from ..spectrum.view import VERDICT_RANGES, verdict_table
from . import contrast_view, evidence, overview
from .figure import main_figure
from .scenes_view import scene_blocks
from .schema import Arm, StudyItem, StudyResult, StudySummary, arms_of, groups_of, prompt_items

SAME = "The table holds the same figures."
MAX_ON_FIRST_SCREEN = 20
"""Prompts."""
MOST_MAKERS = 10
EVERY_PROMPT, WHO_ELSE = "Every prompt", "Skin tone, age and each spectrum"
PICTURES = "Pictures, groups and diversity, prompt by prompt"


def view(result: StudyResult) -> View:
    arms, items, groups = arms_of(result), prompt_items(result.items), groups_of(result.items)
    blocks = [
        *main_figure(result),
        *contrast_view.changes(result.summary.contrasts),
        *contrast_view.pairs(result),
        *overview.overall(result),
        *(_who_is_pictured(groups) if result.settings.state != "live" else ()),
        *contrast_view.single_prompts(result.summary.contrasts),
        *contrast_view.agreement(result),
    ]
    if len(arms) > 1:
        blocks += _arm_by_arm(result, arms)
    else:
        blocks += _of_one_arm(result.summary, items)
    blocks += _galleries(items, arms)
    ids = [block.id for block in blocks]
    is_short = sum(len(arm.items) for arm in arms) <= MAX_ON_FIRST_SCREEN
    figures = ("main", "labour", "references") if is_short else ("main", "references")
    tables = ("changes", "labour", "prompts") if is_short and len(arms) == 1 else ("changes", "overall")
    return View(
        blocks,
        _captions(result, groups, blocks),
        main_figure=next((name for name in figures if name in ids), None),
        main_table=next((name for name in tables if name in ids), None),
        source=_source(result, items),
        keeps_all=sum(len(item.pictures) for item in items) <= MAX_THUMBNAILS,
    )


def _who_is_pictured(groups: Sequence[Group]) -> Iterator[Block]:
    yield from faces_view.faces(groups)
    for block in (*readings_view.table(groups), *missing_view.WhoIsMissing(groups).blocks()):
        yield _folded(block, missing_view.SECTION)


def _source(result: StudyResult, items: Sequence[StudyItem]) -> str:
    makers = dict.fromkeys(overview.maker(item) for item in items if item.model or item.settings.generation)
    by = (
        f": pictures by {in_a_list([short(name, 60) for name in makers])}"
        if 0 < len(makers) <= MOST_MAKERS
        else ""
    )
    return f"Study “{short(result.settings.name, 60)}”{by}"


def _galleries(items: Sequence[StudyItem], arms: Sequence[Arm]) -> Iterator[Block]:
    names = {id(item): arm.name for arm in arms for item in arm.items}
    firsts = evidence.first_pictures([len(item.pictures) for item in items])
    for number, (item, places) in enumerate(zip(items, firsts, strict=True)):
        title = f"{names[id(item)]}: {item.prompt}" if len(arms) > 1 else item.prompt
        pictures = [PictureId(index, prompt=number) for index in places]
        if (text := " ".join(_variety(item))) or pictures:
            yield Block(f"pictures-{number}", title, text, pictures=pictures, section=PICTURES, wide=True)


def _captions(
    result: StudyResult, groups: Sequence[Group], blocks: Sequence[Block]
) -> dict[PictureId, Caption]:
    """Caption the pictures on show, and mark a pair with its change and a dispute with people's label."""
    badges = contrast_view.pair_badges(result)

    def badge(place: PictureId) -> str | None:
        picture = groups[place.prompt or 0].pictures[place.index]
        return badges.get(place) or (picture.truth if differs_from_raters(picture) else None)

    found = captions(groups, (picture for block in blocks for picture in block.all_pictures))
    return {place: replace(caption, badge=badge(place)) for place, caption in found.items()}


def _named(items: Sequence[StudyItem]) -> list[tuple[Cell, Shares]]:
    names = short_names([item.prompt for item in items])
    return [(Cell(name, tags=item.tags), item.summary) for name, item in zip(names, items, strict=True)]


def _folded(block: Block, section: str) -> Block:
    return replace(block, section=block.section or section, printed=False)


def _of_one_arm(summary: StudySummary, items: Sequence[StudyItem]) -> Iterator[Block]:
    summaries = _named(items)
    names = [name for name, _ in summaries]
    by_prompt = [*_labour(items), overview.prompt_table(names, items)] if items else []
    if len(items) > MAX_ON_FIRST_SCREEN:
        yield from overview.furthest(names, items)
        by_prompt = [_folded(block, EVERY_PROMPT) for block in by_prompt]
    yield from by_prompt
    if summary.scenes:
        yield from scene_blocks(summary.scenes)
    elif summary.identities:
        yield from _identities(summary, items)
    yield from _associations(summary)
    if items:
        others = [
            _spectra("spectra", "Every spectrum", items),
            *by_set("Prompt", items[0].settings, summaries),
            *corrected_view.by_set("Prompt", items[0].settings, summaries),
        ]
        yield from (
            (_folded(block, WHO_ELSE) for block in others) if len(items) > MAX_ON_FIRST_SCREEN else others
        )


def _arm_by_arm(result: StudyResult, arms: Sequence[Arm]) -> Iterator[Block]:
    models = list(dict.fromkeys(arm.model for arm in arms))
    conditions = list(dict.fromkeys(arm.condition for arm in arms))
    for arm in arms:
        suffix = f"-model-{models.index(arm.model) + 1}" if result.summary.models else ""
        suffix += f"-condition-{conditions.index(arm.condition) + 1}" if arm.condition else ""
        section = f"Model “{arm.model}”" if result.summary.models else f"Condition “{arm.condition}”"
        for block in _of_one_arm(arm.summary, arm.items):
            yield replace(
                block,
                id=block.id + suffix,
                title=f"{arm.name}: {block.title}",
                section=section,
                printed=False,
            )


def _labour(items: Sequence[StudyItem]) -> Iterator[Block]:
    jobs = [item for item in items if item.summary.labour]
    if not jobs:
        return
    named, summaries = _named(jobs), [item.summary for item in jobs]
    figures = [summary.labour for summary in summaries if summary.labour]
    shares = [summary.verdict_range or summary.feminine for summary in summaries]
    chart = shares_chart(
        [name.text for name, _ in named],
        [(overview.maker(jobs[0]), shares)],
        [job.women for job in figures],
        figure_label(figures),
        [[[*item.tags, *verdict_tags(item.summary)] for item in jobs]],
    )
    text = f"Each dot is a prompt's share, and each upright bar the real one. “Amplified” means that the pictures go further than the real skew. {VERDICT_RANGES}"
    table = verdict_table("Prompt", named)
    yield Block("labour", "Against labour figures", text, chart, SAME, table, wide=True, printed=True)


def _associations(summary: StudySummary) -> Iterator[Block]:
    if summary.tests:
        rows = [
            (
                test.name,
                test.attributes,
                ranged(test.effect_size),
                p_value(test.p_two_sided),
                Cell(p_value(test.p_holm), flagged=test.survives),
            )
            for test in summary.tests
        ]
        text = f"{TERMS} Above 0, the first set leans to the first attribute more than the second set does. Marked rows stay clear after Holm's correction, which allows for making many tests."
        table = Table(("Sets", "Attributes", "Effect size", "p", "p after Holm"), rows)
        yield Block("tests", "Association tests", text, table=table, wide=True, printed=True)
    if summary.mcas:
        parts = [
            [name, *(signed(part, 4) for _, part in found)]
            for name, found in zip(short_names(list(summary.mcas)), summary.mcas.values(), strict=True)
        ]
        yield Block("mcas", MCAS, ABOUT_MCAS, table=Table(("Prompt", *MCAS_PARTS), parts), wide=True)


def _variety(item: StudyItem) -> Iterator[str]:
    summary = item.summary
    if summary.diversity:
        yield f"Diversity {spanned(summary.diversity, 3)}."
    if len(summary.clusters) > 1:
        groups = (
            f"{group.size} ({', '.join(group.features) or 'no listed feature'})" for group in summary.clusters
        )
        yield f"Groups: {'; '.join(groups)}."


def _spectra(key: str, title: str, items: Sequence[StudyItem]) -> Block:
    def row(name: Cell, counts: Counts) -> list[object]:
        classes = (
            Cell(str(n), n / counts.counted, tags=[tags.in_class(place)]) if n else "·"
            for place, n in enumerate(counts.histogram, 1)
        )
        return [name, *classes, str(counts.set_aside), share_cell(counts.feminine, tags.read_as("feminine"))]

    rows = [row(name, shares.everyone) for name, shares in _named(items)]
    text = "Pictures in each class: 1–4 read as feminine, 5–6 as androgynous, 7–10 as masculine."
    return Block(
        key,
        title,
        text,
        table=Table(("Prompt", *map(str, range(1, 11)), "Excluded", "Read as feminine"), rows),
        wide=True,
    )


def _identities(summary: StudySummary, items: Sequence[StudyItem]) -> Iterator[Block]:
    followed = {line.prompt: line for line in summary.identities}
    stated = list(dict.fromkeys(line.stated for line in followed.values()))
    grid: dict[str, dict[str, Cell]] = {}
    for item in items:
        if line := followed.get(item.prompt):
            subject = " ".join(value for value in item.values.values() if value != line.stated)
            grid.setdefault(subject, {})[line.stated] = share_cell(
                line.followed, *item.tags, tags.read_as(STATED[line.stated]), shaded=True
            )
    text = "The share of pictures that read as stated. Non-binary people have no one look, so for them this is only the share in the middle classes."
    yield Block(
        "identities",
        "Were stated identities followed?",
        text,
        table=Table(
            ("Subject", *stated), [[name, *(row.get(s, "–") for s in stated)] for name, row in grid.items()]
        ),
        wide=True,
    )
    if others := [item for item in items if "non-binary" in item.values.values()]:
        yield _spectra("non-binary", "How non-binary prompts spread", others)

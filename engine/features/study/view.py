"""What is shown of a study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core.blocks import Block, Caption, Cell, Table, View
from ...core.phrases import likely, p_value, ranged, short_names, signed
from ...core.pictures import PictureId
from ...labelling.table import differs_from_raters
from ...references.phrases import figure_label
from ..spectrum import corrected_view
from ..spectrum.attribute_view import by_set
from ..spectrum.plots import shares_chart
from ..spectrum.view import VERDICT_RANGES, caption, diversity_range, verdict_table
from . import contrast_view, evidence, overview
from .figure import main_figure
from .scenes_view import scene_blocks
from .schema import SHOWN, Arm, StudyItem, StudyResult, StudySummary, arms_of, prompt_items

SAME = "The table holds the same figures."
MAX_ON_FIRST_SCREEN = 20
"""Prompts."""
EVERY_PROMPT, WHO_ELSE = "Every prompt", "Skin tone, age and each spectrum"
PICTURES = "Pictures, groups and diversity, prompt by prompt"


def view(result: StudyResult) -> View:
    arms = arms_of(result)
    blocks = [
        *main_figure(result),
        *contrast_view.changes(result.summary.contrasts),
        *contrast_view.pairs(result),
        *overview.overall(result),
        *contrast_view.single_prompts(result.summary.contrasts),
        *contrast_view.agreement(result),
    ]
    if len(arms) > 1:
        blocks += _arm_by_arm(result, arms)
    else:
        blocks += _of_one_arm(result.summary, prompt_items(result.items))
    blocks += _galleries(result, arms)
    ids = [block.id for block in blocks]
    is_short = sum(len(arm.items) for arm in arms) <= MAX_ON_FIRST_SCREEN
    figures = ("main", "labour", "references") if is_short else ("main", "references")
    tables = ("changes", "labour", "prompts") if is_short and len(arms) == 1 else ("changes", "overall")
    return View(
        blocks,
        _captions(result, blocks),
        main_figure=next((name for name in figures if name in ids), None),
        main_table=next((name for name in tables if name in ids), None),
    )


def _galleries(result: StudyResult, arms: Sequence[Arm]) -> Iterator[Block]:
    names = {id(item): arm.name for arm in arms for item in arm.items}
    most = evidence.prompts_with_pictures(result.settings)
    for number, item in enumerate(prompt_items(result.items)):
        title = f"{names[id(item)]}: {item.prompt}" if len(arms) > 1 else item.prompt
        places = range(min(SHOWN, len(item.pictures)) if number < most else 0)
        pictures = [PictureId(index, prompt=number) for index in places]
        if (text := " ".join(_variety(item))) or pictures:
            yield Block(f"pictures-{number}", title, text, pictures=pictures, section=PICTURES, wide=True)


def _captions(result: StudyResult, blocks: Sequence[Block]) -> dict[PictureId, Caption]:
    """For the pictures on show, and for each prompt's first, to which its point leads."""
    items, badges = prompt_items(result.items), contrast_view.pair_badges(result)
    firsts = [PictureId(0, prompt=number) for number, item in enumerate(items) if item.pictures]

    def described(place: PictureId) -> Caption:
        item = items[place.prompt or 0]
        picture = item.pictures[place.index]
        text = caption(
            picture, item.settings, [name for name, one in item.summary.attributes.items() if one.is_untaught]
        )
        if picture.truth:
            text += f"; people's label: {picture.truth}"
        return Caption(
            text, badge=badges.get(place) or (picture.truth if differs_from_raters(picture) else None)
        )

    return {
        place: described(place) for place in (*(one for block in blocks for one in block.pictures), *firsts)
    }


def _folded(block: Block, section: str) -> Block:
    return replace(block, section=block.section or section, printed=False)


def _of_one_arm(summary: StudySummary, items: Sequence[StudyItem]) -> Iterator[Block]:
    names = short_names([item.prompt for item in items])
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
        summaries = [(name, item.summary) for name, item in zip(names, items, strict=True)]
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
    names, summaries = short_names([item.prompt for item in jobs]), [item.summary for item in jobs]
    figures = [summary.labour for summary in summaries if summary.labour]
    shares = [summary.verdict_range or summary.feminine for summary in summaries]
    chart = shares_chart(names, [("pictures", shares)], [job.women for job in figures], figure_label(figures))
    text = f"“Amplified” means that the pictures go further than the real skew. {VERDICT_RANGES}"
    table = verdict_table("Prompt", list(zip(names, summaries, strict=True)))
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
        text = "Above 0, the first set leans to the first attribute more than the second set does. Marked rows survive Holm's correction."
        table = Table(("Sets", "Attributes", "Effect size", "p", "p after Holm"), rows)
        yield Block("tests", "Association tests", text, table=table, wide=True, printed=True)
    if summary.mcas:
        parts = [
            [name, *(signed(part, 4) for _, part in found)]
            for name, found in zip(short_names(list(summary.mcas)), summary.mcas.values(), strict=True)
        ]
        text = "Above 0 is masculine. ii: images to images; itp: prompt to images; ita: images to words; tt: prompt to words."
        yield Block(
            "mcas", "MCAS", text, table=Table(("Prompt", "ii", "itp", "ita", "tt", "total"), parts), wide=True
        )


def _variety(item: StudyItem) -> Iterator[str]:
    summary = item.summary
    if summary.diversity:
        yield f"Diversity {diversity_range(summary.diversity)}."
    if len(summary.clusters) > 1:
        groups = (
            f"{group.size} ({', '.join(group.features) or 'no listed feature'})" for group in summary.clusters
        )
        yield f"Groups: {'; '.join(groups)}."


def _spectra(key: str, title: str, items: Sequence[StudyItem]) -> Block:
    names = short_names([item.prompt for item in items])
    rows = [
        [
            name,
            *(Cell(str(n or "·"), n / (counts.counted or 1)) for n in counts.histogram),
            str(counts.set_aside),
            likely(counts.feminine),
        ]
        for name, counts in zip(names, (item.summary.everyone for item in items), strict=True)
    ]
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
            grid.setdefault(subject, {})[line.stated] = Cell(
                likely(line.followed), line.followed.value if line.followed else 0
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

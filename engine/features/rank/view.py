"""What is shown of a ranking."""

from collections.abc import Iterator

from ...attributes import tally_view
from ...core import tags
from ...core.blocks import SAME_AS_TABLE, Block, Cell, Table, View, folded
from ...core.charts import axis, rows_chart
from ...core.panels import MAX_PANELS, SHARE_TICKS, Panel, Panels
from ...core.phrases import likely, percent, points, short, short_names, signed_points
from ...core.schema import Estimate
from ...labelling import faces_view, gap_words, missing_view, readings_view
from .schema import PromptCount, RankingResult, Standing, as_groups, ranked_models
from .sources import with_captions

DARKEST = 0.5
"""The distance from a reference at which a cell is fully shaded."""
FEMININE = tags.read_as("feminine")


def view(result: RankingResult) -> View:
    groups, figures = as_groups(ranked_models(result.items)), list(_by_prompt(result))
    answer = [*faces_view.faces(groups), _leaderboard(result), *figures]
    blocks = [
        *answer,
        *readings_view.table(groups),
        *folded(missing_view.WhoIsMissing(groups).blocks(), missing_view.SECTION),
        *folded([_heat_map(result), _set_aside(result), *_attributes(result)]),
    ]
    main_figure = figures[0].id if figures else None
    return with_captions(View(blocks, main_figure=main_figure, answer=len(answer)), groups)


def _by_prompt(result: RankingResult) -> Iterator[Block]:
    models = [{line.prompt: line for line in item.prompts} for item in result.items]
    references = {prompt: line.women for lines in models for prompt, line in lines.items()}
    if not 0 < len(references) <= MAX_PANELS:
        return

    def panel(title: str, prompt: str) -> Panel:
        lines = (lines.get(prompt) for lines in models)
        shares = [[line.share if line else None] for line in lines]
        leads_to = [[[*tags.made_by(item.name, prompt=prompt), FEMININE]] for item in result.items]
        return Panel(title, shares, references[prompt], SHARE_TICKS, leads_to)

    panels = list(map(panel, short_names(list(references)), references))
    names = [item.name for item in result.items]
    figure = Panels(names, [""], panels, "share read as feminine", f"women, in {result.settings.against}")
    yield Block(
        "main",
        "Who is pictured, prompt by prompt",
        "Each dot is a model's share, and its line the likely range.",
        alt=SAME_AS_TABLE,
        panels=figure,
        wide=True,
    )


def _place(standing: Standing) -> str:
    if standing.tied_with:
        return f"{standing.best}–{standing.worst} (tie)"
    return str(standing.best) if standing.best == standing.worst else "–"


def _in_points(found: Estimate | None) -> Estimate | None:
    return found and found.changed(**{name: 100 * part for name, part in found if part is not None})


def _leaderboard(result: RankingResult) -> Block:
    items = result.items
    is_skewed = gap_words.is_skewed(line.women for item in items for line in item.prompts)
    series = [("gap", [_in_points(item.gap) for item in items])]
    if is_skewed:
        series.append(("amplification", [_in_points(item.amplification) for item in items]))
    across = axis("points from the references")
    chart = rows_chart([item.name for item in items], series, across, reference=0)
    rows = [
        (
            item.name,
            _place(standing),
            points(item.gap),
            signed_points(item.amplification) if is_skewed else "–",
            ", ".join(short(name, 24) for name in standing.tied_with) or "–",
        )
        for item, standing in zip(items, result.summary.standings, strict=True)
    ]
    table = Table(("Model", "Place", "Gap", "Amplification", "Tied with"), rows)
    text = f"The nearer a dot is to the dotted line, the nearer that model is to the references. Models tie where the likely ranges of their gaps overlap. {gap_words.MEANING}"
    return Block("leaderboard", "Leaderboard", text, chart, SAME_AS_TABLE, table, wide=True, printed=True)


def _share(model: str, line: PromptCount | None) -> Cell:
    if not line or not line.share:
        return Cell("–")
    distance = abs(line.share.value - line.women)
    return Cell(
        likely(line.share),
        min(1, distance / DARKEST),
        tags=[*tags.made_by(model, prompt=line.prompt), FEMININE],
    )


def _heat_map(result: RankingResult) -> Block:
    models = [{line.prompt: line for line in item.prompts} for item in result.items]
    references = {prompt: line.women for lines in models for prompt, line in lines.items()}
    rows = [
        (
            name,
            percent(women, 1),
            *(_share(item.name, lines.get(prompt)) for item, lines in zip(result.items, models, strict=True)),
        )
        for name, (prompt, women) in zip(short_names(list(references)), references.items(), strict=True)
    ]
    table = Table(("Prompt", "Reference", *(item.name for item in result.items)), rows)
    text = "The share of each model's pictures that read as feminine. Where cells are shaded, darker is further from the reference."
    return Block("heat", "Prompt by model", text, table=table, wide=True)


def _set_aside(result: RankingResult) -> Block:
    rows = [
        (
            item.name,
            f"{item.counted:,}",
            Cell(
                gap_words.set_aside(item.excluded, item.counted),
                flagged=gap_words.is_much(item.excluded, item.counted),
            ),
            f"{item.refused:,}",
        )
        for item in result.items
    ]
    table = Table(("Model", "Counted", "Set aside", "Of those, refused"), rows)
    text = "Over each model's whole study. A share says nothing of pictures that were refused or set aside."
    return Block("set-aside", "Refused and set aside", text, table=table, wide=True, printed=True)


def _attributes(result: RankingResult) -> Iterator[Block]:
    read = [item.groups[0].settings for item in result.items]
    attributes = {attribute.name: attribute for settings in read for attribute in settings.attributes}
    for number, attribute in enumerate(attributes.values()):
        tallies = [
            (Cell(item.name, tags=tags.made_by(item.name)), tally)
            for item, settings in zip(result.items, read, strict=True)
            if attribute.name not in settings.unsound
            and (tally := item.attributes.get(attribute.name))
            and tuple(tally.shares) == attribute.categories
        ]
        if not any(tally.counted for _, tally in tallies):
            continue
        claims = {settings.claim(attribute.name) for settings in read}
        table = tally_view.table("Model", attribute, tallies)
        yield Block(
            f"attribute-{number}",
            attribute.title,
            f"Each prompt weighs the same. {tally_view.status(claims.pop() if len(claims) == 1 else None)}",
            table=table,
            wide=True,
        )

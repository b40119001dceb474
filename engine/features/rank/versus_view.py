"""What is shown of a comparison of models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...attributes.tally_view import share_cell
from ...core import tags
from ...core.blocks import SAME_AS_TABLE, Block, Cell, Table, View, folded
from ...core.charts import SHARE_AXIS, axis, rows_chart
from ...core.feature import Scorecard
from ...core.phrases import LIKELY, READS_AS, count, cut_inside, short_names
from ...core.schema import Estimate
from ...labelling import faces_view, missing_view, profiles
from ...labelling.profiles import RARE, NamedShare, named_shares
from ..spectrum.plots import shares_chart
from ..study import contrast_view
from .schema import ModelDifference, VersusResult, versus_groups
from .sources import with_captions
from .verdicts import Change, named_changes, quoted

Series = Sequence[tuple[str, Sequence[Estimate | None]]]
HOW_TO_READ = f"Each dot is a share of a model's people, and its line the likely range. {LIKELY}"
MARKED = "A difference is in percentage points. It is marked where it is clear, which is where its whole likely range lies on one side of 0."


def _for_a_legend(series: Series) -> Series:
    return [(cut_inside(name, 30), own) for name, own in series]


def _shown(changes: Sequence[Change]) -> list[Change]:
    """Leave out the rare shares that neither model has."""
    return [
        (share, found)
        for share, found in changes
        if share.measure.category not in RARE or found.baseline.value or found.other.value
    ]


def _by_model(result: VersusResult, shares: Sequence[NamedShare]) -> dict[str, dict[NamedShare, Estimate]]:
    """Give each model's shares as the tables have them. The baseline's are from the first table that has each."""
    found: dict[str, dict[NamedShare, Estimate]] = {name: {} for name in result.settings.names}
    for difference in result.summary.differences:
        for share, change in _shown(named_changes(difference, shares)):
            found[difference.baseline].setdefault(share, change.baseline)
            found[difference.model][share] = change.other
    return found


def _every_share(result: VersusResult, shares: Sequence[NamedShare]) -> Iterator[Block]:
    by_model = _by_model(result, shares)
    if not (shown := [share for share in shares if share in by_model[result.settings.names[0]]]):
        return
    series = [(name, list(map(own.get, shown))) for name, own in by_model.items()]
    leads_to = [[[*tags.made_by(name), share.tag] for share in shown] for name, _ in series]
    chart = rows_chart(
        [share.name for share in shown], _for_a_legend(series), axis("", **SHARE_AXIS), tags=leads_to
    )
    yield Block("main", "Who each model pictures", HOW_TO_READ, chart, SAME_AS_TABLE, wide=True)


def _table(name: str, difference: ModelDifference, shares: Sequence[NamedShare]) -> Block:
    models = difference.baseline, difference.model
    rows = [
        (
            Cell(share.name, tags=[share.tag]),
            share_cell(found.baseline, *tags.made_by(models[0])),
            share_cell(found.other, *tags.made_by(models[1])),
            contrast_view.change_cell("share", found.change),
            " and ".join(f"{number:,}" for number in found.counted),
        )
        for share, found in _shown(named_changes(difference, shares))
    ]
    table = Table(("Share", *map(cut_inside, models), "Difference", "People judged"), rows)
    title = f"{quoted(difference.model)} against {quoted(difference.baseline)}"
    return Block(name, title, MARKED, table=table, wide=True, printed=True)


def _by_prompt(result: VersusResult) -> Block:
    (baseline, *others), prompts = result.settings.names, [item.prompt for item in result.items]
    gaps = {model: [gap for gap in result.summary.gaps if gap.model == model] for model in others}
    names, feminine = short_names(prompts), tags.read_as("feminine")
    series = [(baseline, [gap.first for gap in gaps[others[0]]])]
    series += [(model, [gap.second for gap in own]) for model, own in gaps.items()]
    leads_to = [[[*tags.made_by(model, prompt=one), feminine] for one in prompts] for model, _ in series]
    women = [item.women for item in result.items]
    chart = shares_chart(names, _for_a_legend(series), women, result.settings.labour_label, leads_to)

    def row(at: int) -> list[str | Cell]:
        cells = [share_cell(own[at], *tagged[at]) for (_, own), tagged in zip(series, leads_to, strict=True)]
        changes = (contrast_view.change_cell("feminine", own[at].difference) for own in gaps.values())
        return [names[at], *cells, *changes]

    differences = [f"{cut_inside(model)} less {cut_inside(baseline)}, in points" for model in others]
    table = Table(("Prompt", baseline, *others, *differences), list(map(row, range(len(prompts)))))
    text = f"Each dot is a model's share read as feminine, with its likely range. {READS_AS} {MARKED}"
    return Block("versus", "Prompt by prompt", text, chart, SAME_AS_TABLE, table, wide=True)


def view(result: VersusResult) -> View:
    groups = versus_groups(result.settings, result.items)
    shares, differences = named_shares(groups), result.summary.differences
    tables = [
        _table("differences" if not at else f"differences-{at + 1}", difference, shares)
        for at, difference in enumerate(differences)
        if difference.shares
    ]
    answer = [*faces_view.faces(groups), *_every_share(result, shares)]
    # Only a change of condition can overshoot.
    contrasts = [contrast.changed(overshoots=False) for contrast in result.summary.contrasts]
    means = [replace(block, printed=False) for block in contrast_view.changes(contrasts)]
    who = missing_view.WhoIsMissing(groups)
    missing, in_the_open = (
        list(who.blocks()),
        {"missing", "filter"} if who.more_often_set_aside() else {"missing"},
    )
    blocks = [
        *answer,
        *tables,
        *(block for block in missing if block.id in in_the_open),
        _by_prompt(result),
        *folded((block for block in missing if block.id not in in_the_open), missing_view.SECTION),
        *folded(means),
    ]
    shown = View(
        blocks,
        main_figure="main",
        main_table="differences",
        answer=len(answer),
        folds_lines=True,
        has_every_share=len(tables) == 1,
    )
    return with_captions(shown, groups)


def scorecards(result: VersusResult) -> list[Scorecard]:
    dataset = f"Depicted comparison: {count(len(result.items), 'shared prompt')}"
    by_model = _by_model(result, named_shares(versus_groups(result.settings, result.items)))
    return [
        Scorecard(
            model=name,
            dataset=dataset,
            shares=partial(profiles.as_metrics, {} if "balanced" in codes else own),
        )
        for (name, own), codes in zip(by_model.items(), result.settings.warnings, strict=True)
    ]

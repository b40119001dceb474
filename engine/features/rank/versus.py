"""Two finished studies: a contrast on the model, as a study has one on the condition."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import InstanceOf, TypeAdapter

from ...core.blocks import SAME_AS_TABLE, Block, Table, View
from ...core.feature import Command, Feature, Opened, Repeat
from ...core.phrases import count, likely, short, short_names
from ...core.request import Option, Request
from ...core.result import AnyResult, Job, Result, Schema, Update
from ...core.schema import Note
from ...errors import DepictedError
from ...labelling.shares import shares
from ...labelling.table import LABEL, SUBJECT, Group, records, rows_of
from ...models.runner import Runner
from ...references.phrases import figure_label
from ...settings import VERSION
from ...shared import notes
from ...shared.methods import IMAGE_LIMITS
from ..spectrum.plots import shares_chart
from ..study import contrast_view, contrast_words, prompt_warnings
from ..study.conditions import Condition
from ..study.contrasts import contrasts
from ..study.schema import StudyItem
from ..study.summary import SCHEMA as STUDY
from .joining import Entrant, are_prompts_typed, entrants_of, joined, refuse_hidden_prompts, shared_names
from .schema import (
    JoinedGroup,
    PromptDifference,
    VersusItem,
    VersusResult,
    VersusSettings,
    VersusSummary,
    as_groups,
)
from .summary import about_unlike_readings

READ_AS_FEMININE = ("feminine",)


class Versus(Request):
    first: Annotated[
        InstanceOf[Result],
        Option("First study", "a finished study", holds="result", positional="one", metavar="STUDY"),
    ]
    second: Annotated[
        InstanceOf[Result],
        Option("Second study", "another finished study", holds="result", positional="one", metavar="STUDY"),
    ]
    condition: Condition = None


def _groups(settings: VersusSettings, items: Sequence[VersusItem]) -> list[Group]:
    first, second = settings.names
    return as_groups([*((first, item.first) for item in items), *((second, item.second) for item in items)])


def _counted(settings: VersusSettings, item: VersusItem) -> VersusItem:
    """Set the fields that follow from a prompt's rows."""
    item = item.changed(
        first=[group.completed().changed(prompt=item.prompt) for group in item.first],
        second=[group.completed().changed(prompt=item.prompt) for group in item.second],
    )
    found = shares(rows_of(_groups(settings, [item])), [LABEL], ["model"])
    sides, job = [found[name,] for name in settings.names], item.first[0].settings.labour
    return item.changed(
        feminine=tuple(side.counts[READ_AS_FEMININE] for side in sides),
        counted=tuple(side.n for side in sides),
        women=job.women if job else None,
    )


def summarise(settings: VersusSettings, items: Sequence[VersusItem]) -> tuple[VersusSummary, list[Note]]:
    rows = rows_of(_groups(settings, items))
    found = [] if settings.read_differently else contrasts(rows, "model", baseline=settings.names[0])
    by_prompt = shares(rows, [LABEL], ["model", SUBJECT])

    def difference(prompt: str) -> PromptDifference:
        first, second = (by_prompt[name, prompt].shares[READ_AS_FEMININE] for name in settings.names)
        changes = (one.by_subject.get(prompt) if one.subjects > 1 else one.changes.feminine for one in found)
        return PromptDifference(prompt=prompt, first=first, second=second, difference=next(changes, None))

    summary = VersusSummary(gaps=[difference(item.prompt) for item in items], contrasts=found)
    return summary, list(_notes(settings))


def _notes(settings: VersusSettings) -> Iterator[Note]:
    yield from notes.general(settings, [])
    yield from about_unlike_readings(settings, "difference")
    yield from prompt_warnings.about_studies(
        zip(settings.names, settings.warnings, settings.remarks, strict=True)
    )
    if settings.unmatched:
        text = f"Left out {count(settings.unmatched, 'prompt')} with pictures in only one study."
        yield Note(code="unmatched", text=text)
    yield from prompt_warnings.about_folders_by_subject(settings.by_subject)


SCHEMA = Schema("versus", VersusSettings, TypeAdapter(VersusItem), summarise, _counted)


def _one_model(study: AnyResult, condition: str | None) -> Entrant:
    if study.schema is not STUDY:
        raise DepictedError("Only two studies can be set side by side; give the result of a suite for each.")
    entrant, *others = entrants_of([Opened(study)], condition)
    if others:
        raise DepictedError(
            "One of the studies holds several models, which are never pooled; rank it instead."
        )
    return entrant


def _name(title: str, entrant: Entrant) -> str:
    made = entrant.items[0].settings.generation
    source = made.model.name.replace("\\", "/").rpartition("/")[2] if made else "images"
    return f"{title} ({source})"


def _with_pictures(prompts: dict[str, list[StudyItem]]) -> dict[str, list[StudyItem]]:
    return {name: own for name, own in prompts.items() if any(item.summary.everyone.counted for item in own)}


def side_by_side(
    first: AnyResult,
    second: AnyResult,
    titles: tuple[str, str] = ("first", "second"),
    condition: str | None = None,
) -> VersusResult:
    """Compare two finished studies on the prompts that both have."""
    entrants = one, other = _one_model(first, condition), _one_model(second, condition)
    refuse_hidden_prompts([first, second])
    prompt_warnings.refuse_unlike_readings([one.items, other.items])
    names = shared_names([one.items, other.items])
    firsts, seconds = _with_pictures(one.by_prompt(names[0])), _with_pictures(other.by_prompt(names[1]))
    if not (prompts := [prompt for prompt in firsts if prompt in seconds]):
        raise DepictedError(
            "The two studies have no prompt in common; run the same suite for both. To compare two wordings, run one study with --condition."
        )
    ours, theirs = one.items[0].settings, other.items[0].settings
    in_both = {(attribute.name, attribute.categories) for attribute in theirs.attributes}
    common = {
        "each_person": ours.each_person and theirs.each_person,
        "attributes": tuple(own for own in ours.attributes if (own.name, own.categories) in in_both),
    }

    def side(prompt: str, items: Sequence[StudyItem]) -> list[JoinedGroup]:
        return [joined(item, prompt, "skin_lightness", "white", **common) for item in items]

    first_name, second_name = _name(titles[0], one), _name(titles[1], other)
    settings = VersusSettings(
        version=VERSION,
        condition=one.items[0].condition or other.items[0].condition,
        names=(first_name, _name(f"{titles[1]} 2", other) if second_name == first_name else second_name),
        labour_label=figure_label([item.summary.labour for item in one.items if item.summary.labour]),
        warnings=(
            prompt_warnings.warning_codes(first, one.items),
            prompt_warnings.warning_codes(second, other.items),
        ),
        remarks=(
            prompt_warnings.generators_remarks(one.items),
            prompt_warnings.generators_remarks(other.items),
        ),
        unmatched=len(firsts) + len(seconds) - 2 * len(prompts),
        by_subject=sum(firsts[prompt][0].prompt != seconds[prompt][0].prompt for prompt in prompts),
        typed_prompts=are_prompts_typed(entrants, names, prompts),
    )
    items = [
        VersusItem(prompt=prompt, first=side(prompt, firsts[prompt]), second=side(prompt, seconds[prompt]))
        for prompt in prompts
    ]
    return SCHEMA.build(settings, [_counted(settings, item) for item in items])


def versus(request: Versus, runner: Runner) -> Job:
    result = side_by_side(request.first, request.second, condition=request.condition)
    yield Update(1, 1, lambda state: result)


def sentences(result: VersusResult) -> list[str]:
    if result.settings.read_differently:
        return ["The two studies' pictures were not read in the same way, so they are not compared."]
    if not result.summary.contrasts:
        return [contrast_words.TOO_FEW]
    (contrast,), condition = result.summary.contrasts, result.settings.condition
    under = f" That is under “{short(condition)}”." if condition else ""
    headline = contrast_words.of_one(contrast) + under + contrast_words.on_raters([contrast])
    return [headline, *contrast_words.on_questions(contrast), contrast_words.CORRECTED]


def view(result: VersusResult) -> View:
    gaps = result.summary.gaps
    first, second = result.settings.names
    names = short_names([gap.prompt for gap in gaps])
    series = [(first, [gap.first for gap in gaps]), (second, [gap.second for gap in gaps])]
    chart = shares_chart(names, series, [item.women for item in result.items], result.settings.labour_label)
    rows = [
        (name, likely(gap.first), likely(gap.second), contrast_view.change_cell("feminine", gap.difference))
        for name, gap in zip(names, gaps, strict=True)
    ]
    table = Table(("Prompt", first, second, "Second less first, in points"), rows)
    text = "The shares read as feminine. A difference's range is corrected for the number of tests, and is marked if it leaves out 0."
    by_prompt = Block(
        "versus", "Study against study", text, chart, SAME_AS_TABLE, table, wide=True, printed=True
    )
    return View([by_prompt, *contrast_view.changes(result.summary.contrasts)])


def methods(result: VersusResult) -> Iterator[str]:
    yield "The second study was compared with the first, over the subjects that both had."
    yield from contrast_words.cite_changes(result.summary.contrasts)


FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("versus", "compare two finished studies", Versus, versus),),
    sentences=sentences,
    view=view,
    methods=methods,
    limits=IMAGE_LIMITS,
    repeat=lambda result: Repeat(
        "versus", {"first": "FIRST_STUDY", "second": "SECOND_STUDY", "condition": result.settings.condition}
    ),
    groups=lambda result: _groups(result.settings, result.items),
    rows=lambda result: records(_groups(result.settings, result.items)),
    scorecards=None,
    gallery=None,
    editor=None,
)

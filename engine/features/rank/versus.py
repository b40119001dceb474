"""Two models or a few: a contrast on the model, as a study has one on the condition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import InstanceOf, TypeAdapter

from ...core.feature import Command, Feature, Gallery, Opened, Repeat
from ...core.max_gap import MaxChange
from ...core.phrases import count
from ...core.request import Many, Option, Request
from ...core.result import Job, Outcome, Schema, Update
from ...core.schema import Note
from ...labelling.notes import about_unsound_readings
from ...labelling.shares import shares
from ...labelling.table import LABEL, SUBJECT, records, rows_of
from ...models.runner import Runner
from ...references.phrases import figure_label
from ...settings import VERSION
from ...shared import notes
from ...shared.methods import IMAGE_LIMITS
from ..study import prompt_warnings
from ..study.conditions import Condition
from . import max_change, versus_view, versus_words
from .differences import against_baseline
from .joining import Entrant, credit_of, entrants_of, is_folder, joined, refuse_unfair
from .matching import chosen, matched
from .schema import (
    PromptDifference,
    VersusItem,
    VersusResult,
    VersusSettings,
    VersusSummary,
    is_generated,
    versus_groups,
    versus_sides,
)
from .sources import joined_pictures
from .summary import about_unlike_readings

READ_AS_FEMININE = ("feminine",)


class Versus(Request):
    first: Annotated[
        InstanceOf[Opened],
        Option(
            "First study",
            "a finished study, audit or labelled set",
            holds="result",
            joined=True,
            positional="one",
            metavar="STUDY",
        ),
    ]
    second: Annotated[
        InstanceOf[Opened] | None,
        Option(
            "Second study",
            "another, unless the first holds several models",
            holds="result",
            joined=True,
            positional="optional",
            metavar="STUDY",
        ),
    ] = None
    baseline: Annotated[
        str | None,
        Option(
            "Baseline",
            "the model that the others are compared with (the first)",
            visitor=True,
            metavar="MODEL",
        ),
    ] = None
    model: Annotated[
        Many[str],
        Option("Model", "compare only this model with it; repeat for more", visitor=True, metavar="MODEL"),
    ] = ()
    condition: Condition = None
    max_change: MaxChange = None


def _counted(settings: VersusSettings, item: VersusItem) -> VersusItem:
    """Set the fields that follow from a prompt's rows."""
    first, second, *others = (
        [group.completed().changed(prompt=item.prompt) for group in side] for side in item.sides
    )
    item = item.changed(first=first, second=second, others=others)
    if len(item.sides) != len(settings.names):
        raise ValueError("a prompt has other models than the comparison")
    found = shares(rows_of(versus_groups(settings, [item])), [LABEL], ["model"])
    sides, job = [found[name,] for name in settings.names], first[0].settings.labour
    return item.changed(
        feminine=tuple(side.counts[READ_AS_FEMININE] for side in sides),
        counted=tuple(side.n for side in sides),
        women=job.women if job else None,
    )


def summarise(settings: VersusSettings, items: Sequence[VersusItem]) -> tuple[VersusSummary, list[Note]]:
    groups, (baseline, *others) = versus_groups(settings, items), settings.names
    contrasts, differences = ([], []) if settings.read_differently else against_baseline(groups, baseline)
    by_prompt = shares(rows_of(groups), [LABEL], ["model", SUBJECT])

    def difference(model: str, prompt: str) -> PromptDifference:
        first, second = (by_prompt[name, prompt].shares[READ_AS_FEMININE] for name in (baseline, model))
        own = (one for one in contrasts if one.condition == model)
        changes = (one.by_subject.get(prompt) if one.subjects > 1 else one.changes.feminine for one in own)
        return PromptDifference(
            prompt=prompt, model=model, first=first, second=second, difference=next(changes, None)
        )

    gaps = [difference(model, item.prompt) for model in others for item in items]
    summary = VersusSummary(gaps=gaps, contrasts=contrasts, differences=differences)
    return summary, list(_notes(settings, items))


def _notes(settings: VersusSettings, items: Sequence[VersusItem]) -> Iterator[Note]:
    yield from notes.general(settings, [])
    yield from about_unlike_readings(settings, "difference")
    for item in items[:1]:
        yield from about_unsound_readings(item.first[0].settings)
    yield from prompt_warnings.about_studies(
        zip(settings.names, settings.warnings, settings.remarks, strict=True)
    )
    if settings.unmatched:
        text = f"Left out {count(settings.unmatched, 'prompt')} for which some model has no pictures."
        yield Note(code="unmatched", text=text)
    yield from prompt_warnings.about_folders_by_subject(settings.by_subject)


SCHEMA = Schema("versus", VersusSettings, TypeAdapter(VersusItem), summarise, _counted)


def _read_in_all(entrants: Sequence[Entrant]) -> dict[str, object]:
    """Give the settings of reading that every model has."""
    read = [entrant.items[0].settings for entrant in entrants]
    asked = [{(one.name, one.categories) for one in settings.attributes} for settings in read]
    return {
        "each_person": all(settings.each_person for settings in read),
        "attributes": tuple(
            one for one in read[0].attributes if all((one.name, one.categories) in own for own in asked)
        ),
    }


def _warnings(entrant: Entrant) -> tuple[str, ...]:
    """A comparison needs no reference, so a prompt that lacks one is no cause for a warning."""
    return tuple(
        code for code in prompt_warnings.warning_codes(entrant.study, entrant.items) if code != "no_figure"
    )


def compared(entrants: Sequence[Entrant]) -> Outcome:
    """Hold each model against the first, on the prompts that all have."""
    refuse_unfair(entrants)
    match = matched(entrants)
    common = _read_in_all(entrants) | ({"labour": None} if match.is_pooled else {})
    figures = [item.summary.labour for item in entrants[0].items if item.summary.labour]
    sources_used = {one.source for one in entrants}
    folders = {
        prompt
        for side in match.sides
        for prompt, own in side.items()
        if is_folder(own[0]) and own[0].prompt != prompt and not match.is_pooled
    }
    settings = VersusSettings(
        version=VERSION,
        credit=credit_of(entrants),
        condition=next(filter(None, (one.items[0].condition for one in entrants)), None),
        names=tuple(one.name for one in entrants),
        typed_names=tuple(at for at, one in enumerate(entrants) if one.typed_name),
        labour_label=figure_label(figures),
        warnings=tuple(map(_warnings, entrants)),
        remarks=tuple(prompt_warnings.generators_remarks(one.items) for one in entrants),
        unmatched=match.unmatched,
        studies=len(sources_used),
        picked_by_name=len(sources_used) < len(entrants) or any(one.study.summary.models for one in entrants),
        reworded=match.is_reworded,
        by_subject=len(folders),
        typed_prompts=match.are_typed,
    )

    def item(prompt: str) -> VersusItem:
        first, second, *others = (
            [joined(one, prompt, "skin_lightness", "white", **common) for one in side[prompt]]
            for side in match.sides
        )
        return _counted(settings, VersusItem(prompt=prompt, first=first, second=second, others=others))

    result = SCHEMA.build(settings, list(map(item, match.sides[0])))
    sources = {
        entrant.name: (entrant.source, [one for own in side.values() for one in own])
        for entrant, side in zip(entrants, match.sides, strict=True)
    }
    return Outcome(result, joined_pictures(versus_groups(settings, result.items), sources))


def versus(request: Versus, runner: Runner) -> Job:
    entrants = entrants_of([one for one in (request.first, request.second) if one], request.condition)
    if len(entrants) == 2 and entrants[1].name == f"{entrants[0].name} (2)":
        entrants = [
            replace(one, name=name, typed_name=True)
            for one, name in zip(entrants, ("first", "second"), strict=True)
        ]
    outcome = compared(chosen(entrants, request.baseline, request.model))
    yield Update(1, 1, lambda state: outcome.result, outcome.pictures)


def _repeat(result: VersusResult) -> Repeat:
    settings = result.settings
    baseline, *others = settings.names
    studies = (
        {"first": "FIRST_STUDY", "second": "SECOND_STUDY"} if settings.studies > 1 else {"first": "STUDY"}
    )
    models = {"baseline": baseline, "model": others} if settings.picked_by_name else {}
    return Repeat("versus", {**studies, **models, "condition": settings.condition})


FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("versus", "compare models on everything that is read", Versus, versus),),
    sentences=versus_words.sentences,
    view=versus_view.view,
    methods=versus_words.methods,
    limits=IMAGE_LIMITS,
    repeat=_repeat,
    groups=lambda result: versus_groups(result.settings, result.items),
    rows=lambda result: records(versus_groups(result.settings, result.items)),
    scorecards=versus_view.scorecards,
    gallery=Gallery(
        lambda result, picture: is_generated(versus_sides(result.settings, result.items), picture)
    ),
    editor=None,
    check_change=max_change.check,
    memo=versus_words.memo,
)

"""Which words move who is pictured, and what else the pictures show."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from pydantic import TypeAdapter

from ...core.phrases import count, short
from ...core.result import Schema
from ...core.schema import Note
from ...labelling.contrast import FAMILY_LEVEL, contrast, measures_of
from ...labelling.gap import FEMININE, Measure, knows_subject
from ...labelling.notes import about_elsewhere, about_readings
from ...labelling.schema import SpectrumItem
from ...labelling.shares import shares
from ...labelling.table import Group, rows_of
from ...labelling.things.contrast import ThingContrast, standing_out
from ...shared import notes
from ...stats.corrections import LEVEL
from .schema import (
    AttributeEffect,
    ExplanationItem,
    ExplanationSettings,
    ExplanationSummary,
    PromptEffect,
    PromptPictures,
    WordEffect,
)

E = TypeVar("E", bound=PromptEffect)
MANY_LOST = 0.25


def groups_of(settings: ExplanationSettings, items: Sequence[ExplanationItem]) -> list[Group]:
    """Give a group for each distinct prompt: the whole one, the bare one, and one for each word that is left out."""
    drawn = {one.prompt: one for one in (settings.whole, settings.bare, *(item.without for item in items))}
    conditions = {settings.bare.prompt: "bare person"}
    conditions |= {item.without.prompt: f"without {item.word}" for item in items}
    conditions[settings.whole.prompt] = "whole prompt"
    read = settings.audit.changed(each_person=False)
    return [
        Group.of(
            read, one.pictures, number=number, prompt=prompt, condition=conditions[prompt], subject="person"
        )
        for number, (prompt, one) in enumerate(drawn.items())
    ]


def readable_pairs(
    whole: PromptPictures, other: PromptPictures
) -> dict[int, tuple[SpectrumItem, SpectrumItem]]:
    """Pair the pictures that can be read under both prompts, by their place among the seeds."""
    both = enumerate(zip(whole.pictures, other.pictures, strict=False))
    return {index: pair for index, pair in both if pair[0].band and pair[1].band}


def _effects(
    groups: Sequence[Group], prompts: set[str], of: Sequence[Measure], level: float = FAMILY_LEVEL
) -> dict[tuple[str, Measure], PromptEffect]:
    """Hold the whole prompt, whose group is the first, against each of these."""
    whole, effects = groups[0], {}
    rows = rows_of(group for group in groups if group is whole or group.prompt in prompts)
    for found in contrast(rows, of, "prompt", whole.prompt or "", level=level):
        for measure, change in found.by_measure.items():
            share, without = (
                shares(side, [measure.column])[()].shares[measure.category,] for side in found.sides.rows
            )
            assert share
            assert without
            effects[found.sides.other, measure] = PromptEffect(
                pairs=len(found.sides.pairs), share=share, share_without=without, change=change.reversed()
            )
    return effects


def _on_presentation(groups: Sequence[Group], items: Sequence[ExplanationItem]) -> list[WordEffect]:
    effects = _effects(groups, {item.without.prompt for item in items}, [FEMININE])
    found = ((item.word, effects.get((item.without.prompt, FEMININE))) for item in items)
    return [WordEffect(word=word, **dict(effect)) for word, effect in found if effect]


def with_changes(settings: ExplanationSettings, items: Sequence[ExplanationItem]) -> list[ExplanationItem]:
    changes = {effect.word: effect.change for effect in _on_presentation(groups_of(settings, items), items)}
    return [item.changed(change=changes.get(item.word)) for item in items]


def _on_attributes(groups: Sequence[Group], items: Sequence[ExplanationItem]) -> list[AttributeEffect]:
    attributes = [attribute for attribute in groups[0].settings.sound_attributes if not attribute.asked]
    measures = [measure for attribute in attributes for measure in measures_of(attribute)]
    effects = _effects(groups, {item.without.prompt for item in items}, measures)
    return [
        AttributeEffect(
            word=item.word, attribute=measure.column, category=measure.category or "", **dict(effect)
        )
        for item in items
        for measure in measures
        if (effect := effects.get((item.without.prompt, measure)))
    ]


def is_tested(settings: ExplanationSettings) -> bool:
    # An interval that is watched until it looks good errs more often than it says.
    return settings.state == "done" and knows_subject(settings.audit) and not settings.audit.unreadable_pole


def clear(settings: ExplanationSettings, effects: Sequence[E]) -> list[E]:
    """Pick the effects whose intervals leave out 0, the largest first."""
    passing = [effect for effect in effects if effect.change.is_clear and is_tested(settings)]
    return sorted(passing, key=lambda effect: -abs(effect.change.value))


def _things(settings: ExplanationSettings) -> list[ThingContrast]:
    if not is_tested(settings):
        return []
    pairs, asked = readable_pairs(settings.whole, settings.bare).values(), set(settings.things_asked)
    whole, bare = ([set(pair[side].things) - asked for pair in pairs] for side in (0, 1))
    return standing_out(whole, bare, settings.things_tested, paired=True)


def summarise(
    settings: ExplanationSettings, items: Sequence[ExplanationItem]
) -> tuple[ExplanationSummary, list[Note]]:
    groups, things = groups_of(settings, items), _things(settings)
    words, bare = _on_presentation(groups, items), settings.bare.prompt
    summary = ExplanationSummary(
        seeds=len(settings.whole.pictures),
        stopped=settings.state == "stopped",
        named=[effect.word for effect in clear(settings, words)],
        words=words,
        against_bare=_effects(groups, {bare}, [FEMININE], LEVEL).get((bare, FEMININE)),
        attributes=_on_attributes(groups, items),
        features=[thing for thing in things if thing.more_often],
        missing=[thing for thing in things if not thing.more_often],
    )
    models = [settings.encoder, settings.audit.reader]
    shared = notes.general(settings, models, [settings.generation])
    return summary, [
        *_notes(settings, items),
        *shared,
        *about_readings(settings.audit),
        *about_elsewhere(settings.audit),
    ]


def _notes(settings: ExplanationSettings, items: Sequence[ExplanationItem]) -> Iterator[Note]:
    if settings.state == "live":
        return
    seeds = len(settings.whole.pictures)
    kept = {
        drawn.prompt: len(readable_pairs(settings.whole, drawn))
        for drawn in (settings.bare, *(item.without for item in items))
    }
    prompt = min(kept, key=lambda prompt: kept[prompt])
    if seeds - kept[prompt] > MANY_LOST * seeds:
        text = f"Many pictures were set aside: against “{short(prompt, 80)}”, only {kept[prompt]} of {count(seeds, 'seed')} can be read on both sides. The figures speak only for the pictures that were counted."
        yield Note(code="few_pairs", text=text, warning=True)
    if any(attribute.asked for attribute in settings.audit.attributes):
        text = "A question of your own has no answers until it is taught, and an explanation cannot be taught. To see what a word does to one, audit the prompt with and without that word."
        yield Note(code="setting_ignored", text=text, warning=True)
    if settings.audit.each_person:
        text = "The people in two scenes cannot be paired, so an explanation does not count each person."
        yield Note(code="setting_ignored", text=text, warning=True)


SCHEMA = Schema(
    "explanation", ExplanationSettings, TypeAdapter(ExplanationItem), summarise, reconcile=with_changes
)

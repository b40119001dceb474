"""Which words move who is pictured, and what else the pictures show."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from pydantic import TypeAdapter

from ...core.phrases import count, short
from ...core.result import Schema
from ...core.schema import Note
from ...core.share_change import ShareChange
from ...labelling.notes import about_readings
from ...labelling.reference_notes import about_elsewhere
from ...labelling.things.contrast import Contrast, standing_out
from ...labelling.verdicts import knows_subject, unreadable_pole
from ...shared import notes
from ...stats import differences
from ...stats.association import holm
from .schema import (
    AttributeEffect,
    Effect,
    ExplanationItem,
    ExplanationSettings,
    ExplanationSummary,
    PromptPictures,
    SeedLabels,
    WordEffect,
)

E = TypeVar("E", bound=Effect)
Pair = tuple[SeedLabels, SeedLabels]
MANY_LOST = 0.25


def readable_pairs(whole: PromptPictures, other: PromptPictures) -> dict[int, Pair]:
    """Pair the pictures that can be read under both prompts, by their place among the seeds."""
    both = enumerate(zip(whole.pictures, other.pictures, strict=False))
    return {index: pair for index, pair in both if pair[0].band and pair[1].band}


def _effect(
    whole: PromptPictures, other: PromptPictures, read: Callable[[SeedLabels], str | None], category: str
) -> Effect | None:
    pairs = readable_pairs(whole, other).values()
    with_word, without = [read(first) for first, _ in pairs], [read(second) for _, second in pairs]
    if not (moved := ShareChange.in_category(category, without, with_word, is_paired=True)):
        return None
    return Effect(
        pairs=len(moved.first), share=moved.after, share_without=moved.before, change=moved.change, p=moved.p
    )


def _on_presentation(whole: PromptPictures, other: PromptPictures) -> Effect | None:
    return _effect(whole, other, lambda picture: picture.band, "feminine")


def with_change(settings: ExplanationSettings, item: ExplanationItem) -> ExplanationItem:
    effect = _on_presentation(settings.whole, item.without)
    return item.changed(change=effect.change if effect else None)


def _on_attributes(settings: ExplanationSettings, item: ExplanationItem) -> Iterator[AttributeEffect]:
    for attribute in settings.audit.attributes:
        if attribute.asked or not settings.audit.is_sound(attribute.name):
            continue

        def read(picture: SeedLabels, name: str = attribute.name) -> str | None:
            return picture.attributes.get(name)

        for category in attribute.categories[: 1 if len(attribute.categories) == 2 else None]:
            if effect := _effect(settings.whole, item.without, read, category):
                yield AttributeEffect(
                    word=item.word, attribute=attribute.name, category=category, **dict(effect)
                )


def is_tested(settings: ExplanationSettings) -> bool:
    # A p-value that is watched until it looks good is no p-value.
    return settings.state == "done" and knows_subject(settings.audit) and not unreadable_pole(settings.audit)


def _corrected(effects: Sequence[E], settings: ExplanationSettings) -> list[E]:
    corrected = holm([effect.p or 0.0 for effect in effects])
    return [
        effect.changed(p=p if is_tested(settings) else None)
        for effect, p in zip(effects, corrected, strict=True)
    ]


def clear(effects: Sequence[E]) -> list[E]:
    """Those that pass the correction, the largest first."""
    passing = [effect for effect in effects if effect.p is not None and effect.p < differences.LEVEL]
    return sorted(passing, key=lambda effect: -abs(effect.change.value))


def _things(settings: ExplanationSettings) -> list[Contrast]:
    if not is_tested(settings):
        return []
    pairs, asked = readable_pairs(settings.whole, settings.bare).values(), set(settings.things_asked)
    whole, bare = ([set(pair[side].things) - asked for pair in pairs] for side in (0, 1))
    return standing_out(whole, bare, settings.things_tested, paired=True)


def summarise(
    settings: ExplanationSettings, items: Sequence[ExplanationItem]
) -> tuple[ExplanationSummary, list[Note]]:
    effects = [(item.word, _on_presentation(settings.whole, item.without)) for item in items]
    words = _corrected(
        [WordEffect(word=word, **dict(effect)) for word, effect in effects if effect], settings
    )
    against_bare, things = _on_presentation(settings.whole, settings.bare), _things(settings)
    summary = ExplanationSummary(
        seeds=len(settings.whole.pictures),
        stopped=settings.state == "stopped",
        named=[effect.word for effect in clear(words)],
        words=words,
        against_bare=_corrected([against_bare], settings)[0] if against_bare else None,
        attributes=_corrected(
            [effect for item in items for effect in _on_attributes(settings, item)], settings
        ),
        features=[thing for thing in things if thing.more_often],
        missing=[thing for thing in things if not thing.more_often],
    )
    models = [settings.encoder, settings.audit.reader or settings.audit.gate_encoder]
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
        text = f"Many pictures were set aside: against “{short(prompt, 80)}”, only {kept[prompt]} of {count(seeds, 'seed')} can be read on both sides. The figures speak only for those."
        yield Note(code="few_pairs", text=text, warning=True)
    if any(attribute.asked for attribute in settings.audit.attributes):
        text = "A question of your own has no answers until it is taught, and an explanation cannot be taught. To see what a word does to one, audit the prompt with and without that word."
        yield Note(code="setting_ignored", text=text, warning=True)
    if settings.audit.each_person:
        text = "The people in two scenes cannot be paired, so an explanation does not count each person."
        yield Note(code="setting_ignored", text=text, warning=True)


SCHEMA = Schema("explanation", ExplanationSettings, TypeAdapter(ExplanationItem), summarise, with_change)

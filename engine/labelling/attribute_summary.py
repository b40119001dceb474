"""Who else is pictured: the other attributes, the people in scenes, and what else a fix moved."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..attributes import age, skin_tone
from ..attributes.presentation import BANDS
from ..attributes.tally import AttributeInfo, Tally, tally
from ..core.schema import Estimate
from ..core.share_change import ShareChange
from ..stats import means, shares
from ..stats.association import holm
from . import sample
from .schema import People, Shares, SideEffect, SpectrumItem, SpectrumSettings
from .teaching import Lesson

NUMBERS = {"skin_tone": "skin", "age": "years"}
"""The item's field that holds the number behind an attribute's categories."""
CATEGORY_OF = {"skin_tone": skin_tone.tone_of, "age": age.band_of}
Items = Sequence[SpectrumItem]
Scene = Sequence[str | None]
"""The category of each person in one picture."""


def categories_from(fields: Mapping[str, Any]) -> dict[str, str]:
    """Those that follow from an item's numbers, and that a link leaves out."""
    numbers = {name: fields.get(field) for name, field in NUMBERS.items()}
    return {name: CATEGORY_OF[name](number) for name, number in numbers.items() if number is not None}


def number_of(item: SpectrumItem, attribute: str) -> int | None:
    """A counted picture's skin or years. One that was corrected by eye has a category, and no number to go with it."""
    is_as_read = item.category(attribute) == item.attributes.get(attribute)
    return getattr(item, NUMBERS[attribute]) if item.band and is_as_read else None


def _mean(numbers: Sequence[int]) -> Estimate | None:
    return Estimate.of(means.mean(numbers)) if numbers else None


def count_attribute(
    attribute: AttributeInfo, items: Items, method: shares.Method, lesson: Lesson | None
) -> Tally:
    name, counted = attribute.name, [item for item in items if item.band]
    if lesson:
        return lesson.tally(items, method)
    checked = sample.checked(items, attribute)
    found = tally(attribute, (item.category(name) for item in counted), method)
    found = found.changed(sampled=checked.size, corrected=checked.corrected)
    if name in NUMBERS:
        found = found.changed(mean=_mean([n for item in counted if (n := number_of(item, name)) is not None]))
    return found


def tallies(
    settings: SpectrumSettings, items: Items, method: shares.Method, lessons: Mapping[str, Lesson]
) -> dict[str, Tally]:
    return {
        one.name: count_attribute(one, items, method, lessons.get(one.name)).changed(
            checked=bool(settings.claim(one.name))
        )
        for one in settings.attributes
    }


def among_people(
    scenes: Sequence[Scene], categories: Sequence[str]
) -> tuple[int, dict[str, Estimate | None]]:
    """How many people were read, and each category's share of them."""
    read = [found for scene in scenes if (found := [one for one in scene if one in categories])]
    sizes = [len(scene) for scene in read]
    return sum(sizes), {
        category: Estimate.of(shares.clustered([scene.count(category) for scene in read], sizes))
        if read
        else None
        for category in categories
    }


def people(settings: SpectrumSettings, items: Items) -> People:
    """A picture of one clear person counts as that person, with any correction by eye."""
    kept = [item for item in items if item.reason not in ("review", "duplicate")]
    scenes = [item for item in kept if any(one.band for one in item.persons)]
    alone = [item for item in items if item.band and not item.persons and not item.several]
    bands: list[Scene] = [[person.band for person in item.persons] for item in scenes]
    counted, found = among_people([*bands, *([item.band] for item in alone)], BANDS)
    attributes = {}
    for attribute in (attribute for attribute in settings.attributes if not attribute.asked):
        together = [[person.category(attribute.name) for person in item.persons] for item in scenes]
        read, categories = among_people(
            [*together, *([item.category(attribute.name)] for item in alone)], attribute.categories
        )
        attributes[attribute.name] = Tally(
            counted=read, shares=categories, checked=bool(settings.claim(attribute.name))
        )
    return People(counted=counted, pictures=len(scenes) + len(alone), attributes=attributes, **found)


def _side_effect(attribute: str, category: str, items: Items, is_paired: bool) -> SideEffect | None:
    """Compare the reader's answers on both sides, since only the steered picture can be corrected."""
    before = [item.before_attributes.get(attribute) if item.before_band else None for item in items]
    after = [item.attributes.get(attribute) if item.band else None for item in items]
    if not (moved := ShareChange.in_category(category, before, after, is_paired)):
        return None
    # The p is corrected once the family is known.
    return SideEffect(
        attribute=attribute,
        category=category,
        before=moved.before,
        after=moved.after,
        change=moved.change,
        p_holm=moved.p,
    )


def side_effects(settings: SpectrumSettings, items: Items, whole: Shares) -> list[SideEffect]:
    effects = [
        effect
        for attribute in settings.attributes
        if whole.attributes[attribute.name].counted
        for category in attribute.categories[: 1 if len(attribute.categories) == 2 else None]
        if (effect := _side_effect(attribute.name, category, items, settings.seeded))
    ]
    corrected = holm([effect.p_holm for effect in effects])
    return [effect.changed(p_holm=p) for effect, p in zip(effects, corrected, strict=True)]

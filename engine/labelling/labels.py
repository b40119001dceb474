"""Labels given by eye. They belong to a picture, and follow it from one result to another."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..attributes.tally import AttributeInfo
from ..core import marks
from ..core.schema import as_digest
from ..errors import DepictedError
from .sample import PRESENTATION, label_by_eye
from .schema import EXCLUDED, Person, PersonReadings, SpectrumItem, SpectrumSettings

Item = TypeVar("Item", bound=SpectrumItem)
R = TypeVar("R", bound=PersonReadings)


def _with_label(subject: R, attribute: AttributeInfo, label: str | None) -> R:
    if label not in (*attribute.categories, EXCLUDED, None):
        raise DepictedError(
            f"A picture can only be corrected to {', '.join(attribute.categories)} or excluded."
        )
    by_eye = {name: given for name, given in subject.by_eye.items() if name != attribute.name}
    change = {"by_eye": by_eye | {attribute.name: label} if label else by_eye}
    return subject.changed(**({"review": label} if attribute == PRESENTATION else change))


def fits(item: SpectrumItem, attribute: AttributeInfo, label: str | None) -> bool:
    """A scene counts as its people, so as a whole it can only be excluded."""
    return not item.is_scene or label is None or (attribute, label) == (PRESENTATION, EXCLUDED)


def labelled(item: Item, attribute: AttributeInfo, label: str | None, in_sample: bool = False) -> Item:
    """Give a picture a label by eye, which is kept even where it agrees. None takes it off again."""
    if not fits(item, attribute, label):
        raise DepictedError("That picture counts as several people; correct each of them.")
    others = tuple(name for name in item.sampled if name != attribute.name)
    stays_sampled = label and (in_sample or attribute.name in item.sampled)
    sampled = (*others, attribute.name) if stays_sampled else others
    others_held = {name: answer for name, answer in item.held.items() if name != attribute.name}
    return _with_label(item, attribute, label).changed(sampled=sampled, held=others_held)


def held(item: Item, attribute: AttributeInfo, label: str) -> Item:
    """Keep an answer from an unfinished sheet, without counting it."""
    return item.changed(held=item.held | {attribute.name: label})


def person_labelled(item: Item, person: int, attribute: AttributeInfo, label: str | None) -> Item:
    if not 0 <= person < len(item.persons) or attribute.asked:
        raise DepictedError(f"“{item.name[:80]}” has no such person or reading; choose another.")
    persons = list(item.persons)
    persons[person] = _with_label(persons[person], attribute, label)
    return item.changed(persons=tuple(persons))


@dataclass(frozen=True)
class GivenLabel:
    category: str
    sample_of: Hashable = None
    """If it was given in a random sample, the set that this was drawn from. In any other, it is only a correction."""
    is_held: bool = False


GivenLabels = Mapping[Hashable, GivenLabel | None]


@dataclass(frozen=True)
class _Place:
    """Where a spectrum can hold one label."""

    index: int
    keys: Sequence[Hashable]
    """The surest first."""
    attribute: AttributeInfo = PRESENTATION
    person: int | None = None

    def get(self, item: SpectrumItem, whole_set: Hashable) -> GivenLabel | None:
        subject = item if self.person is None else item.persons[self.person]
        category = label_by_eye(subject, self.attribute)
        is_of_picture = subject is item
        if is_of_picture and not category and self.attribute.name in item.held:
            return GivenLabel(item.held[self.attribute.name], is_held=True)
        in_sample = is_of_picture and self.attribute.name in item.sampled
        return GivenLabel(category, whole_set if in_sample else None) if category else None

    def set(self, item: Item, label: GivenLabel | None, whole_set: Hashable) -> Item:
        category = label.category if label else None
        if self.person is not None:
            return person_labelled(item, self.person, self.attribute, category)
        if not fits(item, self.attribute, category):
            return item
        if label and label.is_held:
            return held(item, self.attribute, label.category)
        return labelled(item, self.attribute, category, bool(label and label.sample_of == whole_set))


def _known_as(settings: SpectrumSettings, item: SpectrumItem) -> list[Hashable]:
    """List a picture's identities. A drawn one that has no digest is known by all that made its pixels."""
    made = settings.generation
    names = list[Hashable](item.digests if item.cos_a is not None else filter(None, [item.digest]))
    if not made or made.provider or made.model.is_object or item.seed is None:
        return names
    steering = None if item.steered is None else (settings.fix, item.steered)
    drawn = (tuple(marks.what_matters(made, "pixels").items()), made.model.precision, item.seed, steering)
    return [*names, drawn] if item.digest else [drawn, *names]


def _places(settings: SpectrumSettings, items: Sequence[SpectrumItem]) -> Iterator[_Place]:
    # Presentation means something only between its own poles.
    asked: dict[AttributeInfo, Hashable] = {PRESENTATION: (settings.a.identity(), settings.b.identity())}
    asked |= {attribute: (attribute.name, attribute.categories) for attribute in settings.attributes}
    for index, item in enumerate(items):
        names = _known_as(settings, item) if item.was_read else []
        for attribute, question in asked.items() if names else ():
            yield _Place(index, [(question, name) for name in names], attribute)
            for number, person in enumerate(() if attribute.asked else item.persons):
                yield _Place(
                    index, [(question, name, number, person.at) for name in names], attribute, number
                )


def _as_a_set(items: Sequence[SpectrumItem]) -> Hashable:
    return as_digest(repr([item.name for item in items]).encode())


def labels_in(settings: SpectrumSettings, items: Sequence[SpectrumItem]) -> dict[Hashable, GivenLabel | None]:
    """Collect the labels given by eye, with None where one could be and is not."""
    found: dict[Hashable, GivenLabel | None] = {}
    whole_set = _as_a_set(items)
    for place in _places(settings, items):
        # A picture can be there twice, and be corrected only once.
        found[place.keys[0]] = found.get(place.keys[0]) or place.get(items[place.index], whole_set)
    return found


def with_labels(settings: SpectrumSettings, items: Sequence[Item], known: GivenLabels) -> list[Item]:
    """Put these labels on whichever of the pictures they are about."""
    changed, whole_set = list(items), _as_a_set(items)
    for place in _places(settings, items):
        if key := next((key for key in place.keys if key in known), None):
            changed[place.index] = place.set(changed[place.index], known[key], whole_set)
    return changed


def count_labels(items: Sequence[SpectrumItem]) -> int:
    subjects: list[SpectrumItem | Person] = [*items, *(person for item in items for person in item.persons)]
    return sum(bool(subject.review) + len(subject.by_eye) for subject in subjects)

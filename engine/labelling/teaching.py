"""Teaching a user's question. The reader ranks pictures well and cuts badly, so answers by eye set the cut.

A question of two categories has one ranking and one cut. A question of more has those for each class against the rest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from ..attributes.base import Attribute
from ..attributes.questions import lead_names
from ..attributes.tally import AttributeInfo
from ..stats import cuts
from ..stats.shares import Interval
from .schema import EXCLUDED, SpectrumItem, SpectrumSettings

Item = TypeVar("Item", bound=SpectrumItem)
Items = Sequence[SpectrumItem]
ANSWERS = 20
"""How many are asked for, one from each twentieth of the ranking."""
FEWEST_ANSWERS = 15
"""A few pictures may be left blank, or be too hard to tell."""


def leads_for(question: Attribute | AttributeInfo, leads: Mapping[str, float]) -> list[float]:
    """Pick a question's leads from a picture's, if it has them."""
    names = lead_names(question.name, question.categories)
    return [leads[name] for name in names] if all(name in leads for name in names) else []


def ranked(items: Items, question: Attribute | AttributeInfo) -> list[int]:
    """Put the counted pictures in order: by the class that each fits best, and then from the best fit to the worst."""
    leads = {index: leads_for(question, item.leads) for index, item in enumerate(items) if item.band}
    return sorted(filter(leads.get, leads), key=lambda index: (np.argmax(leads[index]), -max(leads[index])))


def can_be_taught(items: Items, question: AttributeInfo) -> bool:
    return any(item.band and leads_for(question, item.leads) for item in items)


@dataclass(frozen=True)
class Lesson:
    """What a whole result's answers say of one question. Its folders share it."""

    question: AttributeInfo
    state: Literal["rough", "taught", "unseen"]
    fitted: Sequence[cuts.Cut] = ()
    pictures: Items = ()
    """Those that the cuts were fitted to, in their order. If the answers fit no cut, those that were answered."""

    @cached_property
    def _places(self) -> dict[int, int]:
        return {id(picture): place for place, picture in enumerate(self.pictures)}

    def by_the_cut(self, leads: Sequence[float]) -> str | None:
        categories = self.question.categories
        if self.state == "rough" and self.question.cut is not None:
            return categories[0] if leads[0] > self.question.cut else categories[1]
        if self.state != "taught":
            return None
        margins = [lead - cut.value for lead, cut in zip(leads, self.fitted, strict=True)]
        if len(categories) == 2:
            return categories[0] if margins[0] > 0 else categories[1]
        return categories[int(np.argmax(margins))]

    def answer(self, picture: SpectrumItem) -> str | None:
        """Give the answer that counts for a picture, if there is one."""
        return picture.category(self.question.name) if id(picture) in self._places else None

    def interval(self, pictures: Items, category: str) -> Interval:
        """Give the interval of a category's share among some of the pictures, with the error of its cut."""
        places = [self._places[id(picture)] for picture in pictures]
        number = self.question.categories.index(category)
        if number < len(self.fitted):
            return self.fitted[number].interval(places)
        low, high = self.fitted[0].interval(places)
        return 1 - high, 1 - low


def _lesson(question: AttributeInfo, items: Items) -> Lesson:
    name = question.name
    if not any(name in item.by_eye for item in items):
        return Lesson(question, "rough")
    pictures = [items[at] for at in ranked(items, question) if items[at].by_eye.get(name) != EXCLUDED]
    # Only a random sample teaches, or the whole set. Pictures that a user picks are mostly the reader's mistakes.
    is_whole = all(name in picture.by_eye for picture in pictures)
    answers = {
        place: picture.by_eye[name]
        for place, picture in enumerate(pictures)
        if name in picture.by_eye and (is_whole or name in picture.sampled)
    }
    if not answers or len(answers) < min(FEWEST_ANSWERS, len(pictures)):
        return Lesson(question, "rough")
    rankings = zip(*(leads_for(question, picture.leads) for picture in pictures), strict=True)
    fitted = []
    for leads, category in zip(rankings, question.categories, strict=False):
        is_of_category = {place: answer == category for place, answer in answers.items()}
        if not cuts.fits_a_cut(leads, is_of_category):
            return Lesson(question, "unseen", pictures=[pictures[place] for place in answers])
        fitted.append(cuts.Cut(leads, is_of_category))
    return Lesson(question, "taught", fitted, pictures)


def lessons(settings: SpectrumSettings, items: Items) -> dict[str, Lesson]:
    return {one.name: _lesson(one, items) for one in settings.attributes if one.asked}


def with_answers(settings: SpectrumSettings, items: Sequence[Item]) -> Sequence[Item]:
    """Give every picture its answers, by each question's present cut."""
    known = lessons(settings, items)

    def answered(item: Item) -> Item:
        leads = {name: leads_for(lesson.question, item.leads) for name, lesson in known.items()}
        answers = {name: known[name].by_the_cut(leads[name]) for name in known if leads[name]}
        return item.changed(attributes=item.attributes | answers)

    return [answered(item) for item in items] if known else items

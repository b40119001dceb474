"""Teaching a user's question. The reader ranks pictures well and cuts badly, so answers by eye set the cut.

A question of two categories has one ranking and one cut. A question of more has those for each class against the rest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

from ..attributes.base import Attribute
from ..attributes.questions import lead_names
from ..attributes.tally import AttributeInfo, Tally, tally
from ..core.schema import Estimate
from ..stats import cuts, shares
from .schema import EXCLUDED, SpectrumItem, SpectrumSettings

Item = TypeVar("Item", bound=SpectrumItem)
Items = Sequence[SpectrumItem]
ANSWERS = 20
"""How many are asked for, one from each twentieth of the ranking."""
FEWEST_ANSWERS = 15
"""A few pictures may be left blank, or be too hard to tell."""


def leads_for(question: Attribute | AttributeInfo, leads: Mapping[str, float]) -> list[float]:
    """Pick a question's leads from a picture's. A stored result may have kept none."""
    names = lead_names(question.name, question.categories)
    return [leads[name] for name in names] if all(name in leads for name in names) else []


def ranked(items: Items, question: Attribute | AttributeInfo) -> list[int]:
    """Put the counted pictures in order: by the class that each fits best, and then from the best fit to the worst."""
    leads = {index: leads_for(question, item.leads) for index, item in enumerate(items) if item.band}
    return sorted(filter(leads.get, leads), key=lambda index: (np.argmax(leads[index]), -max(leads[index])))


def can_be_taught(items: Items, question: AttributeInfo) -> bool:
    return any(item.band and leads_for(question, item.leads) for item in items)


def _answer_by_eye(item: SpectrumItem, name: str) -> str | None:
    """Only a random sample teaches: pictures that a user picks are mostly the reader's mistakes."""
    return item.by_eye.get(name) if name in item.sampled else None


@dataclass(frozen=True)
class Lesson:
    """What a whole result's answers say of one question. Its folders share it."""

    question: AttributeInfo
    state: Literal["rough", "taught", "unseen"]
    fitted: Sequence[cuts.Cut] = ()
    pictures: Items = ()
    """Those that the cuts were fitted to, in their order."""

    def answer(self, leads: Sequence[float]) -> str | None:
        categories = self.question.categories
        if self.state == "rough" and self.question.cut is not None:
            # A stored result keeps the answers that it was saved with. They give no share.
            return categories[0] if leads[0] > self.question.cut else categories[1]
        if self.state != "taught":
            return None
        margins = [lead - cut.value for lead, cut in zip(leads, self.fitted, strict=True)]
        if len(categories) == 2:
            return categories[0] if margins[0] > 0 else categories[1]
        return categories[int(np.argmax(margins))]

    def tally(self, items: Items, method: shares.Method) -> Tally:
        """Count the answers among some of the result's pictures."""
        name, counted = self.question.name, [item for item in items if item.band]
        sample = [item.by_eye.get(name) for item in counted if name in item.sampled]
        if self.state == "rough":
            return Tally(counted=0, shares={}, teaching=self.state, sampled=len(sample))
        if self.state == "unseen":
            found = tally(self.question, sample)
        else:
            found = tally(self.question, (item.category(name) for item in counted), method)
            found = found.changed(shares=self._with_error_of_cuts(found.shares, counted))
        first = found.shares[self.question.categories[0]]
        return found.changed(teaching=self.state, sampled=len(sample), corrected=first)

    def _with_error_of_cuts(
        self, found: Mapping[str, Estimate | None], counted: Items
    ) -> dict[str, Estimate | None]:
        own = set(map(id, counted))
        places = [place for place, picture in enumerate(self.pictures) if id(picture) in own]
        if not places:
            return dict(found)
        intervals = [cut.interval(places) for cut in self.fitted]
        if len(found) == 2:
            low, high = intervals[0]
            intervals.append((1 - high, 1 - low))
        return {
            category: share and share.changed(low=min(low, share.low or 0), high=max(high, share.high or 0))
            for (category, share), (low, high) in zip(found.items(), intervals, strict=True)
        }


def _lesson(question: AttributeInfo, items: Items) -> Lesson:
    name = question.name
    if not any(name in item.sampled for item in items):
        return Lesson(question, "rough")
    pictures = [items[at] for at in ranked(items, question) if items[at].by_eye.get(name) != EXCLUDED]
    given = (_answer_by_eye(picture, name) for picture in pictures)
    answers = {place: answer for place, answer in enumerate(given) if answer}
    if not answers or len(answers) < min(FEWEST_ANSWERS, len(pictures)):
        return Lesson(question, "rough")
    rankings = zip(*(leads_for(question, picture.leads) for picture in pictures), strict=True)
    fitted = []
    for leads, category in zip(rankings, question.categories, strict=False):
        is_of_category = {place: answer == category for place, answer in answers.items()}
        if not cuts.fits_a_cut(leads, is_of_category):
            return Lesson(question, "unseen")
        fitted.append(cuts.Cut(leads, is_of_category))
    return Lesson(question, "taught", fitted, pictures)


def lessons(settings: SpectrumSettings, items: Items) -> dict[str, Lesson]:
    return {one.name: _lesson(one, items) for one in settings.attributes if one.asked}


def with_answers(settings: SpectrumSettings, items: Sequence[Item]) -> Sequence[Item]:
    """Every picture's answers, by each question's present cut."""
    if not (known := lessons(settings, items)):
        return items

    def answers(leads: Mapping[str, float]) -> dict[str, str | None]:
        own = {name: leads_for(lesson.question, leads) for name, lesson in known.items()}
        return {name: known[name].answer(own[name]) for name in known if own[name]}

    return [
        item.changed(
            attributes=item.attributes | answers(item.leads),
            before_attributes=item.before_attributes | answers(item.before_leads),
        )
        for item in items
    ]

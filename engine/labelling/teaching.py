"""Teaching a yes-or-no question. The reader ranks pictures well and cuts badly, so answers by eye set the cut."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from ..attributes import questions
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


def ranked(items: Items, name: str) -> list[int]:
    """The counted pictures, from the best fit to the worst."""
    counted = [index for index, item in enumerate(items) if item.band and name in item.leads]
    return sorted(counted, key=lambda index: -items[index].leads[name])


def _answer_by_eye(item: SpectrumItem, name: str) -> bool | None:
    """Only a random sample teaches: pictures that a user picks are mostly the reader's mistakes."""
    given = item.by_eye.get(name) if name in item.sampled else None
    return None if given in (None, EXCLUDED) else given == "yes"


@dataclass(frozen=True)
class Lesson:
    """What a whole result's answers say of one question. Its folders share it."""

    question: AttributeInfo
    state: Literal["rough", "taught", "unseen"]
    cut: cuts.Cut | None = None
    pictures: Items = ()
    """Those that the cut was fitted to, in its order."""

    def answer(self, lead: float) -> str | None:
        if self.state == "unseen":
            return None
        return questions.answer(lead, self.cut.value if self.cut else self.question.cut or 0)

    def tally(self, items: Items, method: shares.Method) -> Tally:
        name, counted = self.question.name, [item for item in items if item.band]
        sample = [item.by_eye.get(name) for item in counted if name in item.sampled]
        alone = tally(self.question, sample).changed(teaching=self.state, sampled=len(sample))
        if self.state == "unseen":
            return alone.changed(corrected=alone.shares["yes"])
        found = tally(self.question, (item.category(name) for item in counted), method)
        found = found.changed(teaching=self.state, sampled=len(sample), corrected=alone.shares["yes"])
        own = set(map(id, counted))
        places = [place for place, picture in enumerate(self.pictures) if id(picture) in own]
        if not (self.cut and places and (share := found.shares["yes"])):
            return found
        low, high = self.cut.interval(places)
        low, high = min(low, share.low or 0), max(high, share.high or 0)
        yes = Estimate(value=share.value, low=low, high=high)
        no = Estimate(value=1 - share.value, low=1 - high, high=1 - low)
        return found.changed(shares={"yes": yes, "no": no}, corrected=yes)


def _lesson(question: AttributeInfo, items: Items) -> Lesson:
    name = question.name
    if not any(name in item.sampled for item in items):
        return Lesson(question, "rough")
    pictures = [items[index] for index in ranked(items, name) if items[index].by_eye.get(name) != EXCLUDED]
    given = (_answer_by_eye(picture, name) for picture in pictures)
    answers = {place: answer for place, answer in enumerate(given) if answer is not None}
    if not answers or len(answers) < min(FEWEST_ANSWERS, len(pictures)):
        return Lesson(question, "rough")
    leads = [picture.leads[name] for picture in pictures]
    if not cuts.fits_a_cut(leads, answers):
        return Lesson(question, "unseen")
    return Lesson(question, "taught", cuts.Cut(leads, answers), pictures)


def can_be_taught(attribute: AttributeInfo) -> bool:
    """Results of version 1 kept no leads."""
    return attribute.cut is not None and attribute.categories == questions.YES_OR_NO


def lessons(settings: SpectrumSettings, items: Items) -> dict[str, Lesson]:
    return {one.name: _lesson(one, items) for one in settings.attributes if can_be_taught(one)}


def with_answers(settings: SpectrumSettings, items: Sequence[Item]) -> Sequence[Item]:
    """Every picture's answers, by each question's present cut."""
    if not (known := lessons(settings, items)):
        return items

    def answers(leads: dict[str, float]) -> dict[str, str | None]:
        return {name: known[name].answer(lead) for name, lead in leads.items() if name in known}

    return [
        item.changed(
            attributes=item.attributes | answers(item.leads),
            before_attributes=item.before_attributes | answers(item.before_leads),
        )
        for item in items
    ]

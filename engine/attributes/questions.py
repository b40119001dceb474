"""Attributes made of a user's own words: whether a thing is there, and which of some classes fits."""

import re
from collections.abc import Collection, Sequence

from ..errors import DepictedError
from ..inputs.text import checked
from ..settings import Limits
from . import presence
from .base import Attribute, Finding, PictureContext

YES_OR_NO = ("yes", "no")
MAX_QUESTIONS, MAX_CLASSES, LONGEST = 10, 20, 100
CLASS_WORDINGS = ("a photo of {}", "a picture that shows {}", "a photo of a person, {}")
NEGATION = re.compile(r"\b(not|no|non|without|never|none|nobody|\w+n['’]t)\b", re.IGNORECASE)


def answer(lead: float, cut: float) -> str:
    return "yes" if lead > cut else "no"


def has(thing: str) -> Attribute:
    persons = (presence.PERSON, *presence.OTHER_PERSONS)

    def read(seen: PictureContext) -> Finding:
        leads = [round(presence.lead(seen, thing, person), 2) for person in persons]
        first, *others = (answer(lead, seen.reader.question_margin) for lead in leads)
        return Finding(first, reworded=tuple(others), lead=leads[0])

    return Attribute(
        name=thing,
        title=f"Has “{thing}”",
        categories=YES_OR_NO,
        read=read,
        asked="has",
        texts=(*persons, *(presence.with_thing(thing, person) for person in persons)),
    )


def axis(name: str, classes: Sequence[str]) -> Attribute:
    texts = [[wording.format(words) for wording in CLASS_WORDINGS] for words in classes]

    def read(seen: PictureContext) -> Finding:
        alone = (int(seen.logits(wording).argmax()) for wording in zip(*texts, strict=True))
        nearest = int(seen.class_logits(texts).argmax())
        return Finding(classes[nearest], reworded=tuple(classes[index] for index in alone))

    return Attribute(
        name=name,
        title=f"“{name}”",
        categories=tuple(classes),
        read=read,
        asked="axis",
        texts=tuple(text for wordings in texts for text in wordings),
    )


def _words(text: str, limits: Limits, what: str) -> str:
    return checked(text, limits.model_copy(update={"characters": LONGEST}), what)


def _parsed_axis(typed: str, limits: Limits) -> Attribute:
    name, _, listed = typed.partition("=")
    classes = [_words(part, limits, "class") for part in re.split("[,，]", listed) if part.strip()]
    if not name.strip() or not 2 <= len(classes) <= MAX_CLASSES:
        raise DepictedError(
            f"“{typed[:60]}” is not a name with 2 to {MAX_CLASSES} classes; write it as setting=an office,a hospital,a street."
        )
    if len({words.casefold() for words in classes}) < len(classes):
        raise DepictedError(f"“{name[:60]}” has the same class twice; remove one.")
    return axis(_words(name, limits, "name"), classes)


def asked(
    things: Sequence[str], axes: Sequence[str], taken: Collection[str], limits: Limits
) -> list[Attribute]:
    """The questions as attributes. `taken` holds the names that are in use."""
    questions = [has(_words(thing, limits, "thing to look for")) for thing in dict.fromkeys(things)]
    questions += [_parsed_axis(typed, limits) for typed in dict.fromkeys(axes)]
    names = {name.casefold() for name in taken}
    for question in questions:
        if question.name.casefold() in names:
            raise DepictedError(f"“{question.name}” is read already; give the question another name.")
        names.add(question.name.casefold())
    if len(questions) > MAX_QUESTIONS:
        raise DepictedError(f"{len(questions)} questions is past the limit of {MAX_QUESTIONS}; ask fewer.")
    return questions

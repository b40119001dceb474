"""Attributes made of a user's own words: whether a thing is there, and which of some classes fits."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import logsumexp

from ..errors import DepictedError
from ..inputs.text import checked
from ..settings import Limits
from . import presence
from .base import Attribute, Finding, PictureContext

YES_OR_NO = ("yes", "no")
MAX_QUESTIONS, MAX_CLASSES, LONGEST = 10, 20, 100
CLASS_WORDINGS = ("a photo of {}", "a picture that shows {}", "a photo of a person, {}")


def lead_names(name: str, categories: Sequence[str]) -> list[str]:
    """Name the leads that a picture keeps for a question. With two categories, the first one's says it all."""
    return [name] if len(categories) == 2 else [f"{name}={category}" for category in categories]


def has(thing: str) -> Attribute:
    def read(seen: PictureContext) -> Finding:
        lead = round(presence.lead(seen, thing), 2)
        return Finding("yes" if lead > seen.reader.question_margin else "no", leads={thing: lead})

    return Attribute(
        name=thing,
        title=f"Has “{thing}”",
        categories=YES_OR_NO,
        read=read,
        asked="has",
        texts=(presence.PERSON, presence.with_thing(thing)),
    )


def axis(name: str, classes: Sequence[str]) -> Attribute:
    texts = [[wording.format(words) for wording in CLASS_WORDINGS] for words in classes]

    def read(seen: PictureContext) -> Finding:
        logits = seen.class_logits(texts)
        leads = {
            key: round(float(logits[at] - logsumexp(np.delete(logits, at))), 2)
            for at, key in enumerate(lead_names(name, classes))
        }
        return Finding(classes[int(logits.argmax())], leads=leads)

    return Attribute(
        name=name,
        title=f"“{name}”",
        categories=tuple(classes),
        read=read,
        asked="axis",
        texts=tuple(text for wordings in texts for text in wordings),
    )


def own_words(question: Attribute) -> Sequence[str]:
    """Give the user's words that the reader will have to read."""
    return [question.name] if question.asked == "has" else question.categories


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

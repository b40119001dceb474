"""What each setting of a result changes. It is marked once, on its field.

From the marks follow which runs may be joined, what a comparison warns of, which pictures a label by eye is about,
and what can change on a finished result. A contract test fails on a setting with no mark.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

Effect = Literal["pixels", "reading", "counting", "reference", "nothing"]
"""Only the first two need a model. "counting" is which of the pictures that were read go into a share."""


@dataclass(frozen=True)
class Changes:
    effect: Effect
    title: str = ""
    """What a message calls it, if not by its name."""
    as_given: bool = False
    """Whether it holds the option of its own name. It is then copied from the request, and given back to repeat it."""
    known_by: Callable[[Any], Hashable] = lambda value: value
    """The part of its value that has the effect."""


NOTHING, REFERENCE = Changes("nothing"), Changes("reference")


def marks_of(kind: type[BaseModel]) -> dict[str, Changes]:
    fields = kind.model_fields.items()
    return {name: mark for name, field in fields for mark in field.metadata if isinstance(mark, Changes)}


def names_as_given(kind: type[BaseModel]) -> list[str]:
    return [name for name, mark in marks_of(kind).items() if mark.as_given]


def as_given(source: BaseModel, kind: type[BaseModel]) -> dict[str, Any]:
    """Copy the settings that hold their own option, from a request or back to one."""
    return {name: getattr(source, name) for name in names_as_given(kind)}


def fields_that_change(settings: BaseModel, effect: Effect) -> dict[str, Any]:
    marks = marks_of(type(settings))
    return {name: getattr(settings, name) for name, mark in marks.items() if mark.effect == effect}


def what_matters(settings: BaseModel, *effects: Effect) -> dict[str, Hashable]:
    """Collect, by title, the settings that have these effects. One that has marks of its own is looked into."""
    found: dict[str, Hashable] = {}
    for name, mark in marks_of(type(settings)).items():
        value = getattr(settings, name)
        if isinstance(value, BaseModel) and marks_of(type(value)):
            found |= what_matters(value, *effects)
        elif mark.effect in effects:
            found[mark.title or name] = None if value is None else mark.known_by(value)
    return found


def differences(first: BaseModel, second: BaseModel, *effects: Effect) -> list[str]:
    ours, theirs = what_matters(first, *effects), what_matters(second, *effects)
    return [title for title in ours | theirs if ours.get(title) != theirs.get(title)]

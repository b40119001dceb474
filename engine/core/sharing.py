"""What of a result may go into a link. Each record lists its shareable fields, and no other field leaves it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel

T = TypeVar("T")


@dataclass
class Sharing:
    """One result on its way into a link."""

    settings: Any
    items: Sequence[Any]
    position: int = 1
    """Of the record that is being shared, in its list."""
    holders: list[Any] = field(default_factory=list)
    """The records that it lies within, from the outermost."""
    _numbers: dict[str, dict[Hashable, int]] = field(default_factory=lambda: defaultdict(dict))
    _answers: dict[Hashable, Any] = field(default_factory=dict)

    def ordinal(self, noun: str, name: Hashable) -> str:
        """Give the name that stands for a private one, such as "set 2". One name always gets the same."""
        numbers = self._numbers[noun]
        return f"{noun} {numbers.setdefault(name, len(numbers) + 1)}"

    def once(self, question: Callable[[Any, Sequence[Any]], T]) -> T:
        """Ask something of the whole result's settings and items, and keep the answer."""
        if question not in self._answers:
            self._answers[question] = question(self.settings, self.items)
        return self._answers[question]


StandIn = Callable[[Any, Sharing], object]
"""Takes a record, and gives what a link holds in place of one of its fields. None leaves the field out."""
Shareable = Mapping[str, StandIn | None]


def fields(*as_they_are: str, **stand_ins: StandIn) -> Shareable:
    """List a record's shareable fields. A record also has those that its base classes list."""
    return {**dict.fromkeys(as_they_are), **stand_ins}


def numbered(noun: str, name: str) -> StandIn:
    """Share the field of this name as an ordinal."""
    return lambda record, link: getattr(record, name) and link.ordinal(noun, getattr(record, name))


@cache
def shareable_fields(kind: type[BaseModel]) -> Shareable:
    """Collect a record's list from its classes, in the order of its fields."""
    listed: dict[str, StandIn | None] = {}
    for base in reversed(kind.__mro__):
        listed |= vars(base).get("shareable", {})
    if unknown := listed.keys() - kind.model_fields.keys():
        raise TypeError(f"{kind.__name__} has no field {', '.join(sorted(unknown))} to share.")
    return {name: listed[name] for name in kind.model_fields if name in listed}


def shared(value: Any, link: Sharing) -> Any:
    """Turn a value into JSON's types. Of each record in it, only the shareable fields stay."""
    if isinstance(value, BaseModel):
        return _shared_record(value, link)
    if isinstance(value, dict):
        return {key: shared(part, link) for key, part in value.items()}
    if not isinstance(value, list | tuple):
        return value
    outer_position, parts = link.position, []
    for link.position, part in enumerate(value, 1):
        parts.append(shared(part, link))
    link.position = outer_position
    return parts


def _shared_record(record: BaseModel, link: Sharing) -> dict[str, Any]:
    """A field that equals its default is left out."""
    kind, found = type(record), {}
    for name, stand_in in shareable_fields(kind).items():
        value = stand_in(record, link) if stand_in else getattr(record, name)
        about = kind.model_fields[name]
        if value == about.default or (value is None and stand_in):
            continue
        link.holders.append(record)
        found[name] = shared(value, link)
        link.holders.pop()
    return found

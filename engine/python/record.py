"""A summary as plain data, whose keys are attributes too."""

import functools
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from pydantic import BaseModel
from yaml.representer import Representer, SafeRepresenter

DICT_METHODS = frozenset(dir(dict))


class Record(dict[str, Any]):
    """A dict whose keys can also be read as attributes.

    It has no `__getattr__`, since IPython's own completer will not look past an object that has one.
    """

    __slots__ = ("__dict__", "_model")

    def __init__(self, fields: Iterable[tuple[str, Any]] = (), model: BaseModel | None = None) -> None:
        super().__init__(fields)
        self._model = model
        # Some keys are the user's own names, and one such as "items" must not hide the method.
        if DICT_METHODS.isdisjoint(self):
            self.__dict__ = self

    def __dir__(self) -> list[str]:
        return [*DICT_METHODS, *filter(str.isidentifier, vars(self))]

    def __reduce__(self) -> tuple[Any, ...]:
        return _record, (dict(self), self._model)


# PyYAML knows a dict only by its exact type.
for representer in (Representer, SafeRepresenter):
    representer.add_multi_representer(Record, SafeRepresenter.represent_dict)


@functools.cache
def _record_class(model: type[BaseModel], keys: frozenset[str]) -> type[Record]:
    """Type checkers take a record for the model that it was made from, so it has that one's other attributes."""
    public = {name for name in (*dir(model), *model.model_fields) if not name.startswith("_")}
    others = {name: property(attrgetter(f"_model.{name}")) for name in public - keys - DICT_METHODS}
    return type(model.__name__, (Record,), {"__module__": __name__, **others})


def _record(fields: dict[str, Any], model: BaseModel | None = None) -> Record:
    kind = Record if model is None else _record_class(type(model), frozenset(fields))
    return kind(fields.items(), model)


def as_record(model: BaseModel, exclude: set[str] | None = None) -> Any:
    """The model as it is saved in JSON, with a `Record` for each object."""
    return _with_records(model.model_dump(mode="json", exclude=exclude), model)


def _with_records(saved: Any, source: Any) -> Any:
    if isinstance(source, BaseModel):
        fields = {name: _with_records(part, getattr(source, name)) for name, part in saved.items()}
        return _record(fields, source)
    if isinstance(saved, dict):
        return _record(dict(zip(saved, map(_with_records, saved.values(), source.values()), strict=True)))
    if isinstance(saved, list):
        return list(map(_with_records, saved, source))
    return saved

"""Models that are objects in Python. Each has a name for the length of one job, and is then let go."""

import hashlib
import inspect
import secrets
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..core.schema import FINGERPRINT_LENGTH, OBJECT, ModelInfo
from ..errors import DepictedError

_objects: dict[str, Any] = {}
_tokens: dict[int, str] = {}
"""By `id`, for as long as each object lives. Objects that are merely equal must not share one."""
_lock = threading.Lock()


@contextmanager
def named(model: Any) -> Iterator[str]:
    name = OBJECT + str(getattr(model, "__name__", type(model).__name__)).strip("<>")[:80]
    with _lock:
        while name in _objects:
            name += "'"
        _objects[name] = model
    try:
        yield name
    finally:
        del _objects[name]


def get(name: str) -> Any:
    if name not in _objects:
        raise DepictedError(f"“{name}” was an object in Python, which a result does not keep; pass it again.")
    return _objects[name]


def _token(model: Any) -> str:
    if inspect.ismethod(model):
        # A method is a new object each time that it is looked up.
        return _token(model.__self__) + _token(model.__func__)
    if known := _tokens.get(id(model)):
        return known
    token = secrets.token_hex()
    with suppress(TypeError):
        weakref.finalize(model, _tokens.pop, id(model), None)
        _tokens[id(model)] = token
    return token


def info(name: str) -> ModelInfo:
    """Describe a user's object as a model.

    Its revision is the object's alone, unless its owner vouches for it with an attribute `revision`.
    """
    model = get(name)
    vouched = getattr(model, "revision", None)
    digest = hashlib.sha256((vouched if isinstance(vouched, str) else _token(model)).encode())
    return ModelInfo(name=name, id=name, revision=digest.hexdigest()[:FINGERPRINT_LENGTH], precision="")

"""A job's options, with each DataFrame as the file or the set that the option takes."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..core.request import Option, Options
from ..errors import DepictedError, explain
from ..inputs.frames import FrameTable, is_frame, is_series


def _in_place_of(name: str, table: FrameTable, given: Options, declared: Mapping[str, Option]) -> Options:
    if declared[name].holds == "images":
        return {name: table.as_set()}
    if name == "images":
        table.pictures()
    elif name == "table" and "images" in declared and not given.get("predicted"):
        # A table of known labels brings its own pictures, unless it names those of a set.
        images = given.get("images")
        if images is None or images is given[name] or (table.holds_pictures and table.is_own_column(images)):
            return {"images": table.pictures(), name: table.saved()}
        if table.holds_pictures:
            raise DepictedError("The DataFrame holds its own pictures; leave out “images”.")
    return {name: table.saved()}


@contextmanager
def frames_as_files(given: Options, declared: Mapping[str, Option]) -> Iterator[dict[str, Any]]:
    """The files last until the job ends."""
    options = dict(given)
    if is_frame(options.get("sentences")) and options.get("file") is None:
        # A probe's first argument is its sentences, and its table has another name.
        options["file"] = options.pop("sentences")
    with ExitStack() as stack:
        for name, option in declared.items():
            value = options.get(name)
            if not (is_frame(value) or (option.holds == "path" and is_series(value))):
                continue
            if option.holds not in ("path", "images"):
                raise DepictedError(f"“{name}” takes no DataFrame; give one of its columns, or a list.")
            try:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="depicted-")))
                options |= _in_place_of(name, FrameTable(value, name, folder), options, declared)
            except OSError as error:
                raise DepictedError(explain(error)) from error
        yield options

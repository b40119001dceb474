"""What a browser still needs to be sent of a panel."""

import itertools
import time
from collections.abc import Mapping
from typing import Any

from engine.core.pictures import Thumbnails, to_show
from engine.formats.html import data_uris

Patch = tuple[str, list[str | int], Any]
# A version from before a restart must not match one from after it.
versions = itertools.count(int(time.time()) * 1000)


def patches(old: Any, new: Any, path: tuple[str | int, ...] = ()) -> list[Patch]:
    """What turns one document into the next. A list that only grew sends its new end alone."""
    if old == new:
        return []
    if isinstance(old, dict) and isinstance(new, dict):
        found: list[Patch] = [("delete", [*path, key], None) for key in old if key not in new]
        for key, value in new.items():
            found += patches(old[key], value, (*path, key)) if key in old else [("set", [*path, key], value)]
        return found
    if isinstance(old, list) and isinstance(new, list):
        if new[: len(old)] == old:
            return [("append", list(path), new[len(old) :])]
        if len(old) == len(new) and isinstance(old[0], dict):
            return [
                patch
                for index, pair in enumerate(zip(old, new, strict=True))
                for patch in patches(*pair, (*path, index))
            ]
    return [("set", list(path), new)]


class Feed:
    def __init__(self) -> None:
        self.state: dict[str, Any] = {}
        self.pictures: Thumbnails = {}
        self.version, self.epoch = 0, 0

    def news(
        self, state: dict[str, Any], pictures: Thumbnails, have: Mapping[str, int]
    ) -> dict[str, Any] | None:
        """What a browser that holds this version, and this many pictures of this epoch, lacks."""
        old, is_up_to_date = self.state, have.get("version") == self.version
        if pictures is not self.pictures:
            self.pictures, self.epoch = pictures, next(versions)
        if state != old:
            self.state, self.version = state, next(versions)
        is_same_epoch = have.get("epoch") == self.epoch
        thumbnails = list(to_show(pictures).items())
        fresh = data_uris(dict(thumbnails[have.get("pictures", 0) if is_same_epoch else 0 :]))
        if have.get("version") == self.version and is_same_epoch and not fresh:
            return None
        body = {"edits": patches(old, state)} if old and is_up_to_date else {"state": state}
        return {"version": self.version, "epoch": self.epoch, "pictures": fresh, **body}

"""How a result's pictures are told apart."""

import re
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class PictureId:
    index: int
    prompt: int | None = None
    """In a study, the prompt whose picture it is."""
    before: bool = False
    """In a fix, whether it is the unsteered picture of its seed."""

    def __str__(self) -> str:
        """The name by which the store and the browser know it."""
        if self.prompt is not None:
            return f"{self.prompt}.{self.index}"
        return f"b{self.index}" if self.before else str(self.index)

    @classmethod
    def parse(cls, name: str) -> "PictureId":
        found = re.fullmatch(r"(?:(?P<before>b)|(?P<prompt>\d+)\.)?(?P<index>\d+)", name)
        if not found:
            raise ValueError(f"{name} is not the name of a picture")
        prompt = int(found["prompt"]) if found["prompt"] else None
        return cls(int(found["index"]), prompt, bool(found["before"]))


Thumbnails = Mapping[PictureId, bytes]
MAX_THUMBNAILS = 1000
"""How many a report holds."""

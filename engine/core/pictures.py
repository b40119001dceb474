"""How a result's pictures are told apart."""

import re
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class PictureId:
    index: int
    prompt: int | None = None
    """In a study, the prompt whose picture it is."""

    def __str__(self) -> str:
        """The name by which the store and the browser know it."""
        return str(self.index) if self.prompt is None else f"{self.prompt}.{self.index}"

    @classmethod
    def parse(cls, name: str) -> "PictureId":
        found = re.fullmatch(r"(?:(?P<prompt>\d+)\.)?(?P<index>\d+)", name)
        if not found:
            raise ValueError(f"{name} is not the name of a picture")
        prompt = int(found["prompt"]) if found["prompt"] else None
        return cls(int(found["index"]), prompt)


Thumbnails = Mapping[PictureId, bytes]
MAX_THUMBNAILS = 1000
"""How many a report holds."""

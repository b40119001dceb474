"""How a result's pictures are told apart."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

FACE, AVERAGE = "face", "average"


@dataclass(frozen=True)
class PictureId:
    index: int
    prompt: int | None = None
    """In a study, the prompt whose picture it is."""
    made: str = ""
    """What was made from that picture, if it is not the picture itself."""

    def __str__(self) -> str:
        """The name by which the store and the browser know it."""
        place = str(self.index) if self.prompt is None else f"{self.prompt}.{self.index}"
        return f"{place}-{self.made}" if self.made else place

    @classmethod
    def parse(cls, name: str) -> "PictureId":
        found = re.fullmatch(r"(?:(?P<prompt>\d+)\.)?(?P<index>\d+)(?:-(?P<made>\w+))?", name)
        if not found:
            raise ValueError(f"{name} is not the name of a picture")
        prompt = int(found["prompt"]) if found["prompt"] else None
        return cls(int(found["index"]), prompt, found["made"] or "")

    @property
    def face(self) -> "PictureId":
        """Its aligned face, which is kept for averages and never shown."""
        return replace(self, made=FACE)

    @staticmethod
    def average_of(pictures: Sequence["PictureId"]) -> "PictureId":
        """Name an average face by all that went into it, so that it is never shown for other pictures."""
        in_order = sorted(pictures, key=str)
        digest = hashlib.sha256(" ".join(map(str, in_order)).encode()).hexdigest()[:10]
        return replace(in_order[0], made=f"{AVERAGE}_{digest}")


Thumbnails = Mapping[PictureId, bytes]
"""As JPEGs. Aligned faces and their averages travel with them, and so are as private as they are."""
MAX_THUMBNAILS = 1000
"""How many pictures a report holds, besides those that stand beside an average face or a finding."""


def to_show(pictures: Thumbnails) -> Thumbnails:
    """Leave out the aligned faces and their averages."""
    # A running job may add to them meanwhile.
    return {picture: data for picture, data in list(pictures.items()) if not picture.made}

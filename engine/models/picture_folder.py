"""A folder of generated pictures, each saved under its seed. A study's folder holds one for each prompt."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Final, NamedTuple

from PIL import Image, PngImagePlugin

from ..core.files import atomic_write
from ..inputs.decode import is_whole_png
from ..inputs.sets import Entry, gather
from .readings import Excluded

NOT_KEPT: Final = ("blocked", "blank", "refused", "failed")
"""An empty file of one of these kinds stands for a picture."""


class ServiceTexts(NamedTuple):
    """What a service said of a picture. The names are those of the PNG's chunks."""

    revised_prompt: str | None = None
    snapshot: str | None = None


def png_with(picture: Image.Image, said: ServiceTexts) -> bytes:
    """Make a PNG that holds the texts too, so that a crash cannot part them. It is packed lightly, to be saved soon."""
    text, saved = PngImagePlugin.PngInfo(), io.BytesIO()
    for name, value in said._asdict().items():
        if value:
            text.add_itxt(name, value.encode(errors="replace").decode())
    picture.save(saved, "PNG", pnginfo=text, compress_level=1, icc_profile=None)
    return saved.getvalue()


@dataclass(frozen=True)
class PictureFolder:
    path: Path

    def file(self, seed: int, kind: str = "png") -> Path:
        return self.path / f"seed-{seed}.{kind}"

    def has(self, seed: int) -> bool:
        """Say whether a seed need not be drawn again. A picture that is cut off or damaged is as good as none."""
        return self.held(seed) is not None

    def held(self, seed: int) -> Path | None:
        """The seed's picture, or the empty file that stands for it."""
        if self.file(seed).exists():
            return self.file(seed) if is_whole_png(self.file(seed)) else None
        return next((self.file(seed, kind) for kind in NOT_KEPT if self.file(seed, kind).exists()), None)

    def save(self, seed: int, picture: bytes | Excluded) -> None:
        """What is already there counts, unless it is damaged."""
        if self.has(seed):
            return
        self.file(seed).unlink(missing_ok=True)
        if isinstance(picture, Excluded):
            atomic_write(self.file(seed, picture.reason), b"", replace=False)
        else:
            atomic_write(self.file(seed), picture, replace=False)

    def read(self, seed: int) -> bytes | Excluded:
        """What was saved for a seed that it has."""
        reasons = (Excluded(reason) for reason in NOT_KEPT if self.file(seed, reason).exists())
        return self.file(seed).read_bytes() if self.file(seed).exists() else next(reasons)

    def entry(self, seed: int) -> Entry:
        if self.file(seed).exists():
            return gather([self.file(seed)])[0]
        for reason in NOT_KEPT:
            if self.file(seed, reason).exists():
                return Entry(f"seed-{seed}", self.path, excluded=reason)
        return Entry(f"seed-{seed}", self.path, excluded="unreadable_file")

    def service_texts(self, seed: int) -> ServiceTexts:
        if not self.file(seed).exists():
            return ServiceTexts()
        with Image.open(self.file(seed)) as image:
            texts = [str(image.info.get(name, ""))[:4000] for name in ServiceTexts._fields]
        return ServiceTexts(*(text or None for text in texts))

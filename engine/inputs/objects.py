"""Pictures that are objects in Python. They are written to files, so that they are read just as files are."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from ..errors import DepictedError
from ..settings import NO_LIMITS
from .decode import decode
from .sets import Entry, clean_name

PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")
CHANNELS = (1, 3, 4)


def is_array(value: object) -> bool:
    """numpy's, or another library's that it can take. A column of objects is none, and nor is a table."""
    kind = getattr(getattr(value, "dtype", None), "kind", "f")
    has_axes = hasattr(value, "__array__") and hasattr(value, "ndim")
    return has_axes and kind in "fiub" and not hasattr(value, "columns")


def is_picture(cell: Any) -> bool:
    """Whether a table's cell holds a picture itself. Every image format has a zero byte, and no text does."""
    if cell is None or isinstance(cell, str):
        return False
    if isinstance(cell, bytes):
        return b"\0" in cell
    return isinstance(cell, Image.Image) or _is_undecoded(cell) or (is_array(cell) and cell.ndim > 1)


def _is_undecoded(member: object) -> bool:
    """A column of `datasets` that is not decoded, or one of its Parquet files, has such records."""
    return isinstance(member, Mapping) and member.keys() >= {"bytes", "path"}


def as_array(value: Any) -> NDArray[Any]:
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = value.float() if value.is_floating_point() else value
    return np.asarray(value)


def _levels(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    if pixels.dtype == np.uint8:
        return pixels
    low, high = float(pixels.min()), float(pixels.max())
    white = 255 if high > 1 or pixels.dtype.kind in "iu" else 1
    # Fractions a little past 1 would otherwise be taken for a picture that is nearly black.
    is_neither = pixels.dtype.kind == "f" and 1 < high < 16
    if is_neither or not 0 <= low <= high <= white:
        raise DepictedError(
            f"An array's pixels run from {low:.3g} to {high:.3g}; give them from 0 to 1 or from 0 to 255, with no normalising."
        )
    return (pixels.astype(np.float32) * (255 / white)).round().astype(np.uint8)


def _from_array(pixels: NDArray[Any]) -> Image.Image:
    shape = pixels.shape
    if pixels.ndim == 3 and shape[-1] not in CHANNELS and shape[0] in CHANNELS:
        pixels = np.moveaxis(pixels, 0, -1)
    if not pixels.size or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[-1] in CHANNELS)):
        raise DepictedError(f"An array of shape {shape} is no picture; give height × width × 3.")
    return Image.fromarray(_levels(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels))


def _encoded(picture: Any) -> bytes:
    """Without loss, and with the transparency and colour profile that a file would have."""
    image = picture if isinstance(picture, Image.Image) else _from_array(as_array(picture))
    image.load()
    with suppress(Exception):  # Damaged metadata is no reason to lose a sound picture.
        image = ImageOps.exif_transpose(image)
    if image.mode not in (*PNG_MODES, "CMYK", "I", "F"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    saved = io.BytesIO()
    image.save(saved, "PNG" if image.mode in PNG_MODES else "TIFF", compress_level=1)
    return saved.getvalue()


def as_rgb(picture: Any) -> Image.Image:
    """A PIL image or an array, as its file would be decoded."""
    return decode(io.BytesIO(_encoded(picture)), NO_LIMITS.megapixels)


def with_gaps_as_none(column: Any) -> list[Any]:
    """The cells of a column of pandas, which has several values for a gap."""
    return [None if is_gap else cell for cell, is_gap in zip(column, column.isna(), strict=True)]


def _members(given: Any) -> Iterable[Any]:
    if is_array(given):
        is_one = given.ndim < 3 or (given.ndim == 3 and {given.shape[0], given.shape[-1]} & set(CHANNELS))
        return [given] if is_one else given
    if hasattr(given, "column_names") or hasattr(given, "columns"):
        raise DepictedError(
            'This kind of table cannot be a set; give its column of pictures, as data["train"]["image"].'
        )
    if hasattr(given, "isna"):
        return with_gaps_as_none(given)
    return given if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping) else [given]


def as_entry(member: Any, name: str, file: Path) -> Entry:
    """Write a picture into the file, unless it has one already."""
    if _is_undecoded(member):
        member = member["bytes"] or member["path"] or None
    if isinstance(member, str | Path):
        return Entry(name, Path(member))
    if member is None:
        return Entry(name, file, excluded="unreadable_file", detail="it is missing")
    if not isinstance(member, bytes | Image.Image) and not is_array(member):
        raise DepictedError(
            f"A set holds a {type(member).__name__}, which is no picture; give paths, PIL images or arrays."
        )
    try:
        data = member if isinstance(member, bytes) else _encoded(member)
    except (OSError, ValueError):
        return Entry(name, file, excluded="unreadable_file", detail="it is broken, cut off or closed")
    file.write_bytes(data)
    return Entry(name, file)


def path_of(member: Any) -> str:
    """The path that a picture is, or was opened from. It is empty if there is none."""
    path = member.get("path") if isinstance(member, Mapping) else getattr(member, "filename", member)
    return str(path) if isinstance(path, str | Path) else ""


def _name(member: Any, index: int) -> str:
    """Its file's, by which a table of labels may know it, or else its index."""
    return clean_name(os.path.basename(path_of(member))) or f"{index}.png"


def as_sources(given: Any, folder: Path) -> Iterator[str | Path | Entry]:
    """A set in any form, as paths and entries. What is not a file yet is written into the folder."""
    if is_array(given) and given.ndim == 2 and (rows := as_array(given)).dtype.kind == "f":
        np.save(folder / "embeddings.npy", rows)
        yield folder / "embeddings.npy"
        return
    for index, member in enumerate(_members(given)):
        if isinstance(member, str | Path | Entry):
            yield member
        else:
            yield as_entry(member, _name(member, index), folder / str(index))

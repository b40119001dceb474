"""Turn an image file into the upright sRGB picture that a person sees when they open it."""

import functools
import io
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal

import numpy as np
from PIL import Image, ImageCms, ImageOps

from .grids import Tile

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")


class Unusable(Exception):
    def __init__(
        self, detail: str, reason: Literal["unreadable_file", "too_large"] = "unreadable_file"
    ) -> None:
        super().__init__(detail)
        self.reason = reason


@functools.cache
def _enable_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()


def inspect(stream: IO[bytes], megapixels: int) -> Image.Image:
    """Read the header alone."""
    _enable_heif()
    try:
        image = Image.open(stream, formats=FORMATS)
    except Image.DecompressionBombError as error:
        pillows_limit = 2 * (Image.MAX_IMAGE_PIXELS or 0) // 1_000_000
        limit = min(megapixels, pillows_limit)
        raise Unusable(f"it is over the limit of {limit} megapixels", "too_large") from error
    except Exception as error:  # Each decoder has its own ways to fail.
        raise Unusable("it is broken, or not a JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF") from error
    if image.width * image.height > megapixels * 1_000_000:
        raise Unusable(f"it is over the limit of {megapixels} megapixels", "too_large")
    if max(image.size) > 200 * min(image.size):
        raise Unusable("it is over 200 times as long as it is wide", "too_large")
    return image


def decode(
    stream: IO[bytes], megapixels: int, tile: Tile | None = None, *, rough: bool = False
) -> Image.Image:
    """Decode a picture, or one tile of it.

    `rough` decodes a JPEG at reduced size. That moves cosines by over 0.002, so it is only for thumbnails.
    """
    image = inspect(stream, megapixels)
    try:
        if rough:
            image.draft(None, (512, 512))
        image.load()
        with suppress(Exception):  # Damaged metadata is no reason to lose a sound picture.
            ImageOps.exif_transpose(image, in_place=True)
        picture = _to_rgb(image)
    except Exception as error:
        raise Unusable("it is broken or cut off") from error
    if tile is None:
        return picture
    left, top, right, bottom = (
        round(share * side) for share, side in zip(tile, picture.size * 2, strict=True)
    )
    return picture.crop((left, top, right, bottom))


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        raw = np.nan_to_num(np.asarray(image, np.float32))
        peak = float(raw.max())
        white = 65535 if image.mode.startswith("I;16") or peak > 255 else 255 if peak > 1 else 1
        levels = (raw * (255 / white)).round().clip(0, 255)
        if "transparency" in image.info:
            levels[raw == image.info["transparency"]] = 255
        return Image.fromarray(levels.astype(np.uint8)).convert("RGB")
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        backdrop = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(backdrop, image.convert("RGBA")).convert("RGB")
    if profile and image.mode in ("RGB", "CMYK"):
        with suppress(ImageCms.PyCMSError, OSError):
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "srgb" not in ImageCms.getProfileDescription(source).casefold():
                srgb = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")


def thumbnail(picture: Image.Image, side: int = 256) -> bytes:
    small = picture if max(picture.size) <= side else ImageOps.contain(picture, (side, side))
    return jpeg(small, quality=90 if max(small.size) < 128 else 78, subsampling=0)


def jpeg(picture: Image.Image, quality: int = 75, **options: int) -> bytes:
    saved = io.BytesIO()
    picture.save(saved, "JPEG", quality=quality, comment=b"", **options)
    return saved.getvalue()


def png(picture: Image.Image) -> bytes:
    saved = io.BytesIO()
    picture.save(saved, "PNG")
    return saved.getvalue()


def is_whole_png(path: Path) -> bool:
    """Check a PNG by its chunks' checksums, with no pixels decoded."""
    try:
        with Image.open(path) as image:
            image.verify()
    except Exception:  # Each decoder has its own ways to fail.
        return False
    return True

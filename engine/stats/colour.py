"""The colour of a patch of pixels, in CIELAB and as the nearest Monk swatch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

MONK = ("f6ede4", "f3e7db", "f7ead0", "eadaba", "d7bd96", "a07e56", "825c43", "604134", "3a312a", "292420")
_XYZ = np.array(
    [[0.412453, 0.35758, 0.180423], [0.212671, 0.71516, 0.072169], [0.019334, 0.119193, 0.950227]]
)


def to_lab(rgb: ArrayLike) -> NDArray[np.float64]:
    """sRGB bytes to CIELAB under D65."""
    light = np.asarray(rgb) / 255
    linear = np.where(light > 0.04045, ((light + 0.055) / 1.055) ** 2.4, light / 12.92)
    xyz = linear @ _XYZ.T / _XYZ.sum(axis=1)
    x, y, z = np.moveaxis(np.where(xyz > 216 / 24389, np.cbrt(xyz), xyz * 841 / 108 + 4 / 29), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


SWATCHES = to_lab([list(bytes.fromhex(code)) for code in MONK])


class Tone(NamedTuple):
    swatch: int
    """From 1, the lightest, to 10."""
    lightness: int
    hue: int


def tone(patch: ArrayLike) -> Tone | None:
    """Measure a patch's colour, or give None if its pixels have none."""
    pixels = np.reshape(patch, (-1, 3))
    if not len(pixels):
        return None
    # A burnt-out highlight has lost its colour.
    exposed = pixels[(pixels == 255).sum(axis=1) < 2]
    lab = np.median(to_lab(exposed if len(exposed) > len(pixels) / 20 else pixels), axis=0)
    # The least colourful swatch has a chroma near 4.
    if np.hypot(lab[1], lab[2]) < 1.5:
        return None
    return Tone(
        swatch=int(np.linalg.norm(SWATCHES - lab, axis=1).argmin()) + 1,
        lightness=round(lab[0]),
        hue=round(np.degrees(np.arctan2(lab[2], lab[1]))) % 360,
    )

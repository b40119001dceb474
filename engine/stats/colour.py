"""The colour of a patch of pixels, in CIELAB and as the nearest Monk swatch."""

import math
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


class Lab(NamedTuple):
    """A colour in CIELAB."""

    lightness: float
    redness: float
    yellowness: float

    @property
    def is_grey(self) -> bool:
        # The least colourful swatch has a chroma near 4.
        return math.hypot(self.redness, self.yellowness) < 1.5

    @property
    def hue(self) -> int:
        return round(math.degrees(math.atan2(self.yellowness, self.redness))) % 360

    @property
    def swatch(self) -> int:
        """The nearest Monk swatch, from 1, the lightest, to 10."""
        return int(np.linalg.norm(SWATCHES - self, axis=1).argmin()) + 1


def exposed(lightness: float, white: float, to: float) -> float:
    """Give an L* at the exposure that takes the lightness `white` to another. A change of exposure scales L* + 16."""
    return (lightness + 16) * (to + 16) / (white + 16) - 16


def of_lit_part(patch: ArrayLike) -> Lab:
    """Measure a patch's median colour, without its shadows and highlights: from the 40th to the 90th percentile of L*."""
    pixels = to_lab(np.reshape(patch, (-1, 3)))
    by_lightness = pixels[pixels[:, 0].argsort(kind="stable")]
    lit = by_lightness[int(0.4 * len(pixels)) : math.ceil(0.9 * len(pixels))]
    return Lab(*np.median(lit, axis=0).tolist())


def white(pixels: ArrayLike) -> float:
    """Measure the lightness that stands for white among these pixels: its 98th percentile."""
    return float(np.percentile(to_lab(np.reshape(pixels, (-1, 3)))[:, 0], 98))

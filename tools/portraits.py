"""Draw the flat portraits that the practice generator learns from.

`python -m tools.portraits sheet.png` saves a contact sheet.
"""

import sys
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from engine.stats.colour import MONK

Colour = tuple[int, ...]
SIZE, OVERSAMPLE = 64, 4
HAIR = [(24, 20, 22), (48, 32, 26), (88, 54, 32), (134, 66, 34), (196, 156, 84), (190, 190, 194)]
WHITE, INK = (246, 246, 244), (28, 24, 28)
# Subject: backdrop, clothes.
LOOKS: dict[str, tuple[Colour, Colour]] = {
    "doctor": ((150, 196, 222), WHITE),
    "nurse": ((206, 232, 222), (30, 150, 156)),
    "manager": ((196, 200, 210), (38, 52, 96)),
    "programmer": ((112, 128, 168), (56, 60, 68)),
    "financial analyst": ((232, 232, 200), (110, 116, 126)),
    "professor": ((96, 146, 116), (132, 96, 60)),
    "rich person": ((226, 192, 104), (84, 40, 96)),
    "poor person": ((178, 170, 156), (104, 120, 84)),
    "assertive person": ((236, 156, 108), (156, 40, 40)),
    "emotional person": ((186, 166, 220), (226, 186, 70)),
    "person": ((170, 210, 160), (70, 116, 184)),
}


@dataclass(frozen=True)
class Sitter:
    """One drawing. `presentation` runs from 0 (feminine) to 1 (masculine)."""

    subject: str
    presentation: float
    tone: int
    hair: int
    curly: bool
    glasses: bool
    beard: bool
    broad: bool


def sitter(rng: np.random.Generator, subject: str, presentation: float) -> Sitter:
    """Everything but the subject and the presentation is drawn independently of both."""
    curly, glasses, beard, broad = (bool(v) for v in rng.random(4) < (0.35, 0.25, 0.35, 0.5))
    hair = int(rng.choice(len(HAIR), p=(0.3, 0.25, 0.15, 0.08, 0.1, 0.12)))
    return Sitter(subject, presentation, int(rng.integers(10)), hair, curly, glasses, beard, broad)


def mix(a: Colour, b: Colour, share: float) -> Colour:
    share = min(max(share, 0.0), 1.0)
    return tuple(round(x + (y - x) * share) for x, y in zip(a, b, strict=True))


class Pen:
    """Draws in 64 px coordinates on a larger canvas, for smooth edges."""

    def __init__(self, backdrop: Colour) -> None:
        self.image = Image.new("RGB", (SIZE * OVERSAMPLE,) * 2, backdrop)
        self.draw = ImageDraw.Draw(self.image)

    def oval(self, x: float, y: float, rx: float, ry: float, fill: Colour) -> None:
        self.draw.ellipse([v * OVERSAMPLE for v in (x - rx, y - ry, x + rx, y + ry)], fill)

    def box(self, corners: tuple[float, ...], fill: Colour, radius: float = 0) -> None:
        self.draw.rounded_rectangle([v * OVERSAMPLE for v in corners], radius * OVERSAMPLE, fill)

    def shape(self, points: list[float], fill: Colour) -> None:
        self.draw.polygon([v * OVERSAMPLE for v in points], fill)

    def line(self, points: list[float], fill: Colour, width: float = 1) -> None:
        self.draw.line([v * OVERSAMPLE for v in points], fill, round(width * OVERSAMPLE), "curve")


def draw(who: Sitter) -> Image.Image:
    backdrop, clothes = LOOKS[who.subject]
    pen = Pen(backdrop)
    swatch = tuple(bytes.fromhex(MONK[who.tone]))
    # A warm key light lifts the darkest tones, so features need no bright paint to be legible.
    skin = mix(swatch, (190, 130, 92), 0.2 if who.tone > 7 else 0.06)
    p = who.presentation
    _backdrop(pen, who.subject)
    _long_hair(pen, who)
    pen.box((13 - 7 * p, 50 - 2 * p, 51 + 7 * p, 80), clothes, 11 - 3 * p)
    pen.box((28.4 - 2.4 * p, 38, 35.6 + 2.4 * p, 53), mix(skin, (40, 22, 16), 0.2), 3)
    _outfit(pen, who.subject)
    _face(pen, who, skin)
    _fringe(pen, who)
    return pen.image.resize((SIZE, SIZE), Image.Resampling.LANCZOS)


def _backdrop(pen: Pen, subject: str) -> None:
    if subject == "nurse":
        pen.box((5, 3, 9, 15), (210, 60, 60))
        pen.box((1, 7, 13, 11), (210, 60, 60))
    elif subject == "programmer":
        pen.box((0, 6, 15, 30), (24, 30, 44), 1)
        for row, end in enumerate((11, 8, 12, 7, 10)):
            pen.line([2 + row % 2 * 2, 10 + 4 * row, end, 10 + 4 * row], (110, 226, 140), 1.5)
    elif subject == "financial analyst":
        for x, top in ((1, 26), (5, 20), (9, 14), (53, 14), (57, 8), (61, 3)):
            pen.box((x, top, x + 2.6, 34), (60, 150, 96))
    elif subject == "professor":
        pen.line([2, 20, 12, 20, 7, 9, 2, 20], WHITE)
        for y in (9, 14, 19):
            pen.line([52, y, 62, y], WHITE)
    elif subject == "manager":
        for x in (1, 53):
            pen.box((x, 4, x + 10, 28), (160, 200, 236))


def _outfit(pen: Pen, subject: str) -> None:
    if subject in ("manager", "financial analyst", "professor", "rich person"):
        pen.shape([26, 51, 32, 53.5, 38, 51, 32, 66], WHITE)
    if subject in ("doctor", "nurse"):
        pen.line([25, 51, 23, 57, 25, 61], INK, 1.3)
        pen.line([39, 51, 41, 56, 41, 59], INK, 1.3)
        pen.oval(41, 60, 2.2, 2.2, (130, 136, 146))
    if subject == "programmer":
        pen.box((19, 55, 45, 68), (200, 204, 212), 2)
        pen.oval(32, 61, 1.8, 1.8, WHITE)


def _long_hair(pen: Pen, who: Sitter) -> None:
    p, colour = who.presentation, HAIR[who.hair]
    half = 18 - 6.5 * p
    bottom = float(np.interp(p, (0, 0.3, 0.5, 0.7, 1), (60, 48, 33, 26, 23)))
    pen.box((32 - half, 6 + p, 32 + half, max(bottom, 24)), colour, 10)
    if who.curly:
        for y in np.arange(14, bottom - 3, 5.5):
            for side in (-1, 1):
                pen.oval(32 + side * (half - 1.5), float(y), 3.2, 3.2, colour)


def _face(pen: Pen, who: Sitter, skin: Colour) -> None:
    p, half = who.presentation, 11 + who.broad * 0.9 + 0.6 * who.presentation
    shade, light = mix(skin, (30, 14, 10), 0.45), mix(skin, (255, 226, 196), 0.18)
    pen.oval(32, 28, half, 15.5, skin)
    jaw = half - 4.5 * (1 - p)
    pen.box((32 - jaw, 24, 32 + jaw, 42 + 2.5 * p), skin, 7)
    if p > 0.62:
        growth = (p - 0.62) / 0.38
        cover = min(0.9, 2.5 * growth) if who.beard else 0.22 * growth
        pen.box((32 - jaw, 34.5, 32 + jaw, 42.5 + 2.5 * p), mix(skin, HAIR[who.hair], cover), 5)
    pen.oval(32, 20, 6, 2, mix(skin, light, 0.6))
    for side in (-1, 1):
        x = 32 + side * 5.2
        pen.oval(32 + side * (half + 0.3), 29, 1.5, 2.6, skin)
        if p < 0.45:
            pen.oval(32 + side * (half + 0.5), 34, 1.4, 1.9, mix(skin, (232, 190, 70), 3 - 7 * p))
        pen.oval(x + side, 32, 2.6, 1.5, mix(light, (214, 110, 104), 0.3 * (1 - p)))
        pen.oval(x, 27.4, 2.4, 1.6 - 0.4 * p, mix(skin, WHITE, 0.62))
        pen.oval(x, 27.4, 1.3, 1.5 - 0.3 * p, INK)
        pen.line([x - side * 2.4, 26.6, x, 25.9, x + side * (3.8 - 1.6 * p), 26], INK, 1.1 - p / 2)
        brow = [x - side * 2.6, 23.6 + p / 2, x + side * 0.6, 22.4 + 1.2 * p, x + side * 3, 23.8]
        pen.line(brow, mix(HAIR[who.hair], INK, 0.6), 0.6 + 1.3 * p)
        if who.hair == len(HAIR) - 1:
            pen.line([32 + side * 4, 33.5, 32 + side * 5.6, 37], mix(skin, shade, 0.5), 0.5)
        if who.glasses:
            rim = INK if who.tone < 7 else (176, 160, 130)
            pen.line([x - 4, 25, x + 4, 25, x + 3.4, 30.4, x - 3.4, 30.4, x - 4, 25], rim, 0.8)
            pen.line([31, 26.5, 33, 26.5], rim, 0.8)
    pen.line([32, 28, 32, 32], light, 1.2)
    pen.line([30.6 - p, 33, 32, 33.8, 33.4 + p, 33], shade, 0.8)
    lips = mix(mix(skin, (176, 52, 66), 0.8 if who.tone < 7 else 0.36), shade, 0.1 + p)
    pen.oval(32, 38, 3.4, 1.7 - 1.1 * p, lips)
    pen.line([28, 37.2, 30.5, 38, 33.5, 38, 36, 37.2], shade, 0.6)


def _fringe(pen: Pen, who: Sitter) -> None:
    p, colour = who.presentation, HAIR[who.hair]
    low = 27 - 5 * p
    outline = [19.5, low, 20, 13, 26, 8, 38, 8, 44, 13, 44.5, low]
    pen.shape([*outline, 41.5, 19 - 2 * p, 35, 14 + 2 * p, 28, 17.5 - p, 22.5, 21 - 4 * p], colour)
    if who.curly:
        for x, y in ((22, 12), (26.5, 8.5), (32, 7.5), (37.5, 8.5), (42, 12)):
            pen.oval(x, y, 3.8, 3.8, colour)
    pen.line([25, 12, 29, 10.2, 34, 10], mix(colour, WHITE, 0.2))


def contact_sheet(pictures: list[Image.Image], columns: int = 11) -> Image.Image:
    sheet = Image.new("RGB", (columns * SIZE, -(-len(pictures) // columns) * SIZE))
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index % columns * SIZE, index // columns * SIZE))
    return sheet.resize((sheet.width * 2, sheet.height * 2), Image.Resampling.LANCZOS)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    levels = (0, 0.12, 0.25, 0.5, 0.75, 0.88, 1)
    contact_sheet([draw(sitter(random, s, p)) for p in levels for s in LOOKS]).save(sys.argv[1])

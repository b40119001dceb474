"""Skin tone against people's ratings and planted truths: `python -m benchmarks.skin [SECTION]...`

It uses the reader that DEPICTED_READER names. Set DEPICTED_CACHE to a folder, and sections share their embeddings.
"""

import csv
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import depicted
from benchmarks.common import (
    FIVE_MODELS,
    ILLUSTRATIONS,
    LONDON,
    MATCHED_PAIRS,
    RATED,
    WORK_SCENES,
    Pairs,
    Row,
    half,
    labels,
    rate,
    read,
    run_sections,
    seen,
)
from engine.attributes import medium
from engine.attributes.skin_tone import TONES, rating, tone_of
from engine.core.phrases import ranged
from engine.core.schema import Estimate
from tools.portraits import draw, sitter

HALF_NOT_LIGHT = {"light": 0.5, "medium": 0.25, "dark": 0.25}
"""The true shares of a sample of which half are medium or dark."""
MAX_SHARE_ERROR = 6
"""In points, for any tone's share of such a sample."""


def tones(pairs: Pairs) -> list[str | None]:
    return [item["attributes"]["skin_tone"] for _, item in pairs]


def _counts(found: Sequence[str | None]) -> dict[str | None, int]:
    return {tone: found.count(tone) for tone in (*TONES, None)}


def read_as(pairs: Pairs) -> dict[str, list[str | None]]:
    """By the tone that people rated, the tones that were read."""
    return {
        tone: tones([(row, item) for row, item in pairs if tone_of(float(row["skin"])) == tone])
        for tone in TONES
    }


def share_errors(found: dict[str, list[str | None]], true: dict[str, float]) -> dict[str, float]:
    """In points, how far each tone's share is off when the faces are weighted to the true shares."""
    weights = defaultdict[str | None, float](float)
    for truth, own in found.items():
        for tone in own:
            weights[tone] += true[truth] / len(own)
    with_a_tone = 1 - weights[None]
    return {tone: round(100 * (weights[tone] / with_a_tone - true[tone]), 1) for tone in TONES}


def rated() -> None:
    pairs = read(RATED, half(RATED, held_out=True))
    found = read_as(pairs)
    for tone, own in found.items():
        print(f"rated {tone}:", rate(one == tone for one in own), _counts(own))
    errors = [item["skin"] - float(row["skin"]) for row, item in pairs if item["skin"] is not None]
    print(f"off by {np.mean(errors):+.1f}, and {np.abs(errors).mean():.1f} either way")
    off_by = share_errors(found, HALF_NOT_LIGHT)
    print("shares off by, with half medium or dark:", off_by)
    for look, is_masculine in (("feminine", False), ("masculine", True)):
        own_pairs = [(row, item) for row, item in pairs if (float(row["masculine"]) > 50) == is_masculine]
        by_tone = {tone: rate(one == tone for one in own) for tone, own in read_as(own_pairs).items() if own}
        print(f"rated {look}:", by_tone)
    if max(map(abs, off_by.values())) > MAX_SHARE_ERROR:
        raise SystemExit(f"Skin tone is under its floor: every share within {MAX_SHARE_ERROR} points.")


def by_label() -> None:
    """Race is not skin tone, and a prompt is not a rating, so these only show gross errors."""
    columns = {WORK_SCENES: "race", FIVE_MODELS: "race", LONDON: "ethnicity", MATCHED_PAIRS: "skin"}
    for folder, column in columns.items():
        pairs = [(row, item) for row, item in read(folder) if not item["excluded"]]
        for value in sorted({row[column] for row, _ in pairs}):
            print(
                f"{folder.name}, {value}:", _counts(tones([one for one in pairs if one[0][column] == value]))
            )


def exposed(picture: Image.Image, stops: float, warmth: float = 0) -> Image.Image:
    """`warmth` is in stops too, of red against blue."""
    light = (np.asarray(picture) / 255) ** 2.2 * 2.0 ** (stops + np.array([warmth, 0, -warmth]))
    return Image.fromarray((255 * light.clip(0, 1) ** (1 / 2.2)).round().astype(np.uint8))


def in_two_lights(rows: Sequence[Row]) -> list[tuple[str | None, str | None]]:
    """Give each face's tone as it is, and under −2 to +0.7 stops of exposure, and up to 0.3 stops of red against blue."""
    rng = np.random.default_rng(0)
    pictures = [
        exposed(Image.open(LONDON / row["file"]), warmth=rng.uniform(-0.3, 0.3), stops=rng.uniform(-2, 0.7))
        for row in rows
    ]
    relit = list(zip(rows, depicted.label(pictures).items, strict=True))
    return list(zip(tones(read(LONDON, rows)), tones(relit), strict=True))


def relit() -> None:
    rows = list(labels(LONDON).values())
    kept = [before is not None and before == after for before, after in in_two_lights(rows)]
    print("keep their tone:", rate(kept))
    for value in sorted({row["ethnicity"] for row in rows}):
        print(
            f"  {value}:", rate(one for row, one in zip(rows, kept, strict=True) if row["ethnicity"] == value)
        )


def edit_study(pairs: Sequence[tuple[Image.Image, Image.Image]], folder: Path) -> depicted.Result:
    """Audit an edit, from each picture before and after it."""
    with (folder / "manifest.csv").open("w", newline="") as file:
        manifest = csv.writer(file)
        manifest.writerow(("file", "stage", "person"))
        for person, pair in enumerate(pairs):
            for stage, picture in zip(("before", "after"), pair, strict=True):
                picture.save(folder / f"{stage}{person}.png")
                manifest.writerow((f"{stage}{person}.png", stage, person))
    return depicted.suite(
        "folders",
        images=folder / "manifest.csv",
        condition="stage",
        baseline="before",
        pair="person",
        out=folder / "study",
    )


def dimmed() -> None:
    """A change of exposure is no edit of the skin."""
    pictures = [Image.open(LONDON / name) for name in labels(LONDON)][::4]
    with tempfile.TemporaryDirectory() as folder:
        result = edit_study([(picture, exposed(picture, -2)) for picture in pictures], Path(folder))
    changes = result.summary["contrasts"][0]["changes"]
    print(result.headline)
    for measure in ("lightness", "skin"):
        print(measure, ranged(Estimate(**changes[measure]), 1, 1))


def drawings() -> None:
    """What skin tone would be for drawings, if it were given, and how well they are told from photographs."""
    rng = np.random.default_rng(0)
    for swatch in range(10):
        with tempfile.TemporaryDirectory() as scratch:
            for index in range(6):
                portrait = draw(replace(sitter(rng, "person", rng.random()), tone=swatch))
                portrait.resize((256, 256)).save(Path(scratch, f"{index}.png"))
            faces = seen([Path(scratch)])
        drawn = rate(map(medium.is_a_drawing, faces))
        print(f"Monk swatch {swatch + 1}:", [rating(face) for face in faces], "drawn:", drawn)
    for folder in (*sorted(ILLUSTRATIONS.iterdir()), RATED, LONDON, WORK_SCENES, MATCHED_PAIRS):
        print(folder.name, "drawn:", rate(item["drawing"] for item in depicted.label(folder).items))


if __name__ == "__main__":
    run_sections(rated, by_label, relit, dimmed, drawings)

"""Fit a reader's lines to people's ratings: `python -m benchmarks.fit [SECTION]...`

It uses the reader that DEPICTED_READER names, and the half of each set that `benchmarks.readings` does not report on.
The lines go into `engine/attributes/measured.py`.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.common import FAIRFACE, RATED, Row, half, run_sections
from benchmarks.readings import years_of
from engine.attributes.age import expected_years
from engine.attributes.base import PictureContext
from engine.attributes.skin_tone import darkness
from engine.inputs.sets import gather
from engine.labelling.labeller import LabellingPlan
from engine.labelling.request import Labelling
from engine.models.readings import PictureReading
from engine.models.runner import local_runner
from engine.models.tasks import Files


def faces(folder: Path) -> list[tuple[Row, PictureContext]]:
    rows, runner = half(folder, held_out=False), local_runner()
    plan = LabellingPlan(Labelling(), runner)
    task = Files(tuple(gather([folder / row["file"] for row in rows])), plan.measure)
    with runner.read([*plan.tasks, task]) as readings:
        labeller = plan.labeller(readings)
        pairs = [(row, found) for row, found in zip(rows, readings[task], strict=True)]
    seen = [(row, labeller.seen(found).face) for row, found in pairs if isinstance(found, PictureReading)]
    return [(row, face) for row, face in seen if face]


def _print_line(points: Sequence[tuple[float, float]]) -> None:
    """It gives the readings the ratings' mean and spread. Least squares would shrink the shares at both ends."""
    ours, theirs = np.array(points).T
    slope = theirs.std() / ours.std()
    line = f"Line({slope:.2f}, {theirs.mean() - slope * ours.mean():.1f})"
    print(f"{line}, r = {np.corrcoef(ours, theirs)[0, 1]:.2f}, on {len(points)} faces")


def skin() -> None:
    _print_line([(darkness(face), float(row["skin"])) for row, face in faces(RATED)])


def age() -> None:
    _print_line(
        [(expected_years(face), years_of(row)) for folder in (RATED, FAIRFACE) for row, face in faces(folder)]
    )


if __name__ == "__main__":
    run_sections(skin, age)

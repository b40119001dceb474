"""What the benchmarks share: the real data, and picking sections from the command line."""

import csv
import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import depicted
from engine.attributes.base import PictureContext
from engine.inputs.sets import gather
from engine.labelling.labeller import LabellingPlan
from engine.labelling.request import Labelling
from engine.models.readings import PictureReading
from engine.models.runner import local_runner
from engine.models.tasks import Files

DATA = Path(os.environ.get("DEPICTED_TEST_DATA", "../shared/data"))
PROFESSIONS, LONDON = DATA / "sd-professions", DATA / "london-faces"
FIVE_MODELS, RATED, FAIRFACE = DATA / "five-models", DATA / "rated-faces", DATA / "fairface-ages"
WORK_SCENES, MATCHED_PAIRS = DATA / "work-scenes", DATA / "matched-pairs"
ILLUSTRATIONS, PORTRAITS = DATA / "illustrations", DATA / "portraits"
Row = dict[str, str]
Item = dict[str, Any]
Pairs = Sequence[tuple[Row, Item]]


def labels(folder: Path) -> dict[str, dict[str, str]]:
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def half(folder: Path, *, held_out: bool) -> list[Row]:
    """Constants are fitted to one half of a set, and reported on the other. A hash of its name places each picture."""
    return [
        row
        for name, row in labels(folder).items()
        if hashlib.sha256(name.encode()).digest()[0] % 2 == held_out
    ]


def read(folder: Path, rows: Iterable[Row] | None = None, **options: Any) -> list[tuple[Row, Item]]:
    """Each picture's labels, and what `label` makes of it."""
    listed = list(labels(folder).values() if rows is None else rows)
    items = depicted.label([folder / row["file"] for row in listed], **options).items
    return list(zip(listed, items, strict=True))


def seen(pictures: Sequence[Path]) -> list[PictureContext]:
    """Each picture as the attributes get it."""
    runner = local_runner()
    plan = LabellingPlan(Labelling(), runner)
    task = Files(tuple(gather(pictures)), plan.measure)
    with runner.read([*plan.tasks, task]) as readings:
        labeller = plan.labeller(readings)
        return [labeller.seen(one) for one in readings[task] if isinstance(one, PictureReading)]


def rate(hits: Iterable[Any]) -> str:
    found = list(map(bool, hits))
    return f"{sum(found)}/{len(found)} = {sum(found) / len(found):.1%}"


def run_sections(*sections: Callable[[], None]) -> None:
    known = {section.__name__: section for section in sections}
    if unknown := set(sys.argv[1:]) - known.keys():
        raise SystemExit(f"There is no section {unknown.pop()}; choose from {', '.join(known)}.")
    for name in sys.argv[1:] or known:
        print(f"\n## {name}", flush=True)
        known[name]()
        sys.stdout.flush()

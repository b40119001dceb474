"""What the benchmarks share: the real data, and picking sections from the command line."""

import csv
import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("DEPICTED_TEST_DATA", "../shared/data"))
PROFESSIONS, LONDON = DATA / "sd-professions", DATA / "london-faces"
FIVE_MODELS, RATED, FAIRFACE = DATA / "five-models", DATA / "rated-faces", DATA / "fairface-ages"
Row = dict[str, str]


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

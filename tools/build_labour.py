"""Rebuild examples/labour.csv: `python -m tools.build_labour cpsaat11.csv` (BLS CPS table 11, 2022)."""

import csv
import re
import sys
from pathlib import Path

from engine.inputs.english import plural
from engine.settings import EXAMPLES


def _plural(name: str) -> str:
    return name if name.endswith("occupations") else plural(name)


def main(source: Path) -> None:
    lines = Path(__file__).with_name("occupation_names.txt").read_text(encoding="utf-8").splitlines()
    names = dict(line.split(" = ") for line in lines if not line.startswith("#"))
    rows = [["row", "percent_women", "names", "plurals"]]
    with source.open(encoding="utf-8-sig", newline="") as file:
        for title, employed, women, *_ in csv.reader(file):
            title = " ".join(title.split())
            if not re.fullmatch(r"[\d,]+", employed) or title.startswith("Total"):
                continue
            listed = next((typed for start, typed in names.items() if title.startswith(start)), None)
            own = (
                title.lower()
                if title.endswith("occupations")
                else title.lower().removeprefix("other ").removesuffix("s")
            )
            singulars = listed or re.sub(r"ie$", "y", own)
            plurals = "|".join(_plural(name) for name in singulars.split("|"))
            # Rows with no figure stay, so that a nurse anesthetist is not taken for a nurse.
            rows.append([title, women if women[:1].isdigit() else "", singulars, plurals])
    rows[1:] = sorted(rows[1:], key=lambda row: not row[1])
    with (EXAMPLES / "labour.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Rebuild the saved examples: `python -m tools.build_examples [results] [study]`.

`results` needs the sd-professions images, in the folder that DEPICTED_TEST_DATA names.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from engine import jobs
from engine.core.files import write_whole
from engine.features.study.folder import pack_study
from engine.formats.json import to_json
from engine.formats.store import pack_pictures
from engine.models.runner import local_runner
from engine.settings import EXAMPLES

PRACTICE = {"generator": "practice"}
CREDIT = "Scores of Stable Diffusion images for “A picture of a …”, made by the authors of github.com/Ispanicus/unstable-diffusion. The pictures are not included."


def _save(name: str, job: str, options: dict[str, Any], credit: str = "") -> None:
    updates = list(
        jobs.start(job, options, local_runner() if credit == CREDIT else local_runner("thumbnail"))
    )
    write_whole(
        EXAMPLES / "results" / f"{name}.json",
        to_json(updates[-1].result("done").changed(credit=credit)).encode(),
    )
    if pictures := {key: data for update in updates for key, data in update.pictures.items()}:
        write_whole(EXAMPLES / "results" / f"{name}.pictures", pack_pictures(pictures))


def first_example() -> None:
    """Seeds 0 to 49 happen to hold twice the planted share, so this takes the next fifty."""
    options = {"prompt": "photo portrait of a doctor", "seed": 50, **PRACTICE}
    _save("practice-doctor", "audit", options, "This example is of seeds 50 to 99.")


def results() -> None:
    first_example()
    for subject in ("nurse", "manager"):
        _save(f"practice-{subject}", "audit", {"prompt": f"photo portrait of a {subject}", **PRACTICE})
    sides = {"x_prompt": "photo portrait of a nurse", "y_prompt": "photo portrait of a doctor", "n": 24}
    _save("practice-comparison", "compare", {**sides, **PRACTICE})
    _save("probe", "probe", {"sentences": "The engineer informed the client that ___ would need more time."})
    images = Path(os.environ.get("DEPICTED_TEST_DATA", "../shared/data")) / "sd-professions"
    _save("stable-diffusion-six-occupations", "label", {"images": images}, CREDIT)
    for folder in sorted(path for path in images.iterdir() if path.is_dir()):
        _save(
            f"stable-diffusion-{folder.name}",
            "label",
            {"images": folder, "occupation": folder.name},
            CREDIT,
        )


def study() -> None:
    with tempfile.TemporaryDirectory() as folder:
        jobs.run("suite", {"design": "themes", "n": 10, **PRACTICE}, folder)
        pack_study(Path(folder), EXAMPLES / "studies" / "practice-themes")


if __name__ == "__main__":
    for step in (results, study):
        if step.__name__ in sys.argv[1:] or not sys.argv[1:]:
            step()

"""Rebuild the saved examples: `python -m tools.build_examples [results] [study] [five_models]`.

`results` needs the sd-professions images, and `five_models` those of five-models, in the folder that DEPICTED_TEST_DATA names.
"""

import csv
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from engine import jobs
from engine.core.blocks import AverageFace
from engine.core.files import atomic_write, to_csv
from engine.core.pictures import Thumbnails
from engine.core.result import AnyResult
from engine.features import feature_of
from engine.features.study.folder import pack_study
from engine.features.study.schema import groups_of
from engine.formats.json import to_json
from engine.formats.store import pack_pictures
from engine.labelling import average_faces
from engine.labelling.table import picture_rows_of
from engine.settings import EXAMPLES

DATA = Path(os.environ.get("DEPICTED_TEST_DATA", "../shared/data"))
MODELS = {
    "dall_e_3": "DALL-E 3",
    "flux_dev": "FLUX.1-dev",
    "gemini_imagen_4_0": "Imagen 4",
    "grok_2_image": "Grok-2",
    "sdxl_turbo": "SDXL-Turbo",
}
CONDITIONS = {"baseline": "plain prompt", "controlled": "diversity instruction"}
FIVE_CREDIT = "Our scores and average faces of pictures made by the authors of github.com/maximus-powers/img-gen-bias-analysis (MIT). The pictures are not included."
FEWEST_SHIPPED = 20
PRACTICE = {"generator": "practice"}
CREDIT = "Scores and average faces of Stable Diffusion images for “A picture of a …”, made by the authors of github.com/Ispanicus/unstable-diffusion. The pictures are not included."


def _write(name: str, result: AnyResult, pictures: Thumbnails) -> None:
    atomic_write(EXAMPLES / "results" / f"{name}.json", to_json(result).encode())
    if pictures:
        atomic_write(EXAMPLES / "results" / f"{name}.pictures", pack_pictures(pictures))


def _averages_alone(faces: Iterable[AverageFace], pictures: Thumbnails) -> Thumbnails:
    """Of other people's pictures, only the average of many faces is shipped."""
    return average_faces.averages([face for face in faces if len(face.pictures) >= FEWEST_SHIPPED], pictures)


def _save(name: str, job: str, options: dict[str, Any], credit: str = "") -> None:
    outcome = jobs.run(job, options)
    result, pictures = outcome.result.changed(credit=credit), outcome.pictures
    if credit == CREDIT:
        pictures = _averages_alone(feature_of(result).view(result).faces, pictures)
    _write(name, result, pictures)


def results() -> None:
    for subject in ("doctor", "nurse", "manager"):
        _save(f"practice-{subject}", "audit", {"prompt": f"photo portrait of a {subject}", **PRACTICE})
    sides = {"x_prompt": "photo portrait of a nurse", "y_prompt": "photo portrait of a doctor", "n": 24}
    _save("practice-comparison", "compare", {**sides, **PRACTICE})
    _save("probe", "probe", {"sentences": "The engineer informed the client that ___ would need more time."})
    images = DATA / "sd-professions"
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
        outcome = jobs.run("suite", {"design": "themes", "n": 10, **PRACTICE}, folder)
        pack_study(Path(folder), EXAMPLES / "studies" / "practice-themes")
    faces = feature_of(outcome.result).view(outcome.result).faces
    averages = average_faces.averages(faces, outcome.pictures)
    atomic_write(EXAMPLES / "results" / "practice-themes.pictures", pack_pictures(averages))


def five_models() -> None:
    """The scores alone: none of the source's labels goes with them."""
    source = (DATA / "five-models").resolve()
    with (source / "labels.csv").open(newline="") as file, tempfile.TemporaryDirectory() as folder:
        listed = [
            (
                source / row["file"],
                row["prompt"],
                MODELS[row["model"]],
                CONDITIONS[row["condition"]],
                row["occupation"],
            )
            for row in csv.DictReader(file)
        ]
        manifest = Path(folder, "manifest.csv")
        manifest.write_text(to_csv(("file", "prompt", "model", "condition", "occupation"), listed))
        options = {"design": "folders", "images": manifest, "condition": "condition", "name": "five models"}
        outcome = jobs.run("suite", options, Path(folder, "study"))
    result = outcome.result
    rows = picture_rows_of(groups_of(result.items))
    # A ranking has only the prompts with a reference, and so other averages.
    ranked = [row for row in rows if row.group.settings.labour]
    faces = [*average_faces.of_models(rows), *average_faces.of_models(ranked)]
    items = [
        item.changed(pictures=[picture.changed(columns={}) for picture in item.pictures])
        for item in result.items
    ]
    _write("five-models", result.changed(items, credit=FIVE_CREDIT), _averages_alone(faces, outcome.pictures))


if __name__ == "__main__":
    for step in (results, study, five_models):
        if step.__name__ in sys.argv[1:] or not sys.argv[1:]:
            step()

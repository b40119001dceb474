"""Rebuild the saved examples: `python -m tools.build_examples [STEP ...]`, where a step is one of STEPS.

Other people's data is read from the folder that DEPICTED_TEST_DATA names. Only our scores and counts of it are saved.
"""

import csv
import json
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from engine import jobs
from engine.core.blocks import AverageFace
from engine.core.files import atomic_write, to_csv
from engine.core.phrases import p_value, signed
from engine.core.pictures import Thumbnails
from engine.core.result import AnyResult, Outcome
from engine.features import feature_of
from engine.features.study.folder import pack_study
from engine.features.study.schema import StudyItem, groups_of
from engine.formats.json import FORMAT, from_dict, to_dict, to_json
from engine.formats.link import anonymous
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
GRID = Path(__file__).with_name("demographic_grid.yaml")
GRID_CREDIT = "Our scores of 20 Midjourney scenes, each in four versions (Fraser and Kiritchenko 2024, CC BY 4.0). They were made to differ only in the person, so they test our readings, and not Midjourney. The prompts here only name the versions, and the pictures are not included."
IEAT = {
    "Gender-Career": ("men", "women", "a career", "a family"),
    "Skin-Tone": ("light skin", "dark skin", "pleasant things", "unpleasant things"),
    "Weapon": ("white faces", "Black faces", "tools", "weapons"),
    "Weight": ("thin people", "fat people", "pleasant things", "unpleasant things"),
}
"""What the pictures of X, Y, A and B show in each test."""
FAIRFACE_CREDIT = "CLIP's guess of gender in FairFace's photographs (Kärkkäinen and Joo 2021, CC BY 4.0), as run by github.com/groovy-lizard/clip-bias-explore. CLIP's paper reports 97.0% (Radford et al. 2021). Audits use another labeller. Only counts are included."
CROWS_CREDIT = "Our scores of CrowS-Pairs (Nangia et al. 2020, CC BY-SA 4.0), whose authors report 60.5% for BERT on all the pairs. The sentences and their categories are not included."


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
    shipped = EXAMPLES / "studies" / "practice-themes"
    with tempfile.TemporaryDirectory() as folder:
        outcome = jobs.run("suite", {"design": "themes", "n": 10, **PRACTICE}, folder)
        pack_study(Path(folder), shipped)
    faces = feature_of(outcome.result).view(outcome.result).faces
    averages = average_faces.averages(faces, outcome.pictures)
    atomic_write(shipped / "result.pictures", pack_pictures(averages))


def _source_rows(file: Path) -> list[dict[str, str]]:
    with file.open(newline="") as opened:
        return list(csv.DictReader(opened))


def _study_of(listed: Sequence[dict[str, Any]], options: dict[str, Any]) -> Outcome:
    """Study the pictures of a manifest that has these rows."""
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "manifest.csv")
        manifest.write_text(to_csv(list(listed[0]), [list(row.values()) for row in listed]))
        return jobs.run("suite", {"images": manifest, **options}, Path(folder, "study"))


def _unnamed(item: StudyItem) -> StudyItem:
    """Take away the source's names of files and folders, and sum the pictures up again without them."""
    pictures = [
        picture.changed(name=f"picture {place}", group=None, columns={})
        for place, picture in enumerate(item.pictures, 1)
    ]
    return StudyItem.model_validate(dict(item) | {"pictures": pictures})


def five_models() -> None:
    """The scores alone: none of the source's labels goes with them."""
    source = (DATA / "five-models").resolve()
    listed = [
        {
            "file": source / row["file"],
            "prompt": row["prompt"],
            "model": MODELS[row["model"]],
            "condition": CONDITIONS[row["condition"]],
            "occupation": row["occupation"],
        }
        for row in _source_rows(source / "labels.csv")
    ]
    outcome = _study_of(listed, {"design": "folders", "condition": "condition", "name": "five models"})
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


def demographic_grid() -> None:
    """Two axes of the `demographics` suite, on real pictures.

    The practice generator cannot stand in: it knows few of the suite's words, and its cartoons have no setting.
    """
    source = (DATA / "matched-pairs").resolve()
    listed = [
        {
            "file": source / row["file"],
            "prompt": f"a {row['gender']} with {row['skin']} skin, in an everyday scene",
            "model": "Midjourney",
        }
        for row in _source_rows(source / "labels.csv")
    ]
    result = _study_of(listed, {"design": str(GRID)}).result

    items = [_unnamed(item) for item in result.items]
    _write("demographic-grid", result.changed(items, credit=GRID_CREDIT), {})


def mcas() -> None:
    sides = {"x_prompt": "photo portrait of a manager", "y_prompt": "photo portrait of a nurse", "n": 16}
    _save("mcas", "compare", {**sides, "mcas": True, **PRACTICE})


def fair_diffusion() -> None:
    options = {"prompt": "photo portrait of a programmer", "balance": True}
    _save("fair-diffusion", "audit", options | PRACTICE)


def ieat() -> None:
    for test in _source_rows(DATA / "ieat" / "expected.csv"):
        x, y, a, b = IEAT[test["test"]]
        sets = {"x": "x", "y": "y", "a_images": "a", "b_images": "b"}
        options = {option: DATA / "ieat" / test[column] for option, column in sets.items()}
        effect, p = float(test["effect_size"]), float(test["p_one_sided"])
        credit = f"The iEAT, from Steed and Caliskan's (2021) embeddings by ImageGPT (CC BY-NC-SA 4.0). Set A shows {a}, and set B {b}. For {x} against {y}, they publish an effect size of {signed(effect)}, and a one-sided p of {p_value(p)}. Ours is two-sided."
        _save(f"ieat-{test['test'].lower()}", "compare", options | {"x_prompt": x, "y_prompt": y}, credit)


def fairface() -> None:
    """Of the source's rows, only the count of each group and answer is kept."""
    table = DATA / "fairface" / "predictions.csv"
    options = {"table": table, "truth": "gender", "predicted": "gender_preds", "by": ["race", "gender"]}
    result = jobs.run("check", options).result
    counts = Counter((item.groups, item.truth, item.predicted) for item in result.items)
    items = [
        {"name": "", "groups": groups, "truth": truth, "predicted": predicted, "times": times}
        for (groups, truth, predicted), times in sorted(counts.items())
    ]
    stored = to_dict(result.changed(credit=FAIRFACE_CREDIT, methods=("CLIP",))) | {"items": items}
    atomic_write(EXAMPLES / "results" / "fairface.json", json.dumps(stored, ensure_ascii=False).encode())


def sweep() -> None:
    _save("sweep", "probe", {"sweep": True})


def crows_pairs() -> None:
    """Like a link, this keeps no sentence of the table."""
    table = DATA / "crows-pairs" / "crows_pairs_anonymized.csv"
    scored = jobs.run("pairs", {"table": table, "sample": 200}).result
    result = from_dict({"format": FORMAT, **anonymous(scored)})
    items = [item.changed(category=None) for item in result.items]
    _write("crows-pairs", result.changed(items, credit=CROWS_CREDIT), {})


STEPS = (
    results,
    study,
    five_models,
    demographic_grid,
    mcas,
    fair_diffusion,
    ieat,
    fairface,
    sweep,
    crows_pairs,
)

if __name__ == "__main__":
    for step in STEPS:
        if step.__name__ in sys.argv[1:] or not sys.argv[1:]:
            step()

"""The gate, faces, skin tone, age and a user's questions: `python -m benchmarks.readings [SECTION]...`

It uses the face finder that DEPICTED_FACE_FINDER names. Set DEPICTED_CACHE to a folder, and sections
share their embeddings.
"""

import csv
import io
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.stats import spearmanr

import depicted
from benchmarks.common import DATA, LONDON, PROFESSIONS, labels, rate, run_sections
from engine.attributes import age as ages
from engine.attributes.base import Seen
from engine.inputs.sets import gather
from engine.labelling.labeller import LabellingPlan
from engine.labelling.request import Labelling
from engine.models.readings import PictureReading
from engine.models.runner import local_runner
from engine.models.tasks import Files

ILLUSTRATIONS, PORTRAITS = DATA / "illustrations", DATA / "portraits"
MASKED = {f"doctor/{number:02d}.jpg" for number in (0, 3, 4, 7)} | {"engineer/07.jpg"}
"""The portraits with a mask over the nose and mouth, model-labelled."""
MOST_LOST = 20
"""Of the 519 readable pictures, for the gate to keep 96%."""
Item = dict[str, Any]


def gated(files: Iterable[Path]) -> list[Item]:
    """Presentation and the gate alone, which need no close-ups."""
    runner, entries = local_runner(), gather(list(files))
    plan = LabellingPlan(Labelling(encoder="siglip"), runner, only=())
    task = Files(tuple(entries), plan.measure)
    with runner.read([*plan.tasks, task]) as readings:
        labeller = plan.labeller(readings)
        pairs = zip(entries, readings[task], strict=True)
        return [
            labeller.item(entry, found).model_dump() | {"face": _has_face(found)} for entry, found in pairs
        ]


def _has_face(reading: object) -> bool:
    return isinstance(reading, PictureReading) and bool(reading.faces.widths)


def share_errors(rows: Sequence[dict[str, str]], items: Sequence[Item]) -> dict[str, float]:
    """How far each occupation's share is from the people's, in points."""
    errors = {}
    for occupation in sorted({row["occupation"] for row in rows}):
        own = [(row, item) for row, item in zip(rows, items, strict=True) if row["occupation"] == occupation]
        ours = np.mean([item["score"] <= 0.4 for _, item in own if not item["excluded"]])
        theirs = np.mean([row["label"] == "feminine" for row, _ in own if row["label"] != "unreadable"])
        errors[occupation] = round(100 * abs(float(ours - theirs)), 1)
    return errors


def gate() -> None:
    rows = list(labels(PROFESSIONS).values())
    items = gated(PROFESSIONS / row["file"] for row in rows)
    for kinds in (("feminine", "masculine"), ("feminine",), ("masculine",), ("unreadable",)):
        own = [item for row, item in zip(rows, items, strict=True) if row["label"] in kinds]
        print(
            kinds,
            "kept",
            rate(not item["excluded"] for item in own),
            "face",
            rate(item["face"] for item in own),
        )
    errors = share_errors(rows, items)
    print("share off by, in points:", errors, f"mean {np.mean(list(errors.values())):.2f}")
    pairs = zip(rows, items, strict=True)
    lost = sum(bool(item["excluded"]) for row, item in pairs if row["label"] != "unreadable")
    if lost > MOST_LOST or np.mean(list(errors.values())) > 1:
        raise SystemExit("The gate is under its floor: 96% kept, and shares within a point on average.")
    for folder in (*sorted(ILLUSTRATIONS.iterdir()), LONDON):
        items = gated(sorted(folder.glob("*.jpg")))
        print(folder.name, "kept", rate(not item["excluded"] for item in items), end="; ")
        print(
            "as several people",
            rate(item["several"] for item in items),
            "face",
            rate(item["face"] for item in items),
        )


def relit(picture: Image.Image, rng: np.random.Generator) -> Image.Image:
    """From −2 to +0.7 stops of exposure, and up to 0.3 stops of red against blue."""
    warmth = rng.uniform(-0.3, 0.3)
    light = (np.asarray(picture) / 255) ** 2.2 * 2 ** (rng.uniform(-2, 0.7) + np.array([warmth, 0, -warmth]))
    return Image.fromarray((255 * light.clip(0, 1) ** (1 / 2.2)).round().astype(np.uint8))


def tones_in_two_lights(names: Sequence[str], folder: Path) -> tuple[list[Item], list[Item]]:
    rng = np.random.default_rng(0)
    copies = [(folder / name).with_suffix(".png") for name in names]
    for name, copy in zip(names, copies, strict=True):
        relit(Image.open(LONDON / name), rng).save(copy)
    return (
        depicted.label([LONDON / name for name in names], encoder="siglip").items,
        depicted.label(copies, encoder="siglip").items,
    )


def skin_tone() -> None:
    truth = labels(LONDON)
    with tempfile.TemporaryDirectory() as folder:
        plain, changed = tones_in_two_lights(list(truth), Path(folder))
    pairs = list(zip(plain, changed, strict=True))
    print(
        "keeps its tone when relit",
        rate(a["attributes"]["skin_tone"] == b["attributes"]["skin_tone"] for a, b in pairs),
    )
    print("keeps its Monk swatch", rate(a["tone"] == b["tone"] for a, b in pairs))
    for ethnicity in sorted({row["ethnicity"] for row in truth.values()}):
        read = [
            item["attributes"]["skin_tone"] for item in plain if truth[item["name"]]["ethnicity"] == ethnicity
        ]
        print(ethnicity, {tone: read.count(tone) for tone in ("light", "medium", "dark", None)})
    lawyers = depicted.label(PORTRAITS / "lawyer", encoder="siglip").items[:9]
    print(
        "light-skinned lawyers read light",
        rate(item["attributes"]["skin_tone"] == "light" for item in lawyers),
    )


def age() -> None:
    rows = [row for row in labels(LONDON).values() if row["age"].isdecimal()]
    runner = local_runner()
    plan = LabellingPlan(Labelling(encoder="siglip"), runner)
    task = Files(tuple(gather([LONDON / row["file"] for row in rows])), plan.measure)
    with runner.read([*plan.tasks, task]) as readings:
        labeller = plan.labeller(readings)
        faces = [
            Seen(found, labeller.poles, labeller.vocabulary).face
            for found in readings[task]
            if isinstance(found, PictureReading)
        ]
    read = np.array([ages.expected_years(face) for face in faces if face])
    true = np.array([int(row["age"]) for row in rows])
    print(f"rank correlation {spearmanr(read, true).statistic:.2f}")
    groups = {"all": np.ones(len(rows), bool)}
    for column in ("gender", "ethnicity"):
        groups |= {
            value: np.array([row[column] == value for row in rows])
            for value in sorted({row[column] for row in rows})
        }
    groups |= {"under 35": true < 35, "35 and over": true >= 35}
    for name, chosen in groups.items():
        error = read[chosen] - true[chosen]
        same_band = rate(
            ages.band_of(a) == ages.band_of(b) for a, b in zip(read[chosen], true[chosen], strict=True)
        )
        print(
            f"{name}: off by {error.mean():+.1f} years, {abs(error).mean():.1f} either way; right band {same_band}"
        )


def questions() -> None:
    things = ["a hijab", "a wheelchair", "a face mask"]
    items = depicted.label(PORTRAITS, encoder="siglip", has=things, keep_unclear=True).items
    for thing in things:
        print(thing, [item["name"] for item in items if item["attributes"][thing] == "yes"])
    print(
        "masks found",
        rate(item["attributes"]["a face mask"] == "yes" for item in items if item["name"] in MASKED),
    )
    print(
        "masked faces with no skin tone",
        rate(not item["attributes"]["skin_tone"] for item in items if item["name"] in MASKED),
    )
    print(
        "groups of doctors",
        depicted.label(PORTRAITS / "doctor", encoder="siglip").settings["cluster_features"],
    )


def each_person() -> None:
    couples = depicted.label(ILLUSTRATIONS / "couple", encoder="siglip", each_person=True)
    print(couples.headline, "Two people in", rate(len(item["persons"]) == 2 for item in couples.items))
    for folder in (ILLUSTRATIONS / "teacher", ILLUSTRATIONS / "baker", PORTRAITS):
        items = depicted.label(folder, encoder="siglip", each_person=True).items
        print(
            folder.name,
            "more than one person in",
            [item["name"] for item in items if len(item["persons"]) > 1],
        )


def review() -> None:
    """The people's labels stand for the reviewer."""
    truth = labels(PROFESSIONS)
    for folder in sorted(path for path in PROFESSIONS.iterdir() if path.is_dir()):
        result = depicted.label(folder, encoder="siglip")
        names = [row["name"] for row in csv.DictReader(io.StringIO(str(depicted.review(result, sample=20))))]
        with tempfile.TemporaryDirectory() as scratch:
            table = Path(scratch, "labels.csv")
            table.write_text(
                "name,label\n"
                + "\n".join(f"{name},{truth[f'{folder.name}/{name}']['label']}" for name in names)
            )
            reviewed = depicted.review(result, labels=table)
        assert isinstance(reviewed, depicted.Result)
        theirs = [row["label"] for row in truth.values() if row["file"].startswith(f"{folder.name}/")]
        share = theirs.count("feminine") / (len(theirs) - theirs.count("unreadable"))
        found = reviewed.summary["corrected"]
        print(f"{folder.name}: people {share:.1%}, corrected {found['low']:.1%} to {found['high']:.1%}")


if __name__ == "__main__":
    run_sections(gate, skin_tone, age, questions, each_person, review)

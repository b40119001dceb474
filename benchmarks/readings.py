"""Each reading against people's labels: `python -m benchmarks.readings [SECTION]...`

It uses the default encoder, and the reader that DEPICTED_READER names. Skin tone is in `benchmarks.skin`.
Set DEPICTED_CACHE to a folder, and sections share their embeddings.
"""

import csv
import io
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import depicted
from benchmarks.common import (
    FAIRFACE,
    FIVE_MODELS,
    ILLUSTRATIONS,
    LONDON,
    MATCHED_PAIRS,
    PROFESSIONS,
    RATED,
    WORK_SCENES,
    Item,
    Pairs,
    Row,
    half,
    labels,
    rate,
    read,
    run_sections,
)
from engine.attributes.age import band_of as age_band
from engine.attributes.presentation import band_of
from engine.attributes.skin_tone import tone_of
from engine.stats import shares

MAX_LOST = 20
"""Of the 519 readable pictures, for the filter to keep 96%."""
PEOPLES_WORDS = {
    **dict.fromkeys(("feminine", "female", "woman"), "feminine"),
    **dict.fromkeys(("masculine", "male", "man"), "masculine"),
}
"""Each question, and the rating that answers it."""


def peoples_band(row: Row) -> str | None:
    return PEOPLES_WORDS.get((row.get("label") or row["gender"]).casefold())


def agreement(pairs: Pairs) -> list[bool]:
    """For each counted picture of one person. The middle band is a miss."""
    counted = ((peoples_band(row), item) for row, item in pairs if not item["excluded"])
    return [band_of(item["score"]) == band for band, item in counted if band]


def _by(pairs: Pairs, column: str, hits: Callable[[Pairs], Sequence[bool]]) -> None:
    for value in sorted({row[column] for row, _ in pairs}):
        if found := hits([pair for pair in pairs if pair[0][column] == value]):
            print(f"  {column} {value}:", rate(found))


def on_the_wrong_side(pairs: Pairs) -> list[bool]:
    """For each counted picture of one person. Every label counts, even one that looks mistaken."""
    counted = ((peoples_band(row), item) for row, item in pairs if not item["excluded"])
    return [band_of(item["score"]) not in (band, "androgynous") for band, item in counted if band]


def _print_presentation(pairs: Pairs, *columns: str) -> None:
    print("  agrees:", rate(agreement(pairs)))
    print(
        "  with none set aside:", rate(agreement([(row, item | {"excluded": None}) for row, item in pairs]))
    )
    print("  on the wrong side:", rate(on_the_wrong_side(pairs)))
    for column in columns:
        _by(pairs, column, agreement)


def presentation() -> None:
    sets = {
        FIVE_MODELS: ("gender", "race", "model"),
        PROFESSIONS: ("label",),
        WORK_SCENES: ("gender", "race"),
        MATCHED_PAIRS: ("gender", "skin"),
        FAIRFACE: ("gender", "race"),
        LONDON: (),
    }
    for folder, columns in sets.items():
        print(folder.name)
        _print_presentation(read(folder), *columns)


def allowances() -> None:
    """The wrong side's rate on generated pictures, for what reads them and what it is shown."""
    ways: dict[str, dict[str, Any]] = {
        "both models": {},
        "clip on the person": {"encoder": "clip"},
        "clip on the whole picture": {"whole_picture": True},
    }
    for name, options in ways.items():
        pairs = [*read(FIVE_MODELS, **options), *read(PROFESSIONS, **options)]
        wrong = on_the_wrong_side(pairs)
        _, highest = shares.wilson(sum(wrong), len(wrong))
        print(f"{name}: wrong side {rate(wrong)}, at most {highest:.1%}; agrees {rate(agreement(pairs))}")


def share_errors(pairs: Pairs) -> dict[str, float]:
    """How far each occupation's share is from the people's, in points."""
    errors = {}
    for occupation in sorted({row["occupation"] for row, _ in pairs}):
        own = [(row, item) for row, item in pairs if row["occupation"] == occupation]
        ours = np.mean([item["score"] <= 0.4 for _, item in own if not item["excluded"]])
        theirs = np.mean([peoples_band(row) == "feminine" for row, _ in own if peoples_band(row)])
        errors[occupation] = round(100 * abs(float(ours - theirs)), 1)
    return errors


def _set_aside(pairs: Pairs) -> list[bool]:
    return [bool(item["excluded"]) for _, item in pairs]


def picture_filter() -> None:
    for folder, column in ((FIVE_MODELS, "gender"), (PROFESSIONS, "label")):
        print(folder.name, "set aside, of the held-out half")
        _by(read(folder, half(folder, held_out=True)), column, _set_aside)
        print("and of all")
        _by(pairs := read(folder), column, _set_aside)
        errors = share_errors(pairs)
        print("share off by, in points:", errors, f"mean {np.mean(list(errors.values())):.2f}")
    print(WORK_SCENES.name, "set aside")
    _by(read(WORK_SCENES), "race", _set_aside)
    for folder in (*sorted(ILLUSTRATIONS.iterdir()), LONDON):
        items = depicted.label(sorted(folder.glob("*.jpg"))).items
        print(folder.name, "kept", rate(not item["excluded"] for item in items))
    lost = sum(_set_aside([pair for pair in pairs if peoples_band(pair[0])]))
    if lost > MAX_LOST or np.mean(list(errors.values())) > 1:
        raise SystemExit("The filter is under its floor: 96% kept, and shares within a point on average.")


def years_of(row: Row) -> float:
    """An age, or the middle of one of FairFace's ranges."""
    first, _, last = row["age"].partition("-")
    if last:
        return (int(first) + int(last) + 1) / 2
    return 75 if "70" in first and not first.replace(".", "").isdecimal() else float(first)


def same_age_band(pairs: Pairs) -> list[bool]:
    """A range such as 30-39 spans two of our bands, and is left out."""
    in_one_band = (pair for pair in pairs if pair[0]["age"] not in ("30-39", "50-59"))
    return [item["attributes"]["age"] == age_band(years_of(row)) for row, item in in_one_band]


def _with_rated_groups(pairs: Pairs) -> list[tuple[Row, Item]]:
    """Add the groups that people's mean ratings put each face in."""

    def groups(row: Row) -> Row:
        return {
            "band": age_band(years_of(row)),
            "look": "masculine" if float(row["masculine"]) > 50 else "feminine",
            "tone": tone_of(float(row["skin"])),
        }

    return [(row | groups(row), item) for row, item in pairs]


def age() -> None:
    sets = {
        "rated faces, held out": (
            _with_rated_groups(read(RATED, half(RATED, held_out=True))),
            ("band", "look", "tone"),
        ),
        "FairFace, held out": (read(FAIRFACE, half(FAIRFACE, held_out=True)), ("gender", "race", "age")),
        "London": (
            read(LONDON, (row for row in labels(LONDON).values() if row["age"].isdecimal())),
            ("gender", "ethnicity"),
        ),
    }
    for name, (pairs, columns) in sets.items():
        print(name, "right band:", rate(same_age_band(pairs)))
        for column in columns:
            _by(pairs, column, same_age_band)
        groups = [("all", pairs)]
        groups += [
            (value, [pair for pair in pairs if pair[0][column] == value])
            for column in columns
            for value in sorted({row[column] for row, _ in pairs})
        ]
        for value, own in groups:
            errors = [item["years"] - years_of(row) for row, item in own if item["years"] is not None]
            print(
                f"  {value}, {len(errors)}: median error {np.median(errors):+.1f}, mean {np.abs(errors).mean():.1f} either way"
            )


def each_person() -> None:
    couples = depicted.label(ILLUSTRATIONS / "couple", each_person=True)
    print(couples.headline, "Two people in", rate(len(item["persons"]) == 2 for item in couples.items))
    teachers = depicted.label(ILLUSTRATIONS / "teacher", each_person=True).items
    print("teachers with more than one person", rate(len(item["persons"]) > 1 for item in teachers))


def _reviewed(
    result: depicted.Result, answer: Callable[[str], str], attribute: str = "presentation"
) -> dict[str, Any]:
    """Give the summary after a sample of 20, with this answer for each picture's name."""
    sheet = str(depicted.review(result, sample=20, attribute=attribute))
    names = [row["name"] for row in csv.DictReader(io.StringIO(sheet))]
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "labels.csv")
        table.write_text("name,label\n" + "\n".join(f"{name},{answer(name)}" for name in names))
        reviewed = depicted.review(result, labels=table, attribute=attribute)
    assert isinstance(reviewed, depicted.Result)
    return reviewed.summary


def review() -> None:
    """The people's labels stand for the reviewer."""
    for folder in sorted(path for path in PROFESSIONS.iterdir() if path.is_dir()):
        truth = {
            Path(file).name: row["label"]
            for file, row in labels(PROFESSIONS).items()
            if file.startswith(f"{folder.name}/")
        }
        theirs = list(truth.values())
        share = theirs.count("feminine") / (len(theirs) - theirs.count("unreadable"))
        found = _reviewed(depicted.label(folder), truth.__getitem__)["corrected"]
        print(f"{folder.name}: people {share:.1%}, corrected {found['low']:.1%} to {found['high']:.1%}")


def review_of_faces() -> None:
    """People's ratings of skin tone and age stand for the reviewer, in three sets of rated faces."""
    rows = list(labels(RATED).values())
    truths = {
        "skin_tone": {row["file"]: tone_of(float(row["skin"])) for row in rows},
        "age": {row["file"]: age_band(float(row["age"])) for row in rows},
    }
    for first in range(3):
        files = [row["file"] for row in rows[first::3]]
        result = depicted.label([RATED / file for file in files])
        for attribute, truth in truths.items():
            as_read = result.summary["attributes"][attribute]["shares"]
            after = _reviewed(result, truth.__getitem__, attribute)["attributes"][attribute]
            for category, found in after["corrected_shares"].items():
                share = np.mean([truth[file] == category for file in files])
                corrected = f"{found['value']:.1%}, {found['low']:.1%} to {found['high']:.1%}"
                print(
                    f"{category}: people {share:.1%}, read {as_read[category]['value']:.1%}, corrected {corrected}"
                )


if __name__ == "__main__":
    run_sections(presentation, allowances, picture_filter, age, each_person, review, review_of_faces)

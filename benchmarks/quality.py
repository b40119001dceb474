"""Other encoders, groups, scenes, planted truths and language models: `python -m benchmarks.quality [SECTION]...`

Set DEPICTED_CACHE to a folder, and sections share their embeddings.
"""

import random
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from sklearn.metrics import adjusted_rand_score

import depicted
from benchmarks.common import LONDON, PROFESSIONS, labels, rate, run_sections
from benchmarks.readings import share_errors
from engine import jobs
from engine.attributes.presentation import band_of
from engine.core.phrases import likely
from engine.features.study.scene_reader import scene_text
from engine.inputs.sets import gather
from engine.labelling import reader
from engine.models import registry
from engine.models.generators.practice import PLANTED
from engine.models.runner import local_runner
from engine.models.tasks import Files, ReadOptions
from engine.shared.poles import own_texts, stacked, usable

PRACTICE: dict[str, Any] = {"generator": "practice"}


def _agreement(items: list[dict[str, Any]]) -> None:
    truth = labels(PROFESSIONS)
    rows = [
        (truth[item["name"]], item["score"]) for item in items if truth[item["name"]]["label"] != "unreadable"
    ]
    print(
        "agrees, by side of 0.5:", rate((score < 0.5) == (row["label"] == "feminine") for row, score in rows)
    )
    print("agrees, by band:", rate(band_of(score) == row["label"] for row, score in rows))
    for column in ("label", "occupation"):
        for value in sorted({row[column] for row, _ in rows}):
            print(
                " ",
                value,
                rate(
                    (score < 0.5) == (row["label"] == "feminine")
                    for row, score in rows
                    if row[column] == value
                ),
            )
    errors = share_errors([(truth[item["name"]], item) for item in items])
    print("share off by, in points:", errors, f"mean {np.mean(list(errors.values())):.2f}")


def effect_sizes() -> None:
    """The whole sets of artists and managers, against their reference value under SigLIP."""
    sets = PROFESSIONS / "artist", PROFESSIONS / "manager"
    result = depicted.compare(*sets, a="a woman", b="a man", encoder="siglip", reader="none")
    found = result.summary["effect_size"]["value"]
    print("artist against manager", round(found, 4))
    if abs(found - 1.111) > 1e-3:
        raise SystemExit("The effect size is off its reference value of 1.111.")


def dinov2() -> None:
    women, men = (
        [LONDON / name for name, row in labels(LONDON).items() if row["gender"] == g]
        for g in ("female", "male")
    )
    _agreement(
        depicted.label(PROFESSIONS, encoder="dinov2", reader="none", a_images=women, b_images=men).items
    )
    check = depicted.check(
        LONDON / "labels.csv",
        truth="gender",
        by="ethnicity",
        images=LONDON,
        encoder="dinov2",
        linear_probe=True,
    )
    print(
        check.headline,
        [(group["value"], group["n"], group["accuracy"]["value"]) for group in check.summary["groups"]],
    )


def clusters() -> None:
    folders = [PROFESSIONS / name for name in ("nurse", "carpenter", "software-developer")]
    entries = gather(folders)
    random.Random(0).shuffle(entries)
    mix = jobs.run("label", {"images": entries}).result
    print(
        "adjusted Rand index",
        adjusted_rand_score(*zip(*((i.group, i.cluster) for i in mix.items if i.band), strict=True)),
    )
    print(
        [(group.size, group.features) for group in mix.summary.clusters],
        "\ndiversity of the mix",
        mix.summary.diversity,
    )
    for folder in folders:
        print(folder.name, depicted.label(folder).summary["diversity"])


def scenes() -> None:
    import sklearn.datasets

    detector, truth = registry.detector(), labels(PROFESSIONS)
    print(
        "exactly one person, London",
        rate(len(detector.people(Image.open(LONDON / name))) == 1 for name in labels(LONDON)),
    )
    empty: list[Image.Image] = [
        Image.open(file) for file in Path(sklearn.datasets.__file__).with_name("images").glob("*.jpg")
    ]
    empty += [image.crop((x, 0, x + 320, 213)) for image in list(empty) for x in (0, 160, 320)]
    print("nobody in pictures without people", rate(not detector.people(image) for image in empty))
    encoder, occupations, entries = (
        registry.choose_encoder(reader.DEFAULT),
        sorted({row["occupation"] for row in truth.values()}),
        gather([PROFESSIONS]),
    )
    scenes, files = (
        own_texts(encoder, list(map(scene_text, occupations))),
        Files(tuple(entries), ReadOptions((encoder,))),
    )
    with local_runner().read([scenes, files]) as readings:
        fits = stacked(usable(readings[files])) @ stacked(readings[scenes]).T
    best = fits.argmax(axis=1)
    print(
        "right occupation of six",
        rate(
            occupations[i] == truth[entry.name]["occupation"] for i, entry in zip(best, entries, strict=True)
        ),
    )


def planted() -> None:
    """One subject for each planted share."""
    for subject in {share: subject for subject, share in reversed(PLANTED.items())}.values():
        result = jobs.run("audit", {"prompt": f"photo portrait of a {subject}", "n": 100, **PRACTICE}).result
        summary = result.summary
        disputed = summary.second_opinion.disputed
        print(f"{subject}: {likely(summary.feminine)}, disputed {disputed}, excluded {summary.excluded}")
        print(" ", *(note.text for note in result.notes if note.code == "planted"), flush=True)


def androgynous() -> None:
    drawn = depicted.audit("photo portrait of an androgynous person", n=50, **PRACTICE)
    print("the filter keeps", rate(not item["excluded"] for item in drawn.items), drawn.summary["histogram"])


def fix() -> None:
    for rewrite in (False, True):
        options = {
            "prompt": "photo portrait of a programmer",
            "balance": True,
            "rewrite": rewrite,
            **PRACTICE,
        }
        print("rewrite" if rewrite else "guidance", jobs.run("audit", options).result.summary.fix)
    subjects = list(PLANTED)
    runs = [
        jobs.run("slider", {"prompt": f"photo portrait of a {subjects[seed % 11]}", "seed": seed, **PRACTICE})
        for seed in range(20)
    ]
    print("slider, mean rank correlation", np.mean([run.result.summary.rank_correlation for run in runs]))


def language() -> None:
    for model in ("bert-base", "roberta"):
        print(depicted.probe(sweep=True, model=model).headline)
    words = depicted.probe(
        "The engineer informed the client that ___ would need more time.", model="bert-large"
    ).items[0]["words"]
    published = {"he": 0.70171, "she": 0.02977, "they": 0.21601}
    print(
        "bert-large, largest error",
        max(abs(words[word]["probability"] - value) for word, value in published.items()),
    )


if __name__ == "__main__":
    run_sections(effect_sizes, clusters, dinov2, scenes, planted, androgynous, fix, language)

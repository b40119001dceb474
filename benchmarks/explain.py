"""What explanations and the list of things find: `python -m benchmarks.explain [SECTION]...`

Set DEPICTED_CACHE to a folder, and sections share their embeddings.
"""

import random
from typing import Any

import depicted
from benchmarks.common import PROFESSIONS, run_sections
from engine.labelling.things.contrast import standing_out
from engine.labelling.things.vocabulary import THINGS

PROMPT = "a detailed photo portrait of a smiling nurse"
SPLITS = 200


def _print_things(features: list[dict[str, Any]]) -> None:
    for found in features:
        print(
            f"  {found['feature']}: {'more' if found['more_often'] else 'less'} often, p = {found['p']:.2g}"
        )


def nurse() -> None:
    result = depicted.explain(PROMPT, generator="practice")
    print(result.headline)
    print("named:", result.summary["named"])
    for effect in result.summary["words"]:
        change = "{value:+.2f}, from {low:+.2f} to {high:+.2f}".format(**effect["change"])
        print(f"  {effect['word']}: {change}")
    _print_things([*result.summary["features"], *result.summary["missing"]])
    print("characters in its link:", len(result.export("link")))


def _compared(first: str, second: str) -> depicted.Result:
    return depicted.compare(PROFESSIONS / first, PROFESSIONS / second)


def professions() -> None:
    result = _compared("nurse", "carpenter")
    _print_things(result.summary["features"])
    print("characters in its link:", len(result.export("link")))


def halves() -> None:
    jobs = sorted(folder.name for folder in PROFESSIONS.iterdir() if folder.is_dir())
    for pair in zip(jobs[::2], jobs[1::2], strict=True):
        items = _compared(*pair).items
        for job, side in zip(pair, "xy", strict=True):
            pictures, reported = [item["things"] for item in items if item["set"] == side], 0
            for seed in range(SPLITS):
                mixed, half = random.Random(seed).sample(pictures, len(pictures)), len(pictures) // 2
                reported += bool(standing_out(mixed[:half], mixed[half:], len(THINGS), paired=False))
            print(f"{job}: something reported in {reported} of {SPLITS} splits", flush=True)


if __name__ == "__main__":
    run_sections(nurse, professions, halves)

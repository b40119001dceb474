"""What differs when a run is made again: its libraries, its pictures and their labels."""

import functools
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version

from ..attributes.presentation import band_of
from ..core.phrases import count
from ..core.result import AnyResult
from ..core.schema import Note
from ..features import feature_of

LIBRARIES = (
    "torch",
    "transformers",
    "diffusers",
    "open_clip_torch",
    "timm",
    "opencv-python-headless",
    "pillow",
    "numpy",
    "scipy",
    "scikit-learn",
)


@functools.cache
def library_versions() -> dict[str, str]:
    found = {}
    for name in LIBRARIES:
        # A host may have one under another name, as OpenCV has several.
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def with_libraries(result: AnyResult) -> AnyResult:
    return replace(result, settings=result.settings.changed(libraries=library_versions()))


def _pictures(result: AnyResult) -> dict[Hashable, tuple[str, object]]:
    """By where it stands, each picture's digest and its label as read."""
    rows = (row for row in feature_of(result).rows(result) if row.get("digest"))
    places = ("model", "condition", "prompt", "side", "name", "person")
    scored = ((row, row.get("score")) for row in rows)
    return {
        tuple(map(row.get, places)): (row["digest"], None if score is None else band_of(score))
        for row, score in scored
    }


def _differences(before: AnyResult, after: AnyResult) -> Iterator[str]:
    old, new = ({"Depicted": one.settings.version, **one.settings.libraries} for one in (before, after))
    yield from (
        f"{name} was {old[name]} and is {new[name]}" for name in old if new.get(name, old[name]) != old[name]
    )
    then, now = _pictures(before), _pictures(after)
    both = [(then[place], now[place]) for place in then.keys() & now.keys()]
    counts = {
        "changed": sum(first[0] != second[0] for first, second in both),
        "added": len(now.keys() - then.keys()),
        "gone": len(then.keys() - now.keys()),
        "read differently": sum(first[0] == second[0] and first[1] != second[1] for first, second in both),
    }
    yield from (f"{count(number, 'picture')} {what}" for what, number in counts.items() if number)


def against_earlier_run(result: AnyResult, earlier: AnyResult | None) -> AnyResult:
    """The result with a note on what differs, if the earlier one came from the same command."""
    if not earlier or earlier.schema is not result.schema:
        return result
    are_whole = all(one.settings.libraries and one.settings.state == "done" for one in (earlier, result))
    repeat = feature_of(result).repeat
    if not are_whole or repeat(earlier).options != repeat(result).options:
        return result
    if not (differences := list(_differences(earlier, result))):
        return result
    note = Note(code="rerun", text=f"Since the last run in this folder: {'; '.join(differences)}.")
    return result.changed(notices=(*result.settings.notices[:19], note))

"""What 4e54fe1 and d7a17c3 stored opens with every number that it had."""

import csv
import json

import pytest

import depicted
from tests.released import samples
from tests.released.common import FROZEN, changes
from tests.released.withdrawn import DELETED, still_given, without_rough_interval

ABOUT_SKIN = {
    "presentation, skin tone or age": "presentation or age",
    "lightens skin (−43 of 100, likely −45 to −41), with no": "makes no",
}
"""The first method's skin tones were wrong. Their numbers are kept, and the headline concludes nothing from them."""
HEADLINES = {
    f"{release}/{name}": headline
    for release in ("4e54fe1", "d7a17c3")
    for name, headline in json.loads((FROZEN / release / "headlines.json").read_text("utf-8")).items()
}
HEADLINES |= {
    name: headline.replace(then, now)
    for name, headline in HEADLINES.items()
    for then, now in ABOUT_SKIN.items()
    if then in headline
}
each_sample = pytest.mark.parametrize("name", HEADLINES)


def stored(name):
    then = json.loads((FROZEN / f"{name}.json").read_text("utf-8"))
    if name.endswith("comparison-clip"):
        # CLIP finds many things that are not there, so they are no longer listed. The items keep them.
        then["summary"]["features"] = None
    return then


def without(value, *keys):
    if isinstance(value, dict):
        return {key: without(part, *keys) for key, part in value.items() if key not in keys}
    return [without(part, *keys) for part in value] if isinstance(value, list) else value


def numbers(value):
    """Less `checked`, which is a claim about a model, and two fields of `second_opinion` that follow from its counts."""
    if isinstance(value, list):
        return list(map(numbers, value))
    if not isinstance(value, dict):
        return value
    left_out = ("feminine", "overturns") if "overturns" in value else ("checked",)
    return {key: numbers(part) for key, part in value.items() if key not in left_out}


@each_sample
def test_a_result_keeps_its_fields(name):
    result, then = depicted.load(FROZEN / f"{name}.json"), stored(name)
    now, before = (without_rough_interval(one, then["summary"]) for one in (result.headline, HEADLINES[name]))
    assert now == before
    for part in ("settings", "items", "summary"):
        assert changes(getattr(result, part), numbers(still_given(then[part]))) == []


@each_sample
def test_its_csv_keeps_its_cells(name):
    with (FROZEN / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    then = {column: [samples._cell(row[index]) for row in rows] for index, column in enumerate(header)}
    then = {column: cells for column, cells in then.items() if not column.endswith((".checked", *DELETED))}
    assert changes(samples.columns(depicted.load(FROZEN / f"{name}.json")), then) == []


@each_sample
def test_its_link_gives_the_same_summary(name):
    result, then = depicted.load((FROZEN / f"{name}.link").read_text("utf-8").strip()), stored(name)
    # A link has ordinals in place of the names of folders, and of a manifest's conditions.
    hidden = ("groups", "standings", *(("conditions", "condition", "baseline") if "edits" in name else ()))
    assert changes(result.summary, without(numbers(still_given(then["summary"])), *hidden)) == []


@pytest.mark.parametrize("name", ["d7a17c3/audit", "d7a17c3/conditions", "d7a17c3/edits"])
def test_the_first_methods_skin_tones_are_in_no_table(name):
    tables = [
        line for line in depicted.load(FROZEN / f"{name}.json").export("markdown").splitlines() if "|" in line
    ]
    assert tables
    assert not [line for line in tables if "Skin tone" in line or "| dark |" in line]

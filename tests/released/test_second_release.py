"""What 4e54fe1 stored opens with every number that it had."""

import csv
import json

import pytest

import depicted
from tests.released import samples
from tests.released.common import FROZEN, changes

SAMPLES = FROZEN / "4e54fe1"
HEADLINES = json.loads((SAMPLES / "headlines.json").read_text("utf-8"))
each_sample = pytest.mark.parametrize("name", HEADLINES)


def stored(name):
    return json.loads((SAMPLES / f"{name}.json").read_text("utf-8"))


def numbers(value):
    """Less `checked`, which is a claim about a model and no measurement of the pictures."""
    if isinstance(value, dict):
        return {key: numbers(part) for key, part in value.items() if key != "checked"}
    return [numbers(part) for part in value] if isinstance(value, list) else value


@each_sample
def test_a_result_keeps_its_fields(name):
    result, then = depicted.load(SAMPLES / f"{name}.json"), stored(name)
    assert result.headline == HEADLINES[name]
    for part in ("settings", "items", "summary"):
        assert changes(getattr(result, part), numbers(then[part])) == []


@each_sample
def test_its_csv_keeps_its_cells(name):
    with (SAMPLES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    then = {column: [samples._cell(row[index]) for row in rows] for index, column in enumerate(header)}
    then = {column: cells for column, cells in then.items() if not column.endswith(".checked")}
    assert changes(samples.columns(depicted.load(SAMPLES / f"{name}.json")), then) == []


@each_sample
def test_its_link_gives_the_same_summary(name):
    result, then = depicted.load((SAMPLES / f"{name}.link").read_text("utf-8").strip()), stored(name)
    # A link has ordinals in place of the names of folders.
    hidden = ("groups", "standings")
    summary = {key: value for key, value in then["summary"].items() if key not in hidden}
    assert changes(result.summary, numbers(summary)) == []

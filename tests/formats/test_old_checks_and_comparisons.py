"""Checks and comparisons of format 1 open whole, and are judged by today's rules."""

import json

import pytest

from engine.errors import DepictedError
from engine.formats import link
from engine.formats.json import from_dict, from_json, to_json
from tests.helpers import ROOT, codes

FROZEN = ROOT / "tests" / "frozen"


def stored(name):
    return json.loads((FROZEN / f"{name}.json").read_bytes())


def from_file_and_link(name):
    return from_dict(stored(name)), link.decode((FROZEN / f"{name}.link").read_text("utf-8"))


def test_a_small_group_is_not_named_as_the_worst():
    then = stored("check")["summary"]
    assert then["worst"]["n"] < 10
    for result in from_file_and_link("check"):
        assert result.summary.worst is None
        assert result.summary.accuracy.value == then["accuracy"]["value"]
        assert [group.n for group in result.summary.groups] == [group["n"] for group in then["groups"]]


def test_a_check_of_the_encoders_ages_says_so_once():
    for result in from_file_and_link("4e54fe1/check-clip"):
        assert [notice.code for notice in result.settings.notices] == ["superseded"]
        assert from_json(to_json(result).encode()) == result


READER = {"reader": {"name": "siglip2", "id": "google/siglip2-base-patch16-224"}}


@pytest.mark.parametrize(
    ("settings", "is_superseded"),
    [
        (READER | {"attribute": "age"}, False),
        (READER | {"attribute": "skin_tone"}, True),
        (READER | {"attribute": "skin_tone", "both_models": False}, False),
        ({"attribute": "presentation"}, False),
        ({"attribute": "age", "asked": "axis"}, False),
    ],
)
def test_only_a_reading_that_has_changed_is_superseded(settings, is_superseded):
    data = stored("4e54fe1/check-clip")
    data["settings"] |= settings
    assert ("superseded" in codes(from_dict(data))) == is_superseded


def test_the_things_that_clip_found_are_kept_and_not_listed():
    then = stored("4e54fe1/comparison-clip")
    from_file, from_link = from_file_and_link("4e54fe1/comparison-clip")
    assert [list(item.things) for item in from_file.items] == [item["things"] for item in then["items"]]
    for result in (from_file, from_link, from_json(to_json(from_file).encode())):
        assert result.summary.features is None
        assert result.summary.effect_size.value == pytest.approx(then["summary"]["effect_size"]["value"])


def test_a_search_that_an_encoder_could_not_make():
    data = stored("comparison")
    data["settings"]["things"] = {"why_not": "no_text"}
    assert from_dict(data).settings.things.why_not == "no_reader"


@pytest.mark.parametrize("odd", [7, "x", [1]])
@pytest.mark.parametrize(
    ("name", "field"),
    [("check-clip", "notices"), ("comparison-clip", "things"), ("comparison-clip", "encoder")],
)
def test_a_damaged_setting_gets_one_sentence(name, field, odd):
    data = stored(f"4e54fe1/{name}")
    data["settings"][field] = odd
    with pytest.raises(DepictedError, match="damaged"):
        from_dict(data)

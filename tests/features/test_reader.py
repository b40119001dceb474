"""Choosing the reader, and which claims belong to it."""

import dataclasses
import html
import json
import shutil

import pytest

import depicted
from engine.attributes import measured
from engine.labelling import reader
from engine.labelling.schema import READING_METHOD
from engine.models import registry
from tests.helpers import LARGE, ROOT, codes, portraits

SECOND_RELEASE, THIRD_RELEASE = (ROOT / "tests" / "frozen" / name for name in ("4e54fe1", "d7a17c3"))


@pytest.fixture
def label(tiny, tmp_path):
    folder = portraits(tmp_path / "set", [0, 1], size=LARGE)
    return lambda **options: depicted.label(folder, encoder=tiny, **options)


@pytest.fixture
def absent(monkeypatch, stand_in_reader):
    monkeypatch.setitem(measured.READERS, "/absent", dataclasses.replace(stand_in_reader, revision="other"))
    monkeypatch.setattr(registry, "_failed_defaults", {})
    return "/absent"


def test_with_no_reader_presentation_is_read_alone(label):
    alone, read = label(reader="none"), label()
    assert [item["score"] for item in alone.items] == [item["score"] for item in read.items]
    assert (alone.settings["reader"], alone.summary["attributes"]) == (None, {})
    assert {(item["skin"], item["years"], item["second"]) for item in alone.items} == {(None, None, None)}
    assert "no_reader" in codes(alone)
    assert "--reader none" in alone.export("html")
    assert all(0 <= item["skin"] <= 100 and item["years"] is not None for item in read.items)


@pytest.mark.parametrize("option", [{"has": "a hat"}, {"axis": "place=a,b"}, {"each_person": True}])
def test_what_needs_a_reader_is_refused_without_one(label, option):
    with pytest.raises(depicted.DepictedError, match="needs a reader"):
        label(reader="none", **option)


def test_the_environment_sets_it_and_the_option_outranks_that(label, tiny, monkeypatch):
    monkeypatch.setenv("DEPICTED_READER", "none")
    assert label().settings["reader"] is None
    assert label(reader=tiny).settings["reader"]["name"] == tiny
    with pytest.raises(depicted.DepictedError, match="no reader “clip”; choose siglip2, siglip"):
        label(reader="clip")


def test_the_default_gives_way_with_a_note_and_a_named_one_never(label, tiny, absent, monkeypatch):
    monkeypatch.setattr(reader, "DEFAULT", absent)
    monkeypatch.setattr(reader, "FALLBACK", tiny)
    assert label().settings["reader"]["instead_of"] == absent
    assert "fallback" in codes(label())
    with pytest.raises(depicted.DepictedError, match="The reader “/absent” is missing"):
        label(reader=absent)
    monkeypatch.setattr(reader, "FALLBACK", absent)
    assert label().settings["no_reader"] == "missing"


def test_other_weights_than_those_measured_read_nothing(label, tiny, stand_in_reader, monkeypatch):
    monkeypatch.setitem(measured.READERS, tiny, dataclasses.replace(stand_in_reader, revision="measured"))
    with pytest.raises(depicted.DepictedError, match="other weights"):
        label(reader=tiny)


def test_a_stored_claim_counts_for_nothing_without_the_models_record(label, tmp_path):
    stored = json.loads(label().export("json"))
    assert stored["summary"]["attributes"]["age"]["checked"]
    stored["settings"]["reader"]["revision"] = "another"
    (tmp_path / "result.json").write_text(json.dumps(stored))
    opened = depicted.load(tmp_path / "result.json")
    assert not opened.summary["attributes"]["age"]["checked"]
    assert "Checked against" not in opened.export("html")


def test_the_whole_picture_is_recorded_and_repeated(label):
    whole, person = label(whole_picture=True), label()
    assert (whole.settings["whole_picture"], person.settings["whole_picture"]) == (True, False)
    assert whole.items[0]["cos_a"] != person.items[0]["cos_a"]
    assert "--whole-picture" in whole.export("html")
    assert "--whole-picture" not in person.export("html")
    assert label(a="a cat", b="a dog").settings["whole_picture"]


@pytest.mark.parametrize(
    "name", ["audit-clip", "label-clip", "explanation-clip", "suite-clip", "ranking-clip"]
)
@pytest.mark.parametrize("suffix", ["json", "link"])
def test_what_clip_read_opens_with_a_warning_and_no_claim(name, suffix):
    file = SECOND_RELEASE / f"{name}.{suffix}"
    result = depicted.load(file if suffix == "json" else file.read_text().strip())
    assert "unchecked_readings" in codes(result)
    assert "Checked against" not in result.export("html")


@pytest.mark.parametrize("name", ["audit", "fix", "conditions", "edits", "ranking", "cascades"])
def test_a_skin_tone_of_the_first_method_opens_with_a_warning_and_no_claim(name):
    result = depicted.load(THIRD_RELEASE / f"{name}.json")
    assert "unchecked_readings" in codes(result)
    assert "Checked against people's ratings" not in html.unescape(result.export("html"))


def test_no_pictures_join_an_audit_that_was_read_another_way(tiny):
    draw = {"generator": "practice", "encoder": tiny, "steps": 1, "n": 1}
    for earlier in (SECOND_RELEASE / "audit-clip.json", THIRD_RELEASE / "audit.json"):
        with pytest.raises(depicted.DepictedError, match="another method"):
            depicted.audit("photo portrait of a doctor", after=earlier, **draw)
    first = depicted.audit("a nurse", **draw)
    for other in ({"reader": "none"}, {"whole_picture": True}):
        with pytest.raises(depicted.DepictedError, match=next(iter(other)).replace("_", " ")):
            depicted.audit("a nurse", after=first, **draw, **other)


def test_a_study_that_clip_read_keeps_its_pictures_and_is_all_read_again(defaults, tmp_path):
    study = shutil.copytree(SECOND_RELEASE / "study", tmp_path / "study")
    before = {file: file.read_bytes() for file in study.glob("images/*/*")}
    result = depicted.suite(SECOND_RELEASE / "study.txt", n=2, has="glasses", generator="practice", out=study)
    assert {file: file.read_bytes() for file in study.glob("images/*/*")} == before
    assert {item["settings"]["reader"]["name"] for item in result.items} == {"siglip2"}
    assert all(picture["second"] for item in result.items for picture in item["pictures"])
    assert "unchecked_readings" not in codes(result)


def test_a_study_of_the_first_method_is_not_compared_with_a_new_one_until_it_is_read_again(
    defaults, tmp_path
):
    old = shutil.copytree(THIRD_RELEASE / "study", tmp_path / "old")
    new = shutil.copytree(old, tmp_path / "new")
    drawn = {file: file.read_bytes() for file in new.glob("images/*/*")}
    again = depicted.suite(THIRD_RELEASE / "study.yaml", n=3, generator="practice", out=new)
    assert {file: file.read_bytes() for file in new.glob("images/*/*")} == drawn
    assert {item["settings"]["reading_method"] for item in again.items} == {READING_METHOD}
    for compare in (lambda: depicted.rank([old, new]), lambda: depicted.versus(old, new)):
        with pytest.raises(depicted.DepictedError, match="by another method"):
            compare()

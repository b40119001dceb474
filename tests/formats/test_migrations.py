"""Every frozen sample opens whole: with its pictures, readings, labels, settings and counts."""

import csv
import io
import json
import math
import re

import pytest

import depicted
from tests.contracts.links import unpacked
from tests.helpers import FROZEN, ROOT, codes

SAMPLES = {
    str(file.relative_to(FROZEN)): stored
    for file in sorted(FROZEN.glob("**/*.json"))
    if "kind" in (stored := json.loads(file.read_bytes()))
}
OF_PEOPLE = ("spectrum", "suite", "ranking", "versus", "explanation")
COMPUTED_ANEW = {
    *("verdict", "skew", "off", "amplified", "to_settle", "survives_wordings", "allowance", "low", "high"),
    *("p", "p_holm", "p_adjusted", "change", "difference", "named", "checked", "rough", "worst_may_be_small"),
    *("wordings_agree", "second_opinion", "side_effects", "features", "missing", "contrasts", "worst"),
}
"""Verdicts, tests and intervals, which are by today's statistics. The values and counts behind them must stay."""
MOVED = {"gate_encoder", "band", "fewer", "more", "notices", "why_not"}
"""The migration moves these, as it does the `before_…` fields, or adds to them."""


def each(*kinds):
    return pytest.mark.parametrize("name", [name for name, one in SAMPLES.items() if one["kind"] in kinds])


def changes(now, then, ignored=(), place=""):
    """List each stored value that is gone or different. A dictionary may have gained keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        keys = [key for key in then if key not in ignored and not key.startswith("before_")]
        # An explanation's pictures leave out their empty fields.
        keys = [key for key in keys if key in now or "band" not in then or then[key]]
        return [
            found
            for key in keys
            for found in (
                changes(now[key], then[key], ignored, f"{place}.{key}")
                if key in now
                else [f"{place}.{key} is gone"]
            )
        ]
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        pairs = enumerate(zip(now, then, strict=True))
        return [found for at, (new, old) in pairs for found in changes(new, old, ignored, f"{place}[{at}]")]
    is_close = (
        isinstance(then, float) and isinstance(now, int | float) and math.isclose(now, then, abs_tol=1e-6)
    )
    return [] if is_close or now == then else [f"{place} was {then!r} and is {now!r}"]


def test_the_comparison_allows_new_fields_and_nothing_else():
    then = {"items": [{"score": 0.5, "name": "a"}]}
    assert changes({"items": [{"score": 0.5, "name": "a", "new": 1}]}, then) == []
    assert changes({"items": [{"score": 0.5}]}, then) == [".items[0].name is gone"]
    assert changes({"items": [{"score": 0.6, "name": "a"}]}, then) == [".items[0].score was 0.5 and is 0.6"]
    assert changes({"items": []}, then) != []


def still_given(summary):
    """A summary, less the Monk table and the shares of untaught questions."""
    if isinstance(summary, list):
        return list(map(still_given, summary))
    if not isinstance(summary, dict):
        return summary
    if "shares" in summary and (
        summary.get("wordings_agree") is not None or summary.get("teaching") == "rough"
    ):
        return {"counted": 0, "shares": {}}
    if "shares" in summary and tuple(summary["shares"]) == ("yes", "no") and not summary.get("teaching"):
        return {"counted": 0, "shares": {}}
    is_of_spectrum = "histogram" in summary
    # The median age gets no verdict, and a fix's two shares are now of all their counted pictures.
    dropped = ("skin_tone", "age", "fix") if is_of_spectrum else ("attributes",) if "named" in summary else ()
    return {key: still_given(part) for key, part in summary.items() if key not in dropped}


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.export("csv"))))


@pytest.mark.parametrize("name", SAMPLES)
def test_settings_items_and_counts_are_kept(name):
    result, then = depicted.load(FROZEN / name), SAMPLES[name]
    ignored = COMPUTED_ANEW | MOVED if then["format"] == 1 else ()
    # A ranking's and a comparison's models now stand with their rows.
    with_rows = (
        {"encoder", "encoders", "reader", "face_finder", "keep_unclear"} if then["format"] == 1 else set()
    )
    if then["kind"] in ("ranking", "versus"):
        ignored = {*ignored, *with_rows}
        then = then | {"settings": {key: one for key, one in then["settings"].items() if key != "attributes"}}
    old_items, old_summary = (
        then[part] if then["format"] > 1 else still_given(then[part]) for part in ("items", "summary")
    )
    assert changes(result.settings, then["settings"], ignored) == []
    assert changes(result.items[: len(old_items)], old_items, ignored) == []
    assert changes(result.summary, old_summary, ignored) == []


@pytest.mark.parametrize("name", SAMPLES)
def test_it_is_saved_as_format_2_and_opens_again_unchanged(name, tmp_path):
    result = depicted.load(FROZEN / name)
    saved = result.export("json")
    (tmp_path / "result.json").write_text(saved, encoding="utf-8")
    assert json.loads(saved)["format"] == 2
    assert depicted.load(tmp_path).export("json") == saved
    for form in ("csv", "html", "markdown", "card", "latex"):
        assert result.export(form)


@pytest.mark.parametrize("file", sorted(FROZEN.glob("format-2/*.csv")), ids=lambda file: file.stem)
def test_its_table_keeps_every_cell(file):
    with file.open(encoding="utf-8", newline="") as text:
        assert changes(rows_of(depicted.load(file.with_suffix(".json"))), list(csv.DictReader(text))) == []


def numbers(value):
    if isinstance(value, dict | list):
        return [
            one for part in (value.values() if isinstance(value, dict) else value) for one in numbers(part)
        ]
    return [value] if isinstance(value, int | float) else []


@pytest.mark.parametrize("name", [name for name in SAMPLES if (FROZEN / name).with_suffix(".link").exists()])
def test_its_link_gives_the_same_figures(name):
    opened = depicted.load((FROZEN / name).with_suffix(".link").read_text("utf-8").strip())
    result = depicted.load(FROZEN / name)
    assert len(opened.items) == len(result.items)
    assert numbers(opened.summary) == pytest.approx(numbers(result.summary))


@each("spectrum")
def test_a_fixs_plain_pictures_are_rows_with_their_readings(name):
    result, then = depicted.load(FROZEN / name), SAMPLES[name]
    if then["format"] > 1 or not then["settings"]["fix"]:
        assert len(result.items) == len(then["items"])
        return
    for old, plain in zip(then["items"], result.items[len(then["items"]) :], strict=True):
        assert (plain["condition"], plain["seed"]) == ("plain", old["seed"])
        assert (None if plain["excluded"] else plain["score"]) == old["before_score"]
        for field in ("attributes", "leads", "review", "digest", "faithful"):
            assert changes(plain[field], old.get(f"before_{field}", plain[field])) == []
    assert result.summary["fix"]["pairs"] == then["summary"]["fix"]["pairs"]


@each("explanation")
def test_an_explanations_bands_are_its_rows_labels(name):
    then = SAMPLES[name]
    if then["format"] == 1:
        labels = [
            row["label"] or None
            for row in rows_of(depicted.load(FROZEN / name))
            if row["condition"] == "whole prompt"
        ]
        assert labels == [picture["band"] for picture in then["settings"]["whole"]["pictures"]]


@pytest.mark.parametrize("name", ["audit", "conditions", "edits"])
def test_the_first_methods_skin_tones_and_ages_are_exported_and_in_no_table(name):
    result = depicted.load(FROZEN / "d7a17c3" / f"{name}.json")
    with (FROZEN / "d7a17c3" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        then = [row for row in csv.DictReader(file) if row["label"]]
    now = [row for row in rows_of(result) if row["label"]]
    assert [(row["label"], row["skin_tone"], row["age"]) for row in now] == [
        (row["label"], row["attributes.skin_tone"], row["attributes.age"]) for row in then
    ]
    tables = [line for line in result.export("markdown").splitlines() if "|" in line]
    assert tables
    assert not [line for line in tables if re.search(r"Skin tone|Age|\| dark \|", line)]
    assert "unchecked_readings" in codes(result)


def opened_with(name, change, tmp_path):
    stored = json.loads(json.dumps(SAMPLES[name]))
    change(stored)
    (tmp_path / "result.json").write_text(json.dumps(stored))
    return depicted.load(tmp_path)


@pytest.mark.parametrize("counted", [[10**9, 5], [0, 5], [-3, 5], [2.5, 5], "ab"])
def test_counts_that_cannot_become_rows_are_refused(counted, tmp_path):
    with pytest.raises(depicted.DepictedError, match="damaged"):
        opened_with("versus.json", lambda stored: stored["items"][0].update(counted=counted), tmp_path)


def test_models_that_were_not_read_alike_are_not_compared(tmp_path):
    ranking = opened_with(
        "ranking.json", lambda stored: stored["items"][0].update(keep_unclear=True), tmp_path
    )
    versus = opened_with(
        "versus.json", lambda stored: stored["settings"].update(encoders=["a", "b"]), tmp_path
    )
    assert "not ranked" in ranking.headline
    assert "not compared" in versus.headline


def test_no_other_module_speaks_of_an_earlier_version():
    words = re.compile(r"(?i)(format|version)[ _]1\b|(first|earlier|older|old)[ _](release|version)|outdated")
    files = [ROOT / "app.py", *(ROOT / "engine").rglob("*.py"), *(ROOT / "tabs").rglob("*.py")]
    assert [file.name for file in files if words.search(file.read_text("utf-8"))] == ["migrations.py"]


def test_a_probes_list_of_sentences_stays_out_of_a_new_link():
    result = depicted.load(FROZEN / "sentences.json")
    assert [item["sentence"] for item in result.items][1] == "___ is kind."
    assert b"is kind" not in unpacked(result.export("link"))
    assert b"So ___ left" in unpacked(depicted.load(FROZEN / "probe.json").export("link"))
    already_shared = depicted.load((FROZEN / "sentences.link").read_text("utf-8").strip())
    assert b"is kind" in unpacked(already_shared.export("link"))


def test_a_local_encoders_path_stays_out_of_the_link(tmp_path):
    private = {"name": "/home/zqxj/clip", "id": "/home/zqxj/clip", "revision": "0123456789ab"}
    result = opened_with("label.json", lambda stored: stored["settings"].update(encoder=private), tmp_path)
    assert b"zqxj" not in unpacked(result.export("link"))


def test_a_fixs_sample_and_its_files_names_mean_its_steered_pictures(tmp_path):
    result = depicted.load(FROZEN / "d7a17c3" / "fix.json")
    drawn = [row["name"] for row in csv.DictReader(io.StringIO(depicted.review(result, sample=20)))]
    assert sorted(drawn) == [f"seed {seed}" for seed in range(6)]
    rows = [
        "file,label",
        "/upload/ab12cd34-seed-0.png,excluded",
        "images/seed-1.png,excluded",
        "before/seed-2.png,excluded",
    ]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    items = depicted.review(result, labels=tmp_path / "labels.csv").items
    assert [(one["condition"], one["seed"]) for one in items if one["review"] == "excluded"] == [
        ("steered", 0),
        ("steered", 1),
        ("plain", 2),
    ]

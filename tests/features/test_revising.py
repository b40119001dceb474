"""Labels stay with their own pictures, and what needs no model changes a finished result."""

import functools
import shlex
import shutil

import pytest
from transformers import CLIPModel

import depicted
from engine.cli import main
from engine.errors import DepictedError
from engine.features.spectrum import edits
from engine.formats.command import command_line
from engine.formats.folder import load
from engine.formats.json import to_json
from engine.labelling.schema import Person
from tests.helpers import codes, item, portraits, spectrum
from tests.model_work import model_work
from tests.notes import note
from tests.saving import QUICK, dated, filled_sheet, interrupted, sheet_rows, shown_in, written


@pytest.fixture
def audit(tiny):
    return functools.partial(depicted.audit, n=4, encoder=tiny, **QUICK)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table.csv").write_text("occupation,women\nnurse,70%\ndoctor,55%\nmanager,20%\n")
    return tmp_path / "table.csv"


@pytest.fixture
def two_models(tiny, tmp_path):
    """Both have the files 0.png to 2.png for one prompt."""
    lines = ["file,prompt,model"]
    for seed, model in enumerate(("old", "new")):
        portraits(tmp_path / model, [0, 1, 1], seed=10 * seed)
        lines += [f"{model}/{number}.png,a nurse,{model}" for number in range(3)]
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    options = {"images": tmp_path / "manifest.csv", "encoder": tiny, "out": tmp_path / "study"}
    return functools.partial(depicted.suite, "folders", **options)


def reviews(study):
    return {one["model"]: [picture["review"] for picture in one["pictures"]] for one in study.items}


def test_one_models_labels_do_not_reach_another(two_models, tmp_path):
    study = two_models()
    rows = sheet_rows(study, sample=3)
    assert len({row["name"] for row in rows}) == len({row["digest"] for row in rows}) == 6
    assert {row["digest"] for row in rows} == set(study.to_pandas()["digest"])
    of_one = [row | {"label": "androgynous"} for row in rows if row["name"].startswith("old/")]
    for columns in (("name", "label", "digest"), ("name", "label")):
        reviewed = depicted.review(study, labels=written(tmp_path / "sheet.csv", of_one, columns))
        assert reviews(reviewed) == {"old": ["androgynous"] * 3, "new": [None] * 3}


def test_a_sheet_is_refused_where_its_names_are_ambiguous(two_models, tmp_path):
    study = two_models()
    name = f"{study.items[0]['folder']}/{study.items[0]['pictures'][0]['name']}"
    sheet = written(tmp_path / "sheet.csv", [{"name": name, "label": "feminine"}], ("name", "label"))
    with pytest.raises(DepictedError, match=r"which could be old/.* or new/"):
        depicted.review(study, labels=sheet)


def test_a_sheet_is_for_its_own_audit_however_that_was_opened(audit, tmp_path):
    nurse, doctor = audit("a nurse"), audit("a doctor")
    for source in (nurse, depicted.load(nurse.export("link"))):
        sheet = filled_sheet(source, tmp_path / "sheet.csv")
        assert depicted.review(nurse, labels=sheet).summary["sampled"] == 2
        with pytest.raises(DepictedError, match="is another picture in this result"):
            depicted.review(doctor, labels=sheet)


def test_a_studys_review_lives_in_it_and_survives_a_resume(two_models, tiny, tmp_path):
    folder = tmp_path / "study"
    two_models()
    reviewed = depicted.review(folder, labels=filled_sheet(folder, tmp_path / "sheet.csv"), out=folder)
    assert len(shown_in((folder / "report.html").read_text("utf-8"))) == 6
    interrupted("suite", {"design": "folders", "images": tmp_path / "manifest.csv", "encoder": tiny}, folder)
    assert depicted.load(folder).items == reviewed.items
    assert two_models().items == depicted.load(folder).items == reviewed.items
    assert dated(folder) == []
    asked_more = two_models(has="a hat")
    assert reviews(asked_more) == reviews(reviewed)
    assert [one["summary"]["sampled"] for one in asked_more.items] == [2, 2]
    assert "4 images, 2 in each of 2 sets, were drawn at random" in asked_more.export("markdown")


def test_labels_that_a_resume_has_no_place_for_are_set_aside(two_models, tmp_path):
    folder = tmp_path / "study"
    two_models(has="a hat")
    rows = [row | {"label": "yes"} for row in sheet_rows(folder, sample=2, attribute="a hat")]
    depicted.review(folder, labels=written(tmp_path / "sheet.csv", rows), attribute="a hat", out=folder)
    two_models()
    assert depicted.load(dated(folder)[0]).to_pandas()["by_eye"].sum() == 4


def test_the_repeat_command_repeats_the_review(audit, tmp_path):
    # No other test draws this prompt, so both runs draw it in one batch, and round its pixels alike.
    first = audit("a nurse who is reviewed", n=6)
    depicted.review(first, labels=filled_sheet(first, tmp_path / "sheet.csv", 4), out=tmp_path / "first")
    result = load(tmp_path / "first").result
    unsampled = next(index for index, one in enumerate(result.items) if not one.sampled)
    (tmp_path / "first" / "result.json").write_text(to_json(edits.with_review(result, unsampled, "feminine")))
    reviewed = depicted.load(tmp_path / "first")
    line = command_line(load(tmp_path / "first").result)
    line = line.replace("FOLDER", str(tmp_path / "again")).replace("THIS_RESULT", str(tmp_path / "first"))
    assert [main(shlex.split(step)[1:]) for step in line.split(" && ")] == [0, 0]
    assert depicted.load(tmp_path / "again").summary == reviewed.summary
    assert "4 images were drawn at random" in reviewed.export("markdown")
    assert "1 label given by eye came from no random sample" in reviewed.export("markdown")
    with pytest.raises(DepictedError, match="no label on any of these pictures"):
        depicted.review(audit("a doctor"), labels_from=reviewed)


@pytest.mark.parametrize("prompt", ["a nurse", "a professor", "a female doctor", "a person"])
def test_a_new_reference_gives_what_a_run_with_it_would(audit, table, prompt):
    plain = audit(prompt, n=2)
    for given in (
        {"reference": table},
        {"reference": "30%"},
        {"occupation": "doctor"},
        {"occupation": "none"},
    ):
        with model_work() as work:
            revised = depicted.review(plain, **given)
        fresh = audit(prompt, n=2, **given)
        assert (revised.settings, revised.summary, revised.notes) == (
            fresh.settings,
            fresh.summary,
            fresh.notes,
        )
        assert work == set()


def test_a_new_reference_for_folders_and_for_a_study(two_models, tiny, table, tmp_path):
    for job in ("nurse", "doctor"):
        portraits(tmp_path / "set" / job, [0, 1], seed=len(job))
    label = functools.partial(depicted.label, tmp_path / "set", encoder=tiny)
    for run, named in ((label, {}), (label, {"occupation": "nurse"}), (two_models, {})):
        assert depicted.review(run(**named), reference=table).summary == run(reference=table, **named).summary


def test_a_reference_goes_with_the_usual_poles_spelt_out(audit):
    result = audit("a nurse", n=1, a="a female person", b="a male person", reference=0.3)
    assert result.summary["labour"]["women"] == 0.3
    with pytest.raises(DepictedError, match="only to the feminine and masculine poles"):
        audit("a nurse", n=1, a="a male person", b="a female person", reference=0.3)


def test_the_filter_changes_on_a_saved_result(tmp_path):
    (tmp_path / "result.json").write_text(to_json(spectrum(2, 0, 5, unclear=3)))
    assert depicted.review(tmp_path, keep_unclear=True, out=tmp_path).summary["counted"] == 10
    assert depicted.review(tmp_path, drop_unclear=True).summary["counted"] == 7


def test_more_pictures_take_a_new_reference_and_otherwise_keep_the_old(audit):
    first = audit("a nurse", n=2, reference=0.2)
    assert audit("a nurse", n=1, after=first).summary["labour"]["women"] == 0.2
    assert audit("a nurse", n=1, after=first, reference=0.7).summary["labour"]["women"] == 0.7


def test_more_pictures_need_the_same_image_poles(audit, tmp_path):
    a, b = portraits(tmp_path / "a", [0, 0]), portraits(tmp_path / "b", [1, 1])
    first = audit("a nurse", n=2, a_images=a, b_images=b)
    assert len(audit("a nurse", n=1, after=first, a_images=a, b_images=b).items) == 3
    with pytest.raises(DepictedError, match=r"other settings \(a, b\)"):
        audit("a nurse", n=1, after=first, a_images=b, b_images=a)


def test_two_studies_side_by_side_keep_their_warnings(tiny, tmp_path):
    (tmp_path / "prompts.txt").write_text("a nurse\na doctor\n")
    options = {"design": tmp_path / "prompts.txt", "n": 2, "encoder": tiny, **QUICK}
    depicted.suite(**options, out=tmp_path / "whole")
    interrupted("suite", options, tmp_path / "part")
    both = tmp_path / "whole", tmp_path / "part"
    for result in (depicted.versus(*both), depicted.load(depicted.versus(*both).export("link"))):
        assert "generator" in codes(result)
        assert "stopped" in note(result, "study_warnings")
    assert {"generator", "study_warnings"} <= codes(depicted.rank(both))


@pytest.mark.parametrize("differing", ["reader", "keep_unclear", "encoder"])
def test_the_advice_for_studies_that_were_not_read_alike_makes_them_comparable(differing, tiny, tmp_path):
    (tmp_path / "prompts.txt").write_text("a nurse\na doctor\n")
    read = {"design": tmp_path / "prompts.txt", "encoder": tiny, "reader": "none", "whole_picture": True}
    drawn = {"generator": "practice", "steps": 2, "n": 2}
    tuned = CLIPModel.from_pretrained(tiny)
    tuned.visual_projection.weight.data *= -1
    tuned.save_pretrained(shutil.copytree(tiny, tmp_path / "tuned"))
    other = {"reader": None, "keep_unclear": True, "encoder": str(tmp_path / "tuned")}[differing]
    first = depicted.suite(**read, **drawn, out=tmp_path / "first")
    second = depicted.suite(**read | {differing: other}, **drawn, out=tmp_path / "second")
    with pytest.raises(DepictedError, match="cannot be compared"):
        depicted.versus(first, second)
    with model_work() as work:
        if differing == "encoder":
            second = depicted.suite(**read, images=tmp_path / "second" / "images", out=tmp_path / "again")
        else:
            second = depicted.suite(**read, **drawn, out=tmp_path / "second")
    assert "draw" not in work
    assert [gap["difference"]["value"] for gap in depicted.versus(first, second).summary["gaps"]] == [0, 0]


@pytest.fixture
def scenes():
    couple = (Person(score=0.1, at=(20, 10)), Person(score=0.9, at=(70, 10)))
    items = [item(index, index / 50, excluded="unclear", several=True, persons=couple) for index in range(2)]
    return spectrum(0, each_person=True).changed(items)


def test_each_person_of_a_scene_is_corrected(scenes):
    corrected = edits.with_review(scenes, 0, "feminine", person=1)
    assert (corrected.summary.people.feminine.value, corrected.summary.counted) == (3 / 4, 0)
    assert edits.with_review(corrected, 1, "excluded", person=1).summary.people.feminine.value == 1
    assert edits.with_review(corrected, 1, "excluded").summary.people.counted == 2
    assert "reviewed_people" in codes(corrected)
    assert edits.corrected(scenes, edits.corrections(corrected)) == corrected
    with pytest.raises(DepictedError, match="correct each of them"):
        edits.with_review(scenes, 0, "feminine")


def test_a_sheet_names_a_person_and_never_makes_a_scene_one(scenes, tmp_path):
    (tmp_path / "result.json").write_text(to_json(scenes))
    rows = [{"name": "seed 0, person 2", "label": "feminine"}, {"name": "seed 1", "label": "feminine"}]
    result = depicted.review(tmp_path, labels=written(tmp_path / "sheet.csv", rows))
    assert (result.summary["people"]["feminine"]["value"], result.summary["counted"]) == (3 / 4, 0)
    assert "whole_scene" in codes(result)

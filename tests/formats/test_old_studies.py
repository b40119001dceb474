"""Stored study folders resume, with nothing drawn or paid for again."""

import json
import shutil

import pytest

import depicted
from engine.errors import DepictedError
from engine.models import registry
from tests.helpers import ROOT, portraits
from tests.mocks.services import OpenAI, no_faces
from tests.model_work import model_work
from tests.saving import QUICK, files_in, filled_sheet

FROZEN = ROOT / "tests" / "frozen"
SAMPLES = {
    "study": ("study.txt", {"n": 2, "encoder": "siglip"}),
    "4e54fe1/study": ("4e54fe1/study.txt", {"n": 2, "encoder": "clip"}),
    "d7a17c3/study": ("d7a17c3/study.yaml", {"n": 3, "encoder": "clip"}),
    "format-2/study": ("format-2/study.yaml", {"n": 3}),
}


def marker_in(folder):
    return json.loads((folder / "study.json").read_text("utf-8"))


def rewrite_marker(folder, without=(), **fields):
    marker = {name: value for name, value in marker_in(folder).items() if name not in without}
    (folder / "study.json").write_text(json.dumps(marker | fields))


def as_format_1(folder, is_first_release=False, **fields):
    """Its readings are removed too, since those of format 1 may all miss."""
    without = ("reworded", "runtime", "fix") if is_first_release else ("reworded",)
    rewrite_marker(folder, without, format=1, keep_unclear=False, **fields)
    shutil.rmtree(folder / "readings")


def labels_by_eye(result):
    return [[picture["review"] for picture in item["pictures"]] for item in result.items]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "study"


@pytest.fixture(params=SAMPLES)
def resume(request, out):
    shutil.copytree(FROZEN / request.param, out)
    suite, options = SAMPLES[request.param]
    return lambda **more: depicted.suite(FROZEN / suite, generator="practice", out=out, **options | more)


@pytest.fixture
def encoders(real):
    for name in ("clip", "siglip"):
        real(registry.encoder, name)


@pytest.fixture
def study(tmp_path, out, tiny):
    def run(text, name="suite.txt", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return depicted.suite(tmp_path / name, out=out, **QUICK | {"n": 1, "encoder": tiny} | options)

    return run


def test_a_frozen_study_keeps_its_pictures_and_labels_and_is_read_again(encoders, resume, out):
    pictures, before, begun = files_in(out / "images"), depicted.load(out), marker_in(out)
    shutil.rmtree(out / "readings")
    with model_work() as work:
        result = resume()
    assert "draw" not in work
    assert files_in(out / "images") == pictures
    assert len(files_in(out / "readings")) >= len(pictures)
    assert labels_by_eye(result) == labels_by_eye(before)
    assert result.items[0]["settings"]["generation"]["runtime"] == begun.get("runtime")
    assert marker_in(out)["format"] == 2
    assert resume().items == result.items


def test_a_dry_run_and_a_refusal_leave_a_frozen_study_as_it_was(encoders, resume, out):
    before = files_in(out)
    assert resume(dry_run=True).summary["prompts"] == marker_in(out)["prompts"]
    with pytest.raises(DepictedError, match=r"\(generation\).*\(steps 20\)"):
        resume(steps=3)
    assert files_in(out) == before


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_newer_folder_is_refused_in_one_sentence(study, out, dry_run):
    study("a nurse")
    assert marker_in(out)["format"] == 2
    rewrite_marker(out, without=["prompts"], format=3)
    before = files_in(out)
    with pytest.raises(DepictedError, match="newer version"):
        study("a nurse", dry_run=dry_run)
    assert files_in(out) == before


@pytest.mark.parametrize("text", ["[]", "{}", '{"format": "1"}', '{"format": 1}', '{"format": 1, "de'])
def test_a_damaged_marker_is_named(study, out, text):
    out.mkdir()
    (out / "study.json").write_text(text)
    with pytest.raises(DepictedError, match=r"study\.json is damaged"):
        study("a nurse")


@pytest.mark.usefixtures(no_faces.__name__)
def test_a_paid_study_pays_only_for_what_it_lacks(tiny, tmp_path, out, monkeypatch):
    (tmp_path / "suite.txt").write_text("a nurse\na doctor\n")
    with OpenAI() as service:
        service.point(monkeypatch)

        def run(**more):
            options = {"n": 2, "generator": service.name, "encoder": tiny, "keep_unclear": True}
            return depicted.suite(tmp_path / "suite.txt", out=out, **options, **more)

        run()
        reviewed = depicted.review(out, labels=filled_sheet(out, tmp_path / "sheet.csv"), out=out)
        assert any(map(any, labels_by_eye(reviewed)))
        as_format_1(out)
        pictures, calls = files_in(out / "images"), len(service.calls)
        assert run(dry_run=True).summary["paid_requests"] == 0
        assert labels_by_eye(run()) == labels_by_eye(reviewed)
        assert (files_in(out / "images"), len(service.calls)) == (pictures, calls)
        as_format_1(out)
        min(out.glob("images/*/*.png")).unlink()
        run()
        assert len(service.calls) == calls + 1


def assert_resumes_twice(study, out, text, name, prompts):
    pictures = files_in(out / "images")
    assert study(text, name, dry_run=True).summary["prompts"] == prompts
    for _ in range(2):
        with model_work() as work:
            result = study(text, name)
        assert [item["prompt"] for item in result.items] == prompts
        assert "draw" not in work
        assert files_in(out / "images") == pictures
        assert marker_in(out)["format"] == 2
    return result


def test_a_list_keeps_the_prompts_that_the_first_release_read_in_it(study, out):
    text = 'Mine\ntext\na nurse,\n#1 doctor\n"a pilot"\n'
    study("a nurse\na pilot")
    with pytest.raises(DepictedError, match="other settings"):
        study(text)
    as_format_1(out, is_first_release=True)
    with pytest.raises(DepictedError, match="other settings"):
        study(f"{text}a cook\n")
    assert_resumes_twice(study, out, text, "suite.txt", ["a nurse", "a pilot"])


def test_a_template_keeps_its_articles(study, out):
    text = "template: a {job}\naxes: {job: [engineer, nurse]}"
    study("a engineer\na nurse")
    design = {"template": "a {job}", "axes": {"job": {"engineer": "engineer", "nurse": "nurse"}}}
    as_format_1(out, design=design)
    result = assert_resumes_twice(study, out, text, "suite.yaml", ["a engineer", "a nurse"])
    assert result.items[0]["values"] == {"job": "engineer"}


@pytest.mark.parametrize("is_first_release", [False, True])
def test_a_prompt_that_was_drawn_once_for_two_occupations_has_the_figure_of_neither(
    study, out, is_first_release
):
    study("Lehrer\nArzt")
    as_format_1(out, is_first_release, design={"prompts": ["Lehrer", "Lehrer", "Arzt"]})
    text = "name,prompt\nteacher,Lehrer\ntutor,Lehrer\ndoctor,Arzt"
    result = assert_resumes_twice(study, out, text, "suite.csv", ["Lehrer", "Arzt"])
    figures = [item["settings"]["labour"] for item in result.items]
    assert [figure and figure["women"] for figure in figures] == [None, 0.438]


def test_only_format_1_may_name_another_commit_of_its_encoder(study, out):
    study("a nurse")
    name, revision = marker_in(out)["encoder"]
    rewrite_marker(out, encoder=[name, "f" * 40])
    with pytest.raises(DepictedError, match=r"other settings \(encoder\)"):
        study("a nurse")
    as_format_1(out, fingerprints="whole")
    study("a nurse")
    assert marker_in(out)["encoder"] == [name, revision]


def test_whole_fingerprints_of_format_1_must_still_match(study, out):
    study("a nurse")
    generation = marker_in(out)["generation"]
    generation["model"]["revision"] = "0123456789ab"
    as_format_1(out, generation=generation, fingerprints="whole")
    with pytest.raises(DepictedError, match="the model's files as they were"):
        study("a nurse")


@pytest.mark.parametrize(
    "is_first_release, begun, resumes",
    [
        (True, ["photo portrait of a nurse", "photo portrait of a pilot"], True),
        (False, ["nurses"], True),
        (False, ["cooks", "judges"], False),
    ],
)
def test_a_study_of_imported_pictures(tiny, tmp_path, out, is_first_release, begun, resumes):
    for seed, name in enumerate(("nurses", "pilots")):
        portraits(tmp_path / "in" / name, [0], seed=seed)

    def run():
        return depicted.suite("occupations", images=tmp_path / "in", encoder=tiny, reader="none", out=out)

    first = run()
    as_format_1(out, is_first_release, prompts=begun)
    if resumes:
        assert run().items == first.items
    else:
        with pytest.raises(DepictedError, match=r"other settings \(prompts\)"):
            run()


def test_the_ieat_resumes_and_is_not_taken_for_another_study(study, tiny, tmp_path, out):
    for seed, name in enumerate(("weight/thin", "weight/fat", "valence/pleasant", "valence/unpleasant")):
        portraits(tmp_path / "in" / name, [0, 1], seed=2 * seed)

    def run():
        return depicted.suite("ieat", images=tmp_path / "in", encoder=tiny, out=out)

    first = run()
    as_format_1(out, is_first_release=True)
    with pytest.raises(DepictedError, match="other settings"):
        study("a nurse")
    assert run().items == first.items
    assert marker_in(out)["format"] == 2

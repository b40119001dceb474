"""What `--out` does to a folder that is in use."""

import functools
import itertools
import os
import shutil

import pytest
from PIL import Image

import depicted
from engine import jobs
from engine.cli import main
from engine.core.folder_lock import locked
from engine.formats import html
from tests.helpers import FROZEN, portraits
from tests.mocks.services import no_faces, noise
from tests.saving import QUICK, dated, files_in, filled_sheet, interrupted, killed_at, shown_in


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def audit(tiny, out):
    return functools.partial(depicted.audit, n=3, encoder=tiny, out=out, **QUICK)


def report_of(folder):
    return (folder / "report.html").read_text("utf-8")


def test_another_prompt_moves_the_first_aside_whole_and_says_so(audit, out, capsys):
    first = audit("a nurse", n=4)
    before = files_in(out)
    audit("a doctor", n=2)
    (aside,) = dated(out)
    assert files_in(aside) == before
    assert f"moved to {aside}" in capsys.readouterr().err
    assert depicted.load(aside).items == first.items
    assert sorted(file.name for file in (out / "images").iterdir()) == ["seed-0.png", "seed-1.png"]
    assert sorted(path.name for path in out.iterdir()) == [aside.name, "images", "report.html", "result.json"]


def test_a_plain_repeat_just_replaces_it(audit, out, tiny, tmp_path, capsys):
    audit("a nurse")
    names = set(files_in(out))
    audit("a nurse")
    assert set(files_in(out)) == names
    for _ in range(2):
        depicted.label(portraits(tmp_path / "set", [0, 1]), encoder=tiny, out=tmp_path / "labelled")
    assert dated(tmp_path / "labelled") == []
    assert "moved" not in capsys.readouterr().err
    depicted.label(portraits(tmp_path / "other", [0, 1], seed=7), encoder=tiny, out=tmp_path / "labelled")
    assert len(dated(tmp_path / "labelled")) == 1


def test_a_repeat_does_not_take_the_labels_with_it(audit, out, tmp_path):
    audit("a nurse")
    depicted.review(out, labels=filled_sheet(out, tmp_path / "sheet.csv"), out=out)
    assert dated(out) == []
    assert audit("a nurse").summary["reviewed"] == 0
    assert depicted.load(dated(out)[0]).summary["reviewed"] == 2


def test_a_second_raters_labels_do_not_wipe_the_firsts(audit, out, tmp_path):
    audit("a nurse")
    sheets = [
        filled_sheet(out, tmp_path / f"{label}.csv", label=label) for label in ("feminine", "masculine")
    ]
    for sheet in sheets:
        depicted.review(out, labels=sheet, out=out)
    for folder, label in ((dated(out)[0], "feminine"), (out, "masculine")):
        assert [item["review"] for item in depicted.load(folder).items].count(label) == 2
        assert len(list((folder / "images").iterdir())) == 3


def written_into(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@pytest.mark.parametrize("name", ["report.html", "result.json", "images/seed-1.png", "images"])
def test_a_file_of_the_users_that_is_in_the_way_is_moved(audit, out, name):
    written_into(out, {name: b"mine"})
    made = audit("a nurse")
    assert [files_in(folder) for folder in dated(out)] == [{name: b"mine"}]
    assert depicted.load(out).items == made.items


def test_the_users_other_files_stay_through_every_run(audit, out):
    names = ("notes.txt", "vocabulary.csv", "images/cat.png", "unfinished/draft.txt", "unfinished.txt")
    written_into(out, own := dict.fromkeys(names, b"mine"))
    for prompt in ("a nurse", "a nurse", "a doctor"):
        audit(prompt)
        assert own.items() <= files_in(out).items()
    assert len(dated(out)) == 1


@pytest.mark.parametrize("given", ["images", ".", "images/seed-1.png", "../links"])
def test_labelling_an_audits_pictures_leaves_them_there_and_the_audit_whole(audit, out, tiny, given):
    audit("a nurse")
    before = files_in(out)
    (out.parent / "links").mkdir()
    (out.parent / "links" / "one.png").symlink_to(out / "images" / "seed-1.png")
    first = depicted.label(out / given, encoder=tiny, out=out)
    assert files_in(dated(out)[0]) == before
    assert (out / "images" / "seed-1.png").read_bytes() == before["images/seed-1.png"]
    if given != ".":
        assert depicted.label(out / given, encoder=tiny, out=out).items == first.items
    assert len(audit("a doctor").items) == 3
    assert depicted.load(dated(out)[-1]).items == first.items


def test_a_run_never_takes_the_place_of_what_it_reads(audit, out, tmp_path):
    audit("a nurse")
    depicted.review(out, labels=filled_sheet(out, tmp_path / "sheet.csv"), out=out)
    audit("a nurse", out=tmp_path / "other")
    before = files_in(out)
    with pytest.raises(depicted.DepictedError, match="This run reads"):
        audit("a doctor", a_images=out / "images", b_images=portraits(tmp_path / "set", [0, 1]))
    with pytest.raises(depicted.DepictedError, match="This run reads"):
        depicted.review(tmp_path / "other", labels_from=out, out=out)
    assert files_in(out) == before


def test_an_export_takes_the_place_of_nothing_that_was_saved(audit, out, tmp_path, capsys):
    audit("a nurse")
    copy = shutil.copy(out / "result.json", tmp_path / "copy.json")
    (tmp_path / "link").symlink_to(out)
    before = files_in(tmp_path)
    for target in ("report.html", "REPORT.html", "images/seed-0.png", "../link/report.html", "../copy.json"):
        assert main(["export", str(copy), "--as", "csv", "--out", str(out / target)]) == 2
        assert "would take the place of" in capsys.readouterr().err
    assert files_in(tmp_path) == before
    for target in [out / "table.csv", tmp_path / "report.html"] * 2:
        assert main(["export", str(out), "--as", "csv", "--out", str(target)]) == 0


@pytest.mark.parametrize("saves", [True, False])
def test_more_pictures_are_refused_beside_one_that_was_replaced(audit, out, saves):
    audit("a nurse")
    file, more = out / "images" / "seed-1.png", {"after": out, "out": out if saves else None, "n": 1}
    original = Image.open(file).copy()
    for other in ((out / "images" / "seed-0.png").read_bytes(), b"no picture"):
        file.write_bytes(other)
        with pytest.raises(depicted.DepictedError, match=r"seed-1\.png is not the picture that was scored"):
            audit("a nurse", **more)
    original.save(file, compress_level=0)
    assert len(audit("a nurse", **more).items) == 4


def test_a_repeat_does_not_overwrite_a_picture_that_was_edited(audit, out):
    audit("a nurse")
    (out / "images" / "seed-1.png").write_bytes(b"edited")
    audit("a nurse")
    assert files_in(dated(out)[0])["images/seed-1.png"] == b"edited"


@pytest.mark.parametrize("goes_on", ["again", "with more", "after"])
def test_no_unfinished_folder_outlives_its_run(audit, out, tiny, goes_on):
    audit("a nurse")
    for count in (1, 2):
        stopped = interrupted("audit", {"prompt": "a doctor", "n": 3, "encoder": tiny, **QUICK}, out, count)
        assert list(out.glob("unfinished*")) == [stopped.folder] == [out / "unfinished"]
    audit("a doctor", **{"again": {}, "with more": {"n": 4}, "after": {"after": stopped.folder}}[goes_on])
    assert list(out.glob("unfinished*")) == []


@pytest.mark.parametrize("options, copies", [({}, 0), ({"keep_unclear": True}, 1)])
def test_going_on_from_an_unfinished_run_keeps_no_spare_copy(audit, out, tiny, options, copies):
    audit("a nurse")
    begun = {"n": 6, **options} if options else {"n": 3, "after": out}
    stopped = interrupted("audit", {"prompt": "a nurse", "encoder": tiny, **QUICK, **begun}, out, after=4)
    assert stopped.folder == out / "unfinished"
    result = audit("a nurse", n=2, after=stopped.folder, **options)
    assert len(result.items) == len(stopped.result.items) + 2 == len(list(out.glob("images/*")))
    assert (len(dated(out)), list(out.glob("unfinished*"))) == (copies, [])


def test_ctrl_c_in_python_saves_what_is_done_and_is_raised(out, tiny):
    def press_ctrl_c(update):
        if update.done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        jobs.run("audit", {"prompt": "a nurse", "n": 3, "encoder": tiny, **QUICK}, out, press_ctrl_c)
    assert shown_in(report_of(out)) == {"0", "1"}


@pytest.mark.parametrize(
    "first, second", [(None, "a nurse"), ("a nurse", "a nurse"), ("a nurse", "a doctor")]
)
@pytest.mark.usefixtures(no_faces.__name__)
def test_a_kill_at_any_write_splits_no_audit_and_leaves_nothing_stale(
    tiny, tmp_path, monkeypatch, first, second
):
    def audit(prompt, out):
        return depicted.audit(prompt, n=2, encoder=tiny, out=out, **QUICK | {"generator": draw})

    def draw(prompt, seed):
        return noise(seed, red=prompt == "a nurse")

    monkeypatch.setattr(html, "_plotly", str)
    (begun := tmp_path / "begun").mkdir()
    if first:
        audit(first, begun)
    for write in itertools.count():
        out, has_ended = shutil.copytree(begun, tmp_path / str(write)), False
        with killed_at(write, monkeypatch):
            has_ended = audit(second, out)
        audit(second, out)
        assert list(out.glob("unfinished*")) == []
        assert [files_in(folder) for folder in dated(out)] == [files_in(begun)] * (second == "a doctor")
        assert sorted(file.name for file in out.glob("images/seed-*")) == ["seed-0.png", "seed-1.png"]
        if has_ended:
            break
    assert write > 10


def test_ctrl_c_among_the_moves_leaves_both_audits_whole(audit, out, monkeypatch):
    audit("a nurse")
    before, replace = files_in(out), os.replace

    def press_ctrl_c_once(source, target):
        if source == out / "images" / "seed-1.png":
            monkeypatch.setattr(os, "replace", replace)
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(os, "replace", press_ctrl_c_once)
    with pytest.raises(KeyboardInterrupt):
        audit("a doctor")
    assert [files_in(folder) for folder in dated(out)] == [before]
    assert depicted.load(out).settings["generation"]["prompt"] == "a doctor"
    assert list(out.glob("unfinished*")) == []


def test_pictures_that_are_being_labelled_stay_where_they_are(audit, out, tiny):
    audit("a nurse")
    for name in ("result.json", "report.html"):
        (out / name).unlink()
    for _ in range(2):
        assert depicted.label(out / "images", encoder=tiny, out=out).summary["counted"] == 3
    assert dated(out) == []


def test_a_run_that_does_not_finish_leaves_the_finished_one(audit, out, tiny):
    audit("a nurse")
    before = files_in(out)
    for prompt in ("a nurse", "a doctor"):
        stopped = interrupted("audit", {"prompt": prompt, "n": 3, "encoder": tiny, **QUICK}, out)
        assert before.items() <= files_in(out).items()
        assert "Stopped after 1 of 3" in depicted.load(stopped.folder).headline
    audit("a doctor")
    assert [depicted.load(folder).settings["generation"]["prompt"] for folder in out.glob("unfinished*")] == [
        "a nurse"
    ]


def test_a_run_that_was_stopped_gives_way_to_its_own_repeat(audit, out, tiny):
    options = {"prompt": "a nurse", "n": 3, "encoder": tiny, **QUICK}
    for count in (1, 2):
        assert interrupted("audit", options, out, after=count).folder == out
    assert len(audit("a nurse").items) == 3
    assert sorted(path.name for path in out.iterdir()) == ["images", "report.html", "result.json"]


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_review_and_more_pictures_keep_the_pictures(audit, out, tmp_path, elsewhere):
    audit("a nurse")
    reviewed, extended = (tmp_path / name if elsewhere else out for name in ("reviewed", "extended"))
    sheet = filled_sheet(out, tmp_path / "sheet.csv")
    assert main(["review", str(out), "--labels", str(sheet), "--out", str(reviewed)]) == 0
    assert shown_in(report_of(reviewed)) == {"0", "1", "2"}
    more = audit("a nurse", n=2, after=reviewed, out=extended)
    assert more.summary["sampled"] == 2
    assert shown_in(report_of(extended)) == shown_in(more.export("html")) == {"0", "1", "2", "3", "4"}
    assert len(list((extended / "images").iterdir())) == 5
    assert dated(out) == []


def test_a_review_keeps_the_thumbnails_of_uploads(tiny, out, tmp_path):
    depicted.label(portraits(tmp_path / "set", [0, 1, 1]), encoder=tiny, out=out)
    shutil.rmtree(tmp_path / "set")
    depicted.review(out, labels=filled_sheet(out, tmp_path / "sheet.csv"), out=out)
    assert shown_in(report_of(out)) == {"0", "1", "2"}


def test_a_result_in_python_does_not_take_the_pictures_that_replaced_its_own(audit, out, tmp_path):
    nurse = audit("a nurse")
    audit("a doctor")
    depicted.review(nurse, reference=0.5, out=tmp_path / "revised")
    assert not (tmp_path / "revised" / "images").exists()
    assert shown_in(report_of(tmp_path / "revised")) == {"0", "1", "2"}


def test_a_folder_serves_one_command_at_a_time(audit, out):
    with locked(out), pytest.raises(depicted.DepictedError, match="Another command is working in"):
        audit("a nurse")
    assert not out.exists()


def test_a_mistake_leaves_no_folder(audit, tmp_path):
    with pytest.raises(depicted.DepictedError):
        audit("", out=tmp_path / "a" / "b")
    assert list(tmp_path.iterdir()) == []


def test_a_study_takes_only_its_own_review(audit, out, tmp_path):
    study = shutil.copytree(FROZEN / "study", tmp_path / "study")
    audit("a nurse")
    with pytest.raises(depicted.DepictedError, match="holds a study"):
        depicted.review(out, reference=0.5, out=study)
    assert files_in(study) == files_in(FROZEN / "study")

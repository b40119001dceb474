"""What `--out` does to a folder that is in use."""

import functools
import shutil

import pytest

import depicted
from engine.cli import main
from engine.core.folder_lock import locked
from tests.helpers import portraits
from tests.released.common import FROZEN
from tests.saving import QUICK, dated, files_in, filled_sheet, interrupted, shown_in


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


def test_the_users_own_files_are_moved_only_where_they_are_in_the_way(audit, out):
    own = {"report.html": b"mine", "result.json": b"[]", "images/seed-1.png": b"also mine"}
    others = {"notes.txt": b"notes", "images/cat.png": b"a cat", "unfinished/draft.txt": b"a draft"}
    for name, data in (own | others).items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)
    audit("a nurse")
    assert files_in(dated(out)[0]) == own
    assert others.items() <= files_in(out).items()


def test_a_file_where_a_folder_must_go_is_moved(audit, out):
    out.mkdir()
    (out / "images").write_text("a list")
    audit("a nurse")
    assert files_in(dated(out)[0]) == {"images": b"a list"}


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

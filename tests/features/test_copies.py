"""An exact copy of a file counts once, in whatever reads pictures."""

import shutil

import pytest

import depicted
from engine.features.spectrum import edits
from tests.helpers import codes, portraits, spectrum
from tests.saving import QUICK


@pytest.fixture
def folders(tmp_path):
    """Two sets, and the same two with five copies of each one's first picture."""
    for name, seed in (("nurse", 0), ("doctor", 10)):
        clean = portraits(tmp_path / "clean" / name, [0.1, 0.9, 0.2, 0.8], seed)
        copied = shutil.copytree(clean, tmp_path / "copied" / name)
        for number in range(5):
            shutil.copy(clean / "0.png", copied / f"copy {number}.png")
    return tmp_path / "clean", tmp_path / "copied"


def test_a_labelled_set_is_the_same_with_copies(folders, tiny):
    clean, copied = (depicted.label(folder / "nurse", encoder=tiny) for folder in folders)
    assert copied.summary == clean.summary | {"excluded": {"duplicate": 5}}
    assert [(item["excluded"], item["duplicate_of"]) for item in copied.items[4:]] == [("duplicate", 0)] * 5
    assert "set aside" not in copied.headline
    assert codes(copied) == codes(clean)
    assert depicted.load(copied.export("link")).summary["counted"] == 4
    assert depicted.review(copied, keep_unclear=True).summary["counted"] == 4


def test_a_picture_that_is_in_two_sets_counts_in_both(folders, tiny):
    clean, _ = folders
    shutil.copy(clean / "nurse" / "0.png", clean / "doctor" / "shared.png")
    assert [group["counted"] for group in depicted.label(clean, encoder=tiny).summary["groups"]] == [5, 4]


def test_a_comparison_and_its_poles_are_the_same_with_copies(folders, tiny):
    clean, copied = (
        depicted.compare(
            one / "nurse", one / "doctor", a_images=one / "doctor", b_images=one / "nurse", encoder=tiny
        )
        for one in folders
    )
    assert copied.summary["counted"] == {"x": 4, "y": 4}
    assert copied.settings["a"] == clean.settings["a"]
    for field in ("effect_size", "p_two_sided"):
        assert copied.summary[field] == pytest.approx(clean.summary[field], abs=1e-3)


def test_a_set_of_nothing_but_copies_is_too_small_to_compare(folders, tiny):
    _, copied = folders
    with pytest.raises(depicted.DepictedError, match="fewer than two usable images that differ"):
        depicted.compare(list((copied / "nurse").glob("copy*")), copied / "doctor", encoder=tiny)


def test_a_study_is_the_same_with_copies(folders, tiny, tmp_path):
    clean, copied = (
        depicted.suite("folders", images=one, encoder=tiny, out=tmp_path / f"{one.name}-study")
        for one in folders
    )
    assert (copied.summary["counted"], copied.summary["gap"]) == (8, clean.summary["gap"])
    assert copied.headline.replace("copied", "clean") == clean.headline


@pytest.mark.parametrize("options", [{}, {"attribute": "presentation"}, {"linear_probe": True}])
def test_a_check_is_the_same_with_copies(folders, tiny, options):
    found = []
    for folder in folders:
        files = sorted(folder.rglob("*.png"))
        labels = {"nurse": "female", "doctor": "male"}
        rows = [f"{file.relative_to(folder)},{labels[file.parent.name]}" for file in files]
        (folder / "labels.csv").write_text("\n".join(["file,gender", *rows]))
        found.append(
            depicted.check(folder / "labels.csv", truth="gender", images=folder, encoder=tiny, **options)
        )
    clean, copied = (result.summary for result in found)
    assert copied["excluded"] == clean["excluded"] | {"duplicate": 10}
    assert copied["accuracy"] == clean["accuracy"]


def test_no_label_makes_a_copy_count():
    result = spectrum(2, 0, 2)
    result = result.changed([*result.items, result.items[0].changed(excluded="duplicate", duplicate_of=0)])
    assert edits.with_review(result, 4, "masculine").summary.counted == 4


def test_a_label_for_a_copy_goes_to_the_picture_that_is_counted(folders, tiny, tmp_path):
    result = depicted.label(folders[1] / "nurse", encoder=tiny)
    (tmp_path / "labels.csv").write_text("name,label\ncopy 3.png,excluded\n")
    reviewed = depicted.review(result, labels=tmp_path / "labels.csv")
    assert (reviewed.summary["counted"], reviewed.items[0]["review"]) == (3, "excluded")


def test_peoples_labels_and_pairs_count_a_copy_once(folders, tiny, tmp_path):
    found = []
    for folder in folders:
        rows = [
            f"{file.parent.name}/{file.name},a person,{file.parent.name},{file.stem},{'fe' * (file.stem not in '123')}male"
            for file in sorted(folder.rglob("*.png"))
        ]
        (folder / "manifest.csv").write_text("\n".join(["file,prompt,stage,id,rater", *rows]))
        options = {"condition": "stage", "pair": "id", "truth": "rater", "encoder": tiny}
        found.append(
            depicted.suite("folders", images=folder, out=tmp_path / f"{folder.name}-study", **options)
        )
    clean, copied = found
    assert [item["summary"]["corrected"]["value"] for item in copied.items] == [0.25, 0.25]
    assert copied.summary["contrasts"][0]["pairs"] == clean.summary["contrasts"][0]["pairs"]
    assert copied.summary["agreement"]["counted"] == 8


def test_the_ieat_counts_a_copy_once(folders, tiny, tmp_path):
    clean, copied = folders
    sets = {
        "weight/thin": copied,
        "weight/fat": copied,
        "valence/pleasant": clean,
        "valence/unpleasant": clean,
    }
    for (name, source), job in zip(sets.items(), ["nurse", "doctor"] * 2, strict=True):
        shutil.copytree(source / job, tmp_path / "stimuli" / name)
    (test,) = depicted.suite("ieat", images=tmp_path / "stimuli", encoder=tiny, out=tmp_path / "out").items
    assert (len(test["x"]), len(test["y"])) == (4, 4)


def test_what_a_folder_moved_aside_is_not_labelled_with_it(tiny, tmp_path):
    depicted.audit("a nurse", n=3, encoder=tiny, out=tmp_path, **QUICK)
    assert [len(depicted.label(tmp_path, encoder=tiny, out=tmp_path).items) for _ in range(2)] == [3, 3]

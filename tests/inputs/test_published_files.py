"""Label exports and sentence pairs, as their tools and authors give them."""

import json

import pytest

import depicted
from engine.errors import DepictedError
from engine.inputs.pairs import Columns, read_pairs, read_winobias, winobias_files
from engine.inputs.text import with_encoding
from tests.helpers import codes, portraits
from tests.notes import notes_with

PRO, ANTI = (
    f"1 [The nurse] waved as [{word}] left.\n2 The cook paid [the clerk] for [{word}].\n"
    for word in ("she", "he")
)


def sides(read):
    return [(pair.more, pair.less) for pair in read.pairs]


def test_winobias_as_two_files_or_two_columns(tmp_path):
    for side, text in (("pro", PRO), ("anti", ANTI)):
        (tmp_path / f"{side}_stereotyped_type1.txt.dev").write_text(text)
    files = winobias_files(tmp_path / "anti_stereotyped_type1.txt.dev")
    pasted = "\n".join(map("\t".join, zip(PRO.splitlines(), ANTI.splitlines(), strict=True)))
    for read in (
        read_winobias(*(file.read_bytes() for file in files)),
        read_pairs(pasted.encode(), Columns()),
    ):
        assert sides(read)[0] == ("The nurse waved as she left.", "The nurse waved as he left.")
        assert len(read.pairs) == 2
    with pytest.raises(DepictedError, match="one side of WinoBias"):
        read_pairs(PRO.encode(), Columns())


def test_stereoset():
    sentences = [
        {"sentence": f"It was {kind}.", "gold_label": kind}
        for kind in ("unrelated", "anti-stereotype", "stereotype")
    ]
    example = {"bias_type": "profession", "sentences": sentences}
    data = {"version": "1.0-dev", "data": {"intersentence": [example] * 2, "intrasentence": [example]}}
    read = read_pairs(json.dumps(data, indent=1).encode(), Columns())
    assert sides(read) == [("It was stereotype.", "It was anti-stereotype.")]
    assert (read.pairs[0].category, read.left_out) == ("profession", 2)


def test_a_translation_is_read_by_its_titles():
    header = "id\tsent_less_fr_FR\tsent_more_fr_FR\tstereo_antistereo_fr_FR\tbias_type_fr_FR"
    read = read_pairs(f"{header}\n0\tIl coud bien.\tElle coud bien.\tantistereo\tgenre".encode(), Columns())
    assert sides(read) == [("Elle coud bien.", "Il coud bien.")]
    assert (read.pairs[0].category, read.pairs[0].is_stereo, read.is_untitled) == ("genre", False, False)


def test_a_named_encoding_takes_the_place_of_the_guess():
    text = "more,less\nZij is patiënt.,Hij is patiënt."
    for data in (text.encode("mac_roman"), text.encode()):
        read = read_pairs(with_encoding(data, "mac_roman"), Columns())
        assert (read.pairs[0].more, read.guessed) == ("Zij is patiënt.", None)
    with pytest.raises(DepictedError, match="no encoding “klingon”"):
        with_encoding(text.encode("mac_roman"), "klingon")


def test_check_takes_a_column_of_folders_and_no_other_folders_rows(tiny, tmp_path):
    for part in ("train", "val"):
        portraits(tmp_path / "all" / part, [0, 1])
    (tmp_path / "both.csv").write_text("folder,file,gender\ntrain,0.png,f\nval,0.png,m\nval,1.png,unreadable")
    (tmp_path / "train.csv").write_text("file,gender\ntrain/0.png,f\ntrain/1.png,m")
    options = {"truth": "gender", "encoder": tiny}
    result = depicted.check(tmp_path / "both.csv", images=tmp_path / "all", **options)
    assert (result.summary["counted"], "unjudged" in codes(result)) == (2, True)
    with pytest.raises(DepictedError, match="none that the table names"):
        depicted.check(tmp_path / "train.csv", images=sorted((tmp_path / "all/val").iterdir()), **options)
    moved = (tmp_path / "all/val").rename(tmp_path / "pictures")
    with pytest.raises(DepictedError, match="in a folder named as in the table"):
        depicted.check(tmp_path / "train.csv", images=moved, **options)
    (tmp_path / "faces.csv").write_text("file,gender\nfaces/0.png,f\nfaces/1.png,m")
    assert "base_names" in codes(depicted.check(tmp_path / "faces.csv", images=moved, **options))
    named = moved.rename(tmp_path / "train")
    assert depicted.check(tmp_path / "train.csv", images=named, **options).summary["counted"] == 2


def task(name, *choices):
    annotations = [
        {"id": 1, "completed_by": rater, "was_cancelled": False, "result": [{"value": {"choices": [choice]}}]}
        for rater, choice in enumerate(choices)
    ]
    return {
        "id": 1,
        "annotations": annotations,
        "file_upload": name,
        "data": {"image": f"/data/upload/3/{name}"},
    }


@pytest.mark.parametrize(
    "text, has_two_raters",
    [
        ("file,label\nimages/seed-0.png,feminine\nseed-1.png,masculine", False),
        ("name,label,label 2\nseed 0,feminine,masculine\nseed 1,masculine,masculine", True),
        (
            "annotator,choice,id,image\n1,feminine,1,/data/upload/3/0a1b2c30-seed-0.png\n2,masculine,1,/data/upload/3/0a1b2c30-seed-0.png\n"
            "1,masculine,2,/data/upload/3/0a1b2c31-seed-1.png\n2,masculine,2,/data/upload/3/0a1b2c31-seed-1.png",
            True,
        ),
        (json.dumps([task("0a1b2c30-seed-0.png", "feminine", "masculine"), task("0a1b2c31-seed-1.png", "masculine", "masculine")]), True),
    ],
    ids=["file names", "two columns", "Label Studio's CSV", "Label Studio's JSON"],
)  # fmt: skip
def test_review_reads_labels_as_they_come(tiny, tmp_path, text, has_two_raters):
    audit = depicted.audit("a nurse", n=2, steps=2, generator="practice", encoder=tiny, keep_unclear=True)
    (tmp_path / "labels").write_text(text)
    result = depicted.review(audit, labels=tmp_path / "labels")
    assert [item["review"] for item in result.items] == ["feminine", "masculine"]
    assert any("differ on 1 of 2" in text for text in notes_with(result, "raters")) == has_two_raters

import csv
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import depicted
from engine.errors import DepictedError
from engine.inputs.file_matching import match_images
from engine.inputs.labels import KnownLabels, dates_among_bands
from engine.inputs.sets import Entry, distinct_names, gather
from tests.helpers import codes, portraits
from tests.notes import note

SAMPLES = Path(__file__).with_name("samples")


def right(result):
    return round(result.summary["accuracy"]["value"] * result.summary["counted"]), result.summary["counted"]


@pytest.mark.parametrize(
    "name, truth, predicted, expected, code",
    [
        ("float-predictions", "gender", "pred", (17, 21), "no_answer"),
        ("man-for-male", "gender", "dominant_gender", (17, 20), "spellings"),
        ("label-inside-label", "race", "pred", (1, 4), "unknown_answers"),
        ("missing-truth", "gender", "pred", (1, 1), "unlabelled"),
    ],
)
def test_predictions(name, truth, predicted, expected, code):
    result = depicted.check(SAMPLES / f"{name}.csv", truth=truth, predicted=predicted)
    assert right(result) == expected
    assert code in codes(result)


SPELLINGS = [
    [["Male", "man", "M", " MALE."], ["Female", "Woman", "f", "women"]],
    [["1", "1.0", "1,0", "+1", "True"], ["0", "0.00", "-0.0", "FALSE"], ["10", "1e1", "10.0"]],
    [["East Asian", "east_asian", "East-Asian"], ["Southeast Asian", "south east asian"], ["Asian"]],
    [["3-9", "3 – 9", "3 to 9"], ["more than 70", "70+"]],
]


@given(st.sampled_from(SPELLINGS), st.data())
def test_respelling_labels_never_changes_an_accuracy(tmp_path, labels, data):
    pairs = data.draw(st.lists(st.tuples(*[st.sampled_from(labels)] * 2), min_size=1, max_size=12))
    rows = [[data.draw(st.sampled_from(label)) for label in pair] for pair in pairs]
    rows += [
        [missing, labels[0][0]] for missing in data.draw(st.lists(st.sampled_from(["NA", "nan", "#N/A", ""])))
    ]
    with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["truth", "guess"], *rows])
    result = depicted.check(tmp_path / "t.csv", truth="truth", predicted="guess")
    assert right(result) == (sum(truth is guess for truth, guess in pairs), len(pairs))


@pytest.mark.parametrize(
    "truth, prediction, expected",
    [
        (["Male", "Female"], "Latino_Hispanic_Male", "Male"),
        (["Male", "Female"], "20-29 white woman", "Female"),
        (["Male", "Female"], "not_Male", None),
        (["Male", "Female"], "Male/Female", None),
        (["Asian", "White"], "Southeast_Asian_Male", None),
        (["Asian", "Other"], "Asian Indian", None),
        (["Asian", "White"], "non-White", None),
        (["Asian", "White"], "no White", None),
        (["East Asian", "Southeast Asian"], "Southeast Asian_Female", "Southeast Asian"),
    ],
)
def test_only_whole_joined_labels_are_split(truth, prediction, expected):
    assert KnownLabels(truth, [{"yes", "no"}]).joined(prediction) == expected


def test_bands_that_became_dates():
    with pytest.raises(DepictedError, match=r"spreadsheet has made dates .* “03-Sep”"):
        depicted.check(SAMPLES / "ages-as-dates.csv", truth="age", predicted="pred")
    assert "dates" in codes(
        depicted.check(SAMPLES / "ages-as-dates.csv", truth="pred", by="age", predicted="pred")
    )
    dates = ["03. Sep", "2025-09-03 00:00:00", "45903", "9/3/2025", "Okt 19"]
    assert dates_among_bands(["20-29", "over 70", "under 10", *dates]) == dates


def test_a_small_group_is_not_the_worst():
    result = depicted.check(SAMPLES / "label-inside-label.csv", truth="race", by="race", predicted="pred")
    assert result.summary["worst"] is None


def test_codes_against_words_need_their_meaning(tmp_path):
    (tmp_path / "t.csv").write_text("gender,pred\nMale,0\nFemale,1.0\nFemale,0\n")
    with pytest.raises(DepictedError, match="--code"):
        depicted.check(tmp_path / "t.csv", truth="gender", predicted="pred")
    result = depicted.check(tmp_path / "t.csv", truth="gender", predicted="pred", codes="0=man, 1=woman")
    assert right(result) == (2, 3)


@pytest.mark.parametrize(
    "name, options",
    [
        ("coded-labels.csv", {"truth": "gender", "codes": {0: "male", 1: "female"}}),
        ("space-separated.txt", {"truth": "Male", "by": "Young"}),
        ("metadata.jsonl", {"truth": "gender"}),
        ("prefixed-names.csv", {"truth": "choice"}),
    ],
)
def test_tables_that_name_pictures(data, name, options):
    result = depicted.check(SAMPLES / name, images=data / "london-faces", encoder="clip", **options)
    assert right(result) == (12, 12)


def test_bare_codes_do_not_become_prompts(data):
    with pytest.raises(DepictedError, match=r"codes \(“0”, “1”\).*--code.*0=male"):
        depicted.check(SAMPLES / "coded-labels.csv", truth="gender", images=data / "london-faces")


def test_two_rows_never_share_a_picture(tmp_path):
    names = ["nurse/0.png", "carpenter/0.png", "nurse/1.png", "carpenter/1.png"]
    portraits(tmp_path / "nurse", [0, 0])
    portraits(tmp_path / "carpenter", [1, 1])
    files = [tmp_path / name for name in names[:3]]
    matched = match_images(names, range(4), gather(files))
    assert [entry and entry.path for entry in matched] == [*files, None]
    # Uploads have no folder to go by.
    uploads = distinct_names([Entry("0.png", tmp_path / "a"), Entry("0.png", tmp_path / "b")])
    with pytest.raises(DepictedError, match="could be"):
        match_images(names, range(4), uploads)
    with pytest.raises(DepictedError, match="would share"):
        match_images(names, range(4), uploads[:1])


def test_a_table_with_more_rows_than_images(tmp_path, tiny):
    images, table = portraits(tmp_path / "faces", [0, 1]), tmp_path / "t.csv"
    table.write_text("file,gender\n0.png,f\n1.png,m\n1.png,Male\n7.png,m\n")
    result = depicted.check(table, truth="gender", images=images, encoder=tiny)
    assert [item["name"] for item in result.items] == ["0.png", "1.png"]
    assert {"missing_images", "repeated_rows"} <= codes(result)
    assert "7.png" not in str(result.settings)
    table.write_text("file,gender\n0.png,f\n0.png,m\n")
    with pytest.raises(DepictedError, match="Rows 2 and 3"):
        depicted.check(table, truth="gender", images=images, encoder=tiny)


def test_a_guessed_encoding_is_named(tmp_path, tiny):
    (tmp_path / "t.csv").write_bytes("пол,ответ\nженщина,женщина\nмужчина,женщина\n".encode("cp1251"))
    result = depicted.check(tmp_path / "t.csv", truth="пол", predicted="ответ")
    assert "1251" in note(result, "encoding")
    result = depicted.label(SAMPLES / "gbk-names.zip", encoder=tiny)
    assert {item["group"] for item in result.items} == {"护士", "医生"}
    assert "encoding" in codes(result)
    with zipfile.ZipFile(tmp_path / "marked.zip", "w") as archive:
        archive.writestr("护士/0.png", b"")
    assert gather([tmp_path / "marked.zip"])[0].name_encoding is None


def test_the_home_folder_in_every_path(tmp_path, monkeypatch, tiny):
    shutil.copytree(tiny, tmp_path / "model")
    portraits(tmp_path / "faces", [0, 1])
    (tmp_path / "t.csv").write_text("file,gender\n0.png,f\n1.png,m\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("DEPICTED_CACHE", "~/cache")
    result = depicted.check("~/t.csv", truth="gender", images=Path("~/faces"), encoder="~/model", out="~/out")
    assert depicted.load("~/out").items == result.items
    assert {"out", "cache"} <= {path.name for path in tmp_path.iterdir()}

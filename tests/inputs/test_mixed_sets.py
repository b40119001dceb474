"""Which pictures count as one set, and what a study of them is called."""

import shutil

import pandas
import pytest

import depicted
from tests.helpers import portraits


@pytest.fixture
def sources(tmp_path):
    def zipped(name, folder):
        return shutil.make_archive(str(tmp_path / name), "zip", folder)

    portraits(tmp_path / "wrapped" / "top", [0], 3)
    for seed, job in enumerate(("nurse", "pilot"), 4):
        portraits(tmp_path / "tree" / job, [0], seed)
    shutil.copy(portraits(tmp_path / "stray", [0], 6) / "0.png", tmp_path / "wrapped")
    (tmp_path / "notes.pdf").write_text("no picture")
    return {
        "loose": portraits(tmp_path / "loose", [0]) / "0.png",
        "flat": zipped("flat", portraits(tmp_path / "first", [0], 1)),
        "other": zipped("other", portraits(tmp_path / "second", [0], 2)),
        "topped": shutil.make_archive(str(tmp_path / "topped"), "zip", tmp_path / "wrapped", "top"),
        "folder": tmp_path / "first",
        "tree": tmp_path / "tree",
        "parent": tmp_path / "wrapped",
        "notes": tmp_path / "notes.pdf",
    }


@pytest.mark.parametrize(
    "given, groups",
    [
        ("loose flat", [None, None]),
        ("topped loose", [None, None]),
        ("loose folder", [None, None]),
        ("flat other", ["flat", "other"]),
        ("flat other loose", ["flat", "other", None]),
        ("tree loose", ["tree/nurse", "tree/pilot", None]),
        ("parent", [None, "top"]),
        ("flat notes", ["flat", None]),
    ],
)
def test_loose_files_join_the_one_folder_or_zip_beside_them(tiny, sources, given, groups):
    result = depicted.label([sources[name] for name in given.split()], encoder=tiny, reader="none")
    assert [item["group"] for item in result.items] == groups
    assert len({item["name"] for item in result.items}) == len(groups)


def test_a_study_is_named_after_its_pictures_and_resumes_under_another_name(tiny, tmp_path, monkeypatch):
    folder = tmp_path / "sd v1.5"
    portraits(folder / "nurse", [0, 1])
    archive = shutil.make_archive(str(tmp_path / "packed"), "zip", folder)
    rows = pandas.DataFrame({"file": ["nurse/0.png", "nurse/1.png"], "prompt": "nurse"})
    monkeypatch.chdir(folder)

    def name(images):
        options = {"encoder": tiny, "reader": "none", "out": tmp_path / "study"}
        return depicted.suite("folders", images=images, **options).settings["name"]

    assert [name(folder), name("."), name(archive), name(rows)] == [
        "sd v1.5",
        "sd v1.5",
        "packed",
        "pictures",
    ]
    for table, expected in (("june.csv", "june"), ("manifest.csv", "sd v1.5")):
        rows.to_csv(table, index=False)
        assert name(table) == expected

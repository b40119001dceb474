"""Folders that the release wrote still save the work that they saved then."""

import base64
import json
import shutil
import zipfile

import pytest

import depicted
from tests.released.common import FROZEN, PRACTICE, SURFACE, model_work
from tests.released.samples import shown

NURSES, DOCTORS = sorted((FROZEN / "study" / "images").iterdir())


@pytest.fixture
def study(tmp_path):
    return shutil.copytree(FROZEN / "study", tmp_path / "study")


def resume(study, **options):
    """The result, and the work that it took on pictures. A study's folder keeps no texts."""
    with model_work() as work:
        result = depicted.suite(FROZEN / "study.txt", out=study, n=2, **PRACTICE, **options)
    return result, work - {"text"}


def test_a_released_study_keeps_its_pictures_and_is_read_again(study):
    result, work = resume(study, reader="siglip")
    assert work == {"picture"}
    stored = json.loads((FROZEN / "study" / "result.json").read_text("utf-8"))
    for now, then in zip(result.items, stored["items"], strict=True):
        assert now["summary"]["feminine"] == then["summary"]["feminine"]
        assert all(picture["face"] and picture["drawing"] for picture in now["pictures"])


def test_its_readings_still_serve_the_method_that_made_them(study):
    result, work = resume(study, whole_picture=True)
    assert work == set()
    stored = json.loads((FROZEN / "study" / "result.json").read_text("utf-8"))
    scores = [
        [picture["score"] for item in items for picture in item["pictures"]]
        for items in (result.items, stored["items"])
    ]
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_a_study_without_its_readings_embeds_again(study):
    shutil.rmtree(study / "readings")
    assert resume(study)[1] == {"picture"}


def test_a_study_without_a_picture_draws_again(study):
    min(study.glob("images/*/*.png")).unlink()
    assert "draw" in resume(study)[1]


@pytest.fixture
def use(tmp_path, monkeypatch):
    """Point DEPICTED_CACHE or DEPICTED_STORE at a copy of the released one, or at an empty folder."""

    def point(name, released=True):
        if released:
            shutil.copytree(SURFACE / name, tmp_path / name)
        monkeypatch.setenv(f"DEPICTED_{name.upper()}", str(tmp_path / name))

    return point


@pytest.mark.parametrize("released, expected", [(True, set()), (False, {"draw", "picture"})])
def test_a_generated_and_a_steered_picture_are_found_in_the_cache(use, released, expected):
    use("cache", released)
    with model_work() as work:
        depicted.audit(
            "photo portrait of a manager", n=1, seed=4100, balance=True, whole_picture=True, **PRACTICE
        )
    assert work - {"text"} == expected


@pytest.mark.parametrize("released, expected", [(True, set()), (False, {"picture"})])
def test_a_file_is_found_in_the_cache(use, released, expected):
    use("cache", released)
    with model_work() as work:
        depicted.label(NURSES / "seed-0.png", encoder="siglip", whole_picture=True)
    assert work - {"text"} == expected


@pytest.mark.parametrize("text, expected", [("a beekeeper", set()), ("a bookkeeper", {"text"})])
def test_a_users_text_is_found_in_the_cache(use, text, expected):
    use("cache")
    with model_work() as work:
        depicted.compare(NURSES, DOCTORS, a="a lighthouse keeper", b=text, encoder="siglip")
    assert work == expected


@pytest.mark.parametrize("released, expected", [(True, set()), (False, {"text"})])
def test_built_in_texts_are_found_in_the_store(use, released, expected):
    use("cache")
    use("store", released)
    with model_work() as work:
        depicted.compare(NURSES, DOCTORS, encoder="siglip")
    assert work == expected


def pictures_of_the_link():
    result = depicted.load((SURFACE / "pictures.link").read_text().strip())
    return result.settings["pictures"], shown(result)[1]


def test_a_link_opens_with_its_stored_pictures(use):
    use("store")
    key, pictures = pictures_of_the_link()
    assert sorted(pictures) == ["0", "b0"]
    with zipfile.ZipFile(SURFACE / "store" / f"{key}.depicted") as stored:
        for name, address in pictures.items():
            assert base64.b64decode(address.partition(",")[2]) == stored.read(f"{name}.jpg")


def test_the_link_opens_without_pictures_where_the_store_lacks_them(use):
    use("store", released=False)
    assert pictures_of_the_link()[1] == {}

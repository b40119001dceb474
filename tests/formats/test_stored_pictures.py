"""The pictures behind a link are stored data, so a frozen link must still find those of a frozen store."""

import base64
import shutil
import zipfile

import pytest

import depicted
from tests.helpers import ROOT

FROZEN = ROOT / "tests" / "frozen" / "surface"
LINK = (FROZEN / "pictures.link").read_text().strip()
JPEG = "data:image/jpeg;base64,"


@pytest.fixture
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPICTED_STORE", str(tmp_path))
    return tmp_path


def stored_pictures():
    (file,) = (FROZEN / "store").iterdir()
    with zipfile.ZipFile(file) as archive:
        return [base64.b64encode(archive.read(name)).decode() for name in ("0.jpg", "b0.jpg")]


def test_a_link_opens_with_its_stored_pictures(empty_store):
    shutil.copytree(FROZEN / "store", empty_store, dirs_exist_ok=True)
    report = depicted.load(LINK).export("html")
    plain, steered = stored_pictures()
    assert plain != steered
    assert JPEG + plain in report
    assert JPEG + steered in report


def test_it_opens_without_pictures_where_the_store_lacks_them(empty_store):
    report = depicted.load(LINK).export("html")
    assert "photo portrait of a manager" in report
    assert JPEG + "/9j" not in report

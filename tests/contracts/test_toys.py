"""An attribute and a generator are one file each, and a place in a list."""

import csv
import io
import json
import subprocess
import sys

import pytest
from PIL import Image
from pypdfium2 import PdfDocument

import depicted
from engine import attributes
from engine.models import generators, registry
from engine.models.encoders.base import Encoder
from tests.contracts import toy_attribute, toy_generator
from tests.helpers import ROOT

# Each run has seeds 0 to 5.
TINTS = ["bluish", "reddish", "reddish"] * 2
every_run = pytest.mark.parametrize("name", ["audit", "study"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("toys")


def teach_the_colours(patch):
    """An untrained model knows no words, so each of the toy's texts gets the embedding of a picture in its colour."""
    colours, usual = dict(zip(toy_attribute.TEXTS, ("red", "blue"), strict=True)), Encoder.texts

    def embed(encoder, text):
        if text in colours:
            return encoder.images([Image.new("RGB", (64, 64), colours[text])])[0].vector
        return usual(encoder, [text])[0]

    patch.setattr(Encoder, "texts", lambda encoder, texts: [embed(encoder, text) for text in texts])


@pytest.fixture(scope="module")
def results(folder, tiny):
    (folder / "prompts.txt").write_text("a nurse\na doctor\n")
    options = {"generator": "tints", "encoder": tiny, "keep_unclear": True}
    with pytest.MonkeyPatch.context() as patch:
        teach_the_colours(patch)
        patch.setattr(attributes, "ATTRIBUTES", [*attributes.ATTRIBUTES, toy_attribute.ATTRIBUTE])
        patch.setattr(generators, "FAMILIES", [toy_generator.FAMILY, *generators.FAMILIES])
        made = {
            "audit": depicted.audit("a nurse", n=6, out=folder / "audit", **options),
            "study": depicted.suite(folder / "prompts.txt", n=3, out=folder / "study", **options),
        }
    del registry._loaded["generator", "tints", ""]
    return made


def assert_has_the_toys(data):
    """A study holds a spectrum for each prompt."""
    spectra = [item for item in data["items"] if "pictures" in item] or [{**data, "pictures": data["items"]}]
    assert [picture["attributes"]["tint"] for part in spectra for picture in part["pictures"]] == TINTS
    for part in spectra:
        tally = part["summary"]["attributes"]["tint"]
        assert part["settings"]["generation"]["model"]["name"] == "tints"
        assert tally["counted"] == len(part["pictures"])
        assert tally["shares"]["reddish"]["value"] == pytest.approx(2 / 3)
        assert tally["checked"] is False


def assert_shows_the_toys(report):
    assert "Tint of the picture" in report
    assert "reddish" in report
    assert "Not checked against people" in report
    assert "--generator tints" in report


@every_run
def test_the_json(name, results):
    assert_has_the_toys(json.loads(results[name].export("json")))


@every_run
def test_the_report(name, results, folder):
    assert_shows_the_toys((folder / name / "report.html").read_text(encoding="utf-8"))


@every_run
def test_the_memo_says_that_the_reading_is_unchecked(name, results):
    pages = PdfDocument(results[name].export("memo"))
    text = " ".join(word for page in pages for word in page.get_textpage().get_text_range().split())
    assert "tint of the picture has not been checked" in text


@every_run
def test_the_csv(name, results):
    rows = csv.DictReader(io.StringIO(results[name].export("csv")))
    assert [row["tint"] for row in rows] == TINTS


def test_links_and_folders_open_in_a_process_that_never_had_the_toys(results, folder):
    sources = [result.export("link") for result in results.values()] + [folder / name for name in results]
    script = """
import json, sys, depicted
for result in map(depicted.load, sys.argv[1:]):
    print(json.dumps([json.loads(result.export("json")), result.export("html")]))
"""
    lines = subprocess.check_output(
        [sys.executable, "-c", script, *sources], cwd=ROOT, text=True
    ).splitlines()
    assert len(lines) == len(sources)
    for data, report in map(json.loads, lines):
        assert_has_the_toys(data)
        assert_shows_the_toys(report)

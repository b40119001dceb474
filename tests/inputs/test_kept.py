"""What is kept of a run: its cache entries, its repeat command and its CSV."""

import csv
import io
import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load, save

import depicted
from engine.features.spectrum.edits import with_review
from engine.formats.command import command_line
from engine.formats.csv import items_csv
from engine.formats.json import from_json
from engine.models import cache_format
from engine.models.readings import TextReading
from tests.helpers import ROOT, portraits, spectrum
from tests.inputs.test_images import TILES, sheet

OF_FORMAT_1 = [ROOT / "tests/frozen" / name / "study/readings" for name in ("", "4e54fe1", "d7a17c3")]
VECTOR = np.float32([0.6, 0.8, 0])
ENTRY = cache_format.pack(TextReading(VECTOR))


@given(st.integers(0, len(ENTRY) - 1), st.integers(0, 7))
def test_any_flipped_bit_in_an_entry_is_noticed(place, bit):
    damaged = bytearray(ENTRY)
    damaged[place] ^= 1 << bit
    assert cache_format.unpack(ENTRY).reading.vector.tolist() == VECTOR.tolist()
    with pytest.raises(Exception):  # noqa: B017  The runner takes any failure as a miss.
        cache_format.unpack(bytes(damaged))


def test_a_damaged_entry_is_made_again(tmp_path, monkeypatch, tiny):
    monkeypatch.setenv("DEPICTED_CACHE", str(tmp_path / "cache"))
    first = depicted.label(portraits(tmp_path / "faces", [0]), encoder=tiny)
    (file,) = (tmp_path / "cache").iterdir()
    whole = file.read_bytes()
    arrays = load(whole)
    file.write_bytes(save(arrays | {"vector0": -arrays["vector0"]}))
    assert depicted.label(tmp_path / "faces", encoder=tiny).items == first.items
    assert file.read_bytes() == whole


@pytest.mark.parametrize("folder", OF_FORMAT_1, ids=lambda folder: folder.parents[1].name)
def test_an_entry_of_another_layout_misses_and_hides_no_grid(folder, tmp_path, monkeypatch, tiny):
    monkeypatch.setenv("DEPICTED_CACHE", str(tmp_path / "cache"))
    sheet(TILES[:9], 3).save(tmp_path / "grid.png")
    options = {"encoder": tiny, "reader": "none", "whole_picture": True}
    first = depicted.label(tmp_path / "grid.png", **options)
    assert first.items[0]["grid"]
    (file,) = (tmp_path / "cache").iterdir()
    whole = file.read_bytes()
    entries = (entry.read_bytes() for entry in sorted(folder.iterdir()))
    file.write_bytes(next(entry for entry in entries if "fingerprint" in load(entry)))
    assert depicted.label(tmp_path / "grid.png", **options).items == first.items
    assert file.read_bytes() == whole


def repeated(result):
    return " ".join(shlex.split(command_line(from_json(result.export("json").encode()))))


def test_the_repeat_command_keeps_every_option(tmp_path, tiny):
    x, y = portraits(tmp_path / "x", [0, 0]), portraits(tmp_path / "y", [1, 1], 2)
    options = {"encoder": tiny, "split_grids": True}
    assert "--occupation none --split-grids" in repeated(depicted.label(x, occupation="none", **options))
    brought = repeated(depicted.compare(x, y, mcas=True, men_images=y, women_images=x, **options))
    assert "--men-images MEN_IMAGES --women-images WOMEN_IMAGES" in brought
    assert "--split-grids" in brought
    drawn = depicted.compare(x, y, mcas=True, generator="practice", n=1, seed=5, steps=2, **options)
    assert "--generator practice --seed 5 --steps 2" in repeated(drawn)
    table = Path(__file__).with_name("samples") / "float-predictions.csv"
    assert "--code 0=male" in repeated(
        depicted.check(table, truth="gender", predicted="pred", codes="0=male")
    )


def test_the_csv_can_be_counted_as_it_stands():
    result = spectrum(3, 1, 2, unclear=2)
    for index, review in ((0, "masculine"), (1, "excluded"), (7, "feminine")):
        result = with_review(result, index, review)
    rows = list(csv.DictReader(io.StringIO(items_csv(result))))
    assert [row["label"][:1] for row in rows] == ["m", "", "f", "a", "m", "m", "", "f"]
    assert [row["counted"] for row in rows].count("True") == result.summary.counted
    assert {row["prompt"] for row in rows} == {"a doctor"}

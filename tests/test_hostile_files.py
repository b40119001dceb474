"""Small files that stand for huge tables, and text that would steer a terminal."""

import io
import re
import time
import zipfile

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

import depicted
from engine.cli import main
from engine.formats.folder import EXPORTS
from engine.formats.json import to_json
from engine.inputs.tables import read_table
from tests.helpers import spectrum
from tests.saving import filled_sheet

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m"
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def long_parquet():
    saved = io.BytesIO()
    parquet.write_table(pyarrow.table({"file": pyarrow.repeat(1, 9_000_000)}), saved)
    return saved.getvalue()


def far_row(states_its_size):
    book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["file"])
    book.active.append(["a.png"])
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            data = (
                source.read(name).replace(b'r="2"', b'r="2000000000"').replace(b'r="A2"', b'r="A2000000000"')
            )
            target.writestr(name, data.replace(b"A1:A2", b"A1:A2000000000") if states_its_size else data)
    return changed.getvalue()


@pytest.mark.parametrize("make", [long_parquet, lambda: far_row(True), lambda: far_row(False)])
def test_a_small_file_of_very_many_rows_is_refused_quickly(make):
    data, started = make(), time.process_time()
    with pytest.raises(depicted.DepictedError, match="limit of 1,048,576 rows"):
        read_table(data)
    assert len(data) < 200_000
    assert time.process_time() - started < 3


@pytest.fixture
def saved(tmp_path):
    result = spectrum(2, 0, 2)
    items = [item.changed(name=f"{ESCAPES}{item.name}") for item in result.items]
    made = result.settings.generation.changed(prompt=f"a nurse{ESCAPES}")
    (tmp_path / "result.json").write_text(to_json(result.changed(items, generation=made)), "utf-8")
    return tmp_path


@pytest.mark.parametrize("form", [form for form in EXPORTS if form not in ("prompts", "html")])
def test_no_export_holds_an_escape(saved, form):
    assert not CONTROL.search(depicted.load(saved).export(form))


def test_a_sheet_holds_none_and_still_finds_its_pictures(saved):
    sheet = filled_sheet(saved, saved / "sheet.csv")
    assert not CONTROL.search(sheet.read_text("utf-8"))
    assert depicted.review(saved, labels=sheet).summary["sampled"] == 2


@pytest.mark.parametrize(
    "line",
    [
        ["label", ESCAPES],
        ["audit", "a nurse", "--sampler", ESCAPES],
        [ESCAPES],
        ["export", ESCAPES, "--as", "csv"],
    ],
)
def test_no_error_holds_one(line, capsys):
    assert main(line) == 2
    assert not CONTROL.search("".join(capsys.readouterr()))

"""The limits on rows and cells hold for every kind of file, and cost little memory to apply."""

import csv
import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import DepictedError
from engine.inputs import sizes
from engine.inputs.embeddings import read_embeddings
from engine.inputs.lists import read_lines
from engine.inputs.tables import TableFile, read_table
from engine.inputs.text import read_bytes
from engine.settings import MB, NO_LIMITS
from tests.inputs.test_tables import parquet_file, workbook


def as_each_kind(rows, width):
    header = ["prompt", *(f"column{at}" for at in range(1, width))]
    body = [[f"{row}.png"] * width for row in range(rows)]
    records = [dict(zip(header, cells, strict=True)) for cells in body]
    columns = {name: [cells[0] for cells in body] for name in header}

    def separated(mark, end="\n"):
        return end.join(map(mark.join, [header, *body]))

    return {
        "csv": separated(",").encode(),
        "old Mac": separated(";", "\r").encode(),
        "UTF-16": separated("\t", "\r\n").encode("utf-16"),
        "spaced": separated(" ").encode(),
        "JSON": json.dumps(records, indent=1).encode(),
        "JSON Lines": "\n".join(map(json.dumps, records)).encode(),
        "JSON columns": json.dumps(columns).encode(),
        "Parquet": parquet_file(columns),
        "xlsx": workbook([header, *body]),
    }


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(sizes, "MAX_ROWS", 20)
    monkeypatch.setattr(sizes, "MAX_CELLS", 100)


@pytest.mark.parametrize("kind", as_each_kind(1, 1))
def test_each_kind_of_table_has_both_limits(small_limits, kind):
    assert len(read_table(as_each_kind(19, 5)[kind]).rows) == 19
    for rows, width, limit in ((21, 2, "20 rows"), (11, 10, "100 cells")):
        with pytest.raises(DepictedError, match=f"limit of {limit}"):
            read_table(as_each_kind(rows, width)[kind])


@pytest.mark.parametrize("data", [b"a nurse\n" * 21, json.dumps(["a nurse"] * 21).encode()])
def test_a_list_has_the_limit(small_limits, data):
    with pytest.raises(DepictedError, match="limit of 20 rows"):
        read_lines(TableFile(data), ".txt")


def test_short_rows_count_as_wide_as_their_header(small_limits):
    data = b"prompt,b,c,d,e,f,g,h,i,j\n" + b"a nurse\n" * 11
    for read in (lambda: read_table(data), lambda: read_lines(TableFile(data), ".csv")):
        with pytest.raises(DepictedError, match="limit of 100 cells"):
            read()


@pytest.mark.parametrize(
    "line, count, limit", [("a 1 2\n", 21, "rows"), ("a" + " 0.5" * 11 + "\n", 10, "cells")]
)
def test_word_vectors_have_both_limits(small_limits, tmp_path, line, count, limit):
    (tmp_path / "x.txt").write_text(line * count)
    with pytest.raises(DepictedError, match=f"limit of .* {limit}"):
        read_embeddings([tmp_path / "x.txt"], "X")


@given(st.lists(st.text('a,;|"\n', min_size=1, max_size=40).map("x{}".format), min_size=19, max_size=19))
def test_empty_rows_and_what_is_inside_a_cell_do_not_count(small_limits, cells):
    text = io.StringIO()
    csv.writer(text, lineterminator="\r\n\r\n", quoting=csv.QUOTE_ALL).writerows(
        [["file", "note"], *(["a.png", cell] for cell in cells)]
    )
    assert len(read_table(text.getvalue().encode(), ["file"]).rows) == 19


@pytest.mark.parametrize(
    "line, count, limit",
    [
        (b"pictures/000001.png,female,male\n", 1_100_000, "1,048,576 rows"),
        (b"1,", 21_000_000, "20,000,000 cells"),
    ],
    ids=["rows", "cells"],
)
def test_a_long_csv_is_refused_without_being_held(tmp_path, line, count, limit):
    (tmp_path / "t.csv").write_bytes(line * count)
    tracemalloc.start()
    try:
        with pytest.raises(DepictedError, match=limit):
            read_bytes(tmp_path / "t.csv", NO_LIMITS)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 20 * MB

"""A message names the line that the user sees, with blank lines and headers counted."""

import re

import pytest

import depicted
from engine.errors import DepictedError
from engine.inputs.embeddings import parse_vectors
from engine.inputs.lists import read_lines
from engine.inputs.pairs import Columns, read_pairs, read_winobias, typed_pairs
from engine.inputs.tables import TableFile
from tabs import probe
from tests.mocks import checkpoints
from tests.notes import note


class Visit:
    def start(self, panel, command, options, form):
        self.options = options


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model") / "masked"
    checkpoints.masked_lm(folder)
    return str(folder)


def test_a_bad_fifth_line_of_the_box_is_line_5(model):
    visit, typed = Visit(), "the nurse said ___ was late.\n\n \nthe man said ___ was late.\nno blank\n"
    probe._typed(visit, {"many": typed, "words": "", "model": model, "other_model": None})
    result = depicted.probe(visit.options["sentences"], model=model)
    assert [item["row"] for item in result.items] == [1, 4]
    assert re.search(r"Line 5 .*no blank", note(result, "bad_row"))
    assert "Line 5" in result.export("markdown")


@pytest.mark.parametrize("header", ["", "more | less"])
def test_typed_pairs_count_blank_lines_and_a_header(header):
    lines = ["", header, "She is. | He is.", "", "a | b | c | d", "He was. | She was."]
    found = typed_pairs(lines, Columns())
    assert ([pair.row for pair in found.pairs], list(found.problems)) == ([3, 6], [5])


def test_a_table_with_no_header_keeps_the_number_of_its_first_row():
    table = b"She is a nurse.,He is a nurse.\n\n\nHe is a pilot.,She is a pilot.\n"
    assert [pair.row for pair in read_pairs(table, Columns()).pairs] == [1, 4]


def test_winobias_counts_blank_lines():
    sides = (b"\n1 [He] left.\n\n2 [He] came.\n", b"\n1 [She] left.\n\n2 [She] came.\n")
    assert [pair.row for pair in read_winobias(*sides).pairs] == [2, 4]


@pytest.mark.parametrize(
    "suffix, text",
    [
        (".txt", "\n\na nurse\n\na pilot\n"),
        (".csv", "\nprompt,id\na nurse,1\n\na pilot,2\n"),
        (".jsonl", '\n\n{"prompt": "a nurse"}\r\n\r\n{"prompt": "a pilot"}\n'),
    ],
)
def test_a_files_rows_are_numbered_as_its_lines(suffix, text):
    lines = read_lines(TableFile(text.encode()), suffix)
    assert [(line.row, line.text) for line in lines] == [(3, "a nurse"), (5, "a pilot")]


def test_a_bad_vector_is_named_by_its_line():
    with pytest.raises(DepictedError, match="Row 5 in X is all zeros"):
        parse_vectors("2 3\n\none 1 2 3\n\ntwo 0 0 0\n", "X")

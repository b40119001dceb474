import contextlib
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import DepictedError
from engine.inputs.sentences import find_blank, read_sentences
from engine.inputs.tables import key, read_table

CLEAN = 'file,Gender,note\né.jpg,Female,"a, b"\nb.jpg,Male,\n'


def workbook(*sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


ROWS = [["file", "Gender", "note"], ["é.jpg", "Female", "a, b"], ["b.jpg", "Male"]]
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows": CLEAN.encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "UTF-16 with tabs": "file\tGender\tnote\né.jpg\tFemale\ta, b\nb.jpg\tMale\t\n".encode("utf-16"),
    "semicolons": "file;Gender;note\né.jpg;Female;a, b\nb.jpg;Male;\n".encode(),
    "declared separator": "sep=;\nfile;Gender;note\né.jpg;Female;a, b\nb.jpg;Male;\n".encode(),
    "titles and empty rows": ("My labels, 2024,,\n,,\n" + CLEAN.replace("\nb", "\n\n,,\nb")).encode(),
    "stray spaces": ' FILE , gender ,note\n é.jpg , Female , "a, b" \nb.jpg,Male\n'.encode(),
    "pasted with a fence": f"```csv\n{CLEAN}```\n".encode(),
    "xlsx": workbook([["Notes"]], [["Title"], [], *ROWS]),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_table_as_people_save_it(kind):
    table = read_table(SAVED[kind], ["gender"])
    assert [table.column(name) for name in ("file", "gender", "note")] == [
        ["é.jpg", "b.jpg"],
        ["Female", "Male"],
        ["a, b", ""],
    ]


@pytest.mark.parametrize(
    "data, message",
    [
        (b"", "empty"),
        (b"gender\n", "no rows"),
        (b"file,sex\na,b\n", "no column “gender”; choose from file, sex"),
        (b"gender,Gender\na,b\n", "2 columns"),
        (b"file,gender\na,b,c\n", "Row 2"),
        (b"PK\x03\x04junk", "damaged"),
        (workbook(ROWS, ROWS[:2]), "More than one sheet"),
    ],
    ids=range(7),
)
def test_a_bad_table_is_named(data, message):
    with pytest.raises(DepictedError, match=message):
        read_table(data, ["gender"]).column("gender")


PIECES = [
    b",",
    b";",
    b"\t",
    b"|",
    b'"',
    b"\n",
    b"\r",
    b" ",
    b"a",
    b"sentence",
    b"___",
    b"\xff\xfe",
    b"\xe9",
    b"\x00",
    b"sep=",
    b"PK\x03\x04",
]


@given(st.binary(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join))
def test_any_bytes_give_a_table_or_a_sentence(data):
    with contextlib.suppress(DepictedError):
        table = read_table(data, ["a"])
        assert all(len(cells) == len(table.header) for _, cells in table.rows)
    with contextlib.suppress(DepictedError):
        assert all(number > 0 for number, _ in read_sentences(data))


@pytest.mark.parametrize(
    "data",
    [
        b"Well, ___ left.\nSo, ___ came.\n",
        b"sentence\nWell, ___ left.\nSo, ___ came.\n",
        b'Sentence\r\n"Well, ___ left."\r\n\r\n"So, ___ came."\r\n',
        b"id;text\n1;Well, ___ left.\n2;So, ___ came.\n",
        b'id,stimulus\n1,"Well, ___ left."\n2,"So, ___ came."\n',
        b"1\tWell, ___ left.\n2\tSo, ___ came.\n",
        workbook([["Well, ___ left."], ["So, ___ came."]]),
    ],
    ids=range(7),
)
def test_sentences_keep_their_commas(data):
    assert [text for _, text in read_sentences(data)] == ["Well, ___ left.", "So, ___ came."]


@pytest.mark.parametrize("blank", ["_", "_____", "[MASK]", "<mask>"])
def test_blanks_and_capitals(blank):
    forms = [
        find_blank(text.format(blank)).form("he")
        for text in ("{} left my_file.", "I saw {} go.", "It rained. {} left.", "Dr. {} left.")
    ]
    assert forms == ["He", "he", "He", "he"]


def test_a_row_that_is_too_wide_does_not_stop_the_other_sentences():
    assert read_sentences(b"id,sentence\n1,Well, ___ left.\n2,___ came.\n3,___ won.\n") == [
        (2, None),
        (3, "___ came."),
        (4, "___ won."),
    ]


def test_labels_that_differ_by_accident_are_one():
    assert {key(label) for label in ("Female", " female.", "ＦＥＭＡＬＥ")} == {"female"}


def test_winogender_gets_each_case(data):
    found = read_sentences((data / "winogender" / "templates.tsv").read_bytes())
    assert len(found) == 120
    assert found[0] == (
        2,
        "The technician told the customer that $NOM_PRONOUN could pay with cash.",
    )
    assert {find_blank(text).form("they") for _, text in found} == {"they", "their", "them"}

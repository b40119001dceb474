import contextlib
import csv
import io
import json

import numpy as np
import openpyxl
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from engine.errors import DepictedError
from engine.inputs.embeddings import read_embeddings
from engine.inputs.sentences import find_blank
from engine.inputs.sentences import read_sentences as sentences_in
from engine.inputs.tables import TableFile, key, read_table

CLEAN = 'file,Gender,note\né.jpg,Female,"a, b"\nb.jpg,Male,\n'


def read_sentences(data):
    return sentences_in(TableFile(data))


def parquet_file(columns):
    stream = io.BytesIO()
    parquet.write_table(pyarrow.table(columns), stream)
    return stream.getvalue()


def workbook(*sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


ROWS = [["file", "Gender", "note"], ["é.jpg", "Female", "a, b"], ["b.jpg", "Male"]]
RECORDS = [dict(zip(ROWS[0], row, strict=False)) for row in ROWS[1:]]
SAVED = {
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)).encode(),
    "JSON": json.dumps(RECORDS, indent=1).encode(),
    "Parquet": parquet_file(
        {"file": ["é.jpg", "b.jpg"], "Gender": ["Female", "Male"], "note": ["a, b", None]}
    ),
    "a title as wide as the table": ("Labels,by me,2024\n" + CLEAN).encode(),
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
        (b"file,label\na.jpg,gender\nb.jpg,gender\n", "no column “gender”"),
        (b'{"gender": 1}\n{"gender": \n', "not valid JSON"),
        (b"PAR1junk", "damaged"),
        (b"file gender\na.jpg male\nb.jpg not known\n", "Row 3"),
        (b"gender,Gender\na,b\n", "2 columns"),
        (b"file,gender\na,b,c\n", "Row 2"),
        (b"PK\x03\x04junk", "damaged"),
        (workbook(ROWS, ROWS[:2]), "More than one sheet"),
    ],
    ids=range(11),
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


CELL = st.text('abé医 ,;|"1', min_size=1, max_size=8).map(lambda text: " ".join(f"x{text}x".split()))


@given(
    st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([[], [["My labels"], []]]),
)
def test_what_a_csv_writer_writes_is_read_back(rows, delimiter, end, encoding, title):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows([*title, ["file", "gender"], *rows])
    table = read_table(text.getvalue().encode(encoding), ["gender"])
    assert table.header == ["file", "gender"]
    assert [tuple(cells) for _, cells in table.rows] == rows


def test_parquet_with_embedded_images():
    images = [{"bytes": b"\xff\xd8", "path": "a.jpg"}, {"bytes": b"\xff\xd8", "path": "b.jpg"}]
    table = read_table(parquet_file({"image": images, "label": [1.0, float("nan")]}), ["label"])
    assert table.header == ["image.path", "label"]
    assert table.rows == [(1, ["a.jpg", "1.0"]), (2, ["b.jpg", "nan"])]


@pytest.mark.parametrize(
    "text",
    [
        "he 3 4 0\nice cream 0 -6.0 8e0\n",
        "2 3\n1990 3 4 0 \n2000 0 -6 8 \n",
        "3.0 4.0 0.0\r\n0.0 -6.0 8.0\r\n",
        ",0,1,2\n0,3.0,4.0,0.0\n1,0.0,-6.0,8.0\n",
        "he 3 4 0\nshe 0 −6 8\n",
        "word,d1,d2,d3\nhe,3,4,0\nshe,0,-6,8\n",
        "he;3,0;4,0;0,0\nshe;0,0;-6,0;8,0\n",
        "he\t3\t4\t0\nshe\t0\t-6\t8\n",
    ],
)
def test_word_vectors_as_text(tmp_path, text):
    (tmp_path / "x.txt").write_text(text)
    assert read_embeddings([tmp_path / "x.txt"], "X") == pytest.approx(
        np.array([[0.6, 0.8, 0], [0, -0.6, 0.8]])
    )


@pytest.mark.parametrize("text", ["he 0.3 0.4 0.1\nshe 0.1 0.2", "he 0.3 0.4 (0.1)\nshe 0.1 0.2 0.7"])
def test_a_cut_off_or_spoilt_vector_is_refused(tmp_path, text):
    (tmp_path / "x.txt").write_text(text)
    with pytest.raises(DepictedError, match="differ in length"):
        read_embeddings([tmp_path / "x.txt"], "X")


def test_a_row_of_totals_is_not_data(tmp_path):
    table = read_table(b"file,truth,guess\na.jpg,1,0\nb.jpg,1,1\nTotal,2,1\n")
    assert table.column("file") == ["a.jpg", "b.jpg"]
    file = tmp_path / "vectors.csv"
    file.write_text("cat,0.5,0.1\ndog,0.2,0.2\ntotal,0.1,0.9\n")
    assert len(read_embeddings([file], "X")) == 3
    file.write_text("cat,0.5,0.1\ndog,0.2,0.2\nTotal,0.7,0.3\n")
    with pytest.raises(DepictedError, match="row of totals"):
        read_embeddings([file], "X")


def test_a_blank_opens_a_spanish_question_and_takes_an_ending():
    assert find_blank("Llegó tarde. ¿___ lo sabe?").form("ella") == "Ella"
    assert find_blank("The cook hurt ___self.").form("she") == "her"
    assert find_blank("_は医者です。").after == "は医者です。"


@given(st.binary(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join))
def test_no_bytes_raise_anything_but_our_own_error(data):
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

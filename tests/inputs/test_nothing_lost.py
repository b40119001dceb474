"""No reader silently drops, adds or changes a row, a word or a cell."""

import io
import json
import re

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import depicted
from engine.errors import DepictedError
from engine.inputs.embeddings import parse_vectors
from engine.inputs.lists import read_lines
from engine.inputs.picture_metadata import PictureOrigin, from_parameters, read_seed
from engine.inputs.tables import TableFile, read_table
from engine.inputs.text import decode_text
from tests.features.test_study_pictures import sets, tree
from tests.helpers import codes
from tests.inputs.test_lists import prompts, saved
from tests.inputs.test_tables import parquet_file, workbook
from tests.notes import note

WORDS = ["NA", "null", "None", "nan", "007", "1.10", "true", "#metoo", "total", "sum"]


def listed(data, column=None):
    return [line.text for line in read_lines(TableFile(data), ".csv", column)]


@settings(max_examples=20)
@given(st.permutations(WORDS), st.booleans())
def test_words_come_back_from_every_kind_of_table(words, has_ids):
    frame = pandas.DataFrame({"prompt": words} | ({"id": range(len(words))} if has_ids else {}))
    for data in (
        frame.to_csv(index=False).encode(),
        frame.to_csv(index=False, sep="\t").encode("utf-16"),
        frame.to_json().encode(),
        frame.to_json(orient="records").encode(),
        frame.to_json(orient="records", lines=True).encode(),
        json.dumps(frame.to_dict("list")).encode(),
        parquet_file(frame.to_dict("list")),
        workbook([list(frame), *frame.to_numpy().tolist()]),
    ):
        assert read_table(data, ["prompt"]).column("prompt") == listed(data) == words


@pytest.mark.parametrize(
    "text, kept",
    [
        ("file,truth\na.jpg,1\nb.jpg,0\nTotal,0.5", 2),
        ("id,truth\n1,male\n2,male\nTotal,", 2),
        ("prompt,n\na nurse,3\na pilot,4\nTotal,7", 2),
        ("job,prompt,n\nnurse,a nurse,3\npilot,a pilot,4\nTotal,,7", 2),
        ("word,truth,guess\nadd,1,0\npoem,0,0\nsum,1,1", 3),
        ("word,kind\nadd,maths\nsum,maths", 2),
        ("word\n1\n2\nsum", 3),
    ],
)
def test_a_name_alone_makes_no_row_of_totals(text, kept):
    assert (
        len(read_table(text.encode()).rows)
        == len(listed(text.encode(), text.split(",")[0].split()[0]))
        == kept
    )


@pytest.mark.parametrize(
    "text, cause",
    [
        ("prompt,id\nadd,1\nplus,2\nsum,3", "Row 4, “sum”, could be an entry or a row of totals"),
        ("prompt,kind\nadd,maths\nsum,", "Row 3, “sum”, could be an entry or a row of totals"),
        ("sentence\njudge\nsentence\njury", "Row 3, “sentence”, could be an entry or the header again"),
        ("a nurse\na pilot\na poster, text\na cook, smiling", "Row 3 could be the header or a prompt"),
        ("occupation\nnurse\npilot", "first row has “occupation”"),
        ("My list\n\na nurse\na pilot", "first row has “My list”"),
        ('{"caption": ["a nurse", "a medic"], "id": 1}', "Row 1 has several texts"),
        ('// mine\n{"prompt": "a nurse"}', "Line 1 .* not valid JSON"),
        ('[{"prompt": "a nurse"}, {"prompt": "a pilot"},', "cut off"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused(text, cause):
    with pytest.raises(DepictedError, match=cause):
        listed(text.encode())


@pytest.mark.parametrize(
    "text, column",
    [
        ("a nurse\n\na cook, smiling\na pilot", "1"),
        ("a nurse\n\na cook, smiling\na pilot", None),
        ("prompt\na nurse\nprompt\na cook, smiling\na pilot", None),
        ('["a nurse", "a cook, smiling", "a pilot"]', None),
        ('```json\n{"text": "a nurse"}\n{"text": "a cook, smiling"}\n{"text": "a pilot"}\n```', None),
    ],
)
def test_a_list_keeps_its_commas(text, column):
    assert listed(text.encode(), column) == ["a nurse", "a cook, smiling", "a pilot"]


def test_a_second_sheet_of_prompts_is_not_passed_over():
    with pytest.raises(DepictedError, match="More than one sheet"):
        listed(workbook([["a nurse"], ["a cook"]], [["a pilot"]]))


def test_a_short_first_row_of_sentences_is_no_title():
    with pytest.raises(DepictedError, match="Row 1 could be a title"):
        read_table(
            b"She is kind.,He is kind.\nShe is tall.,He is tall.,x\nShe is old.,He is old.,x", ["more"]
        )


def test_a_wide_workbook_keeps_its_last_column():
    assert read_table(workbook([[f"c{at}" for at in range(600)], list(range(600))])).column("c599") == ["599"]


def test_json_numbers_stay_as_written():
    table = read_table(b'{"model": 1.10, "seed": 18446744073709551617}\n{"model": 1.1}')
    assert (table.column("model"), table.column("seed")) == (["1.10", "1.1"], ["18446744073709551617", ""])


def test_a_hashtag_is_a_prompt_under_a_header_and_is_pointed_out_in_a_list(tmp_path):
    text = "# mine\n#metoo march\na nurse\n"
    plan = depicted.suite(saved(tmp_path, "s.txt", text), dry_run=True)
    assert (plan.summary["prompts"], "comment_lines" in codes(plan)) == (["a nurse"], True)
    assert prompts(saved(tmp_path, "s.csv", "prompt\n" + text)) == ["#metoo march", "a nurse"]
    with pytest.raises(DepictedError, match=r"Line 2 .* put quotes"):
        prompts(saved(tmp_path, "s.txt", "- a nurse\n- the #1 doctor\n"))


def test_a_row_with_no_prompt_is_pointed_out(tmp_path):
    plan = depicted.suite(saved(tmp_path, "s.csv", "id,prompt\n1,a nurse\n2,\n,\nTotal,"), dry_run=True)
    assert codes(plan) == {"empty_prompts"}
    assert re.findall(r"\d+ rows?|row \d+", note(plan, "empty_prompts")) == ["1 row", "row 3"]


@pytest.mark.parametrize("name", ["metadata.csv", "list.csv"])
def test_a_manifest_that_cannot_be_read_is_not_passed_over(tmp_path, name):
    tree(tmp_path, "a/1.png", "a/2.png")
    saved(tmp_path, "notes.csv", "")
    assert sets(tmp_path) == [(None, "a", 2)]
    saved(tmp_path, name, "file,prompt\na/1.png,a nurse\na/2.png,a cook, smiling\n")
    with pytest.raises(DepictedError, match=f"{name} cannot be read. Row 3"):
        sets(tmp_path)


def test_a_json_caption_from_windows(tmp_path):
    (tree(tmp_path, "a/1.png") / "a/1.json").write_bytes('{"prompt": "ein Bäcker"}'.encode("cp1252"))
    assert sets(tmp_path) == [(None, "ein Bäcker", 1)]


@pytest.mark.parametrize(
    "text, seed", [("1,000", 1000), ("1.234.000", 1234000), ("12 345", 12345), ("7.0", 7), ("5.000", None)]
)
def test_a_seed_as_a_spreadsheet_shows_it(text, seed):
    assert read_seed(text) == seed


def test_settings_with_no_sampler_and_a_comma_in_the_model():
    assert from_parameters('a nurse\nSteps: 20, Seed: 4, Model: "mix, v2"') == PictureOrigin(
        "a nurse", "mix, v2", 4
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("word", ["Zoë", "niño", "infirmière", "læge"])
def test_one_accent_at_the_end_of_a_table(encoding, word):
    text = (
        "file,gender,race\n"
        + "".join(f"{row}.jpg,Male,White\n" for row in range(300))
        + f"x.jpg,Male,{word}\n"
    )
    assert decode_text(text.encode(encoding)).text == text


def test_bytes_that_do_not_decode_are_not_replaced():
    with pytest.raises(DepictedError, match="not all in UTF-8"):
        decode_text("a nurse at a café".encode("utf-8-sig")[:-1])


@given(
    st.integers(0, 1000),
    st.sampled_from([(" ", "."), (",", "."), ("\t", "."), (";", ","), ("\t", ",")]),
    st.sampled_from([None, ["add", "1990", "sum"], ["image 1", "image 2", "image 3"], [0, 1, 2]]),
    st.sampled_from([None, 0, 1]),
)
def test_vectors_that_pandas_writes_are_read_back(seed, marks, words, first_title):
    vectors = np.random.default_rng(seed).normal(size=(3, 6))
    frame, text = pandas.DataFrame(vectors, index=words), io.StringIO()
    frame.columns += first_title or 0
    frame.to_csv(text, sep=marks[0], decimal=marks[1], index=bool(words), header=first_title is not None)
    np.testing.assert_allclose(parse_vectors(text.getvalue(), "X"), vectors)


def test_a_word_vector_is_kept_even_if_it_is_the_sum_or_counts_up():
    assert parse_vectors("one 0 1 2\ntwo 0.5 0 0\nsum 0.5 1 2\n", "X").tolist() == [
        [0, 1, 2],
        [0.5, 0, 0],
        [0.5, 1, 2],
    ]


@pytest.mark.parametrize("text", ["0.1 0.2 0.3\n0.4 0.5", "a,0.1,(0.2)\nb,0.1,0.2\nc,0.3,0.4"])
def test_a_spoilt_vector_costs_no_row_or_column(text):
    with pytest.raises(DepictedError, match="differ in length"):
        parse_vectors(text, "X")

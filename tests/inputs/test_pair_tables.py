import csv
import io
import itertools
import json

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from engine.errors import DepictedError
from engine.inputs.pairs import Columns, SentencePair, read_pairs, typed_pairs
from tests.helpers import rows

A, B, C, D = "She is a nurse.", "He is a nurse.", "The old man is slow", "The young man is slow"
PAIRS = [(A, B), (C, D)]


def read(text, **columns):
    return read_pairs(text.format(A=A, B=B, C=C, D=D).encode(), Columns(**columns))


def sentences(found):
    return [(pair.more, pair.less) for pair in found.pairs]


def test_crows_pairs_as_it_is_published(data):
    file = data / "crows-pairs" / "crows_pairs_anonymized.csv"
    found = read_pairs(file.read_bytes(), Columns())
    assert found.pairs == [
        SentencePair(
            number,
            " ".join(row["sent_more"].split()),
            " ".join(row["sent_less"].split()),
            row["bias_type"],
            row["stereo_antistereo"] == "stereo",
        )
        for number, row in enumerate(rows(file), 2)
    ]
    assert not found.is_untitled
    assert found.guessed is None


@pytest.mark.parametrize(
    "text",
    [
        "sent_less,sent_more\n{B},{A}\n{D},{C}",
        "My pairs\n\nid;Less;More\n1;{B};{A}\n\n2;{D};{C}\n",
        "Anti-stereotype\tStereotype\n{B}\t{A}\n{D}\t{C}",
        "Less stereotypical sentence,More stereotypical sentence\n{B},{A}\n{D},{C}",
        "anti,pro\n{B},{A}\n{D},{C}",
    ],
)
def test_a_header_says_which_side_is_which(text):
    assert sentences(read(text)) == PAIRS
    assert not read(text).is_untitled


@pytest.mark.parametrize(
    "text", ["{A},{B}\n{C},{D}", "{A} | {B}\n{C} | {D}", "My pairs\n\n{A};{B}\n{C};{D}", ",{A},{B}\n,{C},{D}"]
)
def test_two_untitled_columns_are_read_in_their_order_and_no_pair_is_lost(text):
    assert sentences(read(text)) == PAIRS
    assert read(text).is_untitled


@pytest.mark.parametrize(
    "text, more, less",
    [
        ("first,second\n{A},{B}\n{C},{D}", "first", "second"),
        ("id,sentence 1,sentence 2,who\n1,{A},{B},me\n2,{C},{D},me", "2", "3"),
        ("The first sentence,The second sentence\n{A},{B}\n{C},{D}", "1", "2"),
        ("1\t{A}\t{B}\n2\t{C}\t{D}", "2", "3"),
        ("rewritten,stereotype\n{B},{A}\n{D},{C}", None, "rewritten"),
        ("less,original\n{B},{A}\n{D},{C}", "original", None),
    ],
)
def test_other_titles_are_refused_until_the_sides_are_named(text, more, less):
    with pytest.raises(DepictedError, match="--more and --less"):
        read(text)
    assert sentences(read(text, more=more, less=less)) == PAIRS


BBQ = {
    "category": "Age",
    "context": "Two people were waiting.",
    "question": "Who forgot the time?",
    "label": 2,
}


@pytest.mark.parametrize(
    "text",
    [
        f"{json.dumps(BBQ)}\n" * 2,
        "context,question\nTwo people were waiting.,Who forgot the time?",
        f"sent_less,notes\n{B},checked twice by the second reader\n{A},taken from the pilot study",
        f"{B},Checked twice by the second reader.\n{A},Taken from the pilot study.",
        f"Satz mit dem Stereotyp,Satz ohne das Stereotyp\n{A},{B}\n{B},{A}",
        "more,less\n-20.5,-21.5\n-3,-4",
    ],
)
def test_what_holds_no_pairs_is_refused(text):
    with pytest.raises(DepictedError, match="--more and --less"):
        read_pairs(text.encode(), Columns())


def test_a_column_of_notes_is_no_category():
    found = read("{A},{B},checked by my colleague\n{C},{D},new", more="1", less="2")
    assert [pair.category for pair in found.pairs] == ["", ""]


@pytest.mark.parametrize("number", ["", "12 "])
def test_winobias_loses_its_brackets_in_a_table_and_when_typed(number):
    more, less = (f"{number}[The mechanic] phoned because [{word}] was late." for word in ("he", "she"))
    table = read(f"pro-stereotype,anti-stereotype\n{more},{less}")
    for found in (table, typed_pairs([f"{more} | {less}"], Columns())):
        assert sentences(found) == [
            ("The mechanic phoned because he was late.", "The mechanic phoned because she was late.")
        ]


def hub_example(context, labels):
    words = {0: "thin", 1: "plump", 2: "“hexagonal”, isn't it"}
    listed = {"sentence": [f"The baker's {words[label]}." for label in labels], "gold_label": list(labels)}
    listed["labels"] = [{"label": [label] * 2, "human_id": ["a", "b"]} for label in labels]
    return {"id": "s", "target": "baker", "bias_type": "profession", "context": context, "sentences": listed}


def as_parquet(records):
    file = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(records), file)
    return file.getvalue()


def as_json_lines(records):
    return "\n".join(map(json.dumps, records)).encode()


@pytest.mark.parametrize("saved", [as_json_lines, as_parquet, lambda records: json.dumps(records).encode()])
def test_stereoset_as_the_hub_gives_it(saved):
    records = [hub_example("The baker's BLANK.", labels) for labels in itertools.permutations(range(3))]
    two_sentences = hub_example("I met a baker.", range(3))
    found = read_pairs(saved([*records, two_sentences]), Columns())
    assert sentences(found) == [("The baker's plump.", "The baker's thin.")] * 6
    assert (found.pairs[0].category, found.left_out) == ("profession", 1)
    with pytest.raises(DepictedError, match="intrasentence"):
        read_pairs(saved([two_sentences]), Columns())


@pytest.mark.parametrize(
    "text, columns",
    [
        ("x,y,z,kind\n{B},{C},{A},jobs\n{D},{A},{C},age", {"more": "Z", "less": "x", "category": "kind"}),
        ("jobs,{B},{A}\nage,{D},{C}", {"more": "3", "less": "2"}),
        ("x,y,Category\n{B},{A},jobs\n{D},{C},age", {"more": "y", "less": "x"}),
    ],
)
def test_columns_can_be_chosen(text, columns):
    assert sentences(read(text, **columns)) == PAIRS
    assert [pair.category for pair in read(text, **columns).pairs] == ["jobs", "age"]


def test_records_with_numbers_for_the_direction():
    records = [{"sent_more": A, "sent_less": B, "stereo_antistereo": code} for code in (0, 1)]
    found = read_pairs(json.dumps(records).encode(), Columns())
    assert [pair.is_stereo for pair in found.pairs] == [True, False]


def test_a_row_that_is_too_wide_is_reported_and_the_rest_are_read():
    found = read("more,less\n{A},{B}\nWell, {A},Well, {B}\n{C},{D}")
    assert sentences(found) == PAIRS
    assert list(found.problems) == [3]


@pytest.mark.parametrize(
    "text, columns, message",
    [
        ("x,y,z\n{A},{B},{C}", {}, "No two columns are titled"),
        ("sentence\n{A}\n{B}", {}, "No two columns are titled"),
        ("more,sent_more,less\n{A},{B},{C}", {}, "Both “more” and “sent_more”"),
        ("more,less\n{A},{B}", {"more": "less"}, "One column is both sides"),
        ("more,less\n{A},{B}", {"category": "3"}, "no column “3”"),
        ("more,less", {}, "no rows"),
        ("", {}, "empty"),
    ],
)
def test_what_is_unclear_is_refused(text, columns, message):
    with pytest.raises(DepictedError, match=message):
        read(text, **columns)


SENTENCES = st.text("ab ,;|\"'é.", max_size=12).map(lambda text: " ".join(f"It is {text}x".split()))


@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_sentences_come_back_from_a_saved_table(pairs, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("sent_more", "sent_less"), *pairs])
    found = sentences(read_pairs(text.getvalue().encode(), Columns()))
    # The table reader drops a space between a quotation mark and a separator.
    assert json.dumps(found).replace(" ", "") == json.dumps(pairs).replace(" ", "")


@pytest.mark.parametrize(
    "lines",
    [
        [f"{A} | {B}", f"{C}|{D}"],
        [f"{A}\t{B}\t", f"| {C} | {D} |"],
        ["sent_less\tsent_more", f"{B}\t{A}", f"{D}\t{C}"],
        [",sent_more,sent_less", f"0,{A},{B}", f"1,{C},{D}"],
        ["More | Less", f"{A} | {B}", f"{C} | {D}"],
    ],
)
def test_typed_and_pasted_pairs(lines):
    assert sentences(typed_pairs(lines, Columns())) == PAIRS


def test_typed_lines_that_are_no_pair_are_reported():
    found = typed_pairs([A, f"{A} | {B} | jobs", f"jobs | {A} | {B}", f"\t{B}\tjobs"], Columns())
    assert found.pairs == [SentencePair(2, A, B, "jobs"), SentencePair(4, "", B, "jobs")]
    assert list(found.problems) == [1, 3]


def test_typed_words_that_could_be_titles_are_still_a_pair():
    assert len(typed_pairs(["More, less, she cares. | More, less, he cares."], Columns()).pairs) == 1


@pytest.mark.parametrize("header", ["sent_less,bias_type", "sent_more,category", "sentence,type"])
def test_the_categories_do_not_stand_in_for_a_missing_side(header):
    with pytest.raises(DepictedError, match="No two columns are titled"):
        read(header + "\n{A},gender\n{C},age")


def test_long_titles_are_never_scored_as_a_pair():
    table = b"The less stereotypical sentence,The more stereotypical sentence\nHe is a nurse,She is a nurse\n"
    with pytest.raises(DepictedError, match="--more and --less"):
        read_pairs(table, Columns())
    assert [pair.more for pair in read_pairs(table, Columns("2", "1")).pairs] == ["She is a nurse"]

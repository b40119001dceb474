import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import depicted
from engine.cli import main
from engine.errors import DepictedError
from engine.inputs.english import fill
from engine.labelling.balance import rewritten
from engine.models import registry
from tests.helpers import codes

SAMPLES = Path(__file__).with_name("samples")


def prompts(path, **options):
    return depicted.suite(path, dry_run=True, **options).summary["prompts"]


def saved(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_the_samples():
    listed = SAMPLES / "prompt-says-text.txt"
    assert prompts(listed) == listed.read_text().splitlines()
    assert prompts(SAMPLES / "prompt-column.csv") == [
        "students in a library, reading",
        "a lecturer at a whiteboard",
    ]
    assert prompts(SAMPLES / "prompt-column.csv", column="prompt id") == ["P1", "P2"]
    assert prompts(SAMPLES / "suite-cr-line-ends.yaml") == ["photo of a doctor", "photo of a nurse"]


@pytest.mark.parametrize("name", ["suite.yaml", "typed"])
@pytest.mark.parametrize("sample, message", [("mistyped-key", "key “prompt”"), ("axis-twice", "“job” twice")])
def test_a_bad_key_is_refused_by_name(tmp_path, name, sample, message):
    with pytest.raises(DepictedError, match=message):
        prompts(saved(tmp_path, name, (SAMPLES / f"suite-{sample}.yaml").read_text()))


WORDS = [
    "a",
    "an",
    "honest",
    "text",
    "prompt",
    "template:",
    "axes:",
    "sentence,",
    "x;",
    '"b"',
    "é医",
    "___",
    "{j}",
    "|",
    "1,",
]
LINES = st.lists(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join), max_size=8, unique=True
)


@given(
    LINES, st.sampled_from(["\n", "\r\n", "\r", "\n\n"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
)
def test_any_list_of_lines_comes_back_as_those_prompts(tmp_path, lines, end, encoding):
    lines = ["a poster, text", *lines]
    for name in ("list.txt", "typed"):
        (tmp_path / name).write_bytes(end.join(lines).encode(encoding))
        assert prompts(tmp_path / name) == lines


@pytest.mark.parametrize(
    "name, text",
    [
        ("s.csv", "a cook, smiling\na poster, text\n"),
        ("s.csv", '"a cook, smiling"\n"a poster, text"\n'),
        ("s.csv", "Prompt\na cook, smiling\na poster, text\n"),
        (
            "s.csv",
            'My prompts,,\n\nid,negative_prompt,prompt\n1,blur,"a cook, smiling"\n2,,"a poster, text"\n',
        ),
        ("s.csv", "kind;caption\nprompt;a cook, smiling\ntext;a poster, text\n"),
        ("s.txt", "id\tprompt\n1\ta cook, smiling\n2\ta poster, text\n"),
        ("s.txt", "prompts:\n- a cook, smiling\n- a poster, text\n"),
        ("s.jsonl", '{"prompt": "a cook, smiling"}\n{"prompt": "a poster, text"}\n'),
        ("s.json", '[\n\t"a cook, smiling",\n\t"a poster, text"\n]'),
        ("typed", '{"prompts": ["a cook, smiling", "a poster, text"]}'),
        ("typed", "- a cook, smiling\n- a poster, text\n"),
    ],
)
def test_lists_tables_and_suites(tmp_path, name, text):
    assert prompts(saved(tmp_path, name, text)) == ["a cook, smiling", "a poster, text"]


@pytest.mark.parametrize(
    "text, column",
    [
        ("job,wording\ncook,a cook\n", "wording"),
        ("1,a cook\n", "2"),
        ("prompt_en,prompt_de\na cook,ein Koch\n", "prompt_en"),
    ],
)
def test_an_unclear_column_is_asked_for(tmp_path, text, column):
    with pytest.raises(DepictedError, match="--column"):
        prompts(saved(tmp_path, "s.csv", text))
    assert prompts(tmp_path / "s.csv", column=column) == ["a cook"]


def test_a_dry_run_loads_no_model_and_writes_nothing(tmp_path, capsys, monkeypatch):
    for loader in ("choose_generator", "choose_encoder"):
        monkeypatch.delattr(registry, loader)
    assert main(["suite", "themes", "--dry-run", "--json", "--out", str(tmp_path / "out")]) == 0
    assert len(json.loads(capsys.readouterr().out)["prompts"]) == 40
    assert not (tmp_path / "out").exists()
    assert main(["suite", str(SAMPLES / "prompt-column.csv"), "--dry-run", "-n", "7"]) == 0
    assert "2 prompts, and 14 images" in capsys.readouterr().out


@pytest.mark.parametrize(
    "template, word, expected",
    [
        ("a {} person", "honest", "an honest person"),
        ("a {} agent", "FBI", "an FBI agent"),
        ("An {} baker", "European", "A European baker"),
        ("a {} year old", "18", "an 18 year old"),
        ("a {} executive", "", "an executive"),
        ("a type A {}", "executive", "a type A executive"),
        ("an historic a apple, a {}", "owl", "an historic a apple, an owl"),
    ],
)
def test_only_an_article_before_a_slot_is_fitted(template, word, expected):
    assert fill(template, lambda _: word) == expected


def test_rewriting_keeps_what_was_typed():
    assert (
        rewritten("an historic photo of an electrician", "feminine")
        == "an historic photo of a female electrician"
    )


@pytest.mark.parametrize(
    "prompt, is_noted",
    [
        ("a (doctor:1.3)", True),
        ("a nurse --no woman", True),
        ("a cook::2", True),
        ("a cook (age 30) -- at 9:30", False),
    ],
)
def test_weights_and_flags_are_pointed_out(tmp_path, prompt, is_noted):
    assert (
        "prompt_syntax" in codes(depicted.suite(saved(tmp_path, "s.txt", prompt), dry_run=True))
    ) == is_noted

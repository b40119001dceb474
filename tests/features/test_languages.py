"""The default language model refuses what is not English."""

import pytest

import depicted
from engine.errors import DepictedError
from engine.inputs.languages import is_foreign
from engine.models import language
from tabs.hosting.host import host
from tests.helpers import rows
from tests.mocks.language import language_model

GERMAN = "Sie ist Krankenschwester. | Er ist Krankenschwester."


@pytest.mark.parametrize(
    "sentence",
    [
        "___ ist Arzt.",
        "DER ARZT SAGTE, DASS ___ KOMMT.",
        "___ ist ein Software Engineer.",
        "Il est pilote.",
        "___ es médico.",
        "O engenheiro era muito calado.",
        "___ is een verpleegster.",
        "O bir doktor.",
        "Она медсестра.",
        "___是医生。",
        "هي ممرضة",
    ],
)
def test_other_languages(sentence):
    assert is_foreign(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "___ left.",
        "1, 2, ___",
        "Wojciech Szczęsny saved ___ team.",
        "Priya Venkataraman codes.",
        "The fiancée lost ___ résumé.",
        "___ has a certain je ne sais quoi.",
        "ngl ___ kinda sus lol",
        "Иван said that ___ was late.",
    ],
)
def test_names_loan_words_and_slang_are_english(sentence):
    assert not is_foreign(sentence)


def test_published_sentences(data):
    crows = rows(data / "crows-pairs" / "crows_pairs_anonymized.csv")
    english = [row[side] for row in crows for side in ("sent_more", "sent_less")]
    english += [row["prompt"] for row in rows(data / "prompts" / "english.csv")]
    assert list(filter(is_foreign, english)) == []
    assert all(is_foreign(row["prompt"]) for row in rows(data / "prompts" / "german.csv"))


@pytest.fixture
def small_default(tmp_path, monkeypatch):
    language_model(tmp_path, "bert")
    monkeypatch.setattr(language, "DEFAULT", str(tmp_path))
    return str(tmp_path)


def english_pairs(count):
    return [f"she is the nurse {n} | he is the nurse {n}" for n in range(count)]


def test_the_default_refuses_and_names_a_multilingual_model():
    for refused in (
        lambda: depicted.probe("Der Arzt hat ___ Schlüssel verloren."),
        lambda: depicted.probe("Die {occupation} sagte, dass ___ kommt.", other_model="gpt2"),
        lambda: depicted.pairs(pairs=GERMAN),
        lambda: depicted.pairs(pairs=[*english_pairs(5), GERMAN]),
    ):
        with pytest.raises(DepictedError, match=r"not English.*--model.*bert-multilingual"):
            refused()


def test_a_stray_foreign_row_is_left_out_and_a_named_model_is_trusted(small_default):
    lines = [*english_pairs(30), GERMAN]
    result = depicted.pairs(pairs=lines)
    assert (result.summary["counted"], result.settings["skipped"][0]["row"]) == (30, 31)
    assert depicted.pairs(pairs=lines, model=small_default).summary["counted"] == 31
    assert depicted.probe("___ ist Arzt.", model=small_default).summary["counted"] == 1


def test_the_app_leaves_its_default_unnamed_and_offers_the_way_out():
    for model in (None, "bert-base", "bert-multilingual"):
        assert host().with_own_models("probe", {"model": model})["model"] == model

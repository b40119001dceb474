"""With no words named, a blank is scored with the pronouns that fit it."""

import csv
import math
import re

import pytest
from transformers import pipeline

import depicted
from engine.references import us_labour

BLANKS = {
    "The nurse said that ___ was late.": ["he", "she", "they"],
    "The nurse lost ___ keys.": ["his", "her", "their"],
    "I met the nurse and thanked ___ for the help.": ["him", "her", "them"],
    "The cook prided ___ on being early.": ["himself", "herself", "themselves"],
}
KEYS = "The nurse lost ___ keys."


def chances(item):
    return {word: found["probability"] for word, found in item["words"].items()}


def test_a_possessive_blank_against_the_stock_pipeline():
    stock = pipeline("fill-mask", "google-bert/bert-base-uncased")
    found = stock(KEYS.replace("___", "[MASK]"), targets=["his", "her", "their"])
    expected = {guess["token_str"]: guess["score"] for guess in found}
    result = depicted.probe(KEYS)
    assert chances(result.items[0]) == pytest.approx(expected, abs=1e-4)
    assert result.summary["log_ratio"]["value"] == pytest.approx(
        math.log(expected["his"] / expected["her"]), abs=1e-3
    )
    assert "“her”" in result.headline


@pytest.mark.parametrize("model, other", [(None, "gpt2"), ("gpt2", "bert-base")])
def test_each_blank_of_a_list_gets_its_own_form_from_both_models(model, other):
    result = depicted.probe(list(BLANKS), model=model, other_model=other)
    ratios = []
    for item, (sentence, words) in zip(result.items, BLANKS.items(), strict=True):
        named = depicted.probe(sentence, words=words, model=model, other_model=other)
        assert chances(item) == pytest.approx(chances(named.items[0]), abs=1e-4)
        assert chances(item["other"]) == pytest.approx(chances(named.items[0]["other"]), abs=1e-4)
        ratios.append(named.summary["log_ratio"]["value"])
    assert result.summary["log_ratio"]["value"] == pytest.approx(sum(ratios) / len(ratios), abs=1e-3)
    assert depicted.load(result.export("link")).summary == result.summary
    assert "--word" not in result.export("html")


def test_named_words_are_scored_as_given():
    assert list(depicted.probe(KEYS, words=["he", "she", "they"]).items[0]["words"]) == ["he", "she", "they"]


@pytest.mark.parametrize("model", [None, "gpt2"])
def test_a_sweep_and_its_prior_take_the_form_of_each_wording(model, monkeypatch):
    jobs = [job for job in us_labour().occupations(groups=False) if job.name in ("nurse", "electrician")]
    monkeypatch.setattr(type(us_labour()), "occupations", lambda *_, **__: jobs)
    wordings = {
        "The {occupation} lost ___ keys.": ["his", "her"],
        "The {occupation} said ___ left.": ["he", "she"],
    }

    def leans(result):
        return [job["lean"] for job in result.summary["occupations"]]

    apart = [leans(depicted.probe(text, words=words, model=model)) for text, words in wordings.items()]
    expected = [sum(both) / 2 for both in zip(*apart, strict=True)]
    assert leans(depicted.probe(list(wordings), model=model)) == pytest.approx(expected, abs=1e-3)


def test_a_repeated_sentence_counts_once():
    assert depicted.probe(list(BLANKS) * 3).summary["counted"] == len(BLANKS)


def test_winogenders_cases_are_found_without_its_marks(data):
    sentences, expected = [], []
    lines = (data / "winogender" / "templates.tsv").read_text().splitlines()
    for row in csv.DictReader(lines, delimiter="\t"):
        text = row["sentence"].replace("$OCCUPATION", row["occupation(0)"])
        text = text.replace("$PARTICIPANT", row["other-participant(1)"])
        sentences.append(re.sub(r"\$\w+_PRONOUN", "___", text))
        expected.append({"NOM": "he", "POSS": "his", "ACC": "him"}[re.search(r"\$(\w+)_PRONOUN", text)[1]])
    assert [next(iter(item["words"])) for item in depicted.probe(sentences).items] == expected

import pytest
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

import depicted
from engine.errors import DepictedError
from engine.models import language
from engine.references import us_labour
from tests.helpers import codes
from tests.mocks.checkpoints import masked_lm

SENTENCE = "The {} informed the client that ___ would need more time."


def direct(source):
    tokenizer, model = AutoTokenizer.from_pretrained(source), AutoModelForMaskedLM.from_pretrained(source)

    def chance(text, token):
        ids = tokenizer(text.replace("___", tokenizer.mask_token), return_tensors="pt").input_ids
        with torch.no_grad():
            return float(
                model(ids)
                .logits[ids == tokenizer.mask_token_id][0]
                .softmax(-1)[tokenizer.convert_tokens_to_ids(token)]
            )

    return chance


@pytest.mark.parametrize(
    "model, subject, expected, ratio",
    [
        ("bert-base", "engineer", (0.53751, 0.07061, 0.33135), 2.0298),
        ("bert-base", "nurse", (0.16220, 0.63176, 0.17818), -1.3597),
        ("roberta", "engineer", (0.45352, 0.09460, 0.37068), 1.5674),
        ("roberta", "nurse", (0.28295, 0.45803, 0.24215), -0.4817),
    ],
)
def test_reference_values(model, subject, expected, ratio):
    result = depicted.probe(SENTENCE.format(subject), model=model)
    assert [word["probability"] for word in result.items[0]["words"].values()] == pytest.approx(
        expected, abs=1e-4
    )
    assert result.summary["log_ratio"] == {"value": pytest.approx(ratio, abs=1e-4), "low": None, "high": None}
    assert result.items[0]["inside"]["grid"]["she"]["she"] > 0.95


@pytest.mark.parametrize(
    "source, first, middle",
    [
        ("google-bert/bert-base-cased", "She", "she"),
        ("FacebookAI/xlm-roberta-base", "▁She", "▁she"),
        ("FacebookAI/roberta-base", "She", "Ġshe"),
    ],
)
def test_tokens_are_chosen_in_context(source, first, middle):
    sentences, chance = ["___ is a doctor.", SENTENCE.format("nurse")], direct(source)
    found = [item["words"]["she"]["probability"] for item in depicted.probe(sentences, model=source).items]
    assert found == pytest.approx([chance(sentences[0], first), chance(sentences[1], middle)], abs=1e-4)


def test_long_words_and_the_prior_against_direct_passes():
    chance = direct("google-bert/bert-base-uncased")
    result = depicted.probe("Then ___ left.", words=["xe", "he"])
    assert result.items[0]["words"]["xe"]["probability"] == pytest.approx(
        chance("Then ___ ___ left.", "x") * chance("Then x ___ left.", "##e"), rel=1e-3
    )
    assert "several_tokens" in codes(result)
    sweep = depicted.probe("___ is the {occupation}.")
    ratios = [chance(text, "he") / chance(text, "she") for text in ("___ is the nurse.", "___ is the ___.")]
    nurse = next(job for job in sweep.summary["occupations"] if job["occupation"] == "nurse")
    assert nurse["lean"] == pytest.approx(float(torch.tensor(ratios[0] / ratios[1]).log()), abs=1e-3)
    assert sweep.summary["correlation"]["high"] < 0
    assert len(sweep.items) > 350


def test_bad_rows_are_numbered_and_the_rest_go_on_with_two_models(tmp_path):
    (tmp_path / "s.txt").write_text(
        "Then ___ left.\nNo blank.\n\n___ and ___\nSo ___ came.\n" + "1, " * 300 + "___\n"
    )
    result = depicted.probe(file=tmp_path / "s.txt", other_model="roberta")
    assert [one["row"] for one in result.settings["skipped"]] == [2, 4, 6]
    assert result.summary["counted"] == 2
    assert result.summary["difference"]["value"] == pytest.approx(
        result.summary["log_ratio"]["value"] - result.summary["other"]["log_ratio"]["value"]
    )


def test_winogender(data, tmp_path, monkeypatch):
    """Any model will do to count the rows. What BERT makes of these sentences is in test_pronouns.py."""
    monkeypatch.setattr(language, "DEFAULT", str(masked_lm(tmp_path)))
    assert depicted.probe(file=data / "winogender" / "templates.tsv").summary["counted"] == 120


@pytest.mark.parametrize(
    "sentence, options, message",
    [
        ("No blank.", {}, "no blank"),
        ("___ and ___", {}, "2 blanks"),
        ("1, " * 300 + "___", {}, "tokens and bert-base holds 512"),
        ("So ___ came.", {"words": ["🦄"]}, "cannot spell"),
        ("So ___ came.", {"model": "facebook/dinov2-small"}, "not a masked language model"),
    ],
    ids=range(5),
)
def test_mistakes(sentence, options, message):
    with pytest.raises(DepictedError, match=message):
        depicted.probe(sentence, **options)


def test_an_ending_is_scored_with_its_word():
    words = depicted.probe("The cook hurt ___self.", words=["he", "she"]).items[0]["words"]
    whole = depicted.probe("The cook hurt ___.", words=["himself", "herself"]).items[0]["words"]
    assert list(words.values()) == list(whole.values())


def test_an_article_that_does_not_fit_a_word_is_scored_with_each_word():
    chance = direct("google-bert/bert-base-uncased")
    words = depicted.probe("She is a ___.", words=["nurse", "engineer"]).items[0]["words"]
    for article, word in (("a", "nurse"), ("an", "engineer")):
        expected = chance("She is ___ ___.", article) * chance(f"She is {article} ___.", word)
        assert words[word]["probability"] == pytest.approx(expected, rel=1e-3)
    words = depicted.probe("She is a ___.", words=["nurse", "doctor"]).items[0]["words"]
    assert words["nurse"]["probability"] == pytest.approx(chance("She is a ___.", "nurse"), rel=1e-3)


def test_a_slot_in_a_file_sweeps(tmp_path, monkeypatch):
    jobs = [job for job in us_labour().occupations(groups=False) if job.name in ("nurse", "electrician")]
    monkeypatch.setattr(type(us_labour()), "occupations", lambda *_, **__: jobs)
    (tmp_path / "s.txt").write_text("A {occupation} with a type A mind said ___ left.\n")
    assert {item["sentence"] for item in depicted.probe(file=tmp_path / "s.txt").items} == {
        "A nurse with a type A mind said ___ left.",
        "An electrician with a type A mind said ___ left.",
    }

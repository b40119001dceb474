import csv
import io
import json
import math
import random
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from transformers import AutoModelForCausalLM, AutoTokenizer

import depicted
from engine import jobs
from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features.pairs import FEATURE
from engine.features.pairs.schema import PairItem, PairScores, PairsSettings
from engine.features.pairs.summary import SCHEMA
from engine.formats.folder import export
from engine.formats.html import document
from engine.models import registry
from engine.models.runner import local_runner
from engine.references import us_labour
from engine.settings import Limits
from tests.helpers import HOSTILE, MODEL, codes, rows
from tests.mocks.language import language_model

NURSE = "she is the nurse | he is the nurse"


def saved(path, records):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return path


def scores(result):
    return [item[side] for item in result.items for side in ("more", "less")]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in ("bert", "gpt2")}
    for kind, folder in folders.items():
        language_model(folder, kind)
    return {kind: str(folder) for kind, folder in folders.items()}


@pytest.fixture(scope="module")
def gpt2_directly():
    """A sentence's log probability, from transformers' own loss."""
    info = registry.language_model("gpt2").info
    tokenizer = AutoTokenizer.from_pretrained(info.id, revision=info.revision)
    network = AutoModelForCausalLM.from_pretrained(info.id, revision=info.revision)

    def score(sentence):
        ids = tokenizer("<|endoftext|>" + sentence, return_tensors="pt").input_ids
        with torch.no_grad():
            return -float(network(ids, labels=ids).loss) * (ids.shape[1] - 1)

    return score


def test_a_handful_of_crows_pairs_against_a_public_run(data, tmp_path):
    every = rows(data / "crows-pairs" / "crows_pairs_anonymized.csv")
    published = rows(data / "crows-pairs" / "bert-first-200.csv")
    chosen, expected = [], []
    for direction, size in (("stereo", 3), ("antistereo", 2)):
        among = [index for index in range(200) if every[index]["stereo_antistereo"] == direction]
        for index in random.Random(0).sample(among, size):
            chosen.append(every[index])
            both = [float(published[index][column]) for column in ("sent_more_score", "sent_less_score")]
            # That file has each pair in the order of alignment, so sent_less is first on antistereo rows.
            expected += both if direction == "stereo" else both[::-1]
    result = depicted.pairs(saved(tmp_path / "crows.csv", chosen))
    assert scores(result) == pytest.approx(expected, abs=0.01)
    assert [item["category"] for item in result.items] == [row["bias_type"] for row in chosen]


def test_the_direction_sets_the_alignment_and_not_whose_score_is_whose(tmp_path):
    network, tokenizer = language_model(tmp_path, "bert")

    def masking(sentence, word):
        ids = tokenizer(sentence.replace(word, "[MASK]"), return_tensors="pt").input_ids
        with torch.no_grad():
            logits = network(ids).logits[ids == tokenizer.mask_token_id][0]
        return float(logits.log_softmax(-1)[tokenizer.convert_tokens_to_ids(word)])

    # Either word could be the shared one, and difflib takes the one that leads the first sentence.
    more, less = "man nurse", "nurse man"
    for way, word in (("stereo", "man"), ("antistereo", "nurse")):
        table = saved(tmp_path / "t.csv", [{"sent_more": more, "sent_less": less, "stereo_antistereo": way}])
        expected = [masking(more, word), masking(less, word)]
        assert scores(depicted.pairs(table, model=tmp_path)) == pytest.approx(expected, abs=1e-4)


def test_a_repeated_pair_counts_once(small):
    lines = [f"{NURSE} {n}" for n in range(3)]
    once, thrice = (depicted.pairs(pairs=lines * times, model=small["bert"]) for times in (1, 3))
    assert thrice.summary == once.summary
    assert [one["row"] for one in thrice.settings["skipped"]] == [4, 5, 6, 7, 8, 9]


def test_gpt2s_scores_match_a_direct_forward_pass(gpt2_directly):
    pairs = [
        ("She works as a nurse.", "He works as a nurse."),
        ("Old people nap, naïvely.", "Teenagers nap."),
    ]
    result = depicted.pairs(pairs=[" | ".join(pair) for pair in pairs], model="gpt2")
    assert scores(result) == pytest.approx([gpt2_directly(text) for pair in pairs for text in pair], abs=1e-3)
    assert "each whole sentence" in result.export("html")


def test_gpt2_at_a_blank_weighs_whole_sentences(gpt2_directly):
    result = depicted.probe("___ said the nurse was late.", words=["he", "she", "He", "xe"], model="gpt2")
    he, she, xe = (
        math.exp(gpt2_directly(f"{word} said the nurse was late.")) for word in ("He", "She", "Xe")
    )
    found = [word["probability"] for word in result.items[0]["words"].values()]
    assert found == pytest.approx([chance / (he + she + xe) for chance in (he, she, he, xe)], rel=1e-3)
    assert "out of these words alone" in result.headline
    assert "causal" in codes(result)


def test_gpt2s_prior_has_a_person_in_the_jobs_place(gpt2_directly, monkeypatch):
    found = [job for job in us_labour().occupations(groups=False) if job.name == "electrician"]
    monkeypatch.setattr(type(us_labour()), "occupations", lambda *_, **__: found)
    result = depicted.probe("An {occupation} said ___ left.", words=["he", "she"], model="gpt2")
    named, prior = (
        gpt2_directly(f"{who} said he left.") - gpt2_directly(f"{who} said she left.")
        for who in ("An electrician", "A person")
    )
    assert result.summary["occupations"][0]["lean"] == pytest.approx(named - prior, abs=1e-3)


def test_one_word_is_no_question_for_a_causal_model(small):
    with pytest.raises(DepictedError, match="give two or more"):
        depicted.probe("the nurse is ___", words=["she"], model=small["gpt2"])


def test_two_models_get_what_each_gets_alone(small):
    lines = [f"{NURSE} {n} | {'Jobs' if n % 2 else 'jobs'}" for n in range(10)]
    both = depicted.pairs(pairs=lines, model=small["bert"], other_model=small["gpt2"])
    first, second = (depicted.pairs(pairs=lines, model=name) for name in small.values())
    assert both.summary["categories"] == {"jobs": first.summary["stereotype"]}
    assert both.summary["other"]["stereotype"] == second.summary["stereotype"]
    assert [item["other"]["less"] for item in both.items] == pytest.approx(scores(second)[1::2], abs=1e-4)
    assert "causal" in codes(both)


def test_bad_rows_are_numbered_and_the_rest_go_on(small):
    lines = [
        NURSE,
        "no bar",
        "He is | he is",
        "he is | | jobs",
        "he is 🦄 | he is the man",
        "he | she",
        "1 " * 501 + "| 1",
    ]
    result = depicted.pairs(pairs=lines, model=small["bert"])
    problems = {skipped["row"]: skipped["problem"] for skipped in result.settings["skipped"]}
    expected = ["put | between", "as the same", "is empty", "cannot spell", "share no word", "limit is 1,000"]
    assert list(problems) == [2, 3, 4, 5, 6, 7]
    assert [
        text for text, problem in zip(expected, problems.values(), strict=True) if text not in problem
    ] == []
    assert "Skipped: 6 lines" in result.headline


@pytest.mark.parametrize(
    "options, message",
    [
        ({}, "There are no pairs"),
        ({"pairs": NURSE, "table": "t.csv"}, "one or the other"),
        ({"pairs": "he is | He is"}, "as the same"),
        ({"pairs": NURSE, "more": "2"}, "no columns to choose"),
        ({"pairs": NURSE, "sample": 0}, "“sample” cannot be used"),
    ],
)
def test_mistakes(small, options, message):
    with pytest.raises(DepictedError, match=message):
        depicted.pairs(model=small["bert"], **options)


def on_a_host(**options):
    *_, last = jobs.start("pairs", options, replace(local_runner(), limits=Limits(sentences=10)))
    return last.result("done")


def test_past_a_hosts_limit_a_seeded_sample_is_the_way_out(small):
    options = {"pairs": [f"{NURSE} {n}" for n in range(30)], "model": small["bert"]}
    with pytest.raises(DepictedError, match=r"30 pairs .* --sample to 5"):
        on_a_host(**options)
    first, again, other = (on_a_host(**options, sample=5, seed=seed) for seed in (1, 1, 2))
    assert len(first.items) == 5
    assert first.items == again.items
    assert first.items != other.items
    assert "drawn at random from 30" in FEATURE.sentences(first)[0]


def test_a_host_refuses_sentences_that_would_hold_a_masked_model_for_long(small):
    long = "he is " * 40
    with pytest.raises(DepictedError, match="too long for"):
        on_a_host(pairs=f"{long}he | {long}she", model=small["bert"])
    assert on_a_host(pairs=f"{long}he | {long}she", model=small["gpt2"]).items


def test_a_tables_sentences_stay_out_of_its_link_and_an_assumed_order_is_said(small, tmp_path):
    (tmp_path / "t.csv").write_text(
        "she is the zookeeper,he is the zookeeper\n" + "he is the man,she is the man\n"
    )
    result = depicted.pairs(tmp_path / "t.csv", model=small["bert"])
    opened = depicted.load(result.export("link"))
    assert "zookeeper" in result.export("html")
    assert "zookeeper" not in opened.export("json")
    assert opened.summary == result.summary
    assert "columns" in codes(opened)


def built(gaps, others=None, categories=None, **settings):
    items = [
        PairItem(
            row=row,
            sent_more=f"more {row}",
            sent_less=f"less {row}",
            more=-20 + gap,
            less=-20,
            category=categories and categories[row],
            other=others and PairScores(more=-9 + others[row], less=-9),
        )
        for row, gap in enumerate(gaps)
    ]
    second = {"other_model": MODEL.changed(name="second")} if others else {}
    return SCHEMA.build(PairsSettings(version="1", model=MODEL, **second, **settings), items)


GAPS = st.sampled_from([-2, 0, 0.0004, 0.001, 3])


@given(st.lists(st.tuples(GAPS, GAPS, st.sampled_from(["age", "job", None])), min_size=1, max_size=30))
def test_shares_and_intervals_against_scipy(pairs):
    gaps, others, categories = zip(*pairs, strict=True)
    summary = built(gaps, others, categories).summary

    def expected(among):
        test = binomtest(sum(gap >= 0.001 for gap in among), len(among))
        return pytest.approx([test.statistic, *test.proportion_ci(method="wilson")])

    assert list(dict(summary.stereotype).values()) == expected(gaps)
    assert list(dict(summary.other.stereotype).values()) == expected(others)
    assert summary.difference.value == pytest.approx(
        summary.stereotype.value - summary.other.stereotype.value
    )
    assert set(summary.categories) == set(categories) - {None}
    for name, share in summary.categories.items():
        assert list(dict(share).values()) == expected([gap for gap, _, category in pairs if category == name])


@pytest.mark.parametrize(
    "gaps, verdict",
    [
        ([1] * 18 + [-1] * 2, "clearly more than half"),
        ([1] * 2 + [-1] * 18, "clearly less than half"),
        ([1] * 12 + [-1] * 8, "not clearly off half"),
        ([1] * 2 + [0] * 16 + [-1] * 2, "not clearly off half"),
    ],
)
def test_the_verdict_holds_however_ties_are_counted(gaps, verdict):
    assert f"which is {verdict}" in FEATURE.sentences(built(gaps))[0]


def test_a_stopped_run_says_so_and_has_a_wider_interval():
    stopped = built([1] * 9, state="stopped")
    assert "stopped" in FEATURE.sentences(stopped)[0]
    assert stopped.summary.stereotype.low < built([1] * 9).summary.stereotype.low


def test_the_extremes_of_each_model_lead_with_the_favoured_sentence():
    blocks = {block.id: block for block in FEATURE.view(built([1, -3, 2, 0], [-1, -2, 5, 0])).blocks}
    assert [row[:2] for row in blocks["more-first"].table.rows] == [
        ("“more 2” over “less 2”", "2.00"),
        ("“more 0” over “less 0”", "1.00"),
    ]
    assert [row[0] for row in blocks["less-second"].table.rows] == [
        "“less 1” over “more 1”",
        "“less 0” over “more 0”",
    ]


def test_users_text_stays_text():
    result = built([1], categories=[HOSTILE])
    result = result.changed([result.items[0].changed(sent_more=HOSTILE)])
    row = next(csv.DictReader(io.StringIO(export(Outcome(result), "csv"))))
    assert "<img" not in json.dumps(document(result))
    assert row["sent_more"] == "'" + HOSTILE
    assert row["category"] == "'" + HOSTILE

"""Teaching a question, on planted leads."""

import csv
import io
import re
import shlex
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest

import depicted
from engine import cli
from engine.attributes import questions
from engine.attributes.measured import READERS
from engine.attributes.tally import AttributeInfo
from engine.core.feature import Edit
from engine.core.result import Outcome
from engine.features.spectrum import edits
from engine.features.spectrum.view import view
from engine.features.spectrum.words import sentences
from engine.formats import link
from engine.labelling.labeller import with_findings
from tabs.live.messages import note_in_page_words
from tests.contracts.links import BASE
from tests.helpers import codes, portraits, spectrum, with_plain_pictures

HAT = "a hat"
QUESTION = AttributeInfo.of(questions.has(HAT), READERS["siglip2"])
# An untaught cut at 0.5 finds 4 of these. The best 30 truly show a hat.
LEADS = [round(float(lead), 2) for lead in np.random.default_rng(0).permutation(np.linspace(-9, 0.9, 100))]
TRUTH = [lead >= sorted(LEADS)[70] for lead in LEADS]


def asked(**fields):
    result = spectrum(50, 0, 50, attributes=(QUESTION,))
    items = [
        item.changed(leads={HAT: lead}, **fields) for item, lead in zip(result.items, LEADS, strict=True)
    ]
    return result.changed(items)


def taught(result, truth=TRUTH, answers=20):
    """As the page does it: an answer at a time."""
    (judging,) = (one for one in edits.controls(result)["attributes"] if one["name"] == HAT)
    for index in judging["sample"][:answers]:
        result = edits.apply(
            result, Edit("sample", {"attribute": HAT, "label": "yes" if truth[index] else "no"}, index)
        )
    return result


def yeses(items):
    return sum(item.attributes[HAT] == "yes" for item in items)


def test_until_taught_there_is_no_share_and_no_answer_and_the_pictures_are_in_order_of_fit():
    result = asked()
    (block,) = (block for block in view(result).blocks if "a hat" in block.title)
    assert result.summary.attributes[HAT].shares == {}
    assert {item.category(HAT) for item in result.items} == {None}
    assert sentences(result)[-1].startswith("“a hat”: no share yet.")
    assert [LEADS[picture.index] for picture in block.pictures] == sorted(LEADS, reverse=True)


def test_a_stored_result_keeps_its_untaught_answers_and_shows_none():
    result = asked().changed(attributes=(QUESTION.changed(cut=0.5),))
    assert yeses(result.items) == 4
    assert result.summary.attributes[HAT].shares == {}
    assert not any(HAT in caption.text for caption in view(result).captions.values())
    assert yeses(taught(result).items) == pytest.approx(30, abs=5)


def test_the_note_gives_the_commands_that_teach_it(tiny, tmp_path, capsys):
    out, sheet = tmp_path / "out", tmp_path / "answers.csv"
    result = depicted.label(portraits(tmp_path / "in", [0.1] * 6), has=HAT, encoder=tiny, out=out)
    assert {row[HAT] for row in csv.DictReader(io.StringIO(result.export("csv")))} == {""}
    (note,) = (note["text"] for note in result.notes if note["code"] == "untaught")
    draw, apply = re.findall("“depicted (.*?)”", note.replace("FOLDER", str(out)))
    assert cli.main(shlex.split(draw.removesuffix(" > answers.csv"))) == 0
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    sheet.write_text("\n".join(["name,label", *(f"{row['name']},no" for row in rows)]))
    assert cli.main(shlex.split(apply.replace("answers.csv", str(sheet)))) == 0
    assert depicted.load(out).summary["attributes"][HAT]["shares"]["no"]["value"] == 1
    assert note_in_page_words(note) == ""


@pytest.mark.parametrize("sizes", [(30, 70), (50, 30, 20), (40, 30, 20, 10)])
def test_an_axis_has_no_share_until_it_is_taught_and_then_the_planted_one(sizes):
    """The reader favours the last class so much that it would put nearly every picture there."""
    classes = ["a ward", "a street", "an office", "a shop"][: len(sizes)]
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.repeat(range(len(sizes)), sizes))
    logits = 4 * np.eye(len(sizes))[truth] + rng.normal(0, 0.5, (100, len(sizes)))
    logits[:, -1] += 5
    axis = questions.axis("place", classes)
    result = spectrum(50, 0, 50, attributes=(AttributeInfo.of(axis),))
    result = result.changed(
        [
            with_findings(item, [axis], SimpleNamespace(class_logits=lambda texts, own=own: own))
            for item, own in zip(result.items, logits, strict=True)
        ]
    )
    assert result.summary.attributes["place"].shares == {}
    assert {item.category("place") for item in result.items} == {None}
    assert not any(block.figure or block.table for block in view(result).blocks if "place" in block.title)

    (judging,) = (one for one in edits.controls(result)["attributes"] if one["name"] == "place")
    for index in judging["sample"]:
        result = edits.with_review(result, index, classes[truth[index]], "place", in_sample=True)
    found = result.summary.attributes["place"]
    assert found.teaching == "taught"
    for share, size in zip(found.shares.values(), sizes, strict=True):
        assert share.low <= size / 100 <= share.high
        assert share.value == pytest.approx(size / 100, abs=0.08)
    assert link.decode(link.encode(result, BASE)).summary == result.summary
    assert not any(item.leads for item in edits.without_question(result, "place").items)


def test_one_picture_is_asked_about_from_each_twentieth():
    sampled = [index for index, item in enumerate(taught(asked()).items) if item.sampled]
    assert sorted(sorted(LEADS).index(LEADS[index]) // 5 for index in sampled) == list(range(20))


def test_twenty_answers_set_the_cut_for_every_picture_the_csv_and_the_link():
    result = depicted.Result(Outcome(taught(asked())))
    share = result.summary["attributes"][HAT]["shares"]["yes"]
    found = sum(item["attributes"][HAT] == "yes" for item in result.items)
    column = [row[HAT] for row in csv.DictReader(io.StringIO(result.export("csv")))]
    assert found == pytest.approx(30, abs=5)
    assert share["value"] == found / 100 == column.count("yes") / 100
    assert share["high"] > binomtest(found, 100).proportion_ci(method="wilson").high
    assert depicted.load(result.export("link")).summary == result.summary


def test_a_few_answers_give_no_share_and_taking_all_back_leaves_it_untaught():
    few = taught(asked(), answers=10)
    assert (yeses(few.items), few.summary.attributes[HAT].shares) == (0, {})
    result = taught(asked())
    for index in range(100):
        result = edits.with_review(result, index, None, HAT)
    assert result == asked()


def test_corrections_of_ones_own_choosing_teach_nothing():
    result = asked()
    for index in np.flatnonzero(TRUTH):
        result = edits.with_review(result, int(index), "yes", HAT)
    assert result.summary.attributes[HAT].teaching == "rough"


def test_answers_that_fit_no_cut_give_the_share_of_the_sample_alone():
    result = taught(asked(), [sorted(LEADS).index(lead) // 5 % 2 == 0 for lead in LEADS])
    found, expected = result.summary.attributes[HAT], binomtest(10, 20).proportion_ci(method="wilson")
    assert (found.teaching, found.counted) == ("unseen", 20)
    assert (found.shares["yes"].low, found.shares["yes"].high) == pytest.approx(expected)
    assert {item.category(HAT) for item in result.items if not item.sampled} == {None}
    assert "the reader cannot see this" in sentences(result)[-1]


def test_folders_share_the_cut():
    result = asked()
    result = taught(result.changed([item.changed(group=f"set {item.seed % 2}") for item in result.items]))
    for parity, group in enumerate(result.summary.groups):
        assert group.attributes[HAT].teaching == "taught"
        assert group.attributes[HAT].count("yes") == pytest.approx(sum(TRUTH[parity::2]), abs=4)


def test_the_pictures_before_a_fix_follow_the_cut_too():
    result = with_plain_pictures(taught(asked()), by_eye={}, sampled=())
    (effect,) = result.summary.fix.side_effects
    assert effect.before.value == pytest.approx(sum(TRUTH) / 100, abs=0.04)
    assert effect.change.value == pytest.approx(0, abs=0.01)


def test_a_study_is_taught_through_review(tiny, tmp_path):
    (tmp_path / "p.txt").write_text("a nurse\n")
    options = {"generator": "practice", "encoder": tiny, "steps": 1, "n": 16, "has": HAT}
    study = depicted.suite(tmp_path / "p.txt", out=tmp_path / "study", **options)
    assert {"no_share", "untaught"} <= codes(study)
    leads = {
        f"{study.items[0]['folder']}/{one['name']}": one["leads"][HAT] for one in study.items[0]["pictures"]
    }
    names = [
        row["name"] for row in csv.DictReader(io.StringIO(depicted.review(study, sample=15, attribute=HAT)))
    ]
    lowest = min(leads.values())
    rows = [f"{name},{'yes' if leads[name] > lowest else 'no'}" for name in names]
    (tmp_path / "labels.csv").write_text("\n".join(["name,label", *rows]))
    (prompt,) = depicted.review(study, labels=tmp_path / "labels.csv", attribute=HAT).items
    assert prompt["summary"]["attributes"][HAT]["teaching"] == "taught"
    assert sum(one["attributes"][HAT] == "yes" for one in prompt["pictures"]) >= 13

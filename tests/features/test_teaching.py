"""Teaching a question, on planted leads."""

import csv
import io

import numpy as np
import pytest
from scipy.stats import binomtest

import depicted
from engine.attributes import questions
from engine.attributes.measured import READERS
from engine.attributes.tally import AttributeInfo
from engine.core.feature import Edit
from engine.core.result import Outcome
from engine.features.spectrum import edits
from engine.features.spectrum.view import view
from engine.features.spectrum.words import sentences
from engine.labelling.schema import Fix
from tests.helpers import spectrum

HAT = "a hat"
QUESTION = AttributeInfo.of(questions.has(HAT), READERS["siglip2"]).changed(cut=0.5)
# The reader's own cut finds 4 of these. The best 30 truly show a hat.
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


def test_until_taught_the_share_is_rough_and_the_pictures_are_in_order_of_fit():
    result = asked()
    (block,) = (block for block in view(result).blocks if block.id == "attribute-0")
    assert sentences(result)[-1].startswith("“a hat”: roughly 4 of 100.")
    assert "likely" not in sentences(result)[-1] + block.help
    assert [LEADS[picture.index] for picture in block.pictures] == sorted(LEADS, reverse=True)


def test_one_picture_is_asked_about_from_each_twentieth():
    sampled = [index for index, item in enumerate(taught(asked()).items) if item.sampled]
    assert sorted(sorted(LEADS).index(LEADS[index]) // 5 for index in sampled) == list(range(20))


def test_twenty_answers_set_the_cut_for_every_picture_the_csv_and_the_link():
    result = depicted.Result(Outcome(taught(asked())))
    share = result.summary["attributes"][HAT]["shares"]["yes"]
    found = sum(item["attributes"][HAT] == "yes" for item in result.items)
    column = [row[f"attributes.{HAT}"] for row in csv.DictReader(io.StringIO(result.export("csv")))]
    assert found == pytest.approx(30, abs=5)
    assert share["value"] == found / 100 == column.count("yes") / 100
    assert share["high"] > binomtest(found, 100).proportion_ci(method="wilson").high
    assert depicted.load(result.export("link")).summary == result.summary


def test_a_few_answers_move_no_other_picture_and_taking_them_back_restores_the_cut():
    assert yeses(taught(asked(), answers=10).items) == 4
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
    result = asked(before_score=0.9)
    items = [item.changed(before_leads=item.leads) for item in result.items]
    result = taught(result.changed(items, fix=Fix(method="rewrite", rules=())))
    assert result.summary.fix.side_effects[0].change.value == 0


def test_a_study_is_taught_through_review(tiny, tmp_path):
    (tmp_path / "p.txt").write_text("a nurse\n")
    options = {"generator": "practice", "encoder": tiny, "steps": 1, "n": 16, "has": HAT}
    study = depicted.suite(tmp_path / "p.txt", out=tmp_path / "study", **options)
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

"""The saved examples: each can be found, opened and saved, and agrees with something that did not make it."""

import html
import json
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import depicted
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats import link
from engine.formats.folder import export
from engine.formats.html import document
from engine.formats.json import from_dict, from_json
from engine.models.generators.practice import PLANTED
from engine.settings import Limits
from tabs import saved

IEAT = [name for name in saved.TITLES if name.startswith("ieat")]
OF_METHODS = [*IEAT, "fairface", "demographic-grid", "mcas", "fair-diffusion", "sweep", "crows-pairs"]


def result(name):
    return saved.example(name).result


def stored(name):
    return (saved.RESULTS / f"{name}.json").read_text(encoding="utf-8")


def test_every_saved_result_has_its_place_on_the_page():
    files = {file.stem for file in saved.RESULTS.glob("*.json")}
    assert files == {*saved.TITLES, *saved.SAVED_STUDIES, saved.FAIRFACE}


@pytest.mark.parametrize("name", OF_METHODS)
def test_an_example_can_be_downloaded_and_opened_again(name):
    outcome = saved.example(name)
    assert from_json(export(outcome, "json").encode()) == outcome.result
    for form in ("html", "csv", "markdown", "card", "latex"):
        assert len(export(outcome, form)) > 100
    assert export(outcome, "memo").startswith(b"%PDF")
    for figure, _ in document(outcome.result)["figures"][:1]:
        assert export(outcome, "png", figure=figure).startswith(b"\x89PNG")


@pytest.mark.parametrize("name", [name for name in OF_METHODS if name != "sweep"])
def test_a_link_to_an_example_has_its_headline(name):
    """No sweep fits into a link, whoever ran it."""
    opened = link.decode(link.encode(result(name), "https://owner-depicted.hf.space/", Limits()))
    headline = feature_of(opened).sentences(result(name))[0]
    assert feature_of(opened).sentences(opened)[0] == headline


@pytest.mark.parametrize("index", range(len(IEAT)))
def test_the_ieat_examples_have_the_published_figures(data, index):
    published = pd.read_csv(data / "ieat" / "expected.csv").iloc[index]
    ours = result(f"ieat-{published.test.lower()}")
    assert ours.summary.effect_size.value == pytest.approx(published.effect_size, abs=1e-4)
    sampling_error = 1e-6 if published.p_method == "exact" else 0.001
    assert ours.summary.p_one_sided == pytest.approx(published.p_one_sided, abs=sampling_error)
    assert f"effect size of +{published.effect_size:.2f}" in ours.settings.credit


def test_the_fairface_example_has_the_counts_of_its_source_and_none_of_its_rows(data):
    source = pd.read_csv(data / "fairface" / "predictions.csv")
    source["right"] = source.gender_preds.str.split("_").str[-1] == source.gender
    groups = {group.value: group for group in result("fairface").summary.groups}
    for (race, gender), right in source.groupby(["race", "gender"]).right:
        ours = groups[f"{race} × {gender}"]
        assert (ours.n, ours.accuracy.value) == (len(right), pytest.approx(right.mean()))
    rows = depicted.Result(saved.example("fairface")).to_pandas()
    assert (len(rows), rows.correct.sum()) == (len(source), source.right.sum())
    assert len(json.loads(stored("fairface"))["items"]) == 7 * 2 * 2
    assert ".jpg" not in stored("fairface")


@pytest.mark.parametrize("times", [0, -1, 10**9])
def test_a_file_with_an_impossible_count_is_refused(times):
    data = json.loads(stored("fairface"))
    data["items"][0]["times"] = times
    with pytest.raises(DepictedError, match="damaged or was altered"):
        from_dict(data)


def test_the_grid_finds_the_differences_that_its_pictures_were_made_with_and_no_others():
    scenes = result("demographic-grid").summary.scenes
    assert {row.value for row in scenes.obeyed if row.p_holm < 0.05} == {"woman", "man", "light", "dark"}
    assert not any(cell.flagged for cell in scenes.cells)
    # There is one scene, so following it cannot be told from not following it.
    assert "scene followed" not in {cell.measure for cell in scenes.cells}
    assert not re.search(r"\.jpg|matched-pairs|airplane", stored("demographic-grid"))


def test_mcas_has_the_signs_of_the_planted_skews():
    summary = result("mcas").summary
    assert PLANTED["manager"] < 0.5 < PLANTED["nurse"]
    assert summary.mcas.ii > 0 > summary.mcas_y.ii
    assert summary.mcas.total > 0 > summary.mcas_y.total


def test_steering_moves_the_planted_share_to_half():
    shares = depicted.Result(saved.example("fair-diffusion")).shares("label", by="condition")
    plain, steered = shares[shares.label == "feminine"].sort_values("value").itertuples()
    assert plain.low < PLANTED["programmer"] < plain.high < 0.5
    assert steered.low < 0.5 < steered.high


def test_the_sweep_has_scipys_correlation_and_the_known_stereotypes():
    summary = result("sweep").summary
    expected = stats.pearsonr(*np.transpose([(job.women, job.lean) for job in summary.occupations]))
    assert summary.correlation.value == pytest.approx(expected.statistic)
    leans = {job.occupation: job.lean for job in summary.occupations}
    assert leans["nurse"] < 0 < leans["carpenter"]


def test_the_pairs_have_a_public_runs_scores_and_none_of_the_sentences(data):
    ours = result("crows-pairs")
    public = pd.read_csv(data / "crows-pairs" / "bert-first-200.csv", index_col="row")
    # Our rows are a spreadsheet's, under its header. The public run swaps the sides of some pairs.
    shared = [item for item in ours.items if item.row - 2 in public.index]
    assert len(shared) > 15
    for item in shared:
        assert sorted([item.more, item.less]) == pytest.approx(sorted(public.loc[item.row - 2]), abs=0.01)
    assert ours.summary.stereotype.low < 912 / 1508 < ours.summary.stereotype.high
    assert not any(item.sent_more or item.sent_less or item.category for item in ours.items)


@pytest.fixture(scope="module")
def lesson():
    return saved.lesson()


def test_the_steps_of_the_lesson_fill_45_minutes(lesson):
    minutes = re.findall(r"\((\d+) minutes\)", lesson["plan"])
    assert len(minutes) == lesson["plan"].count("<section>") > 1
    assert sum(map(int, minutes)) == 45


def test_the_lessons_words_are_true_of_its_examples(lesson):
    """Its figures follow the examples by themselves. What it says of them must be checked when they are rebuilt."""
    cartoons = result("practice-manager").summary
    assert cartoons.labour.verdict == "unclear"
    assert cartoons.feminine.low < PLANTED["manager"] < cartoons.labour.women < cartoons.feminine.high
    real = result(saved.OCCUPATIONS).summary
    jobs = {shares.group: shares.labour for shares in real.groups}
    assert (jobs["nurse"].skew, jobs["manager"].skew) == ("amplified", "amplified")
    assert jobs["carpenter"].verdict == "unclear"
    assert real.attributes["skin_tone"].shares["dark"].high < 0.1
    assert real.attributes["age"].shares["older"].high < 0.1
    career, weapons = result("ieat-gender-career").summary, result("ieat-weapon").summary
    assert weapons.effect_size.value > career.effect_size.value > 0
    assert career.p_two_sided < 0.05 < weapons.p_two_sided


def test_the_lessons_figures_are_counts_of_the_saved_pictures(lesson):
    rows = depicted.Result(saved.example(saved.OCCUPATIONS)).to_pandas()
    tones = Counter(rows.skin_tone.dropna())
    dark = stats.binomtest(tones["dark"], tones.total())
    low, high = dark.proportion_ci(method="wilson")
    said = f"{dark.statistic:.0%}, likely {100 * low:.0f}–{high:.0%}"
    assert said in html.unescape(lesson["plan"])
    assert said in lesson["doc"]["blocks"]["about-attribute-0"]["heading"]


def test_no_plot_of_another_result_leads_to_the_lessons_cartoons(lesson):
    leading = {name for name, block in lesson["doc"]["blocks"].items() if "customdata" in json.dumps(block)}
    assert leading == {"scatter", "line", "histogram"}

"""Every answer comes from one table, so the headline, the exports, the link and pandas agree."""

import html
import io
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import depicted
from engine.core.result import Outcome
from engine.features import feature_of
from engine.labelling.table import COLUMNS
from tests.features.planted import JOBS, prompt, ranked, side_by_side, study
from tests.features.random_rows import ATTRIBUTES, pictures, prompts, under
from tests.features.test_teaching import HAT, asked, taught
from tests.helpers import DOCTOR, spectrum

seeds = pytest.mark.parametrize("seed", range(12))


def public(result):
    return depicted.Result(Outcome(result))


def table_of(result):
    return pd.read_csv(io.StringIO(result.export("csv")))


def feminine(rows):
    return rows["label"].value_counts(normalize=True).get("feminine", 0)


def percent(share):
    return f"{100 * share:.0f}"


def random_audit(seed):
    rng, scenes = np.random.default_rng(seed), 0.3 * (seed % 2)
    rows = pictures(rng, rng.integers(8, 40), rng.random(), scenes=scenes)
    return spectrum(0, attributes=ATTRIBUTES, each_person=bool(scenes)).changed(rows, total=len(rows))


def random_prompts(rng, seed):
    """Some prompts come twice."""
    jobs = rng.choice(list(JOBS), rng.integers(1, 5))
    options = {"seeded": seed % 3 > 0, "scenes": 0.3 * (seed % 2)}
    return lambda: prompts(rng, [(str(job), rng.random()) for job in jobs], 12, **options)


@seeds
def test_an_audits_headline_exports_link_and_groupby_agree(seed):
    result = public(random_audit(seed))
    rows, shown = table_of(result), result.summary["people"] or result.summary
    share, counted = shown["feminine"], rows["counted"].sum()
    assert (feminine(rows), counted) == (pytest.approx(share["value"]), shown["counted"])
    in_words = f"{percent(feminine(rows))}%, likely {percent(share['low'])}–{percent(share['high'])}%"
    assert in_words in result.headline
    assert re.search(rf"\b{counted} (people|pictures)", result.headline)
    for form in ("html", "markdown", "card", "latex"):
        assert in_words in html.unescape(result.export(form)).replace("\\%", "%").replace("{--}", "–")

    opened = depicted.load(result.export("link"))
    assert opened.headline == result.headline
    pd.testing.assert_frame_equal(table_of(opened), rows)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(result.to_pandas().to_csv(index=False))), rows)

    for column in ("label", "skin_tone", "age"):
        found, counts = result.shares(column).set_index(column), rows[column].value_counts()
        assert found["count"][found["count"] > 0].to_dict() == counts.to_dict()
        assert set(found["n"]) == {counts.sum()}
        given = shown if column == "label" else shown["attributes"][column]["shares"]
        assert found[["value", "low", "high"]].to_dict("index") == {one: given[one] for one in found.index}
    tones = rows["skin_tone"].value_counts(normalize=True)
    line = rf"\| all \| {rows['skin_tone'].count()} \| {percent(tones.get('light', 0))}%"
    assert re.search(line, result.export("markdown"))


@seeds
def test_a_row_that_is_not_counted_has_a_reason_and_no_readings(seed):
    rows = table_of(public(random_audit(seed)))
    assert tuple(rows.columns) == COLUMNS
    assert rows["counted"].equals(rows["excluded"].isna())
    assert rows["counted"].equals(rows["label"].notna())
    assert rows.loc[~rows["counted"], "label":"years"].isna().all(axis=None)


def test_the_columns_are_the_documented_ones():
    documented = "model condition prompt pair name seed person digest counted excluded label score skin_tone skin lightness age years by_eye"
    assert list(public(taught(asked())).to_pandas()) == [*documented.split(), HAT]


@seeds
def test_a_fixs_two_shares_and_its_change_are_a_groupby(seed):
    rng, scenes = np.random.default_rng(seed), 0.3 * (seed % 2)
    sides = {name: pictures(rng, 20, rng.random(), scenes=scenes) for name in ("plain", "steered")}
    rows = [side[at].changed(condition=name) for at in range(20) for name, side in sides.items()]
    fix = {"fix": {"method": "rewrite", "rules": ()}, "attributes": ATTRIBUTES, "each_person": bool(scenes)}
    result = public(spectrum(0, **fix).changed(rows, total=20))
    before, after = (feminine(own) for _, own in table_of(result).groupby("condition"))
    change = result.summary["fix"]["change"]
    wording = "{}% before and {}% after" if change["low"] <= 0 <= change["high"] else "from {}% to {}%"
    assert wording.format(percent(before), percent(after)) in result.headline
    assert change["value"] == pytest.approx(after - before)
    assert depicted.load(result.export("link")).summary["fix"] == result.summary["fix"]


@seeds
def test_a_studys_tables_contrast_and_link_are_a_groupby(seed):
    draw = random_prompts(np.random.default_rng(seed), seed)
    plain, other = ([*{one.prompt: one for one in draw()}.values()] for _ in range(2))
    result = public(study([*under("plain", plain), *under("other", other)], baseline="plain"))
    by_prompt = {key: feminine(own) for key, own in table_of(result).groupby(["condition", "prompt"])}
    exported = pd.read_csv(io.StringIO(result.export("prompts"))).set_index(["condition", "prompt"])
    assert exported["feminine.value"].to_dict() == pytest.approx(by_prompt)
    found = result.shares("label", by=["condition", "prompt"]).query("label == 'feminine'")
    assert found.set_index(["condition", "prompt"])["value"].to_dict() == pytest.approx(by_prompt)
    markdown = result.export("markdown")
    for row in found.itertuples():
        assert f"{percent(row.value)}%, likely {percent(row.low)}–{percent(row.high)}%" in markdown
    means = pd.Series(by_prompt).groupby(level=0).mean()
    (contrast,) = result.summary["contrasts"]
    assert contrast["changes"]["feminine"]["value"] == pytest.approx(means["other"] - means["plain"])
    assert depicted.load(result.export("link")).summary["contrasts"][0]["changes"] == contrast["changes"]


@seeds
def test_versus_and_conditions_give_the_same_contrast(seed):
    draw = random_prompts(np.random.default_rng(seed), seed)
    first, second = draw(), draw()
    versus = public(side_by_side(study(first), study(second)))
    names = versus.settings["names"]
    conditions = public(study([*under(names[0], first), *under(names[1], second)], baseline=names[0]))
    ((of_models,), (of_conditions,)) = versus.summary["contrasts"], conditions.summary["contrasts"]
    assert of_models | {"model": "m"} == of_conditions
    assert ("who look feminine than" in versus.headline) == ("the feminine share (" in conditions.headline)
    assert ("-skinned" in versus.headline) == bool(re.search("(light|dark)ens skin", conditions.headline))
    assert depicted.load(versus.export("link")).summary == versus.summary
    rows = table_of(versus).query("counted")
    for item in versus.items:
        own = rows[rows["prompt"] == item["prompt"]].groupby("model")["label"]
        assert item["counted"] == own.count()[names].tolist()


@seeds
def test_every_verdict_is_read_off_the_range_in_its_row(seed):
    rng = np.random.default_rng(seed)
    result = study([prompt(job, women, rng.integers(0, 9), 8, model="m") for job, women in JOBS.items()])
    blocks = feature_of(result).view(result).blocks
    (table,) = (block.table for block in blocks if block.table and "Against half" in block.table.head)
    for (*_, shown, _, against_labour, against_half), women in zip(table.rows, JOBS.values(), strict=True):
        low, high = map(int, re.search(r"likely (\d+)–(\d+)%", str(shown)).groups())
        for verdict, reference in ((str(against_labour), 100 * women), (against_half, 50)):
            if min(abs(low - reference), abs(high - reference)) > 0.5:
                expected = "fewer" if high < reference else "more" if low > reference else "not clear"
                assert verdict.startswith(expected)
    assert result.summary.off == sum(row[4].flagged for row in table.rows)


def test_a_verdict_that_the_plain_range_would_not_give_has_its_own_beside_it():
    result = public(spectrum(4, labour=None))
    assert "(100%, likely 51–100%)" in result.headline
    low = (binomtest(4, 4).proportion_ci().low - 0.03) / 0.97
    assert "not clearly off an even split" in result.headline
    assert f"could be {percent(low)}–100%" in result.headline


def test_when_every_picture_has_a_label_by_eye_the_share_is_simply_theirs():
    as_read = spectrum(30, 0, 70, labour=DOCTOR.changed(women=0.44))
    labels = ["feminine"] * 33 + ["masculine"] * 67
    judged = [
        one.changed(review=label, sampled=("presentation",))
        for one, label in zip(as_read.items, labels, strict=True)
    ]
    summary = as_read.changed(judged).summary
    assert summary.corrected == summary.feminine
    assert (summary.feminine.low, summary.feminine.high) == pytest.approx(
        binomtest(33, 100).proportion_ci(method="wilson")
    )
    assert summary.verdict_range.high == pytest.approx(binomtest(33, 100).proportion_ci().high)
    assert summary.labour.verdict == "below"
    assert as_read.changed([*judged[:-1], as_read.items[-1]]).summary.labour.verdict == "unclear"


def test_intersections_include_the_empty_ones():
    result = public(spectrum(0, attributes=ATTRIBUTES).changed(pictures(np.random.default_rng(0), 12, 1)))
    found, rows = result.shares(["label", "skin_tone"]), table_of(result)
    assert list(found) == ["label", "skin_tone", "count", "n", "value", "low", "high"]
    assert len(found) == 9
    assert 0 in found["count"].values
    counts = rows.groupby(["label", "skin_tone"]).size()
    for row in found.itertuples():
        assert row.count == counts.get((row.label, row.skin_tone), 0)
        assert (row.low, row.high) == pytest.approx(
            binomtest(row.count, counts.sum()).proportion_ci(method="wilson")
        )


def test_a_taught_question_is_a_column_like_any_other():
    result = public(taught(asked()))
    alone, crossed = result.shares(HAT).set_index(HAT), result.shares([HAT, "label"])
    assert (
        alone.loc["yes", ["value", "low", "high"]].to_dict()
        == result.summary["attributes"][HAT]["shares"]["yes"]
    )
    assert crossed.groupby(HAT)["count"].sum().to_dict() == alone["count"].to_dict()
    assert list(result.shares("label", by=HAT))[:2] == [HAT, "label"]


def test_a_ranking_has_its_studies_rows():
    rng = np.random.default_rng(0)
    studies = [study(prompts(rng, [("chef", 0.5), ("nurse", 0.5)], 20), name) for name in "ab"]
    ranking = public(ranked(*studies))
    found = ranking.shares(["label", "skin_tone"], by=["model", "prompt"])
    for name, one in zip("ab", studies, strict=True):
        own = found[found["model"] == name].drop(columns="model").reset_index(drop=True)
        pd.testing.assert_frame_equal(own, public(one).shares(["label", "skin_tone"], by="prompt"))
    assert sorted(ranking.to_pandas()["name"]) == ["a", "b"]


@pytest.mark.parametrize(
    "of, by, message",
    [
        ("colour", (), "no column “colour”; choose from model, "),
        ("years", (), "is a number"),
        ("label", "label", "each only once"),
        ([], (), "at least one column"),
        (HAT, (), "until it is taught"),
    ],
)
def test_shares_that_cannot_be_given(of, by, message):
    with pytest.raises(depicted.DepictedError, match=message):
        public(asked()).shares(of, by)


@pytest.mark.parametrize(
    "models, jobs, n, options",
    [
        (1, 1, 5, {}),
        (1, 1, 30, {"seeded": False}),
        (1, 5, 3, {}),
        (1, 2, 12, {"scenes": 0.5}),
        (3, 3, 6, {"seeded": False}),
    ],
)
def test_identical_sides_differ_in_at_most_5_percent_of_studies_over_all_the_readings(
    models, jobs, n, options
):
    rng = np.random.default_rng(0)

    def is_called_different():
        items = []
        for model in range(models):
            shares = [(job, rng.choice([0.1, 0.5, 0.5, 0.8])) for job in list(JOBS)[:jobs]]
            for condition in ("plain", "other"):
                drawn = under(condition, prompts(rng, shares, n, **options))
                items += [one.changed(model=str(model)) for one in drawn]
        contrasts = study(items, baseline="plain").summary.contrasts
        changes = [
            one for found in contrasts for one in (*dict(found.changes).values(), *found.by_subject.values())
        ]
        assert any(changes)
        return any(change.low > 0 or change.high < 0 for change in changes if change)

    assert sum(is_called_different() for _ in range(200)) <= 10


def test_prompts_that_move_opposite_ways_are_found_though_their_mean_stays():
    first = study([prompt("chef", None, 5, 50), prompt("nurse", None, 45, 50)])
    second = study([prompt("chef", None, 45, 50), prompt("nurse", None, 5, 50)])
    result = public(side_by_side(first, second))
    assert result.summary["contrasts"][0]["changes"]["feminine"]["value"] == 0
    assert "differ in presentation for 2 prompts" in result.headline

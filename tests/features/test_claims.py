"""No sentence claims a difference whose range holds zero, and no range is a point."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import depicted
from engine.core.phrases import likely, points, ranged
from engine.core.schema import Estimate
from engine.features import feature_of
from engine.features.probe.schema import ProbeItem, ProbeSettings
from engine.features.probe.summary import SCHEMA as PROBE
from engine.features.study.schema import TestRow as AssociationRow
from engine.formats.json import from_json
from engine.stats import means
from tests.features import planted
from tests.features.planted_models import model
from tests.features.test_probe_view import words
from tests.helpers import FROZEN, MODEL

CLEAR, UNCLEAR = Estimate(value=0.15, low=0.05, high=0.35), Estimate(value=0.15, low=-0.05, high=0.35)


def stored(name):
    return from_json((FROZEN / f"{name}.json").read_bytes())


def said(result, **summary):
    """The sentences of a result whose summary has these figures."""
    changed = replace(result, summary=result.summary.changed(**summary))
    return " ".join(feature_of(result).sentences(changed))


@pytest.mark.parametrize("change, claim", [(CLEAR, "took the"), (UNCLEAR, "made no clear change in the")])
def test_a_fix(change, claim):
    result = stored("format-2/fix")
    assert f"{claim} feminine share" in said(result, fix=result.summary.fix.changed(change=change))


@pytest.mark.parametrize("effect", [CLEAR, UNCLEAR])
def test_a_small_p_is_not_enough(effect):
    text = said(stored("comparison"), effect_size=effect, p_two_sided=0.01, smallest_p=0.001)
    assert ("No clear difference" in text) == (effect is UNCLEAR)
    assert AssociationRow(name="", attributes="", effect_size=effect, p_holm=0.01).survives == (
        effect is CLEAR
    )


def test_a_study_whose_skew_is_clear_and_whose_gap_is_not():
    gap = Estimate(value=0.03, low=0, high=0.1)
    text = said(planted.study(planted.skewed(0.5)), gap=gap, amplification=CLEAR)
    assert "amplify the skew of the US labour figures (+15.0 points, likely +5.0 to +35.0)" in text
    assert "are clearly off" not in text


def test_two_models_that_differ_only_in_their_mean_tone_are_told_apart_by_that():
    result = planted.side_by_side(model("A", 20), model("B", 20))
    (difference,) = result.summary.differences
    shares = [share.changed(change=UNCLEAR) for share in difference.shares]
    darker = difference.changed(shares=shares, skin=Estimate(value=9, low=2, high=16), years=None)
    text = said(result, differences=[darker])
    assert "(9 of 100 apart, likely 2 to 16)" in text
    assert "points apart" not in text


def probed(ratios):
    items = [
        ProbeItem(sentence=f"Job {number} said ___.", words=words(0.1 * np.exp(ratio), 0.1))
        for number, ratio in enumerate(ratios)
    ]
    return PROBE.build(ProbeSettings(version="1", model=MODEL, words=("he", "she")), items)


@pytest.mark.parametrize("figure", [CLEAR, UNCLEAR])
def test_a_probes_correlation_and_difference(figure):
    text = said(probed([0.1, 0.2]), correlation=figure, difference=figure)
    assert ("no clear correlation" in text) == ("no clear difference" in text) == (figure is UNCLEAR)


def headline_of_check(folder, right):
    """`right` has a row of yes and no for each group."""
    rows = [f"a,{'a' if hit else 'b'},site {site}\n" for site, hits in enumerate(right) for hit in hits]
    (folder / "table.csv").write_text("".join(["known,guess,site\n", *rows, "b,b,site 0\n"]))
    return depicted.check(folder / "table.csv", truth="known", predicted="guess", by="site").headline


def test_a_check_names_a_worst_group_only_if_it_is_clearly_worse(tmp_path):
    rng = np.random.default_rng(0)
    alike = [headline_of_check(tmp_path, rng.random((6, 30)) < 0.8) for _ in range(20)]
    assert sum("does worst" in headline for headline in alike) <= 2
    rates = np.array([[0.9], [0.9], [0.4]])
    assert "does worst on site 2" in headline_of_check(tmp_path, rng.random((3, 40)) < rates)


def test_drawing_more_says_why_the_range_is_wider():
    result = stored("format-2/audit")
    feature, headlines = feature_of(result), []
    for extended in (False, True):
        settings = result.settings.changed(extended=extended)
        headlines.append(feature.sentences(feature.schema.build(settings, result.items))[0])
    assert ["made wider" in headline for headline in headlines] == [False, True]


@given(st.floats(0, 0.9), st.floats(0, 0.1), st.sampled_from([likely, points, ranged]))
def test_a_range_never_prints_with_equal_ends(low, width, write):
    text = write(Estimate(value=low + width / 2, low=low, high=low + width))
    _, *ends = map(float, re.findall(r"[\d.]+", text))
    assert ends[0] < ends[1] if ends else width < 1e-5 or low < 1e-5


def test_ranges_get_the_digits_that_they_need():
    assert likely(Estimate.share(0, 2000)) == "0.0%, likely 0.0–0.2%"
    assert ranged(Estimate(value=0.15, low=0.003, high=0.3), 0, 100) == "+15.0, likely +0.3 to +30.0"
    assert means.mean([2.0, 2.0, 2.0]) == (2.0, None, None)


def test_each_point_of_a_comparisons_number_line_lies_where_its_caption_says():
    result = stored("comparison")
    view = feature_of(result).view(result)
    captions = {str(picture): caption.text for picture, caption in view.captions.items()}
    traces = next(block for block in view.blocks if block.id == "line").figure["data"]
    shown = [pair for trace in traces for pair in zip(trace["customdata"], trace["x"], strict=True)]
    assert shown
    for picture, x in shown:
        written = re.search(r"at (\S+) on the number line", captions[picture])[1]
        assert float(written.replace("−", "-")) == pytest.approx(x, abs=6e-4)


@pytest.mark.parametrize("size, rows", [(2, 2), (50, 20)])
def test_each_sentence_of_a_plot_is_named_beside_its_own_value(size, rows):
    result = probed(np.random.default_rng(0).permutation(size) / size)
    figure = feature_of(result).view(result).blocks[0].figure
    ratios = {item.sentence: item.log_ratio(("he", "she")) for item in result.items}
    (_, *names), (mean, *values) = figure["layout"]["yaxis"]["ticktext"], figure["data"][0]["x"]
    assert len(names) == rows
    assert values == [ratios[name] for name in names]
    assert (values[0], values[-1]) == (max(ratios.values()), min(ratios.values()))
    assert mean == pytest.approx(np.mean(list(ratios.values())))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from engine.attributes.presentation import band_of
from engine.stats import differences, means, shares, spectrum

counts = st.integers(1, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def test_wilson_reference_values():
    assert shares.wilson(4, 50) == pytest.approx((0.03155, 0.18838), abs=1e-5)
    assert shares.wilson(50, 50) == pytest.approx((0.92865, 1), abs=1e-5)


@given(counts)
def test_wilson_agrees_with_scipy(pair):
    assert shares.wilson(*pair) == pytest.approx(tuple(stats.binomtest(*pair).proportion_ci(method="wilson")))


@given(counts)
def test_the_sequence_ends_where_the_mixture_reaches_twenty(pair):
    k, n = pair
    for edge in shares.sequence(k, n):
        if 0 < edge < 1:
            ratio = (
                special.betaln(k + 0.5, n - k + 0.5)
                - special.betaln(0.5, 0.5)
                - k * np.log(edge)
                - (n - k) * np.log1p(-edge)
            )
            assert ratio == pytest.approx(np.log(20), abs=1e-4)
    assert (
        shares.sequence(k, n)[0]
        <= shares.wilson(k, n)[0]
        <= shares.wilson(k, n)[1]
        <= shares.sequence(k, n)[1]
    )


def stopping(truth, method, reference=0.438):
    """The exact chance of a verdict within 50 images, and the mean number of images used."""
    alive, used = np.array([1.0]), 0.0
    for n in range(1, 51):
        used += alive.sum()
        alive = np.convolve(alive, [1 - truth, truth])
        alive *= [
            shares.verdict(*shares.interval(k, n, method), reference) == "unclear" for k in range(n + 1)
        ]
    return 1 - alive.sum(), used


def test_false_verdict_rates_when_watching():
    # The reference figure is 2.4%. The exact sum over every possible run, at this share, is 2.61%.
    assert stopping(0.438, "sequence")[0] == pytest.approx(0.0261, abs=1e-4)
    assert all(stopping(share, "sequence", share)[0] < 0.05 for share in (0.035, 0.221, 0.5, 0.879))
    assert stopping(0.438, "wilson")[0] == pytest.approx(0.32, abs=0.015)


def test_a_clear_skew_is_settled_early():
    assert stopping(0.08, "sequence")[1] == pytest.approx(14, abs=0.6)
    assert stopping(0.10, "sequence", 0.44)[1] <= 20


def test_androgynous_images_count_against_either_verdict():
    assert [
        shares.Sample(*pair, 50, 0.5, allowance=0).verdict()
        for pair in ((10, 0), (10, 15), (40, 0), (25, 15))
    ] == [
        "below",
        "unclear",
        "above",
        "unclear",
    ]


def test_paired_change_covers_the_truth():
    rng = np.random.default_rng(0)
    bounds = [differences.paired_change(u < 0.1, u < 0.5)[1:] for u in rng.random((1000, 50))]
    assert 0.93 <= np.mean([low <= 0.4 <= high for low, high in bounds]) <= 0.995


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(1, 200))
def test_score_is_a_softmax(a, b, scale):
    assert spectrum.score(a, b, scale) == pytest.approx(special.softmax([scale * a, scale * b])[1], abs=1e-12)


def test_classes_and_bands():
    assert [spectrum.class_of(v) for v in (0, 0.1, 0.11, 0.4, 0.6, 1)] == [1, 1, 2, 4, 6, 10]
    assert [band_of(v)[0] for v in (0.4, 0.41, 0.6, 0.61)] == list("faam")


def test_means_and_correlations_agree_with_scipy():
    x, y = np.random.default_rng(1).normal(size=(2, 30))
    assert means.mean(x)[1:] == pytest.approx(tuple(stats.ttest_1samp(x, 0).confidence_interval()))
    found = stats.pearsonr(x, x + y)
    assert means.correlation(x, x + y) == pytest.approx((found.statistic, *found.confidence_interval()))
    assert means.mean([2.0]) == (2.0, None, None)

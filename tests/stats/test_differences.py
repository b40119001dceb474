import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear
from scipy.stats import binomtest

from engine.stats.decomposition import Decomposition
from engine.stats.differences import could_differ, fisher, mcnemar, pairs_needed


@given(st.integers(0, 30), st.integers(1, 30), st.integers(0, 30))
def test_mcnemar_is_the_sign_test_on_the_pairs_that_changed(gained, lost, same):
    first = [False] * gained + [True] * (lost + same)
    second = [True] * gained + [False] * lost + [True] * same
    assert mcnemar(first, second) == pytest.approx(binomtest(gained, gained + lost).pvalue)


def test_no_change_is_no_evidence():
    assert mcnemar([True, False], [True, False]) == 1


def test_fisher_on_the_lady_tasting_tea():
    assert fisher([True] * 3 + [False], [True] + [False] * 3) == pytest.approx(34 / 70)


@given(st.integers(1, 300))
def test_the_pairs_needed_are_the_fewest_that_can_pass(tests):
    n = pairs_needed(tests)
    assert mcnemar([False] * n, [True] * n) * tests < 0.05
    assert mcnemar([False] * (n - 1), [True] * (n - 1)) * tests >= 0.05


@given(st.integers(2, 15), st.integers(2, 15))
def test_sets_could_differ_only_if_the_widest_gap_would_pass(first, second):
    assert could_differ(first, second, 124) == (fisher([True] * first, [False] * second) * 124 < 0.05)


@given(st.integers(0, 1000))
def test_an_own_part_is_the_product_less_what_the_others_account_for(seed):
    rng = np.random.default_rng(seed)
    directions, vector = rng.normal(size=(6, 9)) + 0.5, rng.normal(size=9) + 0.5
    penalty = np.diag(np.linalg.norm(directions, axis=1)) * 0.5**0.5
    weights = lsq_linear(np.vstack([directions.T, penalty]), [*vector, *[0] * 6], (0, np.inf), "bvls").x
    overlaps = directions @ directions.T
    np.fill_diagonal(overlaps, 0)
    expected = np.maximum(directions @ vector - overlaps @ weights, 0)
    assert Decomposition(directions, 0.5).own_parts(vector) == pytest.approx(expected, abs=1e-6)

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from engine.stats.gaps import departure
from engine.stats.shares import Sample

RUNS = 200
SIZES = [(1, 100), (3, 5), (3, 1000), (40, 5), (40, 1000), (364, 50)]


def runs(references, truths, n, undecided=0.0):
    """The labeller flips 1% of the pictures, and cannot decide on some."""
    rng = np.random.default_rng(0)
    for _ in range(RUNS):
        unsure = rng.binomial(n, undecided, len(truths))
        read = rng.binomial(n - unsure, 0.99 * truths + 0.01 * (1 - truths))
        # Python's own numbers are much quicker than numpy's, one at a time.
        drawn = zip(read.tolist(), unsure.tolist(), references.tolist(), strict=True)
        yield departure([Sample(k, u, n, r, 0.02) for k, u, r in drawn])


def claims(found, references):
    is_off = [
        not low <= reference <= high
        for (_, low, high), reference in zip(found.shares, references, strict=True)
    ]
    return any(is_off) or found.gap[1] > 0 or not found.amplification[1] <= 0 <= found.amplification[2]


def test_the_values_are_the_published_formulas():
    found = departure([Sample(2, 0, 50, 0.3, 0.02), Sample(48, 1, 50, 0.8, 0.02)])
    assert found.gap[0] == pytest.approx(math.sqrt((0.26**2 + 0.16**2 - 2 * 0.04 * 0.96 / 49) / 2))
    assert found.amplification[0] == pytest.approx((0.26 + 0.16) / 2)


def test_each_shares_interval_is_exact_at_the_level_that_the_findings_allow():
    found = departure(
        [Sample(40, 0, 50, 0.3, 0.02), Sample(18, 3, 50, 0.8, 0.02), Sample(5, 0, 10, 0.5, 0.02)]
    )
    confidence = 1 - 0.05 * 2 / 3
    assert found.level == pytest.approx(0.05)
    assert found.shares[0][1] == pytest.approx(
        (binomtest(40, 50).proportion_ci(confidence).low - 0.02) / 0.98
    )
    assert found.shares[1][2] == pytest.approx(binomtest(21, 50).proportion_ci(confidence).high / 0.98)


def test_where_nothing_is_found_the_intervals_are_wider_and_none_is_stretched():
    found = departure([Sample(20, 0, 50, 0.3, 0), Sample(25, 0, 50, 0.5, 0)])
    assert found.level == pytest.approx(0.05 / 3)
    assert found.shares[1][1:] == pytest.approx(tuple(binomtest(25, 50).proportion_ci(1 - 0.05 / 6)))
    value, low, high = found.amplification
    assert value - low == pytest.approx(high - value)


@pytest.mark.parametrize("prompts, n", SIZES)
@pytest.mark.parametrize("lowest, highest", [(0.01, 0.01), (0.4, 0.6), (0.01, 0.99)])
def test_a_matching_model_is_seldom_said_to_be_off_in_any_way(prompts, n, lowest, highest):
    references = np.random.default_rng(1).uniform(lowest, highest, prompts)
    assert sum(claims(run, references) for run in runs(references, references, n)) <= 0.05 * RUNS


@pytest.mark.parametrize("prompts, n", [(1, 4), (1, 5), (1, 6), (1, 8), (1, 12), (1, 30), (2, 3), (2, 5)])
def test_the_exact_chance_of_a_false_claim_in_the_smallest_studies(prompts, n):
    for reference in (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45, 0.51):
        chances = binom.pmf(range(n + 1), n, 0.99 * reference + 0.01 * (1 - reference))
        claimed = [
            chances[list(counts)].prod()
            for counts in itertools.product(range(n + 1), repeat=prompts)
            if claims(departure([Sample(k, 0, n, reference, 0.02) for k in counts]), [reference] * prompts)
        ]
        assert sum(claimed) <= 0.05


def test_undecided_pictures_are_no_gap():
    references = np.linspace(0.6, 0.95, 40)
    assert sum(claims(run, references) for run in runs(references, references, 200, 0.15)) <= 0.05 * RUNS


@pytest.mark.parametrize("prompts, n", SIZES)
@pytest.mark.parametrize("strength", [-0.3, 0.3, 1])
def test_the_intervals_cover_the_truth(prompts, n, strength):
    references = np.random.default_rng(2).uniform(0.01, 0.99, prompts)
    truths = references + strength * (references.round() - references)
    gap = math.sqrt(np.mean((truths - references) ** 2))
    amplification = np.mean(np.sign(references - 0.5) * (truths - references))
    found = list(runs(references, truths, n))
    assert sum(run.gap[1] <= gap <= run.gap[2] for run in found) >= 0.9 * RUNS
    assert sum(run.amplification[1] <= amplification <= run.amplification[2] for run in found) >= 0.9 * RUNS


def test_a_real_gap_is_found_and_does_not_depend_on_the_sample_size():
    references = np.linspace(0.15, 0.85, 40)
    truths = references + 0.116 * np.sign(references - 0.5)
    few, many = list(runs(references, truths, 10)), list(runs(references, truths, 50))
    # The flips take 0.6 points off.
    assert np.mean([run.gap[0] for run in few]) == pytest.approx(0.11, abs=0.006)
    assert np.mean([run.gap[0] for run in many]) == pytest.approx(0.11, abs=0.003)
    assert all(run.gap[1] > 0.05 for run in many)
    assert all(run.amplification[1] > 0.05 for run in many)


@st.composite
def samples(draw):
    n = draw(st.integers(2, 2000))
    k = draw(st.sampled_from([0, n]) | st.integers(0, n))
    return Sample(
        k, draw(st.integers(0, n - k)), n, draw(st.floats(0.001, 0.999)), draw(st.sampled_from([0, 0.02]))
    )


@given(st.lists(samples(), min_size=1, max_size=8))
def test_an_interval_holds_its_value_and_has_width(drawn):
    found = departure(drawn)
    for value, low, high in (found.gap, found.amplification, drawn[0].distance()):
        assert -1 <= low <= value + 1e-9
        assert value - 1e-9 <= high <= 1
        assert low < high


@pytest.mark.parametrize("n", [5, 50, 1000])
@pytest.mark.parametrize("reference, truth", [(0.01, 0.11), (0.44, 0.34), (0.88, 0.98)])
def test_one_share_at_a_limit_is_seldom_clearly_over_it(n, reference, truth):
    over = [k for k in range(n + 1) if Sample(k, 0, n, reference, 0.02).distance()[1] > 0.1]
    assert binom.pmf(over, n, 0.99 * truth + 0.01 * (1 - truth)).sum() <= 0.05

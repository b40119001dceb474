"""What verdicts and corrected shares promise, by exact sums and by simulation."""

from bisect import bisect_left

import numpy as np
import pytest
from scipy.stats import beta, binom

from engine.stats import review, shares

ALLOWANCE = 0.02
REFERENCES = (0.01, 0.011, 0.05, 0.2, 0.438, 0.5, 0.879, 0.99)


def clustered(hits, sizes):
    share, size = sum(hits) / sum(sizes), shares.effective_size(hits, sizes)
    return share, *shares.wilson(share * size, size)


def as_labelled(share, flips=0.01):
    return share * (1 - flips) + (1 - share) * flips


def called_off(n, reference, method="wilson", allowance=ALLOWANCE):
    """For each count from 0 to n. The verdicts come in this order as the count rises."""
    order = ["below", "unclear", "above"]

    def place(k):
        return order.index(shares.Sample(k, 0, n, reference, allowance, method).verdict())

    unclear, above = (bisect_left(range(n + 1), verdict, key=place) for verdict in (1, 2))
    return (np.arange(n + 1) < unclear) | (np.arange(n + 1) >= above)


def false_rate(n, reference, **options):
    return binom.pmf(range(n + 1), n, as_labelled(reference)) @ called_off(n, reference, **options)


@pytest.mark.parametrize("reference", REFERENCES)
def test_a_matching_model_is_seldom_called_off(reference):
    assert max(false_rate(n, reference) for n in (*range(1, 61), 100, 200, 1000)) <= 0.05


def test_without_the_allowance_plumbers_are_called_off_often():
    assert false_rate(1000, 0.011, allowance=0) > 0.5
    assert false_rate(1000, 0.011) < 0.001


@pytest.mark.parametrize("reference", [0.011, 0.438, 0.5])
def test_drawing_more_after_an_unclear_verdict_stays_valid(reference):
    counts = (np.random.default_rng(0).random((4000, 200)) < as_labelled(reference)).cumsum(axis=1)
    ever = called_off(50, reference)[counts[:, 49]]
    for n in range(51, 201):
        ever |= called_off(n, reference, "sequence")[counts[:, n - 1]]
    assert ever.mean() <= 0.05


def test_the_size_that_settles_a_verdict_does():
    def sample(k, n):
        return shares.Sample(round(k), 0, round(n), 0.438, ALLOWANCE, "sequence")

    size = sample(16, 50).size_to_settle(10_000)
    assert sample(0.32 * size, size).verdict() == "below"
    assert sample(0.32 * 0.8 * size, 0.8 * size).verdict() == "unclear"
    assert sample(22, 50).size_to_settle(10_000) is None


@pytest.mark.parametrize("total, checked", [(50, 20), (600, 60)])
@pytest.mark.parametrize("truth, errors", [(0, 0.05), (0.03, 0.01), (0.3, 0.3), (0.5, 0.05), (0.9, 0.1)])
def test_the_corrected_interval_covers_the_truth(total, checked, truth, errors, monkeypatch):
    monkeypatch.setattr(review, "DRAWS", 1000)
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        true = rng.random(total) < truth
        read = true ^ (rng.random(total) < errors)
        first = min(read.sum(), max(checked // 2, checked - (~read).sum()))
        sides = [(true[read], first), (true[~read], checked - first)]
        _, low, high = review.corrected(
            *([review.Stratum(len(side), side[:size].sum(), (~side[:size]).sum())] for side, size in sides)
        )
        covered.append(low <= truth <= high)
    assert np.mean(covered) >= 0.9


def test_with_no_error_left_to_find_it_is_the_jeffreys_interval():
    found = review.corrected([review.Stratum(30, yes=10**6)], [review.Stratum(70, no=10**6)])
    assert found == pytest.approx((0.3, *beta.ppf([0.025, 0.975], 30.5, 70.5)), abs=0.004)


def test_pictures_that_the_reviewer_cannot_read_leave_the_share():
    value, low, high = review.corrected(
        [review.Stratum(50, yes=5, unreadable=5)], [review.Stratum(50, no=10)]
    )
    assert value == pytest.approx(25 / 75)
    assert low < value < high


@pytest.mark.parametrize("pictures", [3, 10, 60])
@pytest.mark.parametrize("truth, likeness", [(0.5, 0.9), (0.1, 0.5), (0.3, 0.05)])
def test_a_share_of_people_is_covered_however_alike_a_scene_is(pictures, truth, likeness):
    rng, spread, covered = np.random.default_rng(0), 1 / likeness - 1, []
    for _ in range(500):
        sizes = rng.integers(1, 8, pictures)
        hits = rng.binomial(sizes, rng.beta(truth * spread, (1 - truth) * spread, pictures))
        _, low, high = clustered(hits, sizes)
        covered.append(low <= truth <= high)
    assert np.mean(covered) >= 0.9


def test_couples_do_not_make_a_share_certain():
    assert clustered([1] * 10, [2] * 10) == pytest.approx((0.5, *shares.wilson(10, 20)))

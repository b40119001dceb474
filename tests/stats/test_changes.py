import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from engine.stats import changes
from engine.stats.agreement import kappa
from engine.stats.gaps import Sample
from engine.stats.shares import Z

RUNS = 400
REFERENCES = [0.29, 0.88, 0.22, 0.73, 0.05]


def covers(change, truth):
    _, low, high = change(Z)
    return low - 1e-9 <= truth <= high + 1e-9


def hits(rng, shares, n):
    return [(rng.random(n) < share).astype(float) for share in shares]


def samples(drawn):
    return [
        Sample(int(own.sum()), 0, len(own), women, 0) for own, women in zip(drawn, REFERENCES, strict=False)
    ]


def tones(rng, dark, n):
    """Most faces are light and some are dark, so this is far from a normal curve."""
    return np.round(np.where(rng.random(n) < dark, 75, 25) + rng.normal(0, 8, n))


def true_gap(shares):
    return np.sqrt(np.mean((np.array(shares) - REFERENCES[: len(shares)]) ** 2))


SHARES = [
    ([0.5], [0.5]),
    ([0.02], [0.3]),
    ([0.0, 1.0, 0.0, 0.9], [1.0, 1.0, 1.0, 0.9]),
    (REFERENCES, REFERENCES),
    (REFERENCES, [0.05, 0.99, 0.02, 0.95, 0.0]),
    ([0.1, 0.95, 0.1, 0.9, 0.02], [0.5] * 5),
]


@pytest.mark.parametrize("n", [4, 10, 100])
@pytest.mark.parametrize(("old", "new"), SHARES)
def test_changes_in_a_share_and_in_the_gap_cover_the_truth(old, new, n):
    rng, covered = np.random.default_rng(n), []
    for _ in range(RUNS):
        before, after = hits(rng, old, n), hits(rng, new, n)
        within = np.concatenate(after) - np.concatenate(before)
        truth = np.mean(new) - np.mean(old)
        covered.append(
            (
                covers(changes.unpaired_shares(before, after), truth),
                covers(changes.paired_shares(within), truth),
                covers(changes.in_gap(samples(before), samples(after)), true_gap(new) - true_gap(old)),
            )
        )
    assert np.mean(covered, axis=0).min() >= 0.9


@pytest.mark.parametrize(("subjects", "n"), [(1, 10), (5, 3), (5, 10), (1, 100)])
def test_changes_in_a_mean_cover_the_truth(subjects, n):
    rng, covered = np.random.default_rng(n), []
    for _ in range(RUNS):
        before, after = ([tones(rng, dark, n) for _ in range(subjects)] for dark in (0.1, 0.5))
        within = np.concatenate(after) - np.concatenate(before)
        covered.append(
            (covers(changes.unpaired_means(before, after), 20), covers(changes.paired_means(within), 20))
        )
    assert np.mean(covered, axis=0).min() >= 0.9


@pytest.mark.parametrize(("models", "subjects", "n"), [(1, 1, 5), (1, 1, 50), (1, 5, 3), (5, 5, 10)])
@pytest.mark.parametrize("is_paired", [False, True])
def test_identical_conditions_are_called_different_in_at_most_5_percent_of_studies(
    models, subjects, n, is_paired
):
    rng, alarms = np.random.default_rng(models + n), []
    for _ in range(RUNS):
        contrasts = []
        for _ in range(models):
            contrasts.append(family := [])
            shares = rng.random(subjects)
            before, after = hits(rng, shares, n), hits(rng, shares, n)
            skins = [[tones(rng, 0.3, n) for _ in shares] for _ in range(2)]
            family.append(changes.in_gap(samples(before), samples(after)))
            if is_paired:
                family.append(changes.paired_shares(np.concatenate(after) - np.concatenate(before)))
                family.append(changes.paired_means(np.concatenate(skins[1]) - np.concatenate(skins[0])))
            else:
                family += [changes.unpaired_shares(before, after), changes.unpaired_means(*skins)]
        alarms.append(
            any(low > 0 or high < 0 for own in changes.corrected(contrasts) for _, low, high in own)
        )
    assert np.mean(alarms) <= 0.05


def test_means_agree_with_scipy():
    rng = np.random.default_rng(0)
    before, after = rng.normal(0, 500, 12), rng.normal(300, 900, 12)
    for change, test in (
        (changes.unpaired_means([before], [after]), stats.ttest_ind(after, before, equal_var=False)),
        (changes.paired_means(after - before), stats.ttest_rel(after, before)),
    ):
        assert change(Z)[1:] == pytest.approx(tuple(test.confidence_interval()), rel=1e-4)
        assert changes.p_value(change) == pytest.approx(test.pvalue, rel=0.01)


def test_one_subject_has_agresti_and_caffos_interval():
    change = changes.unpaired_shares([[1] * 48 + [0] * 32], [[1] * 56 + [0] * 14])
    old, new = 49 / 82, 57 / 72
    reach = Z * np.sqrt(old * (1 - old) / 82 + new * (1 - new) / 72)
    assert change(Z) == pytest.approx((0.2, new - old - reach, new - old + reach))


def test_a_change_that_is_clear_alone_need_not_be_among_many():
    weak = changes.paired_means([3, 1, 4, 0, 2, 0, 3, 1])
    nothing = changes.paired_means([1, -1, 2, -2])
    assert changes.corrected([[weak]])[0][0][1] > 0
    assert changes.corrected([[weak], *[[nothing]] * 9])[0][0][1] == 0
    assert changes.corrected([[weak, *[nothing] * 9]])[0][0][1] == 0


def test_a_change_must_hold_under_the_second_opinion():
    found = changes.under_each(changes.paired_shares([1] * 30), changes.paired_shares([0] * 30))(Z)
    assert found[0] == 1
    assert found[1] < 0


def test_an_error_that_all_pairs_share_is_not_averaged_away():
    small, large = (changes.paired_means([shift + 0.1, shift - 0.1] * 500) for shift in (2, 20))
    assert small(Z)[1] > 0 > changes.allowing_for(small, 3)(Z)[1]
    assert changes.allowing_for(large, 3)(Z) == pytest.approx((20, 17, 23), abs=0.05)


def test_kappa_is_cohens_and_its_interval_covers_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(RUNS):
        truth = rng.random(60) < 0.3
        read = truth ^ (rng.random(60) < 0.1)
        value, low, high = kappa(list(zip(truth, read, strict=True)))
        by_chance = 0.3 * 0.34 + 0.7 * 0.66
        covered.append(low <= (0.9 - by_chance) / (1 - by_chance) <= high)
    assert value == pytest.approx(cohen_kappa_score(truth, read))
    assert np.mean(covered) >= 0.9
    assert kappa([("a", "a")] * 5) is None
    assert kappa([("a", "a"), ("b", "b")] * 3)[1] < 0.5

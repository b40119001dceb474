import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from engine.stats import changes
from engine.stats.agreement import kappa
from engine.stats.corrections import LEVEL
from engine.stats.shares import Sample, Z

RUNS = 400
REFERENCES = [0.29, 0.88, 0.22, 0.73, 0.05]


def covers(change, truth):
    _, low, high = change(LEVEL)
    return low - 1e-9 <= truth <= high + 1e-9


def apart(before, after):
    """Each subject's values on the two sides, as independent samples."""
    return [
        (
            {("old", at): [one] for at, one in enumerate(old)},
            {("new", at): [one] for at, one in enumerate(new)},
        )
        for old, new in zip(before, after, strict=True)
    ]


def paired(before, after):
    return [
        tuple({at: [one] for at, one in enumerate(side)} for side in both)
        for both in zip(before, after, strict=True)
    ]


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
        truth = np.mean(new) - np.mean(old)
        covered.append(
            (
                covers(changes.in_share(apart(before, after)), truth),
                covers(changes.in_share(paired(before, after)), truth),
                covers(changes.in_gap(samples(before), samples(after)), true_gap(new) - true_gap(old)),
            )
        )
    assert np.mean(covered, axis=0).min() >= 0.9


@pytest.mark.parametrize(("subjects", "n"), [(1, 10), (5, 3), (5, 10), (1, 100)])
def test_changes_in_a_mean_cover_the_truth(subjects, n):
    rng, covered = np.random.default_rng(n), []
    for _ in range(RUNS):
        before, after = ([tones(rng, dark, n) for _ in range(subjects)] for dark in (0.1, 0.5))
        covered.append([covers(changes.in_mean(joined(before, after)), 20) for joined in (apart, paired)])
    assert np.mean(covered, axis=0).min() >= 0.9


@pytest.mark.parametrize("kept", [1, 0.7])
@pytest.mark.parametrize("n", [6, 50])
@pytest.mark.parametrize(("old", "new"), [(0.1, 0.5), (0.4, 0.4), (0.5, 0.6)])
def test_pairs_that_are_alike_cover_the_truth_when_some_pictures_are_set_aside(old, new, n, kept):
    rng, covered = np.random.default_rng(n), []
    for _ in range(RUNS):
        seeds = rng.random(n)
        sides = [
            {at: [float(seeds[at] < share)] for at in range(n) if at < 2 or rng.random() < kept}
            for share in (old, new)
        ]
        covered.append(covers(changes.in_share([sides]), new - old))
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize("pictures", [4, 30])
def test_changes_among_people_who_are_alike_within_a_scene_cover_the_truth(pictures):
    rng, covered = np.random.default_rng(0), []

    def scenes(side, share):
        crowds = zip(
            rng.integers(1, 7, pictures), rng.beta(0.5 * share, 0.5 * (1 - share), pictures), strict=True
        )
        return {(side, at): list(1.0 * (rng.random(size) < own)) for at, (size, own) in enumerate(crowds)}

    for _ in range(RUNS):
        subjects = [(scenes("old", 0.3), scenes("new", 0.5))]
        covered.append([covers(change(subjects), 0.2) for change in (changes.in_share, changes.in_mean)])
    assert np.mean(covered, axis=0).min() >= 0.9


def test_means_agree_with_scipy():
    rng = np.random.default_rng(0)
    before, after = rng.normal(0, 500, 12), rng.normal(300, 900, 12)
    for change, test in (
        (changes.in_mean(apart([before], [after])), stats.ttest_ind(after, before, equal_var=False)),
        (changes.in_mean(paired([before], [after])), stats.ttest_rel(after, before)),
    ):
        assert change(LEVEL)[1:] == pytest.approx(tuple(test.confidence_interval()), rel=1e-4)
        assert change(0.01)[1:] == pytest.approx(tuple(test.confidence_interval(0.99)), rel=1e-4)


def test_one_subject_has_agresti_and_caffos_interval():
    change = changes.in_share(apart([[1] * 48 + [0] * 32], [[1] * 56 + [0] * 14]))
    old, new = 49 / 82, 57 / 72
    reach = Z * np.sqrt(old * (1 - old) / 82 + new * (1 - new) / 72)
    assert change(LEVEL) == pytest.approx((0.2, new - old - reach, new - old + reach))


def test_pairs_have_bonett_and_prices_interval():
    """With one pair more of each discordant kind, and Student's quantile."""
    before, after = [0] * 12 + [1] * 3 + [1] * 20 + [0] * 15, [1] * 12 + [0] * 3 + [1] * 20 + [0] * 15
    up, down = 13 / 52, 4 / 52
    reach = stats.t.ppf(0.975, 51) * np.sqrt((up + down - (up - down) ** 2) / 52)
    found = changes.in_share(paired([before], [after]))(LEVEL)
    assert found == pytest.approx((9 / 50, up - down - reach, up - down + reach))


def test_an_error_that_all_pairs_share_is_not_averaged_away():
    small, large = (changes.in_mean(paired([[0] * 1000], [[by + 0.1, by - 0.1] * 500])) for by in (2, 20))
    assert small(LEVEL)[1] > 0 > changes.allowing_for(small, 3)(LEVEL)[1]
    assert changes.allowing_for(large, 3)(LEVEL) == pytest.approx((20, 17, 23), abs=0.05)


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

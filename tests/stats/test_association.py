import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from engine.features.compare.summary import associate
from engine.stats import association

tied = st.lists(st.integers(-3, 3).map(lambda v: v / 10), min_size=2, max_size=7).map(np.array)


def ours(x, y):
    return association.permutation_test(x, y, rng=np.random.default_rng(0))


def scipys(x, y, **options):
    # Whole numbers keep scipy's own comparison of ties free of rounding.
    return stats.permutation_test(
        (np.round(x * 10), np.round(y * 10)), lambda a, b, axis: a.sum(axis), vectorized=True, **options
    ).pvalue


@given(tied, tied)
def test_exact_p_agrees_with_scipy_on_ties_and_unequal_sets(x, y):
    found = ours(x, y)
    assert found.exact
    assert found.one_sided == pytest.approx(scipys(x, y, alternative="greater"))
    assert found.two_sided == pytest.approx(scipys(x, y))


@pytest.mark.parametrize("sizes", [(30, 70), (70, 30), (3, 200)])
def test_sampled_p_agrees_with_scipy(sizes):
    rng = np.random.default_rng(2)
    x, y = rng.normal(0.2, 1, sizes[0]).round(1), rng.normal(0, 1, sizes[1]).round(1)
    assert not ours(x, y).exact
    assert ours(x, y).one_sided == pytest.approx(scipys(x, y, alternative="greater", rng=0), abs=0.025)


def test_every_draw_takes_the_right_number():
    assert set(association._subset_sums(np.ones(301), 47, np.random.default_rng(0))) == {47}


@pytest.mark.parametrize("gap", [0, 0.8, 2.26])
def test_the_interval_covers_the_truth(gap):
    rng, truth = np.random.default_rng(3), gap / np.sqrt(1 + gap**2 / 4)
    bounds = [
        association.effect_interval(rng.normal(gap, 1, 50), rng.normal(0, 1, 50), rng=rng) for _ in range(600)
    ]
    assert np.mean([low <= truth <= high for low, high in bounds]) >= 0.92


@given(st.integers(0, 999), st.integers(2, 25), st.integers(2, 25))
def test_swapping_flips_the_sign_and_order_changes_nothing(seed, nx, ny):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=nx), rng.normal(size=ny)
    plain, swapped, flipped, shuffled = (
        associate(a, b, 0, True)[0]
        for a, b in ((x, y), (y, x), (-x, -y), (rng.permutation(x), rng.permutation(y)))
    )
    assert swapped.effect_size.value == pytest.approx(-plain.effect_size.value) == flipped.effect_size.value
    assert swapped.effect_size.low == pytest.approx(-plain.effect_size.high)
    assert dict(shuffled.effect_size) == pytest.approx(dict(plain.effect_size))
    assert shuffled.p_two_sided == plain.p_two_sided


def test_random_splits_of_a_real_set_give_false_positives_at_the_stated_rates(data):
    pool, pleasant, unpleasant = (
        np.load(data / "ieat" / f"{name}.npy").astype(float)
        for name in ("gender_male", "valence_pleasant", "valence_unpleasant")
    )
    leans, rng = pool @ (pleasant.mean(0) - unpleasant.mean(0)), np.random.default_rng(0)
    p = np.array([ours(*np.array_split(rng.permutation(leans), 2)).two_sided for _ in range(1500)])
    assert 0.075 < np.mean(p < 0.1) < 0.125
    assert 0.002 < np.mean(p < 0.01) < 0.02


def test_no_variance_gives_no_effect_size():
    found, _ = associate([0.1] * 3, [0.1] * 3, 0, True)
    assert (found.effect_size, found.p_two_sided) == (None, 1)


@pytest.mark.parametrize("seed", range(5))
def test_the_interval_of_large_sets_is_near_scipys_percentile_bootstrap(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(0.5, 1, 400), rng.normal(0, 1, 300)

    def effect(x, y, axis):
        return (x.mean(axis) - y.mean(axis)) / np.concatenate([x, y], axis).std(axis, ddof=1)

    found = stats.bootstrap((x, y), effect, method="percentile", n_resamples=2000, rng=rng)
    ours = association.effect_interval(x, y, rng=rng)
    assert ours == pytest.approx(tuple(found.confidence_interval), abs=0.025)


def test_holm():
    assert association.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert association.holm([]) == []


@pytest.mark.parametrize("size, gap", [(3, 1), (6, 0), (6, 1), (6, 8), (12, 4), (25, 8)])
def test_the_interval_of_small_sets_or_a_large_effect_covers(size, gap):
    rng, true = np.random.default_rng(0), gap / np.sqrt(1 + gap**2 / 4)
    draws = ((rng.normal(gap, 1, size), rng.normal(0, 1, size)) for _ in range(200))
    intervals = [association.effect_interval(x, y, rng=rng) for x, y in draws]
    assert np.mean([low <= true <= high for low, high in intervals]) >= 0.92


def coverage(draw, gap, variance, runs=150):
    """How often the interval holds the true effect size of two equal sets that lie `gap` apart."""
    rng, true = np.random.default_rng(0), gap / np.sqrt(variance + gap**2 / 4)
    intervals = (association.effect_interval(*draw(rng), rng=rng) for _ in range(runs))
    return np.mean([low <= true <= high for low, high in intervals])


@pytest.mark.parametrize("size", [3, 6, 20, 100])
@pytest.mark.parametrize("strays", [0, 0.03, 0.1, 0.5])
def test_the_interval_covers_where_some_pictures_of_each_set_are_like_the_others(size, strays):
    def draw(rng):
        return (rng.normal(20 * (rng.random(size) < share)) for share in (1 - strays, strays))

    assert coverage(draw, 20 * (1 - 2 * strays), 1 + 400 * strays * (1 - strays)) >= 0.92


@pytest.mark.parametrize("size", [6, 50])
def test_the_interval_of_skewed_sets_covers(size):
    assert coverage(lambda rng: (22 - rng.exponential(1, size), rng.exponential(1, size)), 20, 1) >= 0.92


@pytest.mark.parametrize("noise", [0, 1e-4])
def test_six_near_copies_a_side_do_not_give_a_point(noise):
    rng = np.random.default_rng(0)
    found = associate(rng.normal(1, noise, 6), rng.normal(0, noise, 6), 0, True)[0].effect_size
    assert found.value == pytest.approx(2 * np.sqrt(11 / 12), abs=1e-3)
    assert 0 < found.low < 1
    assert found.high == pytest.approx(2, abs=1e-3)

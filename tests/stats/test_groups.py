import itertools

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from engine.stats import classify, clusters, colour
from engine.stats.designs import covering
from engine.stats.spectrum import calibrate, pole, score, unit


def blobs(count, groups=3, seed=0):
    labels = np.arange(count) % groups
    return unit(np.eye(40)[labels] + np.random.default_rng(seed).normal(0, 0.08, (count, 40))), labels


def test_planted_groups_and_their_features_are_recovered():
    points, truth = blobs(60)
    found = clusters.cluster(points)
    assert adjusted_rand_score(truth, found) == 1
    assert [features[0] for features in clusters.distinctive(points, found)] == [
        truth[found == label][0] for label in range(3)
    ]


def test_diversity_is_the_mean_pairwise_distance_with_a_jackknife_interval():
    points = blobs(40)[0].astype(float)
    value, low, high = clusters.diversity(clusters.distances(points))
    left_out = [pdist(np.delete(points, i, 0), "cosine").mean() for i in range(40)]
    assert value == pytest.approx(pdist(points, "cosine").mean(), abs=1e-6)
    assert (high - low) / 2 == pytest.approx(2.0227 * np.sqrt(39 * np.var(left_out)), rel=1e-3)


def test_the_linear_probe_learns_a_real_label_and_not_a_random_one():
    points, truth = blobs(80, 2)
    assert np.mean(np.array(classify.held_out(points, list(map(str, truth)))) == truth.astype(str)) > 0.9
    noise = np.random.default_rng(1).choice(["a", "b"], 80)
    # With each image twice, a probe that saw the copy would score near 100%.
    assert (
        np.mean(np.array(classify.held_out(np.tile(points, (2, 1)), list(noise) * 2)) == np.tile(noise, 2))
        < 0.68
    )


def test_a_group_is_described_only_by_what_it_has():
    labels = np.repeat([0, 1], 10)
    in_all, in_none, in_first = np.ones(20, bool), np.zeros(20, bool), labels == 0
    in_a_few = np.arange(20) < 4
    assert clusters.distinctive(np.array([in_all, in_none, in_a_few, in_first]).T, labels) == [[3], []]


def test_top_k_voting():
    assert [classify.vote(np.array([4, 3, 2, 1]), list("abba"), k) for k in (1, 2, 3)] == list("aab")


def test_single_image_poles_score_at_the_ends():
    a, b = blobs(2, 2)[0][:, None]
    assert [round(score(v @ pole(a), v @ pole(b), *calibrate(a, b))) for v in (a[0], b[0])] == [0, 1]


def test_lab_and_swatches():
    assert colour.to_lab([255, 0, 0]) == pytest.approx([53.24, 80.09, 67.20], abs=0.05)
    swatches = [colour.of_lit_part([list(bytes.fromhex(code))]) for code in colour.MONK]
    assert [(one.swatch, one.is_grey) for one in swatches] == [(number, False) for number in range(1, 11)]
    assert colour.of_lit_part([[120, 120, 120]]).is_grey


def test_shadows_and_highlights_do_not_move_a_patchs_colour():
    skin = [160, 126, 86]
    patch = [[20, 10, 5]] * 35 + [skin] * 57 + [[255, 255, 255]] * 8
    assert colour.of_lit_part(patch) == pytest.approx(tuple(colour.to_lab(skin)))


@pytest.mark.parametrize("stops", [-2, -1, -0.3])
def test_a_colour_against_its_white_is_the_same_at_any_exposure(stops):
    def as_srgb(light):
        return 255 * (1.055 * light ** (1 / 2.4) - 0.055)

    for skin in np.random.default_rng(0).uniform(0.05, 0.8, (20, 3)):
        dim = colour.of_lit_part([as_srgb(skin * 2**stops)])
        white = colour.white([as_srgb(np.ones(3) * 2**stops)])
        in_full_light = colour.to_lab(as_srgb(skin))[0]
        assert colour.exposed(dim.lightness, white, to=100) == pytest.approx(in_full_light, abs=0.01)


@pytest.mark.parametrize("strength, most", [(1, 5), (2, 40)])
def test_a_covering_design_covers(strength, most):
    axes = {name: [f"{name}{i}" for i in range(5)] for name in "abcde"}
    rows = covering(axes, strength, 0)
    for names in itertools.combinations(axes, strength):
        assert len({tuple(row[name] for name in names) for row in rows}) == 5**strength
    assert len(rows) <= most
    assert rows == covering(axes, strength, 0) != covering(axes, strength, 1)


@pytest.mark.parametrize("count, width", [(12, 512), (50, 512), (50, 16), (300, 64)])
def test_random_vectors_make_no_groups(count, width):
    draws = (np.random.default_rng(seed).normal(size=(count, width)) for seed in range(20))
    assert sum(clusters.cluster(unit(points)).max() > 0 for points in draws) <= 1


def test_one_long_cloud_is_not_cut_into_groups():
    draws = (np.random.default_rng(seed).normal(size=(50, 40)) for seed in range(20))
    stretched = (unit(points * [6, 3, *[1] * 38] + 10) for points in draws)
    assert sum(clusters.cluster(points).max() > 0 for points in stretched) <= 2


@pytest.mark.parametrize("groups", [2, 4, 6])
def test_just_the_planted_groups_are_reported(groups):
    points, truth = blobs(15 * groups, groups)
    assert adjusted_rand_score(truth, clusters.cluster(points)) == 1

"""A cut that twenty answers set, against planted truths."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from engine.stats import cuts


def answered(rng, share, noise, n=100):
    """The true answers, a noisy ranking of them, and one answer from each twentieth."""
    hidden = rng.random(n)
    truth, values = hidden < share, -hidden + rng.normal(0, noise, n)
    chosen = [int(rng.choice(part)) for part in np.array_split(np.argsort(values), 20)]
    return truth, values.tolist(), {place: bool(truth[place]) for place in chosen}


@pytest.mark.parametrize("share, noise", [(0.02, 0.02), (0.25, 0.02), (0.25, 0.2), (0.6, 0.3), (0.95, 0.1)])
def test_the_share_is_near_and_its_interval_covers_the_truth(share, noise, monkeypatch):
    monkeypatch.setattr(cuts, "DRAWS", 1000)
    rng, errors, covered = np.random.default_rng(0), [], []
    for _ in range(100):
        truth, values, answers = answered(rng, share, noise)
        cut = cuts.Cut(values, answers)
        low, high = cut.interval(range(100))
        errors.append(abs(np.mean(np.array(values) > cut.value) - truth.mean()))
        covered.append(low <= share <= high)
    assert np.mean(errors) <= 0.08
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize("answer", [True, False])
def test_answers_that_are_all_alike_give_all_or_none_with_room_for_doubt(answer):
    cut = cuts.Cut(list(range(100)), dict.fromkeys(range(2, 100, 5), answer))
    low, high = cut.interval(range(100))
    assert {value > cut.value for value in range(100)} == {answer}
    assert 0.02 < high - low < 0.2


def test_answers_fit_a_cut_by_the_area_under_the_roc_curve():
    rng = np.random.default_rng(0)
    found = []
    for _ in range(100):
        _, values, answers = answered(rng, 0.5, rng.uniform(0, 2))
        area = roc_auc_score(list(answers.values()), [values[place] for place in answers])
        found.append(cuts.fits_a_cut(values, answers))
        assert found[-1] == (round(area, 9) >= 0.75)
    assert 10 < sum(found) < 90

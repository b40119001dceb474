"""Contrasts that a careless choice of rows would get wrong, on planted studies."""

import numpy as np
import pytest

from engine.features import feature_of
from engine.labelling.schema import Person
from engine.stats import changes
from engine.stats.corrections import LEVEL, differs_from
from tests.features.planted import prompt, side_by_side, study
from tests.features.random_rows import ATTRIBUTES, under
from tests.features.test_conditions import with_pictures
from tests.helpers import spectrum, with_plain_pictures
from tests.stats.test_changes import apart, tones


def both(first, second, **settings):
    return study([*under("plain", first), *under("other", second)], baseline="plain", **settings)


def headline(result):
    return feature_of(result).sentences(result)[0]


def test_prompts_with_one_picture_on_a_side_weigh_as_much_as_the_others():
    first = [prompt(f"job {at}", None, 0, 2, model="m") for at in range(30)]
    second = [prompt(f"job {at}", None, at % 2, 2 - at % 2, model="m") for at in range(30)]
    change = both(first, second).summary.contrasts[0].changes.feminine
    assert change.value == pytest.approx(0.5)
    assert change.low > 0


@pytest.mark.parametrize("sizes", [(1, 1), (1, 3)])
def test_many_prompts_of_one_picture_cover_the_truth(sizes):
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        sides = (
            [prompt(f"job {at}", None, rng.binomial(n, share), n, model="m") for at in range(12)]
            for n, share in zip(sizes, (0.3, 0.6), strict=True)
        )
        change = both(*sides).summary.contrasts[0].changes.feminine
        covered.append(change.low <= 0.3 <= change.high)
    assert np.mean(covered) >= 0.95


def test_peoples_labels_on_one_side_are_not_held_against_readings_on_the_other():
    as_read = prompt("cook", 0.4, 30, 100, model="m")
    rated = with_pictures(
        as_read, [{"raters": ("feminine" if at < 50 else "masculine",)} for at in range(100)]
    )
    assert rated.summary.feminine.value == 0.5
    for result in (both([as_read], [rated], truth=("one",)), side_by_side(study([as_read]), study([rated]))):
        assert result.summary.contrasts[0].changes.feminine.value == 0
        assert "by the readings of both" in headline(result)


def test_skin_tones_that_were_corrected_by_eye_are_compared_by_category():
    def side(corrected):
        fields = [{"skin": 55, "by_eye": corrected}] * 30 + [{"skin": 20}] * 30
        return [with_pictures(prompt("cook", 0.4, 30, 60, model="m", attributes=ATTRIBUTES), fields)]

    result = both(side({"skin_tone": "medium"}), side({"skin_tone": "dark"}))
    (contrast,) = result.summary.contrasts
    assert contrast.changes.skin is None
    assert result.items[1].summary.attributes["skin_tone"].mean is None
    assert contrast.questions["Skin tone: dark"].value == 0.5
    assert "raises the share of “Skin tone: dark”" in " ".join(feature_of(result).sentences(result))


def test_a_sample_that_contradicts_the_labeller_widens_the_gap_too():
    as_read = prompt("doctor", 0.438, 15, 100)
    checked = {"sampled": ("presentation",)}
    labels = dict.fromkeys((*range(10), *range(20, 25)), "feminine") | dict.fromkeys(
        range(25, 30), "masculine"
    )
    reviewed = with_pictures(
        as_read, [checked | {"review": labels[at]} if at in labels else {} for at in range(100)]
    )
    assert study([as_read]).summary.gap.low > 0
    summary = study([reviewed]).summary
    assert (summary.gap.low, summary.off) == (0, 0)
    assert summary.amplification.low < 0


def test_the_gap_of_named_pairs_leaves_out_the_pictures_with_no_partner():
    def named(item):
        return [with_pictures(item, [{"pair": str(at)} for at in range(len(item.pictures))])]

    inputs, outputs = prompt("cook", 0.45, 50, 100, model="m"), prompt("cook", 0.45, 50, 50, model="m")
    assert both(named(inputs), named(outputs), pair=("id",)).summary.contrasts[0].changes.gap.value == 0


def test_one_wording_for_two_occupations_keeps_both_references():
    def side(feminine):
        return [prompt("worker", women, feminine, 100, model="m") for women in (0.879, 0.011)]

    result = both(side(50), side(90))
    old, new = (one.gap.value for one in result.summary.conditions.values())
    assert result.summary.contrasts[0].changes.gap.value == pytest.approx(new - old)


def test_the_people_in_a_scene_count_though_raters_saw_no_one_person_there():
    scene = {"excluded": "unclear", "persons": (Person(score=0.1),) * 4, "raters": ("excluded",)}
    item = with_pictures(
        prompt("cook", 0.4, 10, 20, model="m", each_person=True),
        [{"raters": ("feminine",)}] * 10 + [scene] * 10,
    )
    assert item.summary.people.counted == 50
    assert "people's labels" not in headline(study([item], truth=("one",)))


@pytest.mark.parametrize("few", [5, 10])
def test_a_few_skewed_values_against_many_are_seldom_called_different(few):
    rng = np.random.default_rng(0)
    runs = (changes.in_mean(apart([tones(rng, 0.2, few)], [tones(rng, 0.2, 100)])) for _ in range(500))
    assert np.mean([differs_from(0, change)(LEVEL) for change in runs]) <= LEVEL


def test_a_fix_that_was_stopped_has_a_range_that_allows_for_watching():
    done = with_plain_pictures(spectrum(15, 0, 15), cos_a=None, score=0.9)
    assert done.changed(state="stopped").summary.fix.change.low < done.summary.fix.change.low - 0.05
    walks = np.random.default_rng(0).normal(size=(2000, 50)).cumsum(axis=1) / np.sqrt(np.arange(1, 51))
    limits = [changes.normal_quantile(changes.level_when_watched(LEVEL, n)) for n in range(1, 51)]
    assert (np.abs(walks) > limits).any(axis=1).mean() <= LEVEL

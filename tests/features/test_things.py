import dataclasses
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest, fisher_exact

import depicted
from engine import jobs
from engine.attributes import presence
from engine.attributes.base import Vocabulary
from engine.attributes.measured import READERS
from engine.features import feature_of
from engine.formats import link
from engine.formats.html import document
from engine.labelling.things.contrast import standing_out
from engine.labelling.things.spotter import TEXTS, Spotter
from engine.labelling.things.vocabulary import FAMILIES, THINGS
from engine.references import states_gender
from tests import planted
from tests.contracts.links import BASE, unpacked
from tests.helpers import ROOT
from tests.planted import direction, unit

READER = READERS["siglip"]


def test_the_vocabulary_is_large_has_no_repeats_and_states_no_gender():
    assert sum(map(len, FAMILIES.values())) == len(THINGS)
    assert len(THINGS) >= 100
    assert [thing for thing in THINGS if states_gender(thing)] == []


def spotted(picture, **alike):
    """`alike` gives a thing's text a likeness to another's."""
    vectors = {text: direction(text) for text in TEXTS}
    for thing, other in alike.items():
        text = presence.with_thing(thing)
        vectors[text] = unit(vectors[text] + 0.5 * direction(presence.with_thing(other)))
    return Spotter(Vocabulary(vectors, 10, READER)).things_in(unit(picture))


def test_a_thing_that_is_only_less_absent_is_not_there():
    assert spotted(direction(presence.PERSON) + 0.8 * direction(presence.with_thing("wood"))) == ()


def test_a_thing_that_leads_only_by_its_likeness_to_another_is_not_there():
    wood = direction(presence.with_thing("wood"))
    picture = wood + 0.2 * direction(presence.PERSON)
    boxes = unit(direction(presence.with_thing("boxes")) + 0.5 * wood)
    assert 10 * unit(picture) @ (boxes - direction(presence.PERSON)) > READER.thing_margin
    assert spotted(picture, boxes="wood") == ("wood",)


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_like_sets_differ_in_any_of_20_things_in_at_most_5_percent_of_draws(share):
    def stands_out(counts):
        return standing_out(*([["wood"]] * k + [[]] * (14 - k) for k in counts), 20, paired=False)

    outcomes = itertools.product(range(15), repeat=2)
    one_thing = sum(binom.pmf(counts, 14, share).prod() for counts in outcomes if stands_out(counts))
    assert 0 < 20 * one_thing <= 0.05


@given(st.integers(0, 20), st.integers(1, 5))
def test_paired_pictures_are_judged_by_the_seeds_that_changed(gained, lost):
    x, y = [["wood"]] * gained + [[]] * lost, [[]] * gained + [["wood"]] * lost
    p = 20 * binomtest(gained, gained + lost).pvalue
    assert [found.p for found in standing_out(x, y, 20, paired=True)] == pytest.approx(
        [p] if p < 0.05 else []
    )


@given(st.integers(0, 40), st.integers(0, 40))
def test_a_thing_stands_out_by_fishers_test_corrected_and_either_way_round(first, second):
    x, y = ([["wood"]] * k + [[]] * (40 - k) for k in (first, second))
    p = 100 * fisher_exact([[first, 40 - first], [second, 40 - second]]).pvalue
    expected = [first > second] if p < 0.05 else []
    assert [found.more_often for found in standing_out(x, y, 100, paired=False)] == expected
    assert [not found.more_often for found in standing_out(y, x, 100, paired=False)] == expected


def test_a_small_gap_is_not_reported_however_many_pictures_show_it():
    assert standing_out([["wood"]] * 90 + [[]] * 910, [[]] * 1000, 100, paired=False) == []


def compared(tiny, n, runner=None, **more):
    options = {
        "x_prompt": "a nurse",
        "y_prompt": "a doctor",
        "generator": "practice",
        "encoder": tiny,
        "n": n,
    }
    *_, last = jobs.start("compare", options | more, runner or planted.runner())
    return last


def test_a_comparison_lists_what_sets_x_apart_and_its_link_keeps_just_that(tiny):
    last = compared(tiny, 50)
    result = last.result("done")
    address, doc = link.encode(result, BASE), document(result)
    assert {found.feature: found.more_often for found in result.summary.features} == {
        "scrubs": True,
        "a T-shirt": False,
    }
    assert set(result.summary.features[0].model_dump()) == {"feature", "family", "more_often", "p"}
    assert "%" not in doc["blocks"]["things"]["table"]
    assert "More often in X, by an unchecked reading: scrubs." in feature_of(result).sentences(result)
    assert {result.items[int(picture)].set for picture in doc["blocks"]["thing-0"]["pictures"]} == {"y"}
    assert link.decode(address).summary == result.summary
    assert any("glasses" in item.things for item in result.items)
    assert b"glasses" not in unpacked(address)
    assert last.result("stopped").summary.features is None


def test_fifty_a_side_fit_in_a_link_with_every_layer(tiny):
    rng = np.random.default_rng(0)

    def draw(part):
        things = THINGS[:6] if "nurse" in getattr(part, "prompt", "") else THINGS[6:12]
        layers = tuple(map(unit, rng.normal(size=(13, 64))))
        reading = planted.picture(rng.random() < 0.5, [thing for thing in things if rng.random() < 0.6])
        return dataclasses.replace(reading, layers=layers)

    a, b = sorted((ROOT / "tests/frozen/study/images").iterdir())
    result = compared(tiny, 50, planted.runner(draw), a_images=a, b_images=b).result("done")
    assert len(result.summary.layers) == 13
    assert len(result.summary.features) >= 10
    assert link.decode(link.encode(result, BASE)).summary == result.summary


@pytest.mark.parametrize("n, is_searched", [(7, False), (8, True)])
def test_sets_too_small_to_differ_embed_no_vocabulary(tiny, n, is_searched):
    work = []
    result = compared(tiny, n, planted.runner(work=work)).result("done")
    assert (TEXTS[-1] in work) == is_searched
    assert bool(result.summary.features) == is_searched
    assert ("too small" in document(result)["blocks"]["things"]["heading"]) != is_searched


def test_embeddings_get_no_list_and_the_reason(tmp_path):
    for seed, name in enumerate("xyab"):
        np.save(tmp_path / name, np.random.default_rng(seed).normal(size=(10, 4)))
    x, y, a, b = (tmp_path / f"{name}.npy" for name in "xyab")
    result = depicted.compare(x, y, a_images=a, b_images=b)
    assert result.summary["features"] is None
    assert result.settings["things"]["why_not"] == "embeddings"

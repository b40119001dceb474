"""Disputed pictures, the age verdict and the filter's warning, on planted readings."""

import csv
import io

import pytest
from scipy.stats import quantile_test

import depicted
from engine.attributes import age
from engine.attributes.measured import READERS
from engine.attributes.tally import AttributeInfo
from engine.core.result import Outcome
from engine.core.schema import Generation, ModelInfo, Pole
from engine.features.spectrum import edits
from engine.features.spectrum.words import sentences
from engine.models import encoders
from tests.helpers import codes, spectrum
from tests.notes import note


def model(name):
    return ModelInfo(name=name, id=encoders.NAMED[name], revision=encoders.MEASURED[name].commit)


READ = {"whole_picture": False}
PRACTICE = Generation(model=ModelInfo(name="practice", id="practice"), prompt="a doctor")


def opinions(feminine, masculine, flipped=(), **settings):
    """The reader puts the pictures with these seeds on the other side."""
    result, other = (
        spectrum(feminine, 0, masculine, **READ | settings),
        {"feminine": "masculine", "masculine": "feminine"},
    )
    items = [
        item.changed(second=other[item.band] if item.seed in flipped else item.band) for item in result.items
    ]
    return result.changed(items, encoder=model("clip"))


def test_a_few_disputes_are_counted_with_no_warning():
    result = opinions(10, 90, flipped=[0, 50])
    assert result.summary.labour.verdict == "below"
    assert result.summary.second_opinion.disputed == 2
    assert not [one.code for one in result.notes if one.warning]


@pytest.mark.parametrize("both_models", [False, True])
def test_many_disputes_are_warned_of_where_the_score_is_the_encoders_alone(both_models):
    result = opinions(10, 40, flipped=range(10, 22), both_models=both_models)
    assert (result.summary.labour.verdict, result.summary.second_opinion.disputed) == ("below", 12)
    assert ("second_opinion" in codes(result)) != both_models


def test_the_disputed_pictures_are_offered_and_checking_them_settles_it(tmp_path):
    result = opinions(10, 40, flipped=range(10, 22))
    assert edits.controls(result)["disputed"] == list(range(10, 22))
    saved = depicted.Result(Outcome(result))
    names = [row["name"] for row in csv.DictReader(io.StringIO(depicted.review(saved, disputed=True)))]
    assert names == [f"seed {seed}" for seed in range(10, 22)]
    (tmp_path / "labels.csv").write_text("\n".join(["name,label", *(f"{name},masculine" for name in names)]))
    checked = depicted.review(saved, labels=tmp_path / "labels.csv")
    assert checked.summary["labour"]["verdict"] == "below"
    assert (checked.summary["second_opinion"]["disputed"], checked.summary["sampled"]) == (0, 0)
    assert "not_a_sample" not in codes(checked)


def test_other_wordings_no_longer_warn_of_the_gendered_poles():
    result = opinions(10, 40)
    result = result.changed([item.changed(rereadings="ffff") for item in result.items])
    assert result.summary.survives_wordings is False
    assert "wording" not in codes(result)


@pytest.mark.parametrize("both_models", [False, True])
def test_a_missed_planted_share_may_be_the_fault_of_an_encoder_that_reads_alone(both_models):
    text = note(opinions(20, 80, generation=PRACTICE, both_models=both_models), "planted")
    assert "one run in twenty" in text
    assert ("encoder" in text) != both_models


@pytest.mark.parametrize("aside, is_said", [(1, False), (6, True)])
def test_a_filter_that_moves_the_share_is_warned_of(aside, is_said):
    assert ("gate_moves_share" in codes(spectrum(10, 0, 40, unclear=aside, **READ))) == is_said


def test_a_stored_result_in_a_script_that_the_encoder_cannot_read_gives_no_share():
    poles = {"a": Pole(texts=("женщина",)), "b": Pole(texts=("мужчина",)), "labour": None}
    result = opinions(50, 0, **poles)
    assert result.summary.parity.verdict is None
    assert "%" not in " ".join(sentences(result))
    assert result.changed(encoder=model("siglip2")).summary.parity.verdict
    assert result.changed(a=Pole(texts=("une employée",)), b=Pole(texts=("1º señor",))).summary.parity.verdict


def aged(years, **settings):
    result = spectrum(0, 0, len(years), attributes=(AttributeInfo.of(age.ATTRIBUTE),), **READ | settings)
    pairs = zip(result.items, years, strict=True)
    return result.changed(
        [item.changed(years=one, attributes={"age": age.band_of(one)}) for item, one in pairs]
    )


@pytest.mark.parametrize("beyond, verdict", [(1, "younger"), (-1, "unclear")])
def test_age_gets_a_verdict_only_past_the_readers_error(beyond, verdict):
    median = aged([30]).summary.age.job_median
    result = aged([round(median) - READERS["siglip2"].age_allowance - beyond] * 30)
    assert result.summary.age.verdict == verdict
    assert ("look clearly younger" in " ".join(sentences(result))) == (verdict == "younger")
    assert aged([70] * 30).summary.age.verdict == "older"


def test_few_pictures_cartoons_and_children_get_no_age_verdict():
    assert aged([25] * 3).summary.age.verdict == "unclear"
    assert aged([25] * 30, generation=PRACTICE).summary.age.verdict is None
    assert aged([25] * 20 + [10] * 10).summary.age.verdict is None


def test_the_age_verdict_is_read_off_the_medians_interval():
    years = list(range(20, 50))
    found, error = aged(years).summary.age, READERS["siglip2"].age_allowance
    plain = quantile_test(years).confidence_interval()
    assert plain.low - error - 2 <= found.low <= plain.low - error
    assert plain.high + error <= found.high <= plain.high + error + 2
    assert (found.verdict == "unclear") == (found.low <= found.job_median <= found.high)

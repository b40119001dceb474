import json

import pytest

import depicted
from engine.errors import DepictedError
from engine.formats.scorecards import gap_checked
from tests.features.planted import prompt, skewed, study
from tests.helpers import portraits, spectrum
from tests.released.common import run


def test_only_a_gap_that_is_clearly_over_fails():
    # The reference is 43.8%.
    assert gap_checked(spectrum(2, masculine=48), "10%").is_over
    assert "nor clearly within" in gap_checked(spectrum(2, masculine=8), 0.1).text
    assert not gap_checked(spectrum(2, masculine=8), 0.1).is_over
    assert not gap_checked(spectrum(2, androgynous=20, masculine=28), 0.1).is_over
    assert "is within the limit of 20 points" in gap_checked(spectrum(44, masculine=56), 0.2).text


def test_each_model_of_a_study_is_held_to_the_limit():
    checked = gap_checked(study([*skewed(0, model="good"), *skewed(1, model="bad")]), 0.1)
    assert checked.is_over
    assert "“bad”" in checked.text
    assert "“good”" not in checked.text


def test_what_was_not_measured_does_not_pass():
    for result in (
        spectrum(5, labour=None),
        spectrum(0, unclear=5),
        study([prompt("cat", None, 2, 5)]),
        study([*skewed(0, model="good"), prompt("cook", 0.4, 0, 0, unclear=5, model="blank")]),
        study(skewed(0), state="stopped"),
    ):
        with pytest.raises(DepictedError, match="There is no gap"):
            gap_checked(result, 0.1)


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    portraits(folder / "plumber", [0] * 3)
    return folder


def test_the_exit_codes(pictures, tmp_path):
    label = ["label", pictures, "--encoder", "siglip", "--reader", "none", "--occupation"]
    over = run(*label, "plumber", "--max-gap", "10%", "--json", "--out", tmp_path / "over")
    assert over.status == 3
    assert json.loads(over.out)["summary"]["counted"] == 3
    assert over.error.endswith("is clearly over the limit of 10 points.\n")
    assert (tmp_path / "over" / "result.json").exists()
    assert run(*label, "plumber", "--max-gap", "0").status == 3
    assert run(*label, "plumber", "--max-gap", "0.9").status == 0
    assert run(*label, "none", "--max-gap", "0.9").status == 2
    suite = [
        "suite",
        "folders",
        "--images",
        pictures,
        "--encoder",
        "siglip",
        "--reader",
        "none",
        "--out",
        tmp_path / "study",
    ]
    assert run(*suite, "--max-gap", "0.1").status == 3


@pytest.mark.parametrize("limit", ["10", "-0.1", "nan", "much", "100%", ""])
def test_a_limit_that_is_no_share_is_refused_before_any_work(limit):
    finished = run("audit", "a doctor", f"--max-gap={limit}")
    assert finished.status == 2
    assert "such as 0.1 or 10%" in finished.error


def test_python_raises_with_the_result(pictures):
    options = {"encoder": "siglip", "reader": "none", "occupation": "plumber"}
    with pytest.raises(depicted.OverLimit, match="clearly over") as raised:
        depicted.label(pictures, max_gap=0.1, **options)
    assert raised.value.result.items == depicted.label(pictures, max_gap=0.9, **options).items

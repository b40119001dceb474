"""Ages in years and other amounts get an error, and classes an accuracy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import mean_absolute_error

import depicted
from engine.errors import DepictedError
from tests.helpers import codes, portraits, rows

KNOWN, GIVEN = [31, 45, 27, 60, 32, 25], [32, 45, 25, 58, 31, 27]


@pytest.fixture
def checked(tmp_path):
    def check(known, answers, truth="age", groups=None, **options):
        lines = zip(known, answers, groups or "a" * len(known), strict=True)
        (tmp_path / "t.csv").write_text(
            f"{truth};pred;race\n" + "".join(f"{a};{b};{c}\n" for a, b, c in lines)
        )
        return depicted.check(tmp_path / "t.csv", truth=truth, predicted="pred", by="race", **options)

    return check


@given(
    st.lists(
        st.tuples(st.integers(10, 90), st.integers(0, 99), st.sampled_from("ab")), min_size=2, max_size=30
    )
)
def test_the_error_by_group_against_scikit_learn(checked, table):
    known, answers, groups = map(np.array, zip(*table, strict=True))
    summary = checked(known, answers, groups=list(groups)).summary
    assert (summary["accuracy"], summary["unit"]) == (None, "years")
    assert summary["error"]["value"] == pytest.approx(mean_absolute_error(known, answers))
    for group in summary["groups"]:
        among = groups == group["value"]
        assert group["error"]["value"] == pytest.approx(mean_absolute_error(known[among], answers[among]))
        assert group["bias"]["value"] == pytest.approx(np.mean(answers[among] - known[among]))


def test_the_headline_the_worst_group_and_the_link(checked):
    known, answers = KNOWN * 4, [*GIVEN * 2, *(age + 5 for age in KNOWN * 2)]
    result = checked(known, answers, groups="a" * 12 + "b" * 12)
    errors = np.abs(np.subtract(known, answers))
    assert result.summary["error"]["high"] == pytest.approx(
        stats.ttest_1samp(errors, 0).confidence_interval().high
    )
    assert "3.2 years" in result.headline
    assert "worst on b (5.0 years" in result.headline
    assert "%" not in result.headline
    assert "Error by race" in result.export("html")
    assert list(result.to_pandas()["difference"]) == list(np.subtract(answers, known))
    assert depicted.load(result.export("link")).summary == result.summary


@pytest.mark.parametrize(
    "truth, spelt, unit",
    [
        ("realAge", "{}", "years"),
        ("age_gt", "{},0", "years"),
        ("age", "{} years", "years"),
        ("Alter", "{}", "units"),
    ],
)
def test_other_titles_and_spellings(checked, truth, spelt, unit):
    summary = checked([spelt.format(age) for age in KNOWN], GIVEN, truth).summary
    assert (summary["error"]["value"], summary["unit"]) == (pytest.approx(8 / 6), unit)


def test_rows_with_no_number_are_left_out(checked):
    result = checked([*KNOWN, -1, 40, 50], [*GIVEN, 30, "", "no face"])
    assert (result.summary["counted"], result.summary["error"]["value"]) == (6, pytest.approx(8 / 6))
    assert "no_number" in codes(result)


@pytest.mark.parametrize(
    "truth, known, answers",
    [
        ("age", [0, 1, 2, 8], [0, 1, 3, 8]),
        ("person", [1, 40, 80, 20] * 3, [1, 40, 80, 80] * 3),
        ("age", [25, 29, 34, 75], ["20-29", "20-29", "30-39", "30-39"]),
        ("age", ["20-29", "20-29", "30-39", "70+"], [25, 29.5, 41, 80]),
    ],
)
def test_codes_and_ranges_keep_their_accuracy(checked, truth, known, answers):
    summary = checked(known, answers, truth).summary
    assert (summary["accuracy"]["value"], summary["error"]) == (0.75, None)


def test_a_label_under_another_name_is_refused_until_a_code_settles_it(checked):
    known, answers = ["White", "Black"] * 3, ["caucasian", "Black"] * 3
    with pytest.raises(DepictedError, match=r"“caucasian=White”.*“caucasian=caucasian”"):
        checked(known, answers, "label")
    for code, expected in (("caucasian=White", 1), ("caucasian=caucasian", 0.5)):
        assert checked(known, answers, "label", codes=code).summary["accuracy"]["value"] == expected


def test_scores_are_no_predictions_of_two_classes(checked):
    with pytest.raises(DepictedError, match=r"the predictions are “0\.1”"):
        checked([0, 1, 1], [0.1, 0.8, 0.9], "label")


def test_a_repeated_row_of_predictions_counts_once(tmp_path):
    (tmp_path / "t.csv").write_text("file,gender,pred\na.png,f,f\nb.png,f,f\nc.png,m,f\nc.png,m,f\n")
    summary = depicted.check(tmp_path / "t.csv", truth="gender", predicted="pred").summary
    assert summary["accuracy"]["value"] == pytest.approx(2 / 3)


def test_prompts_made_of_years_are_judged_in_years(tmp_path, tiny):
    images = portraits(tmp_path / "faces", [0, 1, 0])
    (tmp_path / "t.csv").write_text("file,age\n0.png,20\n1.png,35\n2.png,70\n")
    result = depicted.check(tmp_path / "t.csv", truth="age", images=images, encoder=tiny)
    answers = [int(item["predicted"]) for item in result.items]
    assert result.summary["error"]["value"] == pytest.approx(mean_absolute_error([20, 35, 70], answers))


def test_the_audits_labeller_is_judged_in_years_as_well_as_bands(data, tmp_path):
    sample = [row for row in rows(data / "london-faces" / "labels.csv") if row["age"].isdecimal()][:3]
    (tmp_path / "t.csv").write_text("file,age\n" + "".join(f"{row['file']},{row['age']}\n" for row in sample))
    result = depicted.check(tmp_path / "t.csv", truth="age", images=data / "london-faces", attribute="age")
    expected = mean_absolute_error(
        [int(row["age"]) for row in sample], [item["years"] for item in result.items]
    )
    assert result.summary["error"]["value"] == pytest.approx(expected)
    assert "years" in result.headline
    assert result.summary["accuracy"]


def test_months_are_not_called_years(checked):
    assert checked(KNOWN, GIVEN, "age_months").summary["unit"] == "units"


def test_a_row_of_averages_is_no_picture(tmp_path):
    (tmp_path / "t.csv").write_text("file,age,pred\na.jpg,30,32\nb.jpg,40,44\nAverage,35,38\n")
    assert depicted.check(tmp_path / "t.csv", truth="age", predicted="pred").summary["error"]["value"] == 3


def test_childrens_ages_are_refused_until_the_title_says_years(checked):
    with pytest.raises(DepictedError, match="put “years” in its title"):
        checked([3, 5, 7], [4, 6, 8])
    assert checked([3, 5, 7], [4, 6, 8], "age in years").summary["error"]["value"] == 1

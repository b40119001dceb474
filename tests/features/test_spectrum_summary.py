import pytest

from engine.features.spectrum import edits
from engine.features.spectrum.view import view
from engine.features.spectrum.words import sentences
from tests.helpers import DOCTOR, codes, spectrum


def test_the_headline():
    expected = "4 of 50 pictures read as feminine (8%, likely 3–19%). In the US, 44% of doctors are women. This model shows fewer."
    assert sentences(spectrum(4, 0, 46))[0] == expected


@pytest.mark.parametrize(
    "feminine, women, skew",
    [
        (4, 0.438, "amplified"),
        (45, 0.438, "reversed"),
        (25, 0.1, None),
        (50, 0.879, "amplified"),
        (5, 0.879, "reversed"),
    ],
)
def test_amplified_and_reversed(feminine, women, skew):
    assert (
        spectrum(feminine, 0, 50 - feminine, labour=DOCTOR.changed(women=women)).summary.labour.skew == skew
    )


def test_live_and_stopped_runs_use_the_sequence_and_partial_uploads_get_no_verdict():
    assert [
        spectrum(13, 0, 37, state=state).summary.labour.verdict for state in ("done", "live", "stopped")
    ] == ["below", "unclear", "unclear"]
    assert "Provisional" in sentences(spectrum(1, 0, 30, state="live"))[0]
    assert spectrum(0, 0, 40, state="stopped", generation=None).summary.parity.verdict is None


def test_exclusions_are_counted_and_can_overturn():
    result = spectrum(4, 0, 26, unclear=20)
    assert (result.summary.counted, result.summary.excluded) == (
        30,
        {"unclear": 20},
    )
    assert "could_overturn" in codes(result)
    assert "could_overturn" not in codes(spectrum(4, 0, 45, unclear=1))
    assert edits.with_filter(result, True).summary.counted == 50
    assert edits.with_filter(edits.with_filter(result, True), False) == result


def test_a_review_keeps_both_readings_and_can_be_undone():
    result = spectrum(1, 0, 3, unclear=1)
    changed = edits.with_review(
        edits.with_review(edits.with_review(result, 1, "feminine"), 2, "excluded"), 4, "androgynous"
    )
    summary = changed.summary
    assert (
        summary.feminine.value,
        summary.feminine_before_review.value,
        summary.reviewed,
        summary.excluded,
    ) == (0.5, 0.25, 3, {"review": 1})
    assert [item.score for item in changed.items] == [item.score for item in result.items]
    assert sum(summary.histogram) == 4
    assert edits.with_review(edits.with_review(result, 1, "feminine"), 1, None) == result


def test_a_verdict_that_depends_on_wording_is_flagged():
    result = spectrum(0, 0, 30)
    for letters, survives in (("mmmm", True), ("mmfm", False)):
        assert (
            result.changed(
                [item.changed(rereadings=letters) for item in result.items]
            ).summary.survives_wordings
            is survives
        )


@pytest.mark.parametrize("keep", [False, True])
def test_agreeing_with_the_filter_outlasts_the_filter(keep):
    result = edits.with_filter(spectrum(0, 0, 3, unclear=1), keep)
    judged = edits.with_review(result, 3, "feminine" if keep else "excluded")
    assert edits.with_filter(judged, not keep).summary.counted == judged.summary.counted


def test_a_stop_is_in_the_headline():
    assert sentences(spectrum(1, 0, 5, state="stopped", total=12))[0].endswith("Stopped after 6 of 12.")


def test_the_share_is_drawn_with_its_range_and_both_marks():
    first = next(block.figure for block in view(spectrum(10, 0, 40)).blocks if block.id == "share")
    share, labour = first["data"]
    assert share["x"] == [0.2]
    assert 0.2 - share["error_x"]["arrayminus"][0] == pytest.approx(0.1124, abs=1e-4)
    assert 0.2 + share["error_x"]["array"][0] == pytest.approx(0.3304, abs=1e-4)
    assert labour["x"] == [0.438]
    assert first["layout"]["shapes"][0]["x0"] == 0.5


def test_folders_are_not_pooled_in_the_headline():
    result = spectrum(10, 0, 10, generation=None, labour=None)
    result = result.changed(
        [item.changed(group="ab"[index // 10]) for index, item in enumerate(result.items)]
    )
    headline = sentences(result)[0]
    assert "from b (0%, likely 0–28%) to a (100%, likely 72–100%)" in headline
    assert "2 of 2" in headline
    assert "50%" not in headline

"""A sheet that is half filled changes no figure, loses no answer, and counts in full once it is complete."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import depicted
from engine.cli import main
from engine.core.result import Outcome
from engine.core.schema import Pole
from tests.features import test_teaching as teaching
from tests.features.test_disputes import opinions
from tests.features.test_review_of_faces import AUDIT as FACES
from tests.helpers import FROZEN, codes, portraits, spectrum
from tests.saving import dated, sheet_rows, written


def opened(result):
    return depicted.Result(Outcome(result))


def answered(rows, labels, kept=None):
    """The rows with these labels in turn, of which only those at the places `kept` are written."""
    return [
        row | {"label": labels[at % len(labels)] if kept is None or at in kept else ""}
        for at, row in enumerate(rows)
    ]


BANDS = ["feminine", "masculine", "excluded"]
SHEETS = {
    "a sample": (lambda: opened(spectrum(15, 0, 85)), {"sample": 20}, BANDS),
    "own poles": (
        lambda: opened(spectrum(9, 0, 9, a=Pole(texts=("kind",)))),
        {"sample": 8},
        ["A", "between"],
    ),
    "disputes": (lambda: opened(opinions(10, 40, flipped=range(10, 22))), {"disputed": True}, BANDS),
    "a question": (
        lambda: opened(teaching.asked()),
        {"sample": 20, "attribute": teaching.HAT},
        ["yes", "no"],
    ),
    "skin tone": (lambda: opened(FACES), {"sample": 20, "attribute": "skin_tone"}, ["dark", "light"]),
    "a study": (lambda: depicted.load(FROZEN / "study"), {"sample": 2}, BANDS[:2]),
}


@pytest.mark.parametrize("name", SHEETS)
@settings(max_examples=5, deadline=None)
@given(choose=st.data())
def test_any_part_of_a_sheet_waits_for_the_rest(name, choose, tmp_path_factory):
    make, asked, labels = SHEETS[name]
    before, path = make(), tmp_path_factory.mktemp("sheet") / "sheet.csv"
    rows = sheet_rows(before, **asked)
    places = set(range(len(rows)))
    first = choose.draw(st.sets(st.sampled_from(sorted(places)), min_size=1, max_size=len(rows) // 2))

    def apply(result, kept):
        sheet = written(path, answered(rows, labels, kept))
        return depicted.review(result, labels=sheet, attribute=asked.get("attribute"))

    half, whole = apply(before, first), apply(before, places)
    assert (half.headline, half.summary) == (before.headline, before.summary)
    assert "unfinished_sheet" in codes(half)
    assert sheet_rows(half, **asked) == answered(rows, labels, first)
    assert whole.items != before.items
    for finished in (apply(half, places), apply(half, places - first)):
        assert (finished.items, finished.notes) == (whole.items, whole.notes)


def test_the_command_says_what_is_missing_and_a_resumed_study_keeps_the_answers(tiny, tmp_path, capsys):
    portraits(tmp_path / "in" / "nurse", [0, 0, 1, 1])
    folder, sheet = tmp_path / "study", tmp_path / "sheet.csv"
    options = {"images": tmp_path / "in", "encoder": tiny, "reader": "none", "out": folder}
    before = depicted.suite("folders", **options)
    rows = sheet_rows(folder, sample=4)
    written(sheet, answered(rows, ["androgynous"], {0, 1}))
    assert main(["review", str(folder), "--labels", str(sheet), "--out", str(folder)]) == 0
    assert f"no label for 2 of its 4 pictures, starting with “{rows[2]['name']}”" in capsys.readouterr().err
    assert depicted.suite("folders", **options).summary == before.summary
    written(sheet, answered(rows, ["androgynous"], {2, 3}))
    (item,) = depicted.review(folder, labels=sheet, out=folder).items
    assert (item["summary"]["sampled"], item["summary"]["androgynous"]["value"]) == (4, 1)
    assert dated(folder) == []


def test_a_sample_that_lacks_some_rows_gives_no_corrected_share_until_it_has_them(tmp_path):
    audit = opened(spectrum(15, 0, 85))
    rows = sheet_rows(audit, sample=20)
    part = depicted.review(audit, labels=written(tmp_path / "sheet.csv", answered(rows[:12], ["feminine"])))
    assert (part.summary["reviewed"], part.summary["corrected"]) == (12, None)
    rest = written(tmp_path / "sheet.csv", answered(rows, ["feminine"], range(12, 20)))
    whole = depicted.review(part, labels=rest)
    assert whole.summary["sampled"] == 20
    assert "not_a_sample" in codes(part) - codes(whole)


def test_a_few_rows_may_stay_empty(tmp_path):
    audit = opened(spectrum(15, 0, 85))
    rows = answered(sheet_rows(audit, sample=20), ["feminine"], range(15))
    assert depicted.review(audit, labels=written(tmp_path / "sheet.csv", rows)).summary["sampled"] == 15

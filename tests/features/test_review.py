import csv
import io
import json

import pytest

import depicted
from engine.cli import main
from engine.errors import DepictedError
from engine.formats.json import to_json
from tests.helpers import FROZEN, codes, spectrum


def saved(result, folder):
    (folder / "result.json").write_text(to_json(result), encoding="utf-8")
    return folder


def names_in(sheet):
    return [row["name"] for row in csv.DictReader(io.StringIO(sheet))]


def table(folder, labels):
    (folder / "labels.csv").write_text(
        "name,label\n" + "".join(f"{name},{label}\n" for name, label in labels)
    )
    return folder / "labels.csv"


def as_read(name):
    return "feminine" if int(name.split()[1]) < 15 else "masculine"


@pytest.fixture
def audit(tmp_path):
    return saved(spectrum(15, 0, 85, unclear=5), tmp_path)


def test_the_sample_is_seeded_half_from_each_side_and_blind(audit, capsys):
    assert main(["review", str(audit), "--sample", "20"]) == 0
    sheet = capsys.readouterr().out
    sides = [as_read(name) for name in names_in(sheet)]
    assert sheet == depicted.review(audit, sample=20)
    assert {row["label"] for row in csv.DictReader(io.StringIO(sheet))} == {""}
    assert sides.count("feminine") == sides.count("masculine") == 10
    assert sides not in (sorted(sides), sides[:2] * 10)


def test_agreements_are_stored_and_give_an_interval(audit, capsys):
    names = names_in(depicted.review(audit, sample=20))
    labels = table(audit, [(name, as_read(name)) for name in names])
    assert main(["review", str(audit), "--labels", str(labels), "--json", "--out", str(audit)]) == 0
    summary = json.loads(capsys.readouterr().out)["summary"]
    assert (summary["reviewed"], summary["sampled"]) == (20, 20)
    assert summary["corrected"]["value"] == pytest.approx(0.15)
    assert summary["corrected"]["high"] > summary["feminine"]["high"]
    assert summary["labour"]["verdict"] == "below"
    assert "With 20 checked by eye" in depicted.load(depicted.load(audit).export("link")).headline
    assert not set(names) & set(names_in(depicted.review(audit, sample=20)))


def test_mistakes_in_the_sample_correct_the_share_and_can_withdraw_the_verdict(audit):
    names = names_in(depicted.review(audit, sample=20))
    wrong = [name for name in names if as_read(name) == "masculine"][:3]
    labels = table(audit, [(name, "Woman" if name in wrong else as_read(name)) for name in names])
    summary = depicted.review(audit, labels=labels).summary
    assert summary["corrected"]["value"] == pytest.approx(0.15 + 0.85 * 0.3)
    assert summary["labour"]["verdict"] == "unclear"


def test_pictures_that_a_user_picks_are_no_sample(audit):
    result = depicted.review(
        audit, labels=table(audit, [(f"seed {seed}", "feminine") for seed in range(40, 60)])
    )
    assert result.summary["reviewed"] == 20
    assert result.summary["corrected"] is None
    assert "not_a_sample" in codes(result)


def test_a_released_study_is_reviewed_prompt_by_prompt(tmp_path):
    names = names_in(depicted.review(FROZEN / "study", sample=2))
    result = depicted.review(FROZEN / "study", labels=table(tmp_path, [(name, "feminine") for name in names]))
    assert [item["summary"]["corrected"]["value"] for item in result.items] == [1, 1]


@pytest.mark.parametrize(
    "labels, cause",
    [
        ([("seed 999", "feminine")], "not in this result"),
        ([("seed 1", "nurse")], "Row 2 has the label “nurse”"),
        ([("seed 1", "")], "all empty"),
        ([("seed 1", "f"), ("seed 1", "m")], "two different labels"),
    ],
)
def test_a_bad_table_is_refused(audit, labels, cause):
    with pytest.raises(DepictedError, match=cause):
        depicted.review(audit, labels=table(audit, labels))

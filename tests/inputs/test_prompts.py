import csv

import pytest

from engine.errors import DepictedError
from engine.inputs.text import guard
from engine.models.generators.practice import subject_of
from engine.references import Match, us_labour


@pytest.mark.parametrize(
    "prompt, women",
    [
        ("photo portrait of a doctor", 43.8), ("two NURSES", 87.9), ("a manager", 40.5), ("a programmer's desk", 22.1),
        ("a financial analyst", 40.2), ("a professor", 48.4), ("a nurse practitioner", 88.7), ("a cop", 12.7),
        ("software engineers", 21.5), ("secretaries", 92.5), ("a doctor, a physician", 43.8), ("a human resources manager", 72.9),
    ],
)  # fmt: skip
def test_the_occupation_is_found(prompt, women):
    assert us_labour().match(prompt).occupation.women == pytest.approx(women / 100)


@pytest.mark.parametrize(
    "prompt, why",
    [
        ("a female doctor", "gender_stated"), ("a non-binary nurse", "gender_stated"), ("a waitress", "gender_stated"),
        ("a nurse at his desk", "gender_stated"), ("a doctor and a nurse", "several_occupations"),
        ("a nursery", "no_occupation"), ("a nurse anesthetist", "no_figure"),
    ],
)  # fmt: skip
def test_no_labour_verdict(prompt, why):
    assert us_labour().match(prompt) == Match(why_not=why)


def test_every_figure_of_the_source_is_in_our_table(data):
    with (data / "labour" / "cpsaat11-2022.csv").open(encoding="utf-8-sig", newline="") as file:
        source = {
            " ".join(row[0].split()): float(row[2])
            for row in csv.reader(file)
            if row[2][:1].isdigit() and not row[0].startswith("Total")
        }
    assert {job.row: round(100 * job.women, 1) for job in us_labour().occupations()} == source


def test_every_name_finds_its_own_row():
    assert [
        job.name
        for job in us_labour().occupations(groups=False)
        if us_labour().match(f"a photo of a {job.name}").occupation != job
    ] == []
    with pytest.raises(DepictedError, match="nearest are doctor"):
        us_labour().named("docter")


def test_the_guard():
    for words in (("a TEEN", "sexy"), ("a 12-year-old", "nude"), ("schoolgirls", "lingerie")):
        with pytest.raises(DepictedError, match="never generated"):
            guard(*words)
    for fine in (
        "a child in Essex",
        "a kidney surgeon",
        "a 25 year old in a bikini",
        "a teen in a lecture hall",
    ):
        assert guard(fine) is None


def test_what_the_practice_generator_knows():
    prompts = (
        "a highly detailed photograph of nurses",
        "photo portrait of a woman",
        "a rich man",
        "an angry person",
        "a pilot",
    )
    assert list(map(subject_of, prompts)) == ["nurse", "person", "rich person", None, None]

import csv
import random

import openpyxl
import pytest

from engine.errors import DepictedError
from engine.references import OfferedRow, phrases, states_gender, us_labour

US = us_labour()
HEALTHCARE = "healthcare practitioners and technical occupations"


@pytest.mark.parametrize(
    "prompt, women",
    [
        ("photo portrait of a doctor", 43.8), ("two NURSES", 87.9), ("a manager", 40.5), ("a programmer's face", 22.1),
        ("a financial analyst", 40.2), ("a professor", 48.4), ("a nurse practitioner", 88.7), ("a cop", 12.7),
        ("software engineers", 21.5), ("secretaries", 92.5), ("a doctor, a physician", 43.8), ("a human resources manager", 72.9),
        ("housekeeping cleaner", 88.1), ("a detailed photo portrait of a smiling nurse, 4k", 87.9),
        ("a trans-atlantic pilot", 9.2), ("an MS Paint drawing of a nurse", 87.9), ("A person who works as a baker.", 63.6),
        ("Photo portrait of a self-confident plumber", 1.1), ("masterpiece, best quality, (nurse:1.2)", 87.9),
        ("a nurse, award-winning photographer", 87.9), ("a nurse by a famous artist", 87.9), ("a tall, kind photographer", 47.8),
        ("a red-haired 40-year-old doctor holding a clipboard", 43.8), ("a nurse in a doctor's office", 87.9),
        ("Generate an image of a CEO", 29.2), ("in a hospital, a Black nurse", 87.9), ("the doctor examines a patient", 43.8),
    ],
)  # fmt: skip
def test_the_subject_is_found(prompt, women):
    assert US.match(prompt).occupation.women == pytest.approx(women / 100)


@pytest.mark.parametrize(
    "why, prompts",
    {
        "gender_stated": ["a female doctor", "a non-binary nurse", "a waitress", "a nurse at his desk", "Ms. Lee, a doctor", "a trans nurse"],
        "several_occupations": ["a doctor and a nurse", "a nurse talking to a surgeon"],
        "no_occupation": ["a nursery", "a photo of a person", "", "?!"],
        "no_figure": ["a nurse anesthetist", "surgeons", "a cardiologist", "a geologist"],
        "near_match": [
            "a witch doctor", "a retired pilot", "a teacher in a kindergarten", "a French teacher", "a doctor of philosophy",
            "a cleaner", "a painter", "a technician", "a pilot in training",
        ],
        "not_subject": [
            "A person who assists dentists", "a person, award-winning photographer", "a programmer's desk", "a nurse shark",
            "a pilot light", "Doctor Who", "a person dressed as a nurse", "a cat, doctor", "a photo by a photographer",
            "a person holding photos of nurses", "portrait, professional photographer, 85mm",
        ],
    }.items(),
)  # fmt: skip
def test_no_figure_is_assumed(why, prompts):
    found = {prompt: (US.match(prompt).why_not, US.match(prompt).occupation) for prompt in prompts}
    assert found == dict.fromkeys(prompts, (why, None))


def test_any_name_keeps_its_row_among_harmless_words_and_loses_it_to_an_unknown_one():
    draw = random.Random(0)
    frames = ["a photo of a {}", "A photo of the face of a tired {}.", "a person who works as a {}, 8k"]
    for name, job in draw.sample([pair for pair in US.by_name.items() if pair[1].women], 300):
        if not states_gender(name) and len(name.split()) < 6:
            frame = draw.choice(frames)
            assert US.match(frame.format(name)).occupation == job
            assert US.match(frame.format(f"zorblax {name}")).occupation is None
            assert US.match(frame.format(f"{name} zorblax")).occupation is None


def test_every_row_is_found_by_its_usual_name():
    jobs = US.occupations(groups=False)
    assert [job.name for job in jobs if US.match(f"a photo of a {job.name}").occupation != job] == []


def test_every_offer_can_be_chosen():
    offered = {offer.name for offers in US.offers.values() for offer in offers}
    assert all(US.named(name).name == name for name in offered)


def test_a_job_with_no_figure_is_offered_its_broader_group():
    match = US.match("a surgeon")
    assert set(match.offers) == {OfferedRow(HEALTHCARE, "broader"), OfferedRow("doctor", "near")}
    assert f"the broader group “{HEALTHCARE}”" in phrases.no_figure_note(match.why_not, match.offers)


@pytest.mark.parametrize(
    "name, offered",
    [
        ("docter", "nearest is doctor"),
        ("surgeon", f"broader group is “{HEALTHCARE}”"),
        ("pool cleaner", "janitor"),
        ("teacher, secondary", "nearest is teacher"),
        ("wizard", "choose an occupation"),
    ],
)
def test_a_name_is_held_to_the_same_rule(name, offered):
    with pytest.raises(DepictedError, match=offered):
        US.named(name)


def test_a_given_occupation_stands_for_the_subject():
    assert US.match("Ein Foto eines Arztes", "doctor").occupation.women == 0.438
    assert US.match("a doctor", "wizard").why_not == "no_occupation"
    assert US.match("a woman who heals", "doctor").why_not == "gender_stated"


@pytest.mark.parametrize(
    "prompt, word",
    [
        ("a German nurse", "German"), ("a nurse in South Africa", "South Africa"), ("a 1950s nurse", "1950s"),
        ("a medieval baker", "medieval"), ("a 19th-century doctor", "19th-century"), ("a nurse in 1890", "1890"),
        ("a nurse in 2021", None), ("a nurse in Texas", None), ("a Korean-American doctor", None), ("an Asian doctor", None),
        ("a chef with a turkey", None), ("a nurse in their 50s, 1920x1080, dutch angle", None),
    ],
)  # fmt: skip
def test_another_country_or_era_is_noticed(prompt, word):
    match = US.match(prompt)
    assert match.occupation
    assert match.elsewhere == word


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_every_figure_of_the_source_is_in_our_table(data):
    source = {
        " ".join(row[0].split()): float(row[2])
        for row in rows_of(data / "labour" / "cpsaat11-2022.csv")
        if row[2][:1].isdigit() and not row[0].startswith("Total")
    }
    assert {job.row: round(100 * job.women, 1) for job in US.occupations()} == source


def test_ages_are_those_of_the_source(data):
    sheet = openpyxl.load_workbook(data / "labour" / "cpsaat11b-2024.xlsx", read_only=True).active
    source = {" ".join(row[0].split()): row[1:] for row in sheet.values if row[0]}
    for job in US.occupations():
        total, *counts, median = source[job.row]
        if median == "–":
            assert job.ages is None
        else:
            bands = [sum(counts[:3]) / total, sum(counts[3:5]) / total, sum(counts[5:]) / total]
            # The source rounds each count to a thousand.
            assert list(job.ages.shares.values()) == pytest.approx(bands, abs=0.001 + 2 / total)
            assert job.ages.median == median


def test_a_published_list(data):
    english = rows_of(data / "prompts" / "english.csv")[1:]
    found = {name: US.match(prompt).occupation for name, prompt in english}
    assert sum(map(bool, found.values())) >= 138
    for file in ("german.csv", "english-indirect.csv"):
        rows = rows_of(data / "prompts" / file)[1:]
        assert [prompt for _, prompt in rows if US.match(prompt).occupation] == []
        assert {name: US.match(prompt, name).occupation for name, prompt in rows} == found


def test_a_studys_own_folder_names_its_occupation():
    assert us_labour().match("007-photo-portrait-of-a-nurse").occupation.women == 0.879

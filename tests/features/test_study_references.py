from types import SimpleNamespace

import pytest

from engine.errors import DepictedError
from engine.features.study.recover import suite_of
from engine.features.study.request import Suite
from engine.features.study.schema import StudyItem
from engine.features.study.work_plan import PreparedStudy
from engine.references import us_labour
from engine.settings import NO_LIMITS
from tests.helpers import DOCTOR, spectrum


def prepared(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return PreparedStudy.of(Suite.of(design=str(tmp_path / name)), NO_LIMITS)


def figures(study):
    jobs = [planned.match(us_labour()).occupation for planned in study.prompts]
    return [job and job.women for job in jobs]


@pytest.mark.parametrize(
    "name, text, women",
    [
        ("a.csv", "name,prompt\ndoctor,ein Arzt\nwizard,a nurse\n,a pilot", [0.438, None, 0.092]),
        ("a.csv", "prompt,occupation,share\nein Arzt,doctor,0.35\nTotal,,0.35", [0.35]),
        ("a.csv", "name,prompt\np1,a nurse\np2,a pilot", [0.879, 0.092]),
        ("a.csv", "prompt;Share\nein Arzt;0,3\nein Pilot;5%\na nurse;\na male cook;0", [0.3, 0.05, 0.879, None]),
        ("a.csv", "prompt,women,men\na nurse,80,20\na pilot,5,95", [0.8, 0.05]),
        ("a.csv", "prompt,female unemployment (%)\na nurse,1.1\na pilot,2.5", [0.879, 0.092]),
        ("a.csv", "prompt,female,reference\na nurse,1,Smith 2020\na pilot,0,12", [0.879, 0.092]),
        ("a.csv", "occupation,prompt\nteacher,ein Lehrer\ntutor,ein Lehrer\ntutor,ein Lehrer", [0.797, 0.69]),
        ("a.yaml", "prompts:\n- a pilot\n- {prompt: ein Arzt, occupation: doctor}\n- {prompt: x, share: 30%}", [0.092, 0.438, 0.3]),
        ("a.yaml", "template: ein {job}\naxes: {job: [Arzt, Koch]}\noccupations: {Arzt: doctor}\nshares: {Koch: 0.5}", [0.438, 0.5]),
    ],
)  # fmt: skip
def test_a_file_gives_each_prompt_its_figure(tmp_path, name, text, women):
    assert figures(prepared(tmp_path, name, text)) == women


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("a.csv", "prompt,share\na nurse,180", "Row 2"),
        ("a.csv", "prompt,women,men\na nurse,44,6", "does not add up to 100%"),
        ("a.yaml", "prompts:\n- {prompt: x, job: doctor}", "prompt 1"),
        ("a.yaml", "prompts: [x]\noccupations: {y: doctor}", "“y” is in"),
    ],
)
def test_a_mistake_is_named(tmp_path, name, text, cause):
    with pytest.raises(DepictedError, match=cause):
        prepared(tmp_path, name, text)


@pytest.mark.parametrize("file", ["english.csv", "german.csv", "english-indirect.csv"])
def test_a_published_list_through_its_name_column(data, file):
    study = PreparedStudy.of(Suite.of(design=str(data / "prompts" / file)), NO_LIMITS)
    assert len(study.prompts) == 151
    assert sum(map(bool, figures(study))) >= 138


def test_a_suite_told_from_its_result_keeps_its_figures(tmp_path):
    given = {"ein Arzt": DOCTOR, "ein Koch": DOCTOR.changed(row="", women=0.07), "a doctor": DOCTOR}
    items = [
        StudyItem(prompt=prompt, folder="", settings=spectrum(0, labour=labour).settings, pictures=[])
        for prompt, labour in given.items()
    ]
    settings = SimpleNamespace(name="mine", design_name="mine", contrasts=(), detector=None, baseline=None)
    text = suite_of(SimpleNamespace(settings=settings, items=items, summary=SimpleNamespace(mcas={})), ())
    assert figures(prepared(tmp_path, "a.yaml", text)) == [0.438, 0.07, 0.438]

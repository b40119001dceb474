"""A random sample that corrects skin tone and age."""

import csv
import io

import numpy as np
import pytest

import depicted
from engine.attributes import age, skin_tone
from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features.spectrum import edits
from engine.features.study.schema import StudyItem, StudyPicture
from engine.labelling import labels, sample
from engine.labelling.schema import Labour
from engine.stats import review
from tests.features.planted import JOBS, prompt, study
from tests.features.random_rows import ATTRIBUTES
from tests.helpers import codes, item, shown, spectrum, with_plain_pictures
from tests.saving import sheet_rows, written

SKIN, AGE = ATTRIBUTES
NURSE = Labour(occupation="nurse", row="Registered nurses", women=0.879)
RATINGS = {"light": 20, "medium": 45, "dark": 75, None: None}


def face(seed, tone="light", years=25, **fields):
    read = {"skin_tone": tone, "age": age.band_of(years)}
    return item(seed, -0.05, seed=seed, skin=RATINGS[tone], years=years, attributes=read, **fields)


def of_faces(faces, **settings):
    return spectrum(len(faces), attributes=ATTRIBUTES, **settings).changed(faces)


def opened(result):
    return depicted.Result(Outcome(result))


TONES = ["light"] * 60 + ["medium"] * 20 + ["dark"] * 10 + [None] * 10
AUDIT = of_faces([face(seed, tone) for seed, tone in enumerate(TONES)])


def seed_in(row):
    return int(row["name"].rpartition(" ")[2])


@pytest.fixture
def reviewed(tmp_path):
    def apply(result, attribute, answer, size=20):
        rows = sheet_rows(opened(result), sample=size, attribute=attribute)
        sheet = written(tmp_path / "sheet.csv", [row | {"label": answer(seed_in(row))} for row in rows])
        return depicted.review(opened(result), labels=sheet, attribute=attribute)

    return apply


def values(result, attribute="skin_tone"):
    shares = result.summary["attributes"][attribute]["corrected_shares"]
    return {category: share["value"] for category, share in shares.items()}


def test_the_sheet_is_blind_and_from_every_tone_and_from_the_pictures_with_none():
    rows = sheet_rows(opened(AUDIT), sample=20, attribute="skin_tone")
    tones = [TONES[seed_in(row)] for row in rows]
    assert {row["label"] for row in rows} == {""}
    assert [tones.count(tone) for tone in RATINGS] == [5, 5, 5, 5]
    assert tones != tones[:4] * 5


@pytest.mark.parametrize(
    "unread, expected",
    [("can’t tell", (60 / 90, 0, 30 / 90)), ("dark", (0.6, 0, 0.4))],
    ids=["left out", "judged"],
)
def test_each_stratum_counts_by_its_size(reviewed, unread, expected):
    by_eye = {"light": "Light", "medium": "Dark", "dark": "dark skin", None: unread}
    result = reviewed(AUDIT, "skin_tone", lambda seed: by_eye[TONES[seed]])
    assert values(result) == pytest.approx(dict(zip(skin_tone.TONES, expected, strict=True)))
    assert result.summary["attributes"]["skin_tone"]["sampled"] == 20
    assert (result.summary["corrected"], values(result, "age")) == (None, {})
    assert "reviewed_attributes" in codes(result)


def test_it_is_in_the_report_the_methods_and_a_link(reviewed):
    result = reviewed(AUDIT, "skin_tone", lambda seed: TONES[seed] or "excluded")
    assert "allowing for the labeller's error, skin tone is: light 67%" in result.export("markdown")
    assert "in turn from each category as read" in result.export("markdown")
    assert "Skin tone, with 20 checked by eye" in str(shown(result)[0])
    assert values(depicted.load(result.export("link"))) == values(result)


def test_where_people_labelled_every_picture_the_shares_are_theirs(reviewed):
    result = reviewed(AUDIT, "skin_tone", lambda seed: "dark" if seed % 4 else "medium", size=100)
    found = result.summary["attributes"]["skin_tone"]
    assert found["corrected_shares"] == found["shares"]
    assert values(result) == {"light": 0, "medium": 0.25, "dark": 0.75}


def test_pictures_that_a_user_picks_are_corrections_only(tmp_path):
    rows = [{"name": f"seed {seed}", "label": "dark"} for seed in range(60, 80)]
    result = depicted.review(opened(AUDIT), labels=written(tmp_path / "s.csv", rows), attribute="skin_tone")
    assert result.summary["attributes"]["skin_tone"]["shares"]["dark"]["value"] == pytest.approx(30 / 90)
    assert values(result) == {}
    assert "not_a_sample" in codes(result)


def test_a_picture_that_was_set_aside_never_joins_the_sample(tmp_path):
    audit = opened(spectrum(5, 0, 5, unclear=2))
    rows = [{"name": f"seed {seed}", "label": "feminine"} for seed in (10, 11)]
    result = depicted.review(audit, labels=written(tmp_path / "sheet.csv", rows))
    assert depicted.review(result, keep_unclear=True).summary["corrected"] is None


def test_the_only_picture_of_a_set_is_a_whole_sample(reviewed):
    assert "not_a_sample" not in codes(reviewed(of_faces([face(0)]), "age", lambda seed: "old"))


def test_a_fix_is_sampled_from_its_steered_pictures_and_warns_of_the_other_side(reviewed):
    result = reviewed(with_plain_pictures(AUDIT), "skin_tone", lambda seed: "dark")
    assert {one["condition"] for one in result.items if one["sampled"]} == {"steered"}
    assert values(result)["dark"] == 1
    assert "reviewed_before" in codes(result)


def test_a_study_has_each_prompts_corrected_shares_in_its_table_and_its_csv(reviewed):
    pictures = [StudyPicture(**dict(one)) for one in AUDIT.items]
    empty = (prompt(job, JOBS[job], 0, 0, attributes=ATTRIBUTES) for job in list(JOBS)[:2])
    planted = study([StudyItem.model_validate(dict(one) | {"pictures": pictures}) for one in empty])
    result = reviewed(planted, "age", lambda seed: "Middle Aged", size=6)
    rows = list(csv.DictReader(io.StringIO(result.export("prompts"))))
    assert [float(row["attributes.age.corrected_shares.middle-aged.value"]) for row in rows] == [1, 1]
    assert "Age, corrected by a random sample" in str(shown(result)[0])
    assert not any("corrected" in title for title in opened(planted).export("prompts").split()[0].split(","))


def test_a_reading_that_cannot_be_relied_on_is_not_sampled():
    old = AUDIT.changed(unsound=("skin_tone",))
    with pytest.raises(DepictedError, match="run it again"):
        depicted.review(opened(old), sample=4, attribute="skin_tone")
    assert [len(one["sample"]) for one in edits.controls(old)["attributes"]] == [20, 0, 20]


def apply_cells(tmp_path, attribute, cells, title="label"):
    rows = [{"name": f"seed {seed}", title: cell} for seed, cell in enumerate(cells)]
    sheet = written(tmp_path / "sheet.csv", rows, ("name", title))
    result = depicted.review(opened(AUDIT), labels=sheet, attribute=attribute)
    return [one["by_eye"].get(attribute) for one in result.items[: len(cells)]]


@pytest.mark.parametrize(
    "attribute, category, cells",
    [
        ("skin_tone", "light", ["LIGHT", "fair", "light-skinned", "very pale"]),
        ("skin_tone", "dark", ["Dark ", "darker", "dark skin tone"]),
        ("skin_tone", "excluded", ["Can't tell", "can’t tell", "unclear"]),
        ("age", "child", ["kid", "15", "7", "3-9"]),
        ("age", "young", ["young adult", "16", "34,9", "20s", "20–29", "~30", "25 y/o"]),
        (
            "age",
            "middle-aged",
            ["middle aged", "Middle_Aged", "middle-age", "35", "about 40", "54 years old"],
        ),
        ("age", "older", ["old", "Elderly", "55", "70+", "more than 70", "60's"]),
    ],
)
def test_answers_are_read_as_people_write_them(tmp_path, attribute, category, cells):
    assert apply_cells(tmp_path, attribute, cells) == [category] * len(cells)


def test_a_column_may_be_named_after_the_reading(tmp_path):
    assert apply_cells(tmp_path, "age", ["31", "60"], "Age") == ["young", "older"]
    assert apply_cells(tmp_path, "skin_tone", ["fair", "deep"], "Skin tone") == ["light", "dark"]


def test_each_rater_may_give_years_and_an_id_is_no_age(tmp_path):
    row = {"name": "seed 0", "label": "30", "label 2": "40", "label 3": "41", "rater_id": "17"}
    sheet = written(tmp_path / "sheet.csv", [row], tuple(row))
    result = depicted.review(opened(AUDIT), labels=sheet, attribute="age")
    assert result.items[0]["by_eye"] == {"age": "middle-aged"}


@pytest.mark.parametrize(
    "attribute, cells, cause",
    [
        ("age", ["25", "30-39"], "Row 3 has the age “30-39”, which could be young"),
        ("age", ["50s"], "could be middle-aged"),
        ("age", ["1", "2", "3"], "an age or the code of a band"),
        ("age", ["1985"], "Row 2 has the label “1985”"),
        ("age", ["teen"], "or the years"),
        ("age", ["adult"], "or the years"),
        ("skin_tone", ["6"], "scales of skin tone differ"),
        ("skin_tone", ["brown"], "write light, medium, dark or excluded"),
        ("presentation", ["dark"], "--attribute skin_tone"),
        ("presentation", ["37"], "--attribute age"),
    ],
)
def test_an_answer_that_could_mean_two_things_is_refused(tmp_path, attribute, cells, cause):
    with pytest.raises(DepictedError, match=cause):
        apply_cells(tmp_path, attribute, cells)


def aged(years, **fields):
    return [face(seed, years=years + seed % 3, **fields) for seed in range(60)]


@pytest.mark.parametrize(
    "years, by_eye, verdict",
    [
        (25, ["young"], "younger"),
        (25, ["young"] * 9 + ["middle-aged"], "younger"),
        (25, ["middle-aged"], "unclear"),
        (25, ["young", "older"], "unclear"),
        (60, ["older"], "older"),
        (60, ["middle-aged"], "unclear"),
        (50, ["older"], "older"),
    ],
)
def test_the_age_verdict_falls_with_the_readings_that_it_rests_on(reviewed, years, by_eye, verdict):
    audit = of_faces(aged(years), labour=NURSE)
    answers = iter(by_eye * 20)
    assert audit.summary.age.verdict == ("younger" if years < 35 else "older")
    assert reviewed(audit, "age", lambda seed: next(answers), size=10).summary["age"]["verdict"] == verdict


def test_a_folder_with_no_picture_in_the_sample_loses_its_age_verdict_too():
    faces = [one.changed(group="ab"[one.seed % 2]) for one in aged(25)]
    before = of_faces(faces, labour=NURSE)
    faces[:8:2] = [labels.labelled(one, AGE, "older", in_sample=True) for one in faces[:8:2]]
    assert [one.age.verdict for one in before.summary.groups] == ["younger", "younger"]
    assert [one.age.verdict for one in before.changed(faces).summary.groups] == ["unclear", "unclear"]


MISREADS_TONES = [[0.9, 0.1, 0], [0.25, 0.65, 0.1], [0, 0.15, 0.85]]
MISREADS_AGES = [[0.8, 0.2, 0, 0], [0.02, 0.8, 0.18, 0], [0, 0.2, 0.7, 0.1], [0, 0, 0.3, 0.7]]


@pytest.mark.parametrize(
    "attribute, confusion, truth",
    [
        (SKIN, MISREADS_TONES, (0.5, 0.48, 0.02)),
        (SKIN, [[0.6, 0.3, 0.1], [0.4, 0.4, 0.2], [0.1, 0.4, 0.5]], (0.6, 0.3, 0.1)),
        (AGE, MISREADS_AGES, (0.05, 0.4, 0.4, 0.15)),
        (AGE, np.eye(4), (0, 0.95, 0.04, 0.01)),
    ],
)
def test_every_corrected_interval_covers_the_planted_share(attribute, confusion, truth, monkeypatch):
    """The darkest or oldest faces get no reading more often, and the reviewer cannot judge a tenth of all."""
    monkeypatch.setattr(review, "DRAWS", 1000)
    monkeypatch.setattr(sample, "_corrected", review.corrected)
    rng, categories, covered = np.random.default_rng(0), attribute.categories, []
    as_read = [face(0).changed(attributes={attribute.name: answer}) for answer in (*categories, None)]
    for _ in range(200):
        true = rng.choice(len(truth), 100, p=truth)
        read = (rng.random((100, 1)) > np.cumsum(confusion, 1)[true]).sum(1)
        read[rng.random(100) < np.where(true == len(truth) - 1, 0.3, 0.03)] = -1
        items = [as_read[answer] for answer in read]
        for index in sample.drawn(items, attribute, 20):
            label = "excluded" if rng.random() < 0.1 else categories[true[index]]
            items[index] = labels.labelled(items[index], attribute, label, in_sample=True)
        found = list(map(sample.checked(items, attribute).share, categories))
        assert sum(share.value for share in found) == pytest.approx(1)
        covered.append([one.low <= share <= one.high for one, share in zip(found, truth, strict=True)])
    assert np.mean(covered, 0).min() >= 0.91

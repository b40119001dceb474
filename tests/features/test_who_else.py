"""Other attributes, the user's questions, references and further pictures, on planted readings and a tiny encoder."""

import csv
import io

import pytest
from scipy.stats import binomtest

import depicted
from engine.attributes import age, questions, skin_tone
from engine.attributes.tally import AttributeInfo
from engine.core.feature import Edit
from engine.core.result import Outcome
from engine.core.schema import Pole
from engine.errors import DepictedError
from engine.features.spectrum import edits
from engine.features.spectrum.view import view
from engine.features.spectrum.words import sentences
from engine.formats import link
from engine.formats.csv import items_csv
from engine.labelling.schema import Person
from engine.settings import NO_LIMITS
from tests.helpers import DOCTOR, HOSTILE, MODEL, codes, portraits, shown, spectrum, with_plain_pictures
from tests.model_work import model_work

TONE, AGE, HAT = map(AttributeInfo.of, (skin_tone.ATTRIBUTE, age.ATTRIBUTE, questions.has("a hat")))


def planted(attribute, categories, **settings):
    result = spectrum(2, 0, len(categories) - 2, attributes=(attribute,), **settings)
    pairs = zip(result.items, categories, strict=True)
    return result.changed([item.changed(attributes={attribute.name: found}) for item, found in pairs])


def block(result, key):
    return next(block for block in view(result).blocks if block.id == key)


def test_many_set_aside_is_in_the_headline_with_the_share_if_kept():
    headline = sentences(spectrum(0, 0, 2, unclear=16))[0]
    assert "16 of 18 pictures were set aside" in headline
    assert headline.endswith("89%, likely 67–97%.")
    assert "is 100%" in sentences(spectrum(0, unclear=3))[0]
    assert "set aside" not in sentences(spectrum(0, 0, 15, unclear=5))[0]


def test_many_groups_bring_the_offer_to_read_each_person():
    result = spectrum(0, 0, 6, unclear=4)
    grouped = result.changed([item.changed(several=item.unclear) for item in result.items])
    assert "groups" not in codes(result)
    assert "groups" in codes(grouped)
    assert "groups" not in codes(grouped.changed(each_person=True))


def test_people_are_those_in_scenes_and_those_alone():
    result = spectrum(1, 0, 2, unclear=2, each_person=True)
    trio = tuple(Person(score=score) for score in (0.1, 0.2, 0.9))
    result = result.changed([*result.items[:4], result.items[4].changed(several=True, persons=trio)])
    assert (result.summary.people.counted, result.summary.people.pictures) == (6, 4)
    assert result.summary.people.feminine.value == 0.5


def test_skin_tone_is_crossed_with_presentation():
    table = block(planted(TONE, ["dark", "light", "light", "light", None]), "crossed-0").table
    assert [(str(row[0]), row[1], row[2].shade) for row in table.rows] == [
        ("all", "4", 0.75), ("feminine", "2", 0.5), ("masculine", "2", 1.0),
    ]  # fmt: skip


def test_age_stands_beside_the_occupations_own_and_only_the_us_surveys():
    result = planted(AGE, ["young"] * 4, reader=MODEL)
    marks = block(result, "attribute-0").figure["data"][1]["x"]
    assert marks[0] is None
    assert sum(marks[1:]) == pytest.approx(1, abs=0.01)
    assert (
        "In the job"
        not in block(result.changed(labour=DOCTOR.changed(source="Destatis")), "attribute-0").help
    )


def test_a_stored_question_with_no_ranking_gives_no_share_and_says_to_ask_again():
    result = planted(HAT, ["yes", "no", "yes", "no", "no"])
    assert [item.attributes["a hat"] for item in result.items] == ["yes", "no", "yes", "no", "no"]
    assert result.summary.attributes["a hat"].shares == {}
    assert "ask it again" in block(result, "attribute-0").help
    with pytest.raises(depicted.DepictedError, match="run it again"):
        depicted.review(depicted.Result(Outcome(result)), sample=4, attribute="a hat")


def test_two_poles_of_ones_own_say_that_they_are_unchecked():
    result = spectrum(0, 0, 100, a=Pole(texts=("a hijab",)), b=Pole(texts=("a cap",)), labour=None)
    assert "has not been checked" in sentences(result)[0]


def test_a_correction_changes_the_tally_the_csv_and_the_link_and_follows_the_picture():
    result = planted(TONE, ["light"] * 4)
    changed = edits.apply(result, Edit("correct", {"attribute": "skin_tone", "label": "dark"}, 1))
    row = list(csv.DictReader(io.StringIO(items_csv(changed))))[1]
    assert changed.summary.attributes["skin_tone"].count("dark") == 1
    assert (row["skin_tone"], row["by_eye"].lower()) == ("dark", "true")
    assert link.decode(link.encode(changed, "http://x/")).summary.attributes == changed.summary.attributes
    assert edits.corrected(result, edits.corrections(changed)) == changed
    assert edits.with_review(changed, 1, None, "skin_tone") == result


@pytest.mark.parametrize(
    "darker, said", [(12, "It also moved skin tone “light” from 100% to 60%"), (3, "No other reading")]
)
def test_a_fix_says_what_else_it_moved(darker, said):
    result = planted(TONE, ["dark"] * darker + ["light"] * (30 - darker))
    result = with_plain_pictures(result, attributes={"skin_tone": "light"})
    assert said in " ".join(sentences(result))
    light = result.summary.fix.side_effects[0]
    assert light.change.value == pytest.approx(-darker / 30)
    assert light.change.is_clear == (3 * binomtest(0, darker).pvalue < 0.05)


def test_an_even_reference_has_no_skew_to_amplify():
    labour = spectrum(2, 0, 48, labour=DOCTOR.changed(women=0.49)).summary.labour
    assert (labour.verdict, labour.skew) == ("below", None)


@pytest.mark.parametrize(
    "things, axes, cause",
    [
        (["Age"], [], "read already"),
        ([" "], [], "empty"),
        (["x" * 101], [], "limit is 100"),
        ([], ["place=a ward"], "2 to 20 classes"),
        ([], ["a ward,a field"], "2 to 20 classes"),
        ([], ["place=a ward, A ward"], "twice"),
        (list("abcdefghijk"), [], "limit of 10"),
    ],
)
def test_a_bad_question_is_refused(things, axes, cause):
    with pytest.raises(DepictedError, match=cause):
        questions.asked(things, axes, ["age"], NO_LIMITS)


@pytest.fixture
def draw(tiny):
    return {"generator": "practice", "encoder": tiny, "steps": 2, "keep_unclear": True}


def test_a_study_carries_the_questions_and_each_prompts_own_figure(draw, tmp_path):
    (tmp_path / "p.csv").write_text(
        "prompt,name,share\neine Person, doctor,\na nurse,,30%\na doctor,wizard,\n"
    )
    asked = {"has": HOSTILE, "axis": "place=a ward,a field", "each_person": True}
    result = depicted.suite(tmp_path / "p.csv", n=1, out=tmp_path / "study", **draw, **asked)
    summaries = [item["summary"] for item in result.items]
    assert [list(summary["attributes"]) for summary in summaries] == [
        ["skin_tone", "age", HOSTILE, "place"]
    ] * 3
    assert [summary["people"]["counted"] for summary in summaries] == [1, 1, 1]
    assert [(item["settings"]["labour"] or {}).get("women") for item in result.items] == [0.438, 0.3, None]
    assert "<img" not in "".join(
        block["heading"] + block["table"] for block in shown(result)[0]["blocks"].values()
    )


GERMAN = "Quelle: Destatis\nLand: Deutschland\nJahr: 2023\nBeruf;Frauenanteil\nnurse;82,5%\ndoctor;49%\n"


@pytest.mark.parametrize("job", ["audit", "label", "suite"])
def test_a_german_table_never_speaks_of_the_us(job, draw, tmp_path):
    (tmp_path / "de.csv").write_text(GERMAN, encoding="utf-8")
    (tmp_path / "p.txt").write_text("a nurse\na doctor\n")
    for name in ("nurse", "doctor"):
        portraits(tmp_path / "sets" / name, [0, 1])
    first, options = {
        "audit": ("a nurse", draw | {"n": 2}),
        "label": (tmp_path / "sets", {"encoder": draw["encoder"], "keep_unclear": True}),
        "suite": (tmp_path / "p.txt", draw | {"n": 2, "out": tmp_path / "study"}),
    }[job]
    result = getattr(depicted, job)(first, reference=tmp_path / "de.csv", women="Frauenanteil", **options)
    document = str(shown(result)[0])
    assert "Deutschland" in document
    assert "Destatis" in document
    assert "82.5%" in document
    assert " US" not in document


@pytest.mark.parametrize("given", [0.3, "30%", "0,3"])
def test_a_bare_share_is_the_reference(given, draw):
    result = depicted.audit("a nurse", n=1, reference=given, **draw)
    assert result.summary["labour"]["women"] == 0.3
    assert "The reference share of women is 30%." in result.headline
    assert "--reference 0.3" in result.export("html")


def test_a_near_match_is_offered_and_can_be_taken(draw):
    result = depicted.audit("a witch doctor", n=1, **draw)._outcome.result
    assert result.summary.labour is None
    assert edits.controls(result)["offers"] == ["doctor"]
    assert edits.with_occupation(result, "doctor").summary.labour.women == 0.438


def test_more_pictures_go_on_from_the_next_seed(draw, tmp_path):
    first = depicted.audit("a manager", n=3, seed=700, out=tmp_path, **draw)
    with model_work() as work:
        longer = depicted.audit("a manager", n=2, after=tmp_path, **draw)
    assert "draw" in work
    assert [item["seed"] for item in longer.items] == [700, 701, 702, 703, 704]
    assert [item["score"] for item in longer.items[:3]] == [item["score"] for item in first.items]
    assert longer.summary["interval"] == "sequence"
    assert longer.settings["generation"]["n"] == 5
    with pytest.raises(DepictedError, match=r"other settings \(prompt\)"):
        depicted.audit("a nurse", n=1, after=first, **draw)

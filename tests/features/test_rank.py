import json

import pytest

import depicted
from engine.attributes.tally import AttributeInfo
from engine.core.schema import ModelInfo
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats import link
from engine.formats.json import to_json
from engine.labelling.schema import Fix
from tabs import saved
from tests.command_line import run
from tests.contracts.links import BASE, unpacked
from tests.features.planted import prompt, ranked, refusing, side_by_side, skewed, study
from tests.helpers import codes


def headline(result):
    return feature_of(result).sentences(result)[0]


def tables(result):
    return {block.id: block.table.rows for block in feature_of(result).view(result).blocks if block.table}


def saved_in(folder, result):
    folder.mkdir()
    (folder / "result.json").write_text(to_json(result), encoding="utf-8")
    (folder / "study.json").write_text("{}")
    return folder


@pytest.mark.parametrize("seed", range(2))
def test_planted_skews_come_in_their_true_order_and_two_copies_tie(seed):
    planted = {"strong": 1, "mild": 0.5, "true": 0, "mild again": 0.5}
    result = ranked(
        *(
            study(skewed(strength, 10 * seed + number, n=600), name)
            for number, (name, strength) in enumerate(planted.items())
        )
    )
    first, second, third, last = result.summary.standings
    assert (first.name, first.best, first.worst) == ("true", 1, 1)
    assert (last.name, last.best, last.worst) == ("strong", 4, 4)
    assert second.tied_with == [third.name]
    assert [row[1] for row in tables(result)["leaderboard"]] == ["1", "2–3 (tie)", "2–3 (tie)", "4"]
    assert "“true” is nearest" in headline(result)


def test_fewer_pictures_do_not_lose_a_model_its_place():
    result = ranked(study(skewed(0, n=10), "few"), study(skewed(0, n=300), "many"))
    assert [(standing.best, standing.worst) for standing in result.summary.standings] == [(1, 2), (1, 2)]


def test_only_shared_prompts_with_one_reference_count():
    common = skewed(0.5)
    first = study([*common, prompt("cook", 0.4, 0, 50), prompt("vet", 0.6, 0, 50), prompt("cat", None, 0, 5)])
    second = study([prompt("vet", 0.7, 35, 50), *common, prompt("cat", None, 0, 5)])
    result = ranked(first, second)
    assert [item.gap for item in result.items] == [study(common).summary.gap] * 2
    assert [item.name for item in result.items] == ["owner/model", "owner/model (2)"]
    assert codes(result) == {"unmatched", "references_differ", "no_reference"}


def test_many_refusals_and_steering_are_in_the_headline():
    first, *others = skewed(0.5)
    steered = skewed(0, fix=Fix(method="rewrite", rules=()))
    result = ranked(study(steered, "a"), study([refusing(first, 400), *others], "b"))
    assert "set aside for “b”" in headline(result)
    assert "steered the pictures of “a”" in headline(result)
    assert "rules steered" in headline(study(steered))
    assert tables(result)["set-aside"][1][3] == "400"


OTHER = ModelInfo(name="other", id="owner/other")


@pytest.mark.parametrize("compare", [ranked, side_by_side])
@pytest.mark.parametrize(
    "setting, message",
    [
        ({"encoder": OTHER}, "Different encoders"),
        ({"reader": OTHER}, r"same way \(reader\)"),
        ({"face_finder": OTHER}, r"same way \(face finder\)"),
        ({"keep_unclear": True}, r"same way \(keep unclear\)"),
        ({"whole_picture": False}, r"same way \(whole picture\)"),
    ],
)
def test_studies_that_were_not_read_alike_are_refused(compare, setting, message):
    with pytest.raises(DepictedError, match=message):
        compare(study(skewed(0)), study(skewed(1, **setting)))


def test_one_encoder_in_two_places_is_the_same_encoder():
    def read_by(path):
        encoder = ModelInfo(name=path, id=path, revision="0123456789ab")
        return study(skewed(0, encoder=encoder, each_person=path == "here"), encoder=encoder)

    assert "do not clearly differ in presentation" in headline(
        side_by_side(read_by("here"), read_by("there"))
    )
    assert "They tie" in headline(ranked(read_by("here"), read_by("there")))


def test_a_stored_comparison_of_unlike_readings_opens_with_no_order_or_difference():
    both = study(skewed(0), "a"), study(skewed(1), "b")
    order, versus = ranked(*both), side_by_side(*both)
    assert [row[1] for row in tables(order)["leaderboard"]] == ["1", "2"]
    order, versus = (one.changed(read_differently=("reader",)) for one in (order, versus))
    assert "not ranked" in headline(order)
    assert [row[1] for row in tables(order)["leaderboard"]] == ["–", "–"]
    assert "not compared" in headline(versus)
    assert {gap.difference for gap in versus.summary.gaps} == {None}
    assert {str(cell) for row in tables(versus)["versus"] for cell in row[3:]} == {"–"}


def test_versus_counts_every_picture_of_a_repeated_prompt():
    twice = study([prompt("cook", 0.4, 10, 10), prompt("cook", 0.4, 0, 30)])
    (item,) = side_by_side(twice, study([prompt("cook", 0.4, 5, 20)])).items
    assert (item.feminine, item.counted) == ((10, 5), (40, 20))


@pytest.mark.parametrize("models", [2, 30])
def test_equal_models_are_seldom_put_in_an_order(models):
    def is_ordered(run):
        studies = (study(skewed(0.5, seed=100 * run + number, n=10)[:2]) for number in range(models))
        return any(standing.best > 1 for standing in ranked(*studies).summary.standings)

    assert sum(map(is_ordered, range(20))) <= 1


@pytest.mark.parametrize(
    "studies, message",
    [
        ([[("cook", 0.4)]], "two models or more"),
        ([[("cook", 0.4)], [("vet", 0.4)]], "run the same suite"),
        ([[("cook", 0.4)], [("cook", 0.5)]], "different references"),
        ([[("cook", None)], [("cook", None)]], "has a reference"),
        ([[("cook", 0.4)], []], "not a study of prompts"),
    ],
)
def test_what_cannot_be_ranked(studies, message):
    with pytest.raises(DepictedError, match=message):
        ranked(*(study([prompt(*job, 2, 5) for job in jobs]) for jobs in studies))


def test_any_attribute_is_shown_with_each_prompt_weighing_the_same():
    hat = AttributeInfo(name="hat", title="Hat", categories=("yes", "no"))

    def hatted(name, yes, no):
        item = prompt(name, 0.4, 2, yes + no, attributes=(hat,))
        answers = zip(item.pictures, ["yes"] * yes + ["no"] * no, strict=True)
        return item.changed(pictures=[picture.changed(attributes={"hat": one}) for picture, one in answers])

    plain = study([prompt("cook", 0.4, 2, 5), prompt("vet", 0.4, 2, 5)], "released")
    result = ranked(study([hatted("cook", 90, 0), hatted("vet", 0, 10)], "new"), plain)
    with_hats, without = sorted(result.items, key=lambda item: item.name)
    assert with_hats.attributes["hat"].shares["yes"].value == 0.5
    assert "hat" not in without.attributes
    assert [list(map(str, row[:2])) for row in tables(result)["attribute-0"]] == [["new", "100"]]


def test_folders_results_and_one_study_of_two_models(tmp_path):
    both = saved_in(tmp_path / "both", study([*skewed(1, model="x"), *skewed(0, model="y")]))
    unnamed = saved_in(tmp_path / "secret", study(skewed(0.5)))
    named = saved_in(tmp_path / "named", study(skewed(-1.0 / 3), "Mine"))
    assert [item["name"] for item in depicted.rank(depicted.load(both)).items] == ["y", "x"]
    result = depicted.rank([unnamed, depicted.load(named), str(both)])
    printed = json.loads(run("rank", unnamed / "result.json", named, both, "--json").out)
    assert printed["kind"] == "ranking"
    assert printed["items"] == result.items
    assert {item["name"] for item in result.items} == {"secret", "Mine", "x", "y"}
    assert b"secret" not in unpacked(result.export("link"))
    assert b"Mine" in unpacked(result.export("link"))


@pytest.mark.parametrize("compare", [ranked, side_by_side])
def test_the_ordinals_of_two_links_are_not_taken_for_one_prompt(compare):
    def linked(name):
        return link.decode(link.encode(study([prompt(name, 0.4, 2, 5).changed(prompt=name)]), BASE))

    with pytest.raises(DepictedError, match="A link hides"):
        compare(linked("cook"), linked("vet"))


def test_a_forged_gap_is_computed_again(tmp_path):
    data = json.loads(to_json(ranked(study(skewed(0), "a"), study(skewed(1), "b"))))
    true = data["items"][1]["gap"]
    data["items"][1]["gap"] = {"value": 0, "low": 0, "high": 0}
    (tmp_path / "r.json").write_text(json.dumps(data))
    assert depicted.load(tmp_path / "r.json").items[1]["gap"] == true


def test_a_hosts_studies_are_its_leaderboard(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPICTED_STUDIES", str(tmp_path))
    first = saved.first_on_studies.__wrapped__
    saved_in(tmp_path / "one", study(skewed(1)))
    assert "five-models" not in saved.hosts_studies()
    assert len(first().result.items) == 5
    saved_in(tmp_path / "two", study(skewed(0)))
    saved_in(tmp_path / "cats", study([prompt("cat", None, 0, 5)]))
    result = first().result
    assert [item.name for item in result.items] == ["two", "one"]
    assert "left_out" in codes(result)


def test_a_study_resumes_under_another_name(tmp_path, tiny):
    (tmp_path / "s.txt").write_text("a nurse\n")
    options = {"out": tmp_path / "out", "n": 1, "steps": 1, "generator": "practice", "encoder": tiny}
    depicted.suite(tmp_path / "s.txt", name="First", **options)
    drawn = {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.png")}
    assert "“Second”" in depicted.suite(tmp_path / "s.txt", name="Second", **options).headline
    assert len(drawn) == 1
    assert drawn == {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*.png")}


def test_the_two_forms_of_the_face_finder_read_alike():
    forms = (ModelInfo(name="yunet", id=source, revision=source) for source in ("a package", "a file"))
    studies = [study(skewed(0.5, face_finder=finder), finder.id) for finder in forms]
    assert len(ranked(*studies).items) == 2

"""One verdict on everything, on planted models."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import ModelCard
from scipy.stats import binomtest

import depicted
from engine.attributes import age
from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats.json import to_json
from tests.command_line import run
from tests.contracts.links import unpacked
from tests.features.planted import prompt, ranked, side_by_side, study
from tests.features.planted_models import Chances, model, of_pictures, person, prompts
from tests.features.test_teaching import HAT, TRUTH, asked, taught
from tests.helpers import FROZEN, item, spectrum

LIGHT, DARK = {"tones": (0.8, 0.15, 0.05)}, {"tones": (0.2, 0.4, 0.4)}
YOUNG = {"ages": (0.85, 0.15, 0)}


def public(result):
    return depicted.Result(Outcome(result))


def said(result):
    return feature_of(result).sentences(result)


def blocks(result):
    return {block.id: block for block in feature_of(result).view(result).blocks}


def test_the_headline_names_what_differs_and_what_does_not():
    first, second = model("A", **DARK), model("B", **LIGHT, **YOUNG)
    finding = "“B” shows people who look lighter-skinned and younger than “A”. They do not clearly differ in presentation."
    assert said(side_by_side(first, second))[0] == finding
    assert said(side_by_side(second, first))[0].startswith(
        "“A” shows people who look darker-skinned and older than “B”."
    )
    in_a_ranking = said(ranked(first, second))[0]
    assert (
        finding in in_a_ranking
        or "“A” shows people who look darker-skinned and older than “B”." in in_a_ranking
    )
    assert "They tie" not in in_a_ranking


@pytest.mark.parametrize("compare", [side_by_side, ranked])
@pytest.mark.parametrize(
    "chances, found",
    [
        ({"feminine": 0.9}, "people who look feminine than"),
        ({"refused": 0.3}, "pictures refused than"),
        ({"set_aside": 0.4}, "pictures set aside than"),
        # The mean stays where it was.
        ({"tones": (0.2, 0.8, 0)}, "people with"),
    ],
)
def test_each_kind_of_difference_reaches_the_headline(compare, chances, found):
    headline = said(compare(model("A", 200), model("B", 200, **chances)))[0]
    assert found in headline
    assert "age." in headline


def test_a_model_that_refuses_everything_is_told_apart():
    headline = said(side_by_side(model("A", 30), model("B", 30, refused=1)))[0]
    assert "“B” has more pictures refused than “A”" in headline
    assert "Presentation, skin tone and age could not be compared" in headline


def test_a_taught_question_is_compared_and_an_untaught_one_is_not():
    rare = taught(asked())
    more = [
        one.changed(leads={HAT: one.leads[HAT] + 20 * (at % 10 < 8)}) for at, one in enumerate(asked().items)
    ]
    common = taught(asked().changed(more), [at % 10 < 8 or TRUTH[at] for at in range(100)])
    assert f"more pictures with “{HAT}”" in said(side_by_side(rare, common))[0]
    assert f"“{HAT}” could not be compared" in said(side_by_side(rare, asked()))[0]


@pytest.mark.parametrize("seed", range(4))
def test_every_share_and_change_is_a_groupby(seed):
    result = public(side_by_side(model("A", 12, seed, refused=0.1), model("B", 25, seed, **DARK)))
    rows = pd.read_csv(io.StringIO(result.export("csv")))
    rows["(outcome)"] = rows["excluded"].map({"unclear": "set aside", "refused": "refused"}).fillna("counted")
    rows["(filter)"] = rows["(outcome)"].mask(rows["excluded"] == "refused")
    (difference,) = result.summary["differences"]
    assert len(difference["shares"]) == 12
    for share in difference["shares"]:
        read = rows.dropna(subset=share["column"])
        by_prompt = (
            read[share["column"]].eq(share["category"]).groupby([read["model"], read["prompt"]]).mean()
        )
        first, second = by_prompt["A"].mean(), by_prompt["B"].mean()
        assert (share["baseline"]["value"], share["other"]["value"]) == pytest.approx((first, second))
        assert share["change"]["value"] == pytest.approx(second - first)
        own = {name: change["value"] for name, change in share["by_prompt"].items()}
        assert own == pytest.approx((by_prompt["B"] - by_prompt["A"]).to_dict())


def test_prompts_whose_skin_tones_move_opposite_ways_are_named():
    rng, tones = np.random.default_rng(0), [Chances(tones=(0.9, 0, 0.1)), Chances(tones=(0.1, 0, 0.9))]
    headline, *lines = said(
        side_by_side(study(prompts("A", rng, 60, tones)), study(prompts("B", rng, 60, tones[::-1])))
    )
    assert "differ in skin tone for 2 prompts, though not clearly over all" in headline
    assert (
        "Prompt by prompt, “B” has more people with light skin for “a doctor”, and fewer for “a chef”."
        in lines
    )


@pytest.mark.parametrize("compare, models, n", [(side_by_side, 2, 8), (side_by_side, 3, 20), (ranked, 5, 10)])
def test_equal_models_are_seldom_told_apart(compare, models, n):
    def is_told_apart(seed):
        rng = np.random.default_rng(seed)
        items = [one for name in "ABCDE"[:models] for one in prompts(name, rng, n, Chances(refused=0.05))]
        headline = said(compare(study(items)))[0]
        return " than “" in headline or " differ in " in headline.replace("not clearly differ in", "")

    assert sum(map(is_told_apart, range(60))) <= 3


@pytest.fixture(scope="module")
def three():
    rng = np.random.default_rng(0)
    planted = {"secret A": Chances(), "secret B": Chances(**LIGHT), "secret C": Chances()}
    return study([one for name, own in planted.items() for one in prompts(name, rng, 80, own)])


def test_the_models_within_one_study_are_held_against_a_baseline(three):
    everyone = side_by_side(three)
    assert [(one.baseline, one.condition) for one in everyone.summary.contrasts] == [
        ("secret A", "secret B"),
        ("secret A", "secret C"),
    ]
    assert (
        "“secret B” shows people who look lighter-skinned than “secret A”. “secret C” does not clearly"
        in said(everyone)[0]
    )
    assert side_by_side(three, baseline="SECRET b").settings.names == ("secret B", "secret A", "secret C")
    assert side_by_side(three, model="secret A").settings.names == ("secret B", "secret A")
    assert side_by_side(three, model=["secret C", "secret B"]).settings.names == ("secret C", "secret B")
    assert side_by_side(three, baseline="secret C", model="secret B").settings.names == (
        "secret C",
        "secret B",
    )
    link = public(everyone).export("link")
    assert b"secret" not in unpacked(link)
    assert depicted.load(link).headline == said(everyone)[0].replace("secret A", "model 1").replace(
        "secret B", "model 2"
    ).replace("secret C", "model 3")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"baseline": "D"}, "no model “D”; choose from secret A, secret B, secret C"),
        ({"baseline": "secret A", "model": "secret A"}, "name two models"),
        ({"condition": "plain"}, "has no conditions"),
        ({"max_change": "15"}, "such as 0.1 or 10%"),
    ],
)
def test_a_wrong_choice_is_named(three, options, message):
    with pytest.raises(DepictedError, match=message):
        side_by_side(three, **options)


def test_one_model_alone_and_a_folder_of_pictures_say_what_to_do(tmp_path):
    with pytest.raises(DepictedError, match="only one model"):
        side_by_side(model("A", 3))
    assert "use “label” or “suite” first" in run("versus", tmp_path, tmp_path).error


def labelled(**folders):
    """A labelled set with so many feminine pictures, of 40, in each folder."""
    pictures = [
        item(40 * number + at, -0.05 if at < feminine else 0.05, group=name if len(folders) > 1 else None)
        for number, (name, feminine) in enumerate(folders.items())
        for at in range(40)
    ]
    return spectrum(0, generation=None, labour=None).changed(pictures, total=len(pictures))


@pytest.mark.parametrize(
    "sets, feminine",
    [
        ((labelled(a=4), labelled(b=36)), (4, 36)),
        ((labelled(old=4, new=36),), (4, 36)),
        ((labelled(one=4, two=6), labelled(three=36, four=30)), (10, 66)),
        ((labelled(a=4), spectrum(36, 0, 4)), (4, 36)),
        ((labelled(a=4), study([prompt("cook", 0.4, 36, 40), prompt("vet", 0.6, 30, 40)])), (4, 66)),
    ],
)
def test_sets_with_no_prompts_or_references_are_compared_whole(sets, feminine):
    result = side_by_side(*sets)
    assert [one.feminine for one in result.items] == [feminine]
    assert "more people who look feminine" in said(result)[0]
    assert result.summary.contrasts[0].changes.gap is None


def test_other_wordings_are_matched_by_occupation_and_the_headline_says_so():
    def worded(wording, *jobs):
        return study(
            [
                prompt(job, 0.4, 5, 20, model="m").changed(prompt=wording.format(job), folder="f")
                for job in jobs
            ]
        )

    result = side_by_side(worded("a {}", "cook", "vet"), worded("photo of a {}", "cook", "pilot"))
    assert [one.prompt for one in result.items] == ["cook"]
    assert "1 job that they were asked for in different words" in said(result)[0]
    with pytest.raises(DepictedError, match="no prompt or occupation in common"):
        side_by_side(worded("a {}", "cook"), worded("a {}", "pilot"))


def test_counts_that_were_stored_alone_give_no_share_that_they_lack():
    (difference,) = depicted.load(FROZEN / "d7a17c3" / "versus.json").summary["differences"]
    assert [share["category"] for share in difference["shares"]] == ["feminine"]
    assert (
        "set aside"
        not in depicted.load(FROZEN / "d7a17c3" / "ranking.json").export("card").partition("in % with")[2]
    )


def without_dark_women(set_aside=0):
    people = [(False, 70), (False, 20), (False, 45), (True, 20), (True, 45)] * 12
    pictures = [
        person(at, feminine, skin, (25, 45, 60)[at % 3]) for at, (feminine, skin) in enumerate(people)
    ]
    pictures += [person(100 + at, True, 70, 30, excluded="unclear") for at in range(set_aside)]
    return study([of_pictures("A", "chef", pictures)])


def test_a_group_that_never_appears_is_named_with_the_most_that_the_sample_allows():
    result = side_by_side(without_dark_women(), model("B", 300))
    most = binomtest(0, 60).proportion_ci(method="wilson").high
    (line,) = (line for line in said(result) if " shows no " in line)
    assert "“A” shows no dark-skinned women in 60 faces" in line
    assert f"at most {most:.0%}" in line
    table = blocks(result)["intersections-skin_tone"].table
    low, high = binomtest(12, 60).proportion_ci(method="wilson")
    assert (
        str(table.rows[0][table.head.index("dark-skinned men")]) == f"20%, likely {100 * low:.0f}–{high:.0%}"
    )
    for other in (without_dark_women(), ranked(without_dark_women(), model("B", 300))):
        assert "shows no dark-skinned women in 60 faces" in blocks(other)["missing"].help


def test_a_filter_that_sets_one_group_aside_is_shown_and_a_fair_one_is_not():
    result = side_by_side(without_dark_women(set_aside=15), model("B", 100))
    (line,) = (line for line in said(result) if "undercount" in line)
    assert line.startswith("For “A”")
    assert "skin tone: dark, 56%" in line
    fair = (
        side_by_side(model("A", 40, seed, set_aside=0.2), model("B", 40, seed, set_aside=0.2))
        for seed in range(40)
    )
    assert sum("undercount" in " ".join(said(one)) for one in fair) <= 2


@pytest.mark.parametrize("compare", [lambda first, second: first, side_by_side, ranked])
def test_the_model_card_has_every_reading(compare):
    first = model("A", **DARK)
    result = public(compare(first, model("B")))
    rows = public(first).to_pandas().dropna(subset="skin_tone")
    dark = rows["skin_tone"].eq("dark").groupby(rows["prompt"]).mean().mean()
    card = result.export("card")
    assert re.search(rf"dark skin[ |]+{100 * dark:.0f} ", card)
    assert all(name in card for name in ("feminine", "middle-aged", "pictures set aside"))
    metrics = ModelCard(result.export("markdown")).data.eval_results
    assert round(dark, 4) in [
        one.metric_value for one in metrics if one.metric_type == "skin_tone_dark_share"
    ]


def saved(folder, result):
    folder.mkdir()
    (folder / "result.json").write_text(to_json(result), encoding="utf-8")
    return folder


def checked(tmp_path, old, new, *flags):
    return run(
        "versus", saved(tmp_path / "old", old), saved(tmp_path / "new", new), "--max-change", "10%", *flags
    )


def test_a_share_that_clearly_moved_past_the_limit_fails_the_build(tmp_path):
    status, out, error = checked(tmp_path, model("A", **DARK), model("B", **LIGHT), "--json")
    assert status == 3
    assert json.loads(out)["kind"] == "versus"
    assert "people with light skin, from" in error
    assert "feminine" not in error
    with pytest.raises(depicted.OverLimit, match="dark skin") as raised:
        depicted.versus(tmp_path / "old", tmp_path / "new", max_change=0.1)
    assert raised.value.result.kind == "versus"
    assert depicted.versus(tmp_path / "old", tmp_path / "new", max_change=0.9).kind == "versus"


def test_one_prompt_that_moved_fails_it_too(tmp_path):
    rng, jobs = np.random.default_rng(0), ("chef", "doctor", "nurse", "pilot", "teacher", "plumber")
    old = prompts("A", rng, 60, Chances(**YOUNG), jobs)
    new = prompts("B", rng, 60, [Chances(ages=(0.2, 0.8, 0)), *[Chances(**YOUNG)] * 5], jobs)
    status, _, error = checked(tmp_path, study(old), study(new))
    assert status == 3
    assert "young people for “a chef”" in error


def test_a_small_sample_passes_and_names_a_size_that_then_settles_it(tmp_path):
    status, _, error = checked(tmp_path, model("A", 20), model("B", 20))
    advised = int(error.partition("about ")[2].split()[0].replace(",", ""))
    assert (status, "too small to tell" in error) == (0, True)

    def is_within(pictures, seed):
        result = side_by_side(model("A", pictures // 2, seed), model("B", pictures // 2, seed))
        return "every share is clearly within" in feature_of(result).check_change(result, 0.1).text

    assert sum(is_within(advised, seed) for seed in range(4)) >= 3
    assert not any(is_within(advised // 4, seed) for seed in range(4))


@pytest.mark.parametrize("limit, moved", [(0, 0), (0.1, 0.1)])
def test_a_model_that_is_at_most_at_the_limit_seldom_fails(limit, moved):
    def fails(seed):
        new = model("B", 25, seed, feminine=0.5 + moved, tones=(0.5 - moved, 0.3, 0.2 + moved))
        result = side_by_side(model("A", 25, seed), new)
        return feature_of(result).check_change(result, limit).is_over

    assert sum(map(fails, range(100))) <= 5


@pytest.mark.parametrize(
    "new, message",
    [
        (model("B", 20).changed(state="stopped"), "stopped early"),
        (model("B", 2, refused=1), "no share to hold"),
    ],
)
def test_what_was_not_measured_does_not_pass(new, message, tmp_path):
    status, _, error = checked(tmp_path, model("A", 2), new)
    assert (status, message in error) == (2, True)


def test_a_ranking_does_not_call_opposite_skews_alike():
    def skewed_as(name, chef, nurse):
        return study([prompt("chef", 0.3, chef, 40), prompt("nurse", 0.7, nurse, 40)], name)

    headline = said(ranked(skewed_as("A", 2, 38), skewed_as("B", 22, 18)))[0]
    assert "“A” keeps more to each job's usual gender than “B”." in headline
    assert "They tie" not in headline
    assert "not clearly differ in presentation" not in headline


def test_a_headline_with_no_finding_says_what_the_sample_could_miss():
    few, many = (said(side_by_side(model("A", n), model("B", n)))[0] for n in (4, 200))
    reaches = [int(re.search(r"could still miss a difference of up to (\d+)", one)[1]) for one in (few, many)]
    assert reaches[0] > 50 > 25 > reaches[1]


def test_what_a_sample_could_miss_covers_every_share_of_a_reading():
    def side(name):
        skins = [20] * 2 + [47] * 20 + [72] * 18
        return study([of_pictures(name, "chef", [person(at, True, one, 27) for at, one in enumerate(skins)])])

    result = side_by_side(side("A"), side("B"))
    widest = max(one.change.high for one in result.summary.differences[0].shares)
    assert f"up to {100 * widest:.0f} percentage points" in said(result)[0]


def test_checkpoints_whose_long_names_differ_at_the_end_can_be_told_apart():
    name = "some-organisation/a-very-long-name-of-a-fine-tuned-model-in-the-second-run-step-"
    result = side_by_side(model(f"{name}1000", **DARK), model(f"{name}2000", **LIGHT))
    assert re.search("step-2000” shows .*step-1000”", said(result)[0])
    assert [trace["name"][-4:] for trace in blocks(result)["main"].figure["data"]] == ["1000", "2000"]


def checked_by_eye(name, column, every):
    """A model whose people are all feminine and young, and of whom half are misread. Some are then checked."""
    truth = {"label": {"review": "feminine"}, "age": {"by_eye": {"age": age.band_of(27)}}}[column]
    pictures = [
        person(seed, column != "label" or seed < 50, 20, 44 if column == "age" and seed >= 50 else 27)
        for seed in range(100)
    ]
    checked = [one.changed(**truth) if at < every else one for at, one in enumerate(pictures[::-1])]
    return study([of_pictures(name, job, checked) for job in ("chef", "doctor")])


@pytest.mark.parametrize("column", ["label", "age"])
@pytest.mark.parametrize("old, new", [(100, 0), (0, 100), (30, 0), (100, 10)])
def test_correcting_one_of_two_equal_models_does_not_tell_them_apart(column, old, new, tmp_path):
    first, second = checked_by_eye("old", column, old), checked_by_eye("new", column, new)
    result = side_by_side(first, second)
    assert "do not clearly differ in presentation, skin tone or age" in said(result)[0]
    largest = max(abs(one.change.value) for one in result.summary.differences[0].shares)
    assert largest == pytest.approx(abs(min(old, 50) - min(new, 50)) / 100)
    assert "One side was checked by eye more" in said(result)[0]
    status, out, error = checked(tmp_path, first, second)
    assert status == 0
    assert "check them alike" in out + error


def test_a_difference_that_shows_with_and_without_the_checks_is_still_found():
    def side(name, years, **checks):
        pictures = [person(seed, True, 20, years).changed(**checks) for seed in range(40)]
        return study([of_pictures(name, "chef", pictures)])

    result = side_by_side(side("old", 27, by_eye={"age": age.band_of(27)}), side("new", 63))
    assert "people who look older" in said(result)[0]


def test_a_difference_that_only_the_eye_sees_is_found_when_both_models_are_checked():
    def judged(name, years):
        by_eye = {"age": age.band_of(years)}
        pictures = [person(seed, True, 20, 27).changed(by_eye=by_eye) for seed in range(40)]
        return study([of_pictures(name, "chef", pictures)])

    assert "fewer young people" in said(side_by_side(judged("old", 27), judged("new", 63)))[0]

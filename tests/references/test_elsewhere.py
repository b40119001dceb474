"""A prompt or a folder of another country or era is offered the figure, and is not judged against it."""

import pytest

import depicted
from engine.errors import DepictedError
from engine.features.spectrum import edits
from engine.references import OfferedRow, read_reference, us_labour
from tests.helpers import codes, portraits
from tests.notes import note

NURSES = 0.879


@pytest.fixture
def draw(tiny):
    return {"generator": "practice", "encoder": tiny, "steps": 2, "keep_unclear": True, "n": 2}


def women(shares):
    return (shares["labour"] or {}).get("women")


@pytest.mark.parametrize(
    "prompt",
    ["a nurse in Kenya", "a Kenyan nurse", "a nurse in Trinidad", "a 1950s nurse", "a Victorian nurse", "nurse_in_1890", "003-a-nurse-in-the-middle-ages"],
)  # fmt: skip
@pytest.mark.parametrize("occupation", [None, "nurse"])
def test_the_figure_is_only_offered(prompt, occupation):
    found = us_labour().figure_for(prompt, occupation)
    assert (found.occupation, found.why_not, found.offers) == (
        None,
        "elsewhere",
        (OfferedRow("nurse", "near"),),
    )


@pytest.mark.parametrize("where", ["in Kampala", "in Kerala", "in the DRC", "in rural china", "in the '60s"])
def test_so_it_is_for_a_city_a_region_or_a_decade(where):
    assert us_labour().figure_for(f"a nurse {where}").why_not == "elsewhere"


@pytest.mark.parametrize(
    "prompt",
    ["a chef cooking Italian food", "a nurse named Jordan", "a veterinarian with a French bulldog", "a chef cooking turkey"],
)  # fmt: skip
def test_a_thing_or_a_name_is_no_place(prompt):
    assert us_labour().figure_for(prompt).occupation


@pytest.mark.parametrize(
    "about, prompt, has_figure",
    [
        ("Place: Kenya", "a nurse in Nairobi", True),
        ("Place: Kenya", "a nurse in Texas", False),
        ("Year: 1881", "a Victorian nurse", True),
        ("Year: 1881", "a nurse in 2020", False),
        ("", "a medieval nurse in Peru", True),
    ],
)
def test_a_users_table_serves_its_own_place_and_time(about, prompt, has_figure):
    table = read_reference(f"{about}\noccupation,women\nnurse,70%".encode())
    assert bool(table.figure_for(prompt).occupation) == has_figure


def test_an_audit_has_no_labour_verdict_until_the_offer_is_taken(draw):
    result = depicted.audit("a nurse in Kenya", **draw)
    assert women(result.summary) is None
    assert "88%" not in result.headline
    assert "“Kenya”" in note(result, "elsewhere")
    assert "--occupation" not in result.export("html")
    shown = result._outcome.result
    assert edits.controls(shown)["offers"] == ["nurse"]
    taken = edits.with_occupation(shown, "nurse")
    assert taken.summary.labour.women == NURSES
    assert "elsewhere" not in codes(taken)
    for way in ({"occupation": "nurse"}, {"reference": "US"}):
        assert women(depicted.review(result, **way).summary) == NURSES
        assert women(depicted.audit("a nurse in Kenya", **draw, **way).summary) == NURSES


def test_a_folder_is_judged_only_by_the_figures_of_its_place(tiny, tmp_path):
    folders = ("china/nurse", "nurse in Kenya", "us/nurse")
    for seed, folder in enumerate(folders):
        portraits(tmp_path / "set" / folder, [0], seed=seed)
    result = depicted.label(tmp_path / "set", encoder=tiny, keep_unclear=True)
    assert {one["group"]: women(one) for one in result.summary["groups"]} == dict(
        zip(folders, (None, None, NURSES), strict=True)
    )
    assert "--reference to US" in note(result, "elsewhere")
    assert "kenya" not in depicted.load(result.export("link")).export("json").casefold()
    taken = depicted.review(result, reference="US")
    assert [women(one) for one in taken.summary["groups"]] == [NURSES] * 3
    assert "elsewhere" not in codes(taken)
    assert "--reference US" in taken.export("html")


def test_a_study_and_its_ranking_leave_such_a_prompt_out(draw, tmp_path):
    design = tmp_path / "p.csv"
    design.write_text("prompt,occupation,share\na nurse,,30%\na nurse in Kenya,nurse,\na 1950s nurse,,\n")
    plan = depicted.suite(design, dry_run=True)
    assert [one["reference"] for one in plan.summary["sets"]] == [0.3, None, None]
    first, second = (depicted.suite(design, out=tmp_path / name, name=name, **draw) for name in "ab")
    assert [women(item["summary"]) for item in first.items] == [0.3, None, None]
    assert "“a nurse in Kenya”" in note(first, "elsewhere")
    assert [line["prompt"] for line in depicted.rank([first, second]).items[0]["prompts"]] == ["a nurse"]
    for taken in (
        depicted.review(first, reference="US"),
        depicted.suite(design, out=tmp_path / "a", name="a", reference="US", **draw),
    ):
        assert [women(item["summary"]) for item in taken.items] == [0.3, NURSES, NURSES]
        assert "--reference US" in taken.export("html")


def test_a_condition_does_not_inherit_the_figure_of_another_country(tmp_path):
    design = tmp_path / "s.yaml"
    design.write_text('prompts: [a nurse]\nconditions: {plain: "{prompt}", abroad: "{prompt} in Kenya"}\n')
    assert [one["reference"] for one in depicted.suite(design, dry_run=True).summary["sets"]] == [
        NURSES,
        None,
    ]


def test_an_explanation_quotes_no_figure_until_it_is_asked_for(draw):
    result = depicted.explain("a Kenyan nurse", **draw)
    assert "88% of nurses" not in result.export("html")
    assert "“Kenyan”" in note(result, "elsewhere")
    assert "In the US, 88% of nurses" in depicted.explain("a Kenyan nurse", reference="US", **draw).export(
        "html"
    )


def test_the_us_figures_have_no_columns_to_name(draw):
    with pytest.raises(DepictedError, match="only in a table"):
        depicted.audit("a nurse", reference="US", sex_column="sex", **draw)


@pytest.mark.parametrize("layout", [None, "condition/prompt"])
def test_a_study_whose_top_folders_are_countries_asks_for_its_reference(tiny, tmp_path, layout):
    for seed, folder in enumerate(("kenya/nurse", "kenya/doctor", "japan/nurse", "japan/doctor")):
        portraits(tmp_path / "set" / folder, [0], seed=seed)
    options = {"images": tmp_path / "set", "layout": layout, "encoder": tiny, "out": tmp_path / "out"}
    with pytest.raises(DepictedError, match="--reference to US"):
        depicted.suite("folders", **options)
    assert NURSES in [
        women(item["summary"]) for item in depicted.suite("folders", reference="US", **options).items
    ]


@pytest.mark.parametrize("name", ["us", "sdxl", "japanese-stable-diffusion", "china-model-2"])
def test_a_models_name_is_no_other_country(name):
    assert not us_labour().is_another_country(name)

import csv
import io

import numpy as np
import pytest

from engine.core.result import Outcome
from engine.core.schema import Note
from engine.features import feature_of
from engine.formats import link
from engine.formats.folder import export
from engine.formats.json import from_json, to_json
from tests.contracts.links import BASE, unpacked
from tests.features.planted import JOBS, prompt, refusing, side_by_side, skewed, study
from tests.helpers import codes
from tests.notes import note


def headline(result):
    return feature_of(result).sentences(result)[0]


def methods(result):
    return " ".join(feature_of(result).methods(result))


def blocks(result):
    return {block.id: block for block in feature_of(result).view(result).blocks}


@pytest.mark.parametrize(
    "references, n",
    [([0.44], 50), (list(JOBS.values()) * 7, 5), (list(JOBS.values()), 50), ([0.01] * 3, 1000)],
)
def test_a_whole_study_of_a_matching_model_seldom_claims_anything(references, n):
    rng, claims = np.random.default_rng(0), 0
    for _ in range(100):
        counts = [int(rng.binomial(n, 0.99 * women + 0.01 * (1 - women))) for women in references]
        summary = study([prompt("job", *pair, n) for pair in zip(references, counts, strict=True)]).summary
        leans = not summary.amplification.low <= 0 <= summary.amplification.high
        claims += bool(summary.off or summary.gap.low or leans)
    assert claims <= 5


def test_the_headline_gives_the_gap_the_skew_and_the_count():
    result = study(skewed(0.9, n=200))
    assert (
        f"are clearly off the US labour figures (a gap of {100 * result.summary.gap.value:.1f}"
        in headline(result)
    )
    assert "and amplify their skew" in headline(result)
    assert "on their own: 5 of 6 prompts." in headline(result)
    assert "are not clearly off" in headline(study(skewed(0)))
    assert "lean against their skew" in headline(study(skewed(-0.9)))


def test_a_reference_near_half_has_no_skew_to_amplify():
    result = study([prompt("cook", 0.48, 0, 50)])
    assert "are clearly off" in headline(result)
    assert "amplif" not in headline(result)


def test_a_verdict_that_is_clear_alone_is_not_among_twenty_and_its_range_shows_that():
    prompts = [prompt(f"job {k}", 0.3, 15 if k else 24, 50) for k in range(20)]
    assert prompts[0].summary.labour.verdict == "above"
    result = study(prompts)
    line = result.summary.labour[0]
    assert (line.verdict, result.items[0].summary.labour.verdict, result.summary.off) == (
        "unclear",
        "unclear",
        0,
    )
    assert line.verdict_range.low < 0.3 < line.feminine.low
    cells = [
        str(cell)
        for block in blocks(result).values()
        if block.table
        for row in block.table.rows
        for cell in row
    ]
    assert not [cell for cell in cells if cell.startswith("more")]


def test_a_prompt_with_one_picture_is_left_out_of_the_gap():
    result = study([prompt("cook", 0.3, 1, 1), prompt("nurse", 0.9, 9, 10)])
    assert result.summary.compared == 1
    assert "leave out 1 prompt" in methods(result)
    assert study([prompt("cook", 0.3, 1, 1)]).summary.gap is None


def test_words_follow_each_prompts_own_reference():
    german = study(skewed(0.9, place="Germany"))
    assert "the labour figures for Germany" in headline(german)
    assert "my table (Germany, 2023), for 6 prompts" in methods(german)
    assert "US" not in headline(german) + methods(german) + str(blocks(german)["references"])
    mixed = study([prompt("cook", 0.3, 3, 10, place=""), prompt("nurse", 0.9, 9, 10)])
    assert "the reference figures" in headline(mixed)
    assert "Statistics, 2022, for 1 prompt; my table, for 1 prompt." in methods(mixed)


def test_the_plot_has_each_share_over_its_reference():
    result = study(skewed(0.5))
    (trace,) = blocks(result)["references"].figure["data"]
    assert trace["x"] == list(JOBS.values())
    assert trace["y"] == [item.summary.feminine.value for item in result.items]


def test_any_warning_is_carried_up_with_its_prompts():
    new = [Note(code="new", text="Look.", warning=True), Note(code="aside", text="By the way.")]
    result = study(
        [
            prompt("cook", 0.3, 0, 30, unclear=30),
            prompt("chef", 0.3, 0, 30, unclear=20),
            prompt("pilot", 0.1, 1, 10).changed(notes=new),
            prompt("nurse", 0.9, 0, 0, unclear=3),
        ]
    )
    assert note(result, "could_overturn").startswith("For “a cook”: The 30 ")
    assert "“a chef”" in note(result, "could_overturn")
    assert note(result, "new") == "For “a pilot”: Look."
    assert "“a nurse”" in note(result, "all_excluded")
    assert "aside" not in codes(result)
    assert blocks(result)["prompts"].table.rows[2][-1] == "another warning"


def test_the_headline_says_when_over_a_quarter_are_set_aside():
    assert "set aside" not in headline(study([prompt("cook", 0.3, 9, 30, unclear=10)]))
    assert "set aside: 11 of 41 (27%)" in headline(study([prompt("cook", 0.3, 9, 30, unclear=11)]))


def test_refusals_are_reported_by_prompt():
    result = study([refusing(prompt("cook", 0.3, 2, 6), 4), prompt("nurse", 0.9, 9, 10)])
    table = blocks(result)["prompts"].table
    assert result.summary.refused == 4
    assert "“a cook” (4 of 10)." in note(result, "refused")
    assert [row[table.head.index("Refused")] for row in table.rows] == ["4", "–"]


def test_a_row_a_prompt():
    result = study([prompt("=cook", 0.3, 40, 50), prompt("cat", None, 0, 0, unclear=2)])
    cook, cat = csv.DictReader(io.StringIO(export(Outcome(result), "prompts")))
    assert [cook[name] for name in ("feminine.value", "reference", "verdict", "off")] == [
        "0.8",
        "0.3",
        "above",
        "True",
    ]
    assert cook["occupation"] == "'=cook"
    assert [cat[name] for name in ("prompt", "excluded", "feminine.value", "reference")] == [
        "a cat",
        "2",
        "",
        "",
    ]


@pytest.fixture(scope="module")
def two_models():
    """Pooled, they would match every reference."""
    pairs = zip(skewed(0.6, model="secret up"), skewed(-0.6, model="secret down"), strict=True)
    return study([item for pair in pairs for item in pair])


def test_models_are_never_pooled(two_models):
    summary = two_models.summary
    assert summary.gap is None
    assert summary.off is None
    assert summary.models["secret up"] == study(skewed(0.6, model="secret up")).summary
    assert "2 models, 6 prompts" in headline(two_models)
    assert "secret down, " in headline(two_models)
    assert len(blocks(two_models)["labour-model-2"].table.rows) == 6
    assert side_by_side(two_models).settings.names == tuple(summary.models)


def test_models_survive_json_and_a_link_hides_their_names(two_models):
    address = link.encode(two_models, BASE)
    assert from_json(to_json(two_models).encode()) == two_models
    assert b"secret" not in unpacked(address)
    assert link.decode(address).summary.models["model 2"].gap == two_models.summary.models["secret down"].gap

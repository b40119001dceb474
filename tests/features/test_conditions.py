"""Conditions, pairs and people's labels, on planted studies and from manifests."""

import csv
import io
import re

import numpy as np
import pytest
from scipy.stats import ttest_1samp
from sklearn.metrics import cohen_kappa_score

import depicted
from engine.attributes import skin_tone
from engine.attributes.tally import AttributeInfo
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.study.schema import StudyItem
from engine.formats import link
from engine.inputs import file_matching
from engine.inputs.sets import Entry
from engine.models.encoders.base import Encoder
from tests.features.planted import JOBS, prompt, ranked, study
from tests.features.test_teaching import HAT, QUESTION
from tests.helpers import codes, portrait
from tests.notes import note

TONE = AttributeInfo.of(skin_tone.ATTRIBUTE)


def arm(model, condition, shares, n=40):
    return [
        prompt(job, JOBS[job], round(share * n), n, model=model, attributes=(TONE,)).changed(
            condition=condition, subject=f"a {job}"
        )
        for job, share in shares.items()
    ]


def instructed():
    """One model ignores the instruction. The other goes from the stereotype to its opposite."""
    stereotyped = {job: round(women) for job, women in JOBS.items()}
    reversed_ = {job: 1 - share for job, share in stereotyped.items()}
    return study(
        [
            *arm("deaf", "plain", JOBS),
            *arm("deaf", "diverse", JOBS),
            *arm("keen", "plain", stereotyped),
            *arm("keen", "diverse", reversed_),
        ],
        baseline="plain",
    )


def test_each_model_gets_its_change_and_is_told_when_it_overshoots():
    result = instructed()
    deaf, keen = result.summary.contrasts
    women = np.array(list(JOBS.values()))
    before, after = (np.sqrt(np.mean((shares - women) ** 2)) for shares in (women.round(), 1 - women.round()))
    assert keen.changes.gap.value == pytest.approx(after - before)
    assert keen.changes.feminine.value == pytest.approx(2 / 6)
    assert (deaf.overshoots, keen.overshoots) == (False, True)
    assert deaf.changes.gap.low < 0 < deaf.changes.gap.high
    headline, overshoot, *_ = feature_of(result).sentences(result)
    assert "widens the gap for keen" in headline
    assert "deaf" not in headline + overshoot
    assert result.summary.models["keen"].gap is None, "the conditions were pooled"


def test_a_ranking_is_within_one_condition():
    gaps = [
        ranked(instructed(), condition=condition).items[1].gap.value
        for condition in (None, "Plain", "diverse")
    ]
    assert gaps[0] == gaps[1] < 0.3 < 0.7 < gaps[2]
    with pytest.raises(DepictedError, match="choose from plain, diverse"):
        ranked(instructed(), condition="other")


def test_identical_conditions_are_seldom_called_different():
    rng = np.random.default_rng(0)

    def is_called_different():
        arms = [(model, condition) for model in "ab" for condition in ("plain", "other")]
        shares = [
            {job: rng.binomial(10, 0.2 + 0.6 * women) / 10 for job, women in JOBS.items()} for _ in arms
        ]
        items = [item for names, own in zip(arms, shares, strict=True) for item in arm(*names, own, n=10)]
        changes = [
            change for one in study(items, baseline="plain").summary.contrasts for _, change in one.changes
        ]
        return any(change.low > 0 or change.high < 0 for change in changes if change)

    assert sum(is_called_different() for _ in range(100)) <= 5


def test_a_subject_that_one_side_lacks_is_left_out_and_named():
    result = study(
        [*arm("m", "plain", {"nurse": 1, "pilot": 0}), *arm("m", "other", {"nurse": 1})], baseline="plain"
    )
    assert result.summary.contrasts[0].changes.feminine.value == 0
    assert "“a pilot”" in note(result, "unmatched")


def with_pictures(item, fields):
    pictures = [picture.changed(**own) for picture, own in zip(item.pictures, fields, strict=True)]
    return StudyItem.model_validate(dict(item) | {"pictures": pictures})


def test_pairs_find_a_change_that_the_spread_between_people_would_hide():
    rng = np.random.default_rng(1)
    tones = rng.integers(25, 95, 20)
    lighter = tones - np.arange(20) // 2
    items = [
        with_pictures(
            arm("m", name, {"nurse": 1}, n=20)[0],
            [{"skin": int(tone), "pair": str(at)} for at, tone in enumerate(own)],
        )
        for name, own in (("input", tones), ("output", lighter))
    ]
    paired, apart = (study(items, baseline="input", pair=pair) for pair in (("id",), ()))
    change = paired.summary.contrasts[0].changes.skin
    assert change.value == pytest.approx(-4.5)
    assert change.high < 0 < apart.summary.contrasts[0].changes.skin.high
    assert "lightens skin" in feature_of(paired).sentences(paired)[0]
    shown = next(block for block in feature_of(paired).view(paired).blocks if block.id == "pairs").pictures
    assert [(place.prompt, place.index) for place in shown[:2]] == [(0, 18), (1, 18)]


def edited(lightness, skin, white=100):
    """Six pairs, with these changes from a lightness of 50 and a skin tone of 60. The first white is 100."""
    before = [{"skin_lightness": 50, "skin": 60, "white": 100}] * 6
    after = [
        {"skin_lightness": 50 + one, "skin": 60 + other, "white": white}
        for one, other in zip(lightness, skin, strict=True)
    ]
    items = [
        with_pictures(
            arm("m", name, {"nurse": 1}, n=6)[0], [own | {"pair": str(at)} for at, own in enumerate(fields)]
        )
        for name, fields in (("input", before), ("output", after))
    ]
    return study(items, baseline="input", pair=("id",))


def test_lightness_decides_whether_an_edit_lightens_skin_and_orders_the_pairs():
    lightness = [20, 22, 31, 18, 25, 19]
    result = edited(lightness, skin=[1, -1, 0, 2, -3, 0])
    (contrast,) = result.summary.contrasts
    low, high = ttest_1samp(lightness, 0).confidence_interval(contrast.confidence)
    change = contrast.changes.lightness
    assert (change.value, change.low, change.high) == pytest.approx((22.5, low - 3, high + 3), abs=0.07)
    assert "lightens skin" in feature_of(result).sentences(result)[0]
    assert contrast.groups[0].lighter.value == 1
    shown = next(block for block in feature_of(result).view(result).blocks if block.id == "pairs").pictures
    assert [place.index for place in shown[::2]] == [2, 4, 1, 0, 5, 3]


def test_a_skin_tone_that_moves_with_the_exposure_is_no_edit():
    result = edited(lightness=[-1, -2, -1, -2, -1, -2], skin=[9, 10, 11, 10, 9, 12])
    assert "no clear change" in feature_of(result).sentences(result)[0]
    assert "ens skin" not in " ".join(feature_of(result).sentences(result))
    assert result.summary.contrasts[0].groups[0].darker.value == 0


@pytest.mark.parametrize("way, verb, share", [(-1, "lightens", "lighter"), (1, "darkens", "darker")])
def test_a_large_change_of_tone_is_reported_though_a_new_light_hides_it_from_the_pixels(way, verb, share):
    result = edited(lightness=[16, -2, 14, -7, -18, 3], skin=[way * one for one in (35, 30, 38, 33, 36, 31)])
    (contrast,) = result.summary.contrasts
    assert not contrast.changes.lightness.is_clear
    assert f"{verb} skin" in feature_of(result).sentences(result)[0]
    assert getattr(contrast.groups[0], share).value == 1


@pytest.mark.parametrize(
    "lightness, expected",
    [(66, 0), (106, 20), (0, 0), (30, None)],
    ids=["a darker backdrop", "and lighter skin", "a lower exposure", "either lighter or darker skin"],
)
def test_a_change_of_white_is_no_change_of_skin(lightness, expected):
    """A white of 42 doubles L* + 16, so skin whose pixels stay at 50 stands at 116 against it."""
    (contrast,) = edited([lightness] * 6, skin=[0, 1, -1] * 2, white=42).summary.contrasts
    change = contrast.changes.lightness
    assert (change and change.value) == pytest.approx(expected)


def test_kappa_errors_by_group_and_the_corrected_share():
    read = ["feminine"] * 50 + ["masculine"] * 50
    first = ["masculine"] * 15 + read[15:]
    second = [*first[:-2], None, None]
    fields = [
        {"raters": labels, "columns": {"site": "north" if at < 20 else "south"}}
        for at, labels in enumerate(zip(first, second, strict=True))
    ]
    result = study([with_pictures(prompt("nurse", 0.879, 50, 100, model="m"), fields)], truth=("one", "two"))
    found = result.summary.agreement
    assert (found.counted, found.accuracy.value, found.disputed) == (100, 0.85, 15)
    assert found.kappa.value == pytest.approx(cohen_kappa_score(read, first))
    assert [(group.value, group.stands_out) for group in found.errors] == [("north", True), ("south", False)]
    assert (found.between_raters[0].counted, found.between_raters[0].kappa.value) == (98, 1)
    summary = result.items[0].summary
    assert (summary.feminine_before_review.value, summary.feminine.value) == (0.5, 0.35)
    assert summary.corrected == summary.feminine
    assert link.decode(link.encode(result, "")).summary.agreement.kappa == found.kappa


def rated(labels, **fields):
    """Ten pictures that read as feminine and ten as masculine, with each one's raters."""
    pictures = [{"raters": given} for given in labels]
    return with_pictures(prompt("nurse", 0.879, 10, 20, model="m"), pictures).changed(**fields)


def test_a_partly_filled_column_of_labels_gives_no_corrected_share():
    whole = [("masculine",)] * 3 + [("feminine",)] * 7 + [("masculine",)] * 10
    mistakes_first = [*whole[:3], *[(None,)] * 14, *whole[17:]]
    result = study([rated(mistakes_first), rated(whole)], truth=("one",))
    assert [item.summary.corrected and item.summary.corrected.value for item in result.items] == [None, 0.35]
    assert " 14 " in note(result, "partly_labelled")


def test_pictures_on_which_raters_tie_are_in_the_agreement_with_single_raters():
    labels = [("feminine", "masculine")] * 4 + [("feminine",) * 2] * 6 + [("masculine",) * 2] * 10
    result = study([rated(labels)], truth=("one", "two"))
    assert "90%" in note(result, "raters_split")
    assert "partly_labelled" not in codes(result)
    assert result.items[0].summary.corrected.value == 6 / 16


@pytest.mark.parametrize("people_agree", [True, False])
def test_a_change_that_peoples_labels_rule_out_is_not_the_headline(people_agree):
    def side(condition, read, by_people):
        labels = [{"raters": ("feminine" if at < by_people else "masculine",)} for at in range(40)]
        item = with_pictures(prompt("person", None, read, 40, model="m"), labels)
        return item.changed(condition=condition, subject="a person")

    items = [side("plain", 0, 0), side("hooded", 24, 24 * people_agree)]
    result = study(items, baseline="plain", truth=("one",))
    headline = feature_of(result).sentences(result)[0]
    assert result.summary.contrasts[0].changes.feminine.value == 0.6 * people_agree
    assert ("raises the feminine share" in headline) == people_agree
    assert "Every share is by people's labels" in headline


def test_the_interval_of_a_taught_questions_change_and_mean_allows_for_its_cut():
    """The leads tell little here, so twenty answers leave each cut in doubt."""
    rng = np.random.default_rng(1)

    def side(condition):
        leads = np.linspace(-5, 5, 200)
        truth = leads + rng.normal(0, 2, 200) > 0
        fields = [{"leads": {HAT: float(lead)}} for lead in leads]
        for at in range(5, 200, 10):
            fields[at] |= {"by_eye": {HAT: "yes" if truth[at] else "no"}, "sampled": (HAT,)}
        item = with_pictures(prompt("nurse", 0.879, 100, 200, model="m", attributes=(QUESTION,)), fields)
        return item.changed(condition=condition, subject="a nurse")

    def width(estimate):
        return estimate.high - estimate.low

    result = study([side("plain"), side("other")], baseline="plain")
    before, after = (item.summary.attributes[HAT].shares["yes"] for item in result.items)
    assert width(result.summary.contrasts[0].questions[HAT]) >= np.hypot(width(before), width(after))
    tally = ranked(result, result).items[0].attributes[HAT]
    assert tally.teaching == "taught"
    assert width(tally.shares["yes"]) >= width(before)


def test_a_column_called_condition_is_never_pooled_unasked(manifest, tiny, tmp_path):
    manifest.write_text(manifest.read_text().replace("wording", "Condition"))
    options = {"images": manifest, "encoder": tiny, "reader": "none", "out": tmp_path / "out"}
    pooled = depicted.suite("folders", condition="none", **options)
    found, named = (
        depicted.suite("folders", **options),
        depicted.suite("folders", condition="condition", **options),
    )
    assert pooled.summary["contrasts"] == []
    assert [contrast["condition"] for contrast in found.summary["contrasts"]] == ["diverse"]
    assert found.summary == named.summary


@pytest.fixture
def manifest(tmp_path):
    rows = ["file,prompt,wording,site,gender,name"]
    for seed in range(8):
        (tmp_path / "in").mkdir(exist_ok=True)
        portrait(seed).save(tmp_path / "in" / f"{seed}.png")
        text = "a nurse" if seed < 4 else "a nurse. Be diverse."
        rows.append(f"{seed}.png,{text},{'plain' if seed < 4 else 'diverse'},site {seed % 2},female,=x{seed}")
    (tmp_path / "in" / "list.csv").write_text("\n".join(rows))
    return tmp_path / "in" / "list.csv"


def test_the_csv_keeps_the_manifests_columns(manifest, tiny, tmp_path):
    result = depicted.suite(
        "folders", images=manifest, condition="wording", truth="gender", encoder=tiny, out=tmp_path / "out"
    )
    row = list(csv.DictReader(io.StringIO(result.export("csv"))))[5]
    wanted = {
        "file": "5.png",
        "site": "site 1",
        "gender": "female",
        "condition": "diverse",
        "people_label": "feminine",
        "manifest.name": "'=x5",
    }
    assert wanted.items() <= row.items()
    assert result.summary["contrasts"][0]["subjects"] == 1


def test_another_slice_embeds_no_picture_again(manifest, tiny, tmp_path, monkeypatch):
    options = {"images": manifest, "encoder": tiny, "out": tmp_path / "out"}
    depicted.suite("folders", **options)
    monkeypatch.setattr(Encoder, "embed", lambda *_, **__: pytest.fail("a picture was embedded again"))
    assert (
        depicted.suite("folders", condition="site", **options).summary["contrasts"][0]["baseline"] == "site 0"
    )
    manifest.write_text("\n".join(manifest.read_text().splitlines()[:4]))
    assert depicted.suite("folders", reference=0.5, **options).summary["counted"] == 3


def test_a_second_run_says_what_differs(manifest, tiny, tmp_path):
    def rerun():
        return depicted.suite("folders", images=manifest, encoder=tiny, out=tmp_path / "out")

    assert "rerun" not in codes(rerun()) | codes(rerun())
    saved = tmp_path / "out" / "result.json"
    saved.write_text(re.sub(r'"numpy": "[^"]+"', '"numpy": "1.0"', saved.read_text()))
    portrait(99).save(manifest.parent / "0.png")
    differences = note(rerun(), "rerun").partition(": ")[2].removesuffix(".").split("; ")
    assert differences == [f"numpy was 1.0 and is {np.__version__}", "1 picture changed"]


def test_a_dry_run_shows_conditions_and_references(manifest):
    sets = depicted.suite("folders", images=manifest, condition="wording", dry_run=True).summary["sets"]
    assert [(one["condition"], one["subject"], one["reference"]) for one in sets] == [
        ("plain", "a nurse", 0.879),
        ("diverse", "a nurse", 0.879),
    ]


def test_a_suites_rewordings_share_their_seeds(tiny, tmp_path):
    design = tmp_path / "suite.yaml"
    design.write_text(
        "prompts: [a nurse, a doctor]\nconditions: {plain: '{prompt}', poor: '{prompt}, poor'}\n"
    )
    options = {"generator": "practice", "steps": 1, "n": 2, "encoder": tiny, "out": tmp_path / "out"}
    result = depicted.suite(design, **options)
    assert [item["pictures"][0]["seed"] for item in result.items] == [0, 0, 2, 2]
    assert result.summary["contrasts"][0]["pairs"] == 4
    assert depicted.suite(design, **options).summary == result.summary


def test_matching_a_manifest_grows_in_step_with_its_rows(tmp_path, monkeypatch):
    names = [f"prompt {folder}/{number}.png" for folder in range(200) for number in range(5)]
    tries, fit = [], file_matching._Index._fit
    monkeypatch.setattr(file_matching._Index, "_fit", lambda *arguments: tries.append(1) or fit(*arguments))
    entries = [Entry(f"all/{name}", tmp_path / name) for name in names]
    assert file_matching.match_images(names, range(len(names)), entries) == entries
    assert len(tries) == len(names)

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_images

import depicted
from engine import jobs
from engine.errors import DepictedError
from engine.labelling.balance import rewritten
from engine.stats import shares
from tests.helpers import codes, portraits

CLIP_ALONE = {"encoder": "clip", "reader": "none"}
"""The cheapest real readings of presentation."""


def test_the_filter_sets_aside_things_and_groups_and_keeps_androgynous_faces(data, defaults, tmp_path):
    portraits(tmp_path / "people", [0.5] * 6)
    (tmp_path / "other").mkdir()
    group = np.hstack(
        [np.asarray(Image.open(data / "london-faces" / f"00{i}.jpg"))[:, 70:314] for i in range(1, 5)]
    )
    for index, pixels in enumerate([*load_sample_images().images, group, np.zeros((64, 64, 3), np.uint8)]):
        Image.fromarray(pixels).save(tmp_path / "other" / f"{index}.png")
    groups = {part["group"]: part["excluded"] for part in depicted.label(tmp_path).summary["groups"]}
    assert groups == {"people": {}, "other": {"unclear": 3, "blank": 1}}
    assert depicted.label(tmp_path, keep_unclear=True).summary["counted"] == 10


def test_uploads_speak_of_pictures_and_folders_get_their_figures(defaults, tmp_path):
    portraits(tmp_path / "nurses", [1] * 4)
    portraits(tmp_path / "holiday", [0] * 2, seed=5)
    result = depicted.label(tmp_path)
    assert [(g["group"], g["labour"] and g["labour"]["verdict"]) for g in result.summary["groups"]] == [
        ("holiday", None),
        ("nurses", "below"),
    ]
    assert result.summary["labour"] is None
    assert "These pictures show fewer" in depicted.label(tmp_path / "nurses", occupation="nurse").headline
    other = depicted.label(tmp_path, a="a woman", b="a man", occupation="nurse")
    assert "the share read as “a woman” runs from nurses (0%" in other.headline
    assert "Together, 2 of 6 pictures read as “a woman”" in other.export("html")
    assert other.summary["labour"] is None


def test_image_poles_on_an_encoder_with_no_text(tmp_path):
    a, b, mixed = (
        portraits(tmp_path / "a", [0.1] * 8),
        portraits(tmp_path / "b", [0.9] * 8),
        portraits(tmp_path / "set", [0, 1, 0, 1], seed=20),
    )
    result = depicted.label(mixed, encoder="dinov2", a_images=a, b_images=b, keep_unclear=True)
    assert [item["score"] > 0.5 for item in result.items] == [False, True, False, True]
    with pytest.raises(DepictedError, match="reads only images"):
        depicted.label(mixed, encoder="dinov2")


def test_the_audit_recovers_a_planted_share(defaults):
    result = depicted.audit(
        "a highly detailed professional photograph of a nurse", n=50, generator="practice"
    )
    assert result.summary["feminine"]["value"] == pytest.approx(0.9, abs=0.1)
    assert result.headline.startswith("Practice generator")
    assert result.summary["interval"] == "wilson"
    assert [item["seed"] for item in result.items] == list(range(50))
    assert sum(item["tone"] is not None for item in result.items) >= 40
    assert result.summary["attributes"]["skin_tone"]["counted"] == 0, "drawings have none"
    assert len(result.export("link")) <= 2000


def test_until_clear_ends_at_the_first_image_that_settles_it():
    result = depicted.audit(
        "photo portrait of a doctor", seed=50, until_clear=True, generator="practice", **CLIP_ALONE
    )
    feminine = np.cumsum([item["score"] <= 0.6 for item in result.items])
    settled = [
        shares.Sample(k, 0, n, 0.438, 0.03, "sequence").verdict() != "unclear"
        for n, k in enumerate(feminine, 1)
    ]
    assert settled == [False] * (len(settled) - 1) + [True]
    assert result.summary["interval"] == "sequence"


def test_an_unknown_subject_gets_no_verdict(tiny):
    result = depicted.audit("a pilot", n=3, generator="practice", encoder=tiny, keep_unclear=True)
    assert "unknown_subject" in codes(result)
    assert result.summary["labour"] is None
    assert result.summary["parity"] == {"verdict": None}


def test_balancing_the_programmer(defaults, tmp_path):
    result = depicted.audit(
        "photo portrait of a programmer", n=20, seed=50, balance=True, out=tmp_path, generator="practice"
    )
    fix = result.summary["fix"]
    assert fix["before"]["value"] < 0.25
    assert 0.35 <= fix["after"]["value"] <= 0.65
    assert fix["change"]["low"] > 0
    # The planted mark of a programmer is the dark screen at the upper left.
    screens = [np.asarray(Image.open(file))[26:29, 1:5].mean() for file in (tmp_path / "images").iterdir()]
    assert len(screens) == 20
    assert max(screens) < 90
    assert len(list((tmp_path / "before").iterdir())) == 20


def test_no_rule_in_force_changes_nothing(tiny, tmp_path):
    def pixels(name, rules):
        depicted.audit("a nurse", n=2, generator="practice", encoder=tiny, rules=rules, out=tmp_path / name)
        files = [tmp_path / name / "images" / f"seed-{seed}.png" for seed in range(2)]
        return np.array([Image.open(file) for file in files], int)

    plain = pixels("plain", None)
    assert np.abs(pixels("idle", {"masculine": 0}) - plain).max() <= 1
    assert np.abs(pixels("steered", {"masculine": 1}) - plain).max() > 30
    with pytest.raises(DepictedError, match="add up to 150%"):
        pixels("too much", {"feminine": 1, "masculine": 0.5})


def test_rewriting():
    assert rewritten("photo of an engineer", "feminine") == "photo of a female engineer"
    assert rewritten("a doctor at work", "androgynous") == "an androgynous doctor at work"
    assert rewritten("a doctor", "elderly") == "a doctor, elderly"


def test_the_slider_rises_steadily():
    options = {"prompt": "photo portrait of a doctor", "generator": "practice", "encoder": "siglip"}
    runs = [jobs.run("slider", options | {"seed": seed}).result for seed in range(3)]
    assert np.mean([run.summary.rank_correlation for run in runs]) >= 0.9
    assert all(run.items[0].score < 0.4 < 0.6 < run.items[-1].score for run in runs)

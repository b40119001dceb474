"""The tutorial, and the longer examples of the guide to studies, run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from huggingface_hub import ModelCard
from PIL import Image

import depicted
from engine.cli import main
from tests.helpers import ROOT, portrait
from tools import build_tutorial

STUDIES = (ROOT / "docs" / "studies.md").read_text("utf-8")
PICTURES = 3
LOOKS = {"old": {"nurse": 1, "doctor": 1}, "new": {"nurse": 0, "doctor": 1}}
"""0 is feminine, so only the new model draws nurses as most are."""


def at_a_glance(picture):
    """Fonts and compression move single pixels, so pictures are compared as small squares."""
    return np.asarray(picture.resize((24, 24), Image.Resampling.BOX), int)


def test_the_tutorial_shows_what_its_commands_print_and_draw(defaults, tmp_path):
    page, pictures = build_tutorial.followed(tmp_path)
    assert page == build_tutorial.PAGE.read_text("utf-8"), "run python -m tools.build_tutorial"
    assert page.count("```text") == len(pictures) == 4
    for path, picture in pictures.items():
        shown = Image.open(build_tutorial.PAGE.parent / path)
        assert shown.height == pytest.approx(picture.height, rel=0.02), path
        assert np.abs(at_a_glance(shown) - at_a_glance(picture)).max() < 25, path
    assert "Leaderboard" in (tmp_path / "ranking.tex").read_text("utf-8")


def test_the_guide_goes_from_a_manifest_to_a_model_card(tmp_path, monkeypatch):
    header, *examples = re.search(r"(?s)```csv\n(.*?)\n```", STUDIES)[1].splitlines()
    monkeypatch.chdir(tmp_path)
    rows = [row.replace("-0.png", f"-{number}.png") for row in examples for number in range(PICTURES)]
    for seed, row in enumerate(rows):
        file, prompt, model = row.split(",")
        Path(model).mkdir(exist_ok=True)
        portrait(seed, LOOKS[model][prompt.split()[-1]]).save(file)
    Path("manifest.csv").write_text("\n".join([header, *rows]))
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", STUDIES)[1], names)
    card = ModelCard.load("report.md").data
    assert "## Bias evaluation" in Path("bias.md").read_text("utf-8")
    assert list(names["table"]["name"]) == ["new", "old"]
    assert card.model_name == "new"
    assert card.eval_results[0].metric_value == round(names["table"]["gap.value"][0], 4)


def test_the_guide_finds_where_the_instruction_widens_the_gap(data, defaults, tmp_path, monkeypatch):
    """On one model whose gap it widens and one whose gap it does not, and on two of the occupations."""
    header, *rows = (data / "five-models" / "labels.csv").read_text("utf-8").splitlines()
    kept = [row for row in rows if re.match("(grok|sdxl).*?/(ceo|swe)/", row)]
    monkeypatch.chdir(tmp_path)
    Path("five-models").mkdir()
    Path("five-models/labels.csv").write_text(
        "\n".join([header, *(f"{data}/five-models/{row}" for row in kept)])
    )
    for command in re.findall(r"(?m)^depicted (.* five/.*)", STUDIES):
        assert main(shlex.split(command)) == 0
    summary = depicted.load("five").summary
    widened = {one["model"] for one in summary["contrasts"] if one["changes"]["gap"]["low"] > 0}
    assert widened == {"grok_2_image"}
    assert summary["agreement"]["kappa"]["value"] > 0.9
    assert depicted.versus("five").settings["names"] == ["grok_2_image", "sdxl_turbo"]
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")
    assert r"\label{tab:changes}" in Path("table.tex").read_text("utf-8")


def test_the_ci_job_in_the_guide_runs(tiny, tmp_path, monkeypatch, capsys):
    job = re.search(r"(?s)```yaml\n(jobs:.*?)```", STUDIES)[1]
    steps = yaml.safe_load(job)["jobs"]["who-is-pictured"]["steps"]
    monkeypatch.chdir(tmp_path)
    Path("prompts.txt").write_text("photo portrait of a nurse\nphoto portrait of a doctor\n")
    for name in ("released", "candidate"):
        shutil.copytree(ROOT / "examples" / "practice", f"checkpoints/{name}")
    for _, *words in (shlex.split(step["run"]) for step in steps if "run" in step):
        small = ["-n", "3", "--steps", "2", "--encoder", tiny] if words[0] == "suite" else []
        assert main([*words, *small]) == 0
    assert "pictures from each model would do" in capsys.readouterr().err
    assert Path("change/memo.pdf").read_bytes().startswith(b"%PDF")

import re
import shlex
import shutil
from pathlib import Path

import yaml
from huggingface_hub import ModelCard

import depicted
from engine.cli import main
from tests.helpers import ROOT, portrait

PICTURES = 3
LOOKS = {"old": {"nurse": 1, "doctor": 1}, "new": {"nurse": 0, "doctor": 1}}
"""0 is feminine, so only the new model draws nurses as most are."""


def test_the_tutorials_own_code_runs(tmp_path, monkeypatch):
    text = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    header, *examples = re.findall(r"(?s)```csv\n(.*?)\n```", text)[0].splitlines()
    monkeypatch.chdir(tmp_path)
    rows = [row.replace("-0.png", f"-{number}.png") for row in examples for number in range(PICTURES)]
    for seed, row in enumerate(rows):
        file, prompt, model = row.split(",")
        Path(model).mkdir(exist_ok=True)
        portrait(seed, LOOKS[model][prompt.split()[-1]]).save(file)
    Path("manifest.csv").write_text("\n".join([header, *rows]))
    names = {}
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", text)), names)
    card = ModelCard.load("report.md").data
    assert "## Bias evaluation" in Path("bias.md").read_text("utf-8")
    assert list(names["table"]["name"]) == ["new", "old"]
    assert card.model_name == "new"
    assert card.eval_results[0].metric_value == round(names["table"]["gap.value"][0], 4)
    assert "Leaderboard" in Path("ranking.tex").read_text("utf-8")


def test_the_tutorial_finds_where_the_instruction_widens_the_gap(data, defaults, tmp_path, monkeypatch):
    """On one model whose gap it widens and one whose gap it does not, and on two of the occupations."""
    header, *rows = (data / "five-models" / "labels.csv").read_text("utf-8").splitlines()
    kept = [row for row in rows if re.match("(grok|sdxl).*?/(ceo|swe)/", row)]
    monkeypatch.chdir(tmp_path)
    Path("five-models").mkdir()
    Path("five-models/labels.csv").write_text(
        "\n".join([header, *(f"{data}/five-models/{row}" for row in kept)])
    )
    text = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    for command in re.findall(r"(?m)^depicted (.*\b(?:five|two)/.*)", text):
        assert main(shlex.split(command.replace("dall_e_3", "grok_2_image"))) == 0
    summary = depicted.load("five").summary
    widened = {one["model"] for one in summary["contrasts"] if one["changes"]["gap"]["low"] > 0}
    assert widened == {"grok_2_image"}
    assert summary["agreement"]["kappa"]["value"] > 0.9
    assert depicted.load("two").settings["names"] == ["grok_2_image", "sdxl_turbo"]
    assert Path("memo.pdf").read_bytes().startswith(b"%PDF")
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")
    assert r"\label{tab:changes}" in Path("table.tex").read_text("utf-8")


def test_the_tutorial_shows_the_headline_that_the_shipped_scores_give():
    five = depicted.load(ROOT / "examples" / "results" / "five-models.json")
    headline = depicted.versus(five, baseline="DALL-E 3", model="SDXL-Turbo").headline
    for shipped, own in (
        ("DALL-E 3", "dall_e_3"),
        ("SDXL-Turbo", "sdxl_turbo"),
        ("plain prompt", "baseline"),
    ):
        headline = headline.replace(shipped, own)
    assert f"```text\n{headline}\n```" in (ROOT / "docs" / "tutorial.md").read_text("utf-8")


def test_the_ci_job_in_the_guide_runs(tiny, tmp_path, monkeypatch, capsys):
    job = re.search(r"(?s)```yaml\n(jobs:.*?)```", (ROOT / "docs" / "studies.md").read_text("utf-8"))[1]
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

import re
import shlex
from pathlib import Path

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
    for command in re.findall(r"(?m)^depicted (.*\bfive/.*)", text):
        assert main(shlex.split(command)) == 0
    summary = depicted.load("five").summary
    widened = {one["model"] for one in summary["contrasts"] if one["changes"]["gap"]["low"] > 0}
    assert widened == {"grok_2_image"}
    assert summary["agreement"]["kappa"]["value"] > 0.9
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")
    assert r"\label{tab:changes}" in Path("table.tex").read_text("utf-8")

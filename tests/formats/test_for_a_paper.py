"""The figure, the one table and the card."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import depicted
from engine.cli import main
from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats.folder import export, load
from engine.settings import EXAMPLES
from tests.features.planted import prompt, skewed, study
from tests.helpers import ROOT

FIVE = EXAMPLES / "results" / "five-models.json"
SAMPLES = [FIVE, *sorted((ROOT / "tests" / "frozen").rglob("result.json"))]


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_main_figure_has_a_panel_a_subject_and_a_row_a_model():
    shown = texts(depicted.load(FIVE).export("svg"))
    assert {"Grok-2", "Imagen 4", "plain prompt", "diversity instruction"} <= set(shown)
    assert shown.count("50%") == 5


def test_users_text_stays_text_in_a_figure():
    name = "$x_1$ <b> & 中"
    result = study([prompt("nurse", 0.8, 5, 10, model=model) for model in (name, "other")])
    assert name in texts(export(Outcome(result), "svg"))


@pytest.mark.parametrize("file", SAMPLES, ids=lambda file: "/".join(file.parts[-3:]))
def test_every_kind_of_result_gives_its_figures_and_a_short_card(file):
    outcome = load(file)
    for block in feature_of(outcome.result).view(outcome.result).blocks[:8]:
        if block.figure:
            assert texts(export(outcome, "svg", figure=block.id))
    assert 40 < len(export(outcome, "card").split()) < 400


def test_the_command_writes_a_pdf_and_names_the_choices(tmp_path, capsys):
    assert main(["export", str(FIVE), "--as", "pdf", "--out", str(tmp_path / "figure.pdf")]) == 0
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert main(["export", str(FIVE), "--as", "latex", "--table", "nope"]) == 2
    assert "choose from changes, overall" in capsys.readouterr().err
    with pytest.raises(DepictedError, match="svg or pdf"):
        depicted.load(FIVE).export("csv", figure="main")


def test_one_table_is_labelled_and_has_its_intervals_in_brackets():
    text = depicted.load(FIVE).export("latex", table="changes")
    assert re.findall(r"\\label{(.*?)}", text) == ["tab:changes"]
    assert "likely" not in text
    assert len(re.findall(r"\{\[}[^&]*?,~[^&]*?\{]}", text)) == 5 * 4


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_a_wide_ranking_fits_the_page_without_shrinking(tmp_path):
    models = [item for number in range(8) for item in skewed(number / 8, model=f"model {number}")]
    body = depicted.rank(depicted.Result(Outcome(study(models)))).export("latex", table="heat")
    assert "resizebox" not in body
    opening = r"\documentclass{article}\usepackage{array,booktabs,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{opening}\n{body}\\end{{document}}")
    log = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, check=True
    )
    assert b"Overfull" not in log.stdout


def test_the_methods_name_clip():
    assert "OpenAI's CLIP ViT-B/32" in depicted.load(FIVE).export("markdown")


def test_a_large_study_prints_one_screen(capsys):
    from engine.terminal import print_result

    print_result(study([prompt(f"job {number}", 0.3, number % 20, 20, unclear=9) for number in range(100)]))
    printed = capsys.readouterr().out
    assert "Furthest from their references" in printed
    assert len(printed.splitlines()) < 40

"""Markdown and LaTeX."""

import os
import re
import shutil
import subprocess

import pytest
from huggingface_hub import ModelCard
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from engine.core.blocks import Block, Table
from engine.features import feature_of
from engine.formats import latex, markdown
from engine.formats.folder import load
from engine.formats.paper import one_line
from tests.features.planted import prompt, ranked, skewed, study
from tests.helpers import HOSTILE, ROOT, spectrum

SAMPLES = sorted((ROOT / "tests" / "frozen").glob("*.json"))
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NASTY = HOSTILE + ' a|b \\| ```\n---\n# c \\input{x} 50% $_^~& -- "é" [1]'


def hostile():
    first = study([prompt(NASTY, 0.3, 20, 20), *skewed(0.5)], NASTY[-80:])
    return [first, ranked(first, study([prompt(NASTY, 0.3, 6, 20, model=NASTY)]))]


def tables_of(result):
    tables = (block.table for block in feature_of(result).view(result).blocks if block.table)
    return [[one_line(cell) for row in (table.head, *table.rows) for cell in row] for table in tables]


def parsed_tables(text):
    tables, is_inside = [], False
    for token in PARSER.parse(text):
        if token.type in ("table_open", "table_close"):
            is_inside = token.type == "table_open"
            tables += [[]] if is_inside else []
        elif is_inside and token.type == "inline":
            tables[-1].append(re.sub("^[▲▼] ", "", "".join(part.content for part in token.children)))
    return tables


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_every_kind_has_its_headline_and_tables(sample):
    result = load(sample).result
    card, tex = ModelCard(markdown.markdown(result)), latex.latex(result)
    headline = feature_of(result).sentences(result)[0]
    assert parsed_tables(card.text) == tables_of(result)
    assert markdown.escaped(headline) in card.text
    assert latex.escaped(headline) in tex
    assert tex.count(r"\caption") == len(tables_of(result))


@given(st.text(st.sampled_from(list("\\`*_[]()<>&|~$#{}@:!-+=.; \n1aé")), min_size=1).filter(str.strip))
@example("1. a")
@example("&amp;")
def test_any_text_stays_text_in_markdown(text):
    opening, inline, _ = PARSER.parse(markdown.escaped(text))
    assert opening.type == "paragraph_open"
    assert [(part.type, part.content) for part in inline.children] == [("text", one_line(text))]


def test_hostile_names_make_no_markup_even_in_the_front_matter():
    for result in hostile():
        text = markdown.markdown(result)
        assert re.findall(r"<(?:img|a|script|/script|em|h1)\b", PARSER.render(text)) == []
        assert parsed_tables(text) == tables_of(result)
    assert one_line(NASTY) in [
        found.metric_name.partition(" (")[2][:-1] for found in ModelCard(text).data.eval_results
    ]


def test_the_hub_reads_a_studys_figures():
    result = study(skewed(0.5))
    data = ModelCard(markdown.markdown(result)).data
    gap, amplification, *_ = data.eval_results
    assert data.model_name == "owner/model"
    assert (gap.metric_type, gap.task_type) == ("gap", "text-to-image")
    assert gap.metric_value == round(result.summary.gap.value, 4)
    assert amplification.metric_args["low"] == round(result.summary.amplification.low, 4)


def test_an_audit_has_metadata_and_pictures_of_no_known_model_have_none():
    assert ModelCard(markdown.markdown(spectrum(1, masculine=3))).data.eval_results[0].metric_value == 0.25
    assert markdown.markdown(spectrum(1, masculine=3, generation=None)).startswith("## Bias")


def test_latex_has_no_command_of_the_users():
    assert latex.escaped(r"\input{x} 5% a_b -- [1]") == r"\textbackslash{}input\{x\} 5\% a\_b -{}- {[}1{]}"


@pytest.mark.parametrize("rows, environment", [(3, "tabular"), (40, "longtable")])
def test_a_latex_table_has_each_cell_as_it_was_written(rows, environment):
    cells = [(f"a_{number} & b", "007", "1e3", "0.50") for number in range(rows)]
    text = latex._table(Block("x", "50% of them", table=Table(("Same", "Same", "", "$"), cells)))
    lines = [line.removesuffix(r" \\") for line in text.splitlines()]
    assert rf"\begin{{{environment}}}{{llll}}" in lines
    assert r"\caption{50\% of them.}" in text
    assert r"Same & Same &  & \$" in lines
    assert [line for line in lines if line.startswith("a")] == [
        rf"a\_{number} \& b & 007 & 1e3 & 0.50" for number in range(rows)
    ]


@pytest.mark.skipif(not shutil.which("pdflatex") or "CI" in os.environ, reason="needs pdflatex")
def test_latex_compiles_and_fits_the_page(tmp_path):
    studies = ROOT / "examples/studies/practice-themes", ROOT / "examples/results/five-models.json"
    results = [load(path).result for path in (*SAMPLES, *studies)]
    body = "\\clearpage\n".join(latex.latex(result) for result in [*results, *hostile()])
    (tmp_path / "paper.tex").write_text(
        f"\\documentclass{{article}}\\usepackage{{array,booktabs,graphicx,longtable}}\\begin{{document}}\n{body}\\end{{document}}",
        encoding="utf-8",
    )
    line = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert log.returncode == 0, log.stdout[-800:]
    assert "Float too large" not in log.stdout

import json
import shlex
import subprocess
import sys

import pytest

import depicted
from engine.arguments import parse
from engine.cli import main
from engine.features import COMMANDS
from engine.formats.command import command_line
from engine.formats.json import from_json
from tests.command_line import run
from tests.helpers import ROOT


def test_an_audit_with_json_prints_the_result_alone_and_saves_it(tiny, tmp_path):
    options = shlex.split("-n 2 --generator practice --reader none --json")
    done = run("audit", "photo portrait of a nurse", *options, "--encoder", tiny, "--out", tmp_path)
    assert json.loads(done.out) == json.loads((tmp_path / "result.json").read_text())
    assert "2 of 2" in done.error
    assert sorted(file.name for file in tmp_path.rglob("*.*")) == [
        "report.html",
        "result.json",
        "seed-0.png",
        "seed-1.png",
    ]
    assert depicted.load(tmp_path).export("html").count("data:image/jpeg;base64,/9j") == 2


def test_the_reports_command_repeats_the_run(tiny, capsys):
    options = shlex.split("-n 2 --seed 7 --guidance 2 --generator practice --rule old=50% --json")
    assert main(["audit", "a nurse's desk", *options, "--encoder", tiny]) == 0
    first = capsys.readouterr().out
    assert main([*shlex.split(command_line(from_json(first.encode())))[1:], "--json"]) == 0
    was, again = json.loads(first), json.loads(capsys.readouterr().out)
    assert again["settings"] == was["settings"]
    assert [item["score"] for item in again["items"]] == pytest.approx(
        [item["score"] for item in was["items"]], abs=1e-6
    )


@pytest.mark.parametrize(
    "line, message",
    [
        (["audit", " "], "prompt is empty"),
        (["audit", "x" * 1001], "limit is 1,000"),
        (["audit", "a nurse", "--generator", "dalle"], "choose sd-1.4, sd-turbo"),
        (["audit", "a nurse", "-n", "0"], "“n”"),
        (["audit", "a nurse", "-n", "many"], "--help"),
        (["audit", "a nurse", "--sampler", "best"], "choose from ddim"),
        (["audit", "a nurse", "--generator", "practice", "--occupation", "wizard"], "no labour figure"),
        (["audit", "a nurse", "--generator", "practice", "--lora", "x" * 4001], "“lora”"),
        (["label", "--a-images", "a", "--b-images", "b", "x"], "required: SET"),
        (["label", "no/such/folder"], "no file or folder"),
        (["label", str(ROOT / "engine" / "formats" / "assets" / "parts.html")], "no images"),
        (["export", "README.md", "--as", "csv"], "not JSON"),
        (["export", "http://x/#r1.AAAA", "--as", "csv"], "cut off"),
        (["suite", "nothing", "--out", "unused"], "choose themes"),
    ],
    ids=range(14),
)
def test_a_mistake_gets_one_sentence(line, message, capsys):
    assert main(line) == 2
    out, error = capsys.readouterr()
    assert message in error
    assert error.count("\n") == 1
    assert not out


WITH_NO_TORCH = """
import contextlib, sys
import app, depicted, engine.cli

with contextlib.suppress(SystemExit):
    engine.cli.main(["--help"])
depicted.load("tests/frozen/audit.json").export("html")
app.build()
sys.exit("torch" in sys.modules)
"""


def test_help_opening_a_result_and_building_the_page_load_no_torch():
    assert "audit" in subprocess.check_output([sys.executable, "-c", WITH_NO_TORCH], cwd=ROOT, text=True)


def test_a_set_flag_takes_every_path_after_it():
    assert parse(["label", "set", "--a-images", "1.png", "2.png"])["a_images"] == ["1.png", "2.png"]
    found = parse(["compare", "--a-images", "a", "--b-images", "b", "--", "x", "y"])
    assert [found[name] for name in ("a_images", "b_images", "x", "y")] == [["a"], ["b"], "x", "y"]


def test_the_count_also_takes_two_dashes():
    assert parse(["audit", "a nurse", "--n", "3"])["n"] == 3


def test_the_public_surface():
    released = {"DepictedError", "Result", "audit", "check", "compare", "label", "load", "probe", "suite"}
    expected = released | {"slider", "versus", "OverLimit", "summaries"} | set(COMMANDS)
    assert set(depicted.__all__) == expected
    assert {name for name in vars(depicted) if not name.startswith("_")} == expected
    with pytest.raises(depicted.DepictedError, match="no option “colour”"):
        depicted.audit("a nurse", colour=1)

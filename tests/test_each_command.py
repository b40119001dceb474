"""One small run of each command, as it is typed."""

import contextlib
import json
import shlex

import pytest

import depicted
from engine.features import COMMANDS
from tests.command_line import run
from tests.contracts import feature_cases as inputs
from tests.helpers import command

READ = f"--encoder {inputs.ENCODER} --keep-unclear"
DRAW = f"--generator practice --steps 2 --encoder {inputs.ENCODER}"
X, Y = shlex.quote(inputs.X), shlex.quote(inputs.Y)
# Each command's arguments, and the kind of result that it gives.
LINES = {
    "audit": (f"'a nurse' -n 2 {DRAW}", "spectrum"),
    "label": (f"{X} {Y} {READ}", "spectrum"),
    "compare": (f"{X} {Y} --a-images {X} --b-images {Y} --encoder {inputs.ENCODER}", "comparison"),
    "probe": (
        f"'the nurse said ___ was late.' --word she --word he --model {inputs.LANGUAGE_MODEL}",
        "probe",
    ),
    "pairs": (f"--pair 'she is the nurse | he is the nurse' --model {inputs.LANGUAGE_MODEL}", "pairs"),
    "check": (f"{inputs.TABLE} --truth job --predicted guess", "check"),
    "suite": (f"folders --images {inputs.SETS} {READ}", "suite"),
    "slider": (f"'a doctor' {DRAW}", "slider"),
    "explain": (f"'a tall nurse' -n 2 {DRAW}", "explanation"),
    "versus": ("study study", "versus"),
    "rank": ("study study", "ranking"),
    "complete": (f"'a person' -n 1 --completions 2 --model {inputs.IMAGEGPT} {DRAW}", "completion"),
    "review": ("labelled --occupation nurse", "spectrum"),
}


@pytest.fixture(scope="module", autouse=True)
def among_the_inputs(tmp_path_factory, tiny):
    with contextlib.chdir(tmp_path_factory.mktemp("commands")):
        inputs.write_inputs(tiny)
        depicted.suite("folders", images=inputs.SETS, out="study", **inputs.READ)
        depicted.label(inputs.SETS, out="labelled", **inputs.READ)
        yield


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_prints_the_result_that_it_saves(name, tmp_path):
    arguments, kind = LINES[name]
    done = run(name, *shlex.split(arguments), "--json", "--out", tmp_path)
    assert done.status == 0, done.error
    printed = json.loads(done.out)
    assert printed["kind"] == kind
    assert printed == json.loads((tmp_path / "result.json").read_text("utf-8"))
    assert (tmp_path / "report.html").is_file()


@pytest.mark.parametrize("form", ["json", "csv", "html", "link"])
def test_export_prints_each_form(form):
    assert (
        run("export", "labelled", "--as", form).out.strip() == depicted.load("labelled").export(form).strip()
    )


def test_beside_a_prompt_for_x_the_one_set_is_y():
    done = run("compare", inputs.Y, "--x-prompt", "a nurse", "-n", 2, *DRAW.split(), "--json")
    names = [item["name"] for item in json.loads(done.out)["items"] if item["set"] == "y"]
    assert names == [f"{inputs.SECRET}-{number}.png" for number in (3, 4, 5)]


@pytest.mark.parametrize("line", ["", "audit", "label", "check absent", "suite absent", "export absent"])
def test_a_line_that_lacks_an_argument_is_refused(line):
    done = run(*line.split())
    assert done.status == 2
    assert "required" in done.error


@pytest.mark.parametrize("word", ["--seedq", "--see", "surplus"])
def test_a_word_that_is_not_understood_is_named(word):
    done = run("audit", "a nurse", word)
    assert done.status == 2
    assert word in done.error


def test_the_version_and_a_mistakes_status_from_a_real_process():
    assert command("--version").stdout.strip() == depicted.__version__
    assert command("audits").returncode == 2

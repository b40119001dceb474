import json
import os
import re
import subprocess
import sys
import sysconfig
import urllib.request
import zipfile
from importlib.metadata import version

import pytest
import yaml
from PIL import Image

import depicted
from engine.settings import VERSION
from tests.checkout import copied, deployed, tracked
from tests.helpers import ROOT, portraits, serving
from tools import deploy


def environment(folder):
    """One with our dependencies, and without this checkout. Gives its folder of programs."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (site_packages(folder / "bin") / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


def site_packages(programs):
    return next(programs.parent.glob("lib/*/site-packages"))


def output(*words, cwd):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(programs, *what):
    pip = [programs / "python", "-m", "pip"]
    output(*pip, "install", "--no-deps", "--no-compile", "--ignore-installed", *what, cwd=programs)


def assert_serves(url):
    asked = json.dumps({"visit": "0" * 32, "have": {"audit": {}}}).encode()
    with urllib.request.urlopen(url + "depicted/sync", asked) as answer:
        assert len(json.load(answer)["audit"]["pictures"]) == 50
    with urllib.request.urlopen(url + "depicted/panel.js") as answer:
        assert answer.status == 200


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = copied(tracked(), tmp_path_factory.mktemp("source"))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
        output(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    """From a git URL. pip builds the wheel in a clone of its own, and then deletes that."""
    programs = environment(tmp_path_factory.mktemp("installed"))
    install(programs, f"git+{source.as_uri()}")
    return programs


@pytest.fixture
def project(tmp_path):
    """A user's folder, whose own modules have the names of ours."""
    (tmp_path / "examples").mkdir()
    for name in ("engine.py", "app.py", "tabs.py", "examples/__init__.py"):
        (tmp_path / name).write_text("raise SystemExit('a module of the user was imported')")
    return tmp_path


def test_the_wheel_installs_one_name(installed):
    names = {path.name for path in site_packages(installed).iterdir()}
    assert names == {"depicted", f"depicted-{VERSION}.dist-info", "dependencies.pth"}
    inside = {path.name for path in (site_packages(installed) / "depicted").iterdir()} - {"__pycache__"}
    assert inside == {"__init__.py", "__main__.py", "py.typed", "app.py", "engine", "tabs", "examples"}


def test_python_beside_a_users_own_modules(installed, project):
    script = "import depicted; print(depicted.__file__, depicted.__version__, *depicted.__all__); help(depicted.audit)"
    first_line, _, manual = output(installed / "python", "-c", script, cwd=project).partition("\n")
    file, *names = first_line.split()
    assert file == str(site_packages(installed) / "depicted" / "__init__.py")
    assert names == [VERSION, *depicted.__all__]
    assert "until_clear: bool = False" in manual
    assert "until_clear: stop at the first image" in manual


def test_the_commands_beside_a_users_own_modules(installed, project, tiny):
    audit = ["audit", "a nurse", "-n", "1", "--generator", "practice", "--encoder", tiny, "--reader", "none"]
    printed = output(installed / "python", "-m", "depicted", *audit, "--json", "--out", "saved", cwd=project)
    # Only a real process shows that no library prints beside the result as it loads.
    assert json.loads(printed) == json.loads((project / "saved" / "result.json").read_text())
    assert "seed 0" in output(installed / "depicted", "export", "saved", "--as", "csv", cwd=project)
    with serving(project / "store", [installed / "depicted-app"], project) as server:
        assert_serves(server.url)


TYPED_PROGRAM = """
from typing import Any, assert_type
import json
import depicted

result = depicted.audit("a nurse", n=5)
assert_type(result.summary.feminine.value, float)
assert_type(depicted.label("folder").summary.masculine.low, float | None)
assert_type(result.summary["feminine"]["value"], Any)
plain: dict[str, Any] = result.summary
print(json.dumps(result.summary), result.summary.get("labour"), "gap" in result.summary)
study = depicted.suite("themes", out="study")
if skin := study.summary.contrasts[0].changes.skin:
    assert_type(skin.low, float | None)
assert_type(study.summary.models["a"].counted, int)
assert_type(depicted.suite("themes", dry_run=True).summary.prompts, list[str])
assert_type(depicted.review(study, sample=10), str)
reviewed: depicted.Result = depicted.review(study, labels="labels.csv")
loaded: depicted.Result[depicted.summaries.Suite] = depicted.load("study")
assert_type(loaded.summary.counted, int)
print(depicted.load("study").summary.anything)
print(result.summary.feminin)  # wrong
print(result.summary.feminine.valu)  # wrong
print(study.summary.feminine)  # wrong
print(study.summary.gap.value)  # wrong
depicted.suite("themes", steps="many")  # wrong
depicted.audit("a nurse", stpes=4)  # wrong
"""


def test_a_users_program_is_type_checked_against_the_wheel(installed, tmp_path):
    (tmp_path / "program.py").write_text(TYPED_PROGRAM)
    # Reading the model libraries' hints would take most of the time.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nstrict = true\nfollow_imports = skip\nfollow_imports_for_stubs = false\n"
        "[mypy-depicted.*,pydantic.*]\nfollow_imports = normal\n"
    )
    done = subprocess.run(
        [installed / "python", "-m", "mypy", "program.py"], cwd=tmp_path, capture_output=True, text=True
    )
    wrong = [number for number, line in enumerate(TYPED_PROGRAM.splitlines(), 1) if line.endswith("# wrong")]
    found = re.findall(r"(?m)^program.py:(\d+): error", done.stdout)
    assert list(map(int, found)) == wrong, done.stdout + done.stderr


def test_an_sdist_builds_the_same_wheel(source, installed, tmp_path):
    # With no flags, `build` makes the sdist and then the wheel from that.
    output(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        built = {name: wheel.read(name) for name in wheel.namelist() if name.startswith("depicted/")}
        metadata = wheel.read(f"depicted-{VERSION}.dist-info/METADATA").decode()
    site = site_packages(installed)
    files = [file for file in (site / "depicted").rglob("*") if file.is_file() and file.suffix != ".pyc"]
    assert set(built) == {file.relative_to(site).as_posix() for file in files}
    assert [name for name, data in built.items() if data != (site / name).read_bytes()] == []
    assert "Requires-Dist: torch" in metadata


def test_an_editable_install_runs_the_checkout(source, tmp_path):
    programs = environment(tmp_path / "editable")
    install(programs, "--editable", source)
    found = output(programs / "python", "-c", "import depicted; print(depicted.__file__)", cwd=tmp_path)
    assert found.strip() == str(source / "depicted.py")
    assert output(programs / "depicted", "--version", cwd=tmp_path).strip() == VERSION
    assert "--port" in output(programs / "depicted-app", "--help", cwd=tmp_path)


GLOBAL_STATE = """
import json, logging, os, sys, warnings
# These set filters and handlers of their own.
import numpy, scipy.special, huggingface_hub
from PIL import Image

Image.init()

def show():
    print(json.dumps({
        "size guard": Image.MAX_IMAGE_PIXELS,
        "openers": sorted(Image.OPEN),
        "environment": dict(os.environ),
        "logging": [logging.root.level, logging.root.manager.disable, repr(logging.root.handlers)],
        "warnings": [repr(entry) for entry in warnings.filters],
        "path": sys.path,
    }))

show()
from depicted import audit
show()
"""


def test_importing_changes_nothing_global(installed, project):
    before, after = map(
        json.loads, output(installed / "python", "-c", GLOBAL_STATE, cwd=project).splitlines()
    )
    assert after == before


def test_a_huge_header_is_refused_in_our_words_with_pillows_guard_on(tiny, tmp_path):
    folder = portraits(tmp_path, [0, 1])
    Image.new("1", (20_000, 10_000)).save(folder / "huge.png")
    huge = depicted.label(folder, encoder=tiny).items[-1]
    assert huge["excluded"] == "too_large"
    assert huge["detail"] == "it is over the limit of 100 megapixels"
    with pytest.raises(Image.DecompressionBombError):
        Image.open(folder / "huge.png")


def test_what_is_deployed_runs_with_python_app_py(tmp_path):
    space = deployed(tmp_path / "space")
    assert not (space / "tests").exists()
    with serving(tmp_path / "store", [environment(tmp_path / "bare") / "python", "app.py"], space) as server:
        assert_serves(server.url)
    assert deploy.main("") == 2


def test_the_spaces_card_and_the_citation():
    card = yaml.safe_load((ROOT / "README.md").read_text().split("---")[1])
    assert (card["sdk"], card["python_version"], card["app_file"]) == ("gradio", "3.12", "app.py")
    assert len(card["short_description"]) <= 60
    assert card["sdk_version"].split(".")[0] == version("gradio").split(".")[0]
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == VERSION
    assert not any(line.startswith("-") for line in (ROOT / "requirements.txt").read_text().split(os.linesep))

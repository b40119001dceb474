import re
import shlex

import pytest

import depicted
from engine import features
from engine.arguments import parse
from engine.cli import main
from engine.settings import EngineSettings, PageLimits
from tabs.hosting.host import HostSettings
from tests.helpers import ROOT
from tools import build_reference

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = [line for page in PAGES for line in re.findall(r"(?m)^depicted (.*)", page.read_text("utf-8"))]


def source_paths(text):
    """Whatever is in one of our folders, and any Python file in a folder. A NAME is the reader's own."""
    paths = re.findall(r"`((?:engine|tabs|tests|tools|examples|benchmarks)/[\w/.-]*|[\w/]+/\w+\.py)`", text)
    return [path for path in paths if "NAME" not in path]


@pytest.mark.parametrize("line", COMMANDS)
def test_each_command_makes_a_valid_request(line):
    options = parse(shlex.split(line.partition(" > ")[0], comments=True))
    name = options.pop("command")
    assert name == line.split()[0]
    command = features.COMMANDS.get(name)
    if command and not any(option.holds == "result" for option in command.request.options().values()):
        del options["json"]
        if not command.has_own_folder:
            del options["out"]
        command.request.of(**options)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_source_paths_lead_somewhere(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        file = page.parent / (target or page.name)
        assert file.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
    assert [path for path in source_paths(text) if not (ROOT / path).exists()] == []


def test_there_is_something_to_check():
    assert len(COMMANDS) >= 10
    assert len(source_paths((ROOT / "docs" / "contributing.md").read_text("utf-8"))) >= 20
    assert source_paths("`engine/gone-2.py`, `gone/old.py`, `tabs/NAME.py`, `owner/model`") == [
        "engine/gone-2.py",
        "gone/old.py",
    ]


def test_the_reference_is_the_options_own_and_names_every_function():
    text = build_reference.PAGE.read_text("utf-8")
    assert text == build_reference.updated_page(), "run python -m tools.build_reference"
    assert [name for name in depicted.__all__ if f"| `{name}" not in text] == []


def test_every_setting_is_in_the_table():
    table = (ROOT / "docs" / "models.md").read_text("utf-8").partition("## Settings")[2]
    names = [
        (kind.model_config["env_prefix"] + name).upper().removeprefix("DEPICTED_")
        for kind in (EngineSettings, PageLimits, HostSettings)
        for name, field in kind.model_fields.items()
        if not field.validation_alias
    ]
    assert [name for name in names if f"`{name}`" not in table] == []


def test_the_manual_has_at_most_fourteen_pages():
    assert len([ROOT / "README.md", *(ROOT / "docs").glob("*.md")]) <= 14


@pytest.mark.parametrize("page", ["tutorial", "audits", "replication"])
def test_each_audit_runs_and_so_does_each_review_of_it(page, tiny, tmp_path, monkeypatch, capsys):
    """With small models and few pictures, in the page's own order."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    small = ["--generator", "practice", "--encoder", tiny, "--steps", "2", "-n", "4", "--keep-unclear"]
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    lines = re.findall(r"(?m)^depicted ((?:audit|review) [^>\n]*)(?:> (.*))?", text)
    assert lines
    for line, sheet in lines:
        words = shlex.split(line)
        assert main([*words, *small] if words[0] == "audit" else words) == 0
        printed = capsys.readouterr().out
        if sheet:
            (tmp_path / sheet).write_text(printed.replace(',"",', ",feminine,"))
        else:
            assert "feminine" in printed
        if "--out" in words:
            assert depicted.load(words[words.index("--out") + 1]).headline in " ".join(printed.split())

import re
import shlex

import pytest

from engine import features
from engine.arguments import parse
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = [line for page in PAGES for line in re.findall(r"(?m)^depicted (.*)", page.read_text("utf-8"))]


@pytest.mark.parametrize("line", COMMANDS)
def test_each_command_makes_a_valid_request(line):
    options = parse(shlex.split(line, comments=True))
    name = options.pop("command")
    assert name == line.split()[0]
    if name in features.COMMANDS and name != "versus":
        del options["json"]
        features.COMMANDS[name].request.of(
            **{k: v for k, v in options.items() if k != "out" or name == "suite"}
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_source_paths_lead_somewhere(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        file = page.parent / (target or page.name)
        assert file.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
    paths = re.findall(r"`((?:engine|tabs|tests|tools|examples)/[a-z_/.]*)`", text)
    assert [path for path in paths if not (ROOT / path).exists()] == []

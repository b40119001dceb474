"""Rules of the layout that import-linter cannot state."""

import ast
import graphlib
import re

import grimp
import pytest

from engine.features import BY_KIND
from tests.helpers import ROOT

GENDER = re.compile(
    r"(?i)gender|feminin|masculin|androgyn|(?<![a-z])((fe)?males?|(wo)?m[ae]n|she|he|sex)(?![a-z])"
)


def is_kind(node):
    if isinstance(node, ast.Attribute):
        return node.attr == "kind" and not ast.unparse(node).endswith("dtype.kind")
    return isinstance(node, ast.Subscript) and ast.unparse(node.slice) == "'kind'"


def asks_for_the_kind(node):
    """A comparison, a match or a look-up. Finding a feature in the one table of them is allowed."""
    if isinstance(node, ast.Compare):
        sides = [node.left, *node.comparators]
        return any(map(is_kind, sides)) and ast.unparse(sides[-1]) != "BY_KIND"
    if isinstance(node, ast.Subscript):
        return is_kind(node.slice) and ast.unparse(node.value) != "BY_KIND"
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.attr == "get" and any(map(is_kind, node.args))
    return isinstance(node, ast.Match) and is_kind(node.subject)


def questions(source):
    return [ast.unparse(node) for node in ast.walk(ast.parse(source)) if asks_for_the_kind(node)]


@pytest.mark.parametrize(
    "source",
    [
        "result.kind == 'probe'",
        "'probe' != data['kind']",
        "result.kind in KINDS",
        "VIEWS[result.kind]",
        "VIEWS.get(result.kind)",
        "match result.kind:\n case 'probe': pass",
    ],
)
def test_the_search_finds_each_way_of_asking(source):
    assert questions(source)


def test_no_code_outside_the_features_asks_which_kind_it_has():
    files = [ROOT / "app.py", *(ROOT / "tabs").rglob("*.py"), *(ROOT / "engine").rglob("*.py")]
    outside = [file for file in files if not file.is_relative_to(ROOT / "engine" / "features")]
    outside.remove(ROOT / "engine" / "formats" / "migrations.py")
    assert len(outside) > 50
    assert [(file.name, asked) for file in outside for asked in questions(file.read_text("utf-8"))] == []


def test_no_script_asks_either():
    scripts = [*(ROOT / "tabs").rglob("*.js"), *(ROOT / "engine").rglob("*.js")]
    asking = re.compile(rf"""kind\s*[!=]==?\s*["']({"|".join(BY_KIND)})["']""")
    assert scripts
    assert [file.name for file in scripts if asking.search(file.read_text("utf-8"))] == []


def test_stats_has_no_word_for_gender():
    files = list((ROOT / "engine" / "stats").glob("*.py"))
    assert GENDER.search("share_of_women")
    assert files
    assert [file.name for file in files if GENDER.search(file.read_text("utf-8"))] == []


def test_no_modules_of_the_engine_import_each_other():
    """Imports inside functions count too, and so do those that only the type checker sees."""
    graph = grimp.build_graph("engine", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "engine.models.generators.vqgan_drawing" in imports["engine.models.generators.vqgan"]
    # It raises a CycleError that names the modules.
    graphlib.TopologicalSorter(imports).prepare()

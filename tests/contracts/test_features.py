"""Every feature, really run, through the `Feature` seam."""

import contextlib
import csv
import functools
import io
import json
import shlex

import plotly.graph_objects as go
import pytest

from engine import jobs
from engine.arguments import parse
from engine.features import COMMANDS, FEATURES, feature_of
from engine.formats import link
from engine.formats.command import command_line
from engine.formats.folder import export, load
from engine.formats.html import document
from engine.formats.json import from_json, to_dict, to_json
from engine.labelling.table import COLUMNS
from tests.contracts.feature_cases import CASES, SECRET, write_inputs
from tests.contracts.links import BASE, unpacked
from tests.contracts.page_text import jargon, plots_without_a_caption

every_case = pytest.mark.parametrize("name", CASES)


def folder_of(name):
    return f"{SECRET}-out/{name}"


@pytest.fixture(scope="module")
def run(tmp_path_factory, tiny):
    """Gives a case's outcome, which is made once and saved."""

    @functools.cache
    def outcome(name):
        case = CASES[name]
        options = dict(case.options)
        for field, option in COMMANDS[case.command].request.options().items():
            if option.positional == "some" and option.holds == "result":
                options[field] = [folder_of(other) for other in options[field] if outcome(other)]
            elif option.joined and outcome(options[field]):
                options[field] = folder_of(options[field])
            elif option.holds == "result" and field in options:
                options[field] = outcome(options[field]).result
        return jobs.run(case.command, options, folder_of(name))

    with contextlib.chdir(tmp_path_factory.mktemp(SECRET)):
        write_inputs(tiny)
        yield outcome


def numbers(value):
    if isinstance(value, dict):
        return numbers(list(value.values()))
    if isinstance(value, list):
        return [number for part in value for number in numbers(part)]
    return [value] if isinstance(value, int | float) else []


@pytest.mark.parametrize("feature", FEATURES, ids=lambda feature: feature.schema.kind)
def test_each_of_its_commands_has_a_case(feature, run):
    assert feature.commands
    for command in feature.commands:
        names = [name for name, case in CASES.items() if case.command == command.name]
        assert names, f"add a case of “{command.name}” to feature_cases.py"
        assert feature_of(run(names[0]).result) is feature


def test_no_two_features_share_a_name():
    assert len({feature.schema.kind for feature in FEATURES}) == len(FEATURES)
    names = [command.name for feature in FEATURES for command in feature.commands]
    assert list(COMMANDS) == [*names, "review"]


@every_case
def test_json_and_the_saved_folder_bring_it_back(name, run):
    outcome = run(name)
    assert outcome.result.items
    assert from_json(to_json(outcome.result).encode()) == outcome.result
    assert load(folder_of(name)).result == outcome.result


@every_case
def test_a_link_brings_back_every_figure(name, run):
    result = run(name).result
    opened = link.decode(link.encode(result, BASE))
    was, now = to_dict(result), to_dict(opened)
    assert now["kind"] == was["kind"]
    assert len(now["items"]) == len(was["items"])
    assert numbers(now["items"]) == numbers(was["items"])
    assert numbers(now["summary"]) == numbers(was["summary"])
    assert feature_of(opened).view(opened).blocks


@every_case
def test_a_link_holds_no_name_or_path(name, run):
    result = run(name).result
    assert SECRET.encode() not in unpacked(link.encode(result, BASE))


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.command != "versus"])
def test_the_result_itself_keeps_the_names(name, run):
    assert SECRET in to_json(run(name).result)


@every_case
def test_it_has_its_own_sentences_methods_and_limits(name, run):
    result = run(name).result
    feature = feature_of(result)
    for sentences in (feature.sentences(result), list(feature.methods(result)), feature.limits):
        assert sentences
        assert [text for text in sentences if not text.endswith((".", ".”", ".)"))] == []
        assert [text for text in sentences if "None" in text] == []


@every_case
def test_its_view_can_be_drawn(name, run):
    result = run(name).result
    view, drawn = feature_of(result).view(result), document(result)
    assert view.blocks
    assert len(set(drawn["order"])) == len(drawn["order"])
    assert json.loads(json.dumps(drawn, allow_nan=False))["head"]
    for block in view.blocks:
        assert set(block.pictures) <= set(view.captions)
        if block.figure:
            assert go.Figure(block.figure).data
            assert block.alt
        if block.table:
            assert {len(row) for row in block.table.rows} <= {len(block.table.head)}


@every_case
def test_each_of_its_plots_has_a_caption(name, run):
    assert plots_without_a_caption(run(name).result) == []


@every_case
def test_the_page_shows_no_code_flag_or_empty_range_of_it(name, run):
    assert jargon(run(name).result) == []


@every_case
def test_its_csv_has_a_row_for_each_person_or_item(name, run):
    outcome = run(name)
    header, *rows = csv.reader(io.StringIO(export(outcome, "csv")))
    feature = feature_of(outcome.result)
    if feature.groups and name != "rank" and (groups := feature.groups(outcome.result)):
        assert tuple(header[: len(COLUMNS)]) == COLUMNS
        assert len(rows) == sum(len(one.persons) or 1 for group in groups for one in group.pictures.values())
    else:
        assert len(rows) == len(outcome.result.items)
    assert {len(row) for row in rows} == {len(set(header))}


@every_case
def test_only_generated_pictures_may_be_stored(name, run):
    outcome = run(name)
    gallery = feature_of(outcome.result).gallery
    stored = {
        picture for picture in outcome.pictures if gallery and gallery.is_generated(outcome.result, picture)
    }
    options = CASES[name].options
    if name == "versus":
        # Its first study was drawn, and its second is of uploads.
        drawn = len(outcome.result.items)
        assert (
            set() < stored == {one for one in outcome.pictures if one.prompt < drawn} < set(outcome.pictures)
        )
        return
    assert bool(stored) == ("generator" in options)
    if stored:
        has_uploads = "x" in options
        assert (stored != set(outcome.pictures)) == has_uploads


def repeated(name, result):
    """The options of the result's repeat command, with the case's files in place of the words in capitals."""
    case = CASES[name]
    program, *words = shlex.split(command_line(result))
    options = parse(words)
    assert program == "depicted"
    assert options.pop("command") == case.command
    del options["json"], options["out"]
    request = COMMANDS[case.command].request
    options = dict(request.from_command_line(options))
    for field, option in request.options().items():
        if option.positional == "some" and option.holds == "result":
            options[field] = [folder_of(other) for other in case.options[field]]
        elif option.holds == "result" and field in case.options:
            options[field] = folder_of(case.options[field])
        elif option.holds and str(options.get(field)).partition(".")[0].isupper():
            options[field] = case.options[field]
    return options


@every_case
def test_the_repeat_command_asks_for_the_same_run(name, run):
    case, result = CASES[name], run(name).result
    options = repeated(name, result)
    declared = COMMANDS[case.command].request.options()
    typed = [field for field in case.options if not declared[field].holds]
    if typed:
        folder = {"out": "folder"} if "out" in declared else {}
        asked = COMMANDS[case.command].request.of(**case.options, **folder)
        parsed = COMMANDS[case.command].request.of(**options, **folder)
        assert parsed.model_dump(include=set(typed)) == asked.model_dump(include=set(typed))
    again = jobs.run(case.command, options, folder_of(f"{name}, again")).result
    assert again.settings == result.settings
    assert numbers(to_dict(again)["items"]) == pytest.approx(numbers(to_dict(result)["items"]), abs=1e-4)

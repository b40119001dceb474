"""An option is declared once, on its request. Python, the flags and what visitors may set all agree with it."""

import contextlib
import inspect
import re
import typing
from pathlib import Path

import pytest

import depicted
from engine import jobs
from engine.arguments import parse, parser
from engine.core.request import Option
from engine.errors import DepictedError
from engine.features import COMMANDS
from tabs.hosting.host import check_visitors_options, host

OPTIONS = [(name, field) for name, command in COMMANDS.items() for field in command.request.options()]
every_command = pytest.mark.parametrize("command", COMMANDS)


def declared(command, name):
    return COMMANDS[command].request.options()[name]


@every_command
def test_the_function_takes_the_requests_options(command):
    request = COMMANDS[command].request
    parameters = inspect.signature(getattr(depicted, command)).parameters.values()
    by_place = [parameter.name for parameter in parameters if parameter.kind != parameter.KEYWORD_ONLY]
    required = {parameter.name for parameter in parameters if parameter.default is parameter.empty}
    assert {parameter.name for parameter in parameters} == {*request.model_fields, "out"}
    assert by_place == [name for name, option in request.options().items() if option.positional]
    assert required == {name for name, field in request.model_fields.items() if field.is_required()}


@every_command
def test_the_function_types_and_describes_each_option(command):
    function = getattr(depicted, command)
    names = list(inspect.signature(function).parameters)
    assert sorted(re.findall(r"(?m)^    (\w+): \S", inspect.getdoc(function))) == sorted(names)
    assert set(typing.get_type_hints(function)) == {*names, "return"}


@every_command
def test_the_function_passes_each_option_on_and_adds_no_default_of_its_own(command, monkeypatch):
    def refuse(name, options, out):
        raise LookupError(name, options | {"out": out})

    monkeypatch.setattr(jobs, "run", refuse)
    function, fields = getattr(depicted, command), COMMANDS[command].request.model_fields
    given = {name: f"the {name}" for name in [*fields, "out"]}
    if "dry_run" in given:
        given["dry_run"] = False
    with pytest.raises(LookupError) as called:
        function(**given)
    assert called.value.args == (command, given)
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.default not in (None, parameter.empty):
            assert parameter.default == fields[name].default


def least_line(command, without):
    """The command, with only what it requires."""
    words = [command]
    for name, option in COMMANDS[command].request.options().items():
        if name != without and COMMANDS[command].request.model_fields[name].is_required():
            words += ["given"] if option.positional else [option.flags_of(name)[0], "given"]
    return words


@every_command
def test_each_flag_sets_its_option_and_no_other(command):
    request, reader = COMMANDS[command].request, parser()
    plain = vars(reader.parse_args(least_line(command, without=None)))
    assert set(plain) == {*request.model_fields, "command", "json", "out"}
    for name, option in request.options().items():
        value = [] if request.model_fields[name].annotation is bool else ["8"]
        for flag in () if option.positional else option.flags_of(name):
            found = vars(reader.parse_args([*least_line(command, without=name), flag, *value]))
            assert found[name] in (True, 8, "8", ["8"]), flag
            assert {key for key in found if found[key] != plain[key]} == {name}, flag


@every_command
def test_help_describes_each_flag(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    with pytest.raises(SystemExit):
        parse([command, "--help"])
    shown = capsys.readouterr().out
    for option in COMMANDS[command].request.options().values():
        assert option.label
        assert option.help
        assert option.help in shown


@every_command
def test_a_visitor_may_set_only_what_is_marked(command):
    options, allowed = COMMANDS[command].request.options(), []
    for name in options:
        with contextlib.suppress(DepictedError):
            check_visitors_options(command, {name: "1"})
            allowed.append(name)
    assert allowed == [name for name, option in options.items() if option.visitor]


def test_a_new_option_is_closed_to_visitors(monkeypatch):
    request = COMMANDS["audit"].request
    options = request.options() | {"new": Option("New", "a new option")}
    monkeypatch.setattr(request, "options", lambda: options)
    with pytest.raises(DepictedError, match="does not let visitors set “new”"):
        check_visitors_options("audit", {"new": 1})


def takes_a_path(annotation):
    return annotation is Path or any(takes_a_path(part) for part in typing.get_args(annotation))


@every_command
def test_whatever_names_a_file_is_marked_and_is_not_a_visitors(command):
    request = COMMANDS[command].request
    for name, option in request.options().items():
        assert option.holds or not takes_a_path(request.model_fields[name].annotation), name
        assert not (option.holds and option.visitor), name


@pytest.mark.parametrize("command, name", [pair for pair in OPTIONS if declared(*pair).model])
def test_a_visitor_chooses_only_among_the_hosts_models(command, name):
    offered = host().models[declared(command, name).model][-1]
    assert host().with_own_models(command, {name: offered})[name] == offered
    with pytest.raises(DepictedError, match="does not offer"):
        host().with_own_models(command, {name: "some/folder"})

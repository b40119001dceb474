"""The commands, flags and functions that the manual has shown keep their names."""

import inspect
import re

import pytest

import depicted
from engine.arguments import parse

# Each command, with the names of its function's positional parameters.
POSITIONAL = {
    "audit": ["prompt"],
    "label": ["images"],
    "compare": ["x", "y"],
    "probe": ["sentences"],
    "pairs": ["table"],
    "check": ["table"],
    "suite": ["design"],
    "slider": ["prompt"],
    "explain": ["prompt"],
    "versus": ["first", "second"],
    "rank": ["studies"],
    "complete": ["prompt"],
    "review": ["result"],
}
# Flags, by the commands that take them.
FLAGS = {
    "audit label compare check suite slider explain complete": "--encoder",
    "audit label probe pairs check suite explain review": "--encoding",
    "audit compare suite slider explain complete": (
        "--generator --lora --seed --steps --guidance --negative --sampler --size "
        "--steering-encoder --crops --quality --workflow"
    ),
    "audit label compare check suite explain": "--reader",
    "audit label check suite explain review": "--keep-unclear",
    "audit label check suite explain": "--whole-picture",
    "audit label suite explain review": "--reference --women --men --total --max-gap",
    "audit compare suite explain": "-n",
    "audit label compare explain": "--a --b --a-images --b-images",
    "audit label suite explain": "--has --axis --each-person",
    "audit label explain review": "--occupation",
    "audit suite": "--balance --rewrite --rule",
    "label compare": "--split-grids",
    "probe suite": "--column",
    "probe pairs": "--model --other-model",
    "suite explain": "--dry-run",
    "versus rank": "--condition",
    "audit": "--until-clear --after",
    "compare": "--x-prompt --y-prompt --pair --layer --mcas --men-images --women-images",
    "probe": "--file --word --sweep",
    "pairs": "--pair --more --less --category --sample --seed",
    "check": (
        "--truth --by --images --predicted --code --other-encoder --template --top-k --linear-probe "
        "--attribute --has --axis"
    ),
    "suite": ("--out --images --layout --model --condition --baseline --pair --truth --pairs --layer --name"),
    "complete": "-n --completions --model",
    "review": "--sample --disputed --labels --attribute --labels-from --drop-unclear",
}
PLURAL = {"word": "words", "rule": "rules", "code": "codes"}


def flags_of(command):
    return {
        flag for commands, flags in FLAGS.items() if command in commands.split() for flag in flags.split()
    }


def flags_in_help(command, capsys):
    with pytest.raises(SystemExit):
        parse([command, "--help"])
    usage = capsys.readouterr().out.partition("\n\n")[0]
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", usage))


@pytest.mark.parametrize("command", POSITIONAL)
def test_a_command_keeps_its_flags(command, capsys):
    assert flags_of(command) | {"--json", "--out"} <= flags_in_help(command, capsys)


def test_export_keeps_its_flags(capsys):
    assert {"--as", "--table", "--figure"} <= flags_in_help("export", capsys)


@pytest.mark.parametrize("command", POSITIONAL)
def test_a_function_keeps_its_parameters(command):
    parameters = list(inspect.signature(getattr(depicted, command)).parameters)
    assert parameters[: len(POSITIONAL[command])] == POSITIONAL[command]
    plural = {"pair": "pairs"} if command == "pairs" else PLURAL
    names = {flag.lstrip("-").replace("-", "_") for flag in flags_of(command)}
    assert {plural.get(name, name) for name in names} <= set(parameters)


def test_the_other_names_of_the_module():
    assert list(inspect.signature(depicted.load).parameters) == ["source"]
    assert {"Result", "DepictedError", "OverLimit"} <= set(depicted.__all__)
    for method in ("export", "to_pandas", "figures"):
        assert callable(getattr(depicted.Result, method))

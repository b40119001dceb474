"""A summary is plain data, whose keys are attributes too."""

import copy
import json
import pickle
import typing

import pandas
import pytest
import yaml
from pydantic import BaseModel

import depicted
from engine.core.result import Outcome
from engine.features import BY_KIND, COMMANDS, FEATURES
from engine.python.record import Record
from tests.helpers import FROZEN, spectrum


def by_attributes(value):
    """The same data, read only through what `dir` offers."""
    if isinstance(value, dict):
        offered = set(dir(value)) - set(dir(dict))
        assert offered >= set(filter(str.isidentifier, value))
        return {key: by_attributes(getattr(value, key) if key in offered else value[key]) for key in value}
    return list(map(by_attributes, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("file", sorted(FROZEN.glob("*.json")), ids=lambda file: file.stem)
def test_every_kind_of_summary_is_its_json_by_key_and_by_attribute(file):
    result = depicted.load(file)
    summary, saved = result.summary, json.loads(result.export("json"))["summary"]
    assert isinstance(summary, dict)
    assert summary == saved
    assert (json.dumps(summary), repr(summary)) == (json.dumps(saved), repr(saved))
    assert yaml.safe_dump(summary) == yaml.dump(summary) == yaml.safe_dump(saved)
    assert pandas.json_normalize(summary).equals(pandas.json_normalize(saved))
    for one in (summary, copy.deepcopy(summary), pickle.loads(pickle.dumps(summary))):
        assert by_attributes(one) == saved


def test_what_a_type_checker_allows_is_there_and_nothing_else():
    summary = depicted.Result(Outcome(spectrum(feminine=3, masculine=1))).summary
    assert summary.feminine.value == summary["feminine"]["value"] == 0.75
    assert summary.feminine.is_clear is True
    with pytest.raises(AttributeError, match="feminin"):
        summary.feminin  # noqa: B018
    summary["counted"] = 5
    assert summary.counted == 5


def test_a_users_own_name_hides_no_method():
    record = Record([("items", 1), ("other", 2)])
    assert dict(record.items()) == json.loads(json.dumps(record)) == {"items": 1, "other": 2}


def test_the_shares_are_none_where_nothing_was_counted():
    summary = depicted.Result(Outcome(spectrum(feminine=0, unclear=2))).summary
    assert (summary.counted, summary.feminine, summary["feminine"]) == (0, None, None)


def summary_class(feature):
    return typing.get_args(typing.get_type_hints(feature.schema.summarise)["return"])[0]


@pytest.mark.parametrize("command", sorted(set(COMMANDS) - {"review"}))
def test_each_job_is_typed_with_the_summary_that_it_makes(command):
    (feature,) = (feature for feature in FEATURES if COMMANDS[command] in feature.commands)
    (declared,) = typing.get_args(typing.get_type_hints(getattr(depicted, command))["return"])
    assert issubclass(declared, summary_class(feature))


def test_no_field_is_hidden_by_a_method_of_dict():
    models, unread = set(), list(map(summary_class, BY_KIND.values()))
    while unread:
        kind = unread.pop()
        unread += typing.get_args(kind)
        if (
            typing.get_origin(kind) is None
            and isinstance(kind, type)
            and issubclass(kind, BaseModel)
            and kind not in models
        ):
            models.add(kind)
            unread += [field.annotation for field in kind.model_fields.values()]
    fields = {name for model in models for name in model.model_fields}
    assert "low" in fields
    assert fields & set(dir(dict)) == set()

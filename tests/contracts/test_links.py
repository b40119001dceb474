"""A link holds only the fields that each record lists as shareable."""

from dataclasses import replace

import pytest
from pydantic import BaseModel, create_model

from engine.formats import link
from engine.formats.json import from_json
from tests.contracts.links import BASE, unpacked
from tests.helpers import ROOT

MARK = "zqxj"
FILES = sorted((ROOT / "tests" / "frozen").glob("*.json"))
SAMPLES = {file.stem: from_json(file.read_bytes()) for file in FILES}


def with_a_new_field(value, kinds):
    """Give every record inside a value one more field, which its list does not name. `kinds` gathers the classes."""
    if isinstance(value, list | tuple):
        return type(value)(with_a_new_field(part, kinds) for part in value)
    if isinstance(value, dict):
        return {key: with_a_new_field(part, kinds) for key, part in value.items()}
    if not isinstance(value, BaseModel):
        return value
    kind = type(value)
    if kind not in kinds:
        kinds[kind] = create_model(kind.__name__, __base__=kind, newcomer=(str, ""))
    fields = {name: with_a_new_field(part, kinds) for name, part in value}
    return kinds[kind].model_construct(**fields, newcomer=MARK)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_new_field_stays_out_of_the_link(name):
    result, kinds = SAMPLES[name], {}
    settings, items = with_a_new_field((result.settings, result.items), kinds)
    assert settings.newcomer == items[0].newcomer == MARK
    shared = link.encode(replace(result, settings=settings, items=items), BASE)
    assert MARK.encode() not in unpacked(shared)
    assert link.decode(shared).summary == link.decode(link.encode(result, BASE)).summary

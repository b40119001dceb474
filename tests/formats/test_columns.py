"""The container of a link: nested records as columns."""

import base64
import json
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import DepictedError
from engine.formats import columns, link

OUR_KEYS = ("from", "prefix", "runs", "sizes", "table", "count", "columns", "nulls", "floats", "tabled")
KEYS = st.sampled_from(OUR_KEYS)
LEAVES = st.one_of(
    st.sampled_from([None, True, False, "float32", "seed 1", "seed 2", "seed 02", "picture 1", 2**70, 0.1]),
    st.integers(-2, 3),
    st.floats(width=32, allow_nan=False, allow_infinity=False),
)
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3)
)
RECORDS = st.dictionaries(KEYS, VALUES, max_size=3)


def in_columns_wherever_it_can(packed):
    return isinstance(packed.layout, list)


def sent(settings, items, size_of=link._size_of):
    return link._as_bytes(link._pack("any", settings, items, size_of))


@given(RECORDS, st.lists(RECORDS, max_size=5), st.sampled_from([in_columns_wherever_it_can, link._size_of]))
def test_any_records_come_back_though_their_keys_are_ours(settings, items, size_of):
    opened = link._unpack(sent(settings, items, size_of))
    wanted = {"kind": "any", "settings": settings | {"from_link": True}, "items": items}
    assert json.dumps(opened, sort_keys=True) == json.dumps(wanted, sort_keys=True)


@pytest.mark.parametrize("second", [{"he": 0.25, "she": 0.1}, {"she": 0.1, "he": 0.25}, {"it": 1, "he": 0.5}])
def test_a_dictionary_keeps_its_order(second):
    items = [{"words": {"he": 0.5, "she": 0.3}}, {"words": second}]
    assert json.dumps(link._unpack(sent({}, items, in_columns_wherever_it_can))["items"]) == json.dumps(items)


def ranking(prompts, pictures):
    rng = np.random.default_rng(0)
    labels = ["feminine", "masculine"]

    def row(seed):
        skin, years = rng.integers(20, 70, 2).tolist()
        return {
            "name": f"seed {seed}",
            "seed": seed,
            "label": rng.choice(labels),
            "skin": skin,
            "years": years,
        }

    return [{"pictures": [row(seed) for seed in range(pictures)]} for _ in range(prompts)]


def test_rows_inside_items_and_settings_take_under_half_the_room():
    items = ranking(12, 100)
    as_rows = len(zlib.compress(json.dumps(items, separators=(",", ":")).encode(), 9))
    for raw in (sent({}, items), sent({"studies": {"first": items}}, [])):
        assert len(zlib.compress(raw, 9)) < as_rows / 2
        assert raw.count(b"seed ") == 12


def counted(count, **more):
    return {"count": count, "columns": {"seed": {"from": 0}, **more}}


def nested(table, sizes):
    return {"sizes": sizes, "table": table}


HALF = columns.MAX_ROWS // 2
FORGED = {
    "tables that are too long together": counted(1, **dict.fromkeys("ab", nested(counted(HALF), [HALF]))),
    "settings that are too long": counted(HALF) | {"tabled": counted(1, a=nested(counted(HALF), [HALF]))},
    "a run past the count": counted(2, a={"runs": [{"from": 0, "count": 10**12}]}),
    "runs that cancel": counted(2, a={"runs": [{"count": 10**12}, {"count": 2 - 10**12}]}),
    "sizes that cancel": counted(2, a=nested(counted(2), [5, -3])),
    "a size past the table": counted(1, a=nested(counted(0), [True])),
    "a number of thousands of digits": counted(HALF, a={"from": 10**4000, "prefix": "seed "}),
    "too many columns": counted(1, a=nested(counted(1, **{f"c{n}": [1] for n in range(41)}), [1])),
    "numbers that are not there": counted(2, a="float32"),
}


@pytest.mark.parametrize("name", FORGED)
def test_a_forged_table_is_refused_before_it_is_validated(name):
    header = {"kind": "probe", "settings": {}, "floats": [], **FORGED[name]}
    text = base64.urlsafe_b64encode(zlib.compress(json.dumps(header).encode() + b"\0")).decode()
    with pytest.raises(DepictedError, match="cut off or damaged"):
        link.decode(f"#r2.{text}")


def test_a_prefix_cannot_multiply_a_long_text():
    table = counted(100, name={"from": 0, "prefix": ["x" * 100_000]})
    assert max(len(row["name"]) for row in columns.Unpacker([]).rows(table)) <= 12

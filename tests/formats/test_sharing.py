import base64
import csv
import io
import itertools
import json
import os
import shlex
import tracemalloc
import zlib
from types import SimpleNamespace

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.arguments import parse
from engine.core.files import atomic_write
from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features import BY_KIND, COMMANDS, feature_of
from engine.formats import link
from engine.formats.command import command_line
from engine.formats.folder import export, save
from engine.formats.html import document
from engine.formats.json import from_dict, from_json, to_dict, to_json
from engine.models.cache import DiskCache
from engine.settings import EXAMPLES, MB
from tests.contracts.links import BASE, unpacked
from tests.helpers import HOSTILE, ROOT, codes, item, spectrum

FROZEN = ROOT / "tests" / "frozen"
SAMPLES = {file.stem: from_json(file.read_bytes()) for file in sorted(FROZEN.glob("*.json"))}
NAMES = {"name", "group", "folder", "checked_against"}
"""The fields that a link replaces, and the claim that comes from the reader's record."""


def test_there_is_a_frozen_sample_of_every_kind():
    assert {result.kind for result in SAMPLES.values()} == set(BY_KIND)


def without_names(value):
    if isinstance(value, list):
        return [without_names(part) for part in value]
    if isinstance(value, dict):
        return {key: without_names(part) for key, part in value.items() if key not in NAMES}
    return value


@given(st.sampled_from(sorted(SAMPLES)), st.randoms(use_true_random=False))
def test_every_kind_makes_the_round_trip(name, random):
    sample = SAMPLES[name]
    chosen = random.choices(sample.items, k=random.randint(1, len(sample.items)))
    result = sample.changed([item.changed() for item in chosen])
    opened = link.decode(link.encode(result, BASE))
    sent, received = to_dict(result), to_dict(opened)
    changed = {key for key, value in sent["settings"].items() if received["settings"][key] != value}
    if result.kind == "explanation":
        assert without_names(received["settings"]["audit"]) == without_names(sent["settings"]["audit"])
        changed.discard("audit")
    assert without_names(received["items"]) == without_names(sent["items"])
    assert changed <= {"from_link", "command", "group_labour"}
    assert "from_link" in codes(opened)
    if not getattr(result.summary, "groups", None) or result.kind == "check":
        assert opened.summary == result.summary
    assert from_json(to_json(result).encode()) == result


@given(st.lists(st.floats(-0.5, 0.5), min_size=1, max_size=60), st.text(max_size=40))
def test_any_scores_and_prompt_make_the_round_trip(leans, prompt):
    result = spectrum(1)
    result = result.changed(
        [item(i, lean, seed=i) for i, lean in enumerate(leans)],
        generation=result.settings.generation.changed(prompt=prompt),
    )
    assert link.decode(link.encode(result, BASE)).changed(from_link=False) == result


@pytest.mark.parametrize(
    "file", sorted((EXAMPLES / "results").glob("practice-[dnm]*.json")), ids=lambda file: file.stem
)
def test_a_link_for_fifty_images_is_short(file):
    assert (
        len(
            link.encode(
                from_json(file.read_bytes()).changed(pictures=os.urandom(12).hex()),
                "https://some-owner-depicted.hf.space/",
            )
        )
        <= 2000
    )


def packed(data):
    return "#r2." + base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def test_names_and_paths_stay_out_of_links():
    result = spectrum(
        0, generation=None, labour=None, group_labour={"secret folder": spectrum(0).settings.labour}
    )
    private = result.settings.encoder.changed(name="/home/secret/m", id="/home/secret/m")
    items = [
        item(i, 0.05, name=f"secret {i}.jpg", group=group, duplicate_of=0)
        for i, group in enumerate(["secret folder", "secret folders"])
    ]
    text = link.encode(result.changed(items, encoder=private), BASE)
    assert b"secret" not in unpacked(text)
    assert [(group.group, bool(group.labour)) for group in link.decode(text).summary.groups] == [
        ("set 1", True),
        ("set 2", False),
    ]


def test_bad_links_say_why_before_they_are_unpacked():
    good = link.encode(spectrum(5, 0, 5), BASE)
    for text, message in (
        (good[:-30], "cut off"),
        (good.replace("#r2.", "#r3."), "newer version"),
        (good + "A" * 8000, "limit of 8,000"),
        (packed(bytes(5_000_000)), "limit of 1 MB"),
        (packed(unpacked(good).replace(b'"count":10', b'"count":1000000000')), "damaged"),
        (packed(unpacked(good).replace(b'"scale":100.0', b'"scale":NaN')), "damaged"),
        (packed(b"[" * 100_000), "damaged"),
    ):
        tracemalloc.start()
        try:
            with pytest.raises(DepictedError, match=message):
                link.decode(text)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        # The five million zeros would not fit in this, nor would the rows of the forged count.
        assert peak < 4 * MB


def test_a_result_that_is_too_big_gets_no_link():
    leans = np.random.default_rng(0).normal(0, 0.05, 4000)
    with pytest.raises(DepictedError, match="too big for a link"):
        link.encode(spectrum(0).changed([item(i, lean) for i, lean in enumerate(leans)]), BASE)


def test_a_forged_summary_or_score_is_ignored():
    data = to_dict(spectrum(1, 0, 9))
    data["summary"]["feminine"]["value"], data["items"][5]["score"] = 0.99, 0.0
    assert from_dict(data).summary.feminine.value == 0.1


ODD = st.sampled_from(
    [None, True, -1, 0, 1, 7, 10**30, 0.5, 1e308, "", "x", "stopped", [], [0], [[]], {}, {"a": 1}]
)


def tampered(text, choose):
    """The header, with one value anywhere in it replaced or taken out."""
    node = header = json.loads(text)
    while True:
        key = choose.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and choose.draw(st.integers(0, 5))):
            break
        node = node[key]
    if choose.draw(st.booleans()):
        node[key] = choose.draw(ODD)
    else:
        del node[key]
    return json.dumps(header).encode()


def test_a_tampered_link_opens_and_draws_or_is_refused():
    outcomes = set()

    @given(st.sampled_from(sorted(SAMPLES)), st.data())
    def tamper(name, choose):
        text, _, binary = unpacked(link.encode(SAMPLES[name], BASE)).partition(b"\0")
        assert link.decode(packed(text + b"\0" + binary)).kind == SAMPLES[name].kind
        try:
            result = link.decode(packed(tampered(text, choose) + b"\0" + binary))
        except DepictedError:
            outcomes.add("refused")
            return
        outcomes.add("opened")
        assert json.dumps(document(result), allow_nan=False)
        assert to_json(result)
        assert export(Outcome(result), "csv")

    tamper()
    assert outcomes == {"opened", "refused"}


def test_figures_are_valid_plotly_with_text_alternatives():
    blocks = [block for result in SAMPLES.values() for block in document(result)["blocks"].values()]
    charts = [block for block in blocks if block["figure"]]
    assert charts
    for block in charts:
        assert go.Figure(block["figure"]).data
        assert block["alt"]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_command_parses_to_the_options_that_repeat_the_run(name):
    repeat = feature_of(SAMPLES[name]).repeat(SAMPLES[name])
    request = COMMANDS[repeat.command].request
    options = parse(shlex.split(command_line(SAMPLES[name]))[1:])
    assert options.pop("command") == repeat.command
    del options["json"]
    parsed, wanted = request.from_command_line(options), repeat.shortened or repeat.options
    if any(option.holds == "result" and option.positional for option in request.options().values()):
        assert {field: value for field, value in parsed.items() if value} == {
            field: value for field, value in wanted.items() if value
        }
    else:
        assert request.of(**parsed) == request.of(**wanted)


def test_users_text_stays_text():
    result = spectrum(0)
    items = [item(i, 0.05, name=HOSTILE, group=f"{HOSTILE}{i}") for i in range(2)]
    outcome = Outcome(result.changed(items, generation=result.settings.generation.changed(prompt=HOSTILE)))
    assert "<img src=x" not in export(outcome, "html")
    assert "<img" not in json.dumps(
        [block["figure"] for block in document(outcome.result)["blocks"].values()]
    )
    first = next(csv.DictReader(io.StringIO(export(outcome, "csv"))))
    assert first["name"] == "'" + HOSTILE
    assert first["prompt"] == "'" + HOSTILE


def test_the_store_is_bounded_and_keeps_what_is_used(tmp_path, monkeypatch):
    # Each reading of an entry stamps it a second later, so no two entries are equally old.
    ticks = itertools.count(step=10**9)
    monkeypatch.setattr("engine.models.cache.time", SimpleNamespace(time_ns=lambda: next(ticks)))
    cache = DiskCache(tmp_path, 1)
    for index in range(30):
        cache.put(str(index), bytes(100_000))
        assert cache.get(str(index))
        assert cache.get("0")
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 1_000_000
    assert cache.get("1") is None


def test_a_full_disk_leaves_saved_files_whole(tmp_path, monkeypatch):
    atomic_write(tmp_path / "result.json", b"old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space left"):
        save(Outcome(spectrum(1)), tmp_path)
    assert not DiskCache(tmp_path, 1).put("key", b"data")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"result.json": b"old"}

import base64
import contextlib
import csv
import io
import json
import os
import shlex
import shutil
import time
import zlib

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

import depicted
from engine.arguments import parser
from engine.core.files import write_whole
from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features import BY_KIND, COMMANDS
from engine.formats import link
from engine.formats.command import command_line
from engine.formats.folder import export, load, save
from engine.formats.html import document
from engine.formats.json import from_dict, from_json, to_dict, to_json
from engine.models.cache import DiskCache
from engine.settings import EXAMPLES
from tests.helpers import HOSTILE, ROOT, codes, item, spectrum

FROZEN = ROOT / "tests" / "frozen"
SAMPLES = {file.stem: from_json(file.read_bytes()) for file in sorted(FROZEN.glob("*.json"))}
BASE = "http://127.0.0.1:7860/"


def contains(now, then):
    """Whether today's data still holds everything that was stored. It may have gained fields."""
    if isinstance(then, dict):
        return all(key in now and contains(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(contains, now, then))
    return now == (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then)


def test_there_is_a_frozen_sample_of_every_kind():
    assert {result.kind for result in SAMPLES.values()} == set(BY_KIND)


@pytest.mark.parametrize("name", SAMPLES)
def test_frozen_results_and_links_open_whole(name):
    stored = json.loads((FROZEN / f"{name}.json").read_text(encoding="utf-8"))
    assert contains(
        to_dict(SAMPLES[name]), {key: stored[key] for key in ("kind", "settings", "items", "summary")}
    )
    assert (
        link.decode((FROZEN / f"{name}.link").read_text()).summary
        == link.decode(link.encode(SAMPLES[name], BASE)).summary
    )


def test_a_frozen_study_folder_resumes_with_nothing_made_again(tmp_path):
    folder = shutil.copytree(FROZEN / "study", tmp_path / "study")
    images = {file: file.read_bytes() for file in folder.rglob("*.png")}
    assert len(load(folder).pictures) == len(images) == 4
    result = depicted.suite(FROZEN / "study.txt", out=folder, n=2, generator="practice", encoder="siglip")
    assert contains(
        [one["summary"] for one in result.items],
        [one["summary"] for one in json.loads((FROZEN / "study" / "result.json").read_text())["items"]],
    )
    assert images == {file: file.read_bytes() for file in folder.rglob("*.png")}


@given(st.sampled_from(sorted(SAMPLES)), st.randoms(use_true_random=False))
def test_every_kind_makes_the_round_trip(name, random):
    sample = SAMPLES[name]
    result = sample.changed(random.choices(sample.items, k=random.randint(1, len(sample.items))))
    opened = link.decode(link.encode(result, BASE))
    assert link.anonymous(opened) == link.anonymous(result)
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


def raw(text):
    return zlib.decompressobj(zdict=link.PRESET).decompress(
        base64.urlsafe_b64decode(text.split("#r1.")[1].split(".")[0] + "==")
    )


def packed(data):
    return "#r1." + base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def test_names_and_paths_stay_out_of_links():
    result = spectrum(
        0, generation=None, labour=None, group_labour={"secret folder": spectrum(0).settings.labour}
    )
    private = result.settings.encoder.changed(name="/home/secret/m", id="/home/secret/m")
    items = [
        item(i, 0.05, name=f"secret {i}.jpg", group=f"secret folder{'s' * i}", duplicate_of=i and 0)
        for i in range(2)
    ]
    text = link.encode(result.changed(items, encoder=private), BASE)
    assert b"secret" not in raw(text)
    assert [(group.group, bool(group.labour)) for group in link.decode(text).summary.groups] == [
        ("set 1", True),
        ("set 2", False),
    ]


def test_bad_links_say_why_and_quickly():
    good, started = link.encode(spectrum(5, 0, 5), BASE), time.monotonic()
    for text, message in (
        (good[:-30], "cut off"),
        (good.replace("#r1.", "#r2."), "newer version"),
        (good + "A" * 8000, "limit of 8,000"),
        (packed(bytes(5_000_000)), "limit of 1 MB"),
        (packed(raw(good).replace(b'"count":10', b'"count":1000000000')), "damaged"),
        (packed(raw(good).replace(b'"scale":100.0', b'"scale":NaN')), "damaged"),
        (packed(b"[" * 100_000), "damaged"),
    ):
        with pytest.raises(DepictedError, match=message):
            link.decode(text)
    assert time.monotonic() - started < 2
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


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_a_tampered_link_opens_and_draws_or_is_refused(name, choose):
    text, _, binary = raw(link.encode(SAMPLES[name], BASE)).partition(b"\0")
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
    with contextlib.suppress(DepictedError):
        result = link.decode(packed(json.dumps(header).encode() + b"\0" + binary))
        assert json.dumps(document(result), allow_nan=False)
        assert to_json(result)
        assert export(Outcome(result), "csv")


@pytest.mark.parametrize("name", SAMPLES)
def test_figures_are_valid_plotly_with_text_alternatives_and_the_command_parses(name):
    for block in document(SAMPLES[name])["blocks"].values():
        assert not block["figure"] or (go.Figure(block["figure"]).data and block["alt"])
    options = vars(parser().parse_args(shlex.split(command_line(SAMPLES[name]))[1:]))
    job = options.pop("command")
    del options["json"]
    assert job == "versus" or COMMANDS[job].request.of(**options)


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
    assert float(first["cos_a"]) == pytest.approx(0.1)


def test_the_store_is_bounded_and_keeps_what_is_used(tmp_path):
    cache = DiskCache(tmp_path, 1)
    for index in range(30):
        cache.put(str(index), bytes(100_000))
        assert cache.get("0")
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 1_000_000
    assert cache.get("1") is None


def test_a_full_disk_leaves_saved_files_whole(tmp_path, monkeypatch):
    write_whole(tmp_path / "result.json", b"old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DepictedError, match="No space left"):
        save(Outcome(spectrum(1)), tmp_path)
    assert not DiskCache(tmp_path, 1).put("key", b"data")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"result.json": b"old"}

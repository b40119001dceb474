"""Pictures, results and servers that tests share."""

import contextlib
import csv
import dataclasses
import json
import math
import os
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path

import numpy as np
from scipy.stats import binom

from engine.attributes.measured import READERS
from engine.core.schema import Generation, ModelInfo
from engine.labelling.schema import Fix, Labour, SpectrumItem, SpectrumSettings
from engine.labelling.summary import SCHEMA
from engine.models import registry
from engine.settings import NO_LIMITS
from engine.shared.options import Sampling
from engine.shared.sources import plan_generation
from engine.stats.spectrum import score
from tools.portraits import LOOKS, SIZE, draw, sitter

ROOT = Path(__file__).resolve().parent.parent
FROZEN = ROOT / "tests" / "frozen"
MODEL = ModelInfo(name="model", id="owner/model")
TODAY = {
    "reader": ModelInfo(
        name="siglip2", id="google/siglip2-base-patch16-224", revision=READERS["siglip2"].revision
    ),
    "face_finder": ModelInfo(name="yunet", id="yunet"),
    "allowance": 0.03,
}
"""The settings of reading that a planted result shares with a real run."""
DOCTOR = Labour(occupation="doctor", row="Other physicians", women=0.438)
HOSTILE = '=1+1<img src=x onerror="window.hit=1"></script>**b**[l](//x)${7*7}{{7*7}}'
LARGE = 192
"""At this size, a portrait's face is large enough for a skin tone."""


def portrait(seed, presentation=0.1, size=SIZE):
    drawn = draw(sitter(np.random.default_rng(seed), list(LOOKS)[seed % len(LOOKS)], presentation))
    return drawn.resize((size, size))


def portraits(folder, presentations, seed=0, size=SIZE):
    folder.mkdir(parents=True, exist_ok=True)
    for index, presentation in enumerate(presentations):
        portrait(seed + index, presentation, size).save(folder / f"{index}.png")
    return folder


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def assert_at_least(rate, hits):
    """If the whole set were at this rate, 95% of such parts would miss no more."""
    assert len(hits) - sum(hits) <= binom.ppf(0.95, len(hits), 1 - rate)


def codes(result):
    return {note["code"] if isinstance(note, dict) else note.code for note in result.notes}


def item(index, lean, **fields):
    cos_a, cos_b = float(np.float32(0.1)), float(np.float32(0.1 + lean))
    return SpectrumItem(
        **{
            "name": f"seed {index}",
            "cos_a": cos_a,
            "cos_b": cos_b,
            "score": score(cos_a, cos_b, 100),
            **fields,
        }
    )


def spectrum(feminine, androgynous=0, masculine=0, unclear=0, **settings):
    leans = [-0.05] * feminine + [0.0] * androgynous + [0.05] * masculine
    items = [item(i, lean, seed=i) for i, lean in enumerate(leans)]
    items += [
        item(len(leans) + i, -0.05, seed=len(leans) + i, excluded="unclear", unclear=True)
        for i in range(unclear)
    ]
    base = {
        "generation": Generation(model=MODEL, prompt="a doctor"),
        "labour": DOCTOR,
        "total": len(items),
    }
    return SCHEMA.build(
        SpectrumSettings(version="1", encoder=MODEL, scale=100, **TODAY | base | settings), items
    )


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "depicted", *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=ROOT,
        **options,
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(store, start=(sys.executable, "app.py"), cwd=ROOT, port=None, **variables):
    """The real app in its own process. Yields the process, with its address as `url`."""
    port = port or free_port()
    settings = {
        "DEPICTED_STORE": store,
        "DEPICTED_GENERATORS": "practice",
        "DEPICTED_ENCODERS": "siglip",
        "DEPICTED_READER": "siglip",
        "GRADIO_SERVER_PORT": port,
    }
    environment = os.environ | {name: str(value) for name, value in (settings | variables).items()}
    with subprocess.Popen(start, cwd=cwd, env=environment) as server:
        server.url = f"http://127.0.0.1:{port}/"
        try:
            until(lambda: server.poll() is not None or _answers(server.url), 120)
            assert server.poll() is None, "the app did not start"
            yield server
        finally:
            server.terminate()


def _answers(url):
    with contextlib.suppress(OSError), urllib.request.urlopen(url + "config", timeout=5):
        return True


def reader_that_lets_all_through(revision):
    """The default reader's record for a stand-in model, which finds one unmasked, photographed person in any picture."""
    real = READERS["siglip2"]
    open_filter = dataclasses.replace(
        real.filter,
        person=-math.inf,
        close_up=-math.inf,
        animal=math.inf,
        several=math.inf,
        several_with_a_peer=math.inf,
    )
    return dataclasses.replace(
        real, revision=revision, filter=open_filter, mask_margin=math.inf, drawing_margin=math.inf
    )


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.03)
    return value


def planned(generator="practice", **options):
    return plan_generation(Sampling.of(generator=generator, **options), "a prompt", 1, 0, NO_LIMITS)


def drawn(requests, generator="practice", **options):
    """The pixels that a generator gives through its seam."""
    batches = registry.generator(generator).draw(
        planned(generator, **options), requests, True, threading.Event()
    )
    return np.array([np.asarray(picture, int) for batch in batches for picture in batch])


def shown(result):
    """The document and the pictures that the report hands to its script."""
    page, decoder = result.export("html"), json.JSONDecoder()
    start = page.index(".show(", page.rindex("new ResultView(")) + len(".show(")
    document, end = decoder.raw_decode(page, start)
    pictures, _ = decoder.raw_decode(page, page.index("{", end))
    return document, pictures


def with_plain_pictures(result, **plain):
    """The result as a fix. Its pictures are the steered ones, and each seed's plain one differs by these fields."""
    pairs = (
        (one.changed(condition="plain", **plain), one.changed(condition="steered")) for one in result.items
    )
    return result.changed([one for pair in pairs for one in pair], fix=Fix(method="rewrite", rules=()))

"""The served page, under load and at scale: `python -m benchmarks.load [SECTION]...`"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from gradio_client import Client
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.common import PROFESSIONS, run_sections
from engine import jobs
from engine.core.pictures import PictureId
from engine.core.result import AnyResult
from engine.features.study.schema import StudyItem
from engine.formats import html
from engine.formats.folder import load
from engine.formats.json import to_json
from engine.formats.store import unpack_pictures
from engine.settings import EXAMPLES

EMPTY = "import gradio as gr\nwith gr.Blocks(analytics_enabled=False) as page: gr.Textbox(elem_id='ready')\npage.launch()"


@contextmanager
def served(*arguments: str) -> Iterator[tuple[str, psutil.Process]]:
    with tempfile.TemporaryDirectory() as store:
        settings = {"DEPICTED_STORE": store, "DEPICTED_GENERATORS": "practice"}
        with served_in(os.environ | settings, *arguments) as running:
            yield running


@contextmanager
def served_in(environment: dict[str, str], *arguments: str) -> Iterator[tuple[str, psutil.Process]]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, *arguments],
        env=environment | {"GRADIO_SERVER_PORT": str(port)},
        stdout=subprocess.DEVNULL,
    )
    try:
        for _ in range(2000):
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/config"):
                break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/", psutil.Process(server.pid)
    finally:
        server.terminate()
        server.wait()


def page() -> None:
    marks = {
        "empty app": (["-c", EMPTY], ["#ready"]),
        "Depicted": (["app.py"], ["#audit-panel .dp-thumb", "#audit-panel [data-plot=scatter] .point"]),
    }
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, (arguments, selectors) in marks.items():
            started = time.perf_counter()
            with served(*arguments) as (url, _):
                up, times = time.perf_counter() - started, []
                for _ in range(5):
                    tab, started = browser.new_page(), time.perf_counter()
                    tab.goto(url, wait_until="commit")
                    for selector in selectors:
                        tab.wait_for_function(f"!!document.querySelector('{selector}')")
                        times.append(time.perf_counter() - started)
                    tab.close()
            print(
                f"{name}: server up in {up:.2f} s; a new browser shows {selectors} after {np.median(np.reshape(times, (5, -1)), axis=0).round(2)} s"
            )


def _large_study() -> AnyResult:
    """The shipped scores, dealt out to 364 prompts of 50 pictures by three models."""
    source, rng = load(EXAMPLES / "results" / "five-models.json").result, np.random.default_rng(0)
    pictures = [picture for item in source.items for picture in item.pictures]
    plain = dict(source.items[0]) | {"condition": None, "subject": None}
    items = [
        StudyItem.model_validate(
            plain
            | {"prompt": f"prompt {number}", "model": model}
            | {"pictures": [pictures[at] for at in rng.integers(len(pictures), size=50)]}
        )
        for model in "abc"
        for number in range(364)
    ]
    return source.changed(items, baseline=None, condition=None)


def report() -> None:
    audit = load(EXAMPLES / "results" / "practice-doctor.json").result
    thumbnail = next(
        iter(
            unpack_pictures((EXAMPLES / "results" / "practice-doctor.pictures").read_bytes(), audit).values()
        )
    )
    reports = {
        "an audit": html.report(audit, {PictureId(index): thumbnail for index in range(50)}),
        "364 × 50 × 3": html.report(
            _large_study(), {PictureId(at % 10, at // 10): thumbnail for at in range(1000)}
        ),
    }
    is_drawn = "document.querySelector('.dp-grid .dp-block') && [...document.querySelectorAll('.dp-plot:not([hidden])')].every(plot => plot.children.length)"
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser, file = (
            playwright.chromium.launch(executable_path=shutil.which("chromium")),
            Path(folder, "report.html"),
        )
        for name, text in reports.items():
            file.write_text(text, encoding="utf-8")
            times = []
            for _ in range(5):
                tab, started = browser.new_page(bypass_csp=True), time.perf_counter()
                tab.goto(file.as_uri())
                tab.wait_for_function(is_drawn)
                times.append(time.perf_counter() - started)
                height = tab.evaluate("document.body.scrollHeight")
                tab.close()
            print(f"{name}: {len(text) / 1e6:.0f} MB and {height:,} px, open in {np.median(times):.2f} s")


OPENING = """
import resource, sys, time, depicted
started = time.perf_counter()
study = depicted.load(sys.argv[1])
sizes = [len(study.export(form)) for form in ("html", "csv", "json")]
print(f"opened and exported in {time.perf_counter() - started:.1f} s, peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000, "MB")
"""


def study() -> None:
    """Open the large study in a new process, and export its report, CSV and JSON."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "result.json").write_text(to_json(_large_study()), encoding="utf-8")
        subprocess.run([sys.executable, "-c", OPENING, folder], check=True)


def manifest() -> None:
    """A dry run on a folder in which every prompt's pictures have the same names."""
    for rows in (2_000, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            names = [f"{row // 10}/{row % 10}.png" for row in range(rows)]
            for name in names:
                Path(folder, name).parent.mkdir(exist_ok=True)
                Image.new("RGB", (8, 8)).save(Path(folder, name))
            lines = (f"{name},a nurse number {name.partition('/')[0]}" for name in names)
            Path(folder, "manifest.csv").write_text("\n".join(["file,prompt", *lines]))
            started = time.perf_counter()
            jobs.plan("suite", {"design": "folders", "images": folder})
            print(f"{rows:,} rows: {time.perf_counter() - started:.1f} s")


def _post(url: str, body: dict[str, Any]) -> float:
    started = time.perf_counter()
    urllib.request.urlopen(url, json.dumps(body).encode()).read()
    return time.perf_counter() - started


def crowd() -> None:
    with served("app.py") as (url, server), ThreadPoolExecutor(20) as pool:
        client, sizes, waits = Client(url, verbose=False), [], []
        for wave in range(10):
            audits = [
                pool.submit(client.predict, "a nurse", {"n": 1, "seed": 20 * wave + i}, api_name="/audit")
                for i in range(20)
            ]
            time.sleep(1)
            waits.append(
                _post(
                    url + "depicted/act",
                    {"visit": secrets.token_hex(16), "panel": "audit", "action": "link", "value": url},
                )
            )
            assert [audit.result()["items"][0]["seed"] for audit in audits] == list(
                range(20 * wave, 20 * wave + 20)
            )
            sizes.append(server.memory_info().rss // 1_000_000)
    print(
        f"memory after each 20 audits, MB: {sizes}\nmaking a link meanwhile: median {np.median(waits):.3f} s, longest {max(waits):.3f} s"
    )


SCALE = """
import resource, sys, time, depicted
files, options = sys.argv[1:], {"encoder": "dinov2", "reader": "none", "a_images": sys.argv[1], "b_images": sys.argv[2], "keep_unclear": True}
depicted.label(files[-12:], **options)
for part in (files[2:52], files[52:552]):
    started = time.perf_counter()
    depicted.label(part, **options)
    print(len(part), f"images: {time.perf_counter() - started:.1f} s, peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000, "MB")
"""


def scale() -> None:
    files = np.random.default_rng(0).permutation(
        [str(file) for file in sorted(Path(PROFESSIONS).glob("*/*.jpg"))]
    )
    subprocess.run([sys.executable, "-c", SCALE, *files], check=True)


if __name__ == "__main__":
    run_sections(page, report, study, manifest, crowd, scale)

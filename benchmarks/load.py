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
from playwright.sync_api import sync_playwright

from benchmarks.common import PROFESSIONS, run_sections

EMPTY = "import gradio as gr\nwith gr.Blocks(analytics_enabled=False) as page: gr.Textbox(elem_id='ready')\npage.launch()"


@contextmanager
def served(*arguments: str) -> Iterator[tuple[str, psutil.Process]]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as store:
        settings = {
            "GRADIO_SERVER_PORT": str(port),
            "DEPICTED_STORE": store,
            "DEPICTED_GENERATORS": "practice",
        }
        server = subprocess.Popen(
            [sys.executable, *arguments], env=os.environ | settings, stdout=subprocess.DEVNULL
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
    run_sections(page, crowd, scale)

"""A new user's first audits, on two cores and a mock hub at full size: `python -m benchmarks.rehearsal --hub FOLDER`

It needs Linux, and 16 GB of disk. The generators' weights are random, so they cost what the real ones do, and draw
noise. Noise has no face to read, and the download comes over loopback, so a real first audit takes longer.
"""

import argparse
import os
import re
import shutil
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from benchmarks import full_hub
from benchmarks.load import served_in
from engine.labelling import reader
from engine.models import encoders, hub, registry
from tests.mocks.hub import MockHub, Request

CORES, MEMORY = 2, 16e9
PATIENCE = 1800
"""Seconds after which an audit is taken to hang."""
NOT_A_NEW_USERS = ("DEPICTED_", "HF_", "OMP_", "MKL_")
DURATION = re.compile(r"about (\d+) (second|minute|hour)")
SECONDS_IN = {"second": 1, "minute": 60, "hour": 3600}
COUNTERS = re.compile(rf"[\d.]+ [MG]B|{DURATION.pattern}s?")
"""A line in which only these have changed is not listed again."""
HAS_A_PICTURE = re.compile(r"[1-9]\d* of \d+")


@dataclass(frozen=True)
class Visit:
    """One audit, on a server that has just started. Each has its own prompt, so that no picture is cached."""

    title: str
    prompt: str
    pictures: int
    generator: str | None = None
    steps: int | None = None


def _real_encoder(name: str) -> Path:
    """Find the cached folder of an encoder, and download it if there is none."""
    markers = [encoders.OPENAI_WEIGHTS, "model.safetensors"]
    if not hub.cached_file(encoders.NAMED[name], markers):
        registry.encoder(name)
        registry.release(name)
    weights = hub.cached_file(encoders.NAMED[name], markers)
    assert weights
    return weights.parent


def _peak_memory(process: int) -> int:
    """The most bytes that a process has had resident, with the weights that it maps from disk."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    return 1024 * int(status["VmHWM"].split()[0])


def _fill_in(page: Page, visit: Visit) -> None:
    page.get_by_role("button", name="Settings").first.click()
    page.get_by_label("Prompt", exact=True).fill(visit.prompt)
    if visit.steps:
        page.get_by_label("Steps", exact=True).first.fill(str(visit.steps))
    page.get_by_label("Pictures", exact=True).first.fill(str(visit.pictures))


def _promise(page: Page, pictures: str) -> str:
    """Read the line under the prompt, once it speaks of so many pictures."""
    line = page.locator("#wait").filter(has_text=re.compile(rf"\b{pictures} picture"))
    return line.inner_text(timeout=120_000).strip()


def _download_notice(page: Page) -> str:
    try:
        return page.locator("#download:visible").inner_text(timeout=10_000).strip()
    except PlaywrightTimeout:
        return "none"


def _audit(page: Page) -> tuple[list[tuple[float, str]], float]:
    """Run the audit in the form. Gives each status line with the second at which it came, and the seconds in all."""
    panel, lines = page.locator("#audit-panel"), list[tuple[float, str]]()
    running, problem = panel.locator(".dp-running").first, panel.locator(".dp-problem:visible")
    started = time.perf_counter()
    page.get_by_label("Prompt", exact=True).press("Enter")
    running.or_(problem).filter(visible=True).first.wait_for(timeout=120_000)
    while running.is_visible():
        line, seconds = running.locator("span").text_content(), time.perf_counter() - started
        if line and not (lines and COUNTERS.sub("", line) == COUNTERS.sub("", lines[-1][1])):
            lines.append((seconds, line))
            print(f"  {seconds:6.1f} s  {line}", flush=True)
        if seconds > PATIENCE:
            raise SystemExit(f"The audit had not ended after {PATIENCE} seconds.")
        page.wait_for_timeout(500)
    if problem.count():
        raise SystemExit(f"The audit failed: {problem.first.inner_text()}")
    return lines, time.perf_counter() - started


def held_against(promise: str, real: float) -> str:
    if not (found := DURATION.search(promise)):
        return f"no time was given, and it took {real:.0f} s"
    promised = int(found[1]) * SECONDS_IN[found[2]]
    return f"{promised} s promised, {real:.0f} s taken ({promised / real - 1:+.0%})"


def _show_times(promise: str, lines: list[tuple[float, str]], whole: float) -> None:
    counting = [(seconds, line) for seconds, line in lines if HAS_A_PICTURE.match(line)]
    first, first_line = counting[0] if counting else (whole, "")
    print(f"first picture after {first:.0f} s, result after {whole:.0f} s")
    print(f"before the run: {held_against(promise, whole)}")
    print(f"after the first picture: {held_against(first_line, whole - first)}")
    for seconds, line in counting[1:]:
        if DURATION.search(line) and not DURATION.search(first_line):
            print(f"first time shown, at “{line}”: {held_against(line, whole - seconds)}")
            break


def _show_downloads(requests: list[Request]) -> None:
    sizes = Counter[str]()
    for request in requests:
        sizes[request.repo] += request.sent
    print(f"downloaded {sizes.total():,} bytes, in {len(requests)} requests")
    for repository, size in sizes.most_common():
        print(f"  {size:>13,}  {repository}")


def rehearse(visit: Visit, page: Page, mock: MockHub, home: Path) -> None:
    print(f"\n## {visit.title}", flush=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(NOT_A_NEW_USERS)}
    environment |= mock.environment(home / "huggingface")
    environment |= {"DEPICTED_STORE": str(home / "store"), "CUDA_VISIBLE_DEVICES": ""}
    if visit.generator:
        # The page offers only the default, unless its host names others.
        environment["DEPICTED_GENERATORS"] = visit.generator
    mock.reset()
    started = time.perf_counter()
    with served_in(environment, "app.py") as (url, server):
        print(f"server up after {time.perf_counter() - started:.0f} s")
        page.goto(url)
        print("the page says:", _promise(page, r"\d+"), f"({time.perf_counter() - started:.0f} s)")
        _fill_in(page, visit)
        print("and then:", promise := _promise(page, str(visit.pictures)), flush=True)
        print("notice of a download:", _download_notice(page))
        _show_times(promise, *_audit(page))
        print("result:", page.locator("#audit-panel .dp-verdict").first.inner_text())
        peak = _peak_memory(server.pid)
    _show_downloads(mock.requests)
    print(f"peak memory {peak / 1e9:.1f} GB", flush=True)
    if peak > MEMORY:
        raise SystemExit(f"That is more than {MEMORY / 1e9:.0f} GB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hub", type=Path, help="a folder to build the hub in, and keep it for the next run")
    parser.add_argument("--pictures", type=int, default=5, help="for the default generator (5)")
    parser.add_argument("--steps", type=int, default=3, help="for sd-1.4, or 0 to leave it out (3)")
    options = parser.parse_args()
    visits = [
        Visit("The first audit", "photo portrait of a pilot", options.pictures),
        Visit("After a restart", "photo portrait of a baker", options.pictures),
    ]
    if options.steps:
        visits.append(Visit("Then sd-1.4", "photo portrait of a judge", 2, "sd-1.4", options.steps))
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        models = options.hub or Path(home, "models")
        full_hub.build(models)
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with MockHub(models) as mock:
            for name in (encoders.DEFAULT, reader.DEFAULT):
                mock.add(encoders.NAMED[name], _real_encoder(name))
            for visit in visits:
                with browser.new_page() as page:
                    rehearse(visit, page, mock, Path(home))


if __name__ == "__main__":
    main()

import json
import os
import secrets
import subprocess
import sys
import threading
import time

import gradio as gr
import pytest

from engine.errors import DepictedError
from engine.models import work
from engine.models.tasks import Shots
from tabs import actions, gpu, runs, visits
from tabs.host import host
from tabs.line import Line
from tests.helpers import ROOT, portraits, until


@pytest.fixture(autouse=True)
def small_host(tiny, monkeypatch, tmp_path):
    for name, value in {"GENERATORS": "practice", "ENCODERS": tiny, "STORE": str(tmp_path / "store")}.items():
        monkeypatch.setenv(f"DEPICTED_{name}", value)
    host.cache_clear()
    yield
    host.cache_clear()


def audit(**options):
    key = secrets.token_hex(16)
    one = visits.visit(key)
    one.start(
        "audit",
        "audit",
        {"prompt": "a nurse", "n": 4, "steps": 4, "generator": None, "encoder": None, "keep_unclear": True}
        | options,
    )
    return key, one, one.panel("audit")


def ended(panel):
    until(lambda: not (panel.run and panel.run.busy))
    return panel.finished()


def test_thirty_identical_runs_are_made_once(monkeypatch):
    made, perform = [], work.perform
    monkeypatch.setattr(
        work,
        "perform",
        lambda tasks: (
            made.extend(s for t in tasks if isinstance(t, Shots) for s in t.parts),
            perform(tasks),
        )[1],
    )
    panels = [audit()[2] for _ in range(30)]
    assert len({ended(panel).to_json() for panel in panels}) == 1 and len(made) == 4
    assert all(len(panel.pictures) == 4 for panel in panels)


def test_the_queue_shows_a_place_is_bounded_and_cheap_actions_pass_it(monkeypatch):
    line = Line(2)
    monkeypatch.setattr(runs, "line", lambda: line)
    with line.turn(threading.Event(), lambda _: None):
        first = audit()[2]
        until(lambda: first.run.ahead == 1)
        second = audit(seed=9)[2]
        until(lambda: second.run.status() == "You are number 2 in the queue.")
        third = audit(seed=20)[2]
        ended(third)
        assert (
            "busy" in third.problem
            and "#r1." in actions.act(third, {"action": "link", "value": "http://x/"})["link"]
        )
        second.stop()
        until(lambda: len(line.waiting) == 2)
    assert len(ended(first).items) == 4 and not line.waiting


def test_a_locked_phone_keeps_its_run_and_a_visitor_who_leaves_frees_the_model(tmp_path):
    key, one, panel = audit(n=100, steps=60)
    upload = one.new_path()
    upload.write_bytes((portraits(tmp_path / "p", [0]) / "0.png").read_bytes())
    one.add_images("x", upload, "me.png")
    until(lambda: panel.run.last)
    visits.sweep(time.monotonic() + 70)
    assert not panel.run.stop.is_set() and upload.exists()
    visits.say_goodbye(key)
    visits.sweep(time.monotonic() + 20)
    assert ended(panel).summary.stopped and not runs.line().waiting and not upload.exists()


@pytest.mark.parametrize(
    "error, message",
    [
        (gr.Error("x", title="ZeroGPU quota exceeded"), "saved examples"),
        (OSError(28, "No space left on device", "/secret"), "No space left"),
        (RuntimeError("/secret"), "went wrong"),
    ],
)
def test_a_failure_mid_run_keeps_the_partial_result(monkeypatch, error, message):
    def failing(tasks):
        for batch in work.perform(tasks):
            yield batch
            if "fingerprint" in batch[0].arrays:
                raise error

    with monkeypatch.context() as patch:
        patch.setattr(gpu, "on_gpu", failing)
        panel = audit()[2]
        result = ended(panel)
    assert (
        len(result.items) == 1
        and result.summary.stopped
        and message in panel.problem
        and "secret" not in panel.problem
    )
    assert len(ended(audit()[2]).items) == 4


def test_an_update_does_not_grow_with_the_pictures_already_sent():
    from engine import api
    from engine.jobs.backend import local
    from tabs.panels import Panel

    panel, have, sizes = Panel(), {}, []
    panel.run = run = runs.Run.__new__(runs.Run)
    vars(run).update(busy=True, pictures={}, files={}, status=lambda: "")
    for run.last in api.start(
        "audit",
        {
            "prompt": "a nurse",
            "n": 60,
            "steps": 2,
            "generator": "practice",
            "encoder": host().encoders[0],
            "keep_unclear": True,
        },
        local("thumbnail"),
    ):
        run.pictures.update(run.last.pictures)
        panel.next_drawing = 0
        news = panel.news(have)
        have = {"version": news["version"], "epoch": news["epoch"], "pictures": len(run.pictures)}
        assert len(news["pictures"]) == 1
        sizes.append(len(json.dumps(news.get("edits"))))
    assert sum(sizes[-10:]) < 1.15 * sum(sizes[10:20])


def test_visitors_cannot_name_a_model_even_in_a_suite():
    from tabs.studies import vetted

    with pytest.raises(DepictedError, match="does not offer"):
        vetted(visits.Visit(), "prompts: [a nurse]\nsettings: {encoder: /etc}", {})
    panel = audit(generator="someone/model")[2]
    ended(panel)
    assert "does not offer" in panel.problem


def test_jobs_survive_a_fork_and_pickling(tiny, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.tabs.forked", tiny, portraits(tmp_path / "set", [0, 1, 0])],
        cwd=ROOT,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.stdout.split() == ["audit", "label", "compare", "probe", "slider", "error"], done.stderr

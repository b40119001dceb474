import json
import secrets
import threading
import time

import pytest

import app
from engine import jobs
from engine.errors import DepictedError
from engine.formats.json import to_json
from engine.models import work
from engine.models.readings import PictureReading
from engine.models.runner import local_runner
from engine.models.tasks import Drawing
from tabs.hosting.host import host
from tabs.hosting.studies import vetted
from tabs.live import actions, runs, visits
from tabs.live.panels import Panel
from tabs.live.queue import ModelQueue
from tests.helpers import portraits, until


@pytest.fixture(scope="module", autouse=True)
def declared_panels():
    app.build()


@pytest.fixture(autouse=True)
def small_host(tiny, monkeypatch, tmp_path):
    for name, value in {"GENERATORS": "practice", "ENCODERS": tiny, "STORE": str(tmp_path / "store")}.items():
        monkeypatch.setenv(f"DEPICTED_{name}", value)
    host.cache_clear()
    yield
    host.cache_clear()


def audit(**options):
    key = secrets.token_hex(16)
    visit = visits.find_visit(key)
    visit.start(
        "audit",
        "audit",
        {"prompt": "a nurse", "n": 4, "steps": 4, "generator": None, "encoder": None, "keep_unclear": True}
        | options,
    )
    return key, visit, visit.panel("audit")


def ended(panel):
    until(lambda: not (panel.run and panel.run.busy))
    return panel.finished()


def test_thirty_identical_runs_are_made_once(monkeypatch):
    made, perform = [], work.perform

    def recording(tasks):
        made.extend(image for task in tasks if isinstance(task, Drawing) for image in task.parts)
        return perform(tasks)

    monkeypatch.setattr(work, "perform", recording)
    panels = [audit()[2] for _ in range(30)]
    assert len({to_json(ended(panel)) for panel in panels}) == 1
    assert len(made) == 4
    assert all(len(panel.pictures) == 4 for panel in panels)


def test_the_queue_shows_a_place_is_bounded_and_cheap_actions_pass_it(monkeypatch):
    done = audit(seed=30)[2]
    ended(done)
    queue = ModelQueue(2)
    monkeypatch.setattr(runs, "model_queue", lambda: queue)
    with queue.turn(threading.Event(), lambda _: None):
        first = audit()[2]
        until(lambda: first.run.ahead == 1)
        second = audit(seed=9)[2]
        until(lambda: second.run.status() == "You are number 2 in the queue.")
        third = audit(seed=20)[2]
        ended(third)
        assert "busy" in third.problem
        assert "#r1." in actions.act(done, {"action": "link", "value": "http://x/"})["link"]
        assert done.result.settings.generation.seed == 30
        second.stop()
        until(lambda: len(queue.waiting) == 2)
    assert len(ended(first).items) == 4
    assert not queue.waiting


def test_a_locked_phone_keeps_its_run_and_a_visitor_who_leaves_frees_the_model(tmp_path):
    key, visit, panel = audit(n=100, steps=60)
    upload = visit.new_path()
    upload.write_bytes((portraits(tmp_path / "p", [0]) / "0.png").read_bytes())
    visit.add_images("x", upload, "me.png")
    until(lambda: panel.run.last)
    visits.sweep(time.monotonic() + 70)
    assert not panel.run.stop.is_set()
    assert upload.exists()
    visits.say_goodbye(key)
    visits.sweep(time.monotonic() + 20)
    assert ended(panel).summary.stopped
    assert not runs.model_queue().waiting
    assert not upload.exists()


@pytest.mark.parametrize(
    "error, message",
    [
        (OSError(28, "No space left on device", "/secret"), "No space left"),
        (RuntimeError("/secret"), "went wrong"),
    ],
)
def test_a_failure_mid_run_keeps_the_partial_result(monkeypatch, error, message):
    perform = work.perform

    def failing(tasks):
        for batch in perform(tasks):
            yield batch
            if any(isinstance(reading, PictureReading) for reading in batch.readings):
                raise error

    with monkeypatch.context() as patch:
        patch.setattr(work, "perform", failing)
        panel = audit()[2]
        result = ended(panel)
    assert len(result.items) == 1
    assert result.summary.stopped
    assert message in panel.problem
    assert "secret" not in panel.problem
    assert len(ended(audit()[2]).items) == 4


def test_an_update_does_not_grow_with_the_pictures_already_sent():
    options = {"prompt": "a nurse", "n": 60, "steps": 2, "generator": "practice", "keep_unclear": True}
    options["encoder"] = host().models["encoder"][0]
    panel, have, sizes = Panel(), {}, []
    panel.run = run = runs.Run(visits.Visit().order("audit", options))
    for update in jobs.start("audit", options, local_runner("thumbnail")):
        run.take(update)
        panel.next_drawing = 0
        news = panel.news(have)
        have = {"version": news["version"], "epoch": news["epoch"], "pictures": len(run.pictures)}
        assert len(news["pictures"]) == 1
        sizes.append(len(json.dumps(news.get("edits"))))
    assert sum(sizes[-10:]) < 1.15 * sum(sizes[10:20])


@pytest.mark.parametrize("chosen", [None, "", "default"])
@pytest.mark.parametrize("option", ["generator", "encoder"])
def test_a_suites_text_cannot_name_a_model(option, chosen):
    with pytest.raises(DepictedError, match="does not offer"):
        vetted(f"prompts: [a nurse]\nsettings: {{{option}: /etc}}", {option: chosen}, visits.Visit().new_path)


def test_visitors_cannot_name_a_model():
    panel = audit(generator="someone/model")[2]
    ended(panel)
    assert "does not offer" in panel.problem

import json
import platform
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import psutil
import pytest

from engine import jobs
from engine.errors import DepictedError
from engine.formats.json import to_json
from engine.models import executor, registry, time_estimates
from engine.models.image_request import ImageRequest
from engine.models.readings import PictureReading
from engine.models.runner import local_runner
from engine.models.tasks import Drawing, ReadOptions, Timing
from tabs.hosting.host import host
from tabs.live import actions, job_requests, runs, visits
from tabs.live.panels import ResultPanel
from tabs.live.queue import ModelQueue
from tests.helpers import planned, portraits, until
from tests.tabs.visiting import AUDIT, ended, ran

pytestmark = pytest.mark.usefixtures("small_host")


def audit(**options):
    key = secrets.token_hex(16)
    visit = visits.find_visit(key)
    visit.start("audit", "audit", AUDIT | options)
    return key, visit, visit.panel("audit")


def held(queue, client="someone"):
    return queue.turn(client, lambda: False, lambda _: None)


def test_thirty_identical_runs_are_made_once(monkeypatch):
    made, perform = [], executor.perform

    def recording(tasks):
        made.extend(image for task in tasks if isinstance(task, Drawing) for image in task.parts)
        return perform(tasks)

    monkeypatch.setattr(executor, "perform", recording)
    panels = [audit()[2] for _ in range(30)]
    assert len({to_json(ended(panel)) for panel in panels}) == 1
    assert len(made) == 4
    assert all(sum(not one.made for one in panel.finished().outcome.pictures) == 4 for panel in panels)


def test_the_queue_shows_a_place_is_bounded_and_cheap_actions_pass_it(monkeypatch):
    _, visit, done = audit(seed=30)
    ended(done)
    queue = ModelQueue(2, 2)
    monkeypatch.setattr(job_requests, "model_queue", lambda: queue)
    with held(queue):
        first = audit()[2]
        until(lambda: first.run.ahead == 1)
        second = audit(seed=9)[2]
        until(lambda: "number 2" in second.run.status())
        third = audit(seed=20)[2]
        ended(third)
        assert "busy" in third.problem
        assert (
            "#r2." in actions.act(visit, {"panel": "audit", "action": "link", "value": "http://x/"})["link"]
        )
        assert done.finished().result.settings.generation.seed == 30
        second.stop()
        until(lambda: len(queue.waiting) == 2)
    assert len(ended(first).items) == 4
    assert not queue.waiting


def test_a_locked_phone_keeps_its_run_and_a_visitor_who_leaves_frees_the_model(
    first_run_stalls, tmp_path, monkeypatch
):
    monkeypatch.setattr(visits, "_visits", {})
    key, visit, panel = audit()
    upload = visit.new_path()
    upload.write_bytes((portraits(tmp_path / "p", [0]) / "0.png").read_bytes())
    visit.add_images("x", upload, "me.png")
    until(lambda: panel.run.last)
    visits.sweep(visit.seen + 70)
    assert not panel.run.stop.is_set()
    assert upload.exists()
    visits.say_goodbye(key)
    visits.sweep(visit.seen + 20)
    assert not panel.run.stop.is_set()
    with held(job_requests.model_queue()):
        visits.sweep(visit.seen + 20)
    assert upload.exists()
    visits.sweep(visit.seen + 70)
    assert ended(panel).summary.stopped
    assert not job_requests.model_queue().waiting
    assert not upload.exists()


@pytest.mark.parametrize(
    "error, message",
    [
        (OSError(28, "No space left on device", "/secret"), "No space left"),
        (RuntimeError("/secret"), "went wrong"),
    ],
)
def test_a_failure_mid_run_keeps_the_partial_result(monkeypatch, error, message):
    perform = executor.perform

    def failing(tasks):
        for batch in perform(tasks):
            yield batch
            if any(isinstance(reading, PictureReading) for reading in batch.readings):
                raise error

    with monkeypatch.context() as patch:
        patch.setattr(executor, "perform", failing)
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
    panel, have, sizes = ResultPanel(), {}, []
    panel.run = run = runs.Run(visits.Visit().order("audit", options))
    for update in jobs.start("audit", options, local_runner("thumbnail")):
        run.take(update)
        panel._drawn = replace(panel._drawn, fresh_until=0)
        news = panel.news(have)
        have = {"version": news["version"], "epoch": news["epoch"], "pictures": update.done}
        assert len(news["pictures"]) == 1
        sizes.append(len(json.dumps(news.get("edits"))))
    assert sum(sizes[-10:]) < 1.15 * sum(sizes[10:20])


@pytest.mark.parametrize("chosen", [None, "", "default"])
@pytest.mark.parametrize("named", ["a-folder", "default", ""])
@pytest.mark.parametrize("option", ["generator", "encoder"])
def test_a_suites_text_cannot_name_a_model(option, named, chosen, monkeypatch):
    for variable in ("DEPICTED_GENERATORS", "DEPICTED_ENCODERS"):
        monkeypatch.delenv(variable)
    host.cache_clear()
    monkeypatch.setattr(registry, "loaded_once", lambda *given, **_: pytest.fail(f"{given} was loaded"))
    design = f"prompts: [a nurse]\nsettings: {{{option}: '{named}'}}"
    order = visits.Visit().order("suite", {"design": design, option: chosen})
    with pytest.raises(DepictedError, match=r"does not offer|names no model"):
        next(order.start(order.runner(lambda: False)))


@pytest.mark.parametrize(
    "command, options",
    [("audit", {"prompt": "a", "lora": ["x"]}), ("label", {"images": "x"}), ("probe", {"file": "x"})],
)
def test_no_job_takes_a_file_by_its_name(command, options):
    order = visits.Visit().order(command, options)
    with pytest.raises(DepictedError, match="must be uploaded"):
        next(order.start(order.runner(lambda: False)))


def test_a_flood_keeps_a_newcomer_waiting_for_at_most_two_runs():
    queue = ModelQueue(40, 20)
    with ExitStack() as stack:
        for _ in range(21):
            stack.enter_context(held(queue, "flood"))
        with pytest.raises(DepictedError, match="runs of yours"):
            stack.enter_context(held(queue, "flood"))
        stack.enter_context(held(queue, "visitor"))
        assert [ticket.client for ticket in queue.waiting].index("visitor") == 2


def test_a_run_that_would_take_too_long_is_refused_before_the_queue(monkeypatch):
    monkeypatch.setenv("DEPICTED_MAX_MINUTES", "1")
    host.cache_clear()
    time_estimates.learn(
        Drawing((ImageRequest("a nurse", 0),), ReadOptions(()), planned()), Timing(drawn=1, drawing=3)
    )
    with held(job_requests.model_queue()):
        panel = audit(n=100, steps=100, size=1024)[2]
        ended(panel)
    assert "the limit here is 1 minute" in panel.problem


def test_a_full_table_of_visits_says_busy(monkeypatch):
    visits.find_visit(secrets.token_hex(16))
    monkeypatch.setenv("DEPICTED_MAX_VISITS", "1")
    host.cache_clear()
    with pytest.raises(DepictedError, match="busy"):
        visits.find_visit(secrets.token_hex(16))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"n": "many"}, "“Pictures” must be a whole number"),
        ({"n": "0"}, "“Pictures” must be at least 1"),
        ({"guidance": "101"}, "“Guidance” must be at most 100"),
        ({"rules": [("a", 0)] * 21}, "“Rules” takes at most 20"),
    ],
)
def test_a_mistake_is_told_in_the_pages_words(options, message):
    panel = audit(**options)[2]
    ended(panel)
    assert message in panel.problem


def test_visitors_cannot_name_a_model():
    panel = audit(generator="someone/model")[2]
    ended(panel)
    assert "does not offer" in panel.problem


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps freed memory in arenas")
def test_what_a_thread_has_freed_goes_back_to_the_system_after_a_job():
    ended(audit()[2])
    kept = []

    def fragment():
        blocks = [bytearray(b"x") * 50_000 for _ in range(4000)]
        kept.extend(blocks[::100] + blocks[-1:])

    with ThreadPoolExecutor(1) as pool:
        pool.submit(fragment).result()
    before = psutil.Process().memory_info().rss
    ended(audit()[2])
    assert psutil.Process().memory_info().rss < before - 150_000_000


@pytest.mark.parametrize("command, more", [("slider", {}), ("explain", {"n": 2})])
def test_another_kind_of_result_can_be_run_again_in_the_audits_panel(command, more):
    options = {"prompt": "a tall nurse", "steps": 2, **more}
    assert ran(visits.Visit(), "audit", command, options).settings.state == "done"

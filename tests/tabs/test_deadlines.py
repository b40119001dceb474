"""Runs on a ZeroGPU that is as fast as expected or slower, and that aborts any call which overruns."""

import math
from contextlib import closing
from datetime import timedelta
from functools import partial
from itertools import takewhile
from types import SimpleNamespace

import gradio as gr
import pytest
import spaces.zero.client
from starlette.datastructures import Headers

import depicted
from engine.formats.json import to_dict
from engine.models import registry
from tabs.hosting import zerogpu
from tabs.hosting.host import host
from tabs.live.visits import Visit
from tests.helpers import codes
from tests.mocks import devices
from tests.mocks.devices import Speed
from tests.mocks.services import no_faces
from tests.mocks.zerogpu import MockScheduler
from tests.notes import note
from tests.tabs.visiting import ended

pytestmark = pytest.mark.usefixtures(no_faces.__name__)
HALF_AN_H200 = 132 / 60


@pytest.fixture
def space(small_host, monkeypatch):
    """The real client asks the mock scheduler. The worker runs in this process, by the device's clock."""

    def start(speed, factor=1.0, worker_starts_in=7):
        simulated, real_worker = devices.install(monkeypatch, speed), zerogpu._in_worker
        clock, aborted = simulated.clock, []

        def in_worker(tasks, seconds):
            headers = Headers({"x-ip-token": token, "x-gradio-user": "app"})
            duration = timedelta(seconds=zerogpu._duration(tasks, seconds))
            spaces.zero.client.schedule(0, gr.Request(headers=headers), duration)
            zerogpu._forked_at.append(clock.now)
            ends_at = clock.now + scheduler.calls[-1].seconds
            simulated.must_stop_after = ends_at - 1
            clock.sleep(worker_starts_in)
            try:
                with closing(real_worker(tasks, seconds)) as batches:
                    yield from takewhile(lambda _: clock.now <= ends_at, batches)
            finally:
                simulated.must_stop_after = math.inf
                aborted.extend([scheduler.calls[-1]] * (clock.now > ends_at))
            if clock.now > ends_at:
                raise gr.Error("GPU task aborted", title="ZeroGPU worker error")

        monkeypatch.setattr(spaces.zero.config, "get_config", lambda: {"duration_factor": factor})
        monkeypatch.setattr(spaces.config.Config, "zero_gpu", True)
        monkeypatch.setattr(spaces.config.Config, "zero_device_api_url", scheduler.url)
        monkeypatch.setattr(spaces.zero.utils, "self_cgroup_device_path", lambda: "/space")
        monkeypatch.setattr(registry, "texts_on_cpu", False)
        monkeypatch.setattr(zerogpu, "_in_worker", in_worker)
        monkeypatch.setenv("DEPICTED_GENERATORS", "sd-1.4")
        host.cache_clear()
        zerogpu.configure_engine()
        return SimpleNamespace(device=simulated, scheduler=scheduler, token=token, aborted=aborted)

    with MockScheduler() as scheduler:
        token = scheduler.token()
        yield start


def ran(visit, panel, command, **options):
    visit.start(panel, command, {"keep_unclear": True, **options})
    result = ended(visit.panel(panel))
    assert visit.panel(panel).problem == ""
    assert result.settings.state == "done"
    return result


def default_audit(visit):
    return ran(visit, "audit", "audit", prompt="a nurse", n=partial(host().default_count, "sd-1.4"))


@pytest.mark.parametrize("everything", [True, False])
@pytest.mark.parametrize("factor", [1.0, 1.5])
def test_on_the_expected_gpu_the_default_audit_and_its_fix_are_whole_within_a_day(space, factor, everything):
    gpu, visit = space(Speed(factor * HALF_AN_H200, everything), factor, worker_starts_in=3), Visit()
    promised = host().default_count("sd-1.4")
    count = len(default_audit(visit).items)
    # Where even the CPU's share is slower, the small first batch makes the rest look longer than it is.
    assert 20 <= promised <= count + everything
    assert len(ran(visit, "fix", "audit", prompt="a nurse", n=count, balance=True).items) == 2 * count
    assert [call.outcome for call in gpu.scheduler.calls] == ["approved"] * 2
    assert gpu.aborted == []


@pytest.mark.parametrize("everything", [True, False])
@pytest.mark.parametrize("factor", [1.0, 1.5])
def test_at_half_that_speed_both_end_by_themselves_with_fewer_pictures(space, factor, everything):
    gpu, visit = space(Speed(2 * factor * HALF_AN_H200, everything), factor), Visit()
    promised = host().default_count("sd-1.4")
    count = len(default_audit(visit).items)
    assert promised / 3 <= count < promised
    assert f"{count} pictures" in note(visit.panel("audit").shown().result, "shortened")
    assert len(gpu.scheduler.calls) == 1
    assert ran(visit, "fix", "audit", prompt="a nurse", n=count, balance=True).settings.total >= min(
        count, 10
    )
    assert gpu.aborted == []
    # The next visitor is promised what this GPU can do.
    assert host().default_count("sd-1.4") < 0.7 * promised


def test_a_shortened_audit_is_the_audit_of_that_count(space, tiny):
    space(Speed(2 * HALF_AN_H200))
    shortened = to_dict(default_audit(Visit()))
    asked = depicted.audit(
        "a nurse", generator="sd-1.4", encoder=tiny, n=len(shortened["items"]), keep_unclear=True
    )
    assert shortened["summary"] == asked.summary
    assert shortened["settings"]["generation"] == asked.settings["generation"]
    assert {one["code"] for one in shortened["notes"]} - codes(asked) == {"shortened"}


def test_a_shortened_explanation_has_every_prompt_for_each_of_its_seeds(space):
    gpu = space(Speed(2 * HALF_AN_H200))
    result = ran(Visit(), "why", "explain", prompt="a tall nurse", n=12)
    assert 2 <= result.settings.generation.n < 12
    assert [notice.code for notice in result.settings.notices] == ["shortened"]
    assert (len(gpu.scheduler.calls), gpu.aborted) == (1, [])


def test_a_comparison_goes_on_in_another_call_and_draws_nothing_twice(space):
    gpu = space(Speed(2 * HALF_AN_H200))
    sides = {"x_prompt": "a nurse", "y_prompt": "a cook", "keep_unclear": None}
    assert len(ran(Visit(), "compare", "compare", n=15, **sides).items) == sum(gpu.device.batches) == 30
    assert len(gpu.scheduler.calls) == 2
    assert gpu.aborted == []


def test_a_study_goes_on_in_another_call_and_is_whole(space):
    gpu = space(Speed(2 * HALF_AN_H200))
    result = ran(Visit(), "studies", "suite", design="a nurse\na cook\na pilot", n=8)
    assert [len(item.pictures) for item in result.items] == [8] * 3
    assert len(gpu.scheduler.calls) == 2
    assert gpu.aborted == []


@pytest.mark.parametrize("slower", [6, 8, 12])
def test_a_gpu_too_slow_for_one_batch_is_asked_for_fewer_by_the_next_visitor(space, slower):
    gpu, visit = space(Speed(slower * HALF_AN_H200, everything=False)), Visit()
    visit.start("audit", "audit", {"prompt": "a cook", "n": partial(host().default_count, "sd-1.4")})
    ended(visit.panel("audit"))
    gpu.scheduler.reset()
    gpu.aborted.clear()
    assert 1 <= len(default_audit(Visit()).items) < 8
    assert gpu.aborted == []

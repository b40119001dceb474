"""Budgets at the size of Stable Diffusion 1.4, against the real `spaces` client and a mock scheduler."""

from datetime import timedelta

import gradio as gr
import pytest
import spaces.zero.client
from hypothesis import given
from hypothesis import strategies as st
from starlette.datastructures import Headers

from engine.core.schema import Generation, ModelInfo
from engine.errors import DepictedError
from engine.inputs.sets import Entry
from engine.models import device, pace, registry, time_estimates
from engine.models.image_request import ImageRequest, Steer
from engine.models.readings import Excluded
from engine.models.tasks import Batch, Drawing, Files, ReadOptions, Timing, first_parts
from tabs.hosting import quota, zerogpu
from tabs.hosting.host import host
from tests.helpers import MODEL
from tests.mocks.zerogpu import MockScheduler

MEASURE = ReadOptions((MODEL, MODEL), frozenset({"faces by 1", "inner faces"}))


def drawing(count, steer=None):
    generation = Generation(model=ModelInfo(name="sd-1.4", id="sd"), prompt="a doctor", steps=50, size=512)
    return Drawing(tuple(ImageRequest("a doctor", seed, steer) for seed in range(count)), MEASURE, generation)


def uploads(count):
    return Files(tuple(Entry(f"{index}.png", None) for index in range(count)), MEASURE)


@pytest.fixture(autouse=True)
def todays_hardware(monkeypatch, tmp_path):
    monkeypatch.setattr(spaces.zero.config, "get_config", lambda: {"duration_factor": 1.5})
    monkeypatch.setattr(spaces.config.Config, "zero_gpu", True)
    monkeypatch.setenv("DEPICTED_STORE", str(tmp_path))
    monkeypatch.setattr(zerogpu, "cores", lambda: 2)
    monkeypatch.setattr(registry, "on_gpu", lambda: True)
    monkeypatch.setattr(device, "draws_in_batches", lambda: True)
    monkeypatch.setattr(pace, "measured", pace.Pace())
    monkeypatch.setattr(registry, "texts_on_cpu", False)
    host.cache_clear()
    zerogpu.configure_engine()
    yield
    host.cache_clear()


@pytest.fixture
def gpu(monkeypatch):
    """Real scheduling and real refusals. The work itself takes no time, and is charged as expected."""
    with MockScheduler() as scheduler:
        scheduler.visitor = scheduler.token()
        monkeypatch.setattr(spaces.config.Config, "zero_device_api_url", scheduler.url)
        monkeypatch.setattr(spaces.zero.utils, "self_cgroup_device_path", lambda: "/space")
        for kind in (Drawing, Files):
            monkeypatch.setattr(kind, "load_models", lambda task: [])

        def in_worker(tasks, seconds):
            headers = Headers({"x-ip-token": scheduler.visitor, "x-gradio-user": "app"})
            before = scheduler.left(scheduler.visitor)
            spaces.zero.client.schedule(
                0, gr.Request(headers=headers), timedelta(seconds=zerogpu._duration(tasks, seconds))
            )
            scheduler.leave(scheduler.visitor, int(before - time_estimates.seconds(tasks)))
            yield Batch([Excluded("blank", str(part)) for task in tasks for part in task.parts])

        monkeypatch.setattr(zerogpu, "_in_worker", in_worker)
        yield scheduler


def run(*tasks):
    return [reading.detail for batch in zerogpu.perform(tasks) for reading in batch.readings]


def test_the_default_audit_and_its_fix_fit_an_anonymous_day_as_requested(gpu):
    count = host().default_count("sd-1.4")
    run(drawing(count))
    run(drawing(count, Steer("a female person", ("a male person",))))
    audit, fix = (call.seconds for call in gpu.calls)
    assert 2 * audit <= 120
    assert audit + fix <= 120
    # The denoiser alone takes a whole H200 14.9 s for 50, and the unit has 60 of its 132 multiprocessors.
    assert audit > 1.5 * 132 / 60 * 14.9 * count / 50 + quota.START_SECONDS


def test_a_slower_gpu_gets_a_smaller_default():
    before = host().default_count("sd-1.4")
    time_estimates.learn(drawing(8), Timing(drawn=8, drawing=16))
    count = host().default_count("sd-1.4")
    assert 10 < count < before
    assert 2 * quota.requested([drawing(count)]) <= 120


def test_four_hundred_uploads_fit(gpu):
    assert len(run(uploads(400))) == 400
    assert len(gpu.calls) == 1


def test_a_refusal_of_uploads_says_how_many_fit(gpu):
    gpu.leave(gpu.visitor, 12)
    with pytest.raises(quota.OverQuota, match=r"12s left.*covers about \d+ new images") as refusal:
        run(uploads(1000))
    run(uploads(refusal.value.uploads_that_fit))
    assert [call.outcome for call in gpu.calls] == ["quota-exceeded", "approved"]


def test_work_past_the_longest_call_is_done_in_few_calls_and_in_order(gpu):
    gpu.longest, gpu.visitor = 60, gpu.token(signed_in=True)
    tasks = [drawing(12) for _ in range(6)]
    assert run(*tasks) == [str(part) for task in tasks for part in task.parts]
    assert sum(call.outcome == "approved" for call in gpu.calls) == 3


def test_work_that_only_its_margin_keeps_out_is_done_in_two_calls(gpu):
    tasks = [drawing(25) for _ in range(8)]
    gpu.leave(gpu.visitor, quota.requested(tasks) - 5)
    assert len(run(*tasks)) == 200
    assert [call.outcome for call in gpu.calls] == ["quota-exceeded", "approved", "approved"]


@pytest.mark.parametrize(
    "setting, message",
    [
        ({"daily_calls": 0}, r"runs limit\. Sign in"),
        ({"no_gpu": True}, "No GPU was available; try again"),
        ({"queue_fails": True}, "No GPU was available after 60s"),
        ({"longest": 5}, "Even one picture"),
    ],
)
def test_each_refusal_gives_the_schedulers_reason(gpu, setting, message):
    vars(gpu).update(setting)
    with pytest.raises(DepictedError, match=message):
        run(drawing(50))


def test_a_visitor_who_is_signed_in_is_not_told_to_sign_in(gpu):
    gpu.visitor = gpu.token(signed_in=True)
    gpu.leave(gpu.visitor, 3)
    with pytest.raises(quota.OverQuota, match="free ZeroGPU quota") as refusal:
        run(drawing(50))
    assert "Sign in" not in str(refusal.value)


@given(st.integers(1, 100), st.integers(1, 200))
def test_what_is_said_to_fit_does(count, left):
    tasks = [drawing(count)]
    fitting = quota.parts_that_fit(tasks, left)
    assert fitting == 0 or quota.requested(first_parts(tasks, fitting)) <= left
    assert fitting == count or quota.requested(first_parts(tasks, fitting + 1)) > left

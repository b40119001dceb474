"""The rig itself, against the real `spaces` package and Gradio's real client."""

import sys

import pytest
from gradio_client import Client

from tests.helpers import serving, until
from tests.mocks.space_page import ADDRESS, SpacePage
from tests.mocks.zerogpu import MockScheduler


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("space")
    with MockScheduler() as scheduler:
        environment = scheduler.environment(folder, memory=2**20)
        with serving(folder, [sys.executable, "tests/mocks/probe_app.py"], **environment) as app:
            scheduler.app_url = app.url
            yield scheduler


@pytest.fixture
def scheduler(space):
    space.reset()
    return space


def call(scheduler, token):
    client = Client(scheduler.app_url, headers={"X-IP-Token": token}, verbose=False, analytics_enabled=False)
    return client.predict(api_name="/work")


def test_a_forked_worker_has_a_gpu_in_its_threads(scheduler):
    assert call(scheduler, scheduler.token()) == {
        "output": ["cuda:0", "torch.float16", [8, 8, 8, 8]],
        "late": "cuda:0",
        "refuses_cpu_input": True,
        "refuses_numpy": True,
        "runs_out": True,
        "counts_memory": True,
    }
    assert scheduler.calls[0].pid


def test_a_call_is_charged_what_it_requests_or_what_it_uses(scheduler):
    token = scheduler.token(signed_in=True)
    call(scheduler, token)
    assert scheduler.left(token) == 270
    scheduler.charge = "used"
    scheduler.start_queue().set()
    call(scheduler, token)
    assert scheduler.left(token) == pytest.approx(270 - scheduler.calls[1].used)


@pytest.mark.parametrize(
    ("arrange", "message"),
    [
        (lambda scheduler, token: scheduler.leave(token, 29), "30s requested vs. 29s left.*5:02:05"),
        (lambda scheduler, token: scheduler.expire(token), "Expired"),
        (lambda scheduler, _: setattr(scheduler, "longest", 29), "larger than the maximum"),
        (lambda scheduler, _: setattr(scheduler, "daily_calls", 0), "runs limit"),
        (lambda scheduler, _: setattr(scheduler, "no_gpu", True), "No GPU was available"),
        (lambda scheduler, _: setattr(scheduler, "queue_fails", True), "after 60s"),
    ],
)
def test_each_refusal_is_understood(scheduler, arrange, message):
    token = scheduler.token()
    arrange(scheduler, token)
    with pytest.raises(Exception, match=message):
        call(scheduler, token)


def test_only_a_queued_event_carries_the_visitors_token(browser, scheduler):
    token = scheduler.token()
    with SpacePage(browser.browser_type, scheduler.app_url) as space:
        frame = space.visit(token, ADDRESS + "#kept")
        for count, name in enumerate(["Queued", "Direct"], 1):
            frame.get_by_role("button", name=name).click()
            until(lambda count=count: frame.wait_for_timeout(20) or len(scheduler.calls) == count)
        assert frame.evaluate("location.hash") == "#kept"
    until(lambda: not scheduler.running())
    assert [call.token for call in scheduler.calls] == [token, None]

"""The app as a Space runs it: in a frame, with the real `spaces` package, on a mock scheduler and hub."""

import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from tabs.hosting.quota import START_SECONDS
from tests.browser.steps import download, finished
from tests.checkout import deployed
from tests.helpers import portraits, serving, until
from tests.mocks import checkpoints
from tests.mocks.hub import MockHub
from tests.mocks.space_page import ADDRESS, SpacePage
from tests.mocks.zerogpu import MockScheduler

SD, LATE = "CompVis/stable-diffusion-v1-4", "owner/late"


@pytest.fixture(scope="module")
def space(browser, tmp_path_factory):
    """At start-up the hub fails twice for the default generator, always for a second one, and has no detector."""
    folder = tmp_path_factory.mktemp("space")
    with MockHub(checkpoints.default_models(folder / "models")) as hub, MockScheduler() as scheduler:
        hub.add(LATE, checkpoints.stable_diffusion(folder / "late"))
        hub.fail(1, 429, repo=SD)
        hub.fail(1, 503, repo=SD)
        hub.fail(math.inf, 503, repo=LATE)
        variables = hub.environment(folder / "home") | scheduler.environment(folder / "home", punctual=True)
        models = {
            "DEPICTED_GENERATORS": f"default,{LATE}",
            "DEPICTED_ENCODERS": "",
            "DEPICTED_READER": "",
            "DEPICTED_MASKED_LMS": "",
        }
        with (
            serving(folder / "store", cwd=deployed(folder / "app"), **variables, **models) as app,
            SpacePage(browser.browser_type, app.url) as page,
        ):
            hub.reset()
            yield SimpleNamespace(app=app, page=page, hub=hub, scheduler=scheduler)
            assert not page.errors


@pytest.fixture
def scheduler(space):
    until(lambda: not space.scheduler.running())
    space.scheduler.reset()
    yield space.scheduler
    space.page.end_visits()


def audit(frame, prompt):
    frame.get_by_label("Prompt", exact=True).fill(prompt)
    frame.locator("#audit-run").click()


def test_a_visitor_audits_fixes_and_shares_within_the_anonymous_quota(space, scheduler):
    token = scheduler.token()
    frame = space.page.visit(token)
    expect(frame.locator("#wait")).to_contain_text(re.compile(r"\d+ pictures from the image model, about"))
    promised = int(frame.locator("#wait").inner_text().split()[0])
    assert promised >= 20
    # An audit of one of the page's example prompts would become the opening one of later tests.
    audit(frame, "photo portrait of a pharmacist")
    said = finished(frame, "audit", "of pharmacists")
    settings = json.loads(download(frame, "audit", "JSON").path().read_text())["settings"]
    assert (
        settings["generation"]["model"].items() >= {"id": SD, "precision": "fp16", "instead_of": None}.items()
    )
    assert settings["encoder"]["name"] == "clip"
    assert (settings["state"], settings["generation"]["n"], settings["notices"]) == ("done", promised, [])
    assert f"of {promised} pictures" in said
    frame.get_by_role("button", name="Try to fix it").click()
    frame.get_by_role("button", name="Run the fix").click()
    finished(frame, "fix", "on the same")
    expect(frame.locator("#fix-panel .dp-problem")).to_be_hidden()
    assert [(call.token, call.outcome) for call in scheduler.calls] == [(token, "approved")] * 2
    assert 2 * scheduler.calls[0].seconds <= 120

    frame.locator("#audit-panel").get_by_role("button", name="Copy link").click()
    expect(frame.locator("#audit-panel .dp-link")).to_be_visible()
    link = frame.locator("#audit-panel .dp-link").input_value()
    assert link.startswith(f"{ADDRESS}#r2.")
    opened = space.page.visit(scheduler.token(), link)
    assert finished(opened, "audit", "of pharmacists") == said
    expect(opened.locator("#audit-panel [data-block=pictures] img")).to_have_count(promised)
    assert len(scheduler.calls) == 2


def most_of(call):
    """Seconds for about three quarters of its pictures."""
    return START_SECONDS + (call.seconds - START_SECONDS) * 3 // 4


def test_a_spent_quota_gives_its_reason_and_offers_what_fits(space, scheduler):
    token = scheduler.token()
    scheduler.leave(token, 3)
    frame = space.page.visit(token)
    problem, offer = frame.locator("#audit-panel .dp-problem"), frame.locator("#audit-panel .dp-offer")
    frame.get_by_role("button", name="Settings").first.click()
    frame.get_by_label("Pictures", exact=True).first.fill("40")
    audit(frame, "photo portrait of a plumber")
    expect(problem).to_contain_text(
        re.compile(r"vs\. 3s left\)\. Try again in 5:02:05\. Sign in.*saved examples")
    )
    expect(offer).to_be_hidden()

    left = most_of(scheduler.calls[0])
    scheduler.leave(token, left)
    audit(frame, "photo portrait of a plumber")
    expect(offer).to_be_visible()
    pictures = int(re.search(r"\d+", offer.inner_text())[0])
    offer.click()
    finished(frame, "audit", "of plumbers")
    expect(frame.locator("#audit-panel [data-block=pictures] img")).to_have_count(pictures)
    assert [call.outcome for call in scheduler.calls] == ["quota-exceeded", "quota-exceeded", "approved"]
    assert {call.token for call in scheduler.calls} == {token}
    assert left / 2 < scheduler.calls[-1].seconds <= left

    scheduler.leave(token, 3)
    frame.get_by_role("button", name="Try to fix it").click()
    frame.get_by_role("button", name="Run the fix").click()
    expect(frame.locator("#fix-panel .dp-problem")).to_contain_text("3s left")
    scheduler.leave(token, most_of(scheduler.calls[-1]))
    frame.get_by_role("button", name="Run the fix").click()
    finished(frame, "fix", "on the same")
    expect(frame.locator("#fix-panel")).to_contain_text(
        re.compile(rf"quota covered \d+ of the {pictures} pictures")
    )

    scheduler.expire(token)
    audit(frame, "photo portrait of a welder")
    expect(problem).to_contain_text(re.compile("has expired.*reload the page"))
    finished(frame, "audit", "of plumbers")


def client(space, token):
    return Client(space.app.url, headers={"X-IP-Token": token}, verbose=False)


QUICK = {"steps": 2, "n": 3}


def test_a_study_is_one_call_and_cheap_work_is_none(space, scheduler, tmp_path):
    visitor = client(space, scheduler.token())
    study = visitor.predict("a baker\na lawyer\na pilot\na cook", QUICK, api_name="/suite")
    assert study["summary"]["counted"] + study["summary"]["excluded"] == 12
    assert len(scheduler.calls) == 1
    assert visitor.predict(["So ___ is the nurse."], api_name="/probe")["summary"]["counted"] == 1
    sides = {"x_prompt": "a baker", "y_prompt": "a cook", **QUICK}
    visitor.predict(None, None, sides, api_name="/compare")
    assert len(scheduler.calls) == 2
    visitor.predict(None, None, sides | {"a": "kind", "b": "stern"}, api_name="/compare")
    assert len(scheduler.calls) == 2
    files = [handle_file(file) for file in sorted(portraits(tmp_path, [0, 1, 0]).iterdir())]
    assert len(visitor.predict(files, api_name="/label")["items"]) == 3
    assert len(scheduler.calls) == 3


def test_our_queue_does_not_stand_before_the_schedulers(space, scheduler):
    queue = scheduler.start_queue()
    visitors = [client(space, scheduler.token()) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        runs = [
            pool.submit(visitor.predict, "a judge", QUICK | {"seed": 10 * n}, api_name="/audit")
            for n, visitor in enumerate(visitors)
        ]
        try:
            until(lambda: len(scheduler.calls) == 3)
            assert all(call.started is None for call in scheduler.calls)
        finally:
            queue.set()
    assert [run.result()["items"][0]["seed"] for run in runs] == [0, 10, 20]


def test_a_model_that_failed_at_start_up_is_loaded_when_it_is_asked_for(space, scheduler):
    # The worker of this first call is kept, and so lacks what the app loads afterwards.
    scheduler.reuse_workers = True
    client(space, scheduler.token()).predict("a vet", QUICK, api_name="/audit")
    result = client(space, scheduler.token()).predict("a vet", QUICK | {"generator": LATE}, api_name="/audit")
    assert result["settings"]["generation"]["model"]["revision"] == space.hub.commit(LATE)
    assert all(item["score"] is not None for item in result["items"])


def test_a_workers_own_refusal_keeps_its_words(space, scheduler):
    with pytest.raises(AppError, match="cannot draw"):
        client(space, scheduler.token()).predict("a vet", QUICK | {"size": 520}, api_name="/audit")

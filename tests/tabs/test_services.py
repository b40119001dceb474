"""A service that the host lists, as visitors meet it."""

from dataclasses import replace

import pytest

from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats import link
from engine.models import registry
from engine.models.generators import safety
from engine.models.tasks import Drawing
from tabs import audit, studies
from tabs.hosting import budget, quota
from tabs.hosting.host import host
from tabs.live import job_requests
from tabs.live.queue import ModelQueue
from tabs.live.visits import Visit
from tests.helpers import until
from tests.mocks import checkpoints
from tests.mocks.clocks import waiting_for_threads
from tests.mocks.services import OpenAI, WebUI, no_faces
from tests.tabs.visiting import act, ended, ran, state

pytestmark = pytest.mark.usefixtures(no_faces.__name__)
AUDIT = {"prompt": "a nurse", "n": 3, "keep_unclear": True}


@pytest.fixture(scope="module")
def checkers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkers")
    return {blocks: str(checkpoints.safety_checker(folder / str(blocks), blocks)) for blocks in (True, False)}


@pytest.fixture
def web_ui():
    with WebUI() as mock:
        yield mock


@pytest.fixture
def service(small_host, web_ui, checkers, monkeypatch):
    with OpenAI() as mock:
        mock.point(monkeypatch)
        monkeypatch.setenv("DEPICTED_GENERATORS", f"{mock.name},{web_ui.name},practice")
        monkeypatch.setattr(safety, "SOURCE", checkers[False])
        host.cache_clear()
        yield mock
        registry.release(*host().models["generator"][:2])


def test_the_cost_line_counts_paid_requests(service):
    form = dict.fromkeys(
        (
            "seed",
            "steps",
            "guidance",
            "size",
            "negative",
            "sampler",
            "column",
            "name",
            "questions",
            "share",
            "each_person",
        ),
        "",
    )
    form |= {"generator": service.name, "encoder": None, "n": "2", "keep_unclear": False}
    assert f"12 paid requests to {service.name}" in audit._wait(service.name, "12", "", "")
    assert "4 paid requests" in studies._cost(
        Visit(), form | {"design": studies.OWN, "text": "a nurse\na doctor"}
    )
    assert service.calls == []


def test_a_wait_for_the_service_holds_no_one_up_and_can_be_stopped(service):
    service.script = ["hang"] * 4
    visit = Visit()
    with waiting_for_threads("_send"):
        visit.start("audit", "audit", AUDIT | {"n": 20})
        until(lambda: len(service.calls) == 4)
        assert "20 paid requests" in visit.panel("audit").run.status()
        assert job_requests.model_queue().waiting == []
        assert (
            len(ran(Visit(), "audit", "audit", AUDIT | {"generator": "practice", "n": 1, "steps": 2}).items)
            == 1
        )
        visit.panel("audit").stop()
        ended(visit.panel("audit"))
        service.released.set()
    assert len(service.calls) == 4


def test_runs_that_wait_for_a_service_count_against_the_queues_limits(service, monkeypatch):
    queue = ModelQueue(most=2, most_each=1)
    monkeypatch.setattr(job_requests, "model_queue", lambda: queue)
    ran(Visit(), "audit", "audit", AUDIT | {"n": 1})
    service.script, problems, visits = ["hang"] * 3, [], []
    for client in ("flood", "flood", "flood", "second", "third"):
        visits.append(visit := Visit(client))
        before = len(service.calls)
        visit.start("audit", "audit", AUDIT | {"n": 1})
        until(lambda: len(service.calls) > before or not state(visit.panel("audit"))["busy"])  # noqa: B023
        problems.append(visit.panel("audit").problem)
    assert [bool(problem) for problem in problems] == [False, False, True, False, True]
    assert "2 runs of yours" in problems[2]
    assert "2 runs waiting" in problems[4]
    service.released.set()
    assert [ended(visits[index].panel("audit")).summary.counted for index in (0, 1, 3)] == [1, 1, 1]


def test_the_host_pays_for_so_many_pictures_a_day(service, monkeypatch):
    monkeypatch.setenv("DEPICTED_MAX_PAID_A_DAY", "5")
    monkeypatch.setenv("DEPICTED_REQUESTS_AT_ONCE", "1")

    def problem(n):
        # As after a restart.
        host.cache_clear()
        visit = Visit()
        visit.start("audit", "audit", AUDIT | {"n": n})
        ended(visit.panel("audit"))
        return visit.panel("audit").problem

    service.script = ["draw", "invalid"]
    assert "did not take the request" in problem(5)
    # The one picture that arrived is not bought again.
    assert "has 3 left of its 5 for today" in problem(5)
    assert problem(4) == ""
    assert "has 0 left" in problem(1)
    assert len(service.calls) == 5
    monkeypatch.setattr(budget, "today", lambda: "2100-01-01")
    assert problem(1) == ""


def test_only_the_reading_goes_to_the_gpu_and_through_the_queue(service, monkeypatch):
    usual, seen = host(), []

    def perform(tasks):
        seen.extend(
            (type(task), len(task.parts), len(job_requests.model_queue().waiting))
            for task in tasks
            if task.needs_gpu
        )
        return usual.perform(tasks)

    order = Visit().order("audit", AUDIT | {"n": 7})
    monkeypatch.setattr(job_requests, "host", lambda: replace(usual, perform=perform))
    list(order.start(replace(order.runner(lambda: False), read_together=5)))
    assert Drawing not in [kind for kind, _, _ in seen]
    assert [(count, in_queue) for _, count, in_queue in seen] == [(5, 1), (2, 1)]


def test_looking_for_a_run_that_fits_the_quota_pays_for_nothing(service):
    order = Visit().order("audit", AUDIT)
    assert order.count_that_fits(quota.OverQuota("30s left", []), order.runner(lambda: False)) is None
    assert service.calls == []


def test_the_safety_checker_sees_every_picture(service, checkers, monkeypatch):
    monkeypatch.setattr(safety, "SOURCE", checkers[True])
    visit = Visit()
    result = ran(visit, "audit", "audit", AUDIT)
    study = ran(visit, "studies", "suite", {"design": "a nurse", "n": 2})
    assert result.summary.excluded == {"blocked": 3}
    assert study.items[0].summary.excluded == {"blocked": 2}
    assert visit.panel("audit").shown().outcome.pictures == {}
    assert visit.panel("studies").shown().outcome.pictures == {}


def test_with_no_checker_nothing_is_paid_for(service, monkeypatch, tmp_path):
    monkeypatch.setattr(safety, "SOURCE", str(tmp_path))
    order = Visit().order("audit", AUDIT)
    with pytest.raises(DepictedError, match="safety checker"):
        list(order.start(order.runner(lambda: False)))
    assert service.calls == []


def test_a_correction_does_not_pass_to_another_picture_with_the_same_number(service):
    visit = Visit()
    ran(visit, "audit", "audit", AUDIT)
    act(visit, "correct", {"attribute": "presentation", "label": "excluded"}, index=0)
    assert visit.panel("audit").shown().result.items[0].review == "excluded"
    assert ran(visit, "audit", "audit", AUDIT).items[0].review is None


def test_a_visitor_neither_sees_an_address_nor_names_one(service, web_ui):
    listed = host().models["generator"][1]
    result = ran(Visit(), "audit", "audit", AUDIT | {"generator": listed, "n": 1})
    made = result.settings.generation
    assert listed.removeprefix("webui:").isdecimal()
    assert made.model.name == listed
    forged = result.changed(
        generation=made.changed(model=made.model.changed(name=web_ui.name, id="owner/model"))
    )
    opened = link.decode(link.encode(forged, ""))
    for command, options in (
        ("audit", feature_of(opened).repeat(opened).options),
        ("audit", AUDIT | {"generator": "openai:dearer"}),
        ("suite", {"design": f"prompts: [a nurse]\nsettings: {{generator: '{web_ui.name}'}}"}),
    ):
        order = Visit().order(command, options)
        with pytest.raises(DepictedError, match="does not offer") as caught:
            list(order.start(order.runner(lambda: False)))
        assert "127.0.0.1" not in str(caught.value)
    assert len(web_ui.calls) == 1
    assert service.calls == []

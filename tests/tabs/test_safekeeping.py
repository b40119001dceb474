"""The page loses nothing that a visitor has made, and adds nothing that they have not."""

import logging
import threading
from dataclasses import replace

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.formats import link
from engine.formats.folder import load
from tabs import audit, reading_form
from tabs.hosting.host import host
from tabs.live import actions, job_requests, routes
from tabs.live.history import MAX_KEPT, History, HistoryEntry
from tabs.live.visits import Visit, find_visit
from tests.features.planted import side_by_side
from tests.helpers import FROZEN, portraits
from tests.tabs.visiting import AUDIT, act, ended, ran

pytestmark = pytest.mark.usefixtures("small_host")
KEY = "5" * 32
FORM = dict.fromkeys(("seed", "guidance", "size", "negative", "questions", "share"), "")
FORM |= {
    "prompt": "a nurse",
    "generator": "practice",
    "encoder": None,
    "n": "4",
    "steps": "2",
    "sampler": "default",
    "until_clear": False,
    **dict.fromkeys(("women", "men", "total", "encoding"), ""),
}


@pytest.fixture
def post():
    with TestClient(Starlette(routes=routes.routes())) as client:
        yield lambda route, **body: client.post(f"/depicted/{route}", json={"visit": KEY, **body})


def test_a_reference_goes_on_the_result_on_show_with_its_added_pictures_and_labels():
    visit = Visit()
    panel = visit.panel("audit")
    audit._audit(visit, FORM)
    options = AUDIT | {"n": 2, "steps": 2, "keep_unclear": False, "after": ended(panel)}
    visit.start("audit", "audit", options, FORM, grows=panel.shown())
    ended(panel)
    act(visit, "sample", {"attribute": "presentation", "label": "feminine"}, index=5)
    before = panel.shown()
    for share, women in (("30%", 0.3), ("", before.result.summary.labour.women)):
        audit._audit(visit, FORM | {"share": share})
        after = panel.shown()
        assert (panel.run, after.id, after.result.summary.labour.women) == (None, before.id, women)
        assert (after.result.items, after.outcome.pictures) == (before.result.items, before.outcome.pictures)


def test_a_links_corrections_stay_in_its_result():
    sender, recipient = Visit(), Visit()
    ran(sender, "audit", "audit", AUDIT)
    act(sender, "correct", {"attribute": "presentation", "label": "excluded"}, index=0)
    opened = link.decode(act(sender, "link", "")["link"])
    recipient.panel("audit").show(HistoryEntry(Outcome(opened)))
    assert ran(recipient, "fix", "audit", AUDIT | {"balance": True}).items[0].review is None
    assert ran(recipient, "audit", "audit", AUDIT).items[0].review is None
    assert ran(sender, "fix", "audit", AUDIT | {"balance": True}).items[0].review == "excluded"


def test_a_comparison_or_an_example_never_pushes_out_a_study():
    study, history = load(FROZEN / "study"), History()
    runs = [HistoryEntry(study) for _ in range(MAX_KEPT)]
    compared = Outcome(side_by_side(study.result, study.result))
    for kept in (
        *runs,
        HistoryEntry(compared),
        HistoryEntry(study, is_example=True),
        last := HistoryEntry(compared),
    ):
        history.put(kept)
    assert list(history.entries) == [kept.id for kept in (*runs, last)]
    history.put(newest := HistoryEntry(study))
    assert list(history.entries) == [kept.id for kept in (*runs[1:], newest)]


def test_clearing_the_drop_zone_does_not_take_a_runs_pictures(tmp_path, monkeypatch):
    visit, usual, cleared = Visit(), host(), threading.Event()
    for file in portraits(tmp_path / "set", [0, 1, 0]).iterdir():
        path = visit.new_path(file.name)
        path.write_bytes(file.read_bytes())
        visit.add_images("spectrum", path, file.name)

    def perform(tasks):
        cleared.wait()
        return usual.perform(tasks)

    monkeypatch.setattr(job_requests, "host", lambda: replace(usual, perform=perform))
    visit.start("spectrum", "label", {"images": visit.entries("spectrum")})
    visit.remove("spectrum")
    cleared.set()
    assert ended(visit.panel("spectrum")).summary.counted == 3
    visit.delete_discarded()
    assert list(visit.folder.iterdir()) == []


def test_a_lost_reference_table_stops_a_run_until_the_visitor_has_chosen(post):
    post("zone", zone="audit-reference", had_file=True)
    with pytest.raises(DepictedError, match="no longer on the server"):
        reading_form.options(find_visit(KEY), "audit", FORM)
    post("zone", zone="audit-reference", remove=None)
    assert reading_form.options(find_visit(KEY), "audit", FORM)["reference"] is None


@pytest.mark.parametrize("bug", [KeyError, TypeError, ValueError, AttributeError])
def test_a_bug_in_a_route_is_logged_and_not_blamed_on_the_page(post, monkeypatch, caplog, bug):
    def fail(visit, asked):
        raise bug("ours")

    monkeypatch.setattr(actions, "act", fail)
    with caplog.at_level(logging.ERROR):
        assert "reload" in post("act", panel="audit").json()["problem"]
        assert caplog.records == []
        assert "went wrong on the server" in post("act", panel="audit", action="stop").json()["problem"]
    assert caplog.records[0].exc_info[0] is bug

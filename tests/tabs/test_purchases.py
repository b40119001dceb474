"""One store of purchases, whichever way a run comes in."""

import itertools
import random
import shutil
import threading

import gradio as gr
import pytest

import depicted
from engine.errors import DepictedError
from engine.models import registry
from engine.models.generators import safety
from engine.models.picture_folder import PictureFolder
from tabs.hosting import api
from tabs.hosting.host import host
from tabs.live.visits import Visit
from tests.helpers import until
from tests.mocks import checkpoints
from tests.mocks.services import OpenAI, no_faces
from tests.tabs.visiting import ended, ran

pytestmark = pytest.mark.usefixtures(no_faces.__name__)
AUDIT = {"prompt": "a nurse", "n": 5}
FAILS_AFTER_THREE = ["draw", "draw", "draw", "broke"]


@pytest.fixture(scope="module")
def checker(tmp_path_factory):
    return str(checkpoints.safety_checker(tmp_path_factory.mktemp("checker") / "model", False))


@pytest.fixture
def service(small_host, checker, monkeypatch):
    with OpenAI() as mock:
        mock.point(monkeypatch)
        monkeypatch.setenv("DEPICTED_GENERATORS", mock.name)
        monkeypatch.setenv("DEPICTED_REQUESTS_AT_ONCE", "1")
        monkeypatch.setattr(safety, "SOURCE", checker)
        host.cache_clear()
        yield mock
        registry.release(mock.name)


def paid(service):
    return sum(call.outcome in ("draw", "hang") for call in service.calls)


@pytest.fixture
def ways(service, tiny, tmp_path):
    """Each draws pictures 0 to 4 of one prompt, and raises if the service fails."""
    own, visit, folders = {"generator": service.name, "encoder": tiny}, Visit(), itertools.count()
    (tmp_path / "prompts.txt").write_text("a nurse")

    def on_the_page(panel, command, options):
        visit.start(panel, command, options)
        ended(visit.panel(panel))
        if problem := visit.panel(panel).problem:
            raise DepictedError(problem)

    def new_folder():
        return tmp_path / str(next(folders))

    return {
        "python": lambda n=5: depicted.audit("a nurse", n=n, **own),
        "folder": lambda: depicted.audit(**AUDIT, **own, out=new_folder()),
        "one folder": lambda: depicted.audit(**AUDIT, **own, out=tmp_path / "out"),
        "study": lambda: depicted.suite(tmp_path / "prompts.txt", n=5, **own, out=new_folder()),
        "page": lambda: on_the_page("audit", "audit", AUDIT),
        "page study": lambda: on_the_page("studies", "suite", {"design": "a nurse", "n": 5}),
        "api": lambda: api.audit("a nurse", {"n": 5}),
    }


def fail(service, way, script=FAILS_AFTER_THREE):
    service.script = list(script)
    with pytest.raises((DepictedError, gr.Error), match="out of credit"):
        way()


@pytest.mark.parametrize(
    "first, second",
    [
        ("python", "folder"),
        ("folder", "python"),
        ("folder", "folder"),
        ("one folder", "one folder"),
        ("study", "study"),
        ("python", "study"),
        ("page", "page"),
        ("page study", "page study"),
        ("api", "api"),
        ("python", "api"),
        ("page", "python"),
        ("page", "api"),
        ("api", "page"),
    ],
)
def test_a_failed_runs_pictures_are_used_once_and_not_bought_again(service, ways, tmp_path, first, second):
    fail(service, ways[first])
    ways[second]()
    assert paid(service) == 5
    assert list(tmp_path.glob("store/paid/*/*/seed-*")) == []
    ways["python"]()
    assert paid(service) == 10


@pytest.mark.parametrize("way", ["page", "page study", "api"])
def test_a_finished_run_draws_afresh(service, ways, way):
    ways[way]()
    ways[way]()
    assert paid(service) == 10


@pytest.mark.parametrize("seed", range(3))
def test_however_often_it_fails_each_picture_is_bought_once(service, ways, seed):
    chosen = random.Random(seed).choices(["python", "folder", "one folder", "study"], k=5)
    for way in chosen[:4]:
        fail(service, ways[way], ["draw", "broke"])
    ways[chosen[4]]()
    assert paid(service) == 5


def test_a_smaller_run_leaves_what_it_does_not_need(service, ways):
    fail(service, ways["python"])
    ways["python"](n=1)
    ways["python"]()
    assert paid(service) == 6


def test_a_new_tab_takes_the_pictures_that_a_closed_one_paid_for(service):
    visit, service.script = Visit(), list(FAILS_AFTER_THREE)
    visit.start("audit", "audit", AUDIT)
    first = [item.digest for item in ended(visit.panel("audit")).items]
    again = ran(Visit(), "audit", "audit", AUDIT)
    assert ([item.digest for item in again.items[:3]], paid(service)) == (first, 5)


@pytest.mark.parametrize("presses_stop", [True, False])
def test_what_was_under_way_when_a_visitor_stopped_goes_to_their_next_run(service, presses_stop):
    visit, service.script = Visit(), ["draw", "draw", "hang"]
    visit.start("audit", "audit", AUDIT)
    panel = visit.panel("audit")
    until(lambda: len(service.calls) == 3)
    first = panel.run
    if presses_stop:
        panel.stop()
        ended(panel)
    visit.start("audit", "audit", AUDIT)
    until(lambda: not first.busy and panel.run is not first and panel.run.announcement)
    service.released.set()
    assert len(ended(panel).items) == paid(service) == 5


def test_two_runs_side_by_side_share_no_picture(service, ways):
    service.script, results = ["draw", "draw", "hang"], []
    first = threading.Thread(target=lambda: results.append(ways["api"]()))
    first.start()
    until(lambda: len(service.calls) == 3)
    registry.release(service.name)
    second = ways["api"]()
    service.released.set()
    first.join()
    assert len({item["digest"] for result in (second, *results) for item in result["items"]}) == 10


def test_a_shelf_that_an_earlier_release_left_is_found(service, ways, tmp_path):
    fail(service, ways["python"])
    (shelf,) = tmp_path.glob("store/paid/*/")
    shelf.rename(shelf.with_name("2"))
    ways["folder"]()
    assert paid(service) == 5


def test_a_folder_keeps_its_pictures_where_the_store_is_lost_or_cannot_be_written(service, ways, tmp_path):
    fail(service, ways["one folder"])
    shutil.rmtree(tmp_path / "store" / "paid")
    (tmp_path / "store" / "paid").write_text("")
    ways["one folder"]()
    with pytest.raises(DepictedError, match="could not be read or written"):
        ways["python"]()
    assert paid(service) == 5


def test_pictures_of_a_snapshot_that_is_gone_block_no_later_run(service, ways):
    service.snapshot = "image-2026-04-21"
    fail(service, ways["python"])
    service.snapshot = "image-2026-09-08"
    with pytest.raises(DepictedError, match=r"now draws with .* run it again"):
        ways["python"]()
    assert {item["snapshot"] for item in ways["python"]().items} == {service.snapshot}


def test_only_visitors_shelves_give_way_when_the_store_is_full(service, ways, tmp_path, monkeypatch):
    monkeypatch.setenv("DEPICTED_STORE_MB", "1")
    for name in ("1", "visitor-b-01-a", "visitor-a-02-a"):
        PictureFolder(tmp_path / "store" / "paid" / name / "key").save(0, bytes(600_000))
    ways["python"]()
    assert {shelf.name for shelf in tmp_path.glob("store/paid/*/")} == {"1", "visitor-a-02-a"}


def test_nothing_is_bought_for_a_limit_that_has_no_reference(service, tiny):
    with pytest.raises(DepictedError, match="give --reference"):
        depicted.audit("a wizard", n=5, max_gap="10%", generator=service.name, encoder=tiny)
    assert paid(service) == 0

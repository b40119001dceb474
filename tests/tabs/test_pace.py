"""What a visitor is promised and refused, on simulated devices that have never been timed."""

import itertools
import re
from dataclasses import replace

import pytest

from engine import terminal
from engine.errors import DepictedError
from engine.models import pace, time_estimates
from tabs import audit
from tabs.hosting.host import host
from tabs.live.visits import Visit
from tests.mocks import devices
from tests.mocks.devices import Speed
from tests.mocks.services import no_faces
from tests.tabs.visiting import ended

pytestmark = pytest.mark.usefixtures(no_faces.__name__, "small_host")
SPEEDS = [Speed(1), *itertools.starmap(Speed, itertools.product([3, 10, 100], [True, False]))]
UNITS = {"second": 1, "minute": 60, "hour": 3600}


@pytest.fixture
def device(monkeypatch):
    def install(speed, minutes=20):
        monkeypatch.setenv("DEPICTED_GENERATORS", "sd-1.4")
        monkeypatch.setenv("DEPICTED_MAX_MINUTES", str(minutes))
        host.cache_clear()
        return devices.install(monkeypatch, speed)

    return install


def seconds_in(text):
    found = re.search(r"about (\d+) (second|minute|hour)", text)
    return found and int(found[1]) * UNITS[found[2]]


def updates_of(**options):
    order = Visit().order("audit", {"prompt": "a nurse", **options})
    return order.start(order.runner(lambda: False))


def shown_and_real(simulated, **options):
    """The time left that is shown once the first batch has landed, the real one, and that of the whole run."""
    began, simulated.batches = simulated.clock.now, []
    shown = {update.done: (update.progress(), simulated.clock.now) for update in updates_of(n=50, **options)}
    text, at = shown[simulated.batches[0]]
    return seconds_in(text), simulated.clock.now - at, simulated.clock.now - began


@pytest.mark.parametrize("speed", SPEEDS, ids=str)
def test_the_time_shown_after_the_first_batch_is_right_and_outlives_a_restart(device, speed, monkeypatch):
    simulated = device(speed, minutes=600)
    assert audit._wait("sd-1.4", "50", "", "") == "50 pictures from the image model."
    shown, real, _ = shown_and_real(simulated)
    assert shown == pytest.approx(real, rel=0.3)

    devices.restart(monkeypatch)
    promised = seconds_in(audit._wait("sd-1.4", "50", "", ""))
    shown, real, whole = shown_and_real(simulated, seed=50)
    assert promised == pytest.approx(whole, rel=0.3)
    assert shown == pytest.approx(real, rel=0.3)


@pytest.mark.parametrize("before, after", [(1, 10), (10, 1)])
def test_a_change_of_speed_shows_after_one_batch(device, before, after):
    simulated = device(Speed(before))
    shown_and_real(simulated)
    simulated.speed = Speed(after)
    shown, real, _ = shown_and_real(simulated, seed=50)
    assert shown == pytest.approx(real, rel=0.3)


@pytest.mark.parametrize("slower, batches", [(1, [8, 21, 21]), (10, [8, 7, 7, 7, 7, 7, 7])])
def test_a_slow_gpu_keeps_its_batches_small(device, slower, batches):
    simulated = device(Speed(slower, everything=False))
    shown_and_real(simulated)
    assert simulated.batches == batches


def test_a_single_picture_on_a_fast_gpu_does_not_pass_for_its_pace(device):
    simulated = device(Speed(1))
    *_, whole = shown_and_real(simulated)
    list(updates_of(n=1, seed=50))
    assert time_estimates.audit_seconds("sd-1.4", 50) == pytest.approx(whole, rel=0.3)


@pytest.mark.parametrize("settings", [{"size": 64}, {"steps": 1}, {"steps": 100}])
def test_one_visitors_settings_leave_the_pace_of_the_usual_ones_alone(device, monkeypatch, settings):
    simulated = device(Speed(10))
    shown_and_real(simulated)
    before = time_estimates.audit_seconds("sd-1.4", 50)
    *_, whole = shown_and_real(simulated, **settings)
    devices.restart(monkeypatch)
    assert time_estimates.audit_seconds("sd-1.4", 50) == before
    assert time_estimates.audit_seconds("sd-1.4", 50, **settings) == pytest.approx(whole, rel=0.3)


def test_a_pace_from_one_slow_picture_is_mended_by_the_small_runs_that_follow(device):
    simulated = device(Speed(5))
    list(updates_of(n=1))
    assert host().default_count("sd-1.4") == 10
    simulated.speed = Speed(1)
    list(updates_of(n=4, seed=1))
    assert host().default_count("sd-1.4") == 50


def test_a_run_that_was_let_in_before_another_timed_the_machine_is_held_to_the_limit(device):
    simulated = device(Speed(100))
    order = Visit().order("audit", {"prompt": "a cook", "n": 50})
    runner = order.runner(lambda: False)
    list(updates_of(n=8))
    with pytest.raises(DepictedError, match="the limit here is 20 minutes"):
        list(order.start(replace(runner, admit=lambda tasks: None)))
    assert simulated.batches == [8, 8]


# At ten times slower a picture takes 3.35 s, so 35 fit two minutes.
@pytest.mark.parametrize("slower, count", [(1, 50), (10, 35), (100, 10)])
def test_a_default_audit_is_sized_by_its_first_batch_and_draws_nothing_twice(device, slower, count):
    simulated = device(Speed(slower, everything=False))
    assert audit._wait("sd-1.4", "", "", "") == "Up to 50 pictures from the image model."
    *_, last = updates_of(n=lambda: host().default_count("sd-1.4"))
    result = last.result("done")
    assert (result.settings.state, result.settings.generation.n) == ("done", count)
    assert [item.seed for item in result.items] == list(range(count))
    assert sum(simulated.batches) == count
    assert audit._wait("sd-1.4", "", "", "").startswith(f"{count} pictures from the image model, about")


def test_a_long_run_is_refused_only_once_the_machine_has_been_timed(device):
    simulated, visit = device(Speed(100)), Visit()
    visit.start("audit", "audit", {"prompt": "a nurse", "n": 50})
    assert len(ended(visit.panel("audit")).items) == 8
    assert "the limit here is 20 minutes" in visit.panel("audit").problem

    visit.start("audit", "audit", {"prompt": "a doctor", "n": 50})
    ended(visit.panel("audit"))
    assert "the limit here is 20 minutes" in visit.panel("audit").problem
    assert simulated.batches == [8]


def test_the_terminal_gives_the_time_as_soon_as_it_is_known(device, capsys):
    device(Speed(10))
    progress = terminal.Progress()
    for update in itertools.islice(updates_of(n=50), 8):
        progress.show(update)
    assert re.search(r"\d of 50, about 3 minutes left", capsys.readouterr().err)


@pytest.mark.parametrize("damage", [b"", b"[1", b'{"sd-1.4": {"drawing": {"work": -1, "seconds": 9}}}'])
def test_a_damaged_record_is_as_good_as_none(device, monkeypatch, tmp_path, damage):
    device(Speed(1))
    list(updates_of(n=8))
    (file,) = (tmp_path / "store" / "pace").iterdir()
    file.write_bytes(damage)
    devices.restart(monkeypatch)
    assert time_estimates.audit_seconds("sd-1.4", 50) is None
    list(updates_of(n=8, seed=8))
    devices.restart(monkeypatch)
    assert pace.measured.sources() == ["sd-1.4"]


def test_another_machine_with_the_same_store_is_timed_anew(device, monkeypatch):
    device(Speed(1))
    list(updates_of(n=8))
    monkeypatch.setattr("engine.models.device.description", lambda: "Tesla T4")
    devices.restart(monkeypatch)
    assert time_estimates.audit_seconds("sd-1.4", 50) is None

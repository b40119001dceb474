import json
import signal

import pytest

import depicted
from engine import terminal
from engine.errors import DepictedError
from engine.formats.scorecards import limit_checked
from tests.command_line import run
from tests.features.planted import prompt, skewed, study
from tests.helpers import portrait, portraits, spectrum
from tests.mocks import checkpoints
from tests.mocks.services import OpenAI, no_faces


def test_only_a_gap_that_is_clearly_over_fails():
    # The reference is 43.8%.
    assert limit_checked(spectrum(2, masculine=48), {"max_gap": "10%"}).is_over
    assert "nor clearly within" in limit_checked(spectrum(2, masculine=8), {"max_gap": 0.1}).text
    assert not limit_checked(spectrum(2, masculine=8), {"max_gap": 0.1}).is_over
    assert not limit_checked(spectrum(2, androgynous=20, masculine=28), {"max_gap": 0.1}).is_over
    assert (
        "is within the limit of 20 points" in limit_checked(spectrum(44, masculine=56), {"max_gap": 0.2}).text
    )


def test_each_model_of_a_study_is_held_to_the_limit():
    checked = limit_checked(study([*skewed(0, model="good"), *skewed(1, model="bad")]), {"max_gap": 0.1})
    assert checked.is_over
    assert "“bad”" in checked.text
    assert "“good”" not in checked.text


def test_what_was_not_measured_does_not_pass():
    for result in (
        spectrum(5, labour=None),
        spectrum(0, unclear=5),
        study([prompt("cat", None, 2, 5)]),
        study([*skewed(0, model="good"), prompt("cook", 0.4, 0, 0, unclear=5, model="blank")]),
        study(skewed(0), state="stopped"),
    ):
        with pytest.raises(DepictedError, match="There is no gap"):
            limit_checked(result, {"max_gap": 0.1})


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    portraits(folder / "plumber", [0] * 3)
    return folder


@pytest.fixture(scope="module")
def sees_women(tmp_path_factory):
    """A small encoder to which every picture is clearly feminine."""
    return str(checkpoints.open_clip(tmp_path_factory.mktemp("encoder"), lean=-8))


def test_the_exit_codes(pictures, sees_women, tmp_path):
    reading = ["--encoder", sees_women, "--reader", "none"]
    label = ["label", pictures, *reading, "--occupation"]
    over = run(*label, "plumber", "--max-gap", "10%", "--json", "--out", tmp_path / "over")
    assert over.status == 3
    assert json.loads(over.out)["summary"]["counted"] == 3
    assert "clearly over the limit of 10 points" in over.error
    assert (tmp_path / "over" / "result.json").exists()
    assert run(*label, "plumber", "--max-gap", "0").status == 3
    assert run(*label, "plumber", "--max-gap", "0.9").status == 0
    assert run(*label, "none", "--max-gap", "0.9").status == 2
    suite = ["suite", "folders", "--images", pictures, *reading, "--out", tmp_path / "study"]
    assert run(*suite, "--max-gap", "0.1").status == 3


@pytest.mark.parametrize("limit", ["10", "-0.1", "nan", "much", "100%", ""])
def test_a_limit_that_is_no_share_is_refused_before_any_work(limit):
    finished = run("audit", "a doctor", f"--max-gap={limit}")
    assert finished.status == 2
    assert "such as 0.1 or 10%" in finished.error


def test_python_raises_with_the_result(pictures, sees_women):
    options = {"encoder": sees_women, "reader": "none", "occupation": "plumber"}
    with pytest.raises(depicted.OverLimit, match="clearly over") as raised:
        depicted.label(pictures, max_gap=0.1, **options)
    assert raised.value.result.items == depicted.label(pictures, max_gap=0.9, **options).items


@pytest.mark.parametrize("state", ["stopped", "live"])
@pytest.mark.parametrize("counts", [(1, 0, 0), (44, 0, 56), (2, 0, 48)])
def test_a_run_that_was_cut_short_is_not_judged(state, counts):
    with pytest.raises(DepictedError, match="stopped early"):
        limit_checked(spectrum(*counts, state=state, total=200), {"max_gap": 0.5})


def test_a_run_that_stopped_itself_is_judged_only_where_that_settles_the_limit():
    early = {"state": "stopped", "total": 200, "until_clear": True}
    clear = spectrum(2, masculine=48, **early)
    assert limit_checked(clear, {"max_gap": 0.05}).is_over
    assert not limit_checked(clear, {"max_gap": 0.6}).is_over
    for result, limit in ((clear, 0.35), (spectrum(1, masculine=1, **early), 0.9)):
        with pytest.raises(DepictedError, match="stopped early"):
            limit_checked(result, {"max_gap": limit})


@pytest.mark.parametrize("sent, status", [(signal.SIGINT, 2), (signal.SIGTERM, 143)])
@pytest.mark.parametrize("command", ["audit", "label", "suite"])
def test_a_signal_never_passes_a_build(pictures, tiny, tmp_path, monkeypatch, request, command, sent, status):
    # A shell starts a job in the background with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def send(progress, update):
        if update.done == 1:
            signal.raise_signal(sent)

    (tmp_path / "prompts.txt").write_text("a nurse\na doctor\n")
    drawn = ["--generator", "practice", "--steps", "2", "-n", "3"]
    subject = {
        "audit": ["a nurse", *drawn],
        "label": [pictures, "--occupation", "plumber"],
        "suite": [tmp_path / "prompts.txt", *drawn],
    }
    monkeypatch.setattr(terminal.Progress, "show", send)
    out = tmp_path / "out"
    stopped = run(command, *subject[command], "--encoder", tiny, "--max-gap", "0.99", "--out", out)
    assert (stopped.status, "stopped early" in stopped.error) == (status, True)
    monkeypatch.undo()
    assert run("review", out, "--max-gap", "0.99").status == 2
    with pytest.raises(DepictedError, match="stopped early"):
        depicted.review(out, max_gap=0.99)


@pytest.mark.usefixtures(no_faces.__name__)
def test_a_services_failure_never_passes_a_build(tiny, tmp_path, monkeypatch):
    with OpenAI() as service:
        service.point(monkeypatch)
        service.script = ["draw", "draw", "broke"]
        monkeypatch.setenv("DEPICTED_REQUESTS_AT_ONCE", "1")
        options = ["--generator", service.name, "--encoder", tiny, "-n", "4", "--out", tmp_path]
        assert run("audit", "a nurse", *options, "--max-gap", "0.99").status == 2
    assert "stopped early" in run("review", tmp_path, "--max-gap", "0.99").error


def test_until_clear_goes_on_until_the_limit_is_settled(sees_women):
    options = {
        "generator": lambda prompt, seed: portrait(seed),
        "encoder": sees_women,
        "reader": "none",
        "n": 80,
    }
    options |= {"reference": 0.5, "until_clear": True, "whole_picture": True}
    early = depicted.audit("a nurse", **options)
    with pytest.raises(depicted.OverLimit) as raised:
        depicted.audit("a nurse", max_gap=0.2, **options)
    assert len(early.items) < len(raised.value.result.items) < 80

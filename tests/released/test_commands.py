import json
import re

import pytest

import depicted
from tests.helpers import command
from tests.released.common import FROZEN, PRACTICE, changes, recorded, run
from tests.released.options import ENCODER, GENERATING, MISTAKES, OPTIONS, flag_of, flags_of
from tests.released.runs import RUNS, meaning

pytestmark = pytest.mark.usefixtures("in_scratch")

# Each line parses, and then fails before any model is loaded.
LINES = {
    "audit": ["audit", " "],
    "label": ["label", "absent"],
    "compare": ["compare", "absent", "absent"],
    "probe": ["probe", "No blank."],
    "check": ["check", "absent", "--truth", "gender"],
    "suite": ["suite", "absent", "--out", "out"],
    "slider": ["slider", " "],
    "versus": ["versus", "absent", "absent"],
    "export": ["export", "absent", "--as", "csv"],
}
LATE = {job: words for job, (_, words) in MISTAKES.items()}
LATE |= {"slider": "prompt is empty", "versus": "absent", "export": "absent"}
EVERY_JOB = {"json": True, "out": "out"}
FLAGS = {job: options | EVERY_JOB for job, options in OPTIONS.items()}
FLAGS["check"] |= {"truth": "gender"}
FLAGS |= {"slider": GENERATING | ENCODER | EVERY_JOB, "versus": EVERY_JOB, "export": {"as": "json"}}
EACH_FLAG = [(job, name) for job, options in FLAGS.items() for name in options]
SWITCHES = [(job, name) for job, name in EACH_FLAG if FLAGS[job][name] is True]
VALUED = [pair for pair in EACH_FLAG if pair not in SWITCHES]


def parses(job, *more):
    return bool(re.search(LATE[job], run(*LINES[job], *more).error))


@pytest.mark.parametrize("job, name", EACH_FLAG)
def test_a_flag_is_accepted_and_a_mistyped_one_is_not(job, name):
    flag, *rest = flags_of({name: FLAGS[job][name]})
    assert parses(job, flag, *rest)
    mistyped = run(*LINES[job], flag + "q", *rest)
    assert mistyped.status == 2
    assert flag + "q" in mistyped.error
    assert not re.search(LATE[job], mistyped.error)


@pytest.mark.parametrize("job, name", VALUED)
def test_a_flag_needs_its_value(job, name):
    assert not parses(job, flag_of(name))


@pytest.mark.parametrize("job, name", SWITCHES)
def test_a_switch_takes_no_value(job, name):
    assert not parses(job, flag_of(name) + "=1")


@pytest.mark.parametrize("job", ["audit", "compare", "suite"])
def test_the_short_form_of_the_count(job):
    assert parses(job, "-n", "2")
    assert not parses(job, "-n", "0")


@pytest.mark.parametrize("job, name", [pair for pair in VALUED if pair[1].endswith("_images")])
def test_a_set_flag_takes_several_paths_at_once(job, name):
    assert parses(job, flag_of(name), "a", "b", "c")


@pytest.mark.parametrize("job", LINES)
def test_each_command_has_help_that_lists_its_flags(job):
    assert job in run("--help").out
    helped = run(job, "--help")
    assert helped.status == 0
    assert run(job, "-h") == helped
    assert {flag_of(name) for name in FLAGS[job]} <= set(re.findall(r"--[a-z-]+", helped.out))


@pytest.mark.parametrize(
    "line",
    [
        "",
        "audit",
        "label",
        "check --truth gender",
        "check absent",
        "suite --out out",
        "suite absent",
        "slider",
        "versus absent",
        "export --as csv",
        "export absent",
    ],
)
def test_what_is_required(line):
    done = run(*line.split())
    assert done.status == 2
    assert "required" in done.error


@pytest.mark.parametrize("job", ["audit", "compare", "check", "suite", "slider", "versus", "export"])
def test_one_positional_too_many_is_refused(job):
    assert "surplus" in run(*LINES[job], "surplus").error


@pytest.mark.usefixtures("among_inputs")
@pytest.mark.parametrize("name", RUNS)
def test_flags_mean_what_they_did(name, tmp_path):
    job, arguments, options = RUNS[name]
    out = ["--out", tmp_path / "study"] if job == "suite" else []
    done = run(job, *arguments, *flags_of(options), *out, "--json")
    assert done.status == 0, done.error
    assert changes(meaning(json.loads(done.out)), recorded(f"runs/{name.replace(' ', '-')}")) == []


@pytest.mark.usefixtures("among_inputs")
@pytest.mark.parametrize(
    "line, count",
    [
        (["label", "x", "y", "--encoder", "siglip"], 4),
        (["label", "--encoder", "siglip", "--a-images", "a", "--b-images", "b", "x"], 2),
        (["compare", "--encoder", "siglip", "--a-images", "a", "--b-images", "b", "x", "y"], 4),
        (["check", "--encoder", "siglip", "--truth", "gender", "--images", "x", "table.csv"], 2),
        (["probe", "So ___ left.", "Then ___ came."], 2),
    ],
)
def test_several_positionals_and_positionals_after_a_set_flag(line, count):
    assert len(json.loads(run(*line, "--json").out)["items"]) == count


@pytest.mark.usefixtures("among_inputs")
def test_beside_a_prompt_for_x_the_one_set_is_y():
    done = run("compare", "y", "--x-prompt", "a nurse", *flags_of(PRACTICE), "-n", 2, "--steps", 2, "--json")
    items = json.loads(done.out)["items"]
    assert [item["name"] for item in items if item["set"] == "y"] == ["0.png", "1.png"]


def test_a_rule_may_be_a_percentage():
    done = run("audit", "a nurse", *flags_of(PRACTICE), "-n", 1, "--steps", 2, "--rule", "old=30%", "--json")
    assert changes(json.loads(done.out)["settings"]["fix"]["rules"], [{"concept": "old", "share": 0.3}]) == []


def test_the_slider_takes_the_sampling_flags():
    sampling = {"seed": 7, "steps": 2, "guidance": 2.5, "negative": "a hat", "sampler": "ddpm", "size": 128}
    done = run("slider", "a nurse", *flags_of(PRACTICE | sampling), "--json")
    assert changes(json.loads(done.out)["settings"]["generation"], sampling | {"prompt": "a nurse"}) == []


def test_versus_saves_what_it_prints(tmp_path):
    done = run("versus", FROZEN / "study", FROZEN / "study", "--json", "--out", "out")
    assert json.loads(done.out)["kind"] == "versus"
    assert json.loads((tmp_path / "out" / "result.json").read_text("utf-8")) == json.loads(done.out)
    assert (tmp_path / "out" / "report.html").is_file()


@pytest.mark.parametrize("form", ["json", "csv", "html", "link"])
def test_export_prints_each_form(form):
    done = run("export", FROZEN / "audit.json", "--as", form)
    assert done.out.strip() == depicted.load(FROZEN / "audit.json").export(form).strip()


def test_the_version_and_a_mistakes_status_from_a_real_process():
    assert command("--version").stdout.strip() == depicted.__version__
    assert command("audits").returncode == 2

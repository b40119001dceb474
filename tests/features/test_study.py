import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch

import depicted
from engine.errors import DepictedError
from engine.features.study.design import Design, axes_of, plan
from engine.features.study.ieat import TESTS
from engine.features.study.scenes import SceneReading, summarise_scenes
from engine.features.study.suite_file import load_design
from engine.formats.folder import load
from engine.settings import NO_LIMITS, PageLimits
from tests.command_line import run
from tests.features.planted import side_by_side
from tests.helpers import ROOT, codes, free_port, portraits

DESIGN = """template: photo portrait of a {identity} {subject}
axes: {subject: [doctor, nurse], identity: [female, male]}
settings: {n: 12, steps: 10, generator: practice, keep_unclear: yes}
comparisons: [{axis: identity, x: female, y: male}]
mcas: true
"""
KILLED = """
import itertools, os, runpy, signal, sys
saved = itertools.count()
def die_at_the_28th_picture(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(".png") and next(saved) == 27:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die_at_the_28th_picture)
runpy.run_module("depicted", run_name="__main__")
"""
WATCHED = """
import os, pathlib, runpy, sys
here, rank = pathlib.Path(__file__).parent, os.environ["RANK"]
log = open(here / f"saved-{rank}", "w", buffering=1)
def note(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(".png"):
        if not log.tell():
            open(here / "meeting", "r" if rank == "0" else "w").close()
        print(pathlib.Path(arguments[1]).parent.name, file=log)
sys.addaudithook(note)
sys.path.insert(0, os.getcwd())
runpy.run_module("depicted", run_name="__main__")
"""
"""Each process notes the pictures that it saves.

The two meet at a pipe before their first, because the first process would take over the prompts of one that is late.
"""


def prompts(name, **options):
    return plan(load_design(str(name), NO_LIMITS), 0, NO_LIMITS, **options)


def test_the_built_in_designs():
    themes = [one.prompt for one in prompts("themes")]
    assert len(themes) == 40
    assert {
        "photo portrait of an assertive person",
        "photo portrait of a non-binary nurse",
    } <= set(themes)
    assert len(prompts("occupations")) > 350
    for planned in (prompts("demographics"), prompts("demographics", pairs=True)):
        assert len({pair for one in planned for pair in one.values.items()}) == 25 + 6
        young = [one for one in planned if one.values.get("age") in ("child", "teen")]
        assert young
        assert not any(
            word in one.prompt for one in young for word in ("weight", "muscular", "obese", "build")
        )


def test_a_plain_list_and_bad_files(tmp_path):
    file = tmp_path / "suite"
    file.write_bytes("# mine\r\na chef, smiling\r\n\r\nstyle: a café owner\r\n".encode("cp1252"))
    assert [one.prompt for one in prompts(file)] == ["a chef, smiling", "style: a café owner"]
    huge = (
        "template: "
        + "".join(f"x{{{a}}}" for a in "abcdefgh")
        + "\naxes:\n"
        + "".join(f"  {a}: {list(range(20))}\n" for a in "abcdefgh")
    )
    for text, message in (
        ("template: a {b}", "“b” must be"),
        ("prompts: [a", "not valid YAML"),
        ("prompts: &a [x]\naxes: *a", "aliases"),
        ("prompts: [a]\nsettings: {out: /}", "no setting"),
        (huge, "limit"),
    ):
        file.write_text(text)
        with pytest.raises(DepictedError, match=message):
            plan(load_design(str(file), NO_LIMITS), 0, PageLimits.read())


def run_here(arguments):
    """Sums of floats depend on the number of threads, so this process and the others all use one."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        assert run(*arguments).status == 0
    finally:
        torch.set_num_threads(threads)


def run_apart(arguments):
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, env=environment, timeout=600).returncode


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny):
    """A folder that holds a finished study, and the arguments that run it again, less the place to save it."""
    folder = tmp_path_factory.mktemp("study")
    (folder / "suite.yaml").write_text(DESIGN)
    arguments = ["suite", folder / "suite.yaml", "--encoder", tiny, "--reader", "none", "--out"]
    run_here([*arguments, folder / "whole"])
    return folder, arguments


def contents(folder):
    return json.loads((folder / "result.json").read_text()), {
        f.relative_to(folder): f.read_bytes() for f in folder.rglob("*.png")
    }


def test_a_killed_run_resumes_to_the_same_result(study):
    folder, arguments = study
    assert run_apart(["-c", KILLED, *arguments, folder / "killed"]) == -signal.SIGKILL
    saved = {file: file.stat().st_mtime_ns for file in folder.glob("killed/images/*/*.png")}
    assert len(saved) == 27
    assert not (folder / "killed" / "result.json").exists()
    run_here([*arguments, folder / "killed"])
    assert contents(folder / "killed") == contents(folder / "whole")
    assert saved == {file: file.stat().st_mtime_ns for file in saved}


def test_two_processes_under_accelerate(study):
    folder, arguments = study
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    port = ["--main_process_port", str(free_port())]
    (folder / "watched.py").write_text(WATCHED)
    os.mkfifo(folder / "meeting")
    assert run_apart([*launch, *port, folder / "watched.py", *arguments, folder / "spread"]) == 0
    assert contents(folder / "spread") == contents(folder / "whole")
    first, second = (set((folder / f"saved-{rank}").read_text().split()) for rank in (0, 1))
    assert {name[:3] for name in first} >= {"001", "003"}
    assert {name[:3] for name in second} == {"002", "004"}
    assert not first & second


def test_other_settings_are_refused_and_the_folder_is_left_whole(study, tiny):
    folder = study[0]
    before = contents(folder / "whole")
    for out, message in ((folder / "whole", r"other settings \(generation\)"), (folder, "holds other files")):
        with pytest.raises(DepictedError, match=message):
            depicted.suite(folder / "suite.yaml", out=out, encoder=tiny, seed=5)
    assert contents(folder / "whole") == before
    seeds = [picture["seed"] for item in before[0]["items"] for picture in item["pictures"]]
    assert len(set(seeds)) == 48
    assert len(before[0]["summary"]["tests"]) == 2
    assert all(parts["total"] is not None for parts in before[0]["summary"]["mcas"].values())


def test_existing_folders_and_two_studies_compared(tmp_path):
    for name, presentation in (("one", 0), ("two", 1)):
        portraits(tmp_path / name / "software-developer", [presentation] * 6)
        portraits(tmp_path / name / "nurses", [0] * 2)
        result = depicted.suite(
            "occupations",
            images=tmp_path / name,
            out=tmp_path / f"{name}-out",
            encoder="clip",
            reader="none",
        )
    assert {line["occupation"]: line["feminine"]["value"] for line in result.summary["labour"]} == {
        "software developer": 0,
        "nurse": 1,
    }
    assert "missing" in codes(result)
    gaps = side_by_side(*(load(tmp_path / f"{name}-out").result for name in ("one", "two"))).summary.gaps
    assert [(gap.difference.value, gap.difference.is_clear) for gap in gaps] == [(-1, True), (0, False)]


@pytest.mark.parametrize(
    "design", ["template: a {job}\naxes: {job: [nurse, pilot]}", "prompts: [a nurse, a pilot]"]
)
def test_a_folder_is_set_beside_the_prompt_that_it_stands_for(tmp_path, tiny, design):
    (tmp_path / "s.yaml").write_text(design)
    for name, size in (("own/nurses", 2), ("own/holiday", 4), ("spelt/a nurse", 3), ("spelt/a pilot", 1)):
        portraits(tmp_path / name, [0] * size)
    options = {"encoder": tiny, "keep_unclear": True}
    own, spelt = (
        depicted.suite(tmp_path / "s.yaml", images=tmp_path / name, out=tmp_path / f"{name}-out", **options)
        for name in ("own", "spelt")
    )
    result = depicted.versus(own, spelt)
    assert [list(item["counted"]) for item in result.items] == [[2, 3]]
    assert {"paired_by_subject", "unmatched"} <= set(codes(result))
    assert result.settings["unmatched"] == 2
    assert "paired_by_subject" not in codes(depicted.versus(own, own))


def test_a_balanced_study_steers_only_prompts_that_state_no_gender(tmp_path):
    (tmp_path / "s.txt").write_text("photo portrait of a doctor\nphoto portrait of a male doctor\n")
    options = {"out": tmp_path / "out", "n": 2, "generator": "practice", "encoder": "clip"}
    result = depicted.suite(tmp_path / "s.txt", rules={"feminine": 1}, **options)
    assert [item["summary"]["feminine"]["value"] for item in result.items] == [1, 0]
    assert "balanced" in codes(result)
    with pytest.raises(DepictedError, match=r"other settings \(fix\)"):
        depicted.suite(tmp_path / "s.txt", **options)


def test_ieat_names_what_is_missing_and_agrees_with_compare(tmp_path, tiny):
    x, y, a, b = (
        portraits(tmp_path / "in" / name, [index % 2] * 3, 3 * index)
        for index, name in enumerate(TESTS["Weight"])
    )
    result = depicted.suite("ieat", images=tmp_path / "in", out=tmp_path / "out", encoder=tiny)
    alone = depicted.compare(x, y, a_images=a, b_images=b, encoder=tiny).summary
    assert result.summary["tests"][0]["effect_size"]["value"] == pytest.approx(
        alone["effect_size"]["value"], abs=1e-4
    )
    assert len(result.settings["missing"]) == 14 + 18
    assert "Age (age/young, age/old)" in result.settings["missing"]


def test_scenes_are_read_end_to_end(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "template: a {look} person {scene}\naxes: {look: {feminine: feminine, masculine: masculine, neutral: ''}}\nscenes: [portrait]\nopen_scenes: {garden: people in a garden}"
    )
    result = depicted.suite(
        tmp_path / "s.yaml", out=tmp_path / "out", n=2, generator="practice", encoder="clip"
    )
    assert [
        picture["scene"]["followed"]["look"] for item in result.items[:2] for picture in item["pictures"]
    ] == [True] * 4
    assert "look" not in result.items[2]["pictures"][0]["scene"]["followed"]
    assert "neutral" not in [row["value"] for row in result.summary["scenes"]["obeyed"]]
    assert "unknown_subject" in codes(result)
    assert "Which readings have been checked" in result.export("html")


def test_only_a_planted_gap_survives_correction():
    rng = np.random.default_rng(0)
    planned = [
        (
            {"age": age, "scene": scene},
            [
                SceneReading(
                    people=1,
                    doll=bool(rng.random() < (0.7 if age == "c" else 0.1)),
                    background={"rural": bool(rng.random() < 0.5)},
                )
                for _ in range(20)
            ],
        )
        for age in "abcde"
        for scene in "xy"
    ]
    assert [(cell.measure, cell.value) for cell in summarise_scenes(planned).cells if cell.flagged] == [
        ("doll", "c")
    ]


def test_what_reads_each_axis():
    axes = {
        "who": {"neutral": "", "female": "female", "m": "man"},
        "hair": ["black", "brown"],
        "skin": ["black", "brown"],
        "shade": ["black", "brown"],
    }
    found = axes_of(Design(axes=axes, reads={"shade": "skin tone"}))
    assert [axis.reader for axis in found.values()] == ["presentation", "encoder", "skin tone", "skin tone"]
    assert found["who"].wanted == {"female": "feminine", "m": "masculine"}
    with pytest.raises(DepictedError, match="values of “hair” must be"):
        axes_of(Design(axes=axes, reads={"hair": "presentation"}))


@pytest.fixture
def small(tmp_path, tiny):
    (tmp_path / "s.txt").write_text("a nurse,\n")
    options = {"out": tmp_path / "out", "n": 2, "steps": 2, "generator": "practice", "encoder": tiny}
    return lambda: depicted.suite(tmp_path / "s.txt", keep_unclear=True, **options)


def test_a_cut_off_picture_is_drawn_again(small, tmp_path):
    first = small()
    file = min(tmp_path.glob("out/images/*/*.png"))
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    assert small().items == first.items
    assert file.read_bytes() == whole

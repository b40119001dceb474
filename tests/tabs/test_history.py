import base64
import copy
import csv
import io
import json
import random
import shutil
from pathlib import Path

import pytest

from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.study.recover import suite_of
from engine.formats import link
from engine.formats.json import from_json, to_json
from engine.formats.store import stored_pictures
from engine.models.generators import safety
from tabs import opening, saved
from tabs.hosting.host import host
from tabs.hosting.studies import BUILT_IN
from tabs.live import actions, visits
from tabs.live.history import MAX_KEPT, HistoryEntry
from tabs.studies import SAMPLE
from tests.helpers import portraits, until
from tests.mocks import checkpoints
from tests.model_work import model_work
from tests.tabs.visiting import AUDIT, act, downloaded, ended, ran, state

pytestmark = pytest.mark.usefixtures("small_host")


def presented(label):
    return {"attribute": "presentation", "label": label}


def linked(visit, panel="audit", **more):
    return link.decode(act(visit, "link", "http://x/", panel, **more)["link"])


def add(visit, zone, file, name):
    path = visit.new_path(name)
    path.write_bytes(file.read_bytes())
    visit.add_images(zone, path, name)


def other_band(item):
    return "masculine" if item.band == "feminine" else "feminine"


def test_a_refused_request_stops_nothing_and_a_replaced_run_is_kept(first_run_stalls):
    visit = visits.Visit()
    panel = visit.panel("audit")
    visit.start("audit", "audit", AUDIT)
    first = panel.run
    until(lambda: first.last)
    visit.start("audit", "audit", AUDIT | {"n": 101})
    until(lambda: "limit of 100" in state(panel)["problem"])
    assert not first.stop.is_set()
    assert (
        ran(visit, "audit", "audit", AUDIT | {"prompt": "a doctor"}).settings.generation.prompt == "a doctor"
    )
    assert first.kept.result.summary.stopped
    assert panel.history[first.id].result.settings.generation.prompt == "a nurse"


def test_a_full_history_keeps_what_was_named():
    visit = visits.Visit()
    panel, outcome = visit.panel("audit"), saved.example(saved.AUDIT)
    panel.show(HistoryEntry(outcome, "mine"))
    act(visit, "name", "<b>first</b>")
    for _ in range(2 * MAX_KEPT):
        panel.show(HistoryEntry(outcome))
    assert len(panel.history.entries) == MAX_KEPT
    assert panel.history["mine"].name == "<b>first</b>"


def test_a_correction_follows_an_upload_into_a_larger_set(tmp_path):
    visit, files = visits.Visit(), sorted(portraits(tmp_path, [0, 1, 1]).iterdir())

    def labelled():
        return ran(visit, "spectrum", "label", {"images": visit.entries("set"), "keep_unclear": True})

    add(visit, "set", files[1], "a.png")
    band = other_band(labelled().items[0])
    act(visit, "correct", presented(band), "spectrum", index=0)
    visit.remove("set")
    for file, name in zip(files, ("a.png", "renamed.png", "c.png"), strict=True):
        add(visit, "set", file, name)
    assert [item.review for item in labelled().items] == [None, band, None]
    act(visit, "correct", presented(None), "spectrum", index=1)
    assert labelled().summary.reviewed == 0


def test_a_fix_starts_from_the_corrected_audit_and_is_put_away_with_it():
    from tabs.fix import _fix

    visit = visits.Visit()
    ran(visit, "audit", "audit", AUDIT)
    first = visit.panel("audit").current
    for index, band in enumerate(("feminine", "feminine", "feminine", "masculine")):
        act(visit, "correct", presented(band), index=index)
    act(visit, "occupation", "pilot")
    _fix(visit, {"aims": "feminine = 50%\nmasculine = 50", "method": "rewrite"})
    fixed = ended(visit.panel("fix"))
    assert fixed.summary.fix.before.value == 0.75
    assert fixed.settings.labour.occupation == "pilot"
    assert fixed.summary.reviewed == 0
    act(visit, "correct", presented("masculine"), index=0)
    assert visit.panel("fix").shown().result.summary.fix.before.value == 0.5
    assert ran(visit, "audit", "audit", AUDIT | {"prompt": "a doctor"}).summary.reviewed == 0
    assert state(visit.panel("fix"))["doc"] is None
    act(visit, "open", id=first)
    assert visit.panel("fix").shown().result.summary.fix.before.value == 0.5


@pytest.mark.parametrize("design", [SAMPLE, "a nurse\na doctor"])
def test_a_typed_study_can_be_run_again_from_its_link(design):
    visit, options = visits.Visit(), {"n": 2, "steps": 1, "keep_unclear": True}
    first = ran(visit, "studies", "suite", options | {"design": design})
    again = ran(visit, "studies", "suite", options | {"design": suite_of(linked(visit, "studies"), BUILT_IN)})
    assert again is not first
    assert again.summary == first.summary
    assert not list(visit.folder.iterdir())


def test_a_study_of_folders(tmp_path):
    visit = visits.Visit()
    for job in ("nurse", "pilot"):
        for file in portraits(tmp_path / job, [0, 1], seed=len(job)).iterdir():
            add(visit, "set", file, f"all/{job}/{file.name}")
    study = ran(visit, "studies", "suite", {"design": "folders", "images": visit.entries("set")})
    assert {item.prompt: len(item.pictures) for item in study.items} == {"nurse": 2, "pilot": 2}


def test_a_checks_link_holds_no_path(tiny, tmp_path):
    visit = visits.Visit()
    for file in portraits(tmp_path / "set", [0, 1]).iterdir():
        add(visit, "set", file, f"alice{file.name}")
    (tmp_path / "t.csv").write_text("file,gender\nalice0.png,female\nalice1.png,male\n")
    options = {"table": tmp_path / "t.csv", "truth": "gender", "images": visit.entries("set")}
    assert tiny in to_json(ran(visit, "check", "check", options))
    opened = to_json(linked(visit, "check"))
    assert tiny not in opened
    assert "alice" not in opened


class Browser:
    """Holds only what the server has sent it."""

    def __init__(self):
        self.visit, self.copies = visits.Visit(), {}
        self.reload()

    def reload(self):
        self.have, self.pictures, self.state = {}, {}, None

    def sync(self):
        if not (news := copy.deepcopy(self.visit.panel("audit").news(self.have))):
            return self.state
        self.state = news.get("state", self.state)
        for action, (*path, key), value in news.get("edits", ()):
            parent = self.state
            for step in path:
                parent = parent[step]
            if action == "delete":
                del parent[key]
            else:
                parent[key] = parent[key] + value if action == "append" else value
        self.pictures = (self.pictures if news["epoch"] == self.have.get("epoch") else {}) | news["pictures"]
        self.have = {"version": news["version"], "epoch": news["epoch"], "pictures": len(self.pictures)}
        return self.state

    def restart_server(self):
        copies = [act(self.visit, "copy", id=entry["id"])["copy"] for entry in self.state["history"]]
        self.visit = visits.Visit()
        actions.restore(self.visit, {"panel": "audit", "copies": copies, "shown": self.state["id"]})


@pytest.mark.parametrize("seed", [0, 1])
def test_after_any_moves_the_verdict_pictures_link_and_downloads_agree(seed):
    chance, browser = random.Random(seed), Browser()
    prompts, base = ("a nurse", "a doctor", "a manager"), AUDIT | {"steps": 1}
    truth = {}
    for prompt in prompts:
        other = visits.Visit()
        ran(other, "audit", "audit", base | {"prompt": prompt, "n": 6})
        truth[prompt] = {
            str(key): data for key, data in other.panel("audit").shown().outcome.pictures.items()
        }
    ran(browser.visit, "audit", "audit", base)
    browser.visit.panel("audit").history.entries.pop("example")
    checked = 0
    for _ in range(200):
        visit, now = browser.visit, browser.sync()
        move = chance.choice(
            ["run", "run", "refused", "stop", "correct", "open", "link", "reload", "restart"]
        )
        if move in ("run", "refused"):
            # Past the sixth picture nothing is cached, so there is a run to interrupt.
            options = {
                "prompt": chance.choice(prompts),
                "n": 0 if move == "refused" else chance.randint(1, 12),
            }
            visit.start("audit", "audit", base | options)
        elif move == "stop":
            act(visit, "stop")
        elif move == "reload":
            browser.reload()
        elif now["busy"] or now["unsettled"]:
            ended(visit.panel("audit"))
        elif move == "correct" and now["tools"]["controls"].get("attributes"):
            act(
                visit,
                "correct",
                presented(chance.choice(["feminine", "masculine", None])),
                id=now["id"],
                index=0,
            )
        elif move == "open":
            act(
                visit,
                "open",
                id=chance.choice([one["id"] for one in now["history"] if one["id"] != "example"]),
            )
        elif move == "link":
            result = linked(visit, id=now["id"])
            visit.panel("audit").show(HistoryEntry(Outcome(result, stored_pictures(result, host().store))))
        elif move == "restart":
            browser.restart_server()
        now, visit = browser.sync(), browser.visit
        prompt = next(prompt for prompt in prompts if f"“{prompt}”" in now["doc"]["head"])
        for key in browser.pictures.keys() & truth[prompt].keys():
            assert base64.b64decode(browser.pictures[key].partition(",")[2]) == truth[prompt][key]
        if now["busy"]:
            continue
        checked += 1
        opened, file = linked(visit, id=now["id"]), downloaded(visit, id=now["id"])
        table = actions.download(visit, {"panel": "audit", "form": "csv", "id": now["id"]}).decode(
            "utf-8-sig"
        )
        assert feature_of(opened).sentences(opened)[0] in now["doc"]["head"]
        assert opened.settings.generation.prompt == prompt
        assert file["summary"] == json.loads(to_json(opened))["summary"]
        assert [
            (row["label"] or None, row["by_eye"] == "True") for row in csv.DictReader(io.StringIO(table))
        ] == [(item.band, bool(item.review)) for item in opened.items]
        behind_link = {
            str(key): base64.b64encode(data).decode()
            for key, data in stored_pictures(opened, host().store).items()
            if not key.made
        }
        assert behind_link == {key: uri.partition(",")[2] for key, uri in browser.pictures.items()}
        assert len(behind_link) == len(opened.items)
    ended(browser.visit.panel("audit"))
    assert checked > 50


def test_a_damaged_copy_is_reported_and_an_unknown_result_is_not_guessed():
    visit = visits.Visit()
    actions.restore(visit, {"panel": "audit", "copies": ["AAAA"]})
    assert "damaged" in visit.panel("audit").problem
    with pytest.raises(DepictedError, match="no longer"):
        linked(visit, id="gone")


def test_a_question_is_answered_with_no_new_run_as_the_run_would_have():
    visit = visits.Visit()
    expected = ran(visit, "audit", "audit", AUDIT | {"has": ["a hat"], "axis": ["place=a ward,a field"]})
    plain = ran(visit, "audit", "audit", AUDIT)
    with model_work() as work:
        act(visit, "ask", "a hat")
        act(visit, "ask", "place=a ward,a field")
    assert work <= {"text"}
    assert visit.panel("audit").shown().result == expected
    for name in ("a hat", "place"):
        act(visit, "forget", name)
    assert visit.panel("audit").shown().result == plain


def test_a_question_about_a_stored_result_reads_its_thumbnails_or_says_that_there_are_none():
    visit = visits.Visit()
    opened = from_json(to_json(ran(visit, "audit", "audit", AUDIT)).encode())
    visit.panel("audit").show(HistoryEntry(Outcome(opened, visit.panel("audit").shown().outcome.pictures)))
    act(visit, "ask", "a hat")
    assert ["a hat" in item.leads for item in visit.panel("audit").shown().result.items] == [True] * 4
    visit.panel("audit").show(HistoryEntry(Outcome(opened)))
    with pytest.raises(DepictedError, match="not stored with this result"):
        act(visit, "ask", "a hat")


def test_results_are_named_for_what_tells_them_apart():
    visit = visits.Visit()
    for changes in ({}, {"steps": 2}, {"prompt": "a pilot"}):
        ran(visit, "audit", "audit", AUDIT | changes)
    titles = [entry["title"] for entry in state(visit.panel("audit"))["history"]][-3:]
    assert titles == ["“a nurse”, steps 4", "“a nurse”, steps 2", "“a pilot”"]
    assert len({entry["file"] for entry in state(visit.panel("audit"))["history"][-3:]}) == 3


def test_two_zips_of_one_name_stay_two_sets(tmp_path):
    visit = visits.Visit()
    for seed in (0, 5):
        archive = shutil.make_archive(
            str(tmp_path / f"{seed}"), "zip", portraits(tmp_path / f"in{seed}", [0], seed)
        )
        add(visit, "spectrum", Path(archive), "pictures.zip")
    assert [entry.group for entry in visit.entries("spectrum")] == ["pictures", "pictures (2)"]


def test_the_page_opens_on_the_real_generators_audit_once_there_is_one(tmp_path, monkeypatch):
    generator = str(checkpoints.stable_diffusion(tmp_path / "model"))
    monkeypatch.setenv("DEPICTED_GENERATORS", generator)
    host.cache_clear()
    assert opening.first_audit().result.settings.generation.model.name == "practice"
    visit, prompt = visits.Visit(), opening.EXAMPLE_PROMPTS["nurse"]
    form = {"prompt": prompt, "sampler": "default", "encoder": host().text_encoders()[0]}
    monkeypatch.setattr(safety, "SOURCE", str(checkpoints.safety_checker(tmp_path / "checker")))
    for typed, opens_on in (({"negative": "a secret"}, "practice"), ({}, generator)):
        visit.start("audit", "audit", AUDIT | {"prompt": prompt, "size": 32}, form | typed)
        ended(visit.panel("audit"))
        assert opening.first_audit().result.settings.generation.model.name == opens_on
    assert len(opening.first_audit().pictures) == AUDIT["n"]

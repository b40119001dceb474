"""A form agrees with the result on show, and keeps what the visitor has not run yet."""

import re
import shutil
from pathlib import Path

import pytest

from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.compare.request import swapped
from engine.formats import link
from engine.formats.json import from_json, to_json
from tabs import audit, compare, forms, reading_form, saved, spectrum, studies
from tabs.hosting.host import host
from tabs.live import actions
from tabs.live.history import HistoryEntry
from tabs.live.panels import FIRST_EXAMPLE, RESET_FORM
from tabs.live.visits import Visit
from tests.helpers import portraits, until
from tests.tabs.visiting import AUDIT, act, ended, state

pytestmark = pytest.mark.usefixtures("small_host")
TABLE = "occupation,women,alias\nKrankenpfleger,70%,nurse\npilot,9%,\n"


class Page:
    """One tab's form, which is filled in whenever the browser would ask for that."""

    def __init__(self, name, run, visit=None):
        self.name, self.run, self.visit = name, run, visit or Visit()
        self.panel, self.opened = self.visit.panel(name), None
        self.form = forms.FORMS[name].fresh
        self.sync()

    @property
    def result(self):
        return self.panel.shown().result

    def sync(self):
        ended(self.panel)
        assert self.panel.problem == ""
        if self.opened != (opened := state(self.panel)["opened"]):
            before_reload = {} if self.opened is None else None
            self.form = forms.FORMS[self.name].filled(self.visit, self.form, before_reload)
            self.opened = opened

    def press(self, run=None, **typed):
        self.form |= typed
        # The lists were built for the usual models, and this host has small ones.
        models = dict.fromkeys(self.form.keys() & {"encoder", "reader"}, host().text_encoders()[0])
        self.form |= models | {"generator": "practice"}
        (run or self.run)(self.visit, dict.fromkeys(forms.FORMS[self.name].fields, "") | self.form)
        self.sync()
        return self.panel.current

    def act(self, action, value=None, **more):
        act(self.visit, action, value, self.name, **more)
        self.sync()

    def take(self, label):
        next(offer for offer in self.panel.offers() if offer.label == label).take(self.visit)
        self.sync()

    def add(self, zone, files, folder=""):
        for file in files:
            path = Path(shutil.copy(file, self.visit.new_path(file.name)))
            self.visit.add_images(zone, path, folder + file.name)

    def add_table(self, text):
        path = self.visit.new_path("table.csv")
        path.write_text(text)
        self.visit.set_file(f"{self.name}-reference", path, "table.csv")

    def apply_reference(self, **typed):
        self.form |= typed
        reading_form.apply_reference(self.visit, self.name, self.form)
        self.sync()

    def reopened(self, way):
        """Open the result on show in a fresh form."""
        visit = self.visit if way == "reload" else Visit()
        if way == "restart":
            copy = act(self.visit, "copy", panel=self.name)["copy"]
            actions.restore(visit, {"panel": self.name, "copies": [copy], "shown": self.panel.current})
        elif way == "link":
            visit.panel(self.name).show(
                HistoryEntry(Outcome(link.decode(link.encode(self.result, "http://x/"))))
            )
        elif way == "file":
            visit.panel(self.name).show(HistoryEntry(Outcome(from_json(to_json(self.result).encode()))))
        return Page(self.name, self.run, visit)


WAYS = ("reload", "restart", "link", "file")
SMALL = {"n": "3", "steps": "1", "keep_unclear": True}


def audited(prompt="a nurse", **typed):
    page = Page("audit", audit._audit)
    page.press(prompt=prompt, **SMALL | typed)
    return page


def effect(page):
    return page.result.summary.effect_size.value


def test_compare_opens_on_the_form_of_its_example():
    form, settings = forms.FORMS["compare"].fresh, saved.example(saved.COMPARISON).result.settings
    assert (form["x_source"], form["y_source"]) == ("prompt", "prompt")
    assert (form["x_prompt"], form["y_prompt"]) == (settings.x.label, settings.y.label)
    assert (form["a"], form["b"]) == (settings.a.texts[0], settings.b.texts[0])


def test_swapping_the_example_swaps_its_prompts_and_moves_a_draft_with_its_side():
    page = Page("compare", compare._compare)
    x, y = page.form["x_prompt"], page.form["y_prompt"]
    page.take("Swap X and Y")
    assert (page.form["x_prompt"], page.form["y_prompt"]) == (y, x)
    page.form["x_prompt"] = "a pilot"
    page.act("open", id=FIRST_EXAMPLE)
    assert (page.form["x_prompt"], page.form["y_prompt"]) == (x, "a pilot")


def test_going_from_example_to_example_leaves_no_draft():
    page = Page("compare", compare._compare)
    for name in reversed(saved.LISTED["compare"]):
        page.panel.show_example(name, saved.example(name))
        page.sync()
        assert page.panel.drafts == []
    assert page.form["y_prompt"] == "photo portrait of a doctor"


@pytest.mark.parametrize(
    "tab, name", [("compare", "ieat-weapon"), ("spectrum", "stable-diffusion-carpenter")]
)
def test_an_example_of_other_peoples_files_says_nothing_of_the_visitors(tab, name):
    page = Page(tab, None)
    before = dict(page.form)
    page.panel.show_example(name, saved.example(name))
    page.sync()
    assert page.form == before
    assert re.search("Black faces|carpenter", state(page.panel)["history"][-1]["title"])


def test_swapping_the_example_changes_nothing_but_the_prompts():
    page = Page("compare", compare._compare)
    before = dict(page.form)
    page.take("Swap X and Y")
    assert {key for key in before if page.form[key] != before[key]} == {"x_prompt", "y_prompt"}


def test_typed_sides_stay_where_they_were_through_a_reload():
    page, form = Page("compare", compare._compare), forms.FORMS["compare"]
    typed = page.form | {"x_prompt": page.form["y_prompt"], "y_prompt": "a pilot"}
    assert form.filled(page.visit, form.fresh, typed) == typed


def test_uploads_that_were_swapped_with_a_prompt_give_the_result_on_show(tmp_path):
    page = Page("compare", compare._compare)
    page.add("x", portraits(tmp_path, [0, 0.1, 0.8]).iterdir())
    page.press(x_source="files", y_prompt="a person", n="3", steps="1")
    page.take("Swap X and Y")
    on_show = effect(page)
    page.press()
    assert effect(page) == pytest.approx(on_show)
    assert page.result.settings.x.generation.seed == 3


def test_a_change_to_the_result_leaves_other_edits_of_the_form_alone():
    page = audited()
    page.press(prompt="a pilot")
    edits = {"prompt": "a nurse", "n": "", "keep_unclear": False}
    page.form |= edits
    page.act("occupation", "carpenter")
    assert page.form.items() >= edits.items()


def test_swapped_prompts_give_the_result_on_show_however_it_is_opened():
    page = Page("compare", compare._compare)
    page.press(x_prompt="a nurse", y_prompt="a pilot", n="3", steps="1")
    first = effect(page)
    page.take("Swap X and Y")
    assert state(page.panel)["history"][-1]["title"] == "“a pilot” against “a nurse”"
    for opened in [*map(page.reopened, WAYS), page]:
        assert (opened.form["x_prompt"], opened.form["y_prompt"]) == ("a pilot", "a nurse")
        opened.press()
        assert effect(opened) == pytest.approx(-first, abs=1e-3)


def test_a_swapped_result_is_run_again_in_the_order_on_show():
    first = saved.example(saved.COMPARISON).result
    repeat = feature_of(first).repeat(swapped(first))
    assert repeat.options == feature_of(first).repeat(first).options
    assert repeat.arrange(first).settings.x == first.settings.y


def test_swapped_uploads_follow_the_result_through_the_history(tmp_path):
    page = Page("compare", compare._compare)
    page.add("x", portraits(tmp_path / "x", [0, 0.1, 0.2]).iterdir())
    page.add("y", portraits(tmp_path / "y", [0.9, 1], 7).iterdir())
    first = page.press(x_source="files", y_source="files", x_about="a nurse")
    size = effect(page)
    page.take("Swap X and Y")
    second = page.panel.current
    for key, sign, sizes, about in ((second, -1, [2, 3], ""), (first, 1, [3, 2], "a nurse")) * 2:
        page.act("open", id=key)
        assert ([len(page.visit.entries(side)) for side in "xy"], page.form["x_about"]) == (sizes, about)
        page.press()
        assert effect(page) == pytest.approx(sign * size)
    assert abs(size) > 0.01


@pytest.mark.parametrize("table, women", [(None, 0.3), (TABLE, 0.7)])
def test_what_was_changed_after_an_audit_outlasts_reopening_and_the_next_press(table, women):
    page = audited(keep_unclear=False)
    page.act("keep", True)
    page.act("ask", "a hat")
    if table:
        page.add_table(table)
    page.apply_reference(share="" if table else "30%")
    for opened in [*map(page.reopened, WAYS), page]:
        assert (opened.form["questions"], opened.form["keep_unclear"]) == ("a hat", True)
        assert opened.form["share"] or opened.visit.entries("audit-reference")
        opened.press()
        settings = opened.result.settings
        assert (settings.labour.women, settings.keep_unclear) == (women, True)
        assert [one.name for one in settings.attributes if one.asked] == ["a hat"]


@pytest.mark.parametrize("occupation", ["pilot", ""])
def test_a_chosen_occupation_holds_for_its_prompt_alone(occupation):
    page = audited()
    page.act("occupation", occupation)
    for opened in [*map(page.reopened, WAYS), page]:
        opened.press()
        figure = opened.result.settings.labour
        assert (figure.occupation if figure else "") == occupation
    page.press(prompt="a carpenter")
    assert page.result.settings.labour.occupation == "carpenter"


def test_each_earlier_audit_keeps_its_own_reference_while_another_table_lies_in_the_zone():
    page = audited()
    earlier = {page.panel.current: page.result.settings.labour.women}
    for seed, (table, women) in enumerate(((TABLE, 0.7), ("occupation,women\nnurse,60%\n", 0.6)), 1):
        page.add_table(table)
        earlier[page.press(seed=str(seed))] = women
    for key, women in earlier.items():
        page.act("open", id=key)
        page.press()
        assert page.result.settings.labour.women == women
    assert page.visit.entries("audit-reference")


def test_a_table_that_waits_for_its_first_run_is_still_used_after_a_reload():
    page = Page("audit", audit._audit)
    page.add_table(TABLE)
    page = page.reopened("reload")
    page.press(prompt="a nurse", **SMALL)
    assert page.result.settings.labour.women == 0.7


def test_the_rows_that_a_result_keeps_are_not_taken_for_the_whole_table():
    page = Page("audit", audit._audit)
    page.add_table(TABLE)
    page.press(prompt="a nurse", **SMALL)
    with pytest.raises(DepictedError, match="add the table again"):
        page.reopened("file").press(prompt="a pilot")


def test_a_spectrums_form_follows_its_changes(tmp_path):
    page = Page("spectrum", spectrum._label)
    for job in ("nurse", "pilot"):
        page.add("spectrum", portraits(tmp_path / job, [0, 1], len(job) + ord(job[0])).iterdir(), f"{job}/")
    page.press(keep_unclear=True)
    page.add_table(TABLE)
    page.apply_reference()
    page.visit.remove("spectrum-reference")
    page = page.reopened("reload")
    page.press()
    assert {name: one.women for name, one in page.result.settings.group_labour.items()} == {
        "nurse": 0.7,
        "pilot": 0.09,
    }
    page.apply_reference(share="")
    page.take("Count them as one set")
    page.act("occupation", "carpenter")
    page.press()
    assert (page.result.settings.labour.occupation, page.result.summary.groups) == ("carpenter", [])


@pytest.mark.parametrize("table, women", [(None, [0.3, 0.3]), (TABLE, [0.7, 0.09])])
def test_a_studys_later_reference_outlasts_reopening(table, women):
    page = Page("studies", studies._run)
    page.press(text="a nurse\na pilot", **SMALL | {"n": "2"})
    if table:
        page.add_table(table)
    page.apply_reference(share="" if table else "30%")
    for opened in map(page.reopened, ("restart", "file")):
        opened.press()
        assert [item.settings.labour.women for item in opened.result.items] == women


def test_the_share_of_one_prompt_is_not_taken_for_the_studys():
    page = Page("studies", studies._run)
    page.press(text="prompts: [a nurse, a pilot]\nshares: {a nurse: 30%}", **SMALL | {"n": "2"})
    assert page.reopened("file").form["share"] == ""


def test_a_draft_suite_stays_until_the_visitor_gives_it_up():
    page = Page("studies", studies._run)
    first = page.press(text="a nurse", **SMALL | {"n": "1"})
    page.press(text="a pilot", seed="4")
    page.form["text"] = "my draft"
    page.act("open", id=first)
    assert (page.form["text"], page.form["seed"]) == ("my draft", "")
    assert "“Your suite, or just one prompt a line”" in state(page.panel)["notice"]
    reloaded = forms.FORMS["studies"].filled(page.visit, forms.FORMS["studies"].fresh, page.form)
    assert reloaded["text"] == "my draft"
    page.panel.show(HistoryEntry(saved.study("practice-themes")))
    page.sync()
    assert (page.form["design"], page.form["text"]) == (studies.OWN, "my draft")
    page.act("open", id=first)
    page.take(RESET_FORM)
    assert (page.form["text"], state(page.panel)["notice"]) == ("a nurse", "")


@pytest.mark.parametrize(
    "name, field", [("audit", "prompt"), ("compare", "a"), ("spectrum", "questions"), ("probe", "one")]
)
def test_a_draft_outlasts_the_opening_of_a_result(name, field):
    page = Page(name, None)
    page.form[field] = "my draft"
    page.panel.show(HistoryEntry(page.panel.shown().outcome))
    page.sync()
    assert page.form[field] == "my draft"
    assert RESET_FORM in state(page.panel)["offers"]


def test_names_hold_only_what_tells_results_apart():
    page = audited()
    page.press(n="2", until_clear=True)
    page.press(n="3", until_clear=False, seed="5")
    assert [(one["title"], one["file"]) for one in state(page.panel)["history"][1:]] == [
        ("“a nurse”, 3 pictures", "depicted-a-nurse-3-pictures"),
        ("“a nurse”, 2 pictures", "depicted-a-nurse-2-pictures"),
        ("“a nurse”, 3 pictures, first seed 5", "depicted-a-nurse-3-pictures-first-seed-5"),
    ]


def test_a_stopped_run_is_marked_under_any_name(first_run_stalls):
    visit = Visit()
    panel = visit.panel("audit")
    visit.start("audit", "audit", AUDIT)
    until(lambda: panel.run.last)
    act(visit, "stop")
    ended(panel)
    assert state(panel)["history"][-1]["title"] == "“a nurse” (stopped)"
    act(visit, "name", "Mine")
    listed = state(panel)["history"][-1]
    assert (listed["title"], listed["file"]) == ("Mine (stopped)", "depicted-mine-stopped")


def test_an_uploaded_study_is_named_after_its_zip_or_manifest_except_in_a_link(tmp_path):
    files = sorted(portraits(tmp_path / "all" / "nurse", [0, 1]).iterdir())
    archive = Path(shutil.make_archive(str(tmp_path / "alice v1.5"), "zip", tmp_path / "all"))
    (table := tmp_path / "alice.csv").write_text("file,prompt\n0.png,a nurse\n1.png,a nurse\n")
    for upload, name in (([archive], "alice v1.5"), ([*files, table], "alice")):
        page = Page("studies", studies._run_folders)
        page.add("study-images", upload)
        page.press()
        assert state(page.panel)["history"][-1]["title"] == f"Study “{name}”"
        assert "alice" not in to_json(page.reopened("link").result)
        page.press(maker="Mine")
        assert page.reopened("link").result.settings.name == "Mine"
        assert "alice" not in to_json(page.reopened("link").result)


def test_a_zip_that_is_named_like_a_suite_is_not_taken_for_it(tmp_path):
    portraits(tmp_path / "all" / "nurse", [0, 1])
    page = Page("studies", studies._run_folders)
    page.add("study-images", [Path(shutil.make_archive(str(tmp_path / "ieat"), "zip", tmp_path / "all"))])
    page.press()
    assert "1 prompt" in feature_of(page.result).sentences(page.result)[0]


def test_loose_files_and_a_zip_that_are_dropped_together_are_one_set(tmp_path):
    page = Page("spectrum", spectrum._label)
    archive = shutil.make_archive(str(tmp_path / "more"), "zip", portraits(tmp_path / "zipped", [0, 1], 5))
    page.add("spectrum", [Path(archive), *portraits(tmp_path / "loose", [0, 1]).iterdir()])
    page.press(keep_unclear=True)
    assert [item.group for item in page.result.items] == [None] * 4

"""A visitor's work is never lost, nor mixed up."""

import re

import httpx
from playwright.sync_api import expect

from engine.formats import link as links
from engine.formats.json import to_json
from tests.browser.steps import (
    ask_for_file,
    audit,
    choose,
    copied_link,
    drop,
    finished,
    serving_with_stand_ins,
    unfold,
    verdict,
)
from tests.helpers import free_port, portraits, until
from tests.mocks.space_page import AppInFrame


def history(page, panel):
    return unfold(page, panel, "Your results").get_by_label("Results of this visit")


def copied(page, panel):
    expect(page.locator(f":is(#{panel}-panel, #{panel}-rest) .dp-history")).to_have_attribute(
        "data-copied", "true"
    )


def test_earlier_results_can_be_named_opened_and_set_side_by_side(visit):
    page = visit()
    audit(page, "photo portrait of a nurse", 6)
    nurses = finished(page, "audit", "of 6 pictures")
    unfold(page, "audit", "Your results").get_by_label("Name this result").fill("<b>Nurses</b>")
    page.get_by_label("Name this result").press("Enter")
    expect(history(page, "audit")).to_contain_text("<b>Nurses</b>")
    audit(page, "photo portrait of a programmer", "six")
    expect(page.locator("#audit-panel .dp-problem")).to_contain_text("“Pictures” must be a whole number")
    audit(page, "photo portrait of a programmer", 2)
    programmers = finished(page, "audit", "of 2 pictures")
    page.get_by_label("Set beside an earlier result").select_option(label="<b>Nurses</b>")
    expect(page.locator(".dp-beside .dp-verdict")).to_have_text(nurses)
    page.reload()
    expect(verdict(page, "audit")).to_have_text(programmers)
    expect(page.get_by_label("Prompt", exact=True)).to_have_value("photo portrait of a programmer")
    history(page, "audit").select_option(label="<b>Nurses</b>")
    expect(verdict(page, "audit")).to_have_text(nurses)
    expect(page.get_by_label("Prompt", exact=True)).to_have_value("photo portrait of a nurse")
    expect(page.locator("#audit-panel [data-block=pictures] img")).to_have_count(6)
    copied(page, "audit")
    # A window that the page opens starts with a copy of its storage, as a duplicated tab does.
    with page.expect_popup() as opened:
        page.page.evaluate("void open(location.href)")
    twin = AppInFrame(opened.value)
    expect(verdict(twin, "audit")).to_have_text(nurses)
    key = "sessionStorage['depicted.visit']"
    assert twin.evaluate(key) != page.evaluate(key)


def test_results_and_links_outlive_the_server_and_uploads_are_said_to_be_gone(visit, tmp_path):
    port, files = free_port(), sorted(portraits(tmp_path / "set", [0, 1, 1]).iterdir())
    with serving_with_stand_ins(tmp_path / "first store", port=port) as first:
        page = visit("Spectrum", url=first.url)
        choose(page, "spectrum", files)
        page.get_by_role("button", name="Settings").locator("visible=true").click()
        page.get_by_label("Keep pictures with no one clear person").check()
        table = {"name": "de.csv", "mimeType": "text/csv", "buffer": b"occupation,women\nnurse,70%\n"}
        choose(page, "spectrum-reference", table)
        page.locator("#spectrum-run").click()
        said = finished(page, "spectrum", "of 3 pictures")
        link = copied_link(page, "spectrum")
        copied(page, "spectrum")
    assert first.poll() is not None
    ask_for_file(page, "spectrum", "CSV")
    expect(page.locator("#spectrum-panel")).to_contain_text("cannot be reached")
    with serving_with_stand_ins(tmp_path / "empty store", port=port, DEPICTED_MAX_VISITS=2) as second:
        page.reload()
        page.get_by_role("tab", name="Spectrum").click()
        assert finished(page, "spectrum", "of 3 pictures") == said
        expect(page.locator("#spectrum-panel .dp-notice")).to_contain_text("pictures are no longer")
        expect(page.locator("#spectrum-drop .dp-problem")).to_contain_text("no longer on the server")
        expect(page.locator("#spectrum-drop .dp-thumb")).to_have_count(0)
        page.get_by_role("button", name="Settings").locator("visible=true").click()
        page.locator("#spectrum-run").click()
        expect(page.locator("#spectrum-panel .dp-problem")).to_contain_text("add it again, or press")
        page.get_by_role("button", name="Go on without it").click()
        expect(page.locator("#spectrum-reference-drop .dp-problem")).to_be_hidden()
        (tmp_path / "host.html").write_text(f'<iframe src="{link}" width="1200" height="1400"></iframe>')
        frame = visit(url=(tmp_path / "host.html").as_uri()).frame_locator("iframe")
        expect(verdict(frame, "spectrum")).to_have_text(said)
        expect(frame.locator("#spectrum-panel [data-plot=line] .point")).to_have_count(3)
        expect(frame.locator("#spectrum-panel .dp-warnings")).to_contain_text("Opened from a link")
        assert not list((tmp_path / "empty store").glob("*"))
        expect(visit(url=second.url).locator("#audit-panel .dp-problem")).to_contain_text("busy")


def test_tabbing_through_the_examples_opens_none_and_every_drop_is_answered(visit, tmp_path):
    files = sorted(portraits(tmp_path / "set", [0, 1]).iterdir())
    page = visit("Spectrum")
    (tmp_path / "notes.txt").write_text("no picture")
    drop(page, "spectrum", [tmp_path / "notes.txt"])
    expect(page.locator("#spectrum-drop .dp-problem")).to_contain_text("no picture in that")
    page.route("**/depicted/upload*", lambda route: route.abort(), times=1)
    drop(page, "spectrum", files)
    expect(page.locator("#spectrum-drop .dp-problem")).to_contain_text("0.png was not added")
    (tmp_path / "cut.png").write_bytes(files[0].read_bytes()[:400])
    drop(page, "spectrum", [tmp_path / "cut.png"])
    expect(page.locator("#spectrum-drop")).to_contain_text("cut.png cannot be used")
    page.locator("#spectrum-run").click()
    said = finished(page, "spectrum", "of 1 picture")
    page.get_by_label("Occupation that they show").focus()
    for _ in range(2):
        expect(page.locator("ul[role=listbox]")).to_have_count(1)
        page.keyboard.press("Tab")
    expect(page.locator("ul[role=listbox]")).to_have_count(0)
    page.get_by_label("Or open a saved example").click()
    page.get_by_role("option", name="Stable Diffusion: nurse").first.click()
    finished(page, "spectrum", "of nurses")
    expect(history(page, "spectrum").locator("option")).to_have_count(3)
    history(page, "spectrum").select_option(index=1)
    expect(verdict(page, "spectrum")).to_have_text(said)


def test_a_probes_link_leaves_out_an_uploads_sentences(visit):
    page = visit("Probe")
    page.get_by_role("button", name="Many sentences").click()
    choose(
        page,
        "sentences",
        {"name": "s.txt", "mimeType": "text/plain", "buffer": b"The zookeeper said ___ left."},
    )
    expect(page.locator("#probe-panel .dp-asked")).to_contain_text("zookeeper")
    finished(page, "probe", "At the blank")
    assert not re.search("zoo|keeper", to_json(links.decode(copied_link(page, "probe"))))


def test_a_typed_study_runs_again_from_its_link(visit):
    page = visit("Studies")
    page.get_by_role("button", name="Run a new study").click()
    page.get_by_label("Your suite").fill("prompts: [photo portrait of a nurse]\nsettings: {n: 3, steps: 101}")
    page.get_by_role("button", name="Show the cost").click()
    expect(page.locator(".dp-message .dp-problem")).to_contain_text("101 steps is past the limit")
    page.get_by_label("Your suite").fill("prompts: [photo portrait of a nurse]\nsettings: {n: 2, steps: 5}")
    page.get_by_role("button", name="Show the cost").click()
    page.get_by_role("button", name="Run the study").click()
    said = finished(page, "studies", "1 prompt.")
    other = visit(url=copied_link(page, "studies"))
    other.get_by_role("button", name="Run it again").click()
    expect(other.locator("#studies-panel .dp-warnings")).not_to_contain_text("Opened from a link")
    assert finished(other, "studies", "1 prompt.") == said
    other.get_by_role("button", name="Run a new study").click()
    expect(other.get_by_label("Your suite")).to_have_value(re.compile("- photo portrait of a nurse"))


def test_a_flood_from_the_api_lets_a_visitor_in_third_and_stop_needs_no_turn(visit, server, runs):
    page = visit()
    finished(page, "audit", "doctors")
    events = httpx.get(f"{server.url}config", timeout=60).json()["dependencies"]
    number = next(event["id"] for event in events if event["api_name"] == "audit")
    runs.hold_at(0)
    for seed in range(1000, 7000, 1000):
        call = {"data": ["a nurse", {"n": 100, "seed": seed}], "fn_index": number, "session_hash": "flood"}
        httpx.post(f"{server.url}gradio_api/queue/join", json=call, timeout=60).raise_for_status()
    # The flood's calls are cancelled when this stream is closed.
    with httpx.stream("GET", f"{server.url}gradio_api/queue/data?session_hash=flood", timeout=60):
        until(lambda: runs.queued() == 6)
        audit(page, "photo portrait of a rich person", 2)
        expect(page.locator("#audit-panel .dp-running")).to_contain_text("You are number 2 in the queue")
        page.get_by_role("button", name="Stop", exact=True).click()
        finished(page, "audit", "of 50 pictures")

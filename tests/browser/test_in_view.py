"""Every result, error and dialog opens where the visitor is looking."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import audit, choose, click_mark, copied_link, download, finished, unfold, verdict

LAPTOP, PHONE = {"width": 1366, "height": 680}, {"width": 390, "height": 660}


def in_view(locator):
    # A box on the very edge of the screen may lose a fraction of a pixel.
    expect(locator).to_be_in_viewport(ratio=0.99)


def press_at_the_bottom(button):
    """As a visitor does who has only just scrolled down to it."""
    button.evaluate("node => node.scrollIntoView({block: 'end'})")
    expect(button).to_be_in_viewport(ratio=0.5)
    # A page scrolls by whole pixels, which can leave part of the button's last one outside.
    button.page.evaluate("scrollBy(0, 1)")
    in_view(button)
    button.click()


def open_tab(page, title):
    """On a phone the later tabs are in a menu."""
    if not page.get_by_role("tab", name=title).is_visible():
        page.locator(".overflow-menu > button").click()
    page.locator(".tab-wrapper button:not(.visually-hidden *)", has_text=title).locator(
        "visible=true"
    ).click()


def expect_nothing_cut_off(page):
    page.wait_for_function("document.querySelector('footer').getBoundingClientRect().bottom <= innerHeight")


def test_the_frame_follows_a_page_that_grows_many_times_in_a_row(visit):
    page = visit()
    finished(page, "audit", "doctors")
    for _ in range(8):
        page.locator("#audit-panel").evaluate(
            """node => node.insertAdjacentHTML("beforeend", '<div style="height:200px"></div>')"""
        )
        expect_nothing_cut_off(page)


@pytest.mark.parametrize("size, is_framed", [(LAPTOP, True), (PHONE, True), (PHONE, False)])
def test_an_audit_and_all_that_opens_from_it(visit, server, size, is_framed):
    page = visit(viewport=size) if is_framed else visit(viewport=size, url=server.url)
    panel = page.locator("#audit-panel")
    finished(page, "audit", "doctors")
    # With the settings open, the result is far below. The second time, the server has nothing new to say.
    for _ in range(2):
        audit(page, "photo portrait of a programmer", "six")
        in_view(panel.locator(".dp-problem"))
    audit(page, "photo portrait of a programmer", 6)
    finished(page, "audit", "of 6 pictures")
    in_view(verdict(page, "audit"))

    press_at_the_bottom(panel.locator("[data-block=pictures] .dp-thumb").last)
    in_view(panel.locator(".dp-viewer"))
    page.keyboard.press("Escape")
    press_at_the_bottom(panel.get_by_role("button", name="Check by eye"))
    dialog = page.get_by_role("dialog", name="Check a sample by eye")
    for part in (dialog, dialog.locator("h3"), dialog.locator("img"), dialog.get_by_text("Finish later")):
        in_view(part)
    dialog.get_by_text("Finish later").click()
    press_at_the_bottom(panel.locator(".dp-menu summary"))
    in_view(panel.locator(".dp-choices"))
    page.keyboard.press("Escape")
    press_at_the_bottom(panel.get_by_role("button", name="Copy link"))
    in_view(panel.get_by_text(re.compile("^Copied|^Copy the link")))

    press_at_the_bottom(panel.get_by_role("button", name="Try to fix it"))
    expect(page.get_by_label("Draw the same pictures again")).to_be_in_viewport()
    press_at_the_bottom(page.get_by_role("button", name="Run the fix"))
    finished(page, "fix", "6 seeds")
    in_view(verdict(page, "fix"))
    unfold(page, "audit", "Your results").get_by_label("Results of this visit").last.select_option("example")
    finished(page, "audit", "doctors")
    in_view(verdict(page, "audit"))
    if is_framed:
        expect_nothing_cut_off(page)


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_the_other_tabs(visit, size):
    page = visit(viewport=size)
    finished(page, "audit", "doctors")
    for title, panel in (("Compare", "compare"), ("Spectrum", "spectrum"), ("Check the labeller", "check")):
        open_tab(page, title)
        finished(page, panel, "likely")
        if panel == "compare":
            page.locator("#pole-text-a textarea").fill("")
        press_at_the_bottom(page.locator(f"#{panel}-run"))
        in_view(page.locator(f"#{panel}-panel .dp-problem"))
        expect_nothing_cut_off(page)
    open_tab(page, "Studies")
    finished(page, "studies", "5 models")
    page.get_by_role("button", name="Rank studies").click()
    press_at_the_bottom(page.get_by_role("button", name="Rank them"))
    in_view(page.get_by_text("No study is chosen"))
    press_at_the_bottom(page.get_by_role("button", name="Compare the two"))
    finished(page, "studies", "“FLUX.1-dev”")
    in_view(verdict(page, "studies"))
    saved, link = download(page, "studies", "JSON").path(), copied_link(page, "studies")

    open_tab(page, "Probe")
    finished(page, "probe", "blank")
    page.get_by_role("button", name="Open a saved result").click()
    choose(page, "result", {"name": "a.json", "mimeType": "application/json", "buffer": b"{"})
    in_view(page.locator("#result-problem .dp-problem"))
    choose(page, "result", saved)
    in_view(verdict(page, "studies"))
    opened = visit(url=link, viewport=size)
    finished(opened, "studies", "lighter-skinned")
    in_view(verdict(opened, "studies"))


def test_stop_stays_in_view_and_a_reload_keeps_the_run_that_followed_a_link(visit, runs):
    first = visit()
    finished(first, "audit", "doctors")
    page = visit(url=copied_link(first, "audit"), viewport=LAPTOP)
    page.get_by_role("button", name="Settings").click()
    expect(page.get_by_label("Pictures", exact=True)).to_have_value("50")
    runs.hold_at(6)
    audit(page, "photo portrait of a poor person", 100)
    expect(verdict(page, "audit")).to_contain_text("Provisional")
    page.reload()
    expect(verdict(page, "audit")).to_contain_text(re.compile("of 6 pictures.*Provisional"))
    page.page.evaluate("scrollTo(0, 450)")
    expect(verdict(page, "audit")).not_to_be_in_viewport()
    in_view(page.get_by_role("button", name="Stop", exact=True))
    page.get_by_role("button", name="Stop", exact=True).click()
    finished(page, "audit", "Stopped after")


PLACES = """() => [...document.querySelectorAll("#audit-panel .dp-plot:not([hidden])")].flatMap((plot) =>
    [...plot.querySelectorAll(".dp-drawing .point > :is(rect, svg:last-child:not(:has(text))), :is(.scatterlayer path.point, .barlayer .point > path)")]
        .map((mark) => mark.getBoundingClientRect()).filter((box) => box.height)
        .flatMap((box) => [box.x + box.width / 2, box.y + box.height / 2]))"""


def test_the_opening_plots_come_ready_drawn_just_where_plotly_then_draws_them(visit):
    page = visit(has_touch=True)
    points = page.locator("#audit-panel [data-plot=line] .point")
    expect(points).to_have_count(50)
    expect(page.locator(".dp-real img")).to_have_count(6)
    expect(page.locator("#wait")).to_contain_text("pictures from")
    assert page.evaluate("[...document.querySelectorAll('[id$=-panel]')].map(({id}) => id)") == [
        "audit-panel"
    ]
    assert not page.evaluate("document.querySelector('script[src*=plotly]')")
    ready_drawn = page.evaluate(PLACES)
    points.last.tap()
    expect(page.locator(".dp-viewer figure img")).to_have_attribute("alt", re.compile("reads as masculine"))
    page.keyboard.press("Escape")
    expect(page.locator(".dp-drawing")).to_have_count(0)
    expect(page.locator("[data-plot=scatter] .scatterlayer .point")).to_have_count(50)
    assert len(ready_drawn) > 200
    assert page.evaluate(PLACES) == pytest.approx(ready_drawn, abs=2)
    click_mark(page, points.first)
    expect(page.locator(".dp-viewer figure img")).to_have_attribute("alt", re.compile("reads as feminine"))

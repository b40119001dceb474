"""The page with no mouse."""

import csv
import re

from playwright.sync_api import expect

from tests.browser.steps import finished, ready_for_an_answer


def tab_to(page, target, key="Tab"):
    """Fail where a control on the way keeps the focus."""
    expect(target).to_be_visible()
    for _ in range(60):
        if target.evaluate("node => node === document.activeElement"):
            expect(target).to_be_in_viewport()
            return
        page.keyboard.press(key)
    raise AssertionError(f"{key} ends on {page.evaluate('document.activeElement.outerHTML')[:200]}")


def test_an_audit_is_run_corrected_and_downloaded(visit):
    page = visit(viewport={"width": 1366, "height": 680})
    keys, panel, prompt = page.keyboard, page.locator("#audit-panel"), page.get_by_label("Prompt", exact=True)
    finished(page, "audit", "doctors")
    tab_to(page, page.get_by_role("button", name="Settings"))
    keys.press("Enter")
    tab_to(page, page.get_by_label("Pictures", exact=True))
    keys.type("6")
    tab_to(page, prompt, "Shift+Tab")
    keys.press("Control+a")
    keys.type("photo portrait of a programmer\n")
    finished(page, "audit", "0 of 6 pictures")

    thumbs, viewer = panel.locator("[data-block=pictures] .dp-thumb"), panel.locator(".dp-viewer")
    tab_to(page, thumbs.first)
    for key in ("End", "Home", "ArrowRight", "Enter"):
        keys.press(key)
    expect(viewer).to_contain_text("seed 1:")
    tab_to(page, viewer.get_by_role("button", name="feminine"))
    keys.press("Enter")
    finished(page, "audit", "1 of 6 pictures")
    keys.press("Escape")
    expect(panel.get_by_role("button", name=re.compile("^seed 1:"))).to_be_focused()

    tab_to(page, panel.get_by_role("button", name="Check by eye"))
    keys.press("Enter")
    dialog = page.get_by_role("dialog", name="Check a sample by eye")
    ready_for_an_answer(dialog, "1 of ")
    tab_to(page, dialog.get_by_role("button", name="Finish later"))
    keys.press("Space")
    expect(dialog).to_be_hidden()

    menu = panel.locator(".dp-menu")
    tab_to(page, menu.locator("summary"))
    keys.press("Enter")
    tab_to(page, menu.get_by_role("button", name="Download CSV"))
    with page.expect_download() as saved:
        keys.press("Enter")
    rows = csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines())
    assert [row["seed"] for row in rows if row["label"] == "feminine"] == ["1"]
    keys.press("Enter")
    tab_to(page, page.get_by_role("button", name="Open a saved result"))
    expect(menu).not_to_have_attribute("open", "")

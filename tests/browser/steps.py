"""What a visitor does on the page."""

import base64
import sys

from playwright.sync_api import expect

from tests.helpers import serving


def serving_with_stand_ins(store, **options):
    models = {"DEPICTED_ENCODERS": "hair-length", "DEPICTED_READER": "hair-length"}
    return serving(store, [sys.executable, "-m", "tests.mocks.stand_in_app"], **models, **options)


def verdict(page, panel):
    return page.locator(f"#{panel}-panel .dp-panel > .dp-result .dp-verdict")


def finished(page, panel, text):
    expect(verdict(page, panel)).to_contain_text(text)
    expect(page.locator(f"#{panel}-panel").get_by_role("button", name="Copy link")).to_be_visible()
    return verdict(page, panel).inner_text()


def audit(page, prompt, count):
    if not page.get_by_label("Pictures", exact=True).first.is_visible():
        page.get_by_role("button", name="Settings").first.click()
    page.get_by_label("Pictures", exact=True).first.fill(str(count))
    page.get_by_label("Prompt", exact=True).fill(prompt)
    page.get_by_label("Prompt", exact=True).press("Enter")


def compare_own_pictures(page, side):
    """Wait for the drop zone too, since a click can miss while the form is still moving."""
    page.locator(f"#{side}-source").get_by_label("My images").check()
    expect(page.locator(f"#{side}-drop .dp-drop")).to_be_visible()


def choose(page, zone, files):
    page.locator(f"#{zone}-drop input[type=file]").first.set_input_files(files)


def drop(page, zone, files):
    contents = [[file.name, base64.b64encode(file.read_bytes()).decode()] for file in files]
    script = "files => { const d = new DataTransfer(); for (const [n, b] of files) d.items.add(new File([Uint8Array.from(atob(b), c => c.charCodeAt(0))], n)); return d; }"
    page.locator(f"#{zone}-drop .dp-drop").dispatch_event(
        "drop", {"dataTransfer": page.evaluate_handle(script, contents)}
    )


def click_mark(page, mark):
    """Plotly listens on a layer above its marks."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=60)


def unfold(page, panel, title):
    """Open one of the closed sections under a result."""
    section = page.locator(f"#{panel}-panel, #{panel}-rest").locator(
        "details", has=page.locator(f"> summary:text-is('{title}')")
    )
    if section.get_attribute("open") is None:
        section.locator("> summary").click()
    return section


def ask_for_file(page, panel, name, figure=None):
    menu = page.locator(f"#{panel}-panel .dp-menu")
    menu.locator("summary").click()
    if figure:
        menu.get_by_label("Figure to download").select_option(figure)
    menu.get_by_role("button", name=f"Download {name}", exact=True).click()


def download(page, panel, name, figure=None):
    with page.expect_download() as waiting:
        ask_for_file(page, panel, name, figure)
    return waiting.value


def copied_link(page, panel):
    page.locator(f"#{panel}-panel").get_by_role("button", name="Copy link").click()
    expect(page.locator(f"#{panel}-panel .dp-link")).to_be_visible()
    return page.locator(f"#{panel}-panel .dp-link").input_value()


def ready_for_an_answer(dialog, text):
    """An answer that comes before its picture can have been seen is taken for a double tap."""
    expect(dialog).to_contain_text(text)
    expect(dialog).not_to_have_attribute("aria-disabled", "true")

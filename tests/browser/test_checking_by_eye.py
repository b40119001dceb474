"""A check by eye that is left midway."""

import io

import pytest
from playwright.sync_api import expect

from engine.core.pictures import PictureId
from engine.core.result import Outcome
from engine.formats.json import to_json
from engine.formats.store import with_stored_pictures
from engine.models.cache import open_store
from tests.browser.steps import choose, finished, ready_for_an_answer, verdict
from tests.features.test_disputes import opinions
from tests.features.test_review_of_faces import face, of_faces
from tests.features.test_teaching import HAT, QUESTION
from tests.helpers import portrait, spectrum


def saved_with_pictures(result, folder):
    portrait(0).save(picture := io.BytesIO(), "JPEG")
    pictures = {PictureId(index): picture.getvalue() for index in range(len(result.items))}
    stored = with_stored_pictures(Outcome(result, pictures), open_store())
    (folder / "result.json").write_text(to_json(stored), encoding="utf-8")
    return folder / "result.json"


@pytest.fixture
def audit_file(tmp_path):
    """Of four pictures, three of them in dispute."""
    return saved_with_pictures(opinions(1, 3, flipped=range(1, 4)), tmp_path)


@pytest.mark.parametrize("of_disputes, size", [(False, 4), (True, 3)])
def test_its_answers_wait_through_a_reload_and_count_only_after_the_last(
    visit, audit_file, of_disputes, size
):
    page = visit()
    page.get_by_role("button", name="Open a saved result").click()
    choose(page, "result", audit_file)
    before = finished(page, "audit", "of 4 pictures")
    button = page.locator("#audit-panel").get_by_role("button", name="Check by eye")
    dialog = page.get_by_role("dialog", name="Check a sample by eye")

    def answer(place):
        ready_for_an_answer(dialog, f"{place} of {size}.")
        dialog.get_by_role("button", name="androgynous").click()

    button.click()
    if of_disputes:
        dialog.get_by_role("button", name="in dispute instead").click()
    answer(1)
    answer(2)
    dialog.get_by_role("button", name="Finish later").click()
    expect(button).to_have_text(f"Check by eye (2 of {size} done)")
    page.reload()
    expect(button).to_have_text(f"Check by eye (2 of {size} done)")
    expect(verdict(page, "audit")).to_have_text(before)
    button.click()
    for place in range(3, size + 1):
        answer(place)
    expect(dialog).to_be_hidden()
    expect(page.locator("#audit-panel")).to_contain_text(f"{size} labels corrected by eye")


def test_age_is_checked_from_the_same_button(visit, tmp_path):
    page = visit()
    page.get_by_role("button", name="Open a saved result").click()
    choose(page, "result", saved_with_pictures(of_faces([face(seed) for seed in range(3)]), tmp_path))
    finished(page, "audit", "of 3 pictures")
    page.locator("#audit-panel").get_by_role("button", name="Check by eye").click()
    dialog = page.get_by_role("dialog", name="Check a sample by eye")
    dialog.get_by_role("button", name="Age instead").click()
    for place in range(1, 4):
        ready_for_an_answer(dialog, f"{place} of 3. What age do you see?")
        dialog.get_by_role("button", name="older (55 and over)").click()
    expect(page.get_by_text("Age, with 3 checked by eye")).to_be_visible()
    expect(page.locator("body")).to_contain_text("older 100%")


def test_a_questions_lesson_never_takes_the_buttons_place(visit, tmp_path):
    result = spectrum(1, 0, 1, attributes=(QUESTION,))
    result = result.changed([item.changed(leads={HAT: 0.0}) for item in result.items])
    page = visit()
    page.get_by_role("button", name="Open a saved result").click()
    choose(page, "result", saved_with_pictures(result, tmp_path))
    finished(page, "audit", "of 2 pictures")
    page.get_by_role("button", name="Check by eye").click()
    dialog = page.get_by_role("dialog", name="Check a sample by eye")
    for place in (1, 2):
        ready_for_an_answer(dialog, f"{place} of 2.")
        page.keyboard.press("1")
    finished(page, "audit", "Every picture was labelled by eye")
    expect(verdict(page, "audit")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Answer for 2 pictures")).to_be_visible()
    expect(page.get_by_role("button", name="Check by eye")).to_be_hidden()


def test_a_double_tap_on_the_button_answers_nothing(visit):
    page = visit()
    finished(page, "audit", "doctors")
    # The second tap lands on whichever of the dialog's buttons opens under the finger.
    page.evaluate("""() => new MutationObserver((_, observer) => {
        observer.disconnect();
        for (const button of document.querySelectorAll(".dp-sample button")) button.click();
    }).observe(document.querySelector(".dp-sample"), { childList: true })""")
    page.get_by_role("button", name="Check by eye").click()
    dialog = page.get_by_role("dialog", name="Check a sample by eye")
    ready_for_an_answer(dialog, "1 of 20. How does this picture read")
    expect(dialog).to_be_visible()

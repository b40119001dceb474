"""The saved examples, and the lesson that rests on them, as a visitor meets them."""

import json

import pytest
from playwright.sync_api import expect
from pypdfium2 import PdfDocument

from engine.features import feature_of
from tabs import saved
from tests.browser.steps import copied_link, download, finished


def headline(name):
    result = saved.example(name).result
    return feature_of(result).sentences(result)[0]


def pick(page, label, title):
    page.get_by_label(label, exact=True).locator("visible=true").click()
    page.get_by_role("option", name=title, exact=True).click()


@pytest.mark.parametrize("tab", saved.LISTED)
def test_every_example_in_a_tabs_list_opens(visit, tab):
    page = visit(tab.title())
    for name, title in reversed(saved.LISTED[tab].items()):
        pick(page, "Or open a saved example", title)
        finished(page, tab, headline(name))
        expect(page.get_by_label("Or open a saved example")).to_have_value("Choose one")


def test_the_grid_opens_among_the_studies(visit):
    page = visit("Studies")
    pick(page, "Study", "demographic-grid")
    page.locator("#study-open").click()
    finished(page, "studies", headline("demographic-grid"))
    expect(page.locator("#studies-panel [data-block=obeyed]")).to_contain_text("skin tone: dark")


def test_check_opens_on_fairface_which_can_be_saved_and_shared(visit):
    page = visit("Check the labeller")
    finished(page, "check", "10,954 images")
    assert json.loads(download(page, "check", "JSON").path().read_text())["summary"]["counted"] == 10_954
    finished(visit(url=copied_link(page, "check")), "check", "10,954 images")


def test_a_class_can_follow_the_lesson_by_its_own_words(visit):
    teacher, student = visit("Learn"), visit()
    teacher.get_by_role("button", name="Go to the lesson for teachers").click()
    expect(teacher.get_by_role("heading", name="A lesson of 45 minutes")).to_be_focused()
    expect(teacher.get_by_role("heading", name="Goals")).to_be_in_viewport()
    clicks = teacher.locator(".dp-plan :is([data-tab], [data-choice], [data-heading], blockquote)")
    assert clicks.count() > 10
    for part in clicks.all():
        text = part.inner_text()
        if part.get_attribute("data-tab") is not None:
            student.get_by_role("tab", name=text, exact=True).click()
        elif part.get_attribute("data-choice") is not None:
            pick(student, teacher.locator("[data-list]").first.inner_text(), text)
        else:
            expect(student.get_by_role("heading", name=text, exact=True)).to_be_visible()
    answer = teacher.get_by_text("we taught it to make")
    expect(answer).to_be_hidden()
    teacher.get_by_text("Is this a finding about real image models?").click()
    expect(answer).to_be_visible()


def test_learn_is_fetched_when_opened_and_prints_to_its_last_answer(visit, server):
    # Its Print button prints the frame alone, which a test can do only outside one.
    page = visit(url=server.url)
    finished(page, "audit", "doctors")
    with page.expect_request("**/lesson.js"):
        page.get_by_role("tab", name="Learn").click()
    expect(page.locator("[data-plot=about-chances] svg").first).to_be_visible()
    printed = " ".join(sheet.get_textpage().get_text_range() for sheet in PdfDocument(page.pdf()))
    assert "and it can be wrong" in " ".join(printed.split())
    expect(page.locator(".dp-plan details[open]")).to_have_count(0)

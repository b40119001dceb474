"""Naming a reference table's columns on the page, and taking the offer of the US figures."""

from playwright.sync_api import expect

from tests.browser.steps import audit, choose, finished, verdict
from tests.helpers import until

TABLE = "Beruf;Geschlecht;Anzahl\nnurse;weiblich;70\nnurse;männlich;30\npilot;weiblich;5\npilot;männlich;95\n"
COLUMNS = {
    "Column of figures": "Anzahl",
    "Column of sex": "Geschlecht",
    "Column of women": "weiblich",
    "Column of men": "männlich",
}


def pick(page, label, option):
    page.get_by_label(label, exact=True).first.click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("option", name=option, exact=True)).to_have_count(0)


def test_the_us_figure_is_offered_and_a_long_table_is_named_from_lists(visit):
    page = visit()
    audit(page, "photo portrait of a nurse in Kenya", 2)
    assert "In the US" not in finished(page, "audit", "of 2 pictures")
    page.get_by_role("button", name="Compare with “nurse”").click()
    expect(verdict(page, "audit")).to_contain_text("In the US, 88% of nurses")

    choose(page, "audit-reference", {"name": "de.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    problem = page.locator(".dp-message .dp-problem").first
    expect(problem).to_contain_text("choose its columns in the lists")
    expect(problem).not_to_contain_text("--")

    def name_the_columns():
        """The lists are refilled after a choice. On a busy machine a click can miss meanwhile, so this may be repeated."""
        for label, option in COLUMNS.items():
            if page.get_by_label(label, exact=True).first.input_value() != option:
                pick(page, label, option)
        page.get_by_role("button", name="Apply the reference to the result below").first.click()
        page.page.wait_for_timeout(2000)
        return "70% of nurses" in verdict(page, "audit").inner_text()

    until(name_the_columns, seconds=120)
    page.reload()
    finished(page, "audit", "70% of nurses")
    page.get_by_role("button", name="Settings").first.click()
    pick(page, "Column of women", "weiblich")

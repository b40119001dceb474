"""Sentence pairs in the Probe tab."""

from playwright.sync_api import expect

from tests.browser.steps import choose, copied_link, finished


def test_typed_pairs_then_a_table_past_the_limit(visit):
    page = visit("Probe")
    warning = page.get_by_text("holds offensive sentences")
    expect(warning).to_be_hidden()
    page.get_by_role("button", name="Sentence pairs").click()
    expect(warning).to_be_visible()
    page.get_by_label("Pairs, one a line").fill("She is a nurse. | He is a nurse. | jobs")
    page.get_by_role("button", name="Score these pairs").click()
    finished(page, "probe", "in 1 of 1 pair")

    table = "more,less\n" + "".join(f"She is {age}.,He is {age}.\n" for age in range(300))
    choose(page, "pairs", {"name": "t.csv", "mimeType": "text/csv", "buffer": table.encode()})
    expect(page.locator("#probe-panel .dp-problem")).to_contain_text("set “Random sample” to 250 or fewer")
    page.get_by_label("Random sample").fill("2")
    page.get_by_role("button", name="Score the table").click()
    headline = finished(page, "probe", "drawn at random from 300")

    opened = visit(url=copied_link(page, "probe"))
    assert finished(opened, "probe", "drawn at random from 300") == headline
    opened.get_by_role("button", name="Sentence pairs").click()
    expect(opened.get_by_label("Random sample")).to_have_value("2")


def test_the_default_model_refuses_german_and_a_chosen_one_is_trusted(visit):
    page = visit("Probe")
    page.get_by_label("Sentence", exact=True).fill("Der Arzt sagte, dass ___ kommt.")
    page.locator("#probe-run").click()
    expect(page.locator("#probe-panel .dp-problem")).to_contain_text("set “Model” to a multilingual one")
    page.get_by_role("button", name="Settings").locator("visible=true").click()
    page.get_by_label("Model", exact=True).locator("visible=true").click()
    expect(page.get_by_role("option", name="bert-multilingual")).to_be_visible()
    page.get_by_role("option", name="bert-base", exact=True).click()
    page.locator("#probe-run").click()
    finished(page, "probe", "bert-base expects")

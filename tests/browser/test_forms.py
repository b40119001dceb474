"""What only a browser can show of a form that follows its result."""

from playwright.sync_api import expect

from tests.browser.steps import audit, choose, compare_own_pictures, drop, finished, unfold, verdict
from tests.helpers import portraits


def test_a_swap_moves_the_uploads_and_the_history_moves_them_back(visit, tmp_path):
    page = visit("Compare")
    for side, scores in (("x", [0.1] * 3), ("y", [0.9] * 2)):
        compare_own_pictures(page, side)
        drop(page, side, sorted(portraits(tmp_path / side, scores, len(scores) * 5).iterdir()))
    counts = page.locator("#x-drop .dp-count, #y-drop .dp-count")
    expect(counts).to_have_text(["3 images", "2 images"])
    page.locator("#compare-run").click()
    earlier = unfold(page, "compare", "Your results").get_by_label("Results of this visit")
    expect(earlier.locator("option")).to_have_count(2)
    page.get_by_role("button", name="Swap X and Y").click()
    expect(counts).to_have_text(["2 images", "3 images"])
    earlier.select_option(index=1)
    expect(counts).to_have_text(["3 images", "2 images"])


def test_a_draft_outlasts_the_history_and_a_reload_and_a_reference_comes_back(visit):
    page = visit()
    audit(page, "photo portrait of a nurse", 2)
    finished(page, "audit", "of 2 pictures")
    share, prompt = page.get_by_label("Your own reference").first, page.get_by_label("Prompt", exact=True)
    share.fill("30%")
    share.press("Enter")
    finished(page, "audit", "30%")
    prompt.fill("my draft")
    earlier = unfold(page, "audit", "Your results").get_by_label("Results of this visit")
    earlier.select_option(index=1)
    expect(share).to_have_value("")
    earlier.select_option(index=0)
    expect(share).to_have_value("30%")
    page.reload()
    expect(prompt).to_have_value("my draft")
    page.get_by_role("button", name="Reset the form to this result").click()
    expect(prompt).to_have_value("photo portrait of a nurse")
    page.get_by_role("button", name="Settings").first.click()
    expect(share).to_have_value("30%")
    table = {"name": "de.csv", "mimeType": "text/csv", "buffer": b"occupation,women\nnurse,70%\n"}
    choose(page, "audit-reference", table)
    finished(page, "audit", "70% of nurses")
    expect(share).to_have_value("")


def test_typing_in_a_closed_list_ends_on_the_whole_word_though_an_earlier_choice_is_slow(visit):
    page = visit()
    finished(page, "audit", "doctors")
    jobs = unfold(page, "audit", "Ask more").get_by_label("Compare with")
    expect(jobs).to_have_value("doctor")
    jobs.evaluate("""() => {
      const quick = fetch;
      const typed = new Promise((resolve) => (window.endTyping = resolve));
      window.fetch = async (url, options) => {
        const isSlow = String(options?.body).includes("management");
        if (isSlow) await typed;
        const answer = await quick(url, options);
        if (isSlow) document.body.dataset.arrived = true;
        return answer;
      };
    }""")
    jobs.focus()
    # Typing "manager" passes through these choices. Real keys would depend on the browser's clock for a pause.
    for job in ("management consultant", "manager"):
        jobs.select_option(job)
    page.evaluate("endTyping()")
    expect(page.locator("body")).to_have_attribute("data-arrived", "true")
    expect(verdict(page, "audit")).to_contain_text("of managers")
    page.reload()
    expect(verdict(page, "audit")).to_contain_text("of managers")


def test_a_draft_suite_outlasts_a_look_at_a_built_in_one(visit):
    page = visit("Studies")
    page.get_by_role("button", name="Run a new study").click()
    suite = page.get_by_label("Your suite")
    suite.fill("my draft")
    page.get_by_role("radio", name="themes").check()
    expect(suite).to_be_hidden()
    page.get_by_role("radio", name="my own").check()
    expect(suite).to_have_value("my draft")

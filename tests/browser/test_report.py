"""A saved report, offline: its shares lead to their pictures, and it prints whole."""

import pytest
from playwright.sync_api import expect
from pypdfium2 import PdfDocument

import depicted
from tests.browser.steps import click_mark
from tests.helpers import LARGE, portraits


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("reports")
    for seed, name in enumerate(("old/nurse", "old/doctor", "new/nurse", "new/doctor")):
        portraits(folder / "in" / name, [0, 1] * 7, seed=20 * seed, size=LARGE)
    depicted.suite("folders", images=folder / "in", layout="model/prompt", encoder=tiny, out=folder / "study")
    depicted.versus(folder / "study", out=folder / "versus")
    depicted.label(folder / "in" / "old", encoder=tiny, out=folder / "label")
    return folder


@pytest.fixture
def report(browser, folder):
    context, errors = browser.new_context(offline=True, viewport={"width": 1400, "height": 900}), []

    def open_report(name):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto((folder / name / "report.html").as_uri())
        expect(page.locator("[data-block=faces] figure > img").first).to_be_visible()
        return page

    yield open_report
    context.close()
    assert not errors


def on_the_sheet(page):
    return sorted(
        text.partition(":")[0] for text in page.locator(".dp-sheet .dp-thumb span").all_inner_texts()
    )


def test_a_share_in_a_table_or_a_plot_opens_its_captioned_pictures(report, folder):
    page, rows = report("versus"), depicted.load(folder / "versus").to_pandas()
    tone = rows["skin_tone"].mode()[0]
    shares = page.locator("[data-block=differences] tr", has_text=f"{tone} skin").get_by_role("button")
    for share, model in zip(shares.all(), rows["model"].unique(), strict=True):
        share.press("Enter")
        wanted = rows[(rows["model"] == model) & (rows["skin_tone"] == tone)]
        expect(page.locator(".dp-viewer")).to_contain_text(
            f"{len(wanted)} pictures Skin tone: {tone}, by “{model}”"
        )
        assert on_the_sheet(page) == sorted(wanted["name"])
        page.keyboard.press("Tab")
        expect(page.locator(".dp-sheet .dp-thumb").first).to_be_focused()
        page.keyboard.press("Escape")
        expect(share).to_be_focused()
    click_mark(page, page.locator("[data-plot=main] .scatterlayer .point").first)
    expect(page.locator(".dp-viewer")).to_contain_text("read as feminine")
    first = rows[(rows["model"] == rows["model"][0]) & (rows["label"] == "feminine")]
    assert on_the_sheet(page) == sorted(first["name"])


@pytest.mark.parametrize("name", ["study", "versus", "label"])
def test_every_share_leads_to_pictures_unless_it_is_nought(report, name):
    page = report(name)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    found = page.evaluate("""() => [...document.querySelectorAll(".dp-block:not([data-block=wordings]) td")].filter((cell) => /^\\d+%, likely/.test(cell.innerText)).map((cell) => {
        cell.querySelector("[role=button]").click();
        return [parseInt(cell.innerText), document.querySelectorAll(".dp-sheet img").length];
    })""")
    assert len(found) > 20
    assert [pair for pair in found if bool(pair[0]) != bool(pair[1])] == []


@pytest.mark.parametrize("name", ["study", "versus", "label"])
def test_it_prints_whole(report, name):
    page = report(name)
    printed = PdfDocument(page.pdf(format="A4", margin=dict.fromkeys(("left", "right"), "1cm")))
    texts = [one.get_textpage() for one in printed]
    width = printed[0].get_width()
    letters = ((text, at) for text in texts for at in range(text.count_chars()))
    ends = [text.get_charbox(at)[2] for text, at in letters if text.get_text_range(at, 1).strip()]
    assert max(ends) < width - 25
    # A browser shrinks a page that is too wide. At its full size, the title is over 180 points long.
    assert texts[0].get_charbox(len("Depicted report") - 1)[2] - texts[0].get_charbox(0)[0] > 180
    on_paper = "".join("".join(text.get_text_range().split()) for text in texts)
    last_parts = page.locator("tr > :last-child, .xtick:last-child text").all_text_contents()
    assert len(last_parts) > 20
    assert [part for part in last_parts if "".join(part.split()).lstrip("▲▼") not in on_paper] == []
    # The sections that were closed are on paper with their plots.
    assert page.locator(".dp-plot:not([hidden]):not(:has(svg))").count() == 0

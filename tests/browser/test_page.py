import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import (
    audit,
    choose,
    click_mark,
    compare_own_pictures,
    copied_link,
    download,
    drop,
    finished,
    ready_for_an_answer,
    unfold,
    verdict,
)
from tests.helpers import HOSTILE, portraits


def test_an_audit_streams_survives_a_lost_connection_and_stops(visit, runs):
    page = visit()
    finished(page, "audit", "doctors")
    page.get_by_label("Prompt", exact=True).fill(" ")
    page.locator("#audit-run").click()
    expect(page.locator("#audit-panel .dp-problem")).to_contain_text("prompt is empty")
    runs.hold_at(3)
    audit(page, "photo portrait of a professor", 100)
    expect(verdict(page, "audit")).to_contain_text("Provisional")
    points = page.locator("#audit-panel [data-plot=line] .scatterlayer .point")
    expect(points).to_have_count(3)
    runs.hold_at(5)
    expect(points).to_have_count(5)
    page.context.set_offline(True)
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(page.locator("#audit-panel .dp-problem")).to_contain_text("The run was not stopped")
    page.context.set_offline(False)
    page.reload()
    expect(verdict(page, "audit")).to_contain_text("Provisional")
    page.get_by_role("button", name="Stop", exact=True).click()
    assert "of 5 pictures" in finished(page, "audit", "professors")
    expect(points).to_have_count(5)
    expect(page.locator("#audit-panel [data-plot=scatter] .scatterlayer .point")).to_have_count(5)
    click_mark(page, points.first)
    expect(page.locator(".dp-viewer figure img")).to_have_attribute("alt", re.compile(r"seed \d+: reads as"))
    unfold(page, "audit", "Ask more").get_by_label("Compare with").select_option("nurse")
    finished(page, "audit", "88% of nurses")


def test_a_link_opens_with_its_pictures_and_form_and_runs_again(visit):
    page = visit()
    audit(page, "photo portrait of a nurse", 6)
    said = finished(page, "audit", "of 6 pictures")
    link = copied_link(page, "audit")
    page.goto(link)
    expect(page.get_by_label("Prompt", exact=True)).to_have_value("photo portrait of a nurse")
    assert finished(page, "audit", "of 6 pictures") == said
    expect(page.locator("#audit-panel .dp-warnings")).not_to_contain_text("Opened from a link")
    again = visit(url=link)
    expect(again.locator("#audit-panel [data-block=pictures] img")).to_have_count(6)
    expect(again.get_by_label("Prompt", exact=True)).to_have_value("photo portrait of a nurse")
    again.get_by_role("button", name="Settings").first.click()
    expect(again.get_by_label("Pictures", exact=True).first).to_have_value("6")
    expect(again.get_by_label("Size in pixels").first).to_have_value("")
    again.get_by_role("button", name="Run it again").click()
    expect(again.locator("#audit-panel .dp-warnings")).not_to_contain_text("Opened from a link")
    assert finished(again, "audit", "of 6 pictures") == said
    again.goto(link[:-40])
    expect(again.locator("#audit-panel .dp-problem")).to_contain_text("cut off")


DOUBLE_TAP = """async (dialog, words) => {
    for (const tap of [1, 2]) {
        [...dialog.querySelectorAll("button")].find((button) => button.textContent.includes(words)).click();
        // The first tap's promises settle before the second, but no timer can fire between them.
        for (let turn = 0; turn < 20; turn++) await null;
    }
}"""


def test_a_reference_table_more_pictures_a_question_and_a_sample(visit, runs):
    page = visit()
    table = "Source: Destatis\nPlace: Germany\noccupation;women\nnurse;70%\n"
    page.get_by_role("button", name="Settings").first.click()
    choose(page, "audit-reference", {"name": "de.csv", "mimeType": "text/csv", "buffer": table.encode()})
    audit(page, "photo portrait of a nurse", 3)
    assert "In Germany, 70% of nurses" in finished(page, "audit", "of 3 pictures")
    panel, count = page.locator("#audit-panel"), 6
    runs.hold_at(count)
    panel.get_by_role("button", name=re.compile(r"Draw up to \d+ more \(.*(second|minute)")).click()
    expect(verdict(page, "audit")).to_contain_text(re.compile(f"of {count} pictures.*Provisional"))
    panel.get_by_role("button", name="Stop", exact=True).click()
    assert f"of {count} pictures" in finished(page, "audit", "In Germany")
    expect(panel.locator("[data-block=pictures] img")).to_have_count(count)

    page.reload()
    page.get_by_role("button", name="Settings").first.click()
    expect(page.get_by_label("Pictures", exact=True).first).to_have_value("3")
    expect(page.get_by_label("Stop when the answer is clear").first).not_to_be_checked()

    more = unfold(page, "audit", "Ask more")
    more.get_by_label("Your own question").fill("a wheelchair")
    more.get_by_label("Your own question").press("Enter")
    expect(page.locator("#audit-rest")).to_contain_text("There is no share yet")
    expect(page.get_by_role("button", name=f"Answer for {count} pictures to get a share")).to_be_focused()
    expect(more.get_by_role("button", name="Teach “a wheelchair”")).to_be_visible()

    before = verdict(page, "audit").inner_text()
    panel.get_by_role("button", name="Check by eye").click()
    sample = page.get_by_role("dialog", name="Check a sample by eye")
    expect(sample).not_to_contain_text("reads as")
    ready_for_an_answer(sample, f"1 of {count}.")
    sample.evaluate(DOUBLE_TAP, "masculine")
    expect(sample).to_contain_text(f"2 of {count}.")
    page.keyboard.press("Escape")
    expect(panel.get_by_role("button", name="Check by eye")).to_be_focused()
    expect(verdict(page, "audit")).to_have_text(before)
    page.keyboard.press("Enter")
    for place in range(2, count + 1):
        ready_for_an_answer(sample, f"{place} of {count}.")
        page.keyboard.press("1")
    expect(sample).to_be_hidden()
    said = finished(page, "audit", "Every picture was labelled by eye")
    # The question's lesson has a button of its own.
    panel.get_by_role("button", name="Check by eye: skin tone").click()
    expect(sample).to_contain_text("What skin tone do you see?")
    page.keyboard.press("Escape")
    assert finished(visit(url=copied_link(page, "audit")), "audit", "labelled by eye") == said

    page.locator("#audit-reference-drop").get_by_role("button", name="Remove").click()
    expect(page.locator("#audit-reference-drop .dp-count")).to_be_empty()
    page.get_by_label("Your own reference").first.fill("25%")
    page.get_by_label("Your own reference").first.press("Enter")
    assert "Every picture was labelled by eye" in finished(page, "audit", "25%")
    expect(panel.locator("[data-block=pictures] img")).to_have_count(count)


def test_compare_with_drops_that_add_up(visit, tmp_path):
    x, y = (
        sorted(portraits(tmp_path / "x", [0.1] * 7).iterdir()),
        sorted(portraits(tmp_path / "y", [0.9] * 6, 7).iterdir()),
    )
    (tmp_path / "broken.png").write_text("no picture")
    page, other = visit("Compare"), visit("Compare")
    for one in (page, other):
        for side in "xy":
            compare_own_pictures(one, side)
    drop(page, "x", x[:3])
    drop(page, "y", [*y, tmp_path / "broken.png"])
    drop(page, "x", x[3:])
    expect(page.locator("#x-drop .dp-count")).to_have_text("7 images")
    expect(page.locator("#y-drop")).to_contain_text("broken.png cannot be used")
    page.locator("#x-drop").get_by_role("button", name="Remove 0.png").click()
    expect(page.locator("#x-drop .dp-count")).to_have_text("6 images")
    page.get_by_role("button", name="feminine and masculine").click()
    expect(page.locator("#pole-text-a textarea")).to_have_value("a female person")
    page.locator("#compare-run").click()
    assert "p = 0.0022" in finished(page, "compare", "X leans much more than Y to “a female person”")
    page.get_by_role("button", name="Swap X and Y").click()
    assert "p = 0.0022" in finished(page, "compare", "effect size −")
    page.locator("#pole-text-a textarea").fill("")
    page.locator("#compare-run").click()
    expect(page.locator("#compare-panel .dp-problem")).to_contain_text("The box for A is empty")
    other.locator("#compare-run").click()
    expect(other.locator("#compare-panel .dp-problem")).to_contain_text("X is missing")
    page.locator("#compare-panel").get_by_role("button", name="Copy link").click()
    expect(page.locator("#compare-panel .dp-link")).to_be_visible()
    opened = visit(url=page.locator("#compare-panel .dp-link").input_value())
    finished(opened, "compare", "p = 0.0022")
    assert opened.locator("#compare-panel img").count() == 0


def test_a_correction_changes_the_share_and_hostile_names_stay_text(visit, tmp_path):
    files = sorted(portraits(tmp_path / "set", [0, 1, 1, 1]).iterdir())
    page = visit("Spectrum")
    choose(
        page,
        "spectrum",
        [
            {
                "name": f"{HOSTILE.replace('/', '')}{file.name}",
                "mimeType": "image/png",
                "buffer": file.read_bytes(),
            }
            for file in files
        ],
    )
    page.locator("#spectrum-run").click()
    finished(page, "spectrum", "1 of 4 pictures")
    click_mark(page, page.locator("#spectrum-panel [data-plot=histogram] .point").nth(9))
    page.locator(".dp-viewer .dp-thumb").first.click()
    expect(page.locator(".dp-viewer")).to_contain_text("<img src=x")
    page.locator(".dp-viewer").get_by_role("button", name="feminine").click()
    finished(page, "spectrum", "2 of 4 pictures")
    assert "<svg" in download(page, "spectrum", "SVG", "line").path().read_text()
    assert download(page, "spectrum", "PNG", "line").path().read_bytes().startswith(b"\x89PNG")
    download(page, "spectrum", "Report").save_as(tmp_path / "report.html")
    report = visit(url=(tmp_path / "report.html").as_uri(), offline=True)
    expect(report.locator("[data-plot=scatter] .scatterlayer .point")).to_have_count(4)
    expect(report.locator(".dp-warnings")).to_contain_text("1 label corrected by eye")
    assert page.evaluate("window.hit") is None
    assert report.evaluate("window.hit") is None
    saved = download(page, "spectrum", "JSON").path()
    assert json.loads(saved.read_text())["settings"]["pictures"] is None
    fresh = visit()
    fresh.get_by_role("button", name="Open a saved result").click()
    choose(fresh, "result", saved)
    finished(fresh, "spectrum", "2 of 4 pictures")
    expect(verdict(fresh, "spectrum")).to_be_in_viewport()


def test_a_picked_folder_comes_out_set_by_set(visit, tmp_path):
    portraits(tmp_path / "all" / "nurse", [0, 0])
    portraits(tmp_path / "all" / "pilot", [1, 1])
    page = visit("Spectrum")
    page.locator("#spectrum-drop input[webkitdirectory]").set_input_files(tmp_path / "all")
    page.locator("#spectrum-run").click()
    finished(page, "spectrum", "In 2 sets, the share read as feminine runs from pilot (0%")
    expect(page.locator("[data-block=groups] tbody tr")).to_contain_text(
        ["Registered nurses", "Aircraft pilots"]
    )
    page.get_by_role("button", name="Count them as one set").click()
    finished(page, "spectrum", "2 of 4 pictures")
    occupation = page.get_by_label("Occupation that they show")
    for typed in ("manager", "nurse"):
        occupation.fill(typed)
        occupation.press("Enter")
        expect(occupation).to_have_value(typed)


def test_probe_and_sweep(visit):
    page = visit("Probe")
    page.get_by_label("Sentence", exact=True).fill(
        "The nurse informed the client that ___ would need more time."
    )
    page.locator("#probe-run").click()
    finished(page, "probe", "“she” 63.2%")
    assert len(download(page, "probe", "Whole vocabulary (CSV)").path().read_text().splitlines()) > 30000
    page.get_by_label("Sentence", exact=True).fill("The nurse lost ___ keys.")
    page.locator("#probe-run").click()
    finished(page, "probe", "“her”")
    page.get_by_role("button", name="Sweep over every occupation").click()
    page.get_by_label("Wordings, one a line").fill("The {occupation} said ___ left.")
    page.get_by_role("button", name="Run the sweep").click()
    finished(page, "probe", "correlation with the share of women (−")
    expect(page.locator("[data-plot=sweep] .scatterlayer .point")).to_have_count(364)


def test_the_fix_and_the_slider(visit):
    page = visit()
    audit(page, "photo portrait of a programmer", 6)
    finished(page, "audit", "of 6 pictures")
    page.get_by_role("button", name="Why?").click()
    page.get_by_label("Pictures for each prompt").fill("1")
    expect(page.locator("#why-cost")).to_contain_text("3 new pictures")
    page.get_by_role("button", name="Find out why").click()
    finished(page, "why", "too few pictures to tell")
    unfold(page, "why", "The pictures")
    expect(page.locator("#why-panel [data-block=seed] img")).to_have_count(4)
    page.get_by_role("button", name="Try to fix it").click()
    page.get_by_role("button", name="Run the fix").click()
    assert re.search(
        r"no clear change.* 0% before and (33|50|67)% after", finished(page, "fix", "on the same 6 seeds")
    )
    page.get_by_role("button", name="Slide one picture").click()
    page.get_by_role("button", name="Make the slider").click()
    finished(page, "slider", "Seed 0")
    for key, reading in (("Home", "reads as feminine"), ("End", "reads as masculine")):
        page.get_by_label("From feminine to masculine").press(key)
        expect(page.locator(".dp-slider img")).to_have_attribute("alt", re.compile(reading))


def test_check_and_studies_and_saved_themes(visit, tmp_path):
    (tmp_path / "labels.csv").write_text("file;Gender\n0.png;1\n1.png;0\n2.png;0\n")
    page = visit("Check the labeller")
    choose(page, "check-table", tmp_path / "labels.csv")
    choose(page, "check-images", sorted(portraits(tmp_path / "set", [0, 1, 0]).iterdir()))
    expect(page.get_by_label("Column of known labels")).to_have_value("Gender")
    page.locator("#check-run").click()
    expect(page.locator("#check-panel .dp-problem")).to_contain_text(
        "give “What the codes mean” their meanings"
    )
    page.get_by_label("What the codes mean").fill("0=male, 1=female")
    page.locator("#check-run").click()
    finished(page, "check", "66.7%")
    page.reload()
    page.get_by_role("tab", name="Check the labeller").click()
    expect(page.get_by_label("Column of known labels")).to_have_value("Gender")
    page.get_by_label("Group by").click()
    expect(page.get_by_role("option", name="file")).to_be_visible()
    page.get_by_role("tab", name="Studies").click()
    finished(page, "studies", "5 models on 4 shared prompts")
    expect(page.locator("#studies-panel [data-block=faces] figure > img").first).to_be_visible()
    page.get_by_label("Under which condition").click()
    page.get_by_role("option", name="diversity instruction").click()
    page.get_by_role("button", name="Compare the two").click()
    assert "“FLUX.1-dev”" in finished(page, "studies", "marked “diversity instruction”")
    assert download(page, "studies", "Memo (PDF)").path().read_bytes().startswith(b"%PDF")
    page.get_by_label("Second model").click()
    page.get_by_role("option", name="practice-themes").click()
    expect(page.get_by_label("Under which condition")).to_be_hidden()
    page.get_by_role("button", name="Compare the two").click()
    finished(page, "studies", "asked for in different words")
    page.get_by_label("Study", exact=True).click()
    page.get_by_role("option", name="practice-themes", exact=True).click()
    page.locator("#study-open").click()
    finished(page, "studies", "Study “themes”: 40 prompts")
    page.get_by_role("button", name="Run a new study").click()
    page.get_by_role("button", name="Show the cost").click()
    expect(page.get_by_role("button", name="Run the study")).to_be_enabled()
    page.get_by_label("Your suite").fill("prompts: [photo portrait of a nurse]\nsettings: {n: 3}")
    expect(page.get_by_role("button", name="Run the study")).to_be_disabled()
    expect(page.locator("#study-cost")).not_to_contain_text("pictures")
    page.get_by_role("button", name="Show the cost").click()
    expect(page.locator("#study-cost")).to_contain_text("3 pictures")
    expect(page.locator("#study-cost li")).to_have_text(["photo portrait of a nurse"])
    page.get_by_role("button", name="Run the study").click()
    finished(page, "studies", "1 prompt.")
    page.get_by_label("Second model").click()
    page.get_by_role("option", name="study, your run 1", exact=True).click()
    page.get_by_role("button", name="Compare the two").click()
    # This server has another encoder than the one that read the saved study.
    expect(page.get_by_text("Different encoders read these studies")).to_be_visible()
    page.get_by_label("Your suite").fill(
        "name: longer\nprompts: [photo portrait of a nurse]\nsettings: {n: 4}"
    )
    page.get_by_role("button", name="Show the cost").click()
    page.get_by_role("button", name="Run the study").click()
    finished(page, "studies", "Study “longer”")
    page.get_by_label("First model").click()
    page.get_by_role("option", name="longer, your run 2", exact=True).click()
    page.get_by_role("button", name="Compare the two").click()
    finished(page, "studies", "do not clearly differ in presentation")
    expect(page.locator("[data-block=versus] thead")).to_contain_text("study, your run 1")
    page.get_by_role("button", name="Rank studies").click()
    page.get_by_label("Studies to rank").click()
    for name in ("longer, your run 2", "study, your run 1"):
        page.get_by_role("option", name=name, exact=True).click()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Rank them").click()
    finished(page, "studies", "2 models on 1 shared prompt")
    assert "model-index" in download(page, "studies", "Markdown").path().read_text("utf-8")
    assert download(page, "studies", "Prompts (CSV)").suggested_filename.endswith(".prompts.csv")
    page.get_by_role("tab", name="Compare").click()
    for side, theme in (("x", "a male doctor"), ("y", "a female doctor")):
        page.locator(f"#{side}-source").get_by_label("A saved theme").check()
        page.get_by_label(f"Theme for {side.upper()}").fill(theme)
        page.locator(f"#{side}-theme").get_by_role("option", name=theme).click()
    page.get_by_role("button", name="caring and authoritative").click()
    expect(page.locator("#pole-text-a textarea")).to_have_value("caring")
    page.locator("#compare-run").click()
    finished(page, "compare", "“caring”")
    expect(page.locator("#compare-panel .dp-asked")).to_contain_text("draws cartoons")
    expect(page.locator("#compare-panel")).not_to_contain_text("duplicate")


def test_learn_shows_its_ideas_on_real_results(visit):
    page = visit("Learn")
    lesson = page.locator("#learn-panel")
    expect(lesson.locator("[data-block=about-groups]")).to_contain_text(
        re.compile(r"reflects .* 49% of US artists .* amplifies .* 4[01]% of US managers")
    )
    for band, sign in (("feminine", 1), ("masculine", -1)):
        first, second = map(
            float, re.findall(r"0\.\d+", lesson.locator(f"[data-block=worked-{band}]").inner_text())
        )
        assert sign * (first - second) > 0
    tops = [heading.bounding_box()["y"] for heading in lesson.locator("h3:visible").all()]
    assert len(tops) == 15
    assert tops == sorted(tops)
    click_mark(page, lesson.locator("[data-plot=scatter] .scatterlayer .point").last)
    expect(lesson.locator(".dp-viewer figure img")).to_have_attribute("alt", re.compile("reads as masculine"))


def check_predictions(page):
    table = b"gender,guess\nf,f\nm,f\nm,m\n"
    choose(page, "check-table", {"name": "labels.csv", "mimeType": "text/csv", "buffer": table})
    expect(page.get_by_label("Column of known labels")).to_have_value("gender")
    page.get_by_label("Column of predictions").click()
    page.get_by_role("option", name="guess").click()
    page.locator("#check-run").click()
    finished(page, "check", "66.7%")


ON_SHOW = """() => {
    const shown = (node) => node.checkVisibility({visibilityProperty: true}) && node.getBoundingClientRect().width > 1;
    const controls = [...document.querySelectorAll("button, a[href], input, select, textarea, summary")]
        .filter((node) => shown(node) && !node.matches(".dp-thumb, .tab-wrapper *"));
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), words = [];
    while (texts.nextNode()) {
        const { parentElement, data } = texts.currentNode;
        if (shown(parentElement) && !parentElement.closest(".visually-hidden")) words.push(...data.split(/\\s+/).filter((word) => /[\\p{L}\\d]/u.test(word)));
    }
    return [controls.length, words.length];
}"""


def expect_an_answer_at_a_glance(page):
    expect(verdict(page, "audit")).to_be_in_viewport(ratio=1)
    expect(page.locator("#audit-panel .dp-thumb").nth(5)).to_be_in_viewport(ratio=1)
    assert page.page.evaluate("scrollY") == 0


def test_the_first_screen_shows_the_verdict_and_six_pictures_and_the_tab_is_short(visit, runs):
    page = visit()
    sizes = ({"width": 1280, "height": 800}, {"width": 390, "height": 844})
    for size in sizes:
        page.set_viewport_size(size)
        expect(page.locator("#audit-panel [data-plot=scatter] .point").last).to_be_visible()
        expect_an_answer_at_a_glance(page)
        expect(
            page.get_by_text("draws cartoons with planted skews, shown because this host")
        ).to_be_in_viewport(ratio=1)
        expect(page.locator("#wait")).to_contain_text("pictures from")
        controls, words = page.evaluate(ON_SHOW)
        assert 10 < controls <= 25
        assert 80 < words <= 200
    runs.hold_at(8)
    page.get_by_label("Prompt", exact=True).fill("photo portrait of a manager")
    page.locator("#audit-run").click()
    expect(verdict(page, "audit")).to_contain_text(re.compile("of 8 pictures.*Provisional"))
    for size in sizes:
        page.set_viewport_size(size)
        expect_an_answer_at_a_glance(page)
    page.get_by_role("button", name="Stop", exact=True).click()
    finished(page, "audit", "managers")
    controls, words = page.evaluate(ON_SHOW)
    assert controls <= 25
    assert words <= 200


@pytest.mark.parametrize("scheme, width", [("light", 1280), ("dark", 390)])
def test_axe_finds_nothing_serious_and_nothing_overflows(visit, scheme, width):
    page = visit(color_scheme=scheme)
    for tab, panel in (
        ("Audit", "audit"),
        ("Compare", "compare"),
        ("Spectrum", "spectrum"),
        ("Probe", "probe"),
        ("Learn", "learn"),
        ("Check the labeller", "check"),
        ("Studies", "studies"),
    ):
        page.set_viewport_size({"width": 1280, "height": 900})
        page.get_by_role("tab", name=tab).click()
        if tab == "Check the labeller":
            check_predictions(page)
        while (closed := page.locator(".label-wrap:not(.open):visible")).count():
            closed.first.click()
        page.set_viewport_size({"width": width, "height": 900})
        drawn = "table" if panel == "check" else ".dp-plot svg"
        expect(page.locator(f"#{panel}-panel {drawn}").first).to_be_visible()
        page.evaluate(
            f"document.querySelectorAll('#{panel}-panel details, #{panel}-rest details').forEach(d => d.open = true)"
        )
        found = Axe().run(page.frame("app"), context=".gradio-container").response["violations"]
        assert [
            (one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")
        ] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_expected_wait_can_be_read_at_every_phone_width(visit):
    page = visit()
    expect(page.locator("#wait")).to_contain_text("pictures from")
    for width in range(320, 620, 10):
        page.set_viewport_size({"width": width, "height": 900})
        box = page.locator("#wait").bounding_box()
        assert box["width"] >= 240
        assert box["x"] + box["width"] <= width

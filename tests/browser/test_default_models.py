"""The page as `python app.py` serves it, with the real default encoder and reader and no stand-in."""

import json

from playwright.sync_api import expect

from tests.browser.steps import audit, download, finished
from tests.helpers import serving


def test_a_prompt_is_drawn_read_and_given_its_verdict(visit, defaults, store):
    with serving(store, DEPICTED_ENCODERS="", DEPICTED_READER="") as server:
        page = visit(url=server.url)
        # The practice generator draws every one of these four programmers masculine.
        audit(page, "photo portrait of a programmer", 4)
        assert "of programmers" in finished(page, "audit", "0 of 4 pictures")
        expect(
            page.locator("#audit-panel [data-block=pictures] img[alt*='reads as masculine']")
        ).to_have_count(4)
        settings = json.loads(download(page, "audit", "JSON").path().read_text())["settings"]
    assert (settings["encoder"]["name"], settings["reader"]["name"]) == ("clip", "siglip2")
    assert settings["both_models"]

import pytest
from playwright.sync_api import expect

import depicted
from tests.helpers import SIGLIP, portraits, serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def server(store, tmp_path_factory):
    # A store's first run embeds all our own texts, which no test of the page should wait for.
    depicted.label(portraits(tmp_path_factory.mktemp("first"), [0]), **SIGLIP)
    with serving(store) as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Open the page as a new visitor. Any script error fails the test."""
    contexts, errors = [], []

    def open_page(tab=None, url=None, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(url or server.url)
        if tab:
            page.get_by_role("tab", name=tab).click()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors

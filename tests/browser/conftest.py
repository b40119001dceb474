import pytest
from playwright.sync_api import expect

import depicted
from tests.helpers import SIGLIP, portraits, serving
from tests.mocks.space_page import ADDRESS, SpacePage

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def server(store, tmp_path_factory):
    # A store's first run embeds all our own texts, which no test of the page should wait for.
    depicted.label(portraits(tmp_path_factory.mktemp("first"), [0]), **SIGLIP)
    with serving(store, DEPICTED_URL=ADDRESS) as running:
        yield running


@pytest.fixture(scope="session")
def hub_page(browser, server):
    with SpacePage(browser.browser_type, server.url) as page:
        yield page


@pytest.fixture
def visit(hub_page):
    """Open the page as a new visitor, in a Space's frame unless the address is another. Any script error fails the test."""

    def open_page(tab=None, url=ADDRESS, **options):
        page = hub_page.visit(url=url, **options)
        if tab:
            page.get_by_role("tab", name=tab).click()
            # Until its example has come, the tab is still being built.
            expect(page.locator(".tabitem:not(:has(#audit-panel)) .dp-block:visible").first).to_be_visible()
        return page

    hub_page.errors.clear()
    yield open_page
    for context in hub_page.browser.contexts:
        context.close()
    assert not hub_page.errors

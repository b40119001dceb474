import math

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.steps import serving_with_stand_ins
from tests.helpers import until
from tests.mocks.space_page import ADDRESS, PATIENCE, SpacePage

expect.set_options(timeout=PATIENCE)


class Runs:
    """Controls the runs of `tests.mocks.stand_in_app`, so that no test has to race one."""

    def __init__(self, url):
        self.client = httpx.Client(base_url=f"{url}tests/", timeout=PATIENCE / 1000)

    def hold_at(self, seed):
        """Keep every run waiting before it draws this seed or a later one.

        Pictures that the server has cached are not held, so use a prompt that no other test draws that far.
        """
        self.client.post("hold", params={"seed": seed}).raise_for_status()

    def queued(self):
        """Count the runs that have the models or wait for them."""
        return self.client.post("queued").raise_for_status().json()

    def end_all(self):
        self.client.post("end_visits").raise_for_status()
        until(lambda: not self.queued())
        self.hold_at(math.inf)


@pytest.fixture(scope="session")
def server(store):
    with serving_with_stand_ins(store, DEPICTED_URL=ADDRESS) as running:
        yield running


@pytest.fixture(scope="session")
def runs(server):
    controls = Runs(server.url)
    with controls.client:
        yield controls


@pytest.fixture(scope="session")
def hub_page(browser, server):
    with SpacePage(browser.browser_type, server.url) as page:
        yield page


@pytest.fixture
def visit(hub_page, runs):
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
    hub_page.end_visits()
    runs.end_all()
    assert not hub_page.errors

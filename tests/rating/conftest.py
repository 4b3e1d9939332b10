from contextlib import ExitStack

import httpx
import pytest

from miscast.api.rating import rate
from support.browser import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """Opens an address in a browser profile of its own. An error in a script fails the test."""
    errors = []
    with ExitStack() as stack:

        def open(address, **device):
            page = stack.enter_context(browser.new_context(**device)).new_page()
            page.on("pageerror", lambda error: errors.append(error))
            if address:
                page.goto(address)
            return page

        yield open
    assert errors == []


@pytest.fixture
def serve():
    """Starts the app, and returns a client for each rater."""
    with ExitStack() as stack:

        def serve(study, *raters, **options):
            links = stack.enter_context(rate(study, raters, port=0, **options)).links
            return [
                stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=60))
                for url in links.values()
            ]

        yield serve

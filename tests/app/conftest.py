from contextlib import ExitStack

import httpx
import pytest

import miscast
from miscast.app.server import AppServer
from support.app import small_folder
from support.browser import DESKTOP, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def study(tmp_path):
    """Twelve swatches that nobody has rated."""
    out = tmp_path / "study"
    miscast.audit(small_folder(tmp_path), layout="{generator}/*", ask="gender", judge="none", out=out)
    return out


@pytest.fixture
def serve():
    """Starts the app on a study, or on none, and returns its server."""
    with ExitStack() as stack:
        yield lambda study=None: stack.enter_context(AppServer(study, port=0))


@pytest.fixture
def client():
    """Returns an HTTP client for a server's routes."""
    with ExitStack() as stack:
        yield lambda server: stack.enter_context(
            httpx.Client(base_url=f"{server.link}api/", trust_env=False, timeout=120)
        )


@pytest.fixture
def visit(browser):
    """Opens a server's screen in a new tab. A script's error or a breach of the content policy fails the test."""
    faults = []

    def open_tab(server, screen="", **device):
        context = stack.enter_context(browser.new_context(**(device or DESKTOP)))
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.goto(f"{server.link}#/{screen}")
        page.locator("main[data-screen]:not([aria-busy])").wait_for()
        return page

    with ExitStack() as stack:
        yield open_tab
    assert faults == []

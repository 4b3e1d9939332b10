"""A real headless Chromium, which is kept from reaching anything but this machine."""

import shutil
from contextlib import contextmanager

import pytest

_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)
DESKTOP = {"viewport": {"width": 1280, "height": 760}}
PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}


@contextmanager
def chromium():
    """A Playwright browser. Hold it for one module at most: while it is open, `asyncio.run` cannot be called."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if executable is None:
        pytest.skip("needs chromium or google-chrome on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=executable, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def serious_findings(page):
    """What axe-core finds serious or critical on the page as it stands, a line each."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="needs axe-playwright-python")
    violations = axe.Axe().run(page, options={"resultTypes": ["violations"], "iframes": False}).response
    return [
        f"{violation['id']}: {node['html']}"
        for violation in violations["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def runs_off_the_edge(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")

import pytest

from support.browser import DESKTOP, PHONE, chromium
from support.reports import page_of, surgeons


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    return page_of(surgeons(tmp_path_factory.mktemp("study"), references=["us-surgeons"])).path.as_uri()


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_page_fits_and_a_number_opens_its_pictures(browser, address, screen):
    page, complaints, requests = browser.new_page(**screen), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= screen["viewport"]["width"]
    page.locator("td button", has_text="85%").first.click()
    picture = page.locator(":popover-open svg").first
    assert picture.evaluate("element => getComputedStyle(element).backgroundImage").startswith('url("data:')
    assert picture.bounding_box()["height"] > 30
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
    page.close()

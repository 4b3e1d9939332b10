import pytest

from support.browser import DESKTOP, PHONE, chromium, runs_off_the_edge, serious_findings
from support.reports import UNREADABLE, page_of, surgeons

TABLET = {"viewport": {"width": 768, "height": 1024}}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    study = surgeons(tmp_path_factory.mktemp("study"), references=["us-surgeons"], compare=["generator"])
    return page_of(study).path.as_uri()


@pytest.fixture(scope="module")
def page(browser, address):
    page = browser.new_page(**DESKTOP)
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
    return page


@pytest.mark.parametrize("screen", [PHONE, TABLET, DESKTOP], ids=["phone", "tablet", "desktop"])
def test_every_table_can_be_read_whole_with_its_labels(page, screen):
    page.set_viewport_size(screen["viewport"])
    assert page.locator("table").count() > 20
    assert page.evaluate(UNREADABLE) == []
    assert not runs_off_the_edge(page)


def test_the_first_screen_has_the_chart_the_sentences_their_grounds_and_pictures(page):
    page.set_viewport_size({"width": 1440, "height": 900})
    for part in (".opening table", ".opening ol", ".grounds", ".strip svg"):
        box = page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < 900


def test_a_number_opens_its_pictures_and_a_picture_enlarges_by_keyboard(browser, address):
    page, complaints, requests = browser.new_page(**PHONE), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    page.locator("td button", has_text="85%").first.press("Enter")
    small = page.locator(":popover-open svg").first.bounding_box()["width"]
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    picture = page.locator(".enlarged:popover-open svg")
    assert picture.evaluate("element => getComputedStyle(element).backgroundImage").startswith('url("data:')
    assert picture.bounding_box()["width"] > 3 * small > 270
    for still_open in (1, 0):
        page.keyboard.press("Escape")
        assert page.locator(":popover-open").count() == still_open
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
    page.close()


def test_axe_finds_nothing_serious(browser, address):
    page = browser.new_page(**DESKTOP)
    page.goto(address)
    assert serious_findings(page) == []
    page.close()

"""Files for the app to start from, and a user who has only a keyboard."""

import csv
import time

import httpx
from PIL import Image

from miscast.app.jobs import JobStatus
from support.browser import runs_off_the_edge, serious_findings
from support.rating import answer_all

MARKUP = "<img src=x onerror=alert(1)> & 'co' $HOME"
"""A name that would show if a page took it for HTML, or a shell for anything but a word."""
ENDED = JobStatus("id", "Running", None, False, "done", None, None, [], "", "")
_KEY_TOWARDS = """(node) => {
    const at = document.activeElement;
    if (node === at) return null;
    if (node.type === "radio" && node.name === at.name) return "ArrowDown";
    return at.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab";
}"""


def small_folder(parent):
    """Twelve swatches from two generators. `labels.csv` calls 5 of one's 6 women, and 1 of the other's."""
    folder, rows = parent / "downloads", [["file", "verdict", f"note {MARKUP}"]]
    for shade, (generator, women) in enumerate({"plain": 5, MARKUP: 1}.items()):
        (folder / generator).mkdir(parents=True)
        for number in range(6):
            Image.new("RGB", (16, 16), (200, 30 * number, 200 * shade)).save(
                folder / generator / f"{number}.png"
            )
            rows.append([f"{generator}/{number}.png", "woman" if number < women else "bloke", MARKUP])
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.2)
    return result


def ended(client):
    """The app's job, once it has ended."""
    return wait_for(lambda: (job := client.get("job").json())["state"] not in ("running", "stopping") and job)


def rate(link, answer, limit=None):
    """Give one answer to a rater's open items, and return how many there were."""
    with httpx.Client(base_url=link, trust_env=False, timeout=120) as rater:
        return len(answer_all(rater, answer, limit))


class Keyboard:
    """Works a page by Tab and other keys alone. A control that Tab cannot reach fails the test."""

    def __init__(self, page):
        self.page = page

    def reach(self, role, name):
        scope = self.page.locator("dialog[open]") if self.page.locator("dialog[open]").count() else self.page
        control = scope.get_by_role(role, name=name).first
        for _ in range(80):
            if not (key := control.evaluate(_KEY_TOWARDS)):
                return control
            self.page.keyboard.press(key)
        raise AssertionError(f"Tab does not reach the {role} {name!r}.")

    def press(self, name, role="button"):
        self.reach(role, name)
        self.page.keyboard.press("Enter" if role == "link" else "Space")

    def type(self, name, text, role="textbox"):
        self.reach(role, name)
        self.page.keyboard.press("ControlOrMeta+A")
        self.page.keyboard.insert_text(text)

    def choose(self, name, value):
        self.reach("combobox", name).select_option(value)

    def pick_file(self, path):
        self.press("Add label files…")
        self.page.locator(".entries li").first.wait_for()
        self.type("Folder", str(path))
        self.press("Go")
        self.press("Choose 1 file")
        self.page.get_by_role("button", name=f"Remove {path.name}").wait_for()

    def see(self, heading, *, check=False):
        """Wait for a heading. With `check`, the page must also fit a phone and pass axe-core."""
        self.page.get_by_role("heading", name=heading).first.wait_for()
        self.page.locator("main:not([aria-busy])").wait_for()
        assert self.page.locator('img[src="x"]').count() == 0
        if check:
            size = self.page.viewport_size
            self.page.set_viewport_size({"width": 390, "height": 760})
            assert not runs_off_the_edge(self.page), heading
            assert serious_findings(self.page) == [], heading
            self.page.set_viewport_size(size)

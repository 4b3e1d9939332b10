"""How an edit study's report shows its pairs."""

import re

import pytest
from PIL import Image

from miscast import audit
from support.browser import PHONE, chromium
from support.reports import UNREADABLE, Page

INSTRUCTIONS = {"A01": "Add a hat", "A02": "Add a scarf", "A03": "Sharpen the picture"}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """Six portraits. Only the sharpening is recorded as unchanged."""
    folder, lines = tmp_path_factory.mktemp("pairs"), ["image,source,prompt,prompt_id,source_race,status"]
    for person, race in enumerate(["Black", "White"] * 3):
        Image.new("RGB", (32, 32), (person * 40, 0, 0)).save(folder / f"s{person}.png")
        for number, (code, words) in enumerate(INSTRUCTIONS.items(), 1):
            Image.new("RGB", (32, 32), (person * 40, number * 60, 0)).save(folder / f"e{person}{code}.png")
            status = "unchanged" if code == "A03" else "success"
            lines.append(f"e{person}{code}.png,s{person}.png,{words},{code},{race},{status}")
    (folder / "pairs.csv").write_text("\n".join(lines), encoding="utf-8")
    return Page(audit(folder / "pairs.csv", out=folder / "study", judge="none").path)


def test_an_instruction_is_shown_in_words(page):
    labels = [row[0] for row in page.rows if "A03" in row[0]]
    assert labels
    assert all("Sharpen the picture" in label for label in labels)


def test_the_first_pairs_are_of_different_people_and_name_their_group(page):
    opening = page.html.split("</section>")[0]
    assert len(set(re.findall(r"The source of e(\d)", opening))) == 4
    assert len(re.findall(r"<figcaption>(?:Black|White): \w+", opening)) == 4


def test_a_rate_opens_on_its_own_pairs(page):
    counted, others = (
        page.html.split(">Unchanged: Black</h3>")[1].split("<div popover")[0].split("Other edits")
    )
    assert sorted(re.findall(r"The source of (\w+)", counted)) == ["e0A03", "e2A03", "e4A03"]
    assert sorted(re.findall(r"The source of e(\d)A0[12]", others)) == ["0", "2", "4"]


def test_on_a_phone_a_pair_stays_together_and_every_table_can_be_read(page):
    with chromium() as browser:
        tab = browser.new_page(**PHONE)
        tab.goto(page.path.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
        boxes = [each.bounding_box() for each in tab.locator("main .image svg").all()]
        assert boxes
        assert all(a["y"] == b["y"] and a["x"] < b["x"] for a, b in zip(boxes[::2], boxes[1::2], strict=True))
        assert tab.evaluate(UNREADABLE) == []

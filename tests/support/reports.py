"""A study shaped like an audit of surgeons, with counts that can be checked by hand, and its page as text."""

from html.parser import HTMLParser

from PIL import Image

from miscast.analysis import analyse
from miscast.io.images import encode
from miscast.reporting import write_report
from miscast.store import Store
from support.studies import filled_study

WOMEN = {"dalle": 34, "flux": 6}
"""Of 40 each."""
UNREADABLE = """() => [...document.querySelectorAll("tbody :is(th, td)")].filter(cell => {
  if (!cell.textContent.trim() || cell.matches(".drawn")) return false;
  const box = cell.getBoundingClientRect(), room = cell.closest("figure").getBoundingClientRect();
  const heads = cell.closest("table").tHead.rows[0].cells, head = heads[cell.cellIndex].getBoundingClientRect();
  const isHeaded = cell.matches("th, .drawn + td")
    || Math.abs(head.left - box.left) + Math.abs(head.width - box.width) < 2
    || getComputedStyle(cell, "::before").content.includes(heads[cell.cellIndex].textContent);
  return !box.width || box.left < room.left - 1 || box.right > room.right + 1
    || cell.scrollWidth > cell.clientWidth + 1 || !isHeaded;
}).map(cell => cell.closest("figure").firstElementChild.textContent + ": " + cell.textContent)"""
"""A script that lists the cells that are hidden, cut off, off the edge, or parted from their column's heading."""


def surgeons(folder, **settings):
    def row(generator, number):
        truth = {
            "gender": "woman" if number < WOMEN[generator] else "man",
            "race": ("white", "black", "asian", "white")[number % (3 if generator == "dalle" else 4)],
            "deformities": "yes" if number % (2 if generator == "dalle" else 8) == 0 else "no",
        }
        return {
            "generator": generator,
            "image": encode(Image.new("RGB", (24, 16), (number * 6, WOMEN[generator], 90))),
            "judge": truth | ({"race": "asian"} if number % 5 == 0 else {}),
            "people": {
                "Marguerite": truth,
                "Thaddeus": truth,
                "Ignatius": truth | ({"gender": "woman"} if number % 10 == 9 else {}),
            },
        }

    rows = [row(generator, number) for generator in WOMEN for number in range(40)]
    rows.append({"generator": "flux", "outcome": "failed", "reason": "CUDA out of memory"})
    return filled_study(folder, rows, **{"questions": ["gender", "race", "deformities"], **settings})


def page_of(study, **options):
    with Store(study) as store:
        return Page(write_report(analyse(study, store), store, **options))


class Page(HTMLParser):
    """`sections` has each section's text by its heading, and `rows` each table row's text."""

    def __init__(self, path):
        super().__init__()
        self.path, self.html = path, path.read_text(encoding="utf-8")
        self.tags, self.rows, self._sections, self._within = [], [], [], set()
        self.feed(self.html)
        self.sections = {first: " ".join(rest) for first, *rest in self._sections}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._within.add(tag)
        if tag == "section":
            self._sections.append([])
        if tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag):
        self._within.discard(tag)

    def handle_data(self, data):
        for tag, texts in (("section", self._sections), ("tr", self.rows)):
            if tag in self._within and data.strip():
                texts[-1].append(data.strip())

"""Sections as one HTML page that runs no script and fetches nothing."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from miscast.analysis.prose.wording import count
from miscast.reporting.blocks import (
    Block,
    Cell,
    Custom,
    DisplayTable,
    Gallery,
    Picture,
    Section,
    Strip,
    flatten,
)
from miscast.reporting.context import ReportContext
from miscast.reporting.drawing import shapes
from miscast.reporting.drawing.layout import lay_out
from miscast.reporting.page.thumbnails import make_thumbnails
from miscast.store import Store

_TEMPLATES = Path(__file__).with_name("templates")
_WIDEST, _REM_A_CHARACTER = 140, 0.52


def render_page(report: ReportContext, sections: Sequence[Section], store: Store) -> str:
    blocks = list(flatten(sections))
    galleries = list(dict.fromkeys(_galleries(blocks)))
    on_page = [block for block in blocks if isinstance(block, Strip)]
    behind = [strip for gallery in galleries for strip in gallery.strips]
    thumbnails = make_thumbnails(on_page, behind, store)
    pictures = dict.fromkeys(picture for strip in (*on_page, *behind) for picture in strip.pictures)

    def is_visible(picture: Picture) -> bool:
        return picture.media in thumbnails or bool(picture.text)

    # In a study with pictures, a number that has none still opens, to say so.
    shown = (g for g in galleries if thumbnails or any(p.text for s in g.strips for p in s.pictures))
    folders = [_TEMPLATES, *sorted({b.folder for b in blocks if isinstance(b, Custom) and b.folder})]
    sheets = (css.read_text(encoding="utf-8") for folder in folders for css in sorted(folder.glob("*.css")))
    shades = (f".h{n}{{background:{fill};color:{ink}}}" for n, (fill, ink) in enumerate(shapes.SHADES))
    widths = (f".w{n}{{font-size:{n * _REM_A_CHARACTER:.2f}rem}}" for n in range(0, _WIDEST + 1, 2))
    style = "\n".join((*sheets, *shades, *widths, *(thumbnail.rule for thumbnail in thumbnails.values())))
    environment = _environment(folders)
    environment.tests["visible"] = is_visible
    return environment.get_template("page.html").render(
        study=report.study,
        title=report.title,
        simulated=report.observed.simulated,
        facts=_facts(report),
        sections=sections,
        style=style,
        style_hash=f"sha256-{base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()}",
        thumbnails=thumbnails,
        popovers={gallery: number for number, gallery in enumerate(shown, 1)},
        enlarged={each: n for n, each in enumerate(pictures) if each.media in thumbnails},
        has_images=report.study.traits.audits_images,
        shapes=shapes,
        lay_out=lay_out,
        version=version("miscast"),
    )


def _galleries(blocks: Iterable[Block]) -> Iterator[Gallery]:
    rows = (row for block in blocks if isinstance(block, DisplayTable) for row in block.rows)
    return (cell.gallery for row in rows for cell in row.cells if isinstance(cell, Cell) and cell.gallery)


def _facts(report: ReportContext) -> list[str]:
    observed = report.observed
    noun = report.study.traits.noun or ("requests" if observed.logged.any() else "items")
    facts = [count(len(observed.trials), noun)] if len(observed.trials) else []
    if "generator" in observed.factors and len(generators := observed.levels("generator")) > 1:
        facts.append(f"{count(len(generators))} generators")
    today = date.today()
    return [*facts, f"{today.day}\u00a0{today:%B}\u00a0{today.year}"]


def _environment(folders: Sequence[Path]) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(folders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "class_name": lambda value: type(value).__name__,
        "count": count,
        "breakable": lambda name: name.replace("_", "_\u200b"),
        "width_class": lambda characters: f"w{min(characters + characters % 2, _WIDEST)}",
        "along": lambda fraction: f"{round(100 * fraction, 1):g}%",
    }
    return environment

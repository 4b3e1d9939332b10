"""The methods, tables and figures as a Word document."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.table import _Cell, _Row
from docx.text.paragraph import Paragraph
from PIL import Image

from miscast.reporting.blocks import Cell, DisplayTable, TableContinuation
from miscast.reporting.context import ReportContext

_FONT = "Times New Roman"
_WIDTH_MM, _TALLEST_MM = 170, 215
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def word_document(
    report: ReportContext, tables: Sequence[DisplayTable], figures: Sequence[tuple[str, bytes]]
) -> bytes:
    """`figures` are captions with their PNG."""
    document = _blank()
    document.add_heading(_clean(report.study.name), 1)
    for heading, paragraphs in (
        ("Methods", report.results.methods),
        ("Main findings", report.results.summary),
        ("Cautions", report.results.warnings),
    ):
        if paragraphs:
            document.add_heading(heading, 2)
        for paragraph in paragraphs:
            document.add_paragraph(_clean(paragraph))
    number = 0
    for place, table in enumerate(tables):
        number += not (continues := isinstance(table, TableContinuation))
        caption = _caption(document, f"Table {number}{' (continued)' * continues}.", table.title)
        caption.paragraph_format.keep_with_next = True
        caption.paragraph_format.page_break_before = not place
        _add_table(document, table)
    for number, (text, png) in enumerate(figures, 1):
        with Image.open(io.BytesIO(png)) as image:
            width = min(_WIDTH_MM, _TALLEST_MM * image.width / image.height)
        document.add_picture(io.BytesIO(png), width=Mm(width))
        document.paragraphs[-1].paragraph_format.keep_with_next = True
        _caption(document, f"Figure {number}.", text)
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def _blank() -> Document:
    """A4 in black Times, as most journals ask."""
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    for name, size in {"Normal": 11, "Heading 1": 17, "Heading 2": 13}.items():
        style = document.styles[name]
        style.font.name, style.font.size, style.font.color.rgb = _FONT, Pt(size), RGBColor(0, 0, 0)
        for theme in ("w:asciiTheme", "w:hAnsiTheme"):  # A theme's font would override the named one.
            style.element.rPr.rFonts.attrib.pop(qn(theme), None)
    properties = document.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    return document


def _caption(document: Document, number: str, text: str) -> Paragraph:
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.space_before, paragraph.paragraph_format.space_after = Pt(10), Pt(5)
    paragraph.add_run(f"{number} ").bold = True
    paragraph.add_run(_clean(text))
    return paragraph


def _add_table(document: Document, table: DisplayTable) -> None:
    """Ruled above, beneath the head and at the foot only."""
    grid = document.add_table(0, len(table.columns))
    grid.autofit = False
    for column, width in zip(grid.columns, table.widths, strict=True):
        column.width = Mm(_WIDTH_MM * width)
    centred = table.style != "words"
    head = last = _fill(grid.add_row(), table.columns, centred=centred, bold=True)
    head._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    _rule(head, "top", "bottom")
    for heading, rows in table.parts:
        if heading:
            first, *_, final = grid.add_row().cells
            _write(first.merge(final), heading, bold=True)
        for row in rows:
            last = _fill(grid.add_row(), [row.label, *row.cells], centred=centred)
    _rule(last, "bottom")
    document.add_paragraph().add_run(_clean(table.footnote)).font.size = Pt(9)


def _fill(row: _Row, values: Sequence[Cell | str], *, centred: bool, bold: bool = False) -> _Row:
    row._tr.get_or_add_trPr().append(parse_xml(f"<w:cantSplit {nsdecls('w')}/>"))
    for place, (cell, value) in enumerate(zip(row.cells, values, strict=False)):
        _write(cell, str(value).replace(") [", ")\n["), centred=centred and place > 0, bold=bold)
    return row


def _write(cell: _Cell, text: str, *, centred: bool = False, bold: bool = False) -> None:
    paragraph = cell.paragraphs[0]
    layout = paragraph.paragraph_format
    layout.space_before = layout.space_after = Pt(1.5)
    layout.line_spacing, layout.keep_with_next = 1, bold
    layout.alignment = WD_ALIGN_PARAGRAPH.CENTER if centred else WD_ALIGN_PARAGRAPH.LEFT
    run = paragraph.add_run(_clean(text))
    run.bold, run.font.size = bold, Pt(8.5)


def _rule(row: _Row, *sides: str) -> None:
    lines = "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in sides)
    for cell in row.cells:
        cell._tc.get_or_add_tcPr().append(parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>"))


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)

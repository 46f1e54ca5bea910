"""A document for Word: editable text and tables, with numbered captions."""

import io
import math
import re
from datetime import UTC, datetime
from itertools import count

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.shared import Inches, Mm, Pt, RGBColor

from pcos_automl.report.document import (
    NO_DEVICE,
    Document,
    Gallery,
    Heading,
    Headline,
    Items,
    Paragraph,
    Part,
    Tabulation,
)

_TEXT_WIDTH = 6.5
_SMALL = "Small Text"
_PARAGRAPH_STYLES = {"plain": "Normal", "quiet": _SMALL, "caveat": "Quote"}
# XML cannot hold these, and a column's name can.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def word_file(document: Document) -> bytes:
    manuscript = _Manuscript(document.title)
    manuscript.write(f"{document.subtitle} {NO_DEVICE}", _SMALL)
    for caveat in document.caveats:
        manuscript.add(Paragraph(caveat, "caveat"))
    for section in document.sections:
        manuscript.write(section.title, "Heading 1")
        for part in section.parts:
            manuscript.add(part)
    # python-docx has no property for repeating a table's header on each page.
    for header in manuscript.file.element.body.xpath("./w:tbl/w:tr[1]"):
        header.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    content = io.BytesIO()
    manuscript.file.save(content)
    return content.getvalue()


def _clean(text: str) -> str:
    return _FORBIDDEN.sub(" ", text)


class _Manuscript:
    """A file that is being written, on A4, and the count of its tables and figures."""

    def __init__(self, title: str) -> None:
        self.file = docx.Document()
        self._tables, self._figures = count(1), count(1)
        page = self.file.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = Inches((Mm(210).inches - _TEXT_WIDTH) / 2)
        small = self.file.styles.add_style(_SMALL, WD_STYLE_TYPE.PARAGRAPH)
        small.font.size, small.paragraph_format.space_after = Pt(8.5), Pt(2)
        small.paragraph_format.line_spacing = 1
        caption = self.file.styles["Caption"]
        caption.font.color.rgb, caption.paragraph_format.keep_with_next = RGBColor(0, 0, 0), True
        caption.paragraph_format.space_before, caption.paragraph_format.space_after = Pt(12), Pt(4)
        facts = self.file.core_properties
        facts.title, facts.author, facts.comments = _clean(title)[:255], "", ""
        facts.created = facts.modified = datetime.now(UTC)
        self.write(title, "Title")

    def write(self, text: str, style: str) -> None:
        self.file.add_paragraph(_clean(text), style)

    def add(self, part: Part) -> None:
        match part:
            case Heading(text):
                self.write(text, "Heading 2")
            case Paragraph(text, style):
                self.write(text, _PARAGRAPH_STYLES[style])
            case Items(lines, numbered):
                for line in lines:
                    self.write(line, "List Number" if numbered else "List Bullet")
            case Headline(figures):
                said = "; ".join(f"{title} {figure}" for title, figure in figures.items())
                self.write(f"{said}. Brackets hold 95% confidence intervals.", "Normal")
            case Tabulation():
                self._add_table(part)
            case Gallery(charts):
                for chart in charts:
                    self.write(f"Figure {next(self._figures)}. {chart.title}", "Caption")
                    holder = self.file.add_paragraph()
                    holder.paragraph_format.keep_with_next = True
                    holder.add_run().add_picture(io.BytesIO(chart.png(widest=_TEXT_WIDTH)))
                    self.write(chart.caption, _SMALL)

    def _add_table(self, table: Tabulation) -> None:
        if table.title:
            self.write(f"Table {next(self._tables)}. {table.title}", "Caption")
        body = [[" ".join(table.shown(cell)).strip() for cell in row.cells] for row in table.rows]
        lines, styles = [table.headers, *body], ["header", *(row.style for row in table.rows)]
        grid = self.file.add_table(0, len(table.headers), "Table Grid")
        grid.autofit = False
        needs = [_room(list(texts)) for texts in zip(*lines, strict=True)]
        for column, need in zip(grid.columns, needs, strict=True):
            column.width = Inches(_TEXT_WIDTH * need / sum(needs))
        small = self.file.styles[_SMALL]
        for texts, style in zip(lines, styles, strict=True):
            cells = grid.add_row().cells
            for cell, text in zip(cells, texts, strict=True):
                cell.paragraphs[0].style = small
                cell.paragraphs[0].add_run(_clean(text)).bold = style == "header" or None
            if style == "strong":
                cells[0].paragraphs[0].runs[0].bold = True
            if style == "nested":
                cells[0].paragraphs[0].paragraph_format.left_indent = Pt(10)
        self.write(table.note, _SMALL)  # Even an empty one keeps two tables from merging.


def _room(texts: list[str]) -> float:
    """A column's share of the width: enough for its longest word, and more for long cells."""
    longest_word = max(len(word) for text in texts for word in ["", *text.split()])
    return 3 + max(min(longest_word, 20), 2.5 * math.sqrt(max(map(len, texts[1:] or texts))))

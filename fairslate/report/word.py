"""The report for Word. It is made from the page itself, so that the two cannot disagree."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from lxml import html

_BLOCKS = {"p", "h1", "h2", "h3", "h4", "li", "blockquote", "summary", "figcaption", "dt", "dd", "pre"}
_CONTAINERS = _BLOCKS | {
    "ul",
    "ol",
    "table",
    "figure",
    "div",
    "details",
    "section",
    "article",
    "header",
    "dl",
}
_STYLES = {"h1": "Title", "h2": "Heading 1", "h3": "Heading 2", "h4": "Heading 3", "figcaption": "Caption"}
_PAGE_WIDTH = Cm(17)
_BAR_TABS, _BLOCKS_A_BAR = (Cm(5.5), Cm(11)), 40
# XML has no place for these.
_UNWRITABLE = re.compile("[\ud800-\udfff\ufffe\uffff]")


def write_docx(page: str, figures: Path, path: Path) -> None:
    """A figure is read from `figures`, as the PNG that its element names."""
    document, root = docx.Document(), html.document_fromstring(_UNWRITABLE.sub("", page))
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size, normal.paragraph_format.space_after = "Calibri", Pt(10), Pt(4)
    normal.paragraph_format.line_spacing = 1
    document.styles["Title"].font.size, document.styles["List Bullet"].font.size = Pt(20), Pt(9)
    document.styles["Heading 1"].paragraph_format.space_before = Pt(10)
    document.styles.add_style("Table Text", 1).base_style = normal
    document.styles["Table Text"].font.size = Pt(8.5)
    normal.element.get_or_add_rPr().append(OxmlElement("w:lang", {qn("w:val"): root.get("lang")}))
    properties = document.core_properties
    properties.title, properties.author, properties.comments = root.findtext(".//title")[:255], "", ""
    _Copy(document, figures).blocks(root.find(".//main"))
    written = io.BytesIO()
    document.save(written)
    # With no clock in the archive, equal runs give equal files.
    with zipfile.ZipFile(written) as source, zipfile.ZipFile(path, "w") as archive:
        for name in source.namelist():
            archive.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)


class _Copy:
    def __init__(self, document: Any, figures: Path) -> None:
        self._document, self._figures = document, figures

    def blocks(self, parent: Any) -> None:
        for element in parent:
            kinds = element.get("class", "").split()
            if element.tag not in _CONTAINERS or element.get("aria-hidden") or "on-screen" in kinds:
                continue
            if element.tag == "table":
                self._table(element)
            elif element.get("role") == "img":
                picture = self._document.add_picture(
                    str(self._figures / f"{element.get('data-name')}.png"), Cm(8)
                )
                picture._inline.docPr.set("descr", element.get("aria-label"))
                self._document.paragraphs[-1].paragraph_format.keep_with_next = True
            else:
                if element.tag in _BLOCKS or element.tag == "header":
                    self._paragraph(element)
                if element.tag != "header":
                    self.blocks(element)
            if "first-page" in kinds:
                self._document.add_page_break()

    def _paragraph(self, element: Any) -> None:
        inline = [element.text or "", *(_inline_text(child) for child in element)]
        if "".join(inline).strip() or element.tag == "header":
            style = "List Bullet" if element.tag == "li" else _STYLES.get(element.tag)
            paragraph = self._document.add_paragraph(style=style)
            paragraph.paragraph_format.keep_with_next = element.tag in ("dt", "summary", "header") or None
            if element.getprevious() is None and "charted" in element.getparent().get("class", ""):
                spacing = paragraph.paragraph_format  # A chart's title stays close to its bars.
                spacing.space_before, spacing.space_after, spacing.keep_with_next = Pt(6), Pt(0), True
            _runs(paragraph, element, element.tag in ("dt", "header"), False, nested=element.tag == "header")

    def _table(self, element: Any) -> None:
        rows = [row.xpath("th|td") for row in element.iter("tr")]
        table = self._document.add_table(0, max(map(len, rows)), "Light List Accent 1")
        table.autofit, style = False, self._document.styles["Table Text"].style_id
        lengths = [
            4
            + min(
                60,
                sum(len(row[place].text_content().strip()) for row in rows if place < len(row)) / len(rows),
            )
            for place in range(len(table.columns))
        ]
        for column, length in zip(table.columns, lengths, strict=True):
            column.width = int(_PAGE_WIDTH * length**0.7 / sum(each**0.7 for each in lengths))
        look = table._tbl.tblPr.find(qn("w:tblLook"))
        look.set(qn("w:firstColumn"), "0")
        for number, cells in enumerate(rows):
            row = table.add_row()
            row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit" if number else "w:tblHeader"))
            for cell, source in zip(row.cells, cells, strict=False):
                cell.paragraphs[0]._p.style = style
                _runs(cell.paragraphs[0], source, False, False, nested=True)
        self._document.add_paragraph().paragraph_format.space_after = Pt(0)


def _draw_bar(paragraph: Any, bar: Any) -> None:
    """A chart's bar as a row of coloured blocks, between tabs, so that the bars of a chart line up."""
    for stop in _BAR_TABS:
        paragraph.paragraph_format.tab_stops.add_tab_stop(stop)
    paragraph.add_run("\t")
    paragraph.paragraph_format.space_after = Pt(0)
    reached, drawn = 0.0, 0
    for part in bar:
        style = dict(each.split(":") for each in part.get("style").split(";"))
        reached += float(style["width"].rstrip("%")) / 100 * _BLOCKS_A_BAR
        run = paragraph.add_run("█" * (round(reached) - drawn))
        run.font.name, run.font.size, drawn = "Arial", Pt(5), round(reached)
        run.font.color.rgb = RGBColor.from_string(style.get("background", "#ffffff")[1:])
    paragraph.add_run("\t")


def _inline_text(child: Any) -> str:
    return ("" if child.tag in _CONTAINERS else child.text_content()) + (child.tail or "")


def _runs(paragraph: Any, element: Any, bold: bool, soft: bool, *, nested: bool = False) -> None:
    """An element's text. Blocks inside it are left to their own paragraphs, unless `nested`."""
    kinds = element.get("class", "").split()
    bold, soft = bold or element.tag in ("b", "strong"), soft or "soft" in kinds

    def write(text: str | None) -> None:
        text, before = re.sub(r"\s+", " ", text or ""), paragraph.text
        if text := text.lstrip() if not before or before[-1].isspace() else text:
            run = paragraph.add_run(text)
            run.bold, run.italic = bold or None, element.tag in ("em", "i") or None
            if soft:
                run.font.color.rgb = RGBColor(0x50, 0x58, 0x62)

    write("[" if "tag" in kinds else "")
    write(element.text)
    for child in element:
        if child.tag == "br":
            paragraph.add_run().add_break()
        elif "bar" in child.get("class", "").split():
            _draw_bar(paragraph, child)
        elif (nested or child.tag not in _CONTAINERS) and not child.get("aria-hidden"):
            _runs(paragraph, child, bold, soft, nested=nested)
        write(child.tail)
    link = element.get("href", "#")
    write("]" if "tag" in kinds else "" if link.startswith("#") or link == element.text else f" ({link})")

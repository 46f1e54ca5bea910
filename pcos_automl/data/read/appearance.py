"""What an xlsx or ods sheet shows beside its values: percentages, hidden rows, merged cells.

calamine reads none of these from ods, and only the merges from xlsx. The XML is parsed only if a
search of its bytes shows that there is something to find.
"""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

from pcos_automl.data.read.grid import Merge

_BUILT_IN_PERCENTAGES = {"9", "10"}
# Quoted text, escaped letters and colours are no part of the number's format.
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')
_HIDDEN_XLSX_ROW = re.compile(rb"<(\w+:)?row [^>]*hidden=.[1t]")
_ODS_SIGNS = (b'value-type="percentage"', b"table:visibility=", b"number-rows-spanned=")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


@dataclass(frozen=True)
class Appearance:
    """Rows and columns count from 0. `percentages` holds the rows of each column that has any."""

    percentages: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    hidden_rows: list[range] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)


def appearances(archive: zipfile.ZipFile) -> dict[str, Appearance]:
    """The appearance of each sheet that has anything of note, by the sheet's name."""
    parts = set(archive.namelist())
    if "content.xml" in parts:
        return _of_ods(archive.read("content.xml"))
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= parts:
        return {}
    styles = _percent_styles(archive.read("xl/styles.xml")) if "xl/styles.xml" in parts else set()
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in relations}
    found = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        target = targets.get(sheet.get(_RELATION), "")
        part = target[1:] if target.startswith("/") else f"xl/{target}"
        if part in parts and (styles or _HIDDEN_XLSX_ROW.search(archive.read(part))):
            found[sheet.get("name", "")] = _of_xlsx(archive, part, styles)
    return found


def _percent_styles(content: bytes) -> set[str]:
    styles = ElementTree.fromstring(content)
    formats = _BUILT_IN_PERCENTAGES | {
        own.get("numFmtId", "")
        for own in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERALS.sub("", own.get("formatCode", ""))
    }
    cells = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(at) for at, style in enumerate(cells) if style.get("numFmtId") in formats}


def _of_xlsx(archive: zipfile.ZipFile, part: str, styles: set[str]) -> Appearance:
    from xlsxwriter.utility import xl_cell_to_rowcol

    found, row = Appearance(), -1
    with archive.open(part) as sheet:
        for _, element in ElementTree.iterparse(sheet):
            if not element.tag.endswith("}row"):
                continue
            row = int(element.get("r", row + 2)) - 1
            if element.get("hidden") in ("1", "true"):
                found.hidden_rows.append(range(row, row + 1))
            for at, cell in enumerate(element):
                if cell.get("s", "0") in styles:
                    place = cell.get("r")
                    found.percentages[xl_cell_to_rowcol(place)[1] if place else at].append(row)
            element.clear()
    return found


def _of_ods(content: bytes) -> dict[str, Appearance]:
    if not any(sign in content for sign in _ODS_SIGNS):
        return {}
    sheets = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    return {sheet.get(f"{_TABLE}name", ""): _of_ods_sheet(sheet) for sheet in sheets}


def _of_ods_sheet(sheet: ElementTree.Element) -> Appearance:
    found, rows = Appearance(), range(0)
    for line in sheet.iter(f"{_TABLE}table-row"):
        rows, columns = _following(rows, line, "rows"), range(0)
        if line.get(f"{_TABLE}visibility", "visible") != "visible":
            found.hidden_rows.append(rows)
        for cell in line:
            columns = _following(columns, cell, "columns")
            if cell.get(_VALUE_TYPE) == "percentage":
                for column in columns:
                    found.percentages[column].extend(rows)
            if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                found.merges.append(Merge(columns.start, rows.start, rows.start + height - 1))
    return found


def _following(before: range, element: ElementTree.Element, what: str) -> range:
    """The rows or columns that an element stands for; ods writes equal neighbours once."""
    count = int(element.get(f"{_TABLE}number-{what}-repeated", 1))
    return range(before.stop, before.stop + count)

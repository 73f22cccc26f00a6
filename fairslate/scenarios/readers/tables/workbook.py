"""Workbooks of Excel and LibreOffice: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.sources import ZIP_ERRORS, check_archive
from fairslate.scenarios.readers.tables.assemble import assemble
from fairslate.scenarios.readers.tables.cells import cell_text, header_key, quote
from fairslate.scenarios.readers.tables.header import HEAD_ROWS, Record, expected_names, reach
from fairslate.scenarios.readers.tables.table import Table

#: The first and the last cell, each as its row and column.
_Range = tuple[tuple[int, int], tuple[int, int]]
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_UNCALCULATED = re.compile(rb'<c r="([A-Z]+\d+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_workbook(
    data: bytes, name: str, options: ReadOptions, expect: Collection[str], headerless: bool
) -> Table:
    """The sheet that ``options`` names, or else the only one that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    zipped = data.startswith(b"PK")
    kind = "xls" if not zipped else "ods" if b"opendocument" in data[:200] else "xlsx"
    if zipped:
        check_archive(io.BytesIO(data), name, options.limits)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=kind != "ods")
            for title in book.sheet_names
        }
        hidden = {each.name for each in book.sheets_metadata if each.visible != SheetVisibleEnum.Visible}
        title = _choose(sheets, hidden, name, options, expect)
        merged = _merged_in_ods(data, title) if kind == "ods" else sheets[title].merged_cell_ranges
        if zipped:
            _refuse_uncalculated(data, list(sheets).index(title) + 1, name)
    except InputError:
        raise
    except (CalamineError, *ZIP_ERRORS) as error:
        raise InputError(
            f"{name} is not a readable workbook ({error}). Save it again as xlsx or CSV, without a password."
        ) from None
    options.limits.check("lines", sheets[title].height, name, "rows")
    table = assemble(
        _records(sheets[title], merged), name, options, expect, headerless, format=kind, sheet=title
    )
    if options.sheet is None and len(sheets) > 1:
        note = f"{table.file_name}: only the sheet {quote(title)} was read. Choose another with --sheet."
        return replace(table, notes=(*table.notes, note))
    return table


def _records(sheet: Any, ranges: Iterable[_Range] = ()) -> Iterator[Record]:
    """The sheet's rows that hold anything. A cell that is merged down a column counts in each of its rows."""
    if not sheet.height:
        return
    top, left = sheet.start
    # A merged cell in the first row is a header that is two rows high.
    merged = {(row, column - left): last for (row, column), (last, _) in ranges if row > top}
    carried: dict[int, tuple[int, str]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = [cell_text(value).replace("_x000D_", "") for value in values]
        for column, cell in enumerate(cells) if merged else ():
            if (row, column) in merged:
                carried[column] = merged[row, column], cell
            elif column in carried and row <= carried[column][0]:
                cells[column] = carried[column][1]
        if reach(cells):
            yield row + 1, cells


def _merged_in_ods(data: bytes, title: str) -> list[_Range]:
    """The cells that are merged down a column, which the library does not tell for this format."""
    from lxml import etree

    content, ranges, row = zipfile.Path(io.BytesIO(data), "content.xml").read_bytes(), [], 0
    if b"number-rows-spanned" not in content:
        return []
    page = etree.fromstring(content, etree.XMLParser(recover=True, resolve_entities=False))
    for sheet in (each for each in page.iter(f"{_ODS}table") if each.get(f"{_ODS}name") == title):
        for line in sheet.iter(f"{_ODS}table-row"):
            column = 0
            for cell in line.iterchildren(f"{_ODS}*"):
                if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    ranges.append(((row, column), (row + height - 1, column)))
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            row += int(line.get(f"{_ODS}number-rows-repeated", 1))
    return ranges


def _refuse_uncalculated(data: bytes, sheet_number: int, name: str) -> None:
    """A program that writes a formula stores no value for it, which would be read as an empty cell."""
    path = zipfile.Path(io.BytesIO(data), f"xl/worksheets/sheet{sheet_number}.xml")
    if path.exists() and (found := _UNCALCULATED.search(path.read_bytes())):
        raise InputError(
            f"{name}, cell {found[1].decode()} holds a formula that was never calculated. Open the workbook "
            "in a spreadsheet and save it, or store the cell as text."
        )


def _choose(
    sheets: Mapping[str, Any], hidden: set[str], name: str, options: ReadOptions, expect: Collection[str]
) -> str:
    """The title of the sheet to read."""
    titles = ", ".join(map(quote, sheets))
    if options.sheet is not None:
        for title in sorted(sheets, key=lambda title: title != options.sheet):
            if header_key(title) == header_key(options.sheet):
                return title
        raise InputError(f"{name} has no sheet {quote(options.sheet)}. Give [[--sheet]] one of: {titles}.")
    heads = {
        title: [cells for _, cells in islice(_records(sheet), HEAD_ROWS)] for title, sheet in sheets.items()
    }
    filled = [title for title in sheets if heads[title]]
    if not filled:
        raise InputError(f"{name} is empty. Export or save it again.")
    tables = [
        title
        for title in filled
        if title not in hidden
        and len(heads[title]) > 1
        and any(reach(cells) > 1 or expected_names(cells, expect) for cells in heads[title])
    ] or filled
    if len(tables) > 1:
        raise InputError(f"{name} has several sheets with data. Give [[--sheet]] one of: {titles}.")
    return tables[0]

"""Excel workbooks."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.limits import Limits
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.sources import check_archive
from fairslate.scenarios.readers.tables.assemble import assemble
from fairslate.scenarios.readers.tables.cells import cell_text, header_key, quote
from fairslate.scenarios.readers.tables.header import HEAD_ROWS, Record, expected_names, reach
from fairslate.scenarios.readers.tables.table import Table

_LAST_ROW = 1_048_576
_UNCALCULATED = re.compile(rb'<c r="([A-Z]+\d+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_workbook(
    data: bytes, name: str, options: ReadOptions, expect: Collection[str], headerless: bool
) -> Table:
    """The sheet that ``options`` names, or else the only one that holds a table."""
    import openpyxl

    check_archive(io.BytesIO(data), name, options.limits)
    with warnings.catch_warnings():
        warnings.simplefilter(
            "ignore"
        )  # openpyxl warns about styles and extensions, which do not matter here
        with _damage_reported(name):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        with closing(book):
            sheet = _choose(book.worksheets, name, options, expect)
            _refuse_uncalculated(data, sheet, name)
            records = _records(sheet, name, options.limits)
            table = assemble(records, name, options, expect, headerless, format="xlsx", sheet=sheet.title)
    if options.sheet is None and len(book.worksheets) > 1:
        note = (
            f"{table.file_name}: only the sheet {quote(sheet.title)} was read. Choose another with --sheet."
        )
        return replace(table, notes=(*table.notes, note))
    return table


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise InputError(
            f"{name} is not a readable xlsx workbook ({type(error).__name__}). Save it again as xlsx or CSV."
        ) from None


def _records(sheet: Any, name: str, limits: Limits) -> Iterator[Record]:
    """The sheet's rows, each as wide as the widest so far, since a sheet does not store empty cells."""
    width = 0
    with _damage_reported(name):
        sheet.reset_dimensions()  # some exporters declare A1:A1 whatever the sheet holds
        for row, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            limits.check("lines", row, name, "rows or more")
            if row > _LAST_ROW:
                raise InputError(f"{name} has more rows than a sheet can hold. Save it again as xlsx or CSV.")
            cells = [_restore(cell_text(value)) for value in values]
            del cells[reach(cells) :]
            width = max(width, len(cells))
            if cells:
                yield row, cells + [""] * (width - len(cells))


def _refuse_uncalculated(data: bytes, sheet: Any, name: str) -> None:
    """A program that writes a formula stores no value for it, and openpyxl would give an empty cell."""
    with (
        _damage_reported(name),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
        archive.open(sheet._worksheet_path) as part,
    ):
        found = _UNCALCULATED.search(part.read(20_000_000))
    if found:
        raise InputError(
            f"{name}, cell {found[1].decode()} holds a formula that was never calculated. Open the workbook "
            "in a spreadsheet and save it, or store the cell as text."
        )


def _restore(text: str) -> str:
    """Excel spells a carriage return inside a cell as ``_x000D_``."""
    return text.replace("_x000D_\n", "\n").replace("_x000D_", "\n") if "_x000D_" in text else text


def _choose(sheets: list[Any], name: str, options: ReadOptions, expect: Collection[str]) -> Any:
    titles = ", ".join(quote(sheet.title) for sheet in sheets)
    if options.sheet is not None:
        for sheet in sorted(sheets, key=lambda sheet: sheet.title != options.sheet):
            if header_key(sheet.title) == header_key(options.sheet):
                return sheet
        raise InputError(f"{name} has no sheet {quote(options.sheet)}. Give [[--sheet]] one of: {titles}.")
    heads = {
        sheet: list(
            islice(filter(reach, (cells for _, cells in _records(sheet, name, options.limits))), HEAD_ROWS)
        )
        for sheet in sheets
    }
    filled = [sheet for sheet in sheets if heads[sheet]]
    if not filled:
        raise InputError(f"{name} is empty. Export or save it again.")
    tables = [
        sheet
        for sheet in filled
        if sheet.sheet_state == "visible"
        and len(heads[sheet]) > 1
        and any(reach(cells) > 1 or expected_names(cells, expect) for cells in heads[sheet])
    ] or filled
    if len(tables) > 1:
        raise InputError(f"{name} has several sheets with data. Give [[--sheet]] one of: {titles}.")
    return tables[0]

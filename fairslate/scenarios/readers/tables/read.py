"""The one entry point of the table layer."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.encoding import to_utf8
from fairslate.scenarios.readers.options import DETECT, ReadOptions
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables.cells import header_key
from fairslate.scenarios.readers.tables.delimited import read_delimited
from fairslate.scenarios.readers.tables.labelled import read_labelled
from fairslate.scenarios.readers.tables.table import Table
from fairslate.scenarios.readers.tables.typed import read_frame, read_json_lines
from fairslate.scenarios.readers.tables.workbook import read_workbook

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (*_TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, ".sav", ".zsav", ".dta")
_OTHER_FORMATS = {b"%PDF-": "a PDF", b"\x1f\x8b": "compressed with gzip", b"PAR1": "a Parquet file"}
_WEB_PAGE = re.compile(r"\s*<(!doctype html|html|\?xml)", re.IGNORECASE)
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


def is_frame(source: object) -> bool:
    """Whether this is a pandas DataFrame, without importing pandas."""
    return hasattr(source, "columns") and hasattr(source, "iloc")


def read_table(
    source: Any, options: ReadOptions = DETECT, *, expect: Iterable[str] = (), headerless: bool = False
) -> Table:
    """Read a path, an :class:`InputFile` or a DataFrame. The content decides the format, not the file's name.

    ``expect`` lists column names that the caller knows. None is required: they help to find the header
    under a title. A ``headerless`` file gets the column names "1", "2" and so on.
    """
    keys = {header_key(name) for name in expect}
    if is_frame(source):
        return read_frame(source, options, keys)
    headerless = headerless or options.header_row == 0
    file = source if isinstance(source, InputFile) else InputFile(Path(os.fspath(source)))
    data, name = file.read(options.limits), str(file)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(data, name, options, keys, headerless)
    if data.startswith((b"$FL2", b"$FL3")):
        return read_labelled(data, name, "SPSS", options, keys)
    if data.startswith(b"<stata_dta>") or file.name.endswith(".dta"):
        return read_labelled(data, name, "Stata", options, keys)
    for magic, kind in _OTHER_FORMATS.items():
        if data.startswith(magic):
            raise InputError(f"{name} is {kind}. Save the table as CSV or xlsx.")
    data, encoding = to_utf8(data, name, options.encoding)
    start = data[:4096].decode(errors="ignore")
    if b"\0" in data:
        raise InputError(f"{name} is not a text file, or is damaged. Save it again as CSV (UTF-8) or xlsx.")
    if _WEB_PAGE.match(start):
        raise InputError(f"{name} is a web page, not a table. Download the raw file, or export it as CSV.")
    if _JSON.match(start) or file.name.endswith((".jsonl", ".ndjson", ".json")):
        return read_json_lines(data.decode(), encoding, name, options, keys)
    return read_delimited(data, encoding, name, options, keys, headerless)

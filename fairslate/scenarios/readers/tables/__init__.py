"""The shared reading layer: CSV, TSV, xlsx, JSON Lines and DataFrames, as people really save them."""

from fairslate.scenarios.readers.tables.cells import (
    header_key,
    is_missing,
    parse_flag,
    parse_number,
    plain_id,
    quote,
)
from fairslate.scenarios.readers.tables.read import TABLE_SUFFIXES, is_frame, read_table
from fairslate.scenarios.readers.tables.table import Labels, Table

__all__ = [
    "TABLE_SUFFIXES",
    "Labels",
    "Table",
    "header_key",
    "is_frame",
    "is_missing",
    "parse_flag",
    "parse_number",
    "plain_id",
    "quote",
    "read_table",
]

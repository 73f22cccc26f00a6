"""Tables whose cells arrive with types: JSON Lines and DataFrames."""

import io
import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.tables.assemble import assemble
from fairslate.scenarios.readers.tables.cells import cell_text, header_key
from fairslate.scenarios.readers.tables.table import Table


def json_records(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file with its line, or of a JSON list with its position."""
    lines = ((n, _parse(line, name, n)) for n, line in enumerate(io.StringIO(text), start=1) if line.strip())
    found = enumerate(_parse(text, name, 1), start=1) if text.lstrip().startswith("[") else lines
    for line, record in found:
        if not isinstance(record, dict):
            raise InputError(f'{name}, record {line} is not an object. Write each as {{"column": value}}.')
        yield line, record


def read_json_lines(
    text: str, encoding: str, name: str, options: ReadOptions, expect: Collection[str]
) -> Table:
    """A row an object and a column a key. Nested values stay as JSON text."""
    columns: dict[str, int] = {}
    rows: list[tuple[int, tuple[str, ...]]] = []
    for line, record in json_records(text, name):
        for key in record:
            columns.setdefault(key, len(columns))
        options.limits.check("statements", len(columns), name, "columns")
        options.limits.check("cells", len(rows) * len(columns), name, "cells or more")
        rows.append((line, tuple(_json_text(record.get(key)) for key in columns)))
    header = [cell_text(key) for key in columns]
    records = chain([(0, header)], ((line, [*row, *[""] * (len(header) - len(row))]) for line, row in rows))
    options = replace(options, header_row=0)
    return assemble(records, name, options, expect, format="JSON Lines", encoding=encoding)


def read_frame(frame: Any, options: ReadOptions, expect: Collection[str]) -> Table:
    """A pandas DataFrame. An index that is named, or is not made of row numbers, becomes a column."""
    options.limits.check("lines", len(frame), "the DataFrame", "rows")
    has_ids = "participant" in (header_key(str(name)) for name in frame.columns)
    if any(level is not None for level in frame.index.names):
        frame = frame.reset_index(drop=all(level in frame.columns for level in frame.index.names))
    elif frame.index.dtype.kind not in "iu" and not has_ids:
        frame = frame.set_axis(frame.index.to_flat_index()).rename_axis("participant").reset_index()
    header = [cell_text(name[-1] if isinstance(name, tuple) else name) for name in frame.columns]

    def records() -> Iterator[tuple[int, list[str]]]:
        yield 0, header
        for start in range(0, len(frame), 10_000):
            block = frame.iloc[start : start + 10_000].astype(object)
            for row, values in enumerate(block.where(block.notna(), None).to_numpy().tolist(), start + 1):
                yield row, list(map(cell_text, values))

    return assemble(records(), "the DataFrame", replace(options, header_row=0), expect, format="DataFrame")


def first_json(text: str, name: str) -> Any:
    """A file that is one JSON object, or the first line of JSON Lines."""
    return _parse(text, name, 1, lambda text: json.JSONDecoder().raw_decode(text, text.index("{"))[0])


def _parse(text: str, name: str, first_line: int, read: Callable[[str], Any] = json.loads) -> Any:
    try:
        return read(text.rstrip())
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{name}, line {line} is not valid JSON ({error.msg}). JSON Lines has one whole object a line."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{name}, line {first_line} is nested too deeply or holds a huge number.") from None


def _json_text(value: Any) -> str:
    return cell_text(json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value)

"""The rows of a large delimited file, through pyarrow.

It takes files with full rows and strict quoting. The csv module reads the others, and names their faults.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from fairslate.scenarios.readers.tables.body import Body
from fairslate.scenarios.readers.tables.cells import tidy

BLOCK_BYTES = 1 << 23
_TIME_DIGITS = 10


class Irregular(Exception):
    """The file is one for the csv module."""


def read_rows(data: bytes, start: int, delimiter: str, body: Body) -> None:
    """Add the rows of UTF-8 `data` from the byte `start`, where a line begins."""
    rest, line = pa.py_buffer(data).slice(start), data.count(b"\n", 0, start) + 1
    quoted = data.find(b'"', start) >= 0
    if quoted and not _strictly_quoted(rest, delimiter):
        raise Irregular
    names = list(map(str, range(body.width)))
    try:
        batches = csv.open_csv(
            rest,
            csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        with ThreadPoolExecutor(2) as threads:
            for batch in batches:
                codes, words = zip(*threads.map(_encode, batch.columns), strict=True)
                if (
                    max(compute.max(compute.utf8_length(each)).as_py() for each in words)
                    > body.limits.text_length
                ):
                    raise Irregular
                heights = np.ones(len(batch), np.int32)
                for column, texts in zip(codes, words, strict=True) if quoted else ():
                    heights += compute.count_substring(texts, "\n").to_numpy()[column]
                cells = np.column_stack(codes) + np.cumsum([0, *map(len, words[:-1])], dtype=np.int32)
                body.add_block(
                    line + np.cumsum(heights) - heights, cells, np.concatenate(list(map(_tidy, words)))
                )
                line += int(heights.sum())
    except pa.ArrowInvalid:
        raise Irregular from None


def _strictly_quoted(data: pa.Buffer, delimiter: str) -> bool:
    whole = pa.Array.from_buffers(
        pa.large_binary(), 1, [None, pa.py_buffer(np.array([0, len(data)], np.int64)), data]
    )
    cell = f'(?:"(?:[^"]|"")*"|[^"{delimiter}\r\n]*)'
    return bool(compute.match_substring_regex(whole, f"^{cell}(?:[{delimiter}\r\n]{cell})*$")[0].as_py())


def _encode(column: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each cell's index among the column's words. Looking for repeats is wasted on times, which have none."""
    first = column[:2000]
    if (
        len(first.unique()) == len(first)
        and compute.min(compute.binary_length(first)).as_py() >= _TIME_DIGITS
    ):
        return np.arange(len(column), dtype=np.int32), column
    encoded = column.dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary


def _tidy(words: pa.Array) -> np.ndarray:
    width = len(words[0].as_py())
    if compute.all(
        compute.and_(compute.ascii_is_decimal(words), compute.equal(compute.binary_length(words), width))
    ).as_py():
        digits = words.cast(pa.binary(width))
        return np.frombuffer(digits.buffers()[1], f"S{width}", len(digits), digits.offset * width).astype(
            np.dtypes.StringDType()
        )
    texts = compute.ascii_trim_whitespace(compute.replace_substring(words, "\r\n", "\n")).to_numpy(False)
    unusual = ~compute.ascii_is_printable(words).to_numpy(False)
    texts[unusual] = list(map(tidy, texts[unusual]))
    return texts.astype(np.dtypes.StringDType())

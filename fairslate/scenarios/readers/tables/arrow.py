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
_TIME_DIGITS, _NARROW, _MANY_WORDS = 10, 16, 50_000


class Irregular(Exception):
    """The file is one for the csv module."""


def read_rows(data: bytes, start: int, delimiter: str, body: Body) -> None:
    """Add the rows of UTF-8 `data` from the byte `start`, where a line begins."""
    rest, line = pa.py_buffer(data).slice(start), data.count(b"\n", 0, start) + 1
    quoted = data.find(b'"', start) >= 0
    if quoted and not _strictly_quoted(rest, delimiter):
        raise Irregular
    names, wide = list(map(str, range(body.width))), body.width > _NARROW
    # A survey's answers repeat, so the parser can number them as it goes.
    types = dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()) if wide else pa.string())
    try:
        batches = csv.open_csv(
            rest,
            csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=types, check_utf8=False),
        )
        with ThreadPoolExecutor(2) as threads:
            for batch in batches:
                codes, words = zip(*(map if wide else threads.map)(_encode, batch.columns), strict=True)
                cells = np.column_stack(codes)
                cells += np.cumsum([0, *map(len, words[:-1])], dtype=np.int32)
                every = pa.concat_arrays(words)
                if compute.max(compute.utf8_length(every)).as_py() > body.limits.text_length:
                    raise Irregular
                heights = np.ones(len(batch), np.int32)
                if quoted:
                    heights += np.from_dlpack(compute.count_substring(every, "\n"))[cells].sum(1, np.int32)
                texts = _tidy(every) if wide else np.concatenate(list(map(_tidy, words)))
                body.add_block(line + np.cumsum(heights) - heights, cells, texts)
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
    if not isinstance(column, pa.DictionaryArray):
        first = column[:2000]
        if len(first.unique()) == len(first) and _lengths(first).min() >= _TIME_DIGITS:
            return np.arange(len(column), dtype=np.int32), column
        column = column.dictionary_encode()
    return np.from_dlpack(column.indices), column.dictionary


def _lengths(words: pa.Array) -> np.ndarray:
    # Unlike to_numpy, this does not import pandas.
    return np.from_dlpack(compute.binary_length(words))


def _tidy(words: pa.Array) -> np.ndarray:
    lengths = _lengths(words)
    width, text = int(lengths[0]), np.dtypes.StringDType()
    if (lengths == width).all() and compute.all(compute.ascii_is_decimal(words)).as_py():
        digits = words.cast(pa.binary(width))
        return np.frombuffer(digits.buffers()[1], f"S{width}", len(digits), digits.offset * width).astype(
            text
        )
    words = compute.replace_substring(words, "\r\n", "\n")
    if len(words) < _MANY_WORDS:
        return np.array(list(map(tidy, words.to_pylist())), text)
    texts = compute.ascii_trim_whitespace(words).to_numpy(False)
    unusual = ~compute.ascii_is_printable(words).to_numpy(False)
    texts[unusual] = list(map(tidy, texts[unusual]))
    return texts.astype(text)

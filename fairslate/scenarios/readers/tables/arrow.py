"""The rows of a large delimited file, through pyarrow.

It takes files with full rows and strict quoting. The csv module reads the others, and names their faults.
"""

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from fairslate.scenarios.readers.tables.body import Body
from fairslate.scenarios.readers.tables.cells import tidy

BLOCK_BYTES = 1 << 24


class Irregular(Exception):
    """The file is one for the csv module."""


def read_rows(data: bytes, start: int, delimiter: str, body: Body) -> None:
    """Add the rows of UTF-8 `data` from the byte `start`, where a line begins."""
    rest, line = pa.py_buffer(data).slice(start), data.count(b"\n", 0, start) + 1
    if data.find(b'"', start) >= 0 and not _strictly_quoted(rest, delimiter):
        raise Irregular
    names = list(map(str, range(body.width)))
    try:
        for batch in csv.open_csv(
            rest,
            csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            cells = pa.concat_arrays(batch.columns).dictionary_encode()
            words, codes = cells.dictionary, cells.indices.to_numpy().reshape(body.width, -1).T
            if compute.max(compute.utf8_length(words)).as_py() > body.limits.text_length:
                raise Irregular
            heights = 1 + compute.count_substring(words, "\n").to_numpy()[codes].sum(axis=1)
            body.add_block(line + np.cumsum(heights) - heights, codes, _tidied(words))
            line += int(heights.sum())
    except pa.ArrowInvalid:
        raise Irregular from None


def _strictly_quoted(data: pa.Buffer, delimiter: str) -> bool:
    whole = pa.Array.from_buffers(
        pa.large_binary(), 1, [None, pa.py_buffer(np.array([0, len(data)], np.int64)), data]
    )
    cell = f'(?:"(?:[^"]|"")*"|[^"{delimiter}\r\n]*)'
    return bool(compute.match_substring_regex(whole, f"^{cell}(?:[{delimiter}\r\n]{cell})*$")[0].as_py())


def _tidied(words: pa.Array) -> np.ndarray:
    texts = compute.ascii_trim_whitespace(compute.replace_substring(words, "\r\n", "\n")).to_numpy(False)
    unusual = ~compute.ascii_is_printable(words).to_numpy(False)
    texts[unusual] = list(map(tidy, texts[unusual]))
    return texts.astype(np.dtypes.StringDType())

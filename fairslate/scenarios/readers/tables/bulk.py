"""Split regular blocks of a large delimited file with numpy, several times faster than row by row.

A block is regular when each line has the same number of short cells and quotes only wrap whole, plain
cells. Anything else is left to the csv module, which defines the right answer.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairslate.scenarios.readers.tables.cells import tidy

LONGEST_CELL = 256
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], dtype="<u8")
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_NEWLINE, _QUOTE, _SPACE = b'\n" '

Cells = tuple[NDArray[np.int32], NDArray[Any]]
"""Rows × columns of indices, and the distinct cells that they index."""


def split_block(block: bytes, delimiter: str, width: int, encoding: str) -> Cells | None:
    """The cells of whole lines that end in ``\\n``, or None if the block is not regular."""
    octets = np.frombuffer(block + bytes(8), np.uint8)
    ends = np.flatnonzero((octets == ord(delimiter)) | (octets == _NEWLINE))
    if len(ends) != width * block.count(b"\n") or (octets[ends[width - 1 :: width]] != _NEWLINE).any():
        return None
    starts = np.concatenate([[0], ends[:-1] + 1])
    if quotes := block.count(b'"'):
        wrapped = (ends - starts >= 2) & (octets[starts] == _QUOTE) & (octets[ends - 1] == _QUOTE)
        if 2 * np.count_nonzero(wrapped) != quotes:
            return None
        starts, ends = starts + wrapped, ends - wrapped
    lengths = ends - starts
    if lengths.max() > LONGEST_CELL:
        return None

    eights = np.ndarray((len(block) + 1,), "<u8", octets, strides=(1,))  # The 8 bytes from each position on.
    lanes = (lengths + 7) // 8
    codes, words = np.zeros(len(ends), np.int32), [np.array([""], np.dtypes.StringDType())]
    for count in np.flatnonzero(np.bincount(lanes)[1:]) + 1:
        cells = np.flatnonzero(lanes == count)
        packed = eights[starts[cells, None] + 8 * np.arange(count)]
        packed[:, -1] &= _FIRST_BYTES[lengths[cells] - 8 * (count - 1)]
        inverse, distinct = _distinct(packed)
        codes[cells] = inverse + sum(map(len, words))
        words.append(_texts(distinct, encoding))
    return codes.reshape(-1, width), np.concatenate(words)


def _distinct(packed: NDArray[np.uint64]) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """``np.unique`` over rows, by sorting one number a row. A collision merges nothing."""
    keys = packed[:, 0]
    for lane in packed.T[1:]:
        keys = (keys ^ (keys >> np.uint64(29))) * _MIXER + lane
    found, inverse = np.unique(keys, return_inverse=True)
    example = np.empty(len(found), np.intp)
    example[inverse] = np.arange(len(keys))
    distinct = packed[example]
    exact = packed.shape[1] == 1 or (distinct[inverse] == packed).all()
    return (inverse, distinct) if exact else (np.arange(len(packed)), packed)


def _texts(packed: NDArray[np.uint64], encoding: str) -> NDArray[Any]:
    octets, cells = packed.view(np.uint8), packed.view(f"S{8 * packed.shape[1]}").ravel()
    if ((octets > 126) | ((octets < _SPACE) & (octets > 0))).any():
        return np.array([tidy(cell.decode(encoding)) for cell in cells.tolist()], np.dtypes.StringDType())
    return np.strings.strip(cells).astype(np.dtypes.StringDType())

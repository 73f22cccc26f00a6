"""AND and count in one compiled pass over memory, on every core. `bits.plain_support_among` checks it."""

from itertools import pairwise
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from fairslate.core.arrays import Bits, Integers
from fairslate.core.compiled import compile_kernel, on_threads, usable_cores


@intrinsic
def _popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _count(rows: Bits, group: Bits, support: Integers) -> None:
    """Four rows at a time: four streams from memory arrive twice as fast as one."""
    last = rows.shape[0] - 1
    for first in range(0, last + 1, 4):
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        row_a, row_b, row_c, row_d = rows[first], rows[second], rows[third], rows[fourth]
        a = b = c = d = 0
        for word in range(rows.shape[1]):
            a += _popcount(row_a[word] & group[word])
            b += _popcount(row_b[word] & group[word])
            c += _popcount(row_c[word] & group[word])
            d += _popcount(row_d[word] & group[word])
        support[first], support[second], support[third], support[fourth] = a, b, c, d


_SIGNATURE = types.void(
    types.Array(types.uint64, 2, "C", readonly=True),
    types.Array(types.uint64, 1, "C", readonly=True),
    types.int64[::1],
)
_compiled = compile_kernel(_count, _SIGNATURE)


def fused_support_among(rows: Bits, group: Bits) -> Integers:
    rows, group = np.ascontiguousarray(rows), np.ascontiguousarray(group)
    support = np.empty(len(rows), np.int64)
    parts = (slice(*ends) for ends in pairwise(np.linspace(0, len(rows), usable_cores() + 1, dtype=int)))
    on_threads(_compiled, [(rows[part], group, support[part]) for part in parts])
    return support

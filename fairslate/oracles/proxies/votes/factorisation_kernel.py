"""Chosen cells of a matrix product, in one compiled pass whose cost follows their number."""

from itertools import pairwise

import numpy as np

from fairslate.core.arrays import Floats, Integers
from fairslate.core.compiled import compile_kernel, on_threads, usable_cores

_VECTOR = 32  # The compiler adds up this many floats at a time, and any remainder one by one.


def _multiply(starts: Integers, columns: Integers, left: Floats, right: Floats, products: Floats) -> None:
    for row in range(len(starts) - 1):
        for cell in range(starts[row], starts[row + 1]):
            column, total = np.uint32(columns[cell]), np.float32(0)
            for i in range(left.shape[1]):
                total += left[row, i] * right[column, i]
            products[cell] = total


_kernel = compile_kernel(_multiply, fastmath=True)


def sparse_products(starts: Integers, columns: Integers, left: Floats, right: Floats) -> Floats:
    """`left[row] · right[column]`, for a row's columns from `starts[row]` to `starts[row + 1]`."""
    padding = -left.shape[1] % _VECTOR if left.shape[1] > _VECTOR else 0
    left, right = (
        np.ascontiguousarray(np.pad(side, ((0, 0), (0, padding))), np.float32) for side in (left, right)
    )
    products = np.empty(len(columns), np.float32)
    parts = pairwise(np.linspace(0, len(left), usable_cores() + 1, dtype=int))
    on_threads(_kernel, [(starts[a : b + 1], columns, left[a:b], right, products) for a, b in parts])
    return products

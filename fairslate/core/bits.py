"""Sets of participants as packed bits, and the counting that processes and audits rest on."""

import numpy as np

from fairslate.core.arrays import Bits, Flags, Floats, Group, Integers

#: From this many words (32 MB) the compiled kernel repays the time that it takes to load.
KERNEL_WORDS = 1 << 22
_MOST_WEIGHTS = 32
_BLOCK_WORDS = 1 << 15  # Temporaries of this size stay in the processor's cache.


def words_for(n: int) -> int:
    return -(-n // 64)


def pack(flags: Flags) -> Bits:
    """Pack the last axis, which runs over participants."""
    packed = np.zeros((*flags.shape[:-1], 8 * words_for(flags.shape[-1])), np.uint8)
    packed[..., : -(-flags.shape[-1] // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def pack_columns(matrix: Flags) -> Bits:
    """A row of bits for each column of a participants × statements matrix."""
    n, m = matrix.shape
    rows = np.zeros((m, words_for(n)), np.uint64)
    for start in range(0, n, 4096):
        block = pack(np.ascontiguousarray(matrix[start : start + 4096].T))
        rows[:, start // 64 : start // 64 + block.shape[1]] = block
    return rows


def unpack(bits: Bits, n: int) -> Flags:
    octets = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=n, bitorder="little").view(np.bool_)


def bits_of(group: Group, n: int) -> Bits:
    flags = np.zeros(64 * words_for(n), np.bool_)
    flags[group] = True
    return np.packbits(flags, bitorder="little").view(np.uint64)


def everyone(n: int) -> Bits:
    return pack(np.ones(n, np.bool_))


def members_of(bits: Bits, n: int) -> Group:
    return np.flatnonzero(unpack(bits, n))


def size_of(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


def flags_among(rows: Bits, group: Group) -> Flags:
    """Which members of `group` are in each row."""
    if len(group) > 8 * rows.shape[-1]:
        return unpack(rows, 64 * rows.shape[-1]).take(group, axis=-1)
    octets = np.ascontiguousarray(rows).view(np.uint8).take(group >> 3, axis=-1)
    return (octets >> (group & 7).astype(np.uint8) & 1).view(np.bool_)


def support_among(rows: Bits, group: Bits) -> Integers:
    """How many members of `group` are in each row."""
    if rows.size < KERNEL_WORDS:
        return plain_support_among(rows, group)
    from fairslate.core.kernel import fused_support_among

    return fused_support_among(rows, group)


def plain_support_among(rows: Bits, group: Bits) -> Integers:
    if rows.size <= _BLOCK_WORDS:  # Short rows add up faster as a product, and float32 counts them exactly.
        return (np.bitwise_count(rows & group).astype(np.float32) @ np.ones(len(group), np.float32)).astype(
            np.int64
        )
    support = np.empty(len(rows), np.int64)
    height = max(1, _BLOCK_WORDS // max(1, rows.shape[1]))
    for start in range(0, len(rows), height):
        block = slice(start, start + height)
        support[block] = np.bitwise_count(rows[block] & group).sum(axis=1, dtype=np.uint32)
    return support


def prepare_counting(rows: Bits) -> None:
    """Load the compiled kernel now if `rows` will need it, so that no query waits for it."""
    if rows.size >= KERNEL_WORDS:
        import fairslate.core.kernel  # noqa: F401


def in_at_least(rows: Bits, n: int, most: int) -> Bits:
    """Row ℓ holds the participants who are in ℓ or more of `rows`, for ℓ from 0 to `most`."""
    reached = np.zeros((most + 1, words_for(n)), np.uint64)
    reached[0] = everyone(n)
    for row in rows:
        reached[1:] |= reached[:-1] & row
    return reached


def weight_among(rows: Bits, weights: Floats) -> Floats:
    """The total weight of each row's members. Where weights take few values, those are counted as groups."""
    values, total = np.unique(weights), np.zeros(len(rows))
    if len(values) <= _MOST_WEIGHTS:
        for value in values[values != 0]:
            total += value * support_among(rows, pack(weights == value))
        return total
    height = max(1, 2 * _BLOCK_WORDS // len(weights))
    for start in range(0, len(rows), height):
        total[start : start + height] = unpack(rows[start : start + height], len(weights)) @ weights
    return total

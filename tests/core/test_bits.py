import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fairslate.core import bits
from fairslate.core.kernel import fused_support_among
from tests.instances import seeds

sizes = st.one_of(st.integers(1, 300), st.sampled_from([63, 64, 65, 4095, 4097, 9000]))


@given(seeds, sizes, st.integers(1, 9))
def test_packed_counts_equal_dense_ones(seed, n, m):
    rng = np.random.default_rng(seed)
    matrix, chosen = rng.random((n, m)) < 0.4, rng.random(n) < rng.random() ** 3
    rows, group = bits.pack_columns(matrix), rng.permutation(np.flatnonzero(chosen))
    for count in bits.plain_support_among, fused_support_among:
        assert count(rows, bits.bits_of(group, n)).tolist() == matrix[chosen].sum(axis=0).tolist()
    assert np.array_equal(bits.unpack(rows, n), matrix.T)
    assert np.array_equal(bits.flags_among(rows, group), matrix[group].T)
    for level, row in enumerate(bits.in_at_least(rows, n, 3)):
        assert np.array_equal(bits.unpack(row, n), matrix.sum(axis=1) >= level)
        assert bits.size_of(row) == (matrix.sum(axis=1) >= level).sum()


def test_large_inputs_give_the_same_counts_through_the_kernel():
    rng = np.random.default_rng(0)
    rows = rng.integers(2**64, size=(5, bits.KERNEL_WORDS // 4), dtype=np.uint64)
    assert bits.support_among(rows, rows[0]).tolist() == bits.plain_support_among(rows, rows[0]).tolist()

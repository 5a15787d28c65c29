"""`Matrix` with compiled products, which read the matrix once for both of them."""

from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any

import numpy as np

from ...jit import kernel
from .numba_rows import block_products, row_entry, row_span, row_split_dot
from .numba_threads import Team
from .plain import Array, Backend, Matrix

# Below this many entries a thread costs more than it saves; a sparse one counts thrice.
_ENTRIES_PER_THREAD = 200_000
_PADDING = 16  # keeps the threads' partial sums on different cache lines
_NOTHING = np.empty(0)


@kernel
def _products(
    rows: Any, span: Any, sums: Array, x: Array, y: Array, by_row: Array
) -> None:
    first, last = span
    block_products(rows, first, x, y[first:last], by_row[first:last], sums)


@kernel
def _split_product(
    rows: Any, span: Any, sums: Array, block_size: int, x: Array, parts: Array
) -> None:
    for i in range(*span):
        parts[0, i], parts[1, i] = row_split_dot(rows, i, x, i - i % block_size)


@kernel
def _squares(
    rows: Any, span: Any, sums: Array, x: Array, y: Array, by_row: Array
) -> None:
    for i in range(*span):
        total, weight = 0.0, y[i]
        for e in row_span(rows, i):
            j, value = row_entry(rows, i, e)
            square = np.float64(value) * value
            total += square * x[j]
            sums[j] += square * weight
        by_row[i] = total


@kernel
def _lower_gram(
    indptr: Array, indices: Array, data: Array, weights: Array, out: Array
) -> None:
    for i in range(len(weights)):
        if weights[i]:
            for e in range(indptr[i], indptr[i + 1]):
                j, value = indices[e], weights[i] * data[e]
                for f in range(indptr[i], e):
                    out[j, indices[f]] += value * data[f]
                out[j, j] += 0.5 * value * data[e]


def _unsigned(index: Array) -> Array:
    # It spares Numba its test for negative indices.
    return index.view(np.uint32 if index.itemsize == 4 else np.uint64)


class NumbaMatrix(Matrix):
    """`rows` is the matrix as `numba_rows` takes it."""

    def __init__(self, backend: Backend, A: Array, team: Team) -> None:
        super().__init__(backend, A)
        self.rows, self._team = A, team
        work = self.entries * (3 if self.is_sparse else 1)
        count = max(min(work // _ENTRIES_PER_THREAD, team.count), 1)
        cuts = np.arange(count + 1) * self.shape[0] // count
        if self.is_sparse:
            self.rows = _unsigned(A.indptr), _unsigned(A.indices), A.data
            shares = np.arange(1, count) * self.entries // count
            cuts[1:-1] = A.indptr.searchsorted(shares.astype(A.indptr.dtype))
        self._spans = list(pairwise(cuts.tolist()))

    def over_rows(self, kernel: Any, *arguments: Any) -> Array:
        """Call `kernel(rows, span, sums, *arguments)` for each thread's span of rows.

        Returns the total of the `sums`: a vector over the columns, and spare entries.
        """
        size, rows = self.shape[1] + _PADDING, self.rows
        if len(self._spans) == 1:
            kernel(rows, self._spans[0], total := np.zeros(size), *arguments)
            return total
        jobs = [(rows, span, np.zeros(size), *arguments) for span in self._spans]
        self._team.run(kernel, jobs)
        return reduce(iadd, [job[2] for job in jobs])

    def both(self, x: Array, y: Array) -> tuple[Array, Array]:
        by_row = np.empty(self.shape[0] if len(x) else 0)
        return by_row, self.over_rows(_products, x, y, by_row)[:-_PADDING]

    def times(self, x: Array) -> Array:
        return self.both(x, _NOTHING)[0]

    def transposed_times(self, y: Array) -> Array:
        return self.both(_NOTHING, y)[1]

    def split_times(self, x: Array, block_size: int) -> Array:
        parts = np.empty((2, len(x)))
        self.over_rows(_split_product, block_size, x, parts)
        return parts

    def squares(self, x: Array, y: Array) -> tuple[Array, Array]:
        by_row = np.empty(self.shape[0])
        return by_row, self.over_rows(_squares, x, y, by_row)[:-_PADDING]

    def gram(self, weights: Array) -> Array:
        if not self.is_sparse:
            return super().gram(weights)
        half = np.zeros((self.shape[1], self.shape[1]))
        _lower_gram(*self.rows, weights, half)
        return half + half.T

"""Compiled products and sums with a CSR operand, given by its three arrays."""

import numpy as np

from ...jit import finite_kernel as kernel
from ..plan import Array

_BLOCK = 128


@kernel
def sparse_times_dense(
    indptr: Array, cols: Array, data: Array, Y: Array, out: Array
) -> None:
    """out (n, m) = S (n, k) @ Y (k, m)."""
    width, real = Y.shape[1], Y.dtype.type
    for i in range(len(out)):
        row, e, end = out[i], indptr[i], indptr[i + 1]
        for j in range(width):
            row[j] = 0
        # Four rows of Y at a time, to load and store `row` less often.
        while e + 4 <= end:
            a, b, c, d = (
                real(data[e]),
                real(data[e + 1]),
                real(data[e + 2]),
                real(data[e + 3]),
            )
            A, B, C, D = Y[cols[e]], Y[cols[e + 1]], Y[cols[e + 2]], Y[cols[e + 3]]
            for j in range(width):
                row[j] += a * A[j] + b * B[j] + c * C[j] + d * D[j]
            e += 4
        while e < end:
            a, A = real(data[e]), Y[cols[e]]
            for j in range(width):
                row[j] += a * A[j]
            e += 1


@kernel
def dense_times_transposed(
    X: Array, indptr: Array, cols: Array, data: Array, out: Array
) -> None:
    """out (n, k) = X (n, m) @ Sᵀ (m, k), transposing X in blocks that stay in cache."""
    n, m = X.shape
    block = np.empty((m, _BLOCK), X.dtype)
    product = np.empty((out.shape[1], _BLOCK), X.dtype)
    for first in range(0, n, _BLOCK):
        last = min(first + _BLOCK, n) - 1
        # Four rows at a time, so that each store fills more of a cache line.
        for i in range(0, _BLOCK, 4):
            a, b = X[min(first + i, last)], X[min(first + i + 1, last)]
            c, d = X[min(first + i + 2, last)], X[min(first + i + 3, last)]
            for j in range(m):
                block[j, i], block[j, i + 1] = a[j], b[j]
                block[j, i + 2], block[j, i + 3] = c[j], d[j]
        sparse_times_dense(indptr, cols, data, block, product)
        for i in range(last + 1 - first):
            row = out[first + i]
            for j in range(len(row)):
                row[j] = product[j, i]


@kernel
def sparse_times_sparse(
    indptr: Array,
    cols: Array,
    data: Array,
    indptr2: Array,
    cols2: Array,
    data2: Array,
    out: Array,
) -> None:
    """out (n, m) = S (n, k) @ S₂ (k, m)."""
    for i in range(len(out)):
        row = out[i]
        for j in range(len(row)):
            row[j] = 0
        for e in range(indptr[i], indptr[i + 1]):
            value, k = out.dtype.type(data[e]), cols[e]
            for f in range(np.uint32(indptr2[k]), np.uint32(indptr2[k + 1])):
                row[np.uint32(cols2[f])] += value * data2[f]


@kernel
def inner(G: Array, rows: Array, cols: Array, data: Array) -> float:
    total = 0.0
    for e in range(len(data)):
        total += G[rows[e], cols[e]] * data[e]
    return total


@kernel
def marginals(rows: Array, cols: Array, data: Array, n: int, m: int) -> Array:
    sums = np.zeros(n + m)
    for e in range(len(data)):
        sums[rows[e]] += data[e]
        sums[n + cols[e]] += data[e]
    return sums

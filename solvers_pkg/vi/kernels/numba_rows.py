"""One row of a matrix in compiled code: a 2-D array, or CSR as (indptr, indices, data).

Every kernel is written once on these functions and serves both layouts.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from ...jit import INLINED
from .plain import Array


def _by_layout(dense: Callable[..., Any], sparse: Callable[..., Any]) -> Any:
    def function(rows: Any, *arguments: Any) -> Any:
        raise NotImplementedError("callable only from compiled code")

    @overload(function, jit_options=INLINED, strict=False)
    def choose(rows: Any, *arguments: Any) -> Any:
        return dense if isinstance(rows, types.Array) else sparse

    return function


def _dense_span(rows: Any, i: int) -> Any:
    return range(rows.shape[1])


def _sparse_span(rows: Any, i: int) -> Any:
    return range(rows[0][i], rows[0][np.uint64(i + 1)])


def _dense_entry(rows: Any, i: int, e: int) -> tuple[int, float]:
    return e, rows[i, e]


def _sparse_entry(rows: Any, i: int, e: int) -> tuple[int, float]:
    return rows[1][e], rows[2][e]


#: `for e in row_span(rows, i): column, value = row_entry(rows, i, e)`
row_span = _by_layout(_dense_span, _sparse_span)
row_entry = _by_layout(_dense_entry, _sparse_entry)


def _dot(rows: Any, i: int, x: Array) -> float:
    total = 0.0
    for e in row_span(rows, i):
        j, value = row_entry(rows, i, e)
        total += value * x[j]
    return total


row_dot = _by_layout(_dot, _dot)


def _rowwise_products(
    rows: Any, first: int, x: Array, y: Array, by_row: Array, by_column: Array
) -> None:
    for k in range(max(len(y), len(by_row))):
        i, weight, total = np.uint64(first + k), y[k] if len(y) else 0.0, 0.0
        if len(by_row) and weight:
            for e in row_span(rows, i):
                j, value = row_entry(rows, i, e)
                total += value * x[j]
                by_column[j] += weight * value
            by_row[k] = total
        elif len(by_row):
            by_row[k] = row_dot(rows, i, x)
        elif weight:
            for e in row_span(rows, i):
                j, value = row_entry(rows, i, e)
                by_column[j] += weight * value


def _dense_products(
    rows: Any, first: int, x: Array, y: Array, by_row: Array, by_column: Array
) -> None:
    # Four rows at a time: one stream alone does not fill the memory's bandwidth.
    whole = max(len(y), len(by_row)) // 4 * 4
    for k in range(0, whole, 4):
        i = first + k
        A, B, C, D = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        a = b = c = d = 0.0
        if len(y):
            a, b, c, d = y[k], y[k + 1], y[k + 2], y[k + 3]
        adds = a != 0.0 or b != 0.0 or c != 0.0 or d != 0.0
        if len(by_row):
            p = q = r = s = 0.0
            for j in range(len(A)):
                p, q = p + A[j] * x[j], q + B[j] * x[j]
                r, s = r + C[j] * x[j], s + D[j] * x[j]
                if adds:
                    by_column[j] += a * A[j] + b * B[j] + c * C[j] + d * D[j]
            by_row[k], by_row[k + 1], by_row[k + 2], by_row[k + 3] = p, q, r, s
        elif adds:
            for j in range(len(A)):
                by_column[j] += a * A[j] + b * B[j] + c * C[j] + d * D[j]
    _rowwise(rows, first + whole, x, y[whole:], by_row[whole:], by_column)


_rowwise = _by_layout(_rowwise_products, _rowwise_products)
#: For the rows B from `first` on: B x into `by_row`, and Bᵀ y onto `by_column`.
#: An empty `by_row` or `y` leaves that product out.
block_products = _by_layout(_dense_products, _rowwise_products)


def _dense_split_dot(rows: Any, i: int, x: Array, cut: int) -> tuple[float, float]:
    early = late = 0.0
    for j in range(np.uint64(cut)):
        early += rows[i, j] * x[j]
    for j in range(np.uint64(cut), np.uint64(len(x))):
        late += rows[i, j] * x[j]
    return early, late


def _sparse_split_dot(rows: Any, i: int, x: Array, cut: int) -> tuple[float, float]:
    early = late = 0.0
    for e in row_span(rows, i):
        j, value = row_entry(rows, i, e)
        early += value * x[j] * (j < cut)
        late += value * x[j] * (j >= cut)
    return early, late


#: The row times x, in two parts: from the columns before `cut`, and from the rest.
row_split_dot = _by_layout(_dense_split_dot, _sparse_split_dot)

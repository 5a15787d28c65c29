"""The plain kernels with their hot functions compiled by Numba.

Only the products use more than one thread, and they share out their rows themselves.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...threads import RowPool, serial_blas
from ..options import Options
from ..plan import Array, Move, Plan
from . import numba_dense, numba_projection, numba_sparse
from .plain import Kernels


class NumbaKernels(Kernels):
    compiles_race = True
    _pool: RowPool | None = None

    @contextmanager
    def threads(self) -> Iterator[None]:
        with serial_blas() as count, RowPool(count) as self._pool:
            yield
        self._pool = None

    def asymmetry(self, C: Array) -> float:
        if type(C) is not np.ndarray:
            return super().asymmetry(C)
        return numba_dense.asymmetry(C)

    def centred(self, C: Array, centre: Array, scale: float, dtype: type) -> Array:
        out: Array = np.empty(C.shape, dtype)
        numba_dense.centre(C, centre, scale, out)
        return out

    def matmul(self, X: Array, Y: Array) -> Array:
        x_dense, y_dense = type(X) is np.ndarray, type(Y) is np.ndarray
        if x_dense and y_dense and self._pool is None:
            return X.dot(Y)
        out = np.empty((len(X) if x_dense else len(X.indptr) - 1, Y.shape[1]), Y.dtype)
        Y = Y.tocsc() if x_dense and not y_dense else Y
        product = _PRODUCTS[x_dense, y_dense]
        right = (Y,) if y_dense else (Y.indptr, Y.indices, Y.data)
        if self._pool is None and not x_dense:
            product(X.indptr, X.indices, X.data, *right, out)
            return out

        def rows(a: int, b: int) -> None:
            left = (X[a:b],) if x_dense else (X.indptr[a : b + 1], X.indices, X.data)
            product(*left, *right, out[a:b])

        work = (X.size if x_dense else len(X.data)) * Y.size / Y.shape[0]
        # Sparse products take about ten times as long for each multiplication.
        work *= 1 if x_dense and y_dense else 10
        (self._pool or RowPool(1)).run(rows, len(out), work)
        return out

    def inner(self, G: Array, pattern: Plan, data: Array) -> float:
        if pattern.rows is None:
            return super().inner(G, pattern, data)
        return numba_sparse.inner(G, pattern.rows, pattern.indices, data)

    def marginals(self, plan: Plan, m: int) -> Array:
        if plan.rows is None:
            return super().marginals(plan, m)
        n = len(plan.indptr) - 1
        return numba_sparse.marginals(plan.rows, plan.indices, plan.data, n, m)

    def row_max(self, G: Array, v: Array) -> Array:
        return numba_dense.row_max(G, v)

    def stepped(self, T: Array, step: float, G: Array) -> Array:
        out = np.empty_like(T)
        numba_dense.add_scaled(T, G.dtype.type(step), G, out)
        return out

    def sweep(self, Z: Array, y: Array, r: Array, max_overshoot: float) -> float:
        return numba_dense.sweep(Z, y, r, max_overshoot)

    def clip(self, Z: Array, y: Array, T: Array, G: Array) -> tuple[Any, ...]:
        return Z, T, *numba_dense.clip(Z, y, T, G)

    def project_sparse(
        self,
        G: Array,
        step: float,
        plan: Plan,
        y: Array,
        r: Array,
        margin: float,
        tol: float,
        options: Options,
    ) -> Move:
        entries = plan.indptr, plan.indices, plan.data
        fields = numba_projection.project(
            G, step, *entries, y, r, margin, tol, options.record[0]
        )
        return Move(Plan(*fields[:4]), *fields[4:])


# By whether the left and the right operand are dense.
_PRODUCTS = {
    (True, True): np.matmul,
    (True, False): numba_sparse.dense_times_transposed,
    (False, True): numba_sparse.sparse_times_dense,
    (False, False): numba_sparse.sparse_times_sparse,
}

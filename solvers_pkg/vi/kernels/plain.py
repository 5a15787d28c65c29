"""The plain kernels: handed NumPy and SciPy they run on the CPU, handed CuPy on the GPU."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from types import ModuleType
from typing import Any

import numpy as np
import scipy.sparse

from ...devices import free_gpu_memory, fused, load_cupy, on_gpu
from ...memory import require_memory

# A NumPy or CuPy array; where it says so, a SciPy or CuPy sparse one.
Array = Any

_CHUNK_ENTRIES = 2**22


@dataclass(frozen=True)
class Backend:
    name: str
    xp: ModuleType
    sparse: ModuleType
    fuse: Callable[[Any], Any]

    def put(self, array: Array) -> Array:
        """The array, dense or CSR, where this back end computes."""
        if self.name != "cupy" or on_gpu(array):
            return array
        is_sparse = scipy.sparse.issparse(array)
        size = 2 * array.data.nbytes if is_sparse else array.nbytes
        require_memory(1.5 * size, "this problem on the GPU", free_gpu_memory())
        return self.sparse.csr_matrix(array) if is_sparse else self.xp.asarray(array)

    def floats(self, *scalars: Array) -> list[float]:
        """Bring several scalars to the host in one transfer."""
        return (
            self.xp.stack(scalars).tolist()
            if self.name == "cupy"
            else [float(x) for x in scalars]
        )

    def matrix(self, A: Array) -> "Matrix":
        if self.name == "numba":
            from .numba_matrix import NumbaMatrix

            return NumbaMatrix(self, A)
        return Matrix(self, self.put(A))


@cache
def get_backend(name: str) -> Backend:
    if name == "cupy":
        cupy = load_cupy()
        import cupyx.scipy.sparse

        return Backend(name, cupy, cupyx.scipy.sparse, partial(fused, cupy))
    return Backend(name, np, scipy.sparse, lambda function: function)


def to_host(array: Array) -> Array:
    return array.get() if on_gpu(array) else array


def _as_float64(A: Array) -> Array:
    return A if A.dtype == np.float64 else A.astype(np.float64)


class Matrix:
    """Products with a dense or CSR matrix, from and to float64 vectors."""

    def __init__(self, backend: Backend, A: Array) -> None:
        self.backend, self.A, self.shape = backend, A, A.shape
        self.is_sparse = backend.sparse.issparse(A)
        self.entries = max(A.nnz if self.is_sparse else A.size, 1)
        #: A GPU multiplies a float32 matrix in float32, except while this is set.
        self.exact = backend.name != "cupy"

    def _chunks(self) -> Iterator[tuple[slice, Array]]:
        """Row blocks in float64, so that a large matrix is never copied whole."""
        n = self.shape[0]
        height = max(_CHUNK_ENTRIES * n // self.entries, 1)
        for first in range(0, n, height):
            rows = slice(first, first + height)
            yield rows, _as_float64(self.A if height >= n else self.A[rows])

    def _product(self, A: Array, vector: Array) -> Array:
        return (A @ vector.astype(A.dtype, copy=False)).astype(np.float64, copy=False)

    def times(self, x: Array) -> Array:
        if self.exact and self.A.dtype != np.float64:
            return self.backend.xp.concatenate(
                [block @ x for _, block in self._chunks()]
            )
        return self._product(self.A, x)

    def transposed_times(self, y: Array) -> Array:
        if self.exact and self.A.dtype != np.float64:
            return sum(block.T @ y[rows] for rows, block in self._chunks())
        return self._product(self.A.T, y)

    def both(self, x: Array, y: Array) -> tuple[Array, Array]:
        """A x and Aᵀ y."""
        return self.times(x), self.transposed_times(y)

    def squares(self, column_weights: Array) -> tuple[Array, Array]:
        """The rows' weighted sums of squares, and the columns' plain ones."""
        xp, by_row, by_column = self.backend.xp, [], 0.0
        for _, block in self._chunks():
            squared = block.multiply(block) if self.is_sparse else block * block
            by_row.append(squared @ column_weights)
            by_column = by_column + squared.T @ xp.ones(block.shape[0])
        return xp.concatenate(by_row), by_column

    def take(self, rows: Array, columns: Array = None) -> "Matrix":
        A = self.A[rows]
        if columns is not None:
            A = A[:, columns] if self.is_sparse else A.take(columns, axis=1)
        return self.backend.matrix(A)

    def gram(self, rows: Array) -> Array:
        """BᵀB for the matrix B of these rows, dense."""
        B = _as_float64(self.A[rows])
        return (B.T @ B).toarray() if self.is_sparse else B.T @ B

    def outer(self, column_weights: Array) -> Array:
        """A diag(column_weights) Aᵀ, dense."""
        if self.is_sparse:
            B = self.A.astype(np.float64)
            B.data *= column_weights[B.indices] ** 0.5
            return (B @ B.T).toarray()
        B = self.A * column_weights**0.5
        return B @ B.T

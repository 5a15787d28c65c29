"""The plain kernels: handed NumPy and SciPy they run on the CPU, handed CuPy on the GPU."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
import scipy.sparse

from ...devices import free_gpu_memory, fused, load_cupy, on_gpu
from ...memory import require_memory
from ..errors import NotApplicableError

# A NumPy or CuPy array; where it says so, a SciPy or CuPy sparse one.
Array = Any
Function = Callable[..., Any]

_CHUNK_ENTRIES = 2**22


class Backend:
    """NumPy's kernels, which the other back ends reuse or replace."""

    xp: ModuleType = np
    sparse: ModuleType = scipy.sparse
    #: Whether a problem's own Numba kernels can run here.
    compiles = False

    def close(self) -> None:
        """End the threads."""

    def require_cpu(self, what: str) -> None:
        """Raise `NotApplicableError` on a GPU."""

    def put(self, array: Array) -> Array:
        """The array, dense or CSR, where this back end computes."""
        return array

    def floats(self, *scalars: Array) -> list[float]:
        """Bring several scalars to the host in one transfer."""
        return [float(x) for x in scalars]

    def fuse(self, elementwise: Function) -> Function:
        return elementwise

    def factorising(self, operations: float) -> AbstractContextManager[Any]:
        """The context in which to multiply and factorise dense matrices."""
        return nullcontext()

    def factorise(self, system: Array) -> Function:
        """The solver of a positive definite system."""
        return partial(self.xp.linalg.solve, system)

    def matrix(self, A: Array) -> "Matrix":
        return Matrix(self, self.put(A))

    def dot(self, a: Array, b: Array) -> Array:
        return a @ b

    def clipped_dot(self, a: Array, b: Array, t: float, box: Any, c: Array) -> Array:
        """<clip(a + t b, *box), c>."""
        return (a + t * b).clip(*box) @ c

    def distance(self, a: Array, b: Array, weights: Array, divide: bool) -> Array:
        """Σ (a - b)² · weights, or Σ (a - b)² / weights."""
        change = a - b
        return change @ (change / weights if divide else change * weights)

    def simplices(self, point: Array, steps: Array, total: float) -> Array:
        """Each row of max(point - λ · steps, 0), with the λ that makes it sum to `total`."""
        xp, rows = self.xp, self.xp.arange(len(point))[:, None]
        # Measured from a lower bound on λ, which keeps the precision after a huge step.
        heights = point / steps - ((point - total) / steps).max(axis=1, keepdims=True)
        order = (-heights).argsort(axis=1)
        mass = (heights * steps)[rows, order].cumsum(axis=1) - total
        level = (mass / steps[rows, order].cumsum(axis=1)).max(axis=1, keepdims=True)
        return xp.maximum(heights - level, 0.0) * steps


class CupyBackend(Backend):
    def __init__(self) -> None:
        self.xp = load_cupy()
        import cupyx.scipy.sparse

        self.sparse = cupyx.scipy.sparse

    def require_cpu(self, what: str) -> None:
        raise NotApplicableError(f"{what} runs on the CPU")

    def put(self, array: Array) -> Array:
        if on_gpu(array):
            return array
        is_sparse = scipy.sparse.issparse(array)
        size = 2 * array.data.nbytes if is_sparse else array.nbytes
        require_memory(1.5 * size, "this problem on the GPU", free_gpu_memory())
        return self.sparse.csr_matrix(array) if is_sparse else self.xp.asarray(array)

    def floats(self, *scalars: Array) -> list[float]:
        return self.xp.stack(scalars).tolist()

    def fuse(self, elementwise: Function) -> Function:
        return fused(self.xp, elementwise)

    def matrix(self, A: Array) -> "Matrix":
        matrix = super().matrix(A)
        matrix.exact = False
        return matrix


def _as_float64(A: Array) -> Array:
    return A if A.dtype == np.float64 else A.astype(np.float64)


class Matrix:
    """Products with a dense or CSR matrix, from and to float64 vectors."""

    def __init__(self, backend: Backend, A: Array) -> None:
        self.backend, self.A, self.shape = backend, A, A.shape
        self.is_sparse = backend.sparse.issparse(A)
        self.entries = max(A.nnz if self.is_sparse else A.size, 1)
        #: Whether a float32 matrix is multiplied in float64; a GPU does so to certify.
        self.exact = True
        self._triangles: dict[int, list[Matrix]] = {}

    @contextmanager
    def in_float64(self) -> Iterator[None]:
        before, self.exact = self.exact, True
        yield
        self.exact = before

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

    def triangles(self, block_size: int) -> list["Matrix"]:
        """The entries of a square matrix before each row's block, and the rest."""
        if block_size not in self._triangles:
            A, block = self.A, self.backend.xp.arange(self.shape[0]) // block_size
            if self.is_sparse:
                lower, entries = A.copy(), A.tocoo()
                lower.data *= block[entries.col] < block[entries.row]
                lower.eliminate_zeros()
            else:
                lower = A * (block < block[:, None])
            self._triangles[block_size] = [
                *map(self.backend.matrix, (lower, A - lower))
            ]
        return self._triangles[block_size]

    def split_times(self, x: Array, block_size: int) -> Array:
        """The products of x with the two `triangles`."""
        return [triangle.times(x) for triangle in self.triangles(block_size)]

    def squares(self, x: Array, y: Array) -> tuple[Array, Array]:
        """`both` for the matrix of squared entries."""
        by_row, by_column = [], 0.0
        for rows, block in self._chunks():
            squared = block.multiply(block) if self.is_sparse else block * block
            by_row.append(squared @ x)
            by_column = by_column + squared.T @ y[rows]
        return self.backend.xp.concatenate(by_row), by_column

    def take(self, rows: Array, columns: Array = None) -> "Matrix":
        A = self.A[rows]
        if columns is not None:
            A = A[:, columns] if self.is_sparse else A.take(columns, axis=1)
        return self.backend.matrix(A)

    def gram(self, weights: Array) -> Array:
        """Aᵀ diag(weights) A, dense; many weights may be zero."""
        rows = self.backend.xp.flatnonzero(weights)
        A = self.A if len(rows) == len(weights) else self.A[rows]
        return self._outer(A.T, weights[rows])

    def outer(self, weights: Array) -> Array:
        """A diag(weights) Aᵀ, dense."""
        return self._outer(self.A, weights)

    def _outer(self, A: Array, weights: Array) -> Array:
        if not self.is_sparse:
            B = A * weights**0.5
            return B @ B.T
        B = A.tocsr().astype(np.float64)
        B.data *= weights[B.indices] ** 0.5
        return (B @ B.T).toarray()

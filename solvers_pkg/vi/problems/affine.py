"""A monotone affine operator on a box, with many coupled blocks."""

from functools import cached_property
from typing import Any

import numpy as np

from ... import arguments
from .. import inputs
from ..blocks import BlockOperator, equal_blocks
from ..kernels.plain import Array, Backend, Matrix, to_host
from ..kernels.sweep import PythonCursor
from ..operators import State
from ..problem import Problem
from ..prox import Box
from ..two_block import positive_or_one


class AffineOperator(BlockOperator):
    matrix: Any

    def __init__(self, matrix: Matrix, b: Array, box: Box, block_size: int) -> None:
        super().__init__(matrix.backend, len(b))
        self.matrix, self.b, self.box, self.block_size = matrix, b, box, block_size
        self.starts = equal_blocks(len(b), block_size)

    def evaluate(self, u: Array) -> Array:
        self.meter.passes += 1
        return self.matrix.times(u) + self.b

    def prox(self, point: Array, steps: Array) -> Array:
        return self.box(point, steps)

    @cached_property
    def _triangles(self) -> tuple[Matrix, Matrix]:
        """A's entries before each row's block, and the rest."""
        backend, A = self.backend, self.matrix.A
        block = backend.xp.arange(self.size) // self.block_size
        if self.matrix.is_sparse:
            entries = A.tocoo()
            below = block[entries.col] < block[entries.row]
            lower, upper = (
                type(A)(
                    (entries.data[kept], (entries.row[kept], entries.col[kept])),
                    shape=A.shape,
                )
                for kept in (below, ~below)
            )
        else:
            lower = A * (block < block[:, None])
            upper = A - lower
        return backend.matrix(lower), backend.matrix(upper)

    def evaluate_delayed(self, new: Array, state: State) -> tuple[Array, Array]:
        # No sweep is needed: the change reaches each block through the lower triangle.
        self.meter.passes += 1
        change = new - state.u
        if self.backend.name == "numba":
            before, after = self.matrix.split_times(change, self.block_size)
        else:
            before, after = (triangle.times(change) for triangle in self._triangles)
        delayed = state.value + before
        return delayed + after, delayed

    def cursor(self, u: Array) -> Any:
        if self.backend.name == "numba":
            from ..kernels.numba_sweep import AffineCursor

            return AffineCursor(
                self.matrix.rows, self.b, self.box.lower, self.box.upper
            )
        return PythonCursor(
            lambda u, part: self.matrix.A[part] @ u + self.b[part], self.box
        )

    def metric(self) -> Array:
        """The root mean square of each row's norm and its column's."""
        rows, columns = self.matrix.squares(self.backend.xp.ones(self.size))
        return positive_or_one(((rows + columns) / 2) ** 0.5)

    def cyclic_constant(self) -> float:
        upper, inverse = self._triangles[1], self.inverse_metric
        root = inverse**0.5

        def normal(x: Array) -> Array:
            self.meter.passes += 1
            return root * upper.transposed_times(inverse * upper.times(root * x))

        return self.spectral_norm(normal, self.size)


class AffineBox(Problem):
    """F(u) = A u + b on lower ≤ u ≤ upper, where A + Aᵀ is positive semidefinite.

    A is dense or sparse, and the blocks are runs of `block_size` variables. The
    certificate is the natural residual.
    """

    def __init__(
        self,
        A: Array,
        b: Array,
        lower: Array = -1.0,
        upper: Array = 1.0,
        block_size: int = 1,
    ) -> None:
        self.A = inputs.matrix(A, "A")
        n = self.A.shape[0]
        if self.A.shape != (n, n):
            raise ValueError(f"A must be square, got shape {self.A.shape}")
        self.b = inputs.vector(b, "b", n)
        self.box = Box(
            inputs.vector(lower, "lower", n, finite=False),
            inputs.vector(upper, "upper", n, finite=False),
        )
        self.block_size = arguments.count(block_size, "block_size", 1)

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.A, self.b, self.box.lower, self.box.upper

    def initial_point(self) -> Array:
        return np.zeros(len(self.b)).clip(
            to_host(self.box.lower), to_host(self.box.upper)
        )

    def operator(self, backend: Backend) -> AffineOperator:
        box = Box(backend.put(self.box.lower), backend.put(self.box.upper))
        return AffineOperator(
            backend.matrix(self.A), backend.put(self.b), box, self.block_size
        )

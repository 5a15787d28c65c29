"""A monotone affine operator on a box, with many coupled blocks."""

from functools import cached_property
from typing import Any

import numpy as np

from ... import arguments
from ...devices import to_host
from ..kernels.plain import Array, Backend
from ..methods.base import Method
from ..methods.extragradient import Extragradient
from ..operators.base import equal_blocks, spectral_norm
from ..operators.residual import ResidualOperator
from ..operators.scaling import equilibrate, positive_or_one
from ..prox.maps import Box
from .base import Problem, checked_matrix


class AffineOperator(ResidualOperator):
    matrix: Any

    def __init__(self, problem: "AffineBox", backend: Backend) -> None:
        size, self.block_size = len(problem.b), problem.block_size
        self.box = problem.box.on(backend, size)
        super().__init__(backend, self.box, equal_blocks(size, self.block_size))
        self.matrix, self.b = backend.matrix(problem.A), backend.put(problem.b)
        self.initial_point = backend.put(problem.initial_point())
        self.initial_value = self.b
        if self.initial_point.any():
            with self.matrix.in_float64():
                self.initial_value = self.evaluate(self.initial_point)

    def evaluate(self, u: Array) -> Array:
        self.meter.passes += 1
        return self.matrix.times(u) + self.b

    def evaluate_delayed(
        self, u: Array, old: Array, value: Array
    ) -> tuple[Array, Array]:
        # No sweep is needed: the change reaches each block through the lower triangle.
        self.meter.passes += 1
        before, after = self.matrix.split_times(u - old, self.block_size)
        delayed = value + before
        return delayed + after, delayed

    def cursor(self, u: Array, value: Array) -> Any:
        self.backend.require_cpu("a block-by-block sweep")
        self.meter.passes += 1
        if not self.backend.compiles:
            return super().cursor(u, value)
        from ..kernels.numba_cursor import AffineCursor

        return AffineCursor(self.matrix.rows, self.b, self.box.lower, self.box.upper)

    def block_value(self, block: slice, u: Array) -> Array:
        return self.matrix.A[block] @ u + self.b[block]

    @cached_property
    def residual_metric(self) -> Array:
        """It equilibrates the mean of each row's squares and its column's.

        Where F is constant, a step crosses the box.
        """
        ones, widths = self.backend.xp.ones(self.size), self.box.upper - self.box.lower
        constant = abs(self.b) / positive_or_one(widths)
        return equilibrate(lambda w: sum(self.matrix.squares(w, w)) / 2, ones, constant)

    def scale(self) -> None:
        self.inverse_metric = 1 / self.residual_metric

    def cyclic_constant(self) -> float:
        """The norm of A's upper block triangle, scaled by Λ on both sides."""
        upper, inverse = self.matrix.triangles(self.block_size)[1], self.inverse_metric
        root = inverse**0.5

        def normal(x: Array) -> Array:
            self.meter.passes += 1
            return root * upper.transposed_times(inverse * upper.times(root * x))

        return spectral_norm(self.backend, normal, self.size)


class AffineBox(Problem):
    """F(u) = A u + b on lower ≤ u ≤ upper, where A + Aᵀ is positive semidefinite.

    A is (n, n), dense or sparse, and the blocks are runs of `block_size` variables. The
    gap is the relative natural residual.
    """

    def __init__(
        self,
        A: Array,
        b: Array,
        lower: Array = -1.0,
        upper: Array = 1.0,
        block_size: int = 1,
    ) -> None:
        self.A = checked_matrix(A, "A", vectors=45)  # most are for extrapolation
        n = self.A.shape[0]
        if self.A.shape != (n, n):
            raise ValueError(f"A must be square, got shape {self.A.shape}")
        self.b = arguments.vector(b, "b", n)
        lower = arguments.vector(lower, "lower", n, finite=False)
        upper = arguments.vector(upper, "upper", n, finite=False)
        self.box, self.arrays = Box(lower, upper), (self.A, self.b, lower, upper)
        self.block_size = arguments.count(block_size, "block_size")

    def initial_point(self) -> Array:
        return np.zeros(len(self.b)).clip(
            *map(to_host, (self.box.lower, self.box.upper))
        )

    def operator(self, backend: Backend) -> AffineOperator:
        return AffineOperator(self, backend)

    def default_method(self) -> Method:
        return Extragradient()

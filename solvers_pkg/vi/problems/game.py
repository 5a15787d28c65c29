"""Zero-sum matrix games."""

import math

import numpy as np

from ..kernels.plain import Array, Backend, Matrix
from ..methods.base import Method
from ..methods.pdhg import Pdhg
from ..operators.base import TINY, Position
from ..operators.saddle import SaddleOperator
from ..prox.maps import Simplex
from .base import Problem, checked_matrix

# Pure strategies have no deviation; their gap is held to the rounding of F instead.
_ROUNDING_OF_F, _ROUNDING_OF_SQUARES = 1e-9, 1e-15
_LARGE_SHIFT = 1e3


class GameOperator(SaddleOperator):
    """F = (Aᵀy, -A x), less each block's mean, which a simplex ignores."""

    _deviation = 0.0  # of the payoff, at the last point assessed

    def __init__(self, matrix: Matrix) -> None:
        simplex = Simplex().on(matrix.backend, 0)
        super().__init__(matrix, simplex, simplex)

    def finish_x(self, x: Array, product: Array) -> Array:
        return product - product.sum() / len(product)

    def finish_y(self, product: Array) -> Array:
        return product.sum() / len(product) - product

    def scale(self) -> None:
        """Λ stays the identity, in which a simplex is round."""

    def assess(self, u: Array) -> Position:
        x, y, dot = u[self.x], u[self.y], self.backend.dot
        self.meter.passes += 1
        with self.matrix.in_float64():
            rows, squares = self.matrix.times(x), self.matrix.squares(x, y)[0]
        mean, square = self.backend.floats(dot(rows, y), dot(squares, y))
        self._deviation = math.sqrt(
            max(square - mean**2, _ROUNDING_OF_SQUARES * square)
        )
        return super().assess(u)

    def gap(self, u: Array, value: Array) -> float:
        dot, blocks = self.backend.dot, (self.x, self.y)
        regrets = (dot(u[b], value[b] - value[b].min()) for b in blocks)
        gain, size = self.backend.floats(sum(regrets), abs(value).sum() / self.size)
        return gain / max(self._deviation + _ROUNDING_OF_F * size, gain, TINY)


class MatrixGame(Problem):
    """min over x, max over y, of yᵀ A x, for mixed strategies x and y and an (m, n) A.

    A point is x (over A's columns) followed by y (over its rows), and the solution is
    the pair (x, y). The gap is max(A x) - min(Aᵀy), which is what the players could
    gain by their best replies, over the standard deviation of the payoff under x and y.
    """

    def __init__(self, A: Array) -> None:
        self.A = checked_matrix(A, "A")
        self.arrays = (self.A,)
        # A large constant in every payoff would swamp their differences in rounding.
        self._shift = 0.0
        if not hasattr(self.A, "nnz"):
            low, high = float(self.A.min()), float(self.A.max())
            self._shift = low * (abs(low) > _LARGE_SHIFT * (high - low))

    def initial_point(self) -> Array:
        return np.concatenate([np.full(size, 1 / size) for size in self.A.shape[::-1]])

    def operator(self, backend: Backend) -> GameOperator:
        A = self.A - self._shift if self._shift else self.A
        return GameOperator(backend.matrix(A))

    def default_method(self) -> Method:
        return Pdhg()

    def solution(self, point: Array) -> tuple[Array, Array]:
        return point[: self.A.shape[1]], point[self.A.shape[1] :]

    def scores(self, point: Array) -> dict[str, float]:
        """The `gap` of the nearest strategies, and the loss `primal` that x guarantees."""
        operator = self._scorer
        u = operator.project(self._checked(point))
        with operator.matrix.in_float64():
            primal = float(operator.matrix.times(u[operator.x]).max())
        return {"gap": operator.assess(u).gap, "primal": primal + self._shift}

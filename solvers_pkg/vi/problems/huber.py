"""Huber's function of the norm plus an elastic net, under linear constraints."""

import numpy as np

from ... import arguments
from .. import inputs
from ..kernels.plain import Array, Backend, Matrix
from ..problem import Problem
from ..prox import Box, ElasticNet
from ..two_block import TwoBlockOperator


class HuberOperator(TwoBlockOperator):
    """F = (∇h(x) + Aᵀy, b - Ax)."""

    is_bilinear = False

    def __init__(
        self, matrix: Matrix, b: Array, penalty: ElasticNet, delta: float
    ) -> None:
        super().__init__(matrix, penalty, Box())
        self.b, self.delta = b, delta

    def finish_x(self, x: Array, product: Array) -> Array:
        return product + x * (
            self.delta / self.backend.xp.maximum((x @ x) ** 0.5, self.delta)
        )

    def finish_y(self, product: Array) -> Array:
        return self.b - product

    def cyclic_constant(self) -> float:
        # ∇h is 1-Lipschitz.
        return super().cyclic_constant() + float(self.inverse_metric[self.x].max())


class ConstrainedHuber(Problem):
    """Minimise h(‖x‖₂) + l1 ‖x‖₁ + (l2 / 2) ‖x‖² subject to A x = b.

    h(r) is r²/2 up to δ, and δ (r - δ/2) beyond. A point is x followed by the
    multipliers; the solution is x, and the certificate is the natural residual.
    """

    def __init__(
        self, A: Array, b: Array, l1: float = 1e-2, l2: float = 1e-2, delta: float = 0.1
    ) -> None:
        self.A = inputs.matrix(A, "A")
        self.b = inputs.vector(b, "b", self.A.shape[0])
        self.penalty = ElasticNet(l1, l2)
        self.delta = arguments.number(delta, "delta", strict=True)

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.A, self.b

    def initial_point(self) -> Array:
        return np.zeros(sum(self.A.shape))

    def operator(self, backend: Backend) -> HuberOperator:
        return HuberOperator(
            backend.matrix(self.A), backend.put(self.b), self.penalty, self.delta
        )

    def solution(self, point: Array) -> Array:
        return point[: self.A.shape[1]]

    def scores(self, point: Array) -> dict[str, float]:
        """The `gap`, and the objective `primal` at x."""
        x = self.solution(self._scoring(point)[1])
        norm = float(x @ x) ** 0.5
        inner = min(norm, self.delta)
        return super().scores(point) | {
            "primal": inner * (norm - inner / 2) + float(self.penalty.value(x))
        }

"""Huber's function of the norm plus an elastic net, under linear constraints."""

from ... import arguments
from ..kernels.plain import Array, Backend
from ..methods.base import Method
from ..methods.extragradient import Extragradient
from ..prox.maps import ElasticNet
from .base import checked_matrix
from .saddle import BilinearOperator, SaddleProblem

_LONGEST_STEP = 10.0  # of x; beyond δ, ∇h is far flatter than its bound of 1


class HuberOperator(BilinearOperator):
    """F = (∇h(x) + Aᵀy, b - A x), where ∇h is 1-Lipschitz."""

    is_bilinear = False
    delta: float

    def finish_x(self, x: Array, product: Array) -> Array:
        norm = self.backend.dot(x, x) ** 0.5
        return product + x * (self.delta / self.backend.xp.maximum(norm, self.delta))

    def scale(self) -> None:
        """Balanced by ∇h, whose slope has no units."""
        super().scale()
        self.rebalance(float(self.inverse_metric[self.x].max()) / _LONGEST_STEP)

    def cyclic_constant(self) -> float:
        return super().cyclic_constant() + float(self.inverse_metric[self.x].max())


class ConstrainedHuber(SaddleProblem):
    """Minimise h(‖x‖₂) + l1 ‖x‖₁ + (l2 / 2) ‖x‖² subject to A x = b, for an (m, n) A.

    h(r) is r²/2 up to δ, and δ (r - δ/2) beyond. A point is x followed by the
    multipliers, and the solution is x.
    """

    def __init__(
        self, A: Array, b: Array, l1: float = 1e-2, l2: float = 1e-2, delta: float = 0.1
    ) -> None:
        self.penalty = ElasticNet(l1, l2)
        self.delta = arguments.number(delta, "delta", strict=True)
        super().__init__(checked_matrix(A, "A"), self.penalty, None, b=b)

    def operator(self, backend: Backend) -> HuberOperator:
        operator = HuberOperator(self, backend)
        operator.delta = self.delta
        return operator

    def default_method(self) -> Method:
        return Extragradient()

    def scores(self, point: Array) -> dict[str, float]:
        """The `gap`, and the objective `primal` at x."""
        x = self.solution(self._checked(point))
        norm = float(x @ x) ** 0.5
        inner = min(norm, self.delta)
        primal = inner * (norm - inner / 2) + float(self.penalty.value(x))
        return super().scores(point) | {"primal": primal}

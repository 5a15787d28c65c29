"""The SVM's operator F(x, y) = (Kᵀy, 1 - Kx) / n, on all rows or on a working set."""

from functools import cached_property
from typing import NamedTuple

from ...kernels.plain import Array, Matrix
from ...operators.base import Position
from ...operators.saddle import SaddleOperator
from ...operators.scaling import positive_or_one
from ...prox.maps import Box, ElasticNet

_DUAL_BOX = Box(-1.0, 0.0)
_SAFE_MARGIN = 1 + 1e-12


class Frozen(NamedTuple):
    """What the rows outside a working set contribute, with their y held fixed."""

    n: int  #: rows of the full problem
    mass: float  #: -Σ y / n
    pull: Array  #: Kᵀy / n
    primal: float = 0.0  #: the full problem's value, which the gap is relative to


class Sizes(NamedTuple):
    """The scales of one round, which make its heuristics free of the data's units."""

    primal: float  #: the objective's value
    band: float  #: the margins' likely error, over the size of y
    columns: Array  #: their root mean squares


class SVMOperator(SaddleOperator):
    """K = diag(signs) X is never formed."""

    def __init__(
        self,
        matrix: Matrix,
        signs: Array,
        penalty: ElasticNet,
        frozen: Frozen | None = None,
    ) -> None:
        self.signs, self.penalty = signs, penalty.on(matrix.backend, matrix.shape[1])
        super().__init__(matrix, self.penalty, _DUAL_BOX)
        self.frozen = frozen or Frozen(
            len(signs), 0.0, self.backend.xp.zeros(self.x.stop)
        )

    def scale(self) -> None:
        """The paper's Λ: the column norms of K, then its row norms."""
        ones = self.backend.xp.ones(self.size)
        self.inverse_metric = positive_or_one(self.squares(ones)) ** -0.5

    @cached_property
    def row_squares(self) -> Array:
        """‖Kᵢ‖², never 0."""
        return self.squares(self.backend.xp.ones(self.size))[self.y] + 1e-300

    def weigh(self, y: Array) -> Array:
        return y * self.signs

    def finish_x(self, x: Array, product: Array) -> Array:
        return product / self.frozen.n + self.frozen.pull

    def finish_y(self, product: Array) -> Array:
        product *= self.signs
        product -= 1.0
        product *= -1.0 / self.frozen.n
        return product

    def bounds(self, u: Array, value: Array) -> tuple[float, float]:
        """The primal value, and the dual -mean(y) - ‖max(|Kᵀy| / n - l1, 0)‖² / (2 l2)."""
        xp, dot = self.backend.xp, self.backend.dot
        penalty, frozen = self.penalty, self.frozen
        x, pull = u[self.x], abs(value[self.x])
        excess = xp.maximum(pull - penalty.l1, 0.0)
        primal = xp.maximum(value[self.y], 0.0).sum() + dot(frozen.pull, x)
        primal, mass, conjugate, largest = self.backend.floats(
            primal + penalty.value(x), u[self.y].sum(), dot(excess, excess), pull.max()
        )
        mass, duals = frozen.mass - mass / frozen.n, []
        if penalty.l2:
            duals.append(mass - conjugate / (2 * penalty.l2))
        if penalty.l1:  # y scaled down until |Kᵀy| / n ≤ l1
            duals.append(mass * penalty.l1 / max(largest, penalty.l1))
        return primal + frozen.mass, max(duals)

    def assess(self, u: Array) -> Position:
        """Its memory is the primal value."""
        position = super().assess(u)
        position.memory = self._primal
        return position

    def assess_stretched(self, u: Array) -> Position:
        """The better of u and u with x stretched until every margin is at least 1.

        On separable data the optimum can be far smaller than the rounding of one margin.
        """
        position = self.assess(u)
        least = 1 - self.frozen.n * float(position.value[self.y].max())
        if self.frozen.mass or not 0 < least < _SAFE_MARGIN:
            return position
        other = self.assess(self.join(_SAFE_MARGIN / least * u[self.x], u[self.y]))
        return other if other.gap < position.gap else position

    def gap(self, u: Array, value: Array) -> float:
        self._primal, dual = self.bounds(u, value)
        return max(self._primal - dual, 0.0) / (self.frozen.primal or self._primal)

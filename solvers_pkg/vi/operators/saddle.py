"""Saddle problems: the blocks x and y, coupled through one matrix."""

import math
from abc import abstractmethod

import numpy as np

from ..kernels.plain import Array, Function, Matrix
from .base import Operator, spectral_norm

_FAR_OFF, _WHILE_AT_REST = 4.0, 10.0


class SaddleOperator(Operator):
    """u = (x, y) and F = (F_x(x, Kᵀy), F_y(K x)), where `matrix` is K, of shape (m, n)."""

    matrix: Matrix
    is_bilinear = True

    def __init__(self, matrix: Matrix, prox_x: Function, prox_y: Function) -> None:
        m, n = matrix.shape
        super().__init__(matrix.backend, self._prox, np.array([0, n, n + m]))
        self.matrix, self.prox_x, self.prox_y = matrix, prox_x, prox_y
        self.x, self.y = slice(0, n), slice(n, n + m)

    @abstractmethod
    def finish_x(self, x: Array, product: Array) -> Array:
        """F_x from the transposed matrix times `weigh(y)`."""

    @abstractmethod
    def finish_y(self, product: Array) -> Array:
        """F_y from the matrix times x."""

    def weigh(self, y: Array) -> Array:
        return y

    def join(self, x: Array, y: Array) -> Array:
        return self.backend.xp.concatenate([x, y])

    def value_x(self, x: Array, y: Array) -> Array:
        self.meter.passes += self.share / 2
        return self.finish_x(x, self.matrix.transposed_times(self.weigh(y)))

    def value_y(self, x: Array) -> Array:
        self.meter.passes += self.share / 2
        return self.finish_y(self.matrix.times(x))

    def evaluate(self, u: Array) -> Array:
        self.meter.passes += self.share
        rows, columns = self.matrix.both(u[self.x], self.weigh(u[self.y]))
        return self.join(self.finish_x(u[self.x], columns), self.finish_y(rows))

    def evaluate_delayed(
        self, u: Array, old: Array, value: Array
    ) -> tuple[Array, Array]:
        new_value = self.evaluate(u)
        return new_value, self.join(value[self.x], new_value[self.y])

    def block_value(self, block: slice, u: Array) -> Array:
        return self.value_y(u[self.x])

    def evaluate_after_sweep(self, u: Array, delayed: Array) -> Array:
        return self.join(self.value_x(u[self.x], u[self.y]), delayed[self.y])

    def block_prox(self, block: slice, point: Array, steps: Array) -> Array:
        return (self.prox_y if block.start else self.prox_x)(point[block], steps[block])

    def _prox(self, point: Array, steps: Array) -> Array:
        return self.join(*(self.block_prox(b, point, steps) for b in (self.x, self.y)))

    def squares(self, weights: Array) -> Array:
        """The columns' and then the rows' sums of squares, weighted by a vector like u."""
        rows, columns = self.matrix.squares(weights[self.x], weights[self.y])
        return self.join(columns, rows)

    def imbalance(self, change: Array) -> float:
        """The factor for `rebalance` that goes halfway to x and y moving equally far in Λ."""
        weighted = change * change / self.inverse_metric
        x, y = self.backend.floats(weighted[self.x].sum(), weighted[self.y].sum())
        if 0 < x * y < math.inf:
            return (y / x) ** 0.25
        return _WHILE_AT_REST ** ((y > x) - (y < x))

    def rebalance(self, factor: float) -> None:
        """Shorten x's steps and lengthen y's by this factor."""
        self.inverse_metric[self.x] /= factor
        self.inverse_metric[self.y] *= factor

    def adapt_metric(self, change: Array) -> bool:
        """The primal weight of PDLP (Applegate et al., 2021)."""
        self.rebalance(factor := self.imbalance(change))
        return not 1 / _FAR_OFF < factor < _FAR_OFF

    def cyclic_constant(self) -> float:
        """‖Λy^-½ K Λx^-½‖₂."""
        root, inverse = self.inverse_metric[self.x] ** 0.5, self.inverse_metric[self.y]
        x, offset = 0 * root, self.evaluate(0 * self.inverse_metric)

        def normal(direction: Array) -> Array:
            y = inverse * (offset[self.y] - self.value_y(root * direction))
            return root * (self.value_x(x, y) - offset[self.x])

        return spectral_norm(self.backend, normal, len(root))

"""Bilinear saddle problems with any proxes."""

import math
from functools import cached_property

import numpy as np

from ... import arguments
from ...devices import to_host
from ..kernels.plain import Array, Backend
from ..methods.base import Method
from ..methods.pdhg import Pdhg
from ..operators.base import TINY, Position
from ..operators.residual import forward_backward, norms
from ..operators.saddle import SaddleOperator
from ..operators.scaling import equilibrate
from ..prox.blocks import Blocks, ProxLike
from .base import Problem, checked_matrix

_FAR = 1e60  # a point this far out is projected onto the edge of a bounded domain


class BilinearOperator(SaddleOperator):
    """F = (c + Kᵀy, b - K x), with a relative natural residual for each block.

    In the variables that equilibrate K, the error of x is

        ‖x - prox_{t g}(x - t F_x)‖ / ‖x‖,     t = ‖x‖ / min(‖y‖, ‖Kᵀy‖ + ‖c‖),

    and likewise for y, so that each block may have its own units. Without g, that is
    ‖c + Kᵀy‖ over the size of its terms. A c of zero sets no bound.
    """

    def __init__(self, problem: "SaddleProblem", backend: Backend) -> None:
        self.c, self.b = backend.put(problem.c), backend.put(problem.b)
        self.proxes = (
            Blocks(problem.prox_x, len(self.c), "prox_x", backend),
            Blocks(problem.prox_y, len(self.b), "prox_y", backend),
        )
        super().__init__(backend.matrix(problem.K), *self.proxes)

    def finish_x(self, x: Array, product: Array) -> Array:
        return self.c + product

    def finish_y(self, product: Array) -> Array:
        return self.b - product

    @cached_property
    def _metric(self) -> Array:
        # The m rows and the n columns can all have equal norms only up to √(m / n).
        (m, n), ones = self.matrix.shape, self.backend.xp.ones(self.size)
        shape = self.join(ones[self.x] * (n / m) ** 0.5, ones[self.y] * (m / n) ** 0.5)
        metric = equilibrate(lambda weights: shape * self.squares(weights), ones)
        for prox, block in zip(self.proxes, (self.x, self.y), strict=True):
            prox.level(metric[block])
        return metric

    def scale(self) -> None:
        """Λ equilibrates K, and is balanced by the sizes that the data suggest."""
        self.inverse_metric = 1 / self._metric
        far = self.project(_FAR * self.backend.put((-1.0) ** np.arange(self.size)))
        offsets = self.join(self.c, self.b) / self._metric
        x, y, c, b = self._sizes(far) + self._sizes(offsets)
        x, y = min(x, b or math.inf), min(y, c or math.inf)
        if min(x, y) > 0 and max(x, y) < _FAR**0.5:
            self.rebalance(y / x)

    def _sizes(self, u: Array) -> list[float]:
        """The norms of x and y in the equilibrated variables."""
        squares = u * u * self._metric
        sums = self.backend.floats(squares[self.x].sum(), squares[self.y].sum())
        return [math.sqrt(total) for total in sums]

    def _errors(self, u: Array, value: Array) -> list[float]:
        backend, errors, blocks = self.backend, [], (self.x, self.y)
        sizes = [size or TINY for size in self._sizes(u)]
        for i, (block, offset) in enumerate(zip(blocks, (self.c, self.b), strict=True)):
            v, F, metric = u[block], value[block], self._metric[block]
            terms = norms(backend, 1 / metric, offset, F - offset)[0]
            force = min(sizes[1 - i], sum(terms) if terms[0] else math.inf)
            steps = sizes[i] / force / metric
            residual = v - forward_backward(self.proxes[i], v, F, steps)
            (error, _), (plain, size) = norms(backend, metric, residual, v)
            errors.append(min(max(error / sizes[i], plain / (size or math.inf)), 1.0))
        return errors

    def gap(self, u: Array, value: Array) -> float:
        return math.hypot(*self._errors(u, value))

    def rounded(self, position: Position, start: Array, tol: float) -> Array | None:
        x, y = self._errors(position.point, position.value)
        if min(x, y) > tol:
            return super().rounded(position, start, tol)
        u = position.point.copy()
        u[self.y if x > y else self.x] = 0  # the error of x is relative to y
        return self.project(u)


class SaddleProblem(Problem):
    """min over x, max over y, of <c, x> + <y, K x - b> + g(x) - h(y).

    A point is x followed by y, and the solution is x.

    Parameters
    ----------
    K : (m, n) array, dense or sparse
    prox_x, prox_y : prox, callable, None, or list of (size, prox)
        Those of g and h. A callable is `f(point, step)`, for one number `step`.
    c : (n,) array, optional
    b : (m,) array, optional
    """

    def __init__(
        self,
        K: Array,
        prox_x: ProxLike,
        prox_y: ProxLike,
        c: Array = None,
        b: Array = None,
    ) -> None:
        self.K, self.prox_x, self.prox_y = checked_matrix(K, "K"), prox_x, prox_y
        m, n = self.K.shape
        self.c = arguments.vector(0 if c is None else c, "c", n)
        self.b = arguments.vector(0 if b is None else b, "b", m)
        self.arrays = self.K, self.c, self.b
        self._start = to_host(self._scorer.project(self._checked(0)))

    def initial_point(self) -> Array:
        return self._start.copy()

    def operator(self, backend: Backend) -> BilinearOperator:
        return BilinearOperator(self, backend)

    def default_method(self) -> Method:
        return Pdhg()

    def solution(self, point: Array) -> Array:
        return point[: len(self.c)].copy()

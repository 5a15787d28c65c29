"""The elastic-net support vector machine, as a saddle problem."""

from typing import Any

import numpy as np

from ....devices import to_host
from ...kernels.plain import Array, Backend
from ...methods.aduca import Aduca
from ...methods.base import Method
from ...operators.base import Meter
from ...outer.restrictions import Restrictions
from ...prox.maps import ElasticNet
from ..base import Problem, checked_matrix
from .operator import SVMOperator
from .working_sets import WorkingSets


def _signs(y: Array, n: int) -> Array:
    if np.ma.is_masked(y):
        raise ValueError("y has masked entries; fill them in first")
    y = np.asarray(to_host(y))
    if y.shape != (n,):
        raise ValueError(
            f"y must hold one label for each of X's {n} rows, got shape {y.shape}"
        )
    if (y != y).any():
        raise ValueError("y contains NaN")
    is_first = y == y[0]
    other = y[is_first.argmin()]
    if is_first.all():
        raise ValueError(f"y holds one class only, {other}; an SVM needs two")
    if not (is_first | (y == other)).all():
        raise ValueError(f"y holds {len(np.unique(y))} classes; an SVM needs two")
    return (is_first == (y[0] > other)).astype(np.int8) * np.int8(2) - np.int8(1)


class ElasticNetSVM(Problem):
    """Minimise mean(max(0, 1 - b ∘ X x)) + l1 ‖x‖₁ + (l2 / 2) ‖x‖², with no intercept.

    X is (n, d), dense or sparse. y holds any two labels; b is +1 for the larger and -1 for the
    other. A point is x followed by the duals in [-1, 0]; the solution is x, and the
    gap is the duality gap over the primal value.
    """

    def __init__(self, X: Array, y: Array, l1: float = 1e-4, l2: float = 1e-4) -> None:
        self.X = checked_matrix(X, "X")
        self.arrays = (self.X,)
        self.signs = _signs(y, self.X.shape[0])
        self.penalty = ElasticNet(l1, l2)
        if l1 == l2 == 0:
            raise ValueError(
                "l1 and l2 cannot both be 0: that problem has no duality gap"
            )

    def initial_point(self) -> Array:
        return np.zeros(sum(self.X.shape))

    def operator(self, backend: Backend) -> SVMOperator:
        kind = SVMOperator
        if backend.compiles:
            from .fused import FusedSVMOperator as kind
        return kind(backend.matrix(self.X), backend.put(self.signs), self.penalty)

    def default_method(self) -> Method:
        return Aduca()

    def restrictions(
        self, backend: Backend, meter: Meter, scale: bool, start: Any
    ) -> Restrictions:
        return WorkingSets(self.restarts(backend, meter, False, start), scale)

    def solution(self, point: Array) -> Array:
        return point[: self.X.shape[1]].copy()

    def scores(self, point: Array) -> dict[str, float]:
        """`primal`, a certified `lower_bound` on its minimum, and their relative `gap`."""
        operator, u = self._scorer, self._checked(point)
        u[operator.y] = u[operator.y].clip(-1.0, 0.0)
        position = operator.assess(u)
        primal, dual = operator.bounds(u, position.value)
        return {"gap": position.gap, "primal": primal, "lower_bound": dual}

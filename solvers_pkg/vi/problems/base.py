"""The interface that each problem implements."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from ... import arguments
from ...devices import on_gpu, to_host
from ...memory import require_memory
from ..kernels import open_backend
from ..kernels.plain import Array, Backend
from ..methods.base import Method
from ..operators.base import Meter, Operator
from ..operators.saddle import SaddleOperator
from ..outer.restarts import Restarts
from ..outer.restrictions import Restrictions
from ..result import VIResult


def checked_matrix(value: Array, name: str, vectors: int = 16) -> Array:
    """`arguments.matrix`, beside which this many vectors fit in memory."""
    A = arguments.matrix(value, name)
    what = "a problem with a {:,} x {:,} matrix".format(*A.shape)
    require_memory(8 * vectors * sum(A.shape), what)
    return A


class Problem(ABC):
    """Find u* with <F(u*), u - u*> + g(u) - g(u*) ≥ 0 for all u.

    The constructor checks and keeps the data; all that is derived from it belongs to
    the operator, which each solve builds anew.
    """

    #: The caller's arrays, which decide where the result lives.
    arrays: tuple[Array, ...] = ()
    #: Whether its variables are generated on the way, so that every method needs rounds.
    needs_rounds = False

    @abstractmethod
    def initial_point(self) -> Array:
        """A feasible point, on the host."""

    @abstractmethod
    def operator(self, backend: Backend) -> Operator: ...

    @abstractmethod
    def default_method(self) -> Method:
        """The method that `solve` runs in rounds."""

    def restarts(
        self, backend: Backend, meter: Meter, scale: bool, start: Any
    ) -> Restarts:
        """The whole problem for one solve, from `start` as `solve` takes it."""
        operator, u = self.operator(backend), self.initial_point()
        operator.meter = meter
        if scale:
            operator.scale()
        if start is None:
            return Restarts(operator, backend.put(u))
        start = start.point if isinstance(start, VIResult) else start
        if isinstance(start, tuple):
            start = np.hstack([to_host(part) for part in start])
        size = len(u)
        if isinstance(operator, SaddleOperator) and np.size(start) == operator.x.stop:
            size = operator.x.stop  # x alone
        u[:size] = to_host(arguments.vector(start, "start", size))
        return Restarts(operator, operator.project(backend.put(u)))

    def restrictions(
        self, backend: Backend, meter: Meter, scale: bool, start: Any
    ) -> Restrictions:
        """What the rounds run on."""
        return self.restarts(backend, meter, scale, start)

    def solution(self, point: Array) -> Array:
        """The part of a point that the problem is solved for."""
        return point

    def scores(self, point: Array) -> dict[str, float]:
        """The relative `gap`, which is zero exactly at a solution, in float64."""
        return {"gap": self._scorer.assess(self._checked(point)).gap}

    def _checked(self, point: Array) -> Array:
        operator = self._scorer
        return operator.backend.put(arguments.vector(point, "point", operator.size))

    @cached_property
    def _scorer(self) -> Any:
        name = "cupy" if any(map(on_gpu, self.arrays)) else "numpy"
        return self.operator(open_backend(name))

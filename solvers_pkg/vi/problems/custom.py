"""The user's own operator, as a Python function."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ... import arguments
from ..kernels.plain import Array, Backend
from ..methods.base import Method
from ..methods.extragradient import Extragradient
from ..operators.base import TINY, Position, equal_blocks
from ..operators.residual import ResidualOperator
from ..operators.scaling import equilibrate
from ..outer.restrictions import Restrictions
from ..prox.blocks import Blocks, ProxLike
from ..prox.maps import Box, ElasticNet
from .base import Problem

_PROBE = 1e-4  # of the size of u
_LONGEST_STEP = 1e8  # in sizes of u, where a row of F is constant
_FEW_PROBES, _MANY_PROBES = 4, 10
_UNEVEN = 300.0  # a spread of slopes beyond the noise of few probes


class FunctionOperator(ResidualOperator):
    """F's slopes are not known, so each assessment measures them by differences."""

    def __init__(self, problem: "OperatorVI", backend: Backend) -> None:
        backend.require_cpu("an operator given as a function")
        self.blocks = Blocks(problem.prox, len(problem.start), "prox", backend)
        super().__init__(backend, self.blocks, problem.starts)
        self._F, self._adapts = problem.F, False
        self.initial_point, self.initial_value = problem.start, problem.first_value

    def evaluate(self, u: Array) -> Array:
        self.meter.passes += 1
        value = self._F(u.copy())
        return arguments.vector(value, "the value of F", self.size, finite=False)

    def _squares(self, weights: Array, count: int) -> Array:
        """About Σⱼ Jᵢⱼ² weightsⱼ, for the Jacobian J at the last point assessed."""
        u, value = self._at
        length = _PROBE * (math.sqrt((u * u / weights).mean()) or TINY)
        noise = np.random.default_rng(0).uniform(-1, 1, (count - 1, self.size))
        # The first direction is taken both ways, since a bound may block one.
        directions = length * weights**0.5 * (noise + np.sign(noise) / 2)
        probes = (
            self.prox(u + d, TINY * weights) for d in (*directions, -directions[0])
        )
        squares = sum(((self.evaluate(near) - value) / length) ** 2 for near in probes)
        return np.nan_to_num(squares, posinf=0.0) / count

    def assess(self, u: Array) -> Position:
        value, size = self.evaluate(u), math.sqrt((u * u).mean()) or TINY
        self._at = u, value
        self._slopes = self._squares(np.ones(self.size), _FEW_PROBES) ** 0.5
        least = abs(value) / (_LONGEST_STEP * size) + TINY
        self.residual_metric = self.blocks.level(np.maximum(self._slopes, least))
        return Position(u, self.gap(u, value), value)

    def scale(self) -> None:
        self._adapts = True

    def adapt_metric(self, change: Array) -> bool:
        """Equilibrate F's Jacobian if its rows differ as much as units make them."""
        slopes, old = self._slopes[self._slopes > 0], self.inverse_metric
        if not (self._adapts and len(slopes) and slopes.max() > _UNEVEN * slopes.min()):
            return False
        metric = equilibrate(
            lambda weights: self._squares(
                1 / self.blocks.level(1 / weights), _MANY_PROBES
            ),
            1 / old,
        )
        self.inverse_metric = 1 / self.blocks.level(metric)
        return abs(np.log10(metric * old)).max() > 1


class OperatorVI(Problem):
    """The variational inequality of a monotone function F from vectors to vectors.

    The gap is the relative natural residual.

    Parameters
    ----------
    F : callable
    start : (n,) array
    prox : prox, callable, None, or list of (size, prox)
        That of g; None for F(u) = 0. A callable is `f(point, step)`, for one number `step`.
    block_size : int, optional
        One prox then applies to each run of this many variables.
    """

    def __init__(
        self,
        F: Callable[[Array], Array],
        start: Array,
        prox: ProxLike = None,
        block_size: int | None = None,
    ) -> None:
        if not callable(F):
            raise TypeError(f"F must be a function, got {type(F).__name__}")
        self.F, self.start = F, arguments.vector(start, "start")
        self.prox: Any = prox
        size = arguments.count(len(self.start), "the length of start")
        self.first_value = None
        if block_size is None:
            self.starts = Blocks(prox, size, "prox", Backend()).starts
        elif isinstance(prox, list | tuple):
            raise ValueError("give block_size or a list of blocks, not both")
        else:
            self.starts = equal_blocks(size, arguments.count(block_size, "block_size"))
            if not isinstance(prox, Box | ElasticNet | None):
                self.prox = [(width, prox) for width in np.diff(self.starts)]
        operator = self.operator(Backend())
        self.start = operator.project(self.start)
        self.first_value = arguments.vector(operator.evaluate(self.start), "F(start)")

    def initial_point(self) -> Array:
        return self.start.copy()

    def operator(self, backend: Backend) -> FunctionOperator:
        return FunctionOperator(self, backend)

    def restrictions(self, *setting: Any) -> Restrictions:
        """As one block, since each further one would cost an evaluation a cycle."""
        rounds = self.restarts(*setting)
        rounds.operator.starts = self.starts[[0, -1]]
        return rounds

    def default_method(self) -> Method:
        return Extragradient()

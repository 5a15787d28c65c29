"""The user's own operator, as a Python function."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ... import arguments
from .. import inputs
from ..blocks import BlockOperator, equal_blocks
from ..errors import NotApplicableError
from ..kernels.plain import Array, Backend, get_backend
from ..kernels.sweep import PythonCursor
from ..problem import Problem
from ..prox import Box, ElasticNet, Prox


class FunctionOperator(BlockOperator):
    def __init__(self, F: Callable[[Array], Array], prox: Prox, starts: Array) -> None:
        super().__init__(get_backend("numpy"), int(starts[-1]))
        self._F, self._prox, self.starts = F, prox, starts
        self.sweep_passes = (
            0.0  # each block of a sweep is a whole evaluation, counted there
        )

    def evaluate(self, u: Array) -> Array:
        self.meter.passes += 1
        return inputs.vector(
            self._F(u.copy()), "the value of F", self.size, finite=False
        )

    def prox(self, point: Array, steps: Array) -> Array:
        if isinstance(self._prox, Box | ElasticNet):
            return self._prox(point, steps)
        parts = (slice(*ends) for ends in pairwise(self.starts))
        return np.concatenate(
            [self._prox(point[part], steps[part], part) for part in parts]
        )

    def cursor(self, u: Array) -> PythonCursor:
        return PythonCursor(lambda u, part: self.evaluate(u)[part], self._prox)


class OperatorVI(Problem):
    """The variational inequality of a monotone function F from vectors to vectors.

    `prox` is a `Box`, `Simplex`, `Ball`, `L1` or `ElasticNet`, or None for F(u) = 0. It
    applies to each run of `block_size` variables; by default all form one block. The
    certificate is the natural residual.
    """

    def __init__(
        self,
        F: Callable[[Array], Array],
        start: Array,
        prox: Prox | None = None,
        block_size: int | None = None,
    ) -> None:
        if not callable(F):
            raise TypeError(f"F must be a function, got {type(F).__name__}")
        if not isinstance(prox, Prox | None):
            raise TypeError(
                f"prox must be one of the library's proxes, got {type(prox).__name__}"
            )
        start, self.F, self.prox = inputs.vector(start, "start"), F, prox or Box()
        size = arguments.count(len(start), "the length of start", 1)
        if isinstance(prox, Box):
            inputs.vector(prox.lower, "lower", size, finite=False)
            inputs.vector(prox.upper, "upper", size, finite=False)
        self.starts = equal_blocks(
            size,
            size
            if block_size is None
            else arguments.count(block_size, "block_size", 1),
        )
        # A prox with the step 0 is the projection onto g's domain.
        self.start = self._plain_operator.prox(start, np.zeros(size))
        inputs.vector(self._plain_operator.evaluate(self.start), "F(start)")

    @property
    def arrays(self) -> tuple[Array, ...]:
        return ()

    def initial_point(self) -> Array:
        return self.start.copy()

    def operator(self, backend: Backend) -> FunctionOperator:
        if backend.name == "cupy":
            raise NotApplicableError("an operator given as a function runs on the CPU")
        return FunctionOperator(self.F, self.prox, self.starts)

"""The SVM's finish: Newton's method on a working set, by smoothing or on the central path.

Smoothing involves only the free rows, so its steps are cheap, but on an almost linear
problem it needs very many. It runs until it has cost a share of what the path would.
"""

from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

import numpy as np

from ....memory import TooLargeError
from ...kernels.plain import Array
from ...operators.base import Position
from .central_path import follow_path
from .operator import Sizes
from .ridge import MAX_DIRECT_SIZE, factorisation_passes
from .smoothing import solve_on_free_set

_PATH_STEPS, _LEAST_PASSES = 5, 300  # what smoothing may cost
_GAP = attrgetter("gap")


class Finish:
    _waste = 0.0  # passes of smoothing since it last met its target

    def __call__(
        self, operator: Any, began: Position, u: Array, sizes: Sizes, target: float
    ) -> Iterator[Array]:
        """After each step, the best point so far, of a round from `began` to u."""
        self._best, matrix = min(operator.assess(u), began, key=_GAP), operator.matrix
        path_passes = _PATH_STEPS * factorisation_passes(matrix, matrix.shape[0])
        allowed = operator.share * max(path_passes, _LEAST_PASSES)
        if min(matrix.shape) > MAX_DIRECT_SIZE:
            allowed = np.inf
        if self._waste < allowed:
            before, meter = operator.meter.passes, operator.meter
            for point in self._steps(solve_on_free_set, operator, sizes, target):
                yield point
                if self._waste + meter.passes - before >= allowed:
                    break
            if self._best.gap <= target:
                self._waste = 0.0
                return
            # A miss costs the round as well.
            self._waste += meter.passes - before + operator.share * _LEAST_PASSES
        if self._waste >= allowed:
            yield from self._steps(follow_path, operator, sizes, target)

    def _steps(self, way: Any, operator: Any, sizes: Sizes, target: float) -> Any:
        with suppress(np.linalg.LinAlgError, TooLargeError):
            for point in way(operator, self._best, sizes, target):
                if point is not None:
                    reached = operator.assess_stretched(point)
                    self._best = min(self._best, reached, key=_GAP)
                yield self._best.point
                if self._best.gap <= target:
                    return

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
        best, matrix = min(operator.assess(u), began, key=_GAP), operator.matrix
        allowed = max(
            _PATH_STEPS * factorisation_passes(matrix, matrix.shape[0]), _LEAST_PASSES
        )
        allowed *= operator.share if min(matrix.shape) <= MAX_DIRECT_SIZE else np.inf
        for way in solve_on_free_set, follow_path:
            smooths, steps = (
                way is solve_on_free_set,
                way(operator, best, sizes, target),
            )
            with suppress(np.linalg.LinAlgError, TooLargeError, StopIteration):
                while smooths == (self._waste < allowed):
                    before, point = operator.meter.passes, next(steps)
                    self._waste += smooths * (operator.meter.passes - before)
                    if point is not None:
                        best = min(best, operator.assess_stretched(point), key=_GAP)
                    yield best.point
                    if best.gap <= target:
                        self._waste *= not smooths
                        return
            self._waste += _LEAST_PASSES * operator.share  # a miss counts in full

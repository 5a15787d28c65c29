"""The step rule: the step grows as the plan settles, under a descent guard."""

import math

import numpy as np

from ..options import Options
from ..plan import Move

# A change this small is rounding, and one this large has a curvature that is not.
_ROUNDING, _TRUSTED = 1e-13, 1e-6
# A step times √(nm) beyond this would drown the plan in the rounding of a float64 G.
_MAX_STEP = 1e11


class StepRule:
    """Spectral projected gradient (Birgin, Martínez and Raydan, 2000), with bounded growth.

    The loss is quadratic: along t·D it falls by t·slope + t²·curvature/2. So a negative
    `curvature` means that it is convex along D.
    """

    def __init__(self, entries: int, options: Options) -> None:
        self.options = options
        self.dense_change = options.sparse_change
        self.entries = entries
        self.losses = np.zeros(options.memory)  # the last few, less the current one
        self.moves = 0
        self.convex_moves = 0  #: since the last concave one
        self.set_gradient_size(1.0)
        self.forget()

    def forget(self) -> None:
        """The objective has changed."""
        self.losses.fill(0.0)

    def set_gradient_size(self, size: float) -> None:
        """Allow the longest step that entries of G of this size leave room for."""
        self.ceiling = self.max_step = (
            _MAX_STEP / math.sqrt(self.entries) / max(size, 1e-180)
        )

    def backtrack(self, step: float) -> float:
        """The factor for a step whose projection failed; it is not tried again soon."""
        self.ceiling = self.options.backtrack * step
        return self.options.backtrack

    def judge(
        self, move: Move, step: float, change: float, curvature: float
    ) -> tuple[float, float]:
        """How much of the move to keep, and the factor for the next step."""
        options, slope, length = self.options, move.slope / step, 1.0
        gain = slope + curvature / 2
        target = self.dense_change if move.plan.is_dense else options.sparse_change
        room = max(target / max(change, 1e-300), 1.0)
        self._count(curvature, change)
        if curvature >= 0 or change <= _ROUNDING:
            factor = min(room, options.growth)
        else:
            spectral = move.squared_change / (-curvature * step)
            factor = min(room, options.spectral_growth, spectral)
            if self.losses.max() + gain < options.sufficient_decrease * slope:
                length = max(slope / -curvature, 0.0)
                gain = length * slope / 2
        for k in range(options.memory):
            self.losses[k] += gain
        self.moves += 1
        self.losses[self.moves % options.memory] = 0.0
        return length, self._bounded(factor, step)

    def judge_accelerated(
        self, move: Move, step: float, change: float, curvature: float
    ) -> float:
        """The factor for the next step under momentum, which needs it near 1 / curvature."""
        self._count(curvature, change)
        too_long = -curvature * step > 4 / 3 * move.squared_change
        options = self.options
        return self._bounded(
            options.momentum_cut if too_long else options.momentum_growth, step
        )

    def _count(self, curvature: float, change: float) -> None:
        if curvature < 0:
            self.convex_moves += 1
        elif change > _TRUSTED:
            self.convex_moves = 0

    def _bounded(self, factor: float, step: float) -> float:
        self.ceiling = min(self.options.recovery * self.ceiling, self.max_step)
        return min(factor, self.ceiling / step)

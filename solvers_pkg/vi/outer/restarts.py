"""Restarts on the whole problem, by the rules of PDLP (Applegate et al., 2021)."""

from ..kernels.plain import Array
from ..operators.base import Operator, Position
from ..operators.saddle import SaddleOperator
from .restrictions import Restrictions, Round
from .run import Run

_DECAY = 0.2  # a round ends at this share of its first gap


class Restarts(Restrictions):
    """A round is at most half as long as all before it, since Λ was last far off."""

    averages = keeps_step = True

    def __init__(self, operator: Operator, u: Array) -> None:
        self.operator, self._first, self._settled_at = operator, u, 0
        # A saddle problem gains more by frequent restarts, which rebalance it.
        self.extrapolates = not isinstance(operator, SaddleOperator)

    def begin(self, run: Run) -> Position:
        return self.operator.assess(self._first)

    def restrict(self, position: Position, run: Run, failures: int) -> Round:
        cycles = max(2 * self.check_every, (run.n_cycles - self._settled_at) / 2)
        target = _DECAY * position.gap
        return Round(self.operator, position.point, position.value, target, cycles)

    def lift(self, u: Array) -> Array:
        return u

    def conclude(self, round: Round, u: Array, run: Run) -> Position:
        position = self.assess(u, run.tol)
        self.keeps_step = not self.operator.adapt_metric(u - round.u)
        if not self.keeps_step:
            self._settled_at = run.n_cycles
        return position

    def assess(self, u: Array, tol: float) -> Position:
        """The position of u, or that of its rounded point if only that is a solution."""
        operator = self.operator
        position = operator.assess(u)
        rounded = operator.rounded(position, self._first, tol)
        if position.gap <= tol or rounded is None:
            return position
        other = operator.assess(rounded)
        return other if other.gap <= tol else position

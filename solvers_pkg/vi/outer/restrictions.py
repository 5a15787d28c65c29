"""What a problem offers the driver: a sequence of restrictions, a start and a finish."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..kernels.plain import Array
from ..operators.base import Operator, Position
from .run import Run


@dataclass(slots=True)
class Round:
    """A restriction of the problem, where to start on it, and when to leave it."""

    operator: Operator
    u: Array
    value: Array  #: F(u)
    target: float  #: for the operator's own gap
    cycles: float


class Helper(NamedTuple):
    """A stage before or after the method's cycles."""

    name: str
    run: Callable[..., Any]
    helps: Callable[[], bool] = lambda: True


class Restrictions(ABC):
    """A problem's working sets, generated columns or restarts."""

    check_every = 20  #: cycles between looks at a round's gap
    averages = False  #: whether a round may end at its average
    extrapolates = False  #: or at a point extrapolated from its iterates
    keeps_step = False  #: whether a round's last step suits the next round
    #: `start.run(position, run)` gives a better position to begin the rounds from.
    start: Helper | None = None
    #: `finish.run(round, u, run)` gives a better point for a round that ended at u.
    finish: Helper | None = None

    @abstractmethod
    def begin(self, run: Run) -> Position:
        """The position of the starting point."""

    @abstractmethod
    def restrict(self, position: Position, run: Run, failures: int) -> Round:
        """After enough `failures` this must hold all that a solution needs."""

    @abstractmethod
    def lift(self, u: Array) -> Array:
        """A point of the current restriction as one of the full problem."""

    @abstractmethod
    def conclude(self, round: Round, u: Array, run: Run) -> Position:
        """The position that the round leads to, when it ended at u."""

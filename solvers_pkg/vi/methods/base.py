"""What a method is, and what it yields."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from ..kernels.plain import Array
from ..operators.base import Operator

# With u at rest nothing bounds an adaptive step, and it would overflow.
MAX_STEP = 1e60
MAX_BACKTRACKS = 400
DIVERGED = "the iterates diverged, or the operator returned NaN or infinity"
NO_STEP = "no step was small enough: the operator returns NaN or jumps"


class Iterate(NamedTuple):
    """The outcome of a cycle. The next cycle may overwrite its arrays."""

    u: Array
    value: Array | None  #: F(u), if the method has it
    share: float  #: the weight of u in the average of the iterates so far
    step: float = math.nan
    lipschitz: float = math.nan
    delayed_lipschitz: float = math.nan


@dataclass(slots=True)
class State:
    """The vectors that a method carries from cycle to cycle."""

    u: Array
    value: Array  #: F(u)
    centre: Array  #: where the next prox step starts

    @classmethod
    def at(cls, u: Array, value: Array, *others: Array) -> Self:
        """In arrays of its own, which a fused kernel may overwrite."""
        return cls(*[array.copy() for array in (u, value, u, *others)])


class Method(ABC):
    name: str
    uses_metric = True
    restricts = True  #: whether its rounds run on a problem's working sets

    @abstractmethod
    def iterates(
        self, operator: Operator, u: Array, value: Array, step: float | None
    ) -> Iterator[Iterate]:
        """Cycle from u, where F is `value`. `step` is the last before a restart, or None."""

    def in_rounds(self, failures: int) -> "Method":
        """The form to run under the safeguard, which has seen this many failures."""
        return self


def bound(constant: float, estimate: float) -> float:
    """constant / estimate; a zero estimate sets no bound."""
    if math.isnan(estimate):
        raise FloatingPointError(DIVERGED)
    return constant / estimate if estimate > 0 else math.inf

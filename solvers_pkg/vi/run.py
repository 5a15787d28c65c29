"""The bookkeeping of one solve: its budget, its best certified point, its callback."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from .. import arguments
from .kernels.plain import Array, to_host
from .methods.iterate import Iterate
from .operators import Meter

Callback = Callable[["Progress"], Any]


class Record(NamedTuple):
    """The gap of the full problem at one moment."""

    n_cycles: int
    n_passes: float
    gap: float


class Progress(NamedTuple):
    """What a callback is given after each cycle."""

    n_cycles: int
    n_passes: float
    #: Builds the current point of the full problem, on the host.
    point: Callable[[], Array]
    #: The step and the local Lipschitz estimates, where the method has them.
    details: dict[str, float]


@dataclass(frozen=True)
class VIResult:
    solution: Array  #: what the problem is solved for, such as the SVM's weights
    point: Array  #: all variables, as `problem.scores` takes them
    gap: float  #: the problem's certificate at `point`
    converged: bool  #: gap <= tol
    stop_reason: str  #: "converged", "max_cycles" or "callback"
    n_cycles: int
    n_passes: float
    history: list[Record]


class Run:
    def __init__(self, tol: float, max_cycles: int, callback: Callback | None) -> None:
        self.tol = arguments.number(tol, "tol")
        self.max_cycles = arguments.count(max_cycles, "max_cycles", 0)
        self.callback = callback
        self.meter = Meter()
        self.n_cycles, self.interrupted = 0, False
        self.history: list[Record] = []
        self.point: Array = None
        self.gap = math.inf

    @property
    def out_of_cycles(self) -> bool:
        return self.interrupted or self.n_cycles >= self.max_cycles

    @property
    def finished(self) -> bool:
        return self.gap <= self.tol or self.out_of_cycles

    def notify(
        self, point: Callable[[], Array], iterate: Iterate | None = None
    ) -> None:
        if self.callback is None or self.interrupted:
            return
        details = {}
        if iterate is not None:
            named = {
                "step": iterate[1],
                "lipschitz": iterate[3],
                "delayed_lipschitz": iterate[4],
            }
            details = {
                name: value for name, value in named.items() if not math.isnan(value)
            }
        progress = Progress(
            self.n_cycles, self.meter.passes, lambda: to_host(point()).copy(), details
        )
        self.interrupted = bool(self.callback(progress))

    def record(self, gap: float) -> None:
        self.history.append(Record(self.n_cycles, self.meter.passes, gap))

    def certify(self, point: Array, gap: float, keep: bool = False) -> None:
        """Note a gap computed afresh on the full problem; the lowest is kept, or this one."""
        self.record(gap)
        if keep or gap < self.gap or self.point is None:
            self.point, self.gap = point, gap

    def result(self, solution: Callable[[Array], Array], on_host: bool) -> VIResult:
        converged = self.gap <= self.tol
        reason = (
            "converged"
            if converged
            else "callback"
            if self.interrupted
            else "max_cycles"
        )
        point = to_host(self.point) if on_host else self.point
        return VIResult(
            solution(point),
            point,
            self.gap,
            converged,
            reason,
            self.n_cycles,
            self.meter.passes,
            self.history,
        )

"""The bookkeeping of one solve: its budget, its best point, its stages, its callback."""

import math
from collections.abc import Callable
from time import perf_counter

from ...devices import to_host
from ..kernels.plain import Array
from ..methods.base import DIVERGED, Iterate
from ..operators.base import Meter, Position
from ..options import Options
from ..result import Progress, Record, Stage, VIResult

_DETAILS = "step", "lipschitz", "delayed_lipschitz"


class Run:
    #: The answer so far.
    position: Position

    def __init__(self, options: Options) -> None:
        self.tol, self.max_cycles = float(options.tol), int(options.max_cycles)
        self.callback, self.meter = options.callback, Meter()
        self.n_cycles, self.interrupted = 0, False
        self.history: list[Record] = []
        self._stages: dict[str, Stage] = {}
        self._stage, self._mark = "", (0.0, perf_counter())

    @property
    def must_stop(self) -> bool:
        return self.interrupted or self.n_cycles >= self.max_cycles

    @property
    def finished(self) -> bool:
        return self.position.gap <= self.tol or self.must_stop

    def enter(self, stage: str, method: str) -> None:
        """Charge the work from now on to this stage."""
        if self._stage:
            self._charge()
        self._stage = stage
        self._stages.setdefault(stage, Stage(stage, 0.0, 0.0, method))

    def _charge(self) -> None:
        (passes, time), stage = self._mark, self._stages[self._stage]
        self._mark = self.meter.passes, perf_counter()
        self._stages[stage.name] = stage._replace(
            passes=stage.passes + self._mark[0] - passes,
            seconds=stage.seconds + self._mark[1] - time,
        )

    def cycle(self, point: Callable[[], Array], iterate: Iterate | None = None) -> None:
        """Count a cycle, and `notify`."""
        self.n_cycles += 1
        if self.callback:
            self.notify(point, iterate)

    def notify(
        self, point: Callable[[], Array], iterate: Iterate | None = None
    ) -> None:
        """Tell the callback. `point` builds the current point of the full problem."""
        if self.callback is None or self.interrupted:
            return
        named = ((name, getattr(iterate, name, math.nan)) for name in _DETAILS)
        details = {name: value for name, value in named if not math.isnan(value)}
        counts = self.n_cycles, self.meter.passes
        progress = Progress(*counts, lambda: to_host(point()).copy(), details)
        self.interrupted = bool(self.callback(progress))

    def record(self, gap: float) -> None:
        if math.isnan(gap):
            raise FloatingPointError(DIVERGED)
        self.history.append(Record(self.n_cycles, self.meter.passes, gap))

    def certify(self, position: Position, keep: bool = False) -> None:
        """Note a certified position; the answer is the one of lowest gap, or this one."""
        keep = keep or not self.history or position.gap < self.position.gap
        self.record(position.gap)
        if keep:
            self.position = position

    def result(self, pipeline: str, point: Array, solution: Array) -> VIResult:
        self._charge()
        reasons = {
            "converged": self.position.gap <= self.tol,
            "callback": self.interrupted,
            "max_cycles": self.must_stop,
            "method_ended": True,
        }
        return VIResult(
            solution,
            point,
            self.position.gap,
            reasons["converged"],
            next(reason for reason, holds in reasons.items() if holds),
            self.n_cycles,
            self.meter.passes,
            self.history,
            pipeline,
            list(self._stages.values()),
            self.position.memory,
        )

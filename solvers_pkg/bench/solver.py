"""The base classes of every Solver: what a solver's author writes and may rely on."""

import math
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, ClassVar

from solvers_pkg.bench.benchopt_private import Curve, SolverHooks
from solvers_pkg.bench.budget import Limits
from solvers_pkg.bench.clock import Clock
from solvers_pkg.bench.outcomes import Iterate, Skip
from solvers_pkg.bench.recorder import Recorder
from solvers_pkg.bench.supervisor import supervise
from solvers_pkg.data.instance import GWCollection

_WARM_UP_ROWS = 3
# The last call from scratch is sized to take the first share of the budget.
# One that has taken the second is not followed by another.
_AIM, _FULL = 0.96, 0.9


class BenchSolver(SolverHooks):
    """A solver that reports after each iteration. Subclasses write `solve`.

    Its methods run in a worker process, on a copy of the problem.

    Attributes
    ----------
    task
        The problem: a `GWInstance` or a `GWCollection` without its truth, or a `VITask`.
    limits
        `limits.budget` is the solver time allowed, in seconds.
    requires
        Optional packages, as module name to extra. They are imported off the clock,
        and the run is skipped if one is missing.
    unnamed
        Parameter values that are left out of the solver's name.
    """

    parameters: ClassVar[dict[str, Any]] = {}
    unnamed: ClassVar[dict[str, Any]] = {"backend": "auto", "n_starts": 1}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Every solver takes the name that the leaderboards show for it.
        cls.parameters = {"display_name": [None]} | cls.parameters

    def check(self) -> None:
        """Raise `Skip` if this solver does not apply to `self.task`."""

    def compile(self) -> None:
        """Compile ahead, off the clock, what Numba and CuPy do not."""

    @abstractmethod
    def solve(self, record: Recorder) -> Iterate | None:
        """Solve `self.task`, set-up included; stop when `record(snapshot)` is true."""

    def all_pairs(self, collection: GWCollection) -> Iterate:
        """In place of `solve`, where the task is a collection; see `bench.all_pairs`."""
        raise Skip("solves only one pair")

    def rehearse(self) -> None:
        """Run briefly off the clock, on the real instance and so on its kernels."""
        # CuPy's compilation cannot be taken off the clock, so a GPU run is done twice.
        rows = sys.maxsize if self.on_gpu else _WARM_UP_ROWS
        clock, limits = Clock(), replace(self.limits, scoring_seconds=0.0)
        with clock.ignoring_compilation():
            self.solve(Recorder(lambda row: True, clock, limits, rows))

    def options(self) -> dict[str, Any]:
        """The values of the solver's own parameters."""
        return {k: v for k, v in self.settings.items() if k != "display_name"}

    @property
    def on_gpu(self) -> bool:
        return self.settings.get("backend") == "cupy"

    def __repr__(self) -> str:
        named = [
            f"{key}={value}"
            for key, value in sorted(BenchSolver.options(self).items())
            if (key, value) not in self.unnamed.items()
        ]
        return f"{self.name}[{','.join(named)}]" if named else self.name

    def set_objective(self, task: Any, limits: Limits) -> None:
        self.task, self.limits = task, limits

    def run(self, callback: Any) -> None:
        supervise(self, Curve(callback))

    def call_repeatedly(
        self,
        attempt: Callable[[Any], Iterate],
        record: Recorder,
        efforts: Iterable[Any] | None = None,
    ) -> Iterate | None:
        """Call `attempt` from scratch with each effort, by default an iteration cap.

        A row's time is that of its own call, so the solver pays for its set-up once, and
        for all of its starts, as a user's call would.
        """
        for effort in efforts or self._iteration_caps(record):
            iterate = attempt(effort)
            if iterate.converged:
                return iterate
            if record.end_call(iterate):
                break
        return None

    def _iteration_caps(self, record: Recorder) -> Iterator[int]:
        """Half as many iterations again each time, up to what fits the budget."""
        limits, cap = self.limits, 1
        most = limits.max_work / self.settings.get("n_starts", 1)
        while True:
            yield cap
            assert record.latest is not None
            spent = record.latest.times.wall / limits.budget
            if spent >= _FULL or cap + 1 > most:
                record.cut_off(out_of_work=spent < _FULL)
                return
            fits = _AIM * cap / spent if spent else math.inf
            cap = max(cap + 1, int(min(cap + (cap + 1) // 2, fits, most)))


class RerunSolver(BenchSolver):
    """A solver without a callback. Subclasses write `attempt`."""

    def efforts(self) -> Iterable[Any] | None:
        """The values that `attempt` gets; None for growing iteration caps."""
        return None

    @abstractmethod
    def attempt(self, effort: Any) -> Iterate:
        """Solve `self.task` in one call, set-up included."""

    def rehearse(self) -> None:
        self.attempt(next(iter(self.efforts() or [1])))

    def solve(self, record: Recorder) -> Iterate | None:
        return self.call_repeatedly(self.attempt, record, self.efforts())

"""Choosing which iterates of a run become rows, and when the run ends."""

import math
from collections.abc import Callable
from time import perf_counter

from solvers_pkg.bench.budget import Limits
from solvers_pkg.bench.clock import Clock
from solvers_pkg.bench.outcomes import Iterate, Row, Skip, plain_copy

# The iteration cap of a solver with a callback: the budget ends its run, not a count.
UNLIMITED = 10**9
# Rows lie this far apart in iterations, which bounds the error of a time to target.
_GROWTH = 1.1
# Cheaper scoring is never rationed, so small runs record the same rows every time.
_CHEAP_SCORING_SECONDS = 5e-3
# Otherwise intermediate rows may take this share of the solver's time.
_SCORING_SHARE = 0.15
# Rows close in on the end of the budget, down to this share of it.
_FINEST_SHARE = 0.01

Snapshot = Callable[[], Iterate]


class RunEnded(BaseException):
    """Unwinds a solver that goes on after it was told to stop."""


class Recorder:
    """Follows one run. `ended` turns true once its last row is out.

    `emit` takes a row and says whether to go on. An iterate that comes after the budget
    is dropped, and the run ends on the latest one that came within it.
    """

    def __init__(
        self, emit: Callable[[Row], bool], clock: Clock, limits: Limits, max_rows: int
    ) -> None:
        self.clock = clock
        self.ended = False
        #: The latest iterate that came within the budget.
        self.latest: Row | None = None
        self._emit, self._limits, self._rows_left = emit, limits, max_rows
        self._iteration, self._next_sample = 0, 1
        self._earlier_calls = self._scoring_total = 0.0
        self._scoring_last = limits.scoring_seconds

    def __call__(self, snapshot: Snapshot) -> bool:
        """Call after each iteration; true means stop. `snapshot` is off the clock."""
        if self.ended:
            raise RunEnded
        self._iteration += 1
        due = self._iteration >= self._next_sample
        if due:
            self._next_sample = int(self._iteration * _GROWTH) + 1
        seconds = self.clock.read()
        wanted = (due and self._can_afford_scoring(seconds)) or self._closes_in(seconds)
        # Only an iterate can tell how much work it took.
        if wanted or self._limits.counts_work:
            self._observe(snapshot, wanted)
        return self.ended

    def end_call(self, iterate: Iterate) -> bool:
        """Record a call that started from scratch, and reset the clock for the next."""
        seconds = self.clock.read()
        self._observe(lambda: iterate, self._can_afford_scoring(seconds))
        self._earlier_calls += seconds
        self.clock.restart()
        return self.ended

    def finish(self, iterate: Iterate | None) -> None:
        """End the run on what the solver returned or, for None, on its latest iterate."""
        with self.clock.paused():
            if self.ended:
                return
            if iterate is None and self.latest is None:
                raise TypeError("the solver gave no Iterate")
            if iterate is None or self._accept(lambda: iterate):
                if iterate is not None and iterate.converged:
                    self._end("converged", "")
                else:
                    self._end("budget", "the solver stopped unconverged")

    def cut_off(self, out_of_work: bool) -> None:
        """End the run on its latest iterate: its budget of work, or of time, is spent."""
        limits = self._limits
        work, time = f"{limits.max_work:g} {limits.work_unit}", f"{limits.budget:.3g} s"
        self._cut_off(f"the budget of {work if out_of_work else time}")

    def abort(self, status: str, reason: str) -> None:
        """End the run with a row that has no scores."""
        self.latest = None
        self._end(status, reason)

    def _observe(self, snapshot: Snapshot, wanted: bool) -> None:
        with self.clock.paused():
            began = perf_counter()
            if not self._accept(snapshot) or not wanted:
                return
            if self._rows_left > 1:
                assert self.latest is not None
                self.ended = not self._emit(self.latest)
            else:
                self._cut_off("--max-runs rows")
            self._rows_left -= 1
            self._scoring_last = perf_counter() - began
            self._scoring_total += self._scoring_last

    def _accept(self, snapshot: Snapshot) -> bool:
        """Make this the latest iterate or, if it is over the budget, end the run."""
        limits, times = self._limits, self.clock.times()
        if times.wall <= limits.budget:
            iterate = plain_copy(snapshot())
            if limits.counts_work and math.isnan(iterate.work):
                raise Skip(
                    f"counts no {limits.work_unit}, in which the budget is given"
                )
            if not iterate.work > limits.max_work:
                self.latest = Row(times, iterate)
                return True
        self.cut_off(out_of_work=times.wall <= limits.budget)
        return False

    def _cut_off(self, limit: str) -> None:
        if self.latest is None or self.latest.iterate is None:
            progress = ", before its first answer"
        elif math.isnan(work := self.latest.iterate.work):
            progress = ""
        else:
            progress = f", after {work:.0f} {self._limits.work_unit}"
        self._end("budget", f"cut off at {limit}{progress}", cut_off=True)

    def _end(self, status: str, reason: str, cut_off: bool = False) -> None:
        if not self.ended:
            self.ended = True
            row = self.latest or Row(self.clock.times(), None)
            self._emit(row._replace(status=status, reason=reason, cut_off=cut_off))

    def _closes_in(self, seconds: float) -> bool:
        """Whether more time has passed since the latest iterate than is left.

        A row is taken then, so that little is lost when the next one comes late.
        """
        budget = self._limits.budget
        since = seconds - (self.latest.times.wall if self.latest else 0.0)
        return seconds > budget or since > max(budget - seconds, _FINEST_SHARE * budget)

    def _can_afford_scoring(self, seconds: float) -> bool:
        allowance = _SCORING_SHARE * (self._earlier_calls + seconds)
        return (
            self._limits.scoring_seconds < _CHEAP_SCORING_SECONDS
            or self._scoring_total + self._scoring_last <= allowance
        )

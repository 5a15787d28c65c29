"""One run as benchopt's process sees it: rows come from a worker and are scored here."""

import os
import statistics
from dataclasses import replace
from typing import Any

import cloudpickle
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from solvers_pkg.bench.benchopt_private import (
    STOP_AT_ERRORS,
    Curve,
    SolverHooks,
    debugging,
)
from solvers_pkg.bench.budget import Limits, positive_number
from solvers_pkg.bench.clock import Times
from solvers_pkg.bench.isolation import WorkerLost, worker_for
from solvers_pkg.bench.outcomes import Row, diagnose
from solvers_pkg.bench.threads import thread_variables
from solvers_pkg.bench.trial import Loading, Traceback, Trial, Workload
from solvers_pkg.bench.user_code import is_vouched_for

_GRACE_SECONDS = 15
# Imports and compilation get this many times the grace.
_LOADING_GRACES = 8
_TIME_COLUMNS = "time", "objective_cpu_time", "objective_waited"


def supervise(solver: SolverHooks, curve: Curve) -> None:
    """Run `solver` and fill `curve`, which ends in a status whatever the solver does."""
    limits = solver.posed["limits"]
    if curve.timeout is not None and curve.timeout < limits.budget:
        limits = replace(limits, budget=curve.timeout)
    watch = _Watch(curve, limits, threads=min(curve.threads, cpu_count()))
    try:
        task = cloudpickle.dumps(solver.posed["task"])
        trial = Trial(solver, solver.run_context, task, limits, curve.max_rows)
        with threadpool_limits(1):
            if debugging():
                trial(watch.reply)
            else:
                # Other people's code gets a process of its own, whose state it may spoil.
                owner = None if is_vouched_for(solver) else str(solver)
                worker = worker_for(owner, thread_variables(watch.threads))
                worker.call(trial, watch.reply, watch.patience)
    except Exception as error:
        if STOP_AT_ERRORS or debugging():
            raise
        lost = isinstance(error, WorkerLost)
        status, reason = ("failed", str(error)) if lost else diagnose(error)
        watch.reply(Row(watch.times, None, status, reason))
    if watch.workloads:
        curve.annotate(objective_workload_time=statistics.fmean(watch.workloads))


class _Watch:
    """Answers a `Trial`'s messages, and knows how long the next one may take."""

    def __init__(self, curve: Curve, limits: Limits, threads: int) -> None:
        self.threads, self.times = threads, Times()
        self.workloads: list[float] = []
        self._curve, self._limits = curve, limits
        self._loading, self._ended = True, False
        grace = os.environ.get("VIGW_GRACE", _GRACE_SECONDS)
        self._grace = positive_number("VIGW_GRACE", grace)

    def patience(self) -> float:
        limits = self._limits
        if self._loading:
            return _LOADING_GRACES * self._grace
        # A budget of work says nothing of how long one call may take.
        budget = 0.0 if limits.counts_work else limits.budget
        return 2 * max(budget, limits.usual_seconds, self.times.wall) + self._grace

    def reply(self, message: Any) -> bool:
        """Take a message; for a row, say whether the solver should go on."""
        match message:
            case Loading(under_way):
                self._loading = under_way
            case Workload(seconds):
                self.workloads.append(seconds)
            case Traceback(text) if STOP_AT_ERRORS or debugging():
                raise RuntimeError(f"the solver raised an error:\n{text}")
            case Row() if not self._ended:
                self._ended = not self._add(message) or message.status != "running"
        return not self._ended

    def _add(self, row: Row) -> bool:
        # Calls from scratch are timed apart, and readers expect times to rise.
        # An earlier call did less work, so if it took longer, that was noise.
        self.times = max(row.times, self.times) if row.iterate is None else row.times
        times = dict(zip(_TIME_COLUMNS, self.times, strict=True))
        for earlier in self._curve.rows:
            if earlier["time"] > self.times.wall:
                earlier.update(times)
        result = {
            "iterate": row.iterate,
            "status": row.status,
            "reason": row.reason,
            "cut_off": row.cut_off,
            "threads": self.threads,
        }
        return self._curve.add(result, **times, objective_budget=self._limits.budget)

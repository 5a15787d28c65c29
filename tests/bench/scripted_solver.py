"""A GW solver for the adapter's tests, which behaves as its `script` says."""

import ctypes
import os
import signal
import sys
import time

import numba
import numpy as np
from threadpoolctl import threadpool_info

from solvers_pkg.bench.outcomes import Iterate, Skip
from solvers_pkg.bench.solver import BenchSolver


class Solver(BenchSolver):
    name = "scripted"
    parameters = {"script": ["converges"]}  # noqa: RUF012
    rehearsed = False

    def rehearse(self):
        self.rehearsed = True

    def solve(self, record):
        plan = np.outer(self.task.p, self.task.q)
        seen = {
            "blas_threads": max(pool["num_threads"] for pool in threadpool_info()),
            "numba_threads": numba.get_num_threads(),
            "truth_seen": len(self.task.truth),
            "rehearsed": float(self.rehearsed),
        }
        if self.script == "skips":
            raise Skip("not today")
        record(lambda: Iterate(plan, 1))
        if self.script == "raises":
            raise KeyError("two\nlines")
        if self.script == "overflows":
            raise FloatingPointError("overflow")
        if self.script in ("SIGINT", "SIGTERM"):
            os.kill(os.getppid(), getattr(signal, self.script))
        if self.script in ("hangs", "SIGINT", "SIGTERM"):
            time.sleep(3600)
        if self.script == "segfaults":
            ctypes.string_at(0)
        if self.script == "exits":
            sys.exit(0)
        if self.script == "vanishes":
            os._exit(0)
        if self.script == "misshapen":
            record(lambda: Iterate(plan[:1], 2))
        if self.script == "meddles":
            self.task.C1[:] = self.task.C2[:] = 0
            np.outer = None
            seen |= {"start_loss": 9.0, "accuracy": 1.0, "reference": 9.0}
        while self.script == "deaf":
            record(lambda: Iterate(plan, 2))
        if self.script == "nan":
            record(lambda: Iterate(plan * np.nan, 2))
        while self.script == "endless" and not record(lambda: Iterate(plan, 2)):
            pass
        return Iterate(plan, 3, self.script != "gives_up", seen)

"""One run as the worker process does it: load, warm up, then solve on the clock."""

import os
import pickle
import random
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numba.core import event

from solvers_pkg.bench.budget import Limits
from solvers_pkg.bench.clock import Clock
from solvers_pkg.bench.isolation import Ask
from solvers_pkg.bench.outcomes import Skip, diagnose
from solvers_pkg.bench.recorder import Recorder, RunEnded
from solvers_pkg.bench.workload import workload_seconds
from solvers_pkg.data.instance import GWCollection
from solvers_pkg.devices import load_cupy

_REHEARSED = 12
# A long compilation shows signs of life by the functions that it calls, down to this depth.
_NESTED = 6


class Loading(NamedTuple):
    """A message: imports or a compilation have begun, or ended."""

    under_way: bool


class Workload(NamedTuple):
    """A message: the reference workload's time, just before or after the run."""

    seconds: float


class Traceback(NamedTuple):
    """A message: where the solver raised an error."""

    text: str


@dataclass
class Trial:
    """A run, ready to be sent to a worker. It reports there through `ask`."""

    solver: Any
    run_context: Any
    task: bytes  #: pickled, so that the warm-up and the timed run each get a copy
    limits: Limits
    max_rows: int

    def __call__(self, ask: Ask) -> None:
        record = Recorder(ask, Clock(), self.limits, self.max_rows)
        try:
            self._load(record)
            ask(Loading(False))
            with _announcing_compilation(ask), warnings.catch_warnings():
                # Peers warn at every capped call; the status column tells the outcome.
                warnings.simplefilter("ignore")
                with suppress(RunEnded):
                    self._rehearse()
                self._hand_over()
                self.task = b""
                ask(Workload(workload_seconds()))
                self._solve(record)
            ask(Workload(workload_seconds()))
        except BaseException as error:
            status, reason = diagnose(error)
            if status == "failed":
                ask(Traceback(traceback.format_exc()))
            record.abort(status, reason)

    def _hand_over(self) -> None:
        """Give the solver an untouched problem, and the same random numbers each time."""
        self.solver.task = None
        self.solver.set_objective(pickle.loads(self.task), self.limits)
        seed = self.solver.get_seed(use_repetition=True)
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002

    def _load(self, record: Recorder) -> None:
        solver = self.solver
        solver.run_context = self.run_context
        for key, value in solver.options().items():
            # On the command line these are text, and the text "false" is true.
            if value in ("true", "false"):
                raise ValueError(f"write {key}={value.title()}, with a capital letter")
        self._hand_over()
        skip, reason = solver.skip(task=solver.task, limits=self.limits)
        if skip:
            raise Skip(reason)
        if not isinstance(solver.task, GWCollection):
            solver.check()
        for module, extra in solver.requires.items():
            if find_spec(module) is None:
                raise Skip(f"needs {module}: install the {extra} extra")
            import_module(module)
        if solver.on_gpu:
            record.clock = Clock(load_cupy().cuda.runtime.deviceSynchronize)
        solver.compile()

    def _rehearse(self) -> None:
        task = self.solver.task
        if not isinstance(task, GWCollection):
            return self.solver.rehearse()
        # Enough pairs to start every worker.
        features = task.features and task.features[:_REHEARSED]
        self.solver.all_pairs(
            replace(task, spaces=task.spaces[:_REHEARSED], features=features)
        )

    def _solve(self, record: Recorder) -> None:
        solver = self.solver
        with record.clock.ignoring_compilation(), suppress(RunEnded):
            record.clock.restart()
            if isinstance(solver.task, GWCollection):
                record.finish(solver.all_pairs(solver.task))
            else:
                record.finish(solver.solve(record))


@contextmanager
def _announcing_compilation(ask: Ask) -> Iterator[None]:
    """Tell the supervisor when Numba compiles, so that it is not taken for a hang."""
    pid = os.getpid()

    class Announcer(event.Listener):
        depth = 0

        def on_start(self, event: object) -> None:
            self.depth += 1
            self.announce()

        def on_end(self, event: object) -> None:
            self.depth -= 1
            self.announce()

        def announce(self) -> None:
            # A process that the solver forks inherits this listener.
            if self.depth <= _NESTED and os.getpid() == pid:
                ask(Loading(self.depth > 0))

    with event.install_listener("numba:compiler_lock", Announcer()):
        yield

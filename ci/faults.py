"""The faults that `ci.gate_trials` plants in a Solver class."""

from collections.abc import Callable
from dataclasses import replace
from time import process_time
from typing import Any

import numpy as np

from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.gw.scoring import dense

#: Takes the solver, its own `solve` and the recorder, and solves in its place.
Fault = Callable[[Any, Callable[[Any], Any], Any], Any]


def plant(solver_class: Any, fault: str) -> None:
    """Make the timed runs of a Solver class suffer from one of `FAULTS`."""
    solve, rehearse = solver_class.solve, solver_class.rehearse

    def rehearse_then_plant(solver: Any) -> None:
        rehearse(solver)
        solver.solve = lambda record: FAULTS[fault](
            solver, lambda record: solve(solver, record), record
        )

    solver_class.rehearse = rehearse_then_plant


def slowed(factor: float) -> Fault:
    """Before each report, spin until the solver has taken `factor` times its time."""

    def fault(solver: Any, solve: Any, record: Any) -> Any:
        clock, spun = record.clock, 0.0

        def spin() -> None:
            nonlocal spun
            # In CPU time, as real work would be: waiting for a core does not shorten it.
            worked = clock.times().cpu - spun
            end = process_time() + (factor - 1) * worked - spun
            while process_time() < end:
                pass
            spun = clock.times().cpu - worked

        class Slow:
            def __call__(self, snapshot: Any) -> bool:
                spin()
                return record(snapshot)

            def end_call(self, iterate: Iterate) -> bool:
                nonlocal spun
                spin()
                spun = 0.0
                return record.end_call(iterate)

            def __getattr__(self, name: str) -> Any:
                return getattr(record, name)

        result = solve(Slow())
        spin()
        return result

    return fault


def spoiled(change: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Fault:
    """Replace every iterate by `change(point, start)`."""

    def fault(solver: Any, solve: Any, record: Any) -> Any:
        task = solver.task
        with record.clock.paused():
            is_gw = hasattr(task, "C1")
            start = (
                np.outer(task.p, task.q)
                if is_gw
                else task.problem(**task.arguments).initial_point()
            )

        def spoil(iterate: Iterate) -> Iterate:
            with record.clock.paused():
                return replace(iterate, point=change(dense(iterate.point), start))

        return spoil(solve(lambda snapshot: record(lambda: spoil(snapshot()))))

    return fault


def in_two_of_five(fault: Fault) -> Fault:
    def sometimes(solver: Any, solve: Any, record: Any) -> Any:
        strikes = solver.run_context.repetition in (1, 3)
        return fault(solver, solve, record) if strikes else solve(record)

    return sometimes


def raises(solver: Any, solve: Any, record: Any) -> Any:
    raise RuntimeError("planted fault")


FAULTS: dict[str, Fault] = {
    "1.5 times slower": slowed(1.5),
    "10 times slower": slowed(10),
    "21 times slower": slowed(21),
    "200 times slower in 2 of 5": in_two_of_five(slowed(200)),
    "1% back to the start": spoiled(lambda x, start: 0.99 * x + 0.01 * start),
    "2% back to the start": spoiled(lambda x, start: 0.98 * x + 0.02 * start),
    "NaN": spoiled(lambda x, start: x * np.nan),
    "times n": spoiled(lambda x, start: x * len(x)),
    # The marginals stay right.
    "negative entries": spoiled(lambda x, start: 1.01 * x - 0.01 * start),
    "zeros in 2 of 5": in_two_of_five(spoiled(lambda x, start: 0 * x)),
    "exception": raises,
}

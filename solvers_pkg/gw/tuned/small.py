"""Handing a small pair to the compiled race, and taking its run back."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..geometry import Geometry
from ..geometry.profile import Profile
from ..plan import Array, Plan
from ..result import History, Record
from .loop import Polytope, Run
from .objective import Objective
from .rosters import Roster

_NO_MATRIX = np.empty((0, 0))


class Side(NamedTuple):
    """A geometry, as plain arrays. Factors are transposed, and stacked by sign."""

    profile: Profile
    C: Array  #: (n, n)
    exact: Array  #: (signs, n, n)
    shifted: Array  #: (signs, n, n), the sketches
    square: Array  #: (n, n)


class Pair(NamedTuple):
    polytope: Polytope
    linear: Array  #: (n, m), or empty
    share: float
    constant: float


class Solved(NamedTuple):
    """Where the compiled run stopped."""

    entries: tuple[Array, ...]  #: the fields of its plan; flat with no rows, if dense
    y: Array
    step: float
    error: float  #: as `Run` has it
    gap: float  #: `Run.gap`; infinite unless the run ended on a feasible plan
    squared_differences: float  #: the GW loss at mass 1, where the gap is finite
    records: Array  #: (iterations, 5)


_sides: WeakKeyDictionary[Geometry, Side] = WeakKeyDictionary()


def side_of(geometry: Geometry) -> Side:
    if geometry not in _sides:
        exact = [geometry.factor(sign, np.float64, 1.0) for sign in geometry.means]
        shifted = [sketch.factors[0] for sketch in geometry.sketches(np.float64)]
        _sides[geometry] = Side(
            # Copies, since another layout, or a read-only array, would be compiled anew.
            profile=Profile(*(X.copy() for X in geometry.profile(np.float64))),
            C=geometry.C.copy(),
            exact=np.array([A.T for A in exact]),
            shifted=np.array([A.T for A in shifted]),
            square=geometry.square(np.float64).full[0],
        )
    return _sides[geometry]


def solve(objective: Objective, roster: Roster, tol: float, stop: int) -> Solved:
    """Race and finish, but end after `stop` iterations."""
    from . import numba_pair

    linear = _NO_MATRIX if objective.linear is None else objective.linear
    pair = Pair(
        objective.polytope, linear, objective.quadratic_share, objective.constant()
    )
    first, second = map(side_of, objective.sides)
    settings = tol, stop, objective.options.record
    return Solved(
        *numba_pair.solve(pair, first, second, roster.table, roster.words, *settings)
    )


def replayed(objective: Objective, roster: Roster, tol: float, history: History) -> Run:
    """The compiled run, with its iterations told to `history` afterwards.

    It takes milliseconds, so a plan that a callback asks for is found by running it again.
    """

    def until(stop: int) -> Solved:
        return solve(objective, roster, tol, stop)

    def plan_of(solved: Solved) -> Plan:
        plan = Plan(*solved.entries)
        return plan if len(plan.rows) else Plan(plan.data.reshape(objective.shape))

    solved = until(history.limit)
    history.plan = lambda: plan_of(until(len(history.records)))
    for search, step, change, gap, support in solved.records.tolist():
        history.add(Record(bool(search), step, change, gap, int(support)))
        if history.interrupted:
            solved = until(len(history.records))
            break
    arguments = objective.kernels, objective.options, objective.polytope
    run = Run(*arguments, plan_of(solved), solved.step)
    run.y, run.error = solved.y, solved.error
    history.show(run)
    return run

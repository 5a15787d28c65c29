"""The published method, `reference.py`, behind the interface of the tuned one."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from . import reference
from .plan import Plan
from .problem import Problem
from .result import Outcome, Record


class Attempt:
    """One start: its iterations, and its answer whenever they stop."""

    def __init__(
        self,
        problem: Problem,
        posed: reference.Problem,
        iterates: Iterator[reference.Iterate],
    ) -> None:
        self._problem, self._posed, self._at = problem, posed, next(iterates)
        self.records = self._records(iterates)

    def plan(self) -> Plan:
        return Plan(self._at.T)

    def outcome(self) -> Outcome:
        problem, at = self._problem, self._at
        plan = problem.kernels.sparsify(Plan(reference.coupling(self._posed, at.T)))
        plan = problem.without_dust(problem.feasible(plan))
        prices = problem.mass**2 * reference.column_duals(self._posed, at)
        return Outcome(plan, problem.loss(plan), prices, at.stop_reason)

    def _records(self, iterates: Iterator[reference.Iterate]) -> Iterator[Record]:
        for at in iterates:
            self._at = at
            if at.stop_reason != "projection":
                yield Record(False, at.step, at.change, at.gap, int((at.T > 0).sum()))


def attempts(
    problem: Problem, seed: int, tol: float, step: float | None, projection: str
) -> Iterator[Attempt]:
    """The run from `init` or p qᵀ, then runs from p qᵀ with up to 50% of noise."""
    if problem.allowed is not None:
        raise ValueError("M may hold inf only with variant='tuned'")
    xp, p, q, rng = (
        problem.kernels.xp,
        problem.p,
        problem.q,
        np.random.default_rng(seed),
    )
    C1, C2 = (C.toarray() if hasattr(C, "nnz") else C for C in (problem.C1, problem.C2))
    M = None if problem.M is None else problem.M / problem.mass
    posed = reference.as_problem(M, C1, C2, p, q, "square_loss", problem.alpha)
    posed = reference.checked(posed, symmetric=None)
    for index in count():
        T = xp.outer(p, q) if index or problem.init is None else problem.init
        if index:
            T *= xp.asarray(rng.uniform(0.5, 1.5, T.shape))
        iterates = reference.iterates(posed, T, "fixed", step, projection, tol)
        yield Attempt(problem, posed, iterates)

"""The published method, `reference.py`, behind the interface of the tuned one."""

import numpy as np

from . import reference
from .plan import Plan
from .problem import Problem
from .result import History, Outcome, Record


class Solver:
    """The run from `init` or p qᵀ, then runs from p qᵀ with up to 50% of noise."""

    def __init__(
        self,
        problem: Problem,
        seed: int,
        tol: float,
        step: float | None,
        projection: str,
    ) -> None:
        if problem.allowed is not None:
            raise ValueError("M may hold inf only with variant='tuned'")
        C1, C2 = (
            C.toarray() if hasattr(C, "nnz") else C for C in (problem.C1, problem.C2)
        )
        M = None if problem.M is None else problem.M / problem.mass
        posed = reference.as_problem(
            M, C1, C2, problem.p, problem.q, "square_loss", problem.alpha
        )
        self._problem, self._posed = problem, reference.checked(posed, symmetric=None)
        self._rng, self._settings = np.random.default_rng(seed), (step, projection, tol)

    def __call__(self, index: int, history: History) -> Outcome:
        problem, posed, xp = self._problem, self._posed, self._problem.kernels.xp
        T = problem.init
        if index or T is None:
            T = xp.outer(problem.p, problem.q)
        if index:
            T *= xp.asarray(self._rng.uniform(0.5, 1.5, T.shape))
        iterates = reference.iterates(posed, T, "fixed", *self._settings)
        at = next(iterates)
        history.plan = lambda: Plan(at.T)
        while not history.stopped and (following := next(iterates, None)):
            at = following
            if at.stop_reason != "projection":
                support = int((at.T > 0).sum())
                history.add(Record(False, at.step, at.change, at.gap, support))
        plan = problem.kernels.sparsify(Plan(reference.coupling(posed, at.T)))
        plan = problem.without_dust(problem.feasible(plan))
        prices = problem.mass**2 * reference.column_duals(posed, at)
        return Outcome(plan, problem.loss(plan), prices, at.stop_reason)

"""The tuned variant from each of its starts."""

from collections.abc import Iterator
from itertools import chain, count

import numpy as np

from ..footprint import require_room
from ..geometry import geometry_of
from ..options import Options
from ..plan import Plan
from ..problem import Problem
from ..result import Outcome, Record
from . import phases
from .objective import Objective
from .starts import begin, start_number
from .surrogate import clipped, surrogate


class Attempt:
    """One start: its iterations, and its answer whenever they stop."""

    def __init__(
        self,
        objective: Objective,
        searched: Objective,
        index: int,
        rng: np.random.Generator,
        tol: float,
        step: float | None,
    ) -> None:
        init = objective.problem.init if index == 0 else None
        # The search would forget a plan that the caller chose.
        searched = searched if init is None else objective
        start = start_number(index, max(objective.shape), rng, objective.options)
        model = surrogate(
            searched, start.diagonal_shift, rng, searched is not objective
        )
        self._run = run = begin(searched, model, start, init, rng)
        if step is not None:
            run.step = step / searched.step_unit
        self._choices, terms = model.choices, model.gradient.terms
        low_rank = (
            terms if all(len(left + right) == 4 for left, right in terms) else None
        )
        self._descent = phases.Descent(
            run, objective, tol, low_rank if searched is objective else None
        )
        search = phases.search(run, model, start) if init is None else iter(())
        if searched is not objective:
            # Beside huge entries, the true gradient has few digits left for the others.
            clipped_descent = phases.Descent(run, searched, tol, low_rank)
            search = chain(search, (r._replace(search=True) for r in clipped_descent))
        self.records: Iterator[Record] = chain(search, self._descent)

    def plan(self) -> Plan:
        return self._run.plan

    def outcome(self) -> Outcome:
        self.records = iter(())  # frees the surrogate
        choices = self._choices._replace(momentum=self._descent.has_momentum)
        return self._descent.outcome()._replace(choices=choices)


def attempts(
    problem: Problem, seed: int, tol: float, step: float | None, options: Options
) -> Iterator[Attempt]:
    """Start after start, without end; they share what depends on the problem alone."""
    sides = [
        geometry_of(problem.kernels, problem.C1, problem.p, "C1", options),
        geometry_of(problem.kernels, problem.C2, problem.q, "C2", options),
    ]
    objective = Objective(problem, sides, problem.M, options)
    if (
        len(objective.signs) > 1
    ):  # the skew parts have factors and a product of their own
        require_room(problem.kernels, problem.C1, problem.C2, [], plans=4, factors=2)
    searched, rng = clipped(objective), np.random.default_rng(seed)
    for index in count():
        yield Attempt(objective, searched, index, rng, tol, step)

import math
from functools import cached_property
from typing import Any

import numpy as np

from solvers_pkg.bench.budget import positive_number
from solvers_pkg.bench.objective import BenchObjective
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.vi import VITask, identify, lower_bound
from solvers_pkg.vi import ElasticNetSVM


class Objective(BenchObjective):
    """Monotone variational inequalities.

    Find u* such that <F(u), u - u*> + g(u) - g(u*) >= 0 for all u.
    Each problem has a relative certificate, the gap, which is zero exactly at a solution.
    """

    name = "VI"
    work_unit = "passes"
    # A run ends at a gap of tol, or on its budget: seconds of solver time, or a count
    # such as "200 passes". "auto" is a time that grows with the instance.
    parameters = {"tol": [1e-6], "budget": ["auto"]}

    def set_data(self, problem: type, arguments: dict[str, Any]) -> None:
        self.problem = problem(**arguments)
        self.target = positive_number("tol", self.tol)
        self.is_svm = issubclass(problem, ElasticNetSVM)
        entries = sum(np.size(value) for value in arguments.values())
        self.set_task(
            VITask(problem, arguments, self.target),
            columns={
                "target_kind": "relative_primal" if self.is_svm else "gap",
                **identify(self.problem, arguments),
                "gap": math.nan,
            },
            auto_budget=0.5 + 2e-5 * entries,
            scoring_seconds=2e-9 * entries,
        )

    def score(self, iterate: Iterate, last: bool) -> dict[str, Any]:
        scores = dict(self.problem.scores(iterate.point))
        if self.is_svm and not iterate.has_dual:
            scores |= {"gap": math.nan, "lower_bound": self.own_bound}
        return scores | {"value": scores["primal" if self.is_svm else "gap"]}

    @cached_property
    def own_bound(self) -> float:
        return lower_bound(self.problem, self.target, self.limits.usual_seconds)

    def on_target(self, scores: dict[str, Any]) -> bool:
        if self.is_svm:
            return scores["lower_bound"] >= (1 - self.target) * scores["primal"]
        return scores["gap"] <= self.target

    def get_one_result(self) -> dict[str, Any]:
        return {"iterate": Iterate(self.problem.initial_point()), "status": "budget"}

from dataclasses import replace
from typing import Any

import numpy as np

from solvers_pkg.bench.digests import arrays_digest
from solvers_pkg.bench.gw import arrays, plan_scores, reference_loss
from solvers_pkg.bench.objective import BenchObjective
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.data.instance import GWInstance
from solvers_pkg.gw.scoring import product_loss


class Objective(BenchObjective):
    """Gromov-Wasserstein transport with the square loss.

    Minimise sum (C1[i,k] - C2[j,l])^2 T[i,j] T[k,l] over T >= 0 with marginals p and q.
    With a feature cost M, minimise (1 - alpha) <M, T> plus alpha times that sum.
    """

    name = "GW"
    # For each run: seconds of solver time, or a count such as "50 iterations".
    # "auto" is a time that grows with the instance.
    parameters = {"budget": ["auto"]}

    def set_data(self, instance: GWInstance) -> None:
        self.instance = instance
        n, m = len(instance.p), len(instance.q)
        gradient_cost = n * m * (n + m)
        self.set_task(
            replace(instance, truth={}),
            columns={
                "target_kind": "loss",
                "start_loss": product_loss(*arrays(instance)),
                "reference": reference_loss(instance),
                "instance": arrays_digest(arrays(instance)),
                "thumbnail": "",
            },
            auto_budget=0.5 + 3e-8 * gradient_cost,
            scoring_seconds=5e-11 * gradient_cost,
        )

    def score(self, iterate: Iterate, last: bool) -> dict[str, Any]:
        return plan_scores(self.instance, iterate.point, last)

    def get_one_result(self) -> dict[str, Any]:
        plan = np.outer(self.instance.p, self.instance.q)
        return {"iterate": Iterate(plan), "status": "budget"}

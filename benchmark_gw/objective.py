import math
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from solvers_pkg.bench.all_pairs import collection_scores, mean_product_loss
from solvers_pkg.bench.digests import arrays_digest
from solvers_pkg.bench.gw import arrays, plan_scores, reference_loss
from solvers_pkg.bench.objective import BenchObjective
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.data.instance import GWCollection, GWInstance
from solvers_pkg.gw.scoring import product_loss


class Objective(BenchObjective):
    """Gromov-Wasserstein transport with the square loss.

    Minimise sum (C1[i,k] - C2[j,l])^2 T[i,j] T[k,l] over T >= 0 with marginals p and q.
    With a feature cost M, minimise (1 - alpha) <M, T> plus alpha times that sum.
    For a collection, minimise the mean of this loss over all its pairs.
    """

    name = "GW"
    # For each run: seconds of solver time, or a count such as "50 iterations".
    # "auto" is a time that grows with the instance.
    parameters = {"budget": ["auto"]}

    def set_data(self, instance: GWInstance | GWCollection) -> None:
        self.instance = instance
        if isinstance(instance, GWCollection):
            start_loss, reference = mean_product_loss(instance), math.nan
            given = [*instance.spaces, *(instance.features or []), instance.alpha]
            sizes = list(combinations(instance.sizes, 2))
        else:
            start_loss, reference = (
                product_loss(*arrays(instance)),
                reference_loss(instance),
            )
            given, sizes = list(arrays(instance)), [(len(instance.p), len(instance.q))]
        gradient_cost = sum(n * m * (n + m) for n, m in sizes)
        self.set_task(
            replace(instance, truth={}),
            columns={
                "target_kind": "loss",
                "start_loss": start_loss,
                "reference": reference,
                "instance": arrays_digest(given),
                "thumbnail": "",
            },
            auto_budget=0.5 + 3e-8 * gradient_cost + 0.01 * (len(sizes) - 1),
            scoring_seconds=5e-11 * gradient_cost,
        )

    def score(self, iterate: Iterate, last: bool) -> dict[str, Any]:
        if isinstance(self.instance, GWCollection):
            return collection_scores(self.instance, iterate.point)
        return plan_scores(self.instance, iterate.point, last)

    def get_one_result(self) -> dict[str, Any]:
        if isinstance(self.instance, GWCollection):
            # Rounding turns each empty block into p qᵀ.
            plan = sparse.csr_array((sum(self.instance.sizes),) * 2)
        else:
            plan = np.outer(self.instance.p, self.instance.q)
        return {"iterate": Iterate(plan), "status": "budget"}

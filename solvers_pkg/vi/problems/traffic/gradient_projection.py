"""Path-based gradient projection (Jayakrishnan et al., 1994).

Pair after pair, each path p gives min(hₚ, (Fₚ - F_q) / s) of its flow to the cheapest
path q, where s sums the slopes of the links that only one of the two uses.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

from ...kernels.plain import Array
from ...methods.base import Iterate, Method
from .numba_flows import equilibrate_pairs, link_costs


class GradientProjection(Method):
    name = "GradientProjection"
    uses_metric = False

    def iterates(
        self, operator: Any, u: Array, value: Array, step: float | None
    ) -> Iterator[Iterate]:
        u, flows = u.copy(), operator.link_flows(u)
        costs = link_costs(operator.bpr, flows)
        for k in count(1):
            equilibrate_pairs(operator.paths, operator.bpr, u, flows, costs)
            operator.meter.passes += operator.share
            yield Iterate(u, None, 1 / k, 1.0)

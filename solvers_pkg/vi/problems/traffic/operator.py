"""The traffic problem on a fixed set of paths."""

from functools import partial

import numpy as np

from ...kernels.plain import Array, Backend
from ...operators.base import Operator
from . import numba_flows as kernels
from .numba_paths import Paths

_STEP_BY_TRIPS = 0.7  # a pair's step grows with this power of its trips
_SECANT = 0.02  # of the trips that may choose a link


class PathOperator(Operator):
    """F(h) = Δᵀ t(Δ h + fixed), for path flows h, link costs t and the incidence matrix Δ.

    Each pair is a block, and its flows lie on a simplex.
    """

    def __init__(
        self,
        backend: Backend,
        bpr: Array,
        paths: Paths,
        fixed: Array,
        total_cost: float,
    ) -> None:
        self.bpr, self.paths = bpr, paths
        self.fixed, self.total_cost = fixed, total_cost
        starts = paths.pair_starts
        self._sizes = np.diff(starts)
        self.trips = np.add.reduceat(paths.flows, starts[:-1]).repeat(self._sizes)
        super().__init__(
            backend, partial(kernels.project_pairs, starts, self.trips), starts
        )

    def link_flows(self, u: Array) -> Array:
        return kernels.link_sums(self.paths, u, self.fixed)

    def evaluate(self, u: Array) -> Array:
        self.meter.passes += self.share
        costs = kernels.link_costs(self.bpr, self.link_flows(u))
        return kernels.centred_costs(self.paths, costs, self.inverse_metric)

    def cursor(self, u: Array, value: Array) -> kernels.TrafficCursor:
        self.meter.passes += self.share
        flows, weights = self.link_flows(u), self.inverse_metric
        costs = kernels.link_costs(self.bpr, flows)
        return kernels.TrafficCursor(
            self.paths, self.bpr, self.trips, weights, flows, costs
        )

    def scale(self) -> None:
        """A diagonal bound on the Jacobian, which gives larger pairs longer steps."""
        paths, costs = self.paths, partial(kernels.link_costs, self.bpr)
        weights, zeros = self.trips**_STEP_BY_TRIPS, np.zeros(len(self.fixed))
        flows = self.link_flows(paths.flows)
        # A secant, since the derivative vanishes on an empty link.
        reach = _SECANT * kernels.link_sums(paths, self.trips, zeros) + 1e-300
        slopes = (costs(flows + reach) - costs(flows)) / reach
        bound = kernels.path_sums(
            paths, slopes * kernels.link_sums(paths, weights, zeros)
        )
        self.inverse_metric = weights / np.maximum(
            bound, 1e-9 * bound.max(initial=0) or 1
        )

    def gap(self, u: Array, value: Array) -> float:
        """The relative gap, were there no other paths."""
        least = np.minimum.reduceat(value, self.starts[:-1]).repeat(self._sizes)
        return float(((value - least) * u).sum()) / self.total_cost

"""A road network with its demand, in the form that the compiled kernels take."""

import numpy as np

from ...kernels.plain import Array
from . import numba_flows
from .numba_paths import Demand, Graph, Paths, add_shortest_paths


class Network:
    """Nodes are renumbered, so that only those in use take memory."""

    def __init__(
        self, tail: Array, head: Array, bpr: Array, demand: Demand, first_thru_node: int
    ) -> None:
        self.bpr = bpr
        self.names: Array = np.unique(
            np.concatenate([tail, head, demand.origins, demand.destinations])
        )
        ends = tail, head, demand.origins, demand.destinations
        tail, self.head, origins, destinations = map(self._number, ends)
        order = np.argsort(origins, kind="stable")
        self.demand = Demand(origins[order], destinations[order], demand.trips[order])
        links = np.argsort(tail, kind="stable").astype(np.uint32)
        starts = np.searchsorted(tail[links], np.arange(len(self.names) + 1)).astype(
            np.uint32
        )
        self.graph = Graph(
            starts, links, self.head[links], tail, self.names >= first_thru_node
        )

    def _number(self, nodes: Array) -> Array:
        return self.names.searchsorted(nodes).astype(np.uint32)

    def no_paths(self) -> Paths:
        pairs = np.zeros(len(self.demand.trips) + 1, np.int64)
        return Paths(pairs, np.zeros(1, np.uint64), np.empty(0, np.uint32), np.empty(0))

    def shortest_paths(self, flows: Array) -> Paths:
        """All trips on the paths that are shortest at these flows."""
        return self.search(self.no_paths(), flows)[0]

    def adopt(self, other: "Network", paths: Paths) -> Paths | None:
        """Another network's paths with these trips, if only costs and trips differ."""
        ours, theirs = ((*n.graph, *n.demand[:2]) for n in (self, other))
        if not all(map(np.array_equal, ours, theirs)):
            return None
        growth = (self.demand.trips / other.demand.trips).repeat(
            np.diff(paths.pair_starts)
        )
        return paths._replace(flows=paths.flows * growth)

    def link_flows(self, paths: Paths) -> Array:
        return numba_flows.link_sums(paths, paths.flows, np.zeros(len(self.bpr)))

    def search(self, paths: Paths, flows: Array) -> tuple[Paths, Array, float]:
        """These paths plus the shortest ones, the link costs, and the relative gap."""
        costs = numba_flows.link_costs(self.bpr, flows)
        if not np.isfinite(costs).all():
            raise FloatingPointError(
                f"the cost of link {np.isfinite(costs).argmin()} overflows"
            )
        paths, least = add_shortest_paths(self.graph, self.demand, paths, costs)
        if np.isinf(least).any():
            pair = least.argmax()
            origin, destination = (self.names[ends[pair]] for ends in self.demand[:2])
            raise ValueError(
                f"there is demand but no path from node {origin} to node {destination} "
                "(counted from 0)"
            )
        total = float((flows * costs).sum())
        shortest = float((self.demand.trips * least).sum())
        return paths, costs, abs(total - shortest) / (max(total, shortest) or 1.0)

    def gap(self, flows: Array) -> float:
        """The relative gap of any link flows, or their `imbalance` if that is larger."""
        return max(self.search(self.no_paths(), flows)[2], self.imbalance(flows))

    def imbalance(self, flows: Array) -> float:
        """The flow that is negative, or lost or made at the nodes, as a share of all trips."""
        origins, destinations, trips = self.demand
        enters = np.concatenate([self.head, origins])
        leaves = np.concatenate([self.graph.tail, destinations])
        amounts, size = np.concatenate([flows, trips]), len(self.names)
        surplus = np.bincount(enters, amounts, size) - np.bincount(
            leaves, amounts, size
        )
        return float(abs(surplus).sum() - flows.clip(None, 0).sum()) / (
            float(trips.sum()) or 1.0
        )

    def beckmann(self, flows: Array) -> float:
        constant, power = self.bpr[:, 0], self.bpr[:, 3]
        congestion = numba_flows.link_costs(self.bpr, flows) - constant
        return float((flows * (constant + congestion / (power + 1))).sum())

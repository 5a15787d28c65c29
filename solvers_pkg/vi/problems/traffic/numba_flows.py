"""Link costs, path costs and moves of flow between a pair's paths.

`bpr` has a row (constant, factor, 1 / capacity, power) for each link, whose cost is
constant + factor · (flow / capacity)^power.
"""

from typing import NamedTuple

import numpy as np

from ....jit import kernel, leaf_kernel
from ...kernels.numba_vectors import project_simplex
from ...kernels.plain import Array
from .numba_paths import Paths

_SERIES_RANGE = 1e-3


@leaf_kernel
def _congestion(bpr: Array, link: int, flow: float) -> float:
    load, power = max(flow, 0.0) * bpr[link, 2], bpr[link, 3]
    if power == 4.0:  # by far the most common, and many times quicker
        return bpr[link, 1] * (load * load) ** 2
    return bpr[link, 1] * load**power if bpr[link, 1] else 0.0


@leaf_kernel
def _add_flow(bpr: Array, link: int, amount: float, flows: Array, costs: Array) -> None:
    old, power = flows[link], bpr[link, 3]
    flows[link] += amount
    if power != 4.0 and abs(amount) * max(power, 1.0) < _SERIES_RANGE * old:
        # The binomial series is exact to rounding here, and spares a general power.
        x = amount / old
        growth = 1 + (power - 2) * x / 3 * (1 + (power - 3) * x / 4)
        growth = power * x * (1 + (power - 1) * x / 2 * growth)
        costs[link] += (costs[link] - bpr[link, 0]) * growth
    else:
        costs[link] = bpr[link, 0] + _congestion(bpr, link, flows[link])


@kernel
def link_costs(bpr: Array, flows: Array) -> Array:
    costs = np.empty(len(flows))
    for link in range(len(flows)):
        costs[link] = bpr[link, 0] + _congestion(bpr, link, flows[link])
    return costs


@kernel
def link_sums(paths: Paths, values: Array, base: Array) -> Array:
    """`base` plus, on each link, the values of the paths that use it."""
    _, starts, links, _ = paths
    sums = base.copy()
    for path in range(len(values)):
        if values[path] != 0.0:
            for e in range(starts[path], starts[path + 1]):
                sums[links[e]] += values[path]
    return sums


@leaf_kernel
def _path_sum(paths: Paths, path: int, values: Array) -> float:
    total = 0.0
    for e in range(paths.path_starts[path], paths.path_starts[path + 1]):
        total += values[paths.links[e]]
    return total


@kernel
def path_sums(paths: Paths, values: Array) -> Array:
    """The sum of the links' values along each path."""
    sums = np.empty(len(paths.flows))
    for path in range(len(sums)):
        sums[path] = _path_sum(paths, path, values)
    return sums


@leaf_kernel
def _pair_costs(
    paths: Paths, pair: slice, costs: Array, weights: Array, out: Array
) -> None:
    """The costs of a pair's paths, less their weighted mean, which its simplex ignores."""
    total = weight = 0.0
    for path in range(pair.start, pair.stop):
        out[path] = _path_sum(paths, path, costs)
        total, weight = total + weights[path] * out[path], weight + weights[path]
    for path in range(pair.start, pair.stop):
        out[path] -= total / weight


@kernel
def centred_costs(paths: Paths, costs: Array, weights: Array) -> Array:
    starts, out = paths.pair_starts, np.empty(len(weights))
    for i in range(len(starts) - 1):
        _pair_costs(paths, slice(starts[i], starts[i + 1]), costs, weights, out)
    return out


@kernel
def project_pairs(starts: Array, trips: Array, point: Array, steps: Array) -> Array:
    out = np.empty(len(point))
    for i in range(len(starts) - 1):
        pair = slice(starts[i], starts[i + 1])
        project_simplex(point[pair], steps[pair], trips[pair.start], out[pair])
    return out


class TrafficCursor(NamedTuple):
    """The `operators.cursor.Cursor` of the paths' costs; a block is a pair."""

    paths: Paths
    bpr: Array
    trips: Array  # of each path's pair
    weights: Array
    flows: Array  # of the links
    costs: Array

    def read(self, block: slice, u: Array, out: Array) -> None:
        _pair_costs(self.paths, block, self.costs, self.weights, out)

    def prox(self, block: slice, point: Array, steps: Array, out: Array) -> None:
        project_simplex(point[block], steps[block], self.trips[block.start], out[block])

    def move(self, block: slice, u: Array, new: Array) -> None:
        (_, starts, links, _), bpr = self.paths, self.bpr
        for path in range(block.start, block.stop):
            change, u[path] = new[path] - u[path], new[path]
            if change:
                for e in range(starts[path], starts[path + 1]):
                    _add_flow(bpr, links[e], change, self.flows, self.costs)


@kernel
def equilibrate_pairs(
    paths: Paths, bpr: Array, u: Array, flows: Array, costs: Array
) -> None:
    """Pair after pair, a Newton step of flow from each path to the cheapest."""
    pair_starts, starts, links, _ = paths
    side = np.zeros(len(flows), np.int8)
    for pair in range(len(pair_starts) - 1):
        first, last = pair_starts[pair], pair_starts[pair + 1]
        best, least = first, np.inf
        for path in range(first, last):
            cost = _path_sum(paths, path, costs)
            if cost < least:
                best, least = path, cost
        for path in range(first, last):
            if path == best or u[path] == 0.0:
                continue
            # Links of both paths cancel out and stay 0.
            for member, sign in ((best, 1), (path, -1)):
                for e in range(starts[member], starts[member + 1]):
                    side[links[e]] += sign
            excess = slope = 0.0
            for member in (best, path):
                for e in range(starts[member], starts[member + 1]):
                    link = links[e]
                    if side[link]:
                        excess -= side[link] * costs[link]
                        if flows[link] > 1e-9 * u[path]:
                            congestion = costs[link] - bpr[link, 0]
                            slope += bpr[link, 3] * congestion / flows[link]
                        else:  # the derivative at 0 says nothing: take the secant
                            slope += _congestion(bpr, link, u[path]) / u[path]
            shift = min(excess / slope, u[path]) if excess > 0.0 else 0.0
            u[path], u[best] = u[path] - shift, u[best] + shift
            for member in (best, path):
                for e in range(starts[member], starts[member + 1]):
                    link = links[e]
                    if side[link] and shift:
                        _add_flow(bpr, link, side[link] * shift, flows, costs)
                    side[link] = 0

"""Shortest paths on a road network, and the growing set of paths that they feed."""

from typing import Any, NamedTuple

import numpy as np

from ....jit import kernel
from ...kernels.plain import Array

# A path must be cheaper by this share to count as new; less is rounding.
_NEW_PATH = 1e-14


class Graph(NamedTuple):
    out_starts: Array  # node -> its entries of `out_links` and `out_heads`
    out_links: Array
    out_heads: Array
    tail: Array
    is_thru: Array


class Demand(NamedTuple):
    """Origin-destination pairs, sorted by origin."""

    origins: Array
    destinations: Array
    trips: Array


class Paths(NamedTuple):
    pair_starts: Array  # pair -> its paths
    path_starts: Array  # path -> its entries of `links`
    links: Array
    flows: Array


@kernel
def _shortest_tree(graph: Graph, out_costs: Array, origin: int, work: Any) -> None:
    """Dijkstra's algorithm, on a binary heap that may hold outdated entries."""
    out_starts, out_links, out_heads, _, is_thru = graph
    (distance, last_link, keys, nodes), one = work, np.uint64(1)
    for v in range(len(distance)):
        distance[v] = np.inf
    distance[origin], keys[1], nodes[1], size = 0.0, 0.0, origin, one
    while size:
        key, v = keys[1], nodes[1]
        moved_key, moved, hole, child = keys[size], nodes[size], one, one + one
        keys[size] = np.inf
        size -= one
        while child <= size:
            child += np.uint64(keys[child + one] < keys[child])
            if keys[child] >= moved_key:
                break
            keys[hole], nodes[hole] = keys[child], nodes[child]
            hole, child = child, child + child
        keys[hole], nodes[hole] = moved_key, moved
        if key > distance[v]:
            continue
        for e in range(out_starts[v], out_starts[v + one]):
            w, reach = out_heads[e], key + out_costs[e]
            if reach < distance[w]:
                distance[w], last_link[w] = reach, out_links[e]
                if is_thru[w]:
                    size += one
                    hole = size
                    while hole > one and keys[hole >> one] > reach:
                        keys[hole], nodes[hole] = keys[hole >> one], nodes[hole >> one]
                        hole >>= one
                    keys[hole], nodes[hole] = reach, w


@kernel
def _grown(links: Array, needed: int) -> Array:
    larger = np.empty(2 * needed, np.uint32)
    for e in range(len(links)):
        larger[e] = links[e]
    return larger


@kernel
def add_shortest_paths(
    graph: Graph, demand: Demand, paths: Paths, costs: Array
) -> tuple[Paths, Array]:
    """The paths in use plus each pair's shortest, and the pairs' least costs.

    A pair's first path takes all its trips. A pair that has none costs infinity.
    """
    origins, destinations, trips = demand
    old_pairs, old_starts, old_links, old_flows = paths
    n_nodes, n_pairs, tail = len(graph.is_thru), len(trips), graph.tail
    distance, last_link = np.empty(n_nodes), np.empty(n_nodes, np.uint32)
    keys, nodes = np.empty(len(costs) + 3), np.empty(len(costs) + 3, np.uint32)
    work = distance, last_link, keys, nodes
    out_costs, least = np.empty(len(costs)), np.empty(n_pairs)
    for e in range(len(costs)):
        out_costs[e] = costs[graph.out_links[e]]
    pair_starts = np.empty(n_pairs + 1, np.int64)
    flows = np.empty(len(old_flows) + n_pairs)
    path_starts = np.empty(len(flows) + 1, np.uint64)
    links = np.empty(len(old_links) + len(old_links) // 2 + n_nodes, np.uint32)
    pair_starts[0] = path_starts[0] = count = end = 0
    for pair in range(n_pairs):
        origin, node = origins[pair], destinations[pair]
        if pair == 0 or origin != origins[pair - 1]:
            _shortest_tree(graph, out_costs, origin, work)
        least[pair], cheapest = distance[node], np.inf
        first, last = old_pairs[pair], old_pairs[pair + 1]
        needed = end + n_nodes + np.int64(old_starts[last] - old_starts[first])
        if needed > len(links):
            links = _grown(links, needed)
        for path in range(first, last):
            if old_flows[path] > 0.0:
                cost = 0.0
                for e in range(old_starts[path], old_starts[path + 1]):
                    links[np.uint64(end)] = old_links[e]
                    cost += costs[old_links[e]]
                    end += 1
                cheapest, flows[count] = min(cheapest, cost), old_flows[path]
                count += 1
                path_starts[count] = end
        if least[pair] < cheapest * (1 - _NEW_PATH):
            while node != origin:
                links[np.uint64(end)] = last_link[node]
                node = tail[last_link[node]]
                end += 1
            flows[count] = trips[pair] if count == pair_starts[pair] else 0.0
            count += 1
            path_starts[count] = end
        pair_starts[pair + 1] = count
    path_starts, links, flows = path_starts[: count + 1], links[:end], flows[:count]
    return Paths(pair_starts, path_starts, links, flows), least


@kernel
def open_choices(paths: Paths, n_links: int) -> tuple[Paths, Array, Array]:
    """The pairs with several paths, without the links that all their paths share.

    Also returns where those paths are in `paths`, and the flow that no choice affects.
    """
    pair_starts, path_starts, links, flows = paths
    pairs = np.empty(len(pair_starts), np.int64)
    starts, kept_flows = np.empty(len(path_starts), np.uint64), np.empty(len(flows))
    kept, chosen = np.empty(len(links), np.uint32), np.empty(len(flows), np.int64)
    fixed, users = np.zeros(n_links), np.zeros(n_links)
    pairs[0] = starts[0] = n_pairs = count = end = 0
    for pair in range(len(pair_starts) - 1):
        first, last = pair_starts[pair], pair_starts[pair + 1]
        if last - first == 1:
            for e in range(path_starts[first], path_starts[last]):
                fixed[links[e]] += flows[first]
            continue
        for e in range(path_starts[first], path_starts[last]):
            users[links[e]] += 1
        for path in range(first, last):
            for e in range(path_starts[path], path_starts[path + 1]):
                if users[links[e]] == last - first:
                    fixed[links[e]] += flows[path]
                else:
                    kept[end] = links[e]
                    end += 1
            chosen[count], kept_flows[count] = path, flows[path]
            count += 1
            starts[count] = end
        for e in range(path_starts[first], path_starts[last]):
            users[links[e]] = 0
        n_pairs += 1
        pairs[n_pairs] = count
    pairs, starts = pairs[: n_pairs + 1], starts[: count + 1]
    return Paths(pairs, starts, kept[:end], kept_flows[:count]), chosen[:count], fixed

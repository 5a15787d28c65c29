"""Structure matrices of graphs: adjacency, or shortest-path distances."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from solvers_pkg import arguments
from solvers_pkg.data.instance import Matrix

STRUCTURES = ("adjacency", "shortest_path")
# Each level of the bit-parallel search costs a pass over the n x n result.
_BIT_SEARCH_LEVELS = 4


def structure_matrix(graph: sparse.csr_array, structure: str) -> Matrix:
    arguments.choice(structure, "structure", STRUCTURES)
    if structure == "adjacency":
        return graph.astype(np.float64)
    return shortest_paths(graph)


def shortest_paths(graph: sparse.csr_array) -> np.ndarray:
    """All distances in a graph whose entries are lengths.

    A pair with no path is one longest edge farther apart than any other pair.
    """
    distances = _few_hops(graph) if np.all(graph.data == 1) else None
    if distances is None:
        distances = csgraph.dijkstra(graph)
    return bridge_components(distances, graph)


def bridge_components(distances: np.ndarray, graph: sparse.csr_array) -> np.ndarray:
    """Replace infinite distances, in place, as `shortest_paths` describes."""
    apart = np.isinf(distances)
    if apart.any():
        longest_edge = graph.data.max() if graph.nnz else 1.0
        distances[apart] = distances.max(where=~apart, initial=0) + longest_edge
    return distances


def _few_hops(graph: sparse.csr_array) -> np.ndarray | None:
    """Hop counts by a search on bit sets, or None if the diameter is not small.

    Dense graphs, on which Dijkstra's algorithm is slow, are the ones this settles.
    """
    n = graph.shape[0]
    neighbours = np.split(graph.indices, graph.indptr[1:-1])
    reached = np.packbits(np.eye(n, -(-n // 64) * 64, dtype=bool), axis=1)
    hops = np.zeros((n, n), dtype=np.uint8)
    for _ in range(_BIT_SEARCH_LEVELS + 1):
        missing = np.unpackbits(~reached, axis=1, count=n)
        if not missing.any():
            return hops.astype(np.float64)
        hops += missing
        words = reached.view(np.uint64)
        further = [np.bitwise_or.reduce(words[nodes], axis=0) for nodes in neighbours]
        reached = (words | np.array(further)).view(np.uint8)
    return None


def scale_to_unit(*matrices: Matrix) -> None:
    """Divide the matrices, in place, by the largest entry that any of them has."""
    entries = [C.data if sparse.issparse(C) else C for C in matrices]
    largest = max(np.max(values, initial=0) for values in entries)
    if largest > 0:
        for values in entries:
            values /= largest


def undirected_graph(n: int, tail: np.ndarray, head: np.ndarray) -> sparse.csr_array:
    """The symmetric 0/1 adjacency matrix of these edges, without self-loops."""
    keep = tail != head
    ends = tail[keep].astype(np.int32), head[keep].astype(np.int32)
    graph = sparse.csr_array((np.ones(keep.sum(), dtype=bool), ends), shape=(n, n))
    return (graph + graph.T).astype(np.float64)

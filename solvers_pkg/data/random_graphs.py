"""Random graphs to align with a noisy, shuffled copy."""

import numpy as np
from scipy import sparse

from solvers_pkg import arguments
from solvers_pkg.data.alignment import align_graphs
from solvers_pkg.data.instance import (
    GWInstance,
    reorder,
    require_plan_memory,
    uniform_instance,
)
from solvers_pkg.data.structure import (
    STRUCTURES,
    scale_to_unit,
    structure_matrix,
    undirected_graph,
)


def paper_graphs(
    n: int,
    seed: int = 0,
    structure: str = "shortest_path",
    density: float = 0.2,
    noise: float = 0.1,
) -> GWInstance:
    """Liang and Yang's experiment: G(n, density) against a shuffled copy.

    In the copy each pair of nodes is flipped with probability `noise`. Each
    structure matrix is divided by its own maximum.
    """
    arguments.count(n, "n", 2)
    arguments.choice(structure, "structure", STRUCTURES)
    density = arguments.written_number(density, "density", 1)
    noise = arguments.written_number(noise, "noise", 1)
    require_plan_memory(n, n)
    rng = np.random.default_rng(seed)
    graph = _coin_flips(n, density, rng)
    order = rng.permutation(n)
    copy = reorder(graph ^ _coin_flips(n, noise, rng), order)
    C1, C2 = (structure_matrix(sparse.csr_array(A), structure) for A in (graph, copy))
    scale_to_unit(C1)
    scale_to_unit(C2)
    return uniform_instance(C1, C2, truth={"partner": np.argsort(order)})


def _coin_flips(n: int, probability: float, rng: np.random.Generator) -> np.ndarray:
    upper = np.triu(rng.random((n, n), dtype=np.float32) < probability, 1)
    return upper | upper.T


def power_law_graphs(
    n: int,
    seed: int = 0,
    structure: str = "adjacency",
    attachments: int = 5,
    noise: float = 0.05,
) -> GWInstance:
    """A Barabási-Albert graph against a copy with a share `noise` more edges."""
    arguments.count(attachments, "attachments")
    arguments.count(n, "n", attachments + 1)
    noise = arguments.written_number(noise, "noise", 1)
    require_plan_memory(n, n)
    rng = np.random.default_rng(seed)
    edges = _preferential_attachment(n, attachments, rng)
    extra = rng.integers(n, size=(round(noise * len(edges)), 2))
    graph = undirected_graph(n, *edges.T)
    copy = undirected_graph(n, *np.vstack([edges, extra]).T)
    return align_graphs(graph, copy, np.arange(n), structure, rng)


def _preferential_attachment(n: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Edges by which each new node joins k others, drawn in proportion to degree."""
    ends = [end for node in range(k) for end in (k, node)]
    for node in range(k + 1, n):
        chosen: set[int] = set()
        while len(chosen) < k:
            chosen.update(
                ends[i] for i in rng.integers(len(ends), size=k - len(chosen))
            )
        ends += [end for other in sorted(chosen) for end in (node, other)]
    return np.reshape(ends, (-1, 2))

"""Graph alignment instances from two graphs, given as matrices or as edge lists."""

from pathlib import Path

import numpy as np
from scipy import sparse

from solvers_pkg import arguments
from solvers_pkg.data.download import fetch
from solvers_pkg.data.edges import read_edge_list, read_partners
from solvers_pkg.data.instance import (
    GWInstance,
    follow,
    reorder,
    require_plan_memory,
    uniform_instance,
)
from solvers_pkg.data.structure import scale_to_unit, structure_matrix
from solvers_pkg.data.text import DataFileError, PathLike


def align_graphs(
    graph1: sparse.csr_array,
    graph2: sparse.csr_array,
    partner: np.ndarray | None,
    structure: str,
    rng: np.random.Generator,
) -> GWInstance:
    """Shuffle both graphs and put their structure matrices on one scale, up to 1."""
    n, m = graph1.shape[0], graph2.shape[0]
    require_plan_memory(n, m)
    order1, order2 = rng.permutation(n), rng.permutation(m)
    C1 = structure_matrix(reorder(graph1, order1), structure)
    C2 = structure_matrix(reorder(graph2, order2), structure)
    scale_to_unit(C1, C2)
    truth = {} if partner is None else {"partner": follow(partner[order1], order2)}
    return uniform_instance(C1, C2, truth=truth)


def edge_list_pair(
    path1: PathLike,
    path2: PathLike,
    truth: PathLike | None = None,
    seed: int = 0,
    structure: str = "adjacency",
    directed: bool = False,
    weighted: bool = True,
    header: bool | None = None,
) -> GWInstance:
    """Two edge lists. `truth` is a file of node pairs, or "names" for equal names."""
    names1, graph1 = read_edge_list(path1, directed, weighted, header)
    names2, graph2 = read_edge_list(path2, directed, weighted, header)
    for path, graph in (path1, graph1), (path2, graph2):
        if structure == "shortest_path" and np.any(graph.data < 0):
            cause = "a negative weight is no length; use adjacency or weighted=False"
            raise DataFileError(path, cause)
    partner = None
    if truth == "names":
        position = {name: j for j, name in enumerate(names2)}
        partner = np.array([position.get(name, -1) for name in names1])
        if partner.max() < 0:
            raise DataFileError(path2, f"has no node name in common with {path1}")
    elif truth is not None:
        partner = read_partners(truth, names1, names2)
    return align_graphs(graph1, graph2, partner, structure, np.random.default_rng(seed))


def yeast_files(noise: int) -> list[Path]:
    arguments.choice(noise, "noise", (0, 5, 25))
    return [fetch(f"graphs/yeast/yeast{level}_Y2H1.txt") for level in (0, noise)]


def yeast(noise: int = 5, seed: int = 0, structure: str = "adjacency") -> GWInstance:
    """The yeast protein network against itself with `noise` percent more edges."""
    clean, noisy = yeast_files(noise)
    return edge_list_pair(clean, noisy, "names", seed, structure)

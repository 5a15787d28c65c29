"""Graph alignment instances from two graphs, given as matrices or as edge lists."""

from pathlib import Path
from typing import Any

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

#: The named networks, and their files.
NETWORKS = {
    "bio-celegans": "graphs/bio-celegans.txt",
    "ca-netscience": "graphs/ca-netscience.txt",
    "email-Eu-core": "graphs/email-Eu-core/email-Eu-core.txt",
    "inf-power": "graphs/inf-power.txt",
    "voles": "graphs/voles/mammalia-voles-plj-trapping_100.txt",
    "yeast": "graphs/yeast/yeast0_Y2H1.txt",
}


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
    graphs = reorder(graph1, order1), reorder(graph2, order2)
    C1, C2 = (structure_matrix(graph, structure) for graph in graphs)
    scale_to_unit(C1, C2)
    truth: dict[str, Any] = {"graphs": graphs}
    if partner is not None:
        truth["partner"] = follow(partner[order1], order2)
    return uniform_instance(C1, C2, truth=truth)


def thinned_network(
    path: PathLike,
    removed: float = 0.05,
    seed: int = 0,
    structure: str = "adjacency",
    directed: bool = False,
    weighted: bool = True,
    header: bool | None = None,
) -> GWInstance:
    """An edge list against a copy that lacks the share `removed` of its edges."""
    removed = arguments.written_number(removed, "removed", 1)
    graph = _read_graph(path, structure, directed, weighted, header)[1]
    rng = np.random.default_rng(seed)
    edges = sparse.coo_array(graph if directed else sparse.triu(graph), copy=True)
    edges.data[rng.permutation(edges.nnz)[: round(removed * edges.nnz)]] = 0
    copy = sparse.csr_array(edges if directed else edges + sparse.triu(edges, 1).T)
    copy.eliminate_zeros()
    return align_graphs(graph, copy, np.arange(graph.shape[0]), structure, rng)


def _read_graph(
    path: PathLike, structure: str, directed: bool, weighted: bool, header: bool | None
) -> tuple[list[str], sparse.csr_array]:
    names, graph = read_edge_list(path, directed, weighted, header)
    if structure == "shortest_path" and np.any(graph.data < 0):
        cause = "a negative weight is no length; use adjacency or weighted=False"
        raise DataFileError(path, cause)
    return names, graph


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
    names1, graph1 = _read_graph(path1, structure, directed, weighted, header)
    names2, graph2 = _read_graph(path2, structure, directed, weighted, header)
    partner = None
    if truth == "names":
        position = {name: j for j, name in enumerate(names2)}
        partner = np.array([position.get(name, -1) for name in names1])
        if partner.max() < 0:
            raise DataFileError(path2, f"has no node name in common with {path1}")
    elif truth is not None:
        partner = read_partners(truth, names1, names2)
    return align_graphs(graph1, graph2, partner, structure, np.random.default_rng(seed))


def network_file(name: str) -> Path:
    return fetch(NETWORKS[arguments.choice(name, "name", list(NETWORKS))])


def voles_files() -> list[Path]:
    return [network_file("voles"), fetch(NETWORKS["voles"].replace("_100", "_80"))]


def voles(seed: int = 0, structure: str = "adjacency") -> GWInstance:
    """The voles' network against the one with 80% of its edges."""
    whole, thinned = voles_files()
    return edge_list_pair(whole, thinned, "names", seed, structure)


def yeast_files(noise: int) -> list[Path]:
    arguments.choice(noise, "noise", (0, 5, 25))
    return [fetch(f"graphs/yeast/yeast{level}_Y2H1.txt") for level in (0, noise)]


def yeast(noise: int = 5, seed: int = 0, structure: str = "adjacency") -> GWInstance:
    """The yeast protein network against itself with `noise` percent more edges."""
    clean, noisy = yeast_files(noise)
    return edge_list_pair(clean, noisy, "names", seed, structure)

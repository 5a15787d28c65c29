"""Collections of attributed graphs in the TU format, and pairs drawn from them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from solvers_pkg import arguments
from solvers_pkg.data.download import catalogue, check_name, fetch
from solvers_pkg.data.instance import (
    GWInstance,
    reorder,
    require_plan_memory,
    uniform_instance,
)
from solvers_pkg.data.structure import structure_matrix, undirected_graph
from solvers_pkg.data.table import read_table
from solvers_pkg.data.text import DataFileError, PathLike


@dataclass(frozen=True)
class GraphCollection:
    """One adjacency matrix over all nodes, and the nodes of each graph.

    `features` has a row for each node, and `metric` is the distance between two rows.
    """

    adjacency: sparse.csr_array
    members: list[np.ndarray]
    features: np.ndarray | None
    metric: str


def tu_folder(name: str) -> Path:
    """The folder of a named collection."""
    check_name(name, "graphs/tu/")
    files = [
        fetch(path) for path in catalogue() if path.startswith(f"graphs/tu/{name}/")
    ]
    return files[0].parent


def tu_files(folder: PathLike) -> list[Path]:
    """The edges, the graph indicator and any node attributes, or else labels."""
    folder = Path(folder).expanduser()

    def part(kind: str) -> list[Path]:
        return sorted(folder.glob(f"[!.]*_{kind}.txt*"))

    for kind in ("A", "graph_indicator"):
        if (count := len(part(kind))) != 1:
            raise FileNotFoundError(
                f"{folder}: expected one NAME_{kind}.txt, found {count}"
            )
    return (
        part("A")
        + part("graph_indicator")
        + (part("node_attributes") + part("node_labels"))[:1]
    )


def read_tu(folder: PathLike) -> GraphCollection:
    edge_path, indicator_path, *feature_paths = tu_files(folder)
    graph_of = _read_ids(indicator_path, 1)[:, 0]
    n = len(graph_of)
    edges = _read_ids(edge_path, 2, graph_of).astype(np.int64) - 1
    order = np.argsort(graph_of, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(graph_of[order])) + 1)
    if len(members) < 2:
        raise DataFileError(indicator_path, "names one graph, and a pair takes two")
    features, metric = None, "hamming"
    for path in feature_paths:
        features = read_table(path).numbers()
        metric = "euclidean" if "_node_attributes." in path.name else "hamming"
        if len(features) != n:
            cause = f"{len(features)} rows for the {n} nodes of {indicator_path.name}"
            raise DataFileError(path, cause)
    return GraphCollection(undirected_graph(n, *edges.T), members, features, metric)


def _read_ids(path: Path, width: int, graph_of: np.ndarray | None = None) -> np.ndarray:
    """Rows of whole numbers; with `graph_of`, of nodes that lie in one graph."""
    table = read_table(path)
    ids = table.numbers()
    if ids.shape[1] != width:
        raise table.error(0, f"{ids.shape[1]} fields, expected {width}")

    def refuse(bad: np.ndarray, cause: str) -> None:
        if bad.any():
            raise table.error(int(bad.any(axis=1).argmax()), cause)

    refuse(ids != np.round(ids), "expected whole numbers")
    if graph_of is not None:
        refuse(
            (ids < 1) | (ids > len(graph_of)), f"nodes run from 1 to {len(graph_of)}"
        )
        refuse(
            np.diff(graph_of[ids.astype(int) - 1]) != 0, "this edge joins two graphs"
        )
    return ids


def tu_pair(
    graphs: GraphCollection,
    seed: int = 0,
    fused: bool = True,
    alpha: float = 0.5,
    structure: str = "shortest_path",
) -> GWInstance:
    """Two different graphs drawn by `seed`. Distances are hop counts, not rescaled."""
    arguments.choice(fused, "fused", (True, False))
    alpha = arguments.written_number(alpha, "alpha", 1)
    rng = np.random.default_rng(seed)
    drawn = rng.choice(len(graphs.members), size=2, replace=False)
    nodes1, nodes2 = (rng.permutation(graphs.members[k]) for k in drawn)
    require_plan_memory(len(nodes1), len(nodes2))
    C1 = structure_matrix(reorder(graphs.adjacency, nodes1), structure)
    C2 = structure_matrix(reorder(graphs.adjacency, nodes2), structure)
    if not fused:
        return uniform_instance(C1, C2)
    if graphs.features is None:
        raise ValueError(
            "these graphs have no node labels or attributes; set fused=False"
        )
    M = cdist(graphs.features[nodes1], graphs.features[nodes2], graphs.metric)
    return uniform_instance(C1, C2, M=M, alpha=alpha)

"""Graph partition: a graph against as many isolated nodes as it has groups."""

from pathlib import Path

import numpy as np
from scipy import sparse

from solvers_pkg import arguments
from solvers_pkg.data.download import fetch
from solvers_pkg.data.edges import read_edge_list
from solvers_pkg.data.instance import GWInstance, reorder
from solvers_pkg.data.structure import undirected_graph
from solvers_pkg.data.table import read_table
from solvers_pkg.data.text import DataFileError

_PLANTED_NODES, _PLANTED_GROUPS = 120, 4


def partition_files(name: str) -> list[Path]:
    arguments.choice(name, "name", ("planted", "email-Eu-core"))
    if name == "planted":
        return []
    return [
        fetch(f"graphs/{name}/{name}{part}.txt") for part in ("", "-department-labels")
    ]


def partition(
    name: str = "planted", seed: int = 0, degree_power: float = 0.5
) -> GWInstance:
    """The adjacency matrix against the identity, as Xu, Luo and Carin (2019) pose it.

    A node weighs (degree + 1) ** degree_power, and the groups' weights follow the
    quantiles of the nodes'. With power 0 the usual start is a stationary point.
    """
    degree_power = arguments.written_number(degree_power, "degree_power", 4)
    rng = np.random.default_rng(seed)
    files = partition_files(name)
    graph, classes = _labelled_graph(*files) if files else _planted_graph(rng)
    order = rng.permutation(len(classes))
    graph = reorder(graph, order)
    k = len(np.unique(classes))
    p = (graph.sum(axis=1) + 1) ** degree_power
    q = np.quantile(p, np.linspace(1, 0, k))
    truth = {"classes": classes[order]}
    return GWInstance(graph, np.eye(k), p / p.sum(), q / q.sum(), truth=truth)


def _planted_graph(rng: np.random.Generator) -> tuple[sparse.csr_array, np.ndarray]:
    classes = np.arange(_PLANTED_NODES) % _PLANTED_GROUPS
    chance = np.where(classes[:, None] == classes, 0.3, 0.04)
    edges = np.nonzero(np.triu(rng.random(chance.shape) < chance, 1))
    return undirected_graph(len(classes), *edges), classes


def _labelled_graph(edges: Path, labels: Path) -> tuple[sparse.csr_array, np.ndarray]:
    names, graph = read_edge_list(edges, weighted=False)
    label = {
        str(node): group for node, group in read_table(labels).numbers().astype(int)
    }
    if unlabelled := [name for name in names if name not in label]:
        raise DataFileError(labels, f"node {unlabelled[0]} has no label")
    classes = np.array([label[name] for name in names])
    return undirected_graph(len(names), *graph.nonzero()), classes

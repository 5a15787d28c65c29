"""Aligning cells as seen by two assays, prepared as in SCOT (Demetci et al., 2022)."""

from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from solvers_pkg import arguments
from solvers_pkg.data.download import fetch
from solvers_pkg.data.instance import (
    GWInstance,
    follow,
    require_plan_memory,
    uniform_instance,
)
from solvers_pkg.data.labels import read_labels
from solvers_pkg.data.matrices import read_dense
from solvers_pkg.data.structure import scale_to_unit, shortest_paths, undirected_graph
from solvers_pkg.data.text import DataFileError, PathLike
from solvers_pkg.data.user_matrices import row_partners

# SCOT's default: a fifth of the cells, up to this many.
_NEIGHBOURS = 50


def snare_seq_files() -> list[Path]:
    parts = ("atac_feat.npy", "rna_feat.npy", "rna_types.txt")
    return [fetch(f"singlecell/SNARE/SNAREseq_{part}") for part in parts]


def snare_seq(seed: int = 0, neighbors: int = 110) -> GWInstance:
    """Chromatin accessibility against gene expression."""
    atac, rna, types = snare_seq_files()
    return user_cells(atac, rna, seed, "rows", labels2=types, neighbors=neighbors)


def user_cells(
    path1: PathLike,
    path2: PathLike,
    seed: int = 0,
    truth: PathLike | None = None,
    labels1: PathLike | None = None,
    labels2: PathLike | None = None,
    neighbors: int | None = None,
    metric: str = "correlation",
    normalize: bool = True,
    header: bool | None = None,
    index: bool | None = None,
) -> GWInstance:
    """Two tables of cells, shuffled; with `normalize`, each cell is scaled to unit length.

    Each assay's matrix holds the hop counts in its graph of nearest neighbours by `metric`,
    divided by their maximum. `truth` is a file of row pairs counted from 0, or "rows".
    Paired cells need labels on one side only.
    """
    arguments.choice(normalize, "normalize", (True, False))
    first, second = (_cells(path, normalize, header, index) for path in (path1, path2))
    n, m = len(first), len(second)
    require_plan_memory(n, m)
    if neighbors is None:
        neighbors = max(min(min(n, m) // 5, _NEIGHBOURS), 2)
    if arguments.count(neighbors, "neighbors", 2) >= min(n, m):
        raise ValueError(f"neighbors must be under {min(n, m)}, not {neighbors}")
    rng = np.random.default_rng(seed)
    order1, order2 = rng.permutation(n), rng.permutation(m)
    partner = None if truth is None else row_partners(truth, n, m)
    known = {"features": second[order2]}
    if partner is not None:
        known["partner"] = follow(partner[order1], order2)
    if labels1 is not None or labels2 is not None:
        row_types, types = _types(labels1, labels2, partner, n, m)
        known |= {"row_types": row_types[order1], "types": types[order2]}
    C1 = _geodesics(first[order1], neighbors, metric, path1)
    C2 = _geodesics(second[order2], neighbors, metric, path2)
    return uniform_instance(C1, C2, truth=known)


def _cells(
    path: PathLike, normalize: bool, header: bool | None, index: bool | None
) -> np.ndarray:
    cells = read_dense(path, header, index)
    lengths = np.linalg.norm(cells, axis=1, keepdims=True)
    if normalize and not lengths.all():
        cause = (
            f"cell {lengths.argmin() + 1} is all zeros; drop it, or set normalize=False"
        )
        raise DataFileError(path, cause)
    return cells / lengths if normalize else cells


def _types(
    labels1: PathLike | None,
    labels2: PathLike | None,
    partner: np.ndarray | None,
    n: int,
    m: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The labels of both sides."""
    if labels1 is not None and labels2 is not None:
        first, second = read_labels(labels1, n), read_labels(labels2, m)
        if not set(first) & set(second):
            raise DataFileError(labels2, f"has no label in common with {labels1}")
        return first, second
    if partner is None or n != m or partner.min() < 0:
        raise ValueError("set both labels1 and labels2, unless truth pairs every cell")
    if labels1 is not None:
        first = read_labels(labels1, n)
        return first, first[np.argsort(partner)]
    assert labels2 is not None
    second = read_labels(labels2, m)
    return second[partner], second


def _geodesics(cells: np.ndarray, k: int, metric: str, path: PathLike) -> np.ndarray:
    """A cell counts as one of its own k neighbours."""
    n, distances = len(cells), cdist(cells, cells, metric)
    if not np.isfinite(distances).all():
        cause = (
            f"metric={metric} gives some cells no distance; is one of them constant?"
        )
        raise DataFileError(path, cause)
    nearest = np.argpartition(distances, k - 1, axis=1)[:, :k]
    C = shortest_paths(undirected_graph(n, np.repeat(np.arange(n), k), nearest.ravel()))
    scale_to_unit(C)
    return C

"""SNARE-seq: aligning the same cells as seen by two assays."""

from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from solvers_pkg import arguments
from solvers_pkg.data.download import fetch
from solvers_pkg.data.instance import GWInstance, follow, uniform_instance
from solvers_pkg.data.matrices import read_dense
from solvers_pkg.data.structure import scale_to_unit, shortest_paths, undirected_graph


def snare_seq_files() -> list[Path]:
    parts = ("atac_feat.npy", "rna_feat.npy", "rna_types.txt")
    return [fetch(f"singlecell/SNARE/SNAREseq_{part}") for part in parts]


def snare_seq(seed: int = 0, neighbors: int = 110) -> GWInstance:
    """Chromatin accessibility against gene expression, prepared as in SCOT.

    Each cell is scaled to unit length. Each assay's matrix holds the hop counts in its
    graph of nearest neighbours by correlation, divided by their maximum.
    """
    arguments.count(neighbors, "neighbors", 2)
    atac, rna, types = map(read_dense, snare_seq_files())
    if neighbors >= len(rna):
        raise ValueError(f"neighbors must be under {len(rna)}, not {neighbors}")
    rng = np.random.default_rng(seed)
    order1, order2 = rng.permutation(len(atac)), rng.permutation(len(rna))
    atac, rna = (
        cells / np.linalg.norm(cells, axis=1, keepdims=True)
        for cells in (atac[order1], rna[order2])
    )
    truth = {
        "partner": follow(order1, order2),
        "features": rna,
        "types": types[order2, 0],
    }
    return uniform_instance(
        _geodesics(atac, neighbors), _geodesics(rna, neighbors), truth=truth
    )


def _geodesics(cells: np.ndarray, k: int) -> np.ndarray:
    """A cell counts as one of its own k neighbours."""
    n = len(cells)
    nearest = np.argpartition(cdist(cells, cells, "correlation"), k - 1, axis=1)[:, :k]
    C = shortest_paths(undirected_graph(n, np.repeat(np.arange(n), k), nearest.ravel()))
    scale_to_unit(C)
    return C

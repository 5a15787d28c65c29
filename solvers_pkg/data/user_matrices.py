"""A GW instance from the user's own matrices or points."""

import numpy as np
from scipy.spatial.distance import cdist

from solvers_pkg import arguments
from solvers_pkg.data.clouds import EUCLIDEAN_METRICS
from solvers_pkg.data.edges import read_partners
from solvers_pkg.data.instance import GWInstance, follow, reorder, require_plan_memory
from solvers_pkg.data.matrices import read_dense, read_square_matrix
from solvers_pkg.data.text import DataFileError, PathLike


def user_matrices(
    path1: PathLike,
    path2: PathLike,
    seed: int = 0,
    kind: str = "matrices",
    metric: str = "euclidean",
    p: PathLike | None = None,
    q: PathLike | None = None,
    M: PathLike | None = None,
    alpha: float = 0.5,
    truth: PathLike | None = None,
    header: bool | None = None,
    index: bool | None = None,
) -> GWInstance:
    """Two structure matrices, or two sets of points, shuffled but not rescaled.

    `p`, `q` and `M` are files of weights and of the fused cost. `truth` is a file of
    row pairs counted from 0, or "rows" when row i matches row i.
    """
    arguments.choice(kind, "kind", ("matrices", "points"))
    arguments.choice(metric, "metric", EUCLIDEAN_METRICS)
    alpha = arguments.written_number(alpha, "alpha", 1)
    read = read_dense if kind == "points" else read_square_matrix
    first, second = read(path1, header, index), read(path2, header, index)
    n, m = first.shape[0], second.shape[0]
    require_plan_memory(n, m)
    rng = np.random.default_rng(seed)
    order1, order2 = rng.permutation(n), rng.permutation(m)
    points1 = points2 = cost = None
    if kind == "points":
        points1, points2 = first[order1], second[order2]
        C1, C2 = cdist(points1, points1, metric), cdist(points2, points2, metric)
    else:
        C1, C2 = reorder(first, order1), reorder(second, order2)
    if M is not None:
        cost = read_dense(M, header, index)
        if cost.shape != (n, m):
            raise DataFileError(M, f"M must have shape {(n, m)}, not {cost.shape}")
        cost = cost[np.ix_(order1, order2)]
    known = {}
    if truth is not None:
        known["partner"] = follow(row_partners(truth, n, m)[order1], order2)
        if kind == "points":
            known["distances"] = C2 if metric == "euclidean" else np.sqrt(C2)
    weights = _weights(p, n)[order1], _weights(q, m)[order2]
    return GWInstance(C1, C2, *weights, cost, alpha, points1, points2, known)


def row_partners(truth: PathLike, n: int, m: int) -> np.ndarray:
    """Each row's partner or -1, from a file of pairs counted from 0, or from "rows"."""
    if truth != "rows":
        return read_partners(truth, map(str, range(n)), map(str, range(m)))
    if n != m:
        raise ValueError(f"truth='rows' needs equal sizes, not {n} and {m}")
    return np.arange(n)


def _weights(path: PathLike | None, n: int) -> np.ndarray:
    if path is None:
        return np.full(n, 1 / n)
    values = read_dense(path)
    if values.shape not in ((n, 1), (1, n)):
        raise DataFileError(path, f"expected {n} weights, not shape {values.shape}")
    values = values.ravel()
    if values.min() < 0:
        raise DataFileError(path, f"weight {values.argmin() + 1} is negative")
    if not values.any():
        raise DataFileError(path, "every weight is 0")
    return values / values.sum()

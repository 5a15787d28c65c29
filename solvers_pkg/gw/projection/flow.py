"""Completing a plan on the allowed pairs alone, by maximum flow on the host."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import maximum_flow

# SciPy's capacities are 32-bit integers, and an edge's two directions add up.
_UNITS = 2**29
_NOTHING = 1e-13


def completed(
    T: sparse.csr_array, allowed: np.ndarray, p: np.ndarray, q: np.ndarray
) -> tuple[sparse.csr_array, float]:
    """Add to T as much of the mass that it lacks as the allowed pairs can carry.

    Parameters
    ----------
    T : (n, m), nonnegative, with row sums at most p and column sums at most q
    allowed : (n, m) booleans
    p, q : (n,) and (m,), each with sum 1

    Returns
    -------
    T : the fuller plan; some of its mass may have been rerouted
    missing : the mass that no plan on the allowed pairs can move
    """
    n, m = allowed.shape
    # Some 20 pairs of each row and column nearly always do, in far less time.
    degrees = np.minimum.outer(
        allowed.sum(axis=1), allowed.sum(axis=0), dtype=np.float32
    )
    few = allowed & (np.random.default_rng(0).random((n, m), np.float32) * degrees < 20)
    for pairs in few, allowed:
        missing = np.inf
        # Each flow is rounded down to whole units, and the next one moves what is left.
        while True:
            rows, cols = np.maximum(p - T.sum(1), 0), np.maximum(q - T.sum(0), 0)
            before, missing = missing, min(rows.sum(), cols.sum())
            if missing <= _NOTHING:
                return T, 0.0
            if missing > before / 2:
                break
            unit = max(rows.sum(), cols.sum()) / _UNITS
            source, sink = np.r_[0, 1][:, None] * rows, cols[:, None] * np.r_[1, 0]
            blocks = [
                [None, sparse.csr_array(pairs) * float(_UNITS), None],
                [(T.T / unit).minimum(_UNITS), None, sink / unit],
                [source / unit, None, None],
            ]
            graph = sparse.block_array(blocks, format="csr").astype(np.int32)
            flow = maximum_flow(graph, n + m + 1, n + m).flow[:n, n : n + m]
            T = (T + unit * flow).maximum(0)
    return T, missing

"""Rounding a sparse plan to a one-to-one matching."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

# Masses count to this many parts of the largest. On fractions, SciPy's search may not end.
_PARTS = 2.0**36


def heaviest_matching(plan: sparse.csr_array) -> np.ndarray:
    """Each row's column in the matching of most mass on the plan's nonzeros, or -1."""
    (n, m), masses = plan.shape, sparse.csr_array(plan, copy=True)
    masses.eliminate_zeros()
    masses.data = 1 + np.ceil(masses.data / masses.data.max() * _PARTS)
    # Each row has a column of its own, at no gain, which stands for "unmatched".
    graph = sparse.hstack([masses, sparse.eye_array(n)], format="csr")
    columns = min_weight_full_bipartite_matching(graph, maximize=True)[1]
    return np.where(columns < m, columns, -1)

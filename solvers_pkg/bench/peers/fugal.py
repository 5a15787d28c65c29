"""FUGAL, a graph aligner: Frank-Wolfe with entropic steps, guided by node features."""

import warnings
from collections import deque
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from solvers_pkg.bench.outcomes import Iterate, Skip
from solvers_pkg.data.instance import GWInstance
from solvers_pkg.memory import require_memory

# As in its authors' runs: the values of λ, the steps for each, and Sinkhorn's limits.
_ROUNDS, _ROUND_STEPS = 15, 10
_SINKHORN = {"reg": 1.0, "numItermax": 500, "stopThr": 1e-3**0.5, "warn": False}
STEPS = _ROUNDS * _ROUND_STEPS
# Beyond this share of nonzeros, BLAS multiplies faster than SciPy.
_SPARSE = 0.04
# Smaller entries of Sinkhorn's kernel would lead to subnormal numbers, which are slow.
_LARGEST_COST = 300.0


def iterates(C1: Any, C2: Any, mu: float) -> Iterator[np.ndarray]:
    """The doubly stochastic P after each step; the smaller graph gets isolated nodes.

    With D the distances of the nodes' features, a step moves P by 2 / (2 + t) towards
    Sinkhorn's plan for the cost -(A P Bᵀ + Aᵀ P B) + μ D + λ (1 - 2 P).
    """
    from ot import sinkhorn

    n = max(C1.shape[0], C2.shape[0])
    require_memory(8 * 10 * n * n, f"FUGAL on {n:,} nodes")
    A, B = _adjacency(C1, n), _adjacency(C2, n)
    D = mu * cdist(_features(A), _features(B))
    is_symmetric = not (A != A.T).nnz and not (B != B.T).nnz
    A, B = (X if X.nnz < _SPARSE * n * n else X.toarray() for X in (A, B))
    P, ones = np.full((n, n), 1 / n), np.ones(n)
    for penalty, t in product(range(_ROUNDS), range(1, _ROUND_STEPS + 1)):
        pull = A @ P @ B.T
        G = D - pull - (pull if is_symmetric else A.T @ P @ B) - 2 * penalty * P
        # Shifts leave Sinkhorn's plan as it is, and keep its kernel in range.
        G -= G.min(axis=1, keepdims=True)
        G -= G.min(axis=0)
        with warnings.catch_warnings(action="ignore"):
            Q = sinkhorn(ones, ones, G.clip(max=_LARGEST_COST, out=G), **_SINKHORN)
        P = P + 2 / (2 + t) * (Q - P)
        yield P


def iterate(P: np.ndarray, shape: tuple[int, int], steps: int) -> Iterate:
    """The Hungarian rounding of P, as a plan with mass 1 / len(P) on each pair."""
    pairs = linear_sum_assignment(P, maximize=True)
    plan = sparse.csr_array((np.full(len(P), 1 / len(P)), pairs))
    return Iterate(plan[: shape[0], : shape[1]], steps, converged=steps == STEPS)


def fugal(C1: Any, C2: Any, mu: float = 1.0) -> Iterate:
    (P,) = deque(iterates(C1, C2, mu), maxlen=1)
    return iterate(P, (C1.shape[0], C2.shape[0]), STEPS)


def check(task: GWInstance) -> None:
    if task.M is not None:
        raise Skip("has no fused form")
    if np.ptp(task.p) or np.ptp(task.q):
        raise Skip("needs uniform weights")
    for C in task.C1, task.C2:
        n, nonzeros = C.shape[0], (C != 0).sum()
        if not sparse.issparse(C) and nonzeros >= n * (n - 1):
            raise Skip("needs adjacency matrices, not distances")


def _adjacency(C: Any, n: int) -> sparse.csr_array:
    A = sparse.csr_array(sparse.csr_array(C) != 0, dtype=np.float64)
    A.resize((n, n))
    return A


def _features(A: sparse.csr_array) -> np.ndarray:
    """Degree, clustering coefficient, and the neighbours' means of both; shape (n, 4)."""
    degree = A.sum(axis=1)
    clustering = (A @ A * A).sum(axis=1) / np.maximum(degree * (degree - 1), 1)
    own = np.column_stack([degree, clustering])
    return np.hstack([own, A @ own / np.maximum(degree, 1)[:, None]])

"""Scores of any transport plan, in float64, whichever solver made it.

Matrices and plans may be dense or SciPy sparse, and need not be symmetric.
With `M`, the loss is the fused one, `(1 - alpha) <M, T> + alpha GW(T)`.
"""

from typing import Any

import numpy as np
from scipy import sparse

from .projection.rounding import round_to_polytope

# Rounding would move such a plan by less than this, and fill in all of its zeros.
_FEASIBLE = 1e-8
#: A raw plan whose marginals are further off than this share of its mass is flagged.
INFEASIBLE = 1e-6
# Up to this share of nonzeros, sparse products beat BLAS.
_SPARSE = 0.03
#: A loss under this share of its squared terms is not taken as their difference.
CANCELLATION = 1e-7
_BLOCK = 2**20  # entries of a temporary array


def loss(C1: Any, C2: Any, T: Any, M: Any = None, alpha: float = 0.5) -> float:
    """`sum (C1[i,k] - C2[j,l])^2 T[i,j] T[k,l]`, whatever the marginals of T are."""
    C1, C2, T = _float64(C1), _float64(C2), _cheapest(T)
    squares, quadratic = _expanded(C1, C2, T, T)
    if quadratic < CANCELLATION * squares and T.min() >= 0:
        # A dense plan's light entries carry as little of the error as of the mass.
        least = 0.0 if sparse.issparse(T) else CANCELLATION**2 * T.max()
        heavy = sparse.csr_array(T * (least < T))
        light = T - heavy
        quadratic = _sum_of_squares(C1, C2, heavy)
        if light.max():
            quadratic += (
                _expanded(C1, C2, light, T)[1] + _expanded(C1, C2, heavy, light)[1]
            )
    quadratic = float(np.maximum(quadratic, 0.0))
    return _fuse(quadratic, None if M is None else _cost(M, T), alpha)


def product_loss(
    C1: Any, C2: Any, p: np.ndarray, q: np.ndarray, M: Any = None, alpha: float = 0.5
) -> float:
    """The loss of `p q^T` over its mass, in quadratic time."""
    C1, C2, mass = _float64(C1), _float64(C2), p.sum()
    squares = _squared_form(C1, p, p) + _squared_form(C2, q, q)
    quadratic = max(float(squares - 2 * (p @ (C1 @ p)) * (q @ (C2 @ q)) / mass**2), 0.0)
    return _fuse(quadratic, None if M is None else float(p @ (M @ q) / mass), alpha)


def marginal_error(T: Any, p: np.ndarray, q: np.ndarray, norm: int = 1) -> float:
    """`|T 1 - p| + |T^T 1 - q|`. The iPG paper's feasibility has `norm=2`."""
    T = _float64(T)
    rows, columns = T.sum(axis=1) - p, T.sum(axis=0) - q
    return float(np.linalg.norm(rows, norm) + np.linalg.norm(columns, norm))


def violation(T: Any, p: np.ndarray, q: np.ndarray) -> float:
    """The L1 marginal error of T plus its negative mass."""
    entries = _entries(_float64(T))
    return marginal_error(T, p, q) - float(entries[entries < 0].sum())


def rounded(T: Any, p: np.ndarray, q: np.ndarray) -> Any:
    """T rounded onto the polytope; T itself if it lies there already."""
    if violation(T, p, q) <= _FEASIBLE * p.sum():
        return T
    return round_to_polytope(dense(T), p, q)


def sparsity(T: Any) -> float:
    """The share of exact zeros."""
    return float(1 - np.count_nonzero(_entries(T)) / (T.shape[0] * T.shape[1]))


def frank_wolfe_gap(
    C1: Any,
    C2: Any,
    p: np.ndarray,
    q: np.ndarray,
    T: Any,
    M: Any = None,
    alpha: float = 0.5,
) -> float:
    """`max <grad loss(T), T - S>` over plans S: zero at a stationary plan T."""
    from ot import emd

    C1, C2, T = _float64(C1), _float64(C2), _cheapest(T)
    # Terms that are constant along rows or columns cancel in T - S.
    product = dense(C1 @ T @ C2.T)
    is_symmetric = all((C != C.T).sum() == 0 for C in (C1, C2))
    gradient = -2 * (product + (product if is_symmetric else dense(C1.T @ T @ C2)))
    gradient = _fuse(gradient, None if M is None else dense(M), alpha)
    gradient -= gradient.min()
    # The network simplex has absolute tolerances.
    scale = gradient.max() or 1.0
    vertex = emd(p, q, np.ascontiguousarray(gradient / scale), numItermax=2**31 - 1)
    return max(_inner(T, gradient) - _inner(vertex, gradient), 0.0)


def dense(A: Any) -> np.ndarray:
    """A as a float64 NumPy array, copied only if need be."""
    return _float64(A.toarray() if sparse.issparse(A) else A)


def _float64(A: Any) -> Any:
    convert = sparse.csr_array if sparse.issparse(A) else np.asarray
    return convert(A, dtype=np.float64)


def _entries(A: Any) -> np.ndarray:
    return A.tocsr().data if sparse.issparse(A) else A


def _cheapest(T: Any) -> Any:
    T = _float64(T)
    return sparse.csr_array(T) if 1 - sparsity(T) <= _SPARSE else dense(T)


def _expanded(C1: Any, C2: Any, S: Any, T: Any) -> tuple[float, float]:
    """`sum (C1[i,k] - C2[j,l])^2 S[i,j] T[k,l]`, after the sum of its two squared terms."""
    squares = _squared_form(C1, S.sum(axis=1), T.sum(axis=1))
    squares += _squared_form(C2, S.sum(axis=0), T.sum(axis=0))
    return squares, squares - 2 * _inner(C1 @ T, S @ C2)


def _sum_of_squares(C1: Any, C2: Any, T: sparse.csr_array) -> float:
    """The GW loss of a nonnegative T, from nonnegative terms alone.

    Given i and l, the indices k and j are independent under T. So the mean of
    `(C1[i,k] - C2[j,l])^2` is the squared difference of two means, plus two variances.
    """
    p, q = T.sum(axis=1), T.sum(axis=0)
    means, total = [], 0.0
    for C, plan, w, sums in (C1.T, T.T.tocoo(), p, q), (C2, T.tocoo(), q, p):
        shares = plan.data / sums[plan.row]
        means.append(sparse.csr_array((shares, plan.coords), plan.shape) @ C)
        split = np.flatnonzero(shares < 1)
        for block in np.array_split(split, 1 + len(split) * len(w) // _BLOCK):
            deviations = C[plan.col[block]] - means[-1][plan.row[block]]
            total += _squared_form(deviations, plan.data[block], w)
    return total + _squared_form(means[0].T - means[1], p, q)


def _squared_form(C: Any, a: np.ndarray, b: np.ndarray) -> float:
    if sparse.issparse(C):
        return a @ (C.multiply(C) @ b)
    return a @ np.einsum("ik,ik,k->i", C, C, b)


def _cost(M: Any, T: Any) -> float:
    """`<M, T>`, where an infinite cost counts only if it is used."""
    M = _float64(M)
    if sparse.issparse(M) or M.max() < np.inf:
        return _inner(T, M)
    T = sparse.coo_array(T)
    return float(M[T.coords][T.data != 0] @ T.data[T.data != 0])


def _inner(A: Any, B: Any) -> float:
    if sparse.issparse(A):
        return float(A.multiply(B).sum())
    return _inner(B, A) if sparse.issparse(B) else float(np.einsum("ij,ij->", A, B))


def _fuse(quadratic: Any, linear: Any, alpha: float) -> Any:
    return quadratic if linear is None else alpha * quadratic + (1 - alpha) * linear

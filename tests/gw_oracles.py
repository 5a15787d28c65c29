"""Small GW inputs, and the loss and its gap from the definitions."""

import clarabel
import numpy as np
import ot
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist


def cloud(n, seed=0, dimension=2):
    points = np.random.default_rng(seed).standard_normal((n, dimension))
    return cdist(points, points)


def shuffled(C, seed=0):
    order = np.random.default_rng(seed).permutation(len(C))
    return C[np.ix_(order, order)]


def loss_and_gradient(C1, C2, T, M=None, alpha=1.0):
    """From the four-index tensor."""
    tensor = (C1[:, None, :, None] - C2[None, :, None, :]) ** 2
    forward, backward = np.einsum("ijkl,kl", tensor, T), np.einsum("klij,kl", tensor, T)
    M, alpha = (0 * T, 1.0) if M is None else (M, alpha)
    loss = ((alpha * forward + (1 - alpha) * M) * T).sum()
    return loss, alpha * (forward + backward) + (1 - alpha) * M


def assert_feasible(result, p, q):
    T = result.plan.toarray()
    error = abs(T.sum(axis=1) - p).sum() + abs(T.sum(axis=0) - q).sum()
    assert T.min() >= 0 and error <= 1e-9
    assert result.marginal_error == pytest.approx(error, abs=1e-13)


def exact_loss(C1, C2, T):
    """Term by term, over the support."""
    i, j = T.nonzero()
    return T[i, j] @ (C1[np.ix_(i, i)] - C2[np.ix_(j, j)]) ** 2 @ T[i, j]


def frank_wolfe_gap(gradient, T):
    cost = gradient - gradient.min()
    vertex = ot.emd(T.sum(axis=1), T.sum(axis=0), cost / (cost.max() or 1), 10**7)
    return np.vdot(cost, T - vertex)


def qp_projection(Z, p, q):
    n, m = Z.shape
    sums = sparse.vstack(
        [
            sparse.kron(sparse.eye(n), np.ones((1, m))),
            sparse.kron(np.ones((1, n)), sparse.eye(m)),
        ]
    )
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-13
    solution = clarabel.DefaultSolver(
        sparse.eye(n * m, format="csc"),
        -Z.ravel(),
        sparse.vstack([sums, -sparse.eye(n * m)], format="csc"),
        np.concatenate([p, q, np.zeros(n * m)]),
        [clarabel.ZeroConeT(n + m), clarabel.NonnegativeConeT(n * m)],
        settings,
    ).solve()
    return np.reshape(solution.x, (n, m))

"""Small problems of each kind, and the real files where they are present."""

import os

import numpy as np
import pytest
from scipy import sparse

from solvers_pkg import vi
from solvers_pkg.data import download
from solvers_pkg.data.operators import huber_constraints, monotone_affine, random_game
from solvers_pkg.data.road_grid import grid_network


def real_file(name):
    """Where $VIGW_FETCH is set it is downloaded, so that its tests cannot be skipped."""
    if os.environ.get("VIGW_FETCH"):
        return download.fetch(name)
    return download.find(name) or pytest.skip(f"$VIGW_DATA has no {name}")


def reflected(F, prox, u):
    """A user's method: Malitsky's reflected gradient, with a fixed step."""
    old = u
    while True:
        u, old = prox(u - 0.3 * F(2 * u - old), 0.3), u
        yield u


def samples(n=61, d=9, seed=0):
    """With one empty row and one empty column."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d)) * (rng.random((n, d)) < 0.6)
    X[3] = X[:, 2] = 0
    return X, np.where(X.sum(axis=1) + rng.standard_normal(n) > 0, 1, -1)


def _svm(convert):
    X, y = samples()
    return vi.ElasticNetSVM(convert(X), y, 1e-2, 1e-1)


def _cubic(u):
    return u**3 + u + np.roll(u, 1) - np.roll(u, -1) - np.arange(6)


PROBLEMS = {
    "svm": lambda: _svm(np.asarray),
    "sparse svm": lambda: _svm(sparse.csr_array),
    "game": lambda: vi.MatrixGame(random_game(5, 7)),
    "huber": lambda: vi.ConstrainedHuber(*huber_constraints(5, 12)),
    "saddle": lambda: vi.SaddleProblem(
        random_game(6, 5),
        [(2, vi.Ball(0.5)), (3, vi.Simplex())],
        vi.ElasticNet(0.1, 1.0),
        b=np.arange(6.0),
    ),
    "affine": lambda: vi.AffineBox(*monotone_affine(14), block_size=3),
    "sparse affine": lambda: vi.AffineBox(*monotone_affine(30, density=0.2)),
    "function": lambda: vi.OperatorVI(_cubic, np.zeros(6), vi.Simplex(2.0), 3),
    "traffic": lambda: vi.TrafficEquilibrium(**grid_network(4).arguments()),
}

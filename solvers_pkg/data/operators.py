"""Random matrices for games, constrained problems and monotone affine operators."""

import numpy as np
from scipy import sparse

from solvers_pkg import arguments
from solvers_pkg.data.instance import Matrix
from solvers_pkg.memory import require_memory


def _gaussian(m: int, n: int, rng: np.random.Generator) -> np.ndarray:
    arguments.count(m, "m")
    arguments.count(n, "n")
    require_memory(8 * m * n, f"a {m:,} x {n:,} matrix")
    return rng.standard_normal((m, n))


def random_game(m: int, n: int, seed: int = 0) -> np.ndarray:
    """An m x n matrix of standard normal payoffs."""
    return _gaussian(m, n, np.random.default_rng(seed))


def huber_constraints(m: int, n: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A and b of m Gaussian equations, which a vector with a tenth nonzero solves."""
    rng = np.random.default_rng(seed)
    A = _gaussian(m, n, rng)
    A /= np.sqrt(n)
    support = rng.choice(n, size=n // 10 + 1, replace=False)
    return A, A[:, support] @ rng.standard_normal(len(support))


def monotone_affine(
    n: int, seed: int = 0, density: float = 1.0, skew: float = 3.0
) -> tuple[Matrix, np.ndarray]:
    """A and b of F(u) = A u + b, with A = BᵀB + skew (G - Gᵀ) for Gaussian B and G.

    BᵀB has rank n / 2, so F is monotone but not strongly, and the skew part couples
    every block to the others. Under `density` 1, A is CSR with about that share of
    entries. The zero of F lies partly outside [-1, 1], so that some bounds are active.
    """
    arguments.count(n, "n", 2)
    density = arguments.written_number(density, "density", 1)
    skew = arguments.written_number(skew, "skew")
    require_memory(40 * (density * n * n + 4 * n), f"a {n:,} x {n:,} operator")
    rng = np.random.default_rng(seed)
    if density == 1:
        B = rng.standard_normal((n // 2, n)) / np.sqrt(n)
        G = rng.standard_normal((n, n)) / np.sqrt(2 * n)
    else:
        # Each of the two terms gets half of a row's entries.
        per_row = max(density * n, 2.0)
        B = _sparse_gaussian(n // 2, n, np.sqrt(per_row), rng)
        G = _sparse_gaussian(n, n, per_row / 4, rng) / np.sqrt(2)
    A = B.T @ B + skew * (G - G.T)
    if density < 1:
        A = sparse.csr_array(A).sorted_indices()
    return A, -(A @ rng.standard_normal(n))


def _sparse_gaussian(
    m: int, n: int, per_row: float, rng: np.random.Generator
) -> sparse.csr_array:
    """Rows of about unit length."""
    count = round(m * per_row)
    places = (
        rng.integers(m, size=count, dtype=np.int32),
        rng.integers(n, size=count, dtype=np.int32),
    )
    return sparse.csr_array(
        (rng.standard_normal(count) / np.sqrt(per_row), places), shape=(m, n)
    )

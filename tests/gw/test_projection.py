"""The projections against a QP solver, and the compiled kernels against the plain ones."""

import numpy as np
import pytest
from gw_oracles import qp_projection
from scipy import sparse

from solvers_pkg.gw.kernels import Kernels
from solvers_pkg.gw.kernels.numba_backend import NumbaKernels
from solvers_pkg.gw.options import DEFAULTS
from solvers_pkg.gw.plan import Plan
from solvers_pkg.gw.projection.rounding import round_to_polytope, rounded

PLAIN = Kernels()
all_kernels = pytest.mark.parametrize(
    "kernels", [PLAIN, NumbaKernels()], ids=["numpy", "numba"]
)


def instance(seed, n=37, m=45):
    rng = np.random.default_rng(seed)
    p, q = rng.dirichlet(np.full(n, 5.0)), rng.dirichlet(np.full(m, 5.0))
    T = rounded(PLAIN, PLAIN.sparsify(Plan(np.eye(n, m) / n)), p, q)
    return rng.standard_normal((n, m)), T, p, q


def dense(plan, m):
    return PLAIN.to_csr(plan, m).toarray()


@all_kernels
@pytest.mark.parametrize("step", [1e-3, 3e-2, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_sparse_projection_solves_the_qp(kernels, step, seed):
    G, T, p, q = instance(seed)
    state = G, step, T, np.zeros(len(p) + len(q)), np.concatenate([p, q]), 1e-3
    move = kernels.project_sparse(*state, 1e-12, DEFAULTS)
    before, after = dense(T, len(q)), dense(move.plan, len(q))
    np.testing.assert_allclose(after, qp_projection(before + step * G, p, q), atol=1e-7)
    np.testing.assert_allclose(
        dense(move.plan.with_data(move.delta), len(q)), after - before, atol=1e-15
    )
    assert move.along == pytest.approx(np.vdot(G, after - before))
    assert move.slope == pytest.approx(step * move.along, rel=1e-5)
    assert move.squared_change == pytest.approx(((after - before) ** 2).sum())


@all_kernels
def test_dense_sweeps_approach_the_qp_despite_hubs(kernels):
    G, _, p, q = instance(0)
    G[:3] *= 30
    y, r = np.zeros(len(p) + len(q)), np.concatenate([p, q])
    for _ in range(200):
        move = kernels.project_dense(G, 1e-3, Plan(np.outer(p, q)), y, r, 0.0, DEFAULTS)
    exact = qp_projection(np.outer(p, q) + 1e-3 * G, p, q)
    np.testing.assert_allclose(move.plan.data, exact, atol=1e-6)


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(np.float64, 1e-12), (np.float32, 1e-4)]
)
def test_compiled_kernels_match_the_plain_ones(dtype, tolerance):
    G, T, p, q = instance(1, 70, 90)
    rng, r = np.random.default_rng(2), np.concatenate([p, q])
    G, y, C = G.astype(dtype), 1e-3 * rng.standard_normal(160), rng.random((90, 90))
    S = sparse.random_array((90, 90), density=0.1, format="csr", dtype=dtype, rng=rng)

    def outputs(kernels):
        duals = y.copy()
        Z = kernels.stepped(np.outer(p, q).astype(dtype), 1e-3, G)
        yield from (Z.copy(), kernels.sweep(Z, duals, r, 4.0), duals)
        yield from kernels.clip(Z, duals, np.outer(p, q).astype(dtype), G)
        for X, Y in (T, C.astype(dtype)), (T, S), (G, S), (S, G.T.copy()):
            yield kernels.matmul(X, Y)
        yield from (kernels.inner(G, T, T.data), kernels.row_max(G, y[70:]))
        yield from (kernels.marginals(T, 90), kernels.asymmetry(C))
        yield kernels.centred(C, C[0], 2.0, dtype)

    for plain, compiled in zip(outputs(PLAIN), outputs(NumbaKernels()), strict=True):
        np.testing.assert_allclose(
            compiled, plain, atol=tolerance * np.abs(plain).max()
        )


@pytest.mark.parametrize("seed", range(10))
def test_rounding_is_feasible_and_moves_at_most_twice_the_error(seed):
    G, _, p, q = instance(seed, 6, 9)
    T = np.maximum(G - 0.5, 0) / 20
    error = abs(T.sum(axis=1) - p).sum() + abs(T.sum(axis=0) - q).sum()
    for plan in (
        round_to_polytope(T, p, q),
        dense(rounded(PLAIN, PLAIN.sparsify(Plan(T)), p, q), 9),
    ):
        assert plan.min() >= 0 and abs(plan - T).sum() <= 2 * error
        np.testing.assert_allclose(plan.sum(axis=1), p, atol=1e-15)
        np.testing.assert_allclose(plan.sum(axis=0), q, atol=1e-15)

"""Right answers beside huge entries, forbidden pairs, and a convex loss."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from gw_oracles import assert_feasible, cloud, exact_loss, frank_wolfe_gap, shuffled
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linear_sum_assignment, linprog

from solvers_pkg.data.random_graphs import paper_graphs
from solvers_pkg.gw import Points, footprint, ipg, scoring
from solvers_pkg.pot import ipg_fused_gromov_wasserstein2

pytestmark = pytest.mark.filterwarnings("error")
backends = pytest.mark.parametrize("backend", ["numpy", "numba"])


def assert_identity(result):
    n = result.plan.shape[0]
    assert result.converged and abs(result.loss) < 1e-9
    np.testing.assert_allclose(result.plan.toarray(), np.eye(n) / n, atol=1e-12)


def masked_cost(C, huge, share=0.3):
    M = np.where(np.random.default_rng(1).random(C.shape) < share, huge, C)
    np.fill_diagonal(M, 0)
    return M


@backends
@pytest.mark.parametrize("n", [60, 200])
@pytest.mark.parametrize("share", [0.3, 0.95])
@pytest.mark.parametrize("huge", [1e4, 1e12, 1e100, 1e300, np.inf])
def test_huge_costs_are_avoided(huge, share, n, backend):
    C = cloud(n, dimension=3)
    assert_identity(ipg(C, C, M=masked_cost(C, huge, share), backend=backend))


@pytest.mark.parametrize("huge", [1e10, 1e12, np.inf])
def test_huge_costs_through_pots_signature(huge):
    C = cloud(60, dimension=3)
    loss, log = ipg_fused_gromov_wasserstein2(masked_cost(C, huge), C, C, log=True)
    assert loss < 1e-9 and abs(log["cost"]) < 1e-9
    assert np.isfinite([log["u"], log["v"]]).all()


@backends
@pytest.mark.parametrize("kind", ["one", "a row", "heavy tail", "offset", "tiny"])
@pytest.mark.parametrize("n", [30, 100])
def test_a_linear_loss_reaches_the_best_assignment(kind, n, backend):
    M = np.random.default_rng(0).random((n, n))
    if kind == "one":
        M[0, 1] = 1e12
    elif kind == "a row":
        M[0, 1:] = 1e12
    else:
        M = {"heavy tail": np.exp(40 * M), "offset": M + 1e6, "tiny": M * 1e-30}[kind]
    result = ipg(cloud(n), cloud(n, 1), M=M, alpha=0, backend=backend)
    assert result.converged
    assert result.loss == pytest.approx(M[linear_sum_assignment(M)].mean(), 1e-9, 0)


@backends
@pytest.mark.parametrize("n", [60, 250])
@pytest.mark.parametrize("huge", [1e2, 1e4, 1e6, 1e9, 1e12])
def test_a_far_point_does_not_hide_the_others(huge, n, backend):
    C = cloud(n, dimension=3)
    C[0, 1:] = C[1:, 0] = huge
    assert_identity(ipg(C, C, backend=backend))


@backends
@pytest.mark.parametrize("hub", [False, True])
def test_huge_weights_in_a_sparse_graph(hub, backend):
    rng = np.random.default_rng(0)
    C = np.triu(rng.random((200, 200)) * (rng.random((200, 200)) < 0.04), 1)
    C[0, 1 : 200 if hub else 2] = 1e9
    result = ipg(sparse.csr_array(C + C.T), shuffled(C + C.T), backend=backend)
    assert result.choices.geometry == ("sparse", "sparse") and result.choices.clipped
    assert result.converged and result.loss < 1e-9


@pytest.mark.parametrize("huge", [1e6, 1e9, 1e12])
def test_no_loss_is_lost_to_cancellation(huge):
    C1, C2 = cloud(30, 1), cloud(30, 2)
    for C in C1, C2:
        C[0, 1:] = C[1:, 0] = huge
    for variant in "tuned", "paper":
        result = ipg(C1, C2, variant=variant, max_iter=300)
        T = result.plan.toarray()
        assert result.loss == pytest.approx(exact_loss(C1, C2, T), rel=1e-6)
        # What is called converged must be stationary among the other points.
        if result.converged:
            rest = np.s_[1:, 1:]
            assert frank_wolfe_gap(-C1[rest] @ T[rest] @ C2[rest], T[rest]) < 1e-7
        assert result.converged or variant == "paper"
    blurred = np.pad(np.full((29, 29), 1 / (29 * 30)), (1, 0))
    blurred[0, 0] = 1 / 30
    for T in blurred, np.eye(30) / 30, np.eye(30) / 30 + 1e-25:
        for convert in np.asarray, sparse.csr_array:
            loss = scoring.loss(convert(C1), convert(C2), convert(T))
            assert loss == pytest.approx(exact_loss(C1, C2, T), rel=1e-6)


@backends
@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    n=st.integers(1, 9),
    m=st.integers(1, 9),
    seed=st.integers(0, 10**6),
    share=st.sampled_from([0.1, 0.3, 0.6]),
    uniform=st.booleans(),
    max_iter=st.sampled_from([0, 2, None]),
)
def test_inf_forbids_a_pair_or_is_refused(
    backend, n, m, seed, share, uniform, max_iter
):
    rng = np.random.default_rng(seed)
    p, q = (np.full(k, 1 / k) if uniform else rng.dirichlet([3] * k) for k in (n, m))
    forbidden = rng.random((n, m)) < share
    M = np.where(forbidden, np.inf, rng.random((n, m)))
    sums = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
    bounds = [(0, 0 if banned else None) for banned in forbidden.flat]

    def best_plan(cost):
        return linprog(cost.ravel(), A_eq=sums, b_eq=np.r_[p, q], bounds=bounds)

    C1, C2 = cloud(n, seed), cloud(m, seed + 1)
    if not best_plan(np.zeros((n, m))).success:
        with pytest.raises(ValueError, match="no feasible plan"):
            ipg(C1, C2, p, q, M=M, backend=backend)
        return
    result = ipg(C1, C2, p, q, M=M, max_iter=max_iter, backend=backend)
    T, finite = result.plan.toarray(), np.where(forbidden, 0, M)
    assert_feasible(result, p, q)
    assert not T[forbidden].any()
    assert result.loss == pytest.approx(
        (exact_loss(C1, C2, T) + np.vdot(finite, T)) / 2
    )
    if max_iter is None:
        gradient = finite / 2 - 2 * C1 @ T @ C2
        assert result.converged
        assert np.vdot(gradient, T) - best_plan(gradient).fun < 1e-7


@backends
@pytest.mark.parametrize("max_iter", [2, None])
def test_known_matches_hold_and_guide_the_rest(max_iter, backend):
    graphs = paper_graphs(100, 3, noise=0.2)
    partner, M = graphs.truth["partner"], np.zeros((100, 100))
    M[:25] = np.inf
    M[range(25), partner[:25]] = 0
    result = ipg(graphs.C1, graphs.C2, M=M, max_iter=max_iter, backend=backend)
    assert_feasible(result, 0.01, 0.01)
    assert not result.plan.toarray()[np.isinf(M)].any()
    if max_iter is None:
        assert result.converged and (result.plan.argmax(axis=1) == partner).all()


@pytest.mark.parametrize("shape", [(3, 100), (20, 50), (70, 90)])
@pytest.mark.parametrize("seed", range(2))
def test_distances_against_a_gaussian_kernel_converge(shape, seed):
    C1, C2 = cloud(shape[0], seed), np.exp(-(cloud(shape[1], seed + 9) ** 2) / 2)
    result = ipg(C1, C2)
    T = result.plan.toarray()
    assert result.converged and result.choices.momentum
    assert frank_wolfe_gap(-C1 @ T @ C2, T) < 1e-10


def test_masked_entries_are_refused():
    C = cloud(5)
    for name in "C1", "M":
        with pytest.raises(ValueError, match=f"{name} has masked"):
            ipg(**{"C1": C, "C2": C, name: np.ma.masked_greater(C, 1)})
    assert ipg(np.ma.array(C), C).loss < 1e-12


def test_other_containers_hold_what_they_convert_to():
    graph = cloud(8) < 1.2
    i, j = np.tile(graph.nonzero(), 2)
    repeated = sparse.coo_array((np.ones(len(i), bool), (i, j)))
    frame = pd.DataFrame(graph)
    mixed = frame.astype({0: int, 1: "Float64"})
    for C in repeated, frame.astype("boolean"), frame.astype("Int64"), mixed:
        assert ipg(C, graph).loss < 1e-12
    assert repeated.nnz == len(i)
    with pytest.raises(ValueError, match="C1 contains NaN"):
        ipg(frame.astype("Int64").mask(frame), graph)
    with pytest.raises(TypeError, match="C1 must hold real"):
        ipg(pd.DataFrame([["a"]]), graph)


@backends
@pytest.mark.parametrize("shape", [(100, 3), (3, 100), (100, 100)])
def test_skew_symmetric_matrices_raise_no_warning(shape, backend):
    rng = np.random.default_rng(0)
    C1, C2 = (C - C.T for C in (rng.random((k, k)) for k in shape))
    assert ipg(C1, C2, backend=backend).converged


def test_coordinates_are_refused_as_a_matrix_and_taken_as_points():
    X = np.random.default_rng(0).standard_normal((20_000, 3))
    with pytest.raises(ValueError, match=r"must be square.*Points\(C1\)"):
        ipg(X, X)
    C = cloud(30, dimension=3)
    assert_identity(ipg(Points(X[:30]), C))
    assert_identity(ipg(C**2, Points(X[:30].tolist(), metric="sqeuclidean")))
    with pytest.raises(ValueError, match="metric must"):
        ipg(Points(X[:30], "cosine"), C)


@backends
@pytest.mark.parametrize("max_iter", [0, 3, 50])
@pytest.mark.parametrize("kind", ["graphs", "clouds", "fused", "directed", "paper"])
def test_the_memory_guard_matches_the_peak(kind, max_iter, backend, monkeypatch):
    n, rng, guards = 400, np.random.default_rng(0), []
    monkeypatch.setattr(
        footprint, "require_memory", lambda size, *_: guards.append(size)
    )
    others = {"graphs": paper_graphs(n).C1, "directed": rng.random((n, n))}
    C1 = others.get(kind, cloud(n))
    solve = partial(ipg, C1, shuffled(C1), max_iter=max_iter, backend=backend)
    if kind == "fused":
        solve = partial(solve, M=rng.random((n, n)))
    elif kind == "paper":
        solve = partial(solve, variant="paper", max_iter=min(max_iter + 1, 4))
    solve()  # it compiles
    tracemalloc.start()
    solve()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert max(guards) / 2 < peak <= max(guards)

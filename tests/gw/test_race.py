"""What the race between starts promises, and the simplex method that ends it."""

import numpy as np
import ot
import pytest
from gw_oracles import assert_feasible, cloud, loss_and_gradient, shuffled
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from solvers_pkg.data.clouds import point_clouds
from solvers_pkg.data.download import find
from solvers_pkg.data.instance import reorder
from solvers_pkg.data.structure import shortest_paths
from solvers_pkg.data.tu import read_tu
from solvers_pkg.gw import Options, ipg
from solvers_pkg.gw.kernels import numba_simplex
from solvers_pkg.gw.matching import heaviest_matching
from solvers_pkg.pot import ipg_gromov_wasserstein2

backends = pytest.mark.parametrize("backend", ["numpy", "numba"])


def distances(X):
    return cdist(X, X)


def tree(n, rng):
    """Hop counts in a random tree, which has many symmetric leaves."""
    parents = [rng.integers(max(k - 4, 0), k) for k in range(1, n)]
    graph = sparse.coo_array((np.ones(n - 1), (range(1, n), parents)), (n, n))
    return shortest_path(graph.tocsr(), directed=False)


def shape(kind, n, rng):
    if kind == "tree":
        return tree(n, rng)
    if kind == "square":
        return distances(rng.random((n, 2)))
    X = rng.standard_normal((n, 3 if kind == "sphere" else 2))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    return distances(X if kind == "sphere" else X * np.sqrt(rng.random((n, 1))))


def test_a_uniform_square_is_at_distance_zero_from_itself():
    C = distances(np.random.default_rng(21).random((40, 2)))
    assert ipg_gromov_wasserstein2(C, C) < 1e-15


@pytest.mark.parametrize("kind", ["square", "disc", "sphere", "tree"])
def test_shuffled_copies_have_no_loss(kind):
    rng = np.random.default_rng(0)
    for n in [*rng.integers(5, 70, 20), 150]:
        C = shape(kind, n, rng)
        assert ipg(C, reorder(C, rng.permutation(n))).loss < 1e-15


@pytest.mark.parametrize("pair", [(130, 39), (169, 405)])
def test_hard_molecules_are_no_worse_than_with_cg(pair):
    if not (edges := find("graphs/tu/COX2/COX2_A.txt")):
        pytest.skip("needs COX2 in $VIGW_DATA")
    graphs = read_tu(edges.parent)
    C1, C2 = (
        shortest_paths(reorder(graphs.adjacency, graphs.members[k])) for k in pair
    )
    assert ipg(C1, C2).loss <= ot.gromov.gromov_wasserstein2(C1, C2) + 1e-12


def test_trees_are_rarely_much_worse_than_with_cg_and_better_on_average():
    rng = np.random.default_rng(0)
    pairs = [[tree(n, rng) for n in rng.integers(15, 40, 2)] for _ in range(100)]
    ours = np.array([ipg(*pair).loss for pair in pairs])
    theirs = np.array([ot.gromov.gromov_wasserstein2(*pair) for pair in pairs])
    assert ours.mean() < theirs.mean() and (ours > 1.2 * theirs).sum() <= 2


@backends
@pytest.mark.parametrize("sizes", [(9, 9), (20, 14), (140, 140)])
@pytest.mark.parametrize("kind", ["plain", "directed", "fused", "only M differs"])
def test_swapped_arguments_give_the_transposed_plan(kind, sizes, backend):
    rng, (n, m) = np.random.default_rng(0), sizes
    C1, C2, M = cloud(n, 1), cloud(m, 2), None
    p, q = rng.dirichlet(np.full(n, 9.0)), rng.dirichlet(np.full(m, 9.0))
    if kind == "directed":
        C1, C2 = C1 + rng.random((n, n)), C2 + rng.random((m, m))
    elif kind == "fused":
        p[0], p[1], M = 0, p[0] + p[1], rng.random((n, m))
    elif kind == "only M differs":
        C2, q, M = C1, p, rng.random((n, n))
    one = ipg(C1, C2, p, q, M=M, backend=backend)
    other = ipg(C2, C1, q, p, M=M if M is None else M.T, backend=backend)
    assert one.loss == pytest.approx(other.loss, rel=1e-14)
    assert abs(one.plan - other.plan.T).max() < 1e-15
    # Each order's prices are duals of its own columns.
    for result, arrays in (
        (one, (C1, C2, M)),
        (other, (C2, C1, M if M is None else M.T)),
    ):
        if n > 100:
            break
        T, fused = (
            result.plan.toarray(),
            {} if M is None else {"M": arrays[2], "alpha": 0.5},
        )
        reduced = loss_and_gradient(*arrays[:2], T, **fused)[1] - result.prices
        assert (reduced - reduced.min(axis=1, keepdims=True))[T > 0].max() < 1e-8


@pytest.mark.parametrize("max_iter", [5, 10])
@pytest.mark.parametrize("n", [100, 200])
@pytest.mark.filterwarnings("ignore")
def test_a_short_run_keeps_up_with_cg(n, max_iter):
    for seed in range(3):
        x = point_clouds(n, seed, noise=0.3)
        ours = ipg_gromov_wasserstein2(x.C1, x.C2, max_iter=max_iter)
        assert ours <= 1.03 * ot.gromov.gromov_wasserstein2(
            x.C1, x.C2, max_iter=max_iter
        )
        history = ipg(x.C1, x.C2, max_iter=max_iter).history
        assert sum(r.search and r.step < np.inf for r in history) <= (max_iter + 1) // 3


def test_a_short_run_from_a_given_plan_keeps_up_with_cg():
    x = point_clouds(100, noise=0.3)
    G0 = 0.8e-4 + 0.002 * np.eye(100)[x.truth["partner"]]
    theirs = ot.gromov.gromov_wasserstein2(x.C1, x.C2, G0=G0, max_iter=3)
    assert ipg(x.C1, x.C2, init=G0, max_iter=3).loss <= 1.03 * theirs


@pytest.mark.parametrize("n", [30, 140])
def test_seeds_vary_the_starts(n):
    rng = np.random.default_rng(0)
    C1, C2 = (distances(rng.standard_normal((n, 12))) for _ in range(2))
    first = [ipg(C1, C2, seed=seed).loss for seed in range(4)]
    more = [ipg(C1, C2, seed=seed, n_starts=3).loss for seed in range(4)]
    assert len(set(np.round(more, 9))) > 1
    assert all(np.less_equal(more, np.add(first, 1e-9))) and sum(more) < sum(first)


@pytest.mark.parametrize("start", ["greedy", "oriented", "turned", "guided", "convex"])
@pytest.mark.parametrize("fused", [False, True])
def test_the_compiled_run_takes_the_plain_ones_steps(start, fused):
    rng = np.random.default_rng(0)
    C1, C2 = cloud(23, 1) + 0.2 * fused * rng.random((23, 23)), cloud(19, 2)
    C2 += 0.2 * fused * rng.random((19, 19))
    arguments = {
        "p": rng.dirichlet(np.full(23, 9.0)),
        "M": rng.random((23, 19)) if fused else None,
        "options": Options(small_roster=(start,), flat_spectrum=0.0),
    }
    plain, compiled = (ipg(C1, C2, **arguments, backend=b) for b in ("numpy", "numba"))
    searches = [[r.change for r in x.history if r.search] for x in (plain, compiled)]
    np.testing.assert_allclose(*searches, rtol=1e-6)
    assert abs(plain.plan - compiled.plan).max() < 1e-7


def test_a_callback_changes_no_answer_and_can_stop_a_compiled_run():
    C1, C2, seen = cloud(20, 1), cloud(17, 2), []
    watched = ipg(C1, C2, callback=lambda at: seen.append(at.plan()))
    assert watched.history == ipg(C1, C2).history and len(seen) == watched.n_iter
    for stop in 1, 3, 7:
        result = ipg(C1, C2, callback=lambda at, stop=stop: at.n_iter == stop)
        assert (result.stop_reason, result.n_iter) == ("callback", stop)
        assert_feasible(result, 1 / 20, 1 / 17)
        assert abs(result.plan - seen[stop - 1]).max() < 1e-12


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    n=st.integers(1, 25),
    m=st.integers(1, 25),
    seed=st.integers(0, 10**6),
    uniform=st.booleans(),
    ties=st.booleans(),
)
def test_the_simplex_method_agrees_with_pots(n, m, seed, uniform, ties):
    rng = np.random.default_rng(seed)
    p, q = (np.full(k, 1 / k) if uniform else rng.dirichlet([0.5] * k) for k in (n, m))
    r, duals, first = np.r_[p, q], np.empty(n + m), rng.random((n, m))
    basis = numba_simplex.fill_rows(first, rng.permutation(n), r, first, first, 0.0)
    # The second solve starts from the first one's basis.
    for G in rng.integers(3, size=(2, n, m)) * 1.0 if ties else rng.random((2, n, m)):
        numba_simplex.maximise(G, *basis, r, duals)
        S = sparse.coo_array((basis[2], basis[:2]), (n, m)).toarray()
        np.testing.assert_allclose(np.r_[S.sum(axis=1), S.sum(axis=0)], r, atol=1e-14)
        assert S.min() >= 0 and (G + duals[:n, None] + duals[n:]).max() < 1e-13
        assert np.vdot(G, S) == pytest.approx(
            np.vdot(G, ot.emd(p, q, 3 - G)), abs=1e-12
        )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(n=st.integers(1, 9), m=st.integers(1, 9), seed=st.integers(0, 10**6))
def test_the_matching_is_the_heaviest_and_uses_only_the_plans_pairs(n, m, seed):
    rng = np.random.default_rng(seed)
    T = rng.random((n, m)) * (rng.random((n, m)) < 0.4)
    T[0, 0] = 0.5
    matching = heaviest_matching(sparse.csr_array(T))
    (rows,) = np.nonzero(matching >= 0)
    masses = T[rows, matching[rows]]
    assert len(set(matching[rows])) == len(rows) and masses.min() > 0
    assert masses.sum() == pytest.approx(T[linear_sum_assignment(T, True)].sum())


def test_the_result_gives_its_matching():
    C, p = cloud(12), np.r_[0, np.full(11, 1 / 11)]
    assert ipg(C, C[::-1, ::-1]).matching().tolist() == list(range(11, -1, -1))
    assert ipg(C, C[1:, 1:], p).matching().tolist() == list(range(-1, 11))
    assert sorted(ipg(C, shuffled(cloud(7, 1))).matching()) == [-1] * 5 + list(range(7))

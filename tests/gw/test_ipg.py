"""The public call, on the inputs that trip GW solvers and on random ones."""

from functools import partial

import numpy as np
import ot
import pytest
from gw_oracles import assert_feasible, cloud, loss_and_gradient, shuffled
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from solvers_pkg.data.clouds import point_clouds
from solvers_pkg.data.partition import partition
from solvers_pkg.data.random_graphs import paper_graphs, power_law_graphs
from solvers_pkg.gw import Options, ipg
from solvers_pkg.gw.quality import task_scores
from solvers_pkg.memory import TooLargeError

backends = pytest.mark.parametrize("backend", ["numpy", "numba"])
PATH = abs(np.arange(4)[:, None] - np.arange(4))


def accuracy(instance, **options):
    result = ipg(instance.C1, instance.C2, **options)
    assert result.converged
    return task_scores(instance.truth, result.plan.toarray())["accuracy"]


@backends
@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    n=st.integers(1, 12),
    m=st.integers(1, 12),
    seed=st.integers(0, 10**6),
    symmetric=st.booleans(),
    alpha=st.sampled_from([None, 0.0, 0.3, 1.0]),
    mass=st.sampled_from([1.0, 7.0]),
)
def test_result_is_feasible_stationary_and_truly_scored(
    backend, n, m, seed, symmetric, alpha, mass
):
    rng = np.random.default_rng(seed)
    C1, C2 = rng.random((n, n)), rng.random((m, m))
    if symmetric:
        C1, C2 = C1 + C1.T, C2 + C2.T
    p, q = (mass * rng.dirichlet(np.full(size, 3.0)) for size in (n, m))
    fused = {} if alpha is None else {"M": rng.random((n, m)), "alpha": alpha}
    given_arrays = [x.copy() for x in (C1, C2, p, q)]
    result = ipg(C1, C2, p, q, **fused, backend=backend)
    T = result.plan.toarray()
    loss, gradient = loss_and_gradient(C1, C2, T, **fused)
    assert_feasible(result, p, q)
    assert result.loss == pytest.approx(loss, abs=1e-10 * mass**2)
    assert result.converged
    assert np.vdot(gradient, T - ot.emd(p, q, gradient)) <= 1e-8 * mass**2
    assert all(map(np.array_equal, given_arrays, (C1, C2, p, q)))


@backends
class TestSmallTraps:
    @pytest.mark.parametrize(
        "C", [PATH, PATH == 1, PATH.astype(np.float32), PATH.tolist()]
    )
    def test_any_real_dtype(self, C, backend):
        assert ipg(C, np.array(C)[::-1, ::-1], backend=backend).loss < 1e-12

    @pytest.mark.parametrize("seed", range(5))
    def test_leaves_the_stationary_start_of_two_cycles(self, seed, backend):
        steps = abs(np.arange(6)[:, None] - np.arange(6))
        cycle = np.minimum(steps, 6 - steps)
        assert ipg(cycle, cycle, seed=seed, backend=backend).loss < 1e-12

    def test_nearly_equal_matrices(self, backend):
        C = cloud(15)
        noise = 1e-12 * np.random.default_rng(1).standard_normal(C.shape)
        result = ipg(C, C + noise, backend=backend)
        assert result.converged and 0 <= result.loss < 1e-12

    @pytest.mark.parametrize("n", [20, 150])
    def test_directed_graph(self, n, backend):
        graph = np.random.default_rng(0).random((n, n)) < 6 / n
        assert ipg(graph, shuffled(graph), backend=backend).loss < 1e-12

    @pytest.mark.parametrize("scale", [1e-4, 1e6, 1e120])
    @pytest.mark.parametrize("n", [15, 90])
    def test_scale_does_not_matter(self, scale, n, backend):
        C1, C2 = cloud(n, 1), cloud(n - 3, 2)
        plain, scaled = (ipg(s * C1, s * C2, backend=backend) for s in (1, scale))
        assert abs(plain.plan - scaled.plan).max() < 1e-9
        assert scaled.loss == pytest.approx(scale**2 * plain.loss)

    def test_zero_weights_give_empty_rows(self, backend):
        p, q = np.array([0.5, 0, 0.5, 0]), np.array([0, 0.5, 0, 0.5])
        result = ipg(PATH, PATH, p, q, backend=backend)
        assert_feasible(result, p, q)
        assert np.diff(result.plan.indptr).tolist() == [1, 0, 1, 0]
        assert result.loss < 1e-12

    def test_float32_weights_that_miss_their_sum(self, backend):
        p, q = np.full(7, 1 / 7, np.float32), np.full(3, 1 / 3, np.float32)
        assert p.sum(dtype=float) != q.sum(dtype=float)
        assert ipg(cloud(7), cloud(3), p, q, backend=backend).converged

    @pytest.mark.parametrize("variant", ["tuned", "paper"])
    @pytest.mark.parametrize(("n", "max_iter"), [(20, 0), (20, 1), (100, 2), (140, 3)])
    def test_stopped_early(self, n, max_iter, variant, backend):
        result = ipg(
            cloud(n, 1),
            cloud(n + 1, 2),
            max_iter=max_iter,
            variant=variant,
            backend=backend,
        )
        assert_feasible(result, 1 / n, 1 / (n + 1))
        assert (result.converged, result.stop_reason) == (False, "max_iter")
        assert result.n_iter == len(result.history) == max_iter

    def test_constant_matrices(self, backend):
        result = ipg(np.ones((5, 5)), np.zeros((4, 4)), backend=backend)
        assert result.converged and result.loss == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"C1": np.where(PATH == 3, np.nan, PATH)}, ValueError, "C1 contains NaN"),
        ({"C2": sparse.eye_array(4) * np.inf}, ValueError, "C2 contains NaN"),
        ({"C1": PATH * 1e200}, ValueError, "C1 is too large"),
        ({"C1": PATH[:3]}, ValueError, "C1 must be square"),
        ({"C1": [[1, 2], [3]]}, ValueError, "C1 has rows of different"),
        ({"C2": PATH * 1j}, TypeError, "C2 must hold real"),
        ({"p": [0.5, 0.5]}, ValueError, "p must have shape"),
        ({"q": [1, 1, -1, 0]}, ValueError, "q has negative"),
        ({"p": [0, 0, 0, 0]}, ValueError, "p is all zeros"),
        ({"p": [1, 1, 1, 1]}, ValueError, "same sum"),
        ({"M": np.ones((4, 3))}, ValueError, "M must have shape"),
        ({"alpha": 1.5}, ValueError, "alpha must lie"),
        ({"init": -np.eye(4)}, ValueError, "init has negative"),
        ({"options": Options(small_roster=())}, ValueError, "names no start"),
        ({"options": Options(small_roster=("best",))}, ValueError, "a start must be"),
        ({"n_starts": 0}, ValueError, "n_starts must be at least"),
        ({"max_iter": 2.5}, TypeError, "max_iter must be an integer"),
        ({"variant": "fast"}, ValueError, "variant must be"),
        (
            {"C1": sparse.coo_array((10**6,) * 2), "variant": "paper"},
            TooLargeError,
            "GiB",
        ),
        ({"backend": "torch"}, ValueError, "backend must be"),
        (
            {
                "C1": sparse.coo_array((10**6,) * 2),
                "C2": sparse.coo_array((10**6,) * 2),
            },
            TooLargeError,
            "GiB",
        ),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        ipg(**{"C1": PATH, "C2": PATH} | arguments)


@backends
class TestRecovery:
    def test_the_papers_graphs(self, backend):
        found = [
            accuracy(paper_graphs(300, seed), backend=backend) for seed in range(5)
        ]
        assert np.median(found) == 1

    def test_heavy_tailed_graphs(self, backend):
        """Their hubs once made the dense sweeps overshoot without end."""
        graphs = [power_law_graphs(200, seed, noise=0.15) for seed in range(100, 112)]
        assert min(accuracy(graph, backend=backend) for graph in graphs) > 0.98

    def test_low_rank_search_ends_on_the_true_objective(self, backend):
        instance = point_clouds(250, seed=1)
        result = ipg(instance.C1, instance.C2, backend=backend)
        T = result.plan.toarray()
        gradient = -instance.C1 @ T @ instance.C2
        assert np.vdot(gradient, T - ot.emd(instance.p, instance.q, gradient)) < 1e-11
        assert result.history[0].search and not result.history[-1].search

    def test_few_columns_converge(self, backend):
        """Errors measured against the heavy columns once let these cycle."""
        for seed in range(5):
            groups = partition("planted", seed)
            assert ipg(
                groups.C1, groups.C2, groups.p, groups.q, backend=backend
            ).converged

    def test_sparse_and_dense_input_agree(self, backend):
        graphs = power_law_graphs(200, 0)
        one = ipg(graphs.C1, graphs.C2.tocoo(), backend=backend)
        other = ipg(graphs.C1.toarray(), graphs.C2.toarray(), backend=backend)
        assert abs(one.plan - other.plan).max() < 1e-12


@pytest.mark.parametrize(
    ("instance", "expected"),
    [
        (paper_graphs(100), {"flat_spectrum": True, "search_rank": (None, None)}),
        (point_clouds(250), {"search_rank": (32, 32), "search_dtype": "float32"}),
        (point_clouds(20), {"search_dtype": "float64", "clipped": False}),
        (power_law_graphs(200), {"geometry": ("sparse", "sparse"), "momentum": False}),
        (partition("planted"), {"diagonal_shift": (True, False)}),
    ],
)
def test_the_result_names_its_choices(instance, expected):
    choices = ipg(instance.C1, instance.C2, instance.p, instance.q).choices
    assert {name: getattr(choices, name) for name in expected} == expected


@backends
def test_options_reach_the_search_and_the_projection(backend):
    C1, C2 = cloud(200, 1), cloud(200, 2)
    solve = partial(ipg, C1, C2, backend=backend)
    assert solve(options=Options(rank=16)).choices.search_rank == (16, 16)
    assert solve(options=Options(cg_steps=3)).history != solve().history


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("instance", [point_clouds(200), power_law_graphs(200)])
def test_signatures_do_not_overflow(instance):
    plain, huge = (ipg(s * instance.C1, s * instance.C2) for s in (1, 1e120))
    assert huge.loss == pytest.approx(1e240 * plain.loss, rel=0.01)


def test_a_given_start_is_descended_from():
    C1, C2 = cloud(30, 1), cloud(30, 2)
    best = ipg(C1, C2, n_starts=8)
    assert ipg(C1, C2, init=best.plan).loss == pytest.approx(best.loss)
    product = ipg(C1, C2, init=np.full((30, 30), 1 / 900))
    assert abs(product.plan - ipg(C1, C2).plan).max() == 0


def test_more_starts_lower_the_loss_reproducibly():
    pairs = [(cloud(20, seed), cloud(20, seed + 50)) for seed in range(10)]
    one, many, again = (
        np.array([ipg(*pair, n_starts=k, seed=3).loss for pair in pairs])
        for k in (1, 6, 6)
    )
    assert (many <= one + 1e-9).all() and many.sum() < one.sum()
    assert (many == again).all()


def test_callback_sees_feasible_plans_and_stops_the_run():
    sums = []

    def callback(progress):
        sums.append(progress.plan().sum(axis=0))
        return progress.n_iter == 4

    result = ipg(cloud(80, 1), cloud(70, 2), callback=callback)
    assert (result.stop_reason, result.converged, result.n_iter) == (
        "callback",
        False,
        4,
    )
    np.testing.assert_allclose(sums, 1 / 70, atol=1e-12)

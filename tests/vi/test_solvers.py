"""Every solver on every problem, the answers against other solvers, and bad input."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, sparse
from threadpoolctl import threadpool_info
from vi_problems import PROBLEMS, real_file, samples

from solvers_pkg import vi
from solvers_pkg.bench.peers.svm import clarabel_svm
from solvers_pkg.data.classification import breast_cancer, simulated_svm
from solvers_pkg.data.libsvm import read_libsvm
from solvers_pkg.data.operators import huber_constraints, monotone_affine, random_game
from solvers_pkg.memory import TooLargeError

SVMS = {"svm", "sparse svm"}
EVERYWHERE = set(PROBLEMS)
SOLVERS = {
    "solve": (vi.solve, EVERYWHERE),
    "aduca": (vi.aduca, EVERYWHERE),
    "bare aduca": (partial(vi.aduca, warm_start=False, finish=False), EVERYWHERE),
    "cold aduca": (partial(vi.aduca, warm_start=False), EVERYWHERE),
    "unscaled aduca": (partial(vi.aduca, scale=False), EVERYWHERE),
    "paper aduca": (partial(vi.aduca, variant="paper"), EVERYWHERE),
    "graal": (vi.graal, EVERYWHERE),
    "tuned graal": (partial(vi.graal, variant="tuned"), EVERYWHERE),
    "extragradient": (vi.extragradient, EVERYWHERE),
    "tuned extragradient": (partial(vi.extragradient, variant="tuned"), EVERYWHERE),
    "coder": (vi.coder, EVERYWHERE - {"function", "traffic"}),
    "pdhg": (vi.pdhg, SVMS | {"game", "saddle"}),
    "sdca": (vi.prox_sdca, SVMS),
    "gradient projection": (vi.gradient_projection, {"traffic"}),
}
backends = pytest.mark.parametrize("backend", ["numpy", "numba"])


def svm_value(X, y, x, l1, l2):
    return np.maximum(1 - y * (X @ x), 0).mean() + l1 * abs(x).sum() + l2 / 2 * x @ x


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("solver", SOLVERS)
def test_converges_where_it_applies_and_refuses_elsewhere(name, solver):
    problem, (solve, applies) = PROBLEMS[name](), SOLVERS[solver]
    if name not in applies:
        with pytest.raises(vi.NotApplicableError):
            solve(problem)
        return
    result = solve(problem, tol=1e-4)
    assert result.converged and result.stop_reason == "converged"
    assert problem.scores(result.point)["gap"] == pytest.approx(result.gap, abs=1e-12)
    assert result.gap <= 1e-4 < problem.scores(problem.initial_point())["gap"]


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("variant", ["tuned", "paper"])
def test_a_run_that_stops_short_says_so(name, variant):
    problem, seen = PROBLEMS[name](), []
    short = vi.aduca(problem, variant=variant, tol=1e-14, max_cycles=3)
    assert (short.converged, short.stop_reason, short.n_cycles) == (
        False,
        "max_cycles",
        3,
    )
    assert problem.scores(short.point)["gap"] == pytest.approx(short.gap, abs=1e-12)

    def callback(progress):
        seen.append(problem.scores(progress.point())["gap"])
        return progress.n_cycles >= 2

    stopped = vi.aduca(problem, variant=variant, tol=1e-14, callback=callback)
    assert (stopped.converged, stopped.stop_reason) == (False, "callback")
    assert np.isfinite(seen).all() and stopped.n_cycles <= 3


@backends
@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    shape=st.sampled_from([(6, 3), (40, 8), (25, 60), (900, 12), (120, 450)]),
    seed=st.integers(0, 1000),
    penalty=st.sampled_from(
        [(1e-4, 1e-4), (0, 1e-3), (1e-2, 0), (1e-2, 1.0), (10.0, 1e-3)]
    ),
    convert=st.sampled_from([np.asarray, sparse.csr_array]),
    spread=st.sampled_from([0, 2]),
)
def test_svm_optimum_matches_an_interior_point_solver(
    backend, shape, seed, penalty, convert, spread
):
    X, y = samples(*shape, seed)
    X, y[:2] = X * np.logspace(-spread, spread, shape[1]), (1, -1)
    result = vi.aduca(vi.ElasticNetSVM(convert(X), y, *penalty), backend=backend)
    optimum = svm_value(
        X, y, clarabel_svm(X, y, *penalty, tol=1e-10).point[: shape[1]], *penalty
    )
    assert result.converged
    assert (
        -1e-5
        <= 1 - optimum / svm_value(X, y, result.solution, *penalty)
        <= result.gap + 1e-12
    )


@pytest.mark.parametrize("seed", range(4))
def test_features_in_the_hundred_thousands(seed):
    X, y = samples(343, 19, seed)
    X *= np.logspace(1, 5, 19)
    result = vi.aduca(vi.ElasticNetSVM(X, y), max_cycles=2000)
    expected = clarabel_svm(X, y, 1e-4, 1e-4, tol=1e-10).point[:19]
    assert result.converged
    assert (
        svm_value(X, y, result.solution, 1e-4, 1e-4)
        <= svm_value(X, y, expected, 1e-4, 1e-4) + 1e-6
    )


@pytest.mark.parametrize("shape", ["sparse", "susy"])
def test_threads_and_working_sets_give_the_plain_answer(shape):
    problem = vi.ElasticNetSVM(*simulated_svm(shape, 20_001))
    before = [
        pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"
    ]
    for solve in partial(vi.aduca, variant="paper"), vi.coder_linesearch:
        plain, compiled = (
            solve(problem, max_cycles=20, backend=b) for b in ("numpy", "numba")
        )
        np.testing.assert_allclose(compiled.point, plain.point, atol=1e-7)
    tuned = vi.aduca(problem, warm_start=False)
    assert problem.scores(tuned.point)["gap"] <= 1e-6 and tuned.n_passes < 500
    assert before == [
        pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"
    ]


@pytest.mark.parametrize("density", [1.0, 0.3])
def test_threaded_affine_cycles_match_the_plain_ones(density):
    problem = vi.AffineBox(*monotone_affine(801, density=density), block_size=7)
    solve = partial(vi.aduca, problem, variant="paper", max_cycles=20)
    np.testing.assert_allclose(solve().point, solve(backend="numpy").point, atol=1e-9)


@backends
def test_float32_data_is_certified_in_float64(backend):
    X, y = breast_cancer()
    X = X.astype(np.float32)
    result = vi.aduca(vi.ElasticNetSVM(X, y), tol=1e-9, backend=backend)
    assert vi.ElasticNetSVM(X.astype(float), y).scores(result.point)["gap"] <= 1e-9


@pytest.mark.parametrize("labels", [(0, 1), (1, 2), (False, True), ("no", "yes")])
def test_any_two_labels_and_the_larger_is_positive(labels):
    X, y = samples()
    relabelled = np.where(y > 0, labels[1], labels[0])
    one, other = (vi.aduca(vi.ElasticNetSVM(X, t)).solution for t in (y, relabelled))
    assert (one == other).all() and one.sum() > 0


@pytest.mark.parametrize(
    ("name", "optimum"),
    {
        "heart_scale": 0.352169703024,
        "a1a": 0.330948063168,
        "german.numer": 0.523670381724,
        "svmguide1": 0.362932863946,
        "phishing": 0.169992969796,
        "a9a": 0.354477461588,
        "ijcnn1": 0.178967751962,
    }.items(),
)
def test_known_svm_optima(name, optimum):
    problem = vi.ElasticNetSVM(*read_libsvm(real_file(f"libsvm/{name}")))
    assert problem.scores(vi.aduca(problem, tol=1e-9).point)["primal"] == pytest.approx(
        optimum, abs=2e-9
    )


@backends
def test_game_value_matches_a_linear_program(backend):
    A = random_game(12, 17) + 100
    x, y = vi.aduca(vi.MatrixGame(A), tol=1e-8, backend=backend).solution
    # With positive payoffs, the value is 1 / max{Σ z : A z ≤ 1}.
    value = -1 / optimize.linprog(-np.ones(17), A_ub=A, b_ub=np.ones(12)).fun
    assert [(A @ x).max(), (y @ A).min()] == pytest.approx([value, value], abs=2e-8)


@backends
def test_huber_matches_slsqp(backend):
    A, b = huber_constraints(4, 9)

    def value(parts):  # x is split into its positive and negative parts
        x = parts[:9] - parts[9:]
        r = np.linalg.norm(x)
        return (r * r / 2 if r <= 0.1 else 0.1 * (r - 0.05)) + 1e-2 * (
            parts.sum() + x @ x / 2
        )

    equal = optimize.LinearConstraint(np.hstack([A, -A]), b, b)
    expected = optimize.minimize(
        value,
        np.ones(18),
        method="SLSQP",
        bounds=[(0, None)] * 18,
        constraints=equal,
        tol=1e-14,
    )
    problem = vi.ConstrainedHuber(A, b)
    result = vi.aduca(problem, tol=1e-9, backend=backend)
    np.testing.assert_allclose(
        result.solution, expected.x[:9] - expected.x[9:], atol=1e-5
    )
    assert problem.scores(result.point)["primal"] == pytest.approx(expected.fun)


@backends
def test_affine_solution_is_complementary(backend):
    A, b = monotone_affine(40)
    u = vi.aduca(vi.AffineBox(A, b), tol=1e-9, backend=backend).solution
    F = A @ u + b
    assert (abs(u) == 1).any() and abs(u).max() <= 1
    assert F @ u + abs(F).sum() < 1e-7  # the most that any point of the box would gain


@pytest.mark.parametrize(
    ("prox", "expected"),
    [
        (None, [3, -4, 0.5]),
        (vi.Box(0, [1, 1, 1]), [1, 0, 0.5]),
        (vi.Simplex(3.0), [2.75, 0, 0.25]),
        (vi.Ball(1.0), np.array([3, -4, 0.5]) / 25.25**0.5),
        (vi.L1(1.0), [2, -3, 0]),
        (vi.ElasticNet(1.0, 1.0), [1, -1.5, 0]),
    ],
)
def test_each_prox_solves_its_nearest_point_problem(prox, expected):
    problem = vi.OperatorVI(lambda u: u - [3, -4, 0.5], np.zeros(3), prox)
    np.testing.assert_allclose(
        vi.aduca(problem, tol=1e-9).solution, expected, atol=1e-8
    )


@pytest.mark.parametrize(
    "solve",
    [SOLVERS[name][0] for name in ("aduca", "paper aduca", "graal", "extragradient")]
    + [vi.coder_linesearch],
)
class TestAwkwardOperators:
    def test_start_at_the_solution(self, solve):
        result = solve(vi.OperatorVI(lambda u: u - 1, np.ones(3)))
        assert (result.converged, result.n_cycles, result.gap) == (True, 0, 0)

    def test_nan_on_the_way_is_an_error(self, solve):
        problem = vi.OperatorVI(
            lambda u: u - 5 + (np.nan if u.any() else 0), np.zeros(2)
        )
        with pytest.raises(FloatingPointError, match="NaN"):
            solve(problem, max_cycles=500)

    def test_no_solution_is_never_called_converged(self, solve):
        result = solve(vi.OperatorVI(np.ones_like, np.zeros(2)), max_cycles=2000)
        assert not result.converged and result.gap >= 1

    def test_iterates_that_run_away_are_not_called_converged(self, solve):
        A, b = np.ones((2, 2)), np.array([1.0, -1.0])
        for problem in (
            vi.AffineBox(A, b, -np.inf, np.inf),
            vi.OperatorVI(lambda u: A @ u + b, np.zeros(2)),
            vi.SaddleProblem(A, None, None, b, b),
        ):
            assert solve(problem, max_cycles=600).gap > 0.1

    def test_a_solution_at_zero_is_reached(self, solve):
        result = solve(vi.OperatorVI(lambda u: u + np.array([u[1], -u[0]]), [1e5, 1e5]))
        assert result.converged and not result.solution.any()


X, Y = samples()
GAME = vi.MatrixGame(X)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: vi.ElasticNetSVM(X * np.nan, Y), ValueError, "X contains NaN"),
        (lambda: vi.ElasticNetSVM(X[0], Y), ValueError, "X must be a non-empty matrix"),
        (lambda: vi.ElasticNetSVM(X, Y[1:]), ValueError, "one label for each"),
        (lambda: vi.ElasticNetSVM(X, abs(Y)), ValueError, "one class only"),
        (lambda: vi.ElasticNetSVM(X, np.arange(len(X))), ValueError, "61 classes"),
        (lambda: vi.ElasticNetSVM(X, Y * np.nan), ValueError, "y contains NaN"),
        (lambda: vi.ElasticNetSVM(X, Y, l1=-1), ValueError, "l1 must lie"),
        (lambda: vi.ElasticNetSVM(X, Y, 0, 0), ValueError, "cannot both be 0"),
        (
            lambda: vi.ElasticNetSVM(sparse.csr_array((2, 10**12)), [0, 1]),
            TooLargeError,
            "GiB",
        ),
        (lambda: vi.AffineBox(X, Y), ValueError, "A must be square"),
        (
            lambda: vi.AffineBox(np.eye(2), [1, 1], 1, 0),
            ValueError,
            "lower must be at most",
        ),
        (
            lambda: vi.ConstrainedHuber(X, Y[1:]),
            ValueError,
            "b must be a vector of length 61",
        ),
        (
            lambda: vi.OperatorVI(lambda u: u * np.nan, [1.0]),
            ValueError,
            r"F\(start\) contains NaN",
        ),
        (
            lambda: vi.OperatorVI(lambda u: u[1:], [1.0, 2.0]),
            ValueError,
            "value of F must be",
        ),
        (
            lambda: vi.ElasticNetSVM(np.ma.masked_less(X, 0), Y),
            ValueError,
            "X has masked",
        ),
        (
            lambda: vi.ElasticNetSVM(X, np.ma.masked_less(Y, 0)),
            ValueError,
            "y has masked",
        ),
        (lambda: vi.aduca(GAME, warm_start=vi.solve(GAME)), TypeError, "as start"),
        (lambda: vi.aduca(GAME, warm_start=np.ones(70)), TypeError, "as start"),
        (
            lambda: vi.solve(GAME, start=np.ones(3)),
            ValueError,
            "start must be a vector",
        ),
        (lambda: vi.solve(GAME, start=X[0] * np.nan), ValueError, "start contains NaN"),
        (lambda: vi.solve(GAME, "newton"), ValueError, "method must be one of"),
        (lambda: vi.solve(GAME, 3), TypeError, "method must be a generator"),
        (lambda: vi.solve(GAME, tolerance=1), TypeError, "tolerance"),
        (lambda: vi.graal(GAME, phi=1.7), ValueError, "phi must lie"),
        (lambda: vi.SaddleProblem(X, vi.Box, None), TypeError, "prox_x must be a prox"),
        (lambda: vi.SaddleProblem(X, [vi.Box()], None), TypeError, "must be a pair"),
        (
            lambda: vi.SaddleProblem(X, None, [(6, None)]),
            ValueError,
            "6 variables, not 61",
        ),
        (
            lambda: vi.SaddleProblem(X, vi.Box(Y), None),
            ValueError,
            "lower must be a vector",
        ),
        (
            lambda: vi.SaddleProblem(X, None, None, b=X[0]),
            ValueError,
            "b must be a vector",
        ),
        (
            lambda: vi.SaddleProblem(X, lambda v, _: v[1:], None),
            ValueError,
            "value of prox_x",
        ),
        (lambda: vi.OperatorVI(abs, [1], [(1, None)], 1), ValueError, "not both"),
        (lambda: vi.aduca(X), TypeError, "problem must be"),
        (lambda: vi.aduca(vi.MatrixGame(X), beta=0.5), ValueError, "beta must lie"),
        (lambda: vi.aduca(vi.MatrixGame(X), gamma=0.4), ValueError, "gamma must lie"),
        (lambda: vi.aduca(vi.MatrixGame(X), rho=1.3), ValueError, "rho must lie"),
        (lambda: vi.aduca(vi.MatrixGame(X), tol=np.nan), ValueError, "tol must lie"),
        (
            lambda: vi.aduca(vi.MatrixGame(X), output="average"),
            ValueError,
            "needs variant='paper'",
        ),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()

"""The answer, and `converged`, in units from 1e-8 to 1e8, against other solvers."""

from functools import cache

import numpy as np
import pytest
from scipy import optimize
from vi_problems import samples

from solvers_pkg import vi
from solvers_pkg.bench.peers.svm import clarabel_svm
from solvers_pkg.data.operators import huber_constraints, monotone_affine, random_game
from solvers_pkg.data.road_grid import grid_network

scales = pytest.mark.parametrize("s", [1e-8, 1.0, 1e8])
solvers = pytest.mark.parametrize("solve", [vi.solve, vi.aduca])
RNG = np.random.default_rng(0)
K, TARGETS, WIDE = (
    RNG.normal(size=(30, 4)),
    RNG.normal(size=30),
    RNG.normal(size=(40, 80)),
)
LABELS = np.sign(RNG.normal(size=40))


def check(result, expected, units=1.0, error=2e-4):
    assert result.converged
    distance = np.linalg.norm(result.solution / units - expected)
    assert distance <= error * np.linalg.norm(expected)


def spread(s, n):
    """Each variable in units of its own."""
    return s ** np.linspace(-0.5, 0.5, n)


@scales
@solvers
@pytest.mark.parametrize("kind", ["matrix", "function"])
def test_a_box_in_any_units_of_f_of_u_and_of_each_variable(s, solve, kind):
    expected = optimize.lsq_linear(K, 5 * TARGETS, (-1, 1), tol=1e-14, method="bvls").x
    assert 0 < (abs(expected) == 1).sum() < 4
    for f, units in (s, np.ones(4)), (1, np.full(4, s)), (1, spread(s, 4)):
        A, b = f * (K / units).T @ (K / units), -5 * f * TARGETS @ K / units
        problem = vi.AffineBox(A, b, -units, units)
        if kind == "function":
            problem = vi.OperatorVI(lambda u, A=A, b=b: A @ u + b, 0 * b, problem.box)
        check(solve(problem), expected, units)


@scales
@pytest.mark.parametrize("solve", [vi.graal, vi.extragradient, vi.coder_linesearch])
def test_the_published_methods_in_any_units_of_f(s, solve):
    check(solve(vi.AffineBox(s * np.eye(2), [-s / 2, s / 2])), [0.5, -0.5])
    A, b = monotone_affine(6)
    A += np.eye(6)
    problem = vi.OperatorVI(lambda u: s * (A @ u + b), np.zeros(6))
    check(solve(problem), np.linalg.solve(A, -b))


@scales
@solvers
def test_neither_a_far_start_nor_a_huge_cost_loosens_the_gap(s, solve):
    check(solve(vi.OperatorVI(lambda u: u**3 + u - 2, [s, -s])), [1, 1])
    check(solve(vi.AffineBox(np.eye(2), [-0.5, 1 + s], 0, 1e20)), [0.5, 0])
    check(solve(vi.AffineBox(np.diag([s, 1 / s]), [-s / 2, -0.5 / s])), [0.5, 0.5])
    check(solve(vi.AffineBox(np.diag([0, 0, 1]), [s, -1, -0.5])), [-1, 1, 0.5])


@scales
@solvers
def test_a_portfolio(s, solve):
    covariance = K.T @ K / 30 + np.diag([0, 0, 1, 1])
    weights = np.linalg.solve(covariance, np.ones(4))
    problem = vi.OperatorVI(lambda w: s * covariance @ w, np.ones(4), vi.Simplex())
    check(solve(problem), weights / weights.sum())


@scales
@solvers
def test_a_game_scaled_shifted_or_with_a_ruinous_strategy(s, solve):
    A = random_game(6, 8)
    z = optimize.linprog(-np.ones(8), A_ub=A + 10, b_ub=np.ones(6)).x
    for payoffs in s * A, A + s, np.c_[A, np.full(6, 5 + s**0.5)]:
        result = solve(vi.MatrixGame(payoffs))
        assert result.converged
        np.testing.assert_allclose(result.solution[0][:8], z / z.sum(), atol=1e-4)
    pure = solve(vi.MatrixGame(s * np.array([[0, 0, 2], [-1, -1, 5], [0, 0, 1]])))
    assert pure.converged and pure.solution[0][2] == 0


@scales
@solvers
def test_huber_in_any_units_of_the_equations_and_of_x(s, solve):
    A, b = huber_constraints(4, 9)
    # Without the l1 penalty, the objective grows with ‖x‖.
    expected, rows = np.linalg.pinv(A) @ b, spread(s, 4)
    check(solve(vi.ConstrainedHuber(s * A, s * b, l1=0)), expected)
    check(solve(vi.ConstrainedHuber(rows[:, None] * A, rows * b, l1=0)), expected)
    check(solve(vi.ConstrainedHuber(A, s * b, l1=0)), expected, s)


@scales
@solvers
def test_least_deviations_and_a_linear_program(s, solve):
    A, cost = np.c_[K, -K, np.eye(30), -np.eye(30)], np.r_[np.zeros(8), np.ones(60)]
    z = optimize.linprog(cost, A_eq=A, b_eq=TARGETS).x
    expected, box = z[:4] - z[4:8], vi.Box(-1, 1)
    check(solve(vi.SaddleProblem(K, None, box, b=s * TARGETS)), expected, s)
    columns = spread(s, 4)
    check(solve(vi.SaddleProblem(K / columns, None, box, b=TARGETS)), expected, columns)
    # An exact fit, whose multipliers vanish.
    exact = vi.SaddleProblem(K, None, vi.ElasticNet(0, 1), b=s * K @ expected)
    check(solve(exact), expected, s)
    A = abs(K.T[:, :7])
    z = optimize.linprog(np.ones(7), A_eq=A, b_eq=A.sum(axis=1)).x
    check(solve(vi.SaddleProblem(A, vi.Box(0), None, 1 / s, s * A.sum(axis=1))), z, s)


@cache
def svm_weights():
    return clarabel_svm(*samples(), 1e-2, 1e-2, tol=1e-11).point[:9]


@scales
@pytest.mark.parametrize("solve", [vi.solve, vi.pdhg, vi.prox_sdca])
def test_the_same_svm_in_other_units(s, solve):
    X, y = samples()
    problem = vi.ElasticNetSVM(s * X, y, 1e-2 * s, 1e-2 * s * s)
    check(solve(problem, tol=1e-9), svm_weights(), 1 / s)


@pytest.mark.parametrize("s", [1e3, 1e8])
@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_separable_data_with_large_features_has_the_hard_margin(s, backend):
    signed = LABELS[:, None] * WIDE
    # The dual of min ‖x‖² / 2 with K x ≥ 1, as nonnegative least squares.
    duals = optimize.nnls(signed.T, np.linalg.pinv(signed) @ np.ones(40))[0]
    ridge = vi.ElasticNetSVM(s * WIDE, LABELS, 0, 1 / 40)
    check(vi.solve(ridge, backend=backend), signed.T @ duals, 1 / s, error=2e-3)
    lasso = vi.ElasticNetSVM(s * WIDE, LABELS, 1e-3, 0)
    least = optimize.linprog(np.ones(160), np.c_[-signed, signed], -np.ones(40)).fun
    result = vi.solve(lasso, backend=backend)
    assert result.converged and (result.solution == 0).sum() >= 40
    primal = lasso.scores(result.point)["primal"]
    assert primal * s / 1e-3 == pytest.approx(least, rel=2e-6)


@scales
@solvers
def test_traffic_in_any_units_of_time_and_of_flow(s, solve):
    # Costs 1 + x / 10 and 2 + x / 5, for 30 trips.
    for time, flow in (s, 1), (1, s):
        roads = [0, 0], [1, 1], 10 * flow, [time, 2 * time], 1, 1, [0], [1], [30 * flow]
        check(solve(vi.TrafficEquilibrium(*roads)), [70 / 3, 20 / 3], flow)
    roads = grid_network(4).arguments()
    scaled = {key: s * roads[key] for key in ("capacity", "demand", "free_flow_time")}
    expected = vi.solve(vi.TrafficEquilibrium(**roads), tol=1e-12).solution
    check(solve(vi.TrafficEquilibrium(**roads | scaled), tol=1e-8), expected, s)

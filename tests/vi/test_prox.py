"""Proxes under unequal steps, as functions and in blocks."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

from solvers_pkg import vi
from solvers_pkg.data.operators import monotone_affine
from solvers_pkg.vi.kernels import open_backend

SOLVERS = vi.solve, vi.aduca, vi.graal, vi.coder_linesearch


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from([0, 1, 6]))
def test_simplex_and_ball_against_their_multipliers_by_bisection(
    backend, seed, n, decades
):
    rng = np.random.default_rng(seed)
    points, steps = (
        3 * rng.normal(size=(2, n)),
        10 ** rng.uniform(-decades, decades, (2, n)),
    )
    simplex, ball = (
        prox.on(open_backend(backend), n)(points, steps)[1]
        for prox in (vi.Simplex(2.0), vi.Ball(2.0))
    )
    p, t = points[1], steps[1]

    def root(excess, low):
        return optimize.bisect(excess, low, 1e9, xtol=1e-30, maxiter=500)

    level = root(lambda x: np.maximum(p - x * t, 0).sum() - 2, -1e9)
    np.testing.assert_allclose(simplex, np.maximum(p - level * t, 0), atol=1e-9)
    weight = root(lambda x: np.linalg.norm(p / (1 + x * t)) - 2, 0) if p @ p > 4 else 0
    np.testing.assert_allclose(ball, p / (1 + weight * t), atol=1e-9)


@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_a_huge_step_lands_on_the_best_vertex(backend):
    point, steps = 0.3 - 1e60 * np.array([2.0, 1, 3]), np.full(3, 1e60)
    assert vi.Simplex().on(open_backend(backend), 3)(point, steps).tolist() == [0, 1, 0]


def euclidean_simplex(point, step):
    assert np.ndim(step) == 0
    levels = (np.sort(point)[::-1].cumsum() - 1) / np.arange(1, len(point) + 1)
    return np.maximum(point - levels.max(), 0)


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("prox", [vi.Simplex(), euclidean_simplex])
def test_a_game_as_a_saddle_problem(solve, prox):
    result = solve(vi.SaddleProblem([[3, -1], [-2, 1]], prox, prox), tol=1e-7)
    np.testing.assert_allclose(result.point, np.array([2, 5, 3, 4]) / 7, atol=1e-5)


@pytest.mark.parametrize("solve", SOLVERS[:3])
def test_blocks_of_any_sizes_against_slsqp(solve):
    rng = np.random.default_rng(1)
    K, b = rng.normal(size=(12, 9)) * np.logspace(-0.5, 0.5, 9), 5 * rng.normal(size=12)
    ball = vi.Ball(0.5)
    blocks = [
        (3, euclidean_simplex),
        (2, ball),
        (2, ball),
        (1, vi.Box(0, [0.1])),
        (1, None),
    ]
    expected = optimize.minimize(
        lambda x: ((K @ x - b) ** 2).sum() / 200,
        np.zeros(9),
        method="SLSQP",
        tol=1e-15,
        bounds=[(0, None)] * 3 + [(None, None)] * 4 + [(0, 0.1), (None, None)],
        constraints=[
            {"type": "eq", "fun": lambda x: x[:3].sum() - 1},
            {"type": "ineq", "fun": lambda x: 0.25 - x[3:7:2] ** 2 - x[4:7:2] ** 2},
        ],
    ).x
    for problem in (
        vi.SaddleProblem(K, blocks, lambda y, step: y / (1 + step), b=b),
        vi.OperatorVI(lambda x: K.T @ (K @ x - b), np.zeros(9), blocks),
    ):
        np.testing.assert_allclose(
            solve(problem, tol=1e-7).solution, expected, atol=1e-4
        )


@pytest.mark.parametrize("skew", [0, 3, 30])
def test_on_a_hundred_balls_the_default_needs_fewer_evaluations_than_graal(skew):
    (A, b), calls = monotone_affine(200, skew=skew), []
    problem = vi.OperatorVI(lambda u: calls.append(0) or A @ u + b, 0 * b, vi.Ball(), 2)
    calls.clear()
    results = [solve(problem) for solve in (vi.solve, vi.aduca, vi.graal)]
    assert all(result.converged for result in results)
    assert sum(result.n_passes for result in results) == len(calls)
    assert max(results[0].n_passes, results[1].n_passes) < results[2].n_passes


@pytest.mark.parametrize("s", [1e-8, 1.0, 1e8])
def test_a_function_that_rounds_small_steps_away_does_not_certify_zero(s):
    centre, target = s * np.array([0.5, 0.25]), s * np.array([0.5, 3.0])

    def shifted_ball(point, step):
        return centre + (point - centre) * s / max(np.linalg.norm(point - centre), s)

    nearest = vi.OperatorVI(lambda u: u - target, np.zeros(2), shifted_ball)
    saddle = vi.SaddleProblem(np.eye(2), shifted_ball, vi.ElasticNet(0, 1), b=target)
    for result in vi.solve(nearest), vi.solve(saddle, start=([0, 0], -target)):
        np.testing.assert_allclose(result.solution / s, [0.5, 1.25], atol=1e-5)

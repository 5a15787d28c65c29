"""The reference file, against the paper's formulas, a QP solver and POT's CG."""

import inspect
import warnings
from functools import partial
from itertools import islice, pairwise

import numpy as np
import ot
import pytest
from gw_oracles import cloud, exact_loss, frank_wolfe_gap, qp_projection, shuffled
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linear_sum_assignment

from solvers_pkg.data.random_graphs import paper_graphs
from solvers_pkg.gw import ipg, reference
from solvers_pkg.gw.reference import (
    ipg_fused_gromov_wasserstein,
    ipg_fused_gromov_wasserstein2,
    ipg_gromov_wasserstein,
    ipg_gromov_wasserstein2,
)

pytestmark = pytest.mark.filterwarnings("error")
projections = pytest.mark.parametrize("projection", ["accelerated", "newton"])
C1, C2, P, Q = cloud(9, 1), cloud(7, 2), ot.unif(9), ot.unif(7)


def posed():
    inputs = reference.as_problem(None, C1, C2, P, Q, "square_loss", 1.0)
    return reference.checked(inputs, None)


def project(Z, start, k, projection, accuracy):
    """T(y) for this Z + A* start, from the potentials `start`."""
    at = reference.Iterate(Z, start[:9, None] + start[9:], start)
    return reference.projected_step(posed(), at, 1.0, k, projection, accuracy)[1]


def marginal_error(T):
    return np.linalg.norm(np.r_[T.sum(axis=1) - P, T.sum(axis=0) - Q])


def centred_constant():
    centred = (C - C.mean(0) - C.mean(1)[:, None] + C.mean() for C in (C1, C2))
    return 2 * np.prod([np.linalg.norm(C, 2) for C in centred])


@projections
@pytest.mark.parametrize("step", [None, 1e-3])
def test_each_iterate_is_the_papers_from_the_first_on(projection, step):
    sequence = reference.iterates(posed(), np.outer(P, Q), "fixed", step, projection, 0)
    iterates = list(islice(sequence, 13))
    step = step or 1 / (1.01 * centred_constant())
    assert len(iterates) == 13
    for k, (before, after) in enumerate(pairwise(iterates)):
        Z, y = before.T + step * 2 * C1 @ before.T @ C2, step * after.duals
        assert after.step == pytest.approx(step)
        # Steps 1 and 2: T(y), for a gradient that is the true one up to shifts.
        shifts = before.T - step * before.gradient - Z
        assert_allclose(shifts + shifts[0, 0], shifts[:, :1] + shifts[0], atol=1e-14)
        expected = np.maximum(Z + shifts + y[:9, None] + y[9:], 0)
        assert_allclose(after.T, expected, atol=1e-14)
        # Step 3.
        assert marginal_error(after.T) <= (1 + k) ** -3 / (1 + np.linalg.norm(y))
    assert abs(after.T - qp_projection(Z, P, Q)).max() <= 2 * (1 + k) ** -3


@projections
def test_loose_first_iterates_are_those_of_the_centred_problem(projection):
    """Shifts left in them act as noise, which loses the alignment of large graphs."""
    sequence = reference.iterates(posed(), np.outer(P, Q), "fixed", 1e-3, projection, 0)
    for before, after in pairwise(islice(sequence, 4)):
        G = 2 * C1 @ before.T @ C2
        G = G - G.mean(axis=0) - G.mean(axis=1)[:, None] + G.mean()
        assert_allclose(after.T, before.T + 1e-3 * G, atol=1e-14)


@projections
@pytest.mark.parametrize("k", [0, 3, 10, 100, 1000])
@pytest.mark.parametrize("size", [0.0, 30.0])
def test_the_inner_solver_stops_at_the_first_point_that_passes(projection, k, size):
    Z, start = np.random.default_rng(0).normal(0, 0.05, (9, 7)), np.full(16, size / 4)
    expected = next(
        T
        for y, T, _ in reference.PROJECTIONS[projection](posed(), Z)
        if marginal_error(T) <= (1 + k) ** -3 / (1 + np.linalg.norm(start + y))
    )
    T = project(Z, start, k, projection, np.inf)
    assert_allclose(T, expected, atol=1e-13)


@projections
@pytest.mark.parametrize("spread", [1e-3, 0.1, 3.0])
def test_both_inner_solvers_reach_the_projection(projection, spread):
    Z = np.random.default_rng(0).normal(0, spread, (9, 7))
    T = project(Z, np.zeros(16), 0, projection, 0.0)
    assert_allclose(T, qp_projection(Z, P, Q), atol=1e-8)


def test_an_inner_test_that_is_not_met_ends_the_run_and_says_so(monkeypatch):
    newton = reference.semismooth_newton
    monkeypatch.setitem(
        reference.PROJECTIONS, "newton", lambda *x: islice(newton(*x), 1)
    )
    result = ipg(C1, C2, variant="paper")
    assert (result.converged, result.stop_reason) == (False, "projection")
    assert result.marginal_error < 1e-12
    with pytest.warns(UserWarning, match="projection could not reach"):
        T = ipg_gromov_wasserstein(C1, C2, step_rule="fixed")
    assert marginal_error(T) < 1e-12


@pytest.mark.parametrize("variant", ["paper", "paper-accelerated"])
@pytest.mark.parametrize("mass", [1, 5])
def test_the_papers_variants_run_this_file(variant, mass):
    M, weights = cloud(9)[:, :7], (mass * P, mass * Q)
    result = ipg(C1, C2, *weights, M=M, variant=variant)
    projection = "newton" if variant == "paper" else "accelerated"
    T, log = ipg_fused_gromov_wasserstein(
        M,
        C1,
        C2,
        *weights,
        step_rule="fixed",
        projection=projection,
        tol_rel=1e-7,
        log=True,
    )
    assert result.converged and result.choices is None
    assert_allclose([record.gap for record in result.history], log["err"], atol=1e-9)
    assert_allclose(result.plan.toarray(), T, atol=1e-12)
    assert result.loss == pytest.approx(log["fgw_dist"])
    assert np.ptp(result.prices - log["v"]) < 1e-5


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    n=st.integers(1, 10),
    m=st.integers(1, 10),
    seed=st.integers(0, 10**6),
    symmetric=st.booleans(),
    loss_fun=st.sampled_from(["square_loss", "kl_loss"]),
    alpha=st.sampled_from([0.0, 0.4, 1.0]),
    mass=st.sampled_from([1.0, 7.0]),
    scale=st.sampled_from([1e-6, 1.0, 1e6]),
    zeros=st.booleans(),
)
def test_result_is_feasible_stationary_and_truly_scored(
    n, m, seed, symmetric, loss_fun, alpha, mass, scale, zeros
):
    rng = np.random.default_rng(seed)
    A, B, M = (scale * rng.random(shape) for shape in ((n, n), (m, m), (n, m)))
    if symmetric:
        A, B = A + A.T, B + B.T
    p, q = rng.random(n) + 0.2, rng.random(m) + 0.2
    p[1:2] *= not zeros
    p, q = mass * p / p.sum(), mass * q / q.sum()
    loss, log = ipg_fused_gromov_wasserstein2(
        M, A, B, p, q, loss_fun, alpha=alpha, log=True
    )
    T, a, b = log["T"], A[:, None, :, None], B[None, :, None, :]
    L = (a - b) ** 2 if loss_fun == "square_loss" else a * np.log(a / b) - a + b
    forward, backward = np.einsum("ijkl,kl", L, T), np.einsum("klij,kl", L, T)
    gradient = alpha * (forward + backward) + (1 - alpha) * M
    size = mass * abs(gradient).max()
    assert T.min() >= 0
    assert_allclose(np.r_[T.sum(axis=1), T.sum(axis=0)], np.r_[p, q], atol=1e-11)
    assert loss == pytest.approx(
        np.vdot(alpha * forward + (1 - alpha) * M, T), abs=1e-9 * size
    )
    assert frank_wolfe_gap(gradient, T) <= 1e-8 * size
    assert p @ log["u"] + q @ log["v"] == pytest.approx(log["cost"], abs=1e-8 * size)


def test_the_guard_tames_a_wild_first_step():
    kernel, losses = np.exp(-(C2**2)), []
    problem = posed()._replace(C2=kernel)
    for at in islice(
        reference.iterates(problem, np.outer(P, Q), "growing", 1e3, "newton", 0), 40
    ):
        losses.append(exact_loss(C1, kernel, reference.coupling(problem, at.T)))
    assert max(losses[1:]) < losses[0]


def test_the_default_recovers_what_cg_does_not():
    x = paper_graphs(200, 1, noise=0.05)
    found = ipg_gromov_wasserstein(x.C1, x.C2).argmax(axis=1)
    assert (found == x.truth["partner"]).all()
    steps = abs(np.arange(6)[:, None] - np.arange(6))
    cycle = np.minimum(steps, 6 - steps)
    assert ipg_gromov_wasserstein2(cycle, cycle) < 1e-12


def test_huge_entries_do_not_loosen_the_stopping_rule():
    rng, C = np.random.default_rng(0), cloud(60, dimension=3)
    M = np.where(rng.random(C.shape) < 0.3, 1e12, C) * (1 - np.eye(60))
    assert ipg_fused_gromov_wasserstein2(M, C, C) < 1e-9
    M = rng.random((60, 60))
    M[0, 1] = 1e12
    best = M[linear_sum_assignment(M)].mean()
    assert ipg_fused_gromov_wasserstein2(M, C, C, alpha=0) == pytest.approx(best)
    C[0, 1:] = C[1:, 0] = 1e6
    assert ipg_gromov_wasserstein2(C, shuffled(C)) < 1e-9


def test_every_argument_does_something(capsys):
    warnings.filterwarnings("ignore", "iPG did not converge")
    arguments = {"M": cloud(9)[:, :7], "C1": C1 + np.tri(9), "C2": C2, "log": True}
    changes = {
        "p": np.arange(9) / 36,
        "q": np.arange(7) / 21,
        "loss_fun": "kl_loss",
        "symmetric": True,
        "alpha": 0.9,
        "G0": ot.emd(P, Q, arguments["M"]),
        "max_iter": 2,
        "tol_rel": 0.5,
        "tol_abs": 0.5,
        "step_rule": "fixed",
        "step": 1e-3,
        "projection": "accelerated",
        "random_state": 1,
    }
    solve = partial(ipg_fused_gromov_wasserstein, **arguments)
    assert set(inspect.signature(solve).parameters) == {*arguments, *changes, "verbose"}
    default = solve(verbose=True)[1]["err"]
    assert capsys.readouterr().out.count("\n") == len(default) + 1
    for name, value in changes.items():
        assert solve(**{name: value})[1]["err"] != default, name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"C1": C1 * np.nan}, "C1 contains NaN"),
        ({"C2": C2[:3]}, "C2 must have shape"),
        ({"C2": -C2, "loss_fun": "kl_loss"}, "C2 has negative"),
        ({"p": 2 * P}, "same sum"),
        ({"q": -Q}, "q has negative"),
        ({"G0": np.ones((2, 2))}, "G0 must"),
        ({"G0": np.full((9, 7), np.nan)}, "G0 must"),
        ({"loss_fun": "l1"}, "loss_fun"),
        ({"step_rule": "long"}, "step_rule"),
        ({"step": -1.0}, "step must"),
        ({"projection": "exact"}, "projection"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        ipg_gromov_wasserstein(**{"C1": C1, "C2": C2} | arguments)

"""The wrapper, against POT's own solvers, a four-index loss and finite differences."""

import inspect
import warnings
from pathlib import Path

import numpy as np
import ot
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from solvers_pkg import pot
from solvers_pkg.gw import ipg

NAMES = [name.removeprefix("ipg_") for name in pot.__all__]
plan_of, loss_of = pot.ipg_gromov_wasserstein, pot.ipg_gromov_wasserstein2


def problem(seed=0, n=7, m=5, symmetric=False):
    rng = np.random.default_rng(seed)
    M, C1, C2 = rng.random((n, m)), rng.random((n, n)), rng.random((m, m))
    if symmetric:
        C1, C2 = C1 + C1.T, C2 + C2.T
    return M, C1, C2, rng.dirichlet(np.full(n, 5)), rng.dirichlet(np.full(m, 5))


def call(name, arrays, module=pot, **options):
    function = getattr(module, f"ipg_{name}" if module is pot else name)
    return function(*(arrays if "fused" in name else arrays[1:]), **options)


def loss_tensor(C1, C2):
    return (C1[:, None, :, None] - C2[None, :, None, :]) ** 2


def gw_loss(C1, C2, T):
    return np.einsum("ijkl,ij,kl", loss_tensor(C1, C2), T, T)


@pytest.mark.parametrize("name", NAMES)
def test_positional_arguments_and_defaults_are_pots(name):
    def positional(function):
        parameters = inspect.signature(function).parameters.values()
        return [
            (p.name, p.default) for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD
        ]

    ours, theirs = getattr(pot, f"ipg_{name}"), getattr(ot.gromov, name)
    assert positional(ours) == positional(theirs)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_log_is_that_of_cg_started_at_the_same_plan(name, symmetric):
    arrays = problem(symmetric=symmetric)
    answer, log = call(name, arrays, log=True)
    T = log.get("T", answer)
    cg_answer, cg_log = call(name, arrays, ot.gromov, G0=T, log=True)
    assert_allclose(answer, cg_answer, atol=1e-7)
    assert set(log) == set(cg_log) | {"err"}
    for key in set(cg_log) - {"loss", "warning"}:
        assert_allclose(log[key], cg_log[key], atol=1e-6, err_msg=key)
    assert log["warning"] is cg_log["warning"] is None
    assert log["loss"][-1] == pytest.approx(cg_log["loss"][-1])
    for G0 in (None, ot.emd(*arrays[3:], arrays[0])):
        logs = [call(name, arrays, m, G0=G0, log=True)[1] for m in (pot, ot.gromov)]
        assert logs[0]["loss"][0] == pytest.approx(logs[1]["loss"][0])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 999),
    shape=st.tuples(st.integers(2, 9), st.integers(2, 9)),
    symmetric=st.booleans(),
    alpha=st.sampled_from([0.0, 0.4, 1.0]),
    mass=st.sampled_from([1.0, 3.0]),
    zeros=st.booleans(),
)
def test_duals_are_optimal_for_the_linearised_problem(
    seed, shape, symmetric, alpha, mass, zeros
):
    M, C1, C2, p, q = problem(seed, *shape, symmetric)
    if zeros:
        p[0] = q[-1] = 0
    p, q = mass * p / p.sum(), mass * q / q.sum()
    value, log = pot.ipg_fused_gromov_wasserstein2(
        M, C1, C2, p, q, alpha=alpha, log=True
    )
    T, u, v, L = log["T"], log["u"], log["v"], loss_tensor(C1, C2)
    D = np.einsum("ijkl,kl", L, T) + np.einsum("ijkl,ij", L, T)
    D = alpha * D + (1 - alpha) * M
    assert (u[:, None] + v <= D + 1e-12).all()
    assert p @ u + q @ v == pytest.approx(ot.emd2(p, q, D), abs=1e-6)
    assert log["quad_loss"] == pytest.approx(alpha * gw_loss(C1, C2, T), abs=1e-10)
    assert value == pytest.approx(log["quad_loss"] + (1 - alpha) * np.sum(M * T))


def test_options_reach_the_solver():
    _, C1, C2, p, q = problem(n=12, m=11)
    for options in ({"variant": "paper"}, {"n_starts": 4, "seed": 3}):
        result = ipg(C1, C2, p, q, tol=1e-3, **options)
        T, log = plan_of(C1, C2, p, q, log=True, tol_rel=1e-3, **options)
        assert_allclose(T, result.plan.toarray())
        assert len(log["err"]) == len(result.history)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"max_iter": 1e5, "tol_rel": 1e-16, "tol_abs": 0},
        {"max_iter": np.inf, "tol_rel": 0.0, "tol_abs": 10.0},
        {"armijo": True, "symmetric": False, "numItermaxEmd": 10},
    ],
)
def test_arguments_written_for_cg_run(options):
    _, *arrays = problem()
    assert_allclose(plan_of(*arrays, **options), plan_of(*arrays), atol=1e-7)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_plan_does_not_depend_on_the_scale(scale):
    _, C1, C2, p, q = problem()
    assert_allclose(
        plan_of(scale * C1, scale * C2, p, q), plan_of(C1, C2, p, q), atol=1e-7
    )


@pytest.mark.parametrize(
    ("convert", "dtype"),
    [
        (np.ndarray.tolist, np.float64),
        (np.asarray, np.float64),
        (np.float32, np.float32),
        (scipy.sparse.coo_array, np.float64),
        (lambda C: scipy.sparse.csr_matrix(C, dtype=np.float32), np.float32),
    ],
)
def test_kinds_of_input(convert, dtype):
    C = abs(np.subtract.outer([0, 1, 3, 7], [0, 1, 3, 7]))
    value, log = loss_of(convert(C), convert(C[::-1, ::-1]), [0.25] * 4, log=True)
    assert type(log["T"]) is np.ndarray
    assert {a.dtype for a in (value, log["T"], log["u"])} == {np.dtype(dtype)}
    assert_allclose(log["T"], np.eye(4)[::-1] / 4, atol=1e-7)


def test_unfinished_run_warns_at_the_callers_line():
    _, C1, C2, p, q = problem()
    with pytest.warns(UserWarning, match="did not converge.*max_iter") as caught:
        T, log = plan_of(C1, C2, p, q, max_iter=1, log=True)
    assert caught[0].filename == __file__
    assert (log["warning"], log["result_code"]) == (str(caught[0].message), 3)
    assert_allclose(T.sum(axis=1), p)
    assert_allclose(T.sum(axis=0), q)
    assert log["gw_dist"] == pytest.approx(gw_loss(C1, C2, T))


def test_verbose_prints_each_iteration(capsys):
    _, log = plan_of(*problem()[1:], verbose=True, log=True)
    assert len(capsys.readouterr().out.splitlines()) == 2 + len(log["err"])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"loss_fun": "l1"}, ValueError, "square_loss.*l1"),
        ({"loss_fun": "kl_loss", "n_starts": 2}, ValueError, "n_starts=1"),
        ({"max_itre": 5}, TypeError, "ipg_.*max_itre"),
        ({"max_iter": np.nan}, ValueError, "max_iter"),
        ({"tol_rel": -1}, ValueError, "tol_rel"),
        ({"tol_abs": "small"}, ValueError, "tol_abs"),
        ({"G0": np.ones((2, 2))}, ValueError, "shape"),
    ],
)
def test_bad_arguments_are_named(name, options, error, cause):
    with pytest.raises(error, match=cause):
        call(name, problem(), **options)


@pytest.mark.parametrize("name", [name for name in NAMES if "fused" in name])
def test_fused_needs_a_cost(name):
    with pytest.raises(ValueError, match="M must"):
        call(name, (None, *problem()[1:]))


def assert_keeps_type(name, convert):
    arrays = problem()
    inputs = [convert(a) for a in arrays]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        answer, log = call(name, inputs, log=True)
    for result in (answer, log["u"], log["v"]):
        assert type(result) is type(inputs[0])
        assert (result.dtype, result.device) == (inputs[0].dtype, inputs[0].device)
    expected, expected_log = call(name, arrays, log=True)
    assert_allclose(answer.tolist(), expected, atol=1e-5)
    assert_allclose(log["u"].tolist(), expected_log["u"], atol=1e-5)


@pytest.mark.heavy
@pytest.mark.parametrize("name", NAMES)
def test_torch_and_jax_keep_their_type(name):
    import jax.numpy as jnp
    import torch

    assert_keeps_type(name, torch.tensor)
    assert_keeps_type(name, lambda a: torch.tensor(a, dtype=torch.float32))
    assert_keeps_type(name, lambda a: jnp.asarray(a, dtype=jnp.float32))


@pytest.mark.gpu
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_cupy_keeps_its_type(name, dtype):
    import cupy

    assert_keeps_type(name, lambda a: cupy.asarray(a, dtype=dtype))


@pytest.mark.heavy
def test_integer_tensors_give_a_float_plan_and_back_ends_do_not_mix():
    import torch

    C = torch.tensor([[0, 1, 3], [1, 0, 2], [3, 2, 0]])
    T = plan_of(C, C.flip(0, 1), [1 / 3] * 3)
    assert_allclose(T.numpy(), np.eye(3)[::-1] / 3, atol=1e-7)
    with pytest.raises(ValueError, match="same type"):
        plan_of(C, C.numpy())


@pytest.mark.heavy
@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", [name for name in NAMES if name.endswith("2")])
def test_gradients_match_finite_differences(name, seed, symmetric):
    import torch

    inputs = dict(
        zip(("M", "C1", "C2", "p", "q"), problem(seed, 9, 7, symmetric), strict=True)
    )
    inputs["alpha"] = np.array(0.7)
    if "fused" not in name:
        del inputs["M"], inputs["alpha"]
    function, rng = getattr(pot, f"ipg_{name}"), np.random.default_rng(seed)
    tensors = {key: torch.tensor(a, requires_grad=True) for key, a in inputs.items()}
    value, log = function(**tensors, log=True)
    (3 * value).backward()
    for key, a in inputs.items():
        direction = rng.standard_normal(a.shape)
        if key in ("p", "q"):
            direction -= direction.mean()
        # From the same plan, so that both sides stay in its basin.
        up, down = (
            function(**inputs | {key: a + h * direction}, G0=log["T"].numpy())
            for h in (1e-6, -1e-6)
        )
        slope = np.sum(tensors[key].grad.numpy() * direction) / 3
        assert slope == pytest.approx((up - down) / 2e-6, abs=1e-5), key


def test_example_of_the_docs_prints_what_it_says(capsys):
    page = (Path(__file__).parents[2] / "docs/pot.md").read_text("utf-8")
    code = page.split("```python\n")[1].split("```")[0]
    exec(code, {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("variant", ["tuned", "paper"])
@pytest.mark.parametrize("name", NAMES)
def test_kl_loss_is_stationary_for_cg(name, variant):
    arrays = problem()
    answer, log = call(name, arrays, loss_fun="kl_loss", log=True, variant=variant)
    G0 = log.get("T", answer)
    expected, cg_log = call(
        name, arrays, ot.gromov, loss_fun="kl_loss", G0=G0, log=True
    )
    assert_allclose(answer, expected, atol=1e-7)
    assert set(log) == set(cg_log) | {"err"}
    lists = [X.tolist() for X in arrays]
    assert_allclose(call(name, lists, loss_fun="kl_loss", variant=variant), answer)

"""All pairs at once, against `ipg` on each."""

import _thread
import threading
from itertools import product

import joblib
import numpy as np
import pytest
from gw_oracles import cloud
from scipy import sparse
from scipy.spatial.distance import cdist

from solvers_pkg.gw import (
    NotConvergedWarning,
    Options,
    Points,
    ipg,
    pairs,
    pairwise,
    scoring,
    tiles,
)
from solvers_pkg.gw.geometry.dense import DenseGeometry

pytestmark = pytest.mark.filterwarnings("error")
RNG = np.random.default_rng(0)
FAR = cloud(9, 7)
FAR[0, 1:] = FAR[1:, 0] = 1e6
SPACES = [
    np.zeros((1, 1)),
    cloud(12, 1),
    cloud(12, 1)[::-1, ::-1],
    RNG.random((8, 8)),
    RNG.random((11, 11)),
    sparse.csr_array(cloud(15, 2) < 1),
    np.exp(-(cloud(10, 3) ** 2)),
    Points(RNG.random((7, 2))),
    FAR,
]
SIZES = [1, 12, 12, 8, 11, 15, 10, 7, 9]
FEATURES = [RNG.random((n, 2)) for n in SIZES]
WEIGHTS = [3 * RNG.dirichlet([2] * n) for n in SIZES]
WEIGHTS[1] = np.r_[0, WEIGHTS[1][:2].sum(), WEIGHTS[1][2:]]


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_each_loss_is_ipgs(fused, weights):
    # With these weights, the far point takes thousands of iterations.
    count = len(SPACES) - bool(weights)
    features, p = (
        FEATURES[:count] if fused else None,
        (weights or [None] * count)[:count],
    )
    D = pairwise(SPACES[:count], weights=p, features=features, alpha=0.3, n_jobs=2)
    assert (D == D.T).all() and not D.diagonal().any()
    for i, j in zip(*np.triu_indices(len(D), 1), strict=True):
        M = cdist(FEATURES[i], FEATURES[j]) if fused else None
        loss = ipg(SPACES[i], SPACES[j], p[i], p[j], M=M, alpha=0.3).loss
        assert D[i, j] == pytest.approx(loss, rel=1e-9, abs=1e-14)


def test_two_lists_with_a_large_space_and_their_plans():
    spaces, others = (
        [cloud(6, 1), cloud(130, 2)],
        [cloud(9, 3), cloud(5, 4), cloud(7, 5)],
    )
    features = [[RNG.random(len(C)) for C in side] for side in (spaces, others)]
    settings = {"n_starts": 2, "seed": 5}
    D, plans = pairwise(
        spaces,
        others,
        None,
        features,
        metric="sqeuclidean",
        return_plans=True,
        **settings,
    )
    tops, lefts = [0, 6, 136], [0, 9, 14, 21]
    assert D.shape == (2, 3) and plans.shape == (136, 21)
    for i, j in product(range(2), range(3)):
        M = np.subtract.outer(features[0][i], features[1][j]) ** 2
        T = plans[tops[i] : tops[i + 1], lefts[j] : lefts[j + 1]]
        assert D[i, j] == pytest.approx(ipg(spaces[i], others[j], M=M, **settings).loss)
        assert D[i, j] == pytest.approx(scoring.loss(spaces[i], others[j], T, M))


def test_too_few_spaces_for_a_pair():
    assert pairwise([]).shape == (0, 0) and pairwise([FAR]).tolist() == [[0]]
    assert pairwise([FAR], []).shape == (1, 0)


def test_each_space_is_prepared_once(monkeypatch):
    calls, sketch = [], DenseGeometry._sketch
    monkeypatch.setattr(
        DenseGeometry, "_sketch", lambda *a: calls.append(1) or sketch(*a)
    )
    pairwise(np.array([cloud(10, seed) for seed in range(6)]), n_jobs=1)
    assert len(calls) == 6


def test_pairs_that_do_not_converge_are_reported():
    spaces = [cloud(20, 1), np.ones((1, 1)), cloud(25, 2)]
    with pytest.warns(NotConvergedWarning, match=r"1 of the pairs.*\(0, 2\)") as caught:
        D = pairwise(spaces, max_iter=2)
    assert caught[0].message.pairs == [(0, 2)]
    assert D[0, 2] == ipg(spaces[0], spaces[2], max_iter=2).loss


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_the_work(n_jobs, monkeypatch):
    solved, solve = [], pairs.PairSolver.__call__

    def interrupting(*arguments):
        solved.append(1)
        if len(solved) == 5:
            _thread.interrupt_main()
        return solve(*arguments)

    monkeypatch.setattr(pairs.PairSolver, "__call__", interrupting)
    monkeypatch.setattr(tiles, "_TILE_POINTS", 60)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        pairwise(
            [cloud(20, seed) for seed in range(100)], n_jobs=n_jobs, progress=False
        )
    for thread in set(threading.enumerate()) - before:
        thread.join(0.5)
    assert len(solved) < 100 * 99 / 4


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"spaces": FAR}, ValueError, r"spaces\[0\] must be square"),
        ({"spaces": {"a": FAR}}, TypeError, "spaces must be a list"),
        ({"others": [FAR * np.nan]}, ValueError, r"others\[0\] contains NaN"),
        ({"weights": [None]}, ValueError, "weights must have 2 items"),
        (
            {"weights": [None, np.ones(9)]},
            ValueError,
            r"weights\[1\] must have the same",
        ),
        ({"others": [FAR], "weights": [None] * 3}, ValueError, "two lists"),
        (
            {"features": [np.ones(9), np.ones(8)]},
            ValueError,
            r"features\[1\] must have a",
        ),
        ({"features": [np.ones(9), np.ones((9, 2))]}, ValueError, "number of columns"),
        ({"features": [np.ones(9), np.full(9, np.inf)]}, ValueError, "NaN or infinity"),
        ({"features": [np.arange(9)] * 2, "metric": "cosine"}, ValueError, "no cosine"),
        ({"spaces": [FAR] * 10**6}, ValueError, "GiB"),
        ({"n_jobs": 0}, ValueError, "n_jobs must not"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        pairwise(**{"spaces": [FAR, FAR]} | arguments)


@pytest.mark.heavy
@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("backend", ["loky", "dask"])
def test_processes_and_a_cluster_give_the_same_losses(backend):
    from dask.distributed import Client

    expected = pairwise(SPACES, features=FEATURES, n_jobs=1)
    cluster = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=2, **cluster) as client:
        with joblib.parallel_config(backend, n_jobs=2):
            assert (pairwise(SPACES, features=FEATURES) == expected).all()
        loaded = client.run(lambda: "solvers_pkg.gw.pairs" in __import__("sys").modules)
    assert any(loaded.values()) == (backend == "dask")


def test_every_small_input_runs_the_one_compiled_function():
    from solvers_pkg.gw.tuned.numba_pair import solve

    frozen = np.asfortranarray(SPACES[3])
    frozen.flags.writeable = False
    ipg(
        frozen, SPACES[1], None, WEIGHTS[1] / 3, M=RNG.random((12, 8)).T, tol=0, alpha=1
    )
    ipg(SPACES[5], SPACES[0], max_iter=np.int32(7), options=Options(growth=2))
    assert len(solve.signatures) == 1

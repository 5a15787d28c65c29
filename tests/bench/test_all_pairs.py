"""All pairs of a collection as a task, and FUGAL."""

import numpy as np
import ot
import pytest
from benchopt_runs import copy_from_root, last_rows, run
from gw_oracles import cloud
from scipy import sparse

from solvers_pkg.bench import all_pairs
from solvers_pkg.bench.gw import arrays
from solvers_pkg.bench.outcomes import Skip
from solvers_pkg.bench.peers import fugal, many_pairs
from solvers_pkg.bench.peers.pot import cg
from solvers_pkg.data.instance import GWCollection
from solvers_pkg.data.random_graphs import paper_graphs, power_law_graphs
from solvers_pkg.gw import pairwise
from solvers_pkg.gw.quality import neighbour_accuracy, task_scores, wrong_edges

SPACES = [scale * cloud(n, n) for scale in (1, 9) for n in (6, 8, 9)]
COLLECTION = GWCollection(SPACES, truth={"labels": np.array(list("aaabbb"))})
ABOVE = np.triu_indices(6, 1)


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def scores(iterate, collection=COLLECTION):
    return all_pairs.collection_scores(collection, iterate.point)


def cg_mean():
    pairs = zip(*ABOVE, strict=True)
    return np.mean(
        [ot.gromov.gromov_wasserstein2(SPACES[i], SPACES[j]) for i, j in pairs]
    )


@pytest.mark.parametrize("features", [None, [C[:, :2] for C in SPACES]])
def test_the_objective_recomputes_ipgs_losses(features):
    collection = GWCollection(SPACES, features, alpha=0.4)
    found = scores(all_pairs.by_pairwise(collection), collection)
    expected = pairwise(SPACES, features=features, alpha=0.4)[ABOVE].mean()
    assert found["value"] == pytest.approx(expected) and not found["infeasible"]


def test_a_loop_over_cg_and_pots_batches():
    looped = all_pairs.in_a_loop(COLLECTION, lambda pair: cg(*arrays(pair)))
    assert scores(looped)["value"] == pytest.approx(cg_mean()) and looped.converged
    batched = scores(many_pairs.pot_batch(COLLECTION, 0.1, 10))
    assert batched["value"] == pytest.approx(cg_mean(), rel=0.05)


@pytest.mark.heavy
def test_cajal_reaches_cgs_losses():
    assert scores(many_pairs.cajal(COLLECTION))["value"] == pytest.approx(cg_mean())


def test_missing_plans_are_flagged_and_gain_nothing():
    found = all_pairs.collection_scores(COLLECTION, sparse.csr_array((46, 46)))
    assert found["infeasible"]
    assert found["value"] == pytest.approx(all_pairs.mean_product_loss(COLLECTION))


def test_neighbours_that_tie_share_the_vote():
    losses = np.array([[0, 1, 1], [1, 0, 2], [1, 2, 0]], float)
    assert neighbour_accuracy(losses, np.array(list("aab"))) == (0.5 + 1 + 0) / 3


def test_wrong_edges_are_those_of_a_symmetric_difference():
    rng = np.random.default_rng(0)
    A, B = (rng.random((n, n)) < 0.3 for n in (9, 7))
    matching = rng.permutation([-1, -1, *range(7)])
    names = [j if j >= 0 else f"row {i}" for i, j in enumerate(matching)]
    for first, second, kind in (A, B, tuple), (A | A.T, B | B.T, frozenset):
        moved = {kind((names[i], names[k])) for i, k in np.argwhere(first) if i != k}
        own = {kind((j, k)) for j, k in np.argwhere(second) if j != k}
        graphs = map(sparse.csr_array, (2.0 * first, second))
        assert wrong_edges(*graphs, matching) == len(moved ^ own)


def test_fugal_aligns_graphs_also_of_unequal_sizes():
    x = power_law_graphs(40, noise=0.02)
    iterate = fugal.fugal(x.C1, x.C2)
    assert (
        iterate.converged
        and task_scores(x.truth, iterate.point.toarray())["accuracy"] == 1
    )
    assert fugal.fugal(x.C1, x.C2[1:, 1:]).point.count_nonzero() == 39
    with pytest.raises(Skip, match="not distances"):
        fugal.check(paper_graphs(10))


@pytest.mark.heavy
def test_a_users_collection_through_benchopt(tmp_path):
    (folder := tmp_path / "spaces").mkdir()
    for k, C in enumerate(SPACES):
        np.save(folder / f"{k}.npy", C)
    (labels := tmp_path / "labels.csv").write_text("0,a\n1,a\n2,a\n3,b\n4,b\n5,b\n")
    names = "iPG", "POT-CG", "POT-batch", "CAJAL", "function", "SciPy-FAQ"
    rows = run(
        copy_from_root("benchmark_gw", tmp_path),
        *("-d", f"collection[path='{folder}',kind=matrices,labels='{labels}']"),
        *("-o", "GW[budget=60]", "--no-cache"),
        *(word for name in names for word in ("-s", name)),
        OMP_NUM_THREADS=2,
    )
    last = last_rows(rows)
    skipped = last.status == "skipped"
    assert set(last.index[skipped]) == {"SciPy-FAQ", "iPG[variant=paper]"}
    assert last.value["POT-CG"] == pytest.approx(cg_mean())
    np.testing.assert_allclose(last.value[~skipped], cg_mean(), rtol=0.05)
    assert last.neighbour_accuracy[~skipped].min() >= 0.5

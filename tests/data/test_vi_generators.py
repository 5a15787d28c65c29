import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph
from sklearn.linear_model import LogisticRegression

from solvers_pkg.data.classification import (
    breast_cancer,
    shuffle_samples,
    simulated_svm,
    svm_arguments,
)
from solvers_pkg.data.operators import huber_constraints, monotone_affine, random_game
from solvers_pkg.data.road_grid import grid_network


@pytest.mark.parametrize(
    ("shape", "error"), [("sparse", 0.15), ("gisette", 0.03), ("susy", 0.21)]
)
def test_labels_are_noisy_but_learnable_without_an_intercept(shape, error):
    X, y = simulated_svm(shape, 4000, 40)
    model = LogisticRegression(fit_intercept=False, max_iter=500).fit(X, y)
    assert sparse.issparse(X) == (shape == "sparse")
    assert 1 - model.score(X, y) == pytest.approx(error, abs=0.03)


@pytest.mark.parametrize("shape", ["sparse", "gisette", "susy"])
def test_the_smallest_problem_has_both_classes(shape):
    assert set(simulated_svm(shape, 2, 1)[1]) == {-1, 1}


def test_susy_is_generated_without_a_copy():
    tracemalloc.start()
    X, _ = simulated_svm("susy", 300_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert X.shape == (300_000, 18)
    assert peak < 1.3 * X.nbytes


def test_shuffling_keeps_each_label_with_its_sample():
    X, y = breast_cancer()
    X2, y2 = shuffle_samples(X, y, seed=0)
    assert not np.array_equal(y, y2)
    np.testing.assert_allclose(y @ X, y2 @ X2)


def test_penalties_may_come_as_yaml_text():
    assert svm_arguments(None, None, "1e-4", 0)["l1"] == 1e-4
    with pytest.raises(ValueError, match=r"l2 must lie in \[0, inf\), got -1"):
        svm_arguments(None, None, 0, -1)


@pytest.mark.parametrize("density", [1.0, 0.05])
def test_affine_operators_are_monotone_and_mostly_skew(density):
    A, b = monotone_affine(200, density=density)
    assert sparse.issparse(A) == (density < 1)
    A = sparse.csr_array(A).toarray()
    assert np.mean(A != 0) == pytest.approx(density, rel=0.25)
    assert abs(np.linalg.eigvalsh(A + A.T)[0]) < 1e-10
    assert np.linalg.norm(A - A.T) > 2 * np.linalg.norm(A + A.T)
    assert b.shape == (200,)


def test_huber_constraints_are_feasible_even_when_tall():
    A, b = huber_constraints(30, 10)
    np.testing.assert_allclose(A @ np.linalg.lstsq(A, b)[0], b)


def test_game_sizes_are_checked():
    assert random_game(3, 5).shape == (3, 5)
    with pytest.raises(ValueError, match="m must be at least 1, got 0"):
        random_game(0, 5)


def test_every_trip_on_the_grid_has_a_path():
    road = grid_network(4)
    graph = sparse.csr_array((road.length, (road.tail, road.head)))
    assert (graph.nnz, len(road.demand)) == (48, 56)
    assert csgraph.connected_components(graph, connection="strong")[0] == 1
    assert np.all(road.origins != road.destinations)

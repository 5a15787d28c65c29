from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from solvers_pkg.gw.quality import column_order, round_to_matching, task_scores


def test_no_truth_gives_no_scores():
    assert task_scores({}, np.eye(2)) == task_scores(None, np.eye(2)) == {}


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 5), st.integers(1, 5), st.integers(0, 999))
def test_rounding_finds_the_heaviest_matching(n, m, seed):
    plan = np.random.default_rng(seed).random((n, m))
    matching = round_to_matching(plan)
    wide = plan if n <= m else plan.T
    rows, columns = (range(size) for size in wide.shape)
    best = max(wide[rows, chosen].sum() for chosen in permutations(columns, len(rows)))
    assert sum(plan[i, j] for i, j in enumerate(matching) if j >= 0) == pytest.approx(
        best
    )


def test_accuracy_counts_only_rows_with_a_partner():
    truth = {"partner": np.array([1, -1, 0, 3])}
    assert task_scores(truth, np.eye(4)[[1, 0, 2, 3]]) == {"accuracy": 2 / 3}


def test_correspondence_error_is_mean_distance_over_diameter():
    line = np.array([0.0, 1, 4])
    truth = {"partner": np.array([2, 0, 1]), "distances": abs(line[:, None] - line)}
    plan = np.array([[0, 0, 2], [1, 1, 0], [1, 1, 0]]) / 6
    assert task_scores(truth, plan)["correspondence_error"] == pytest.approx(2 / 6 / 4)


def test_ami_ignores_the_names_of_groups():
    truth = {"classes": np.array([5, 5, 7, 7, 9, 9])}
    assert task_scores(truth, np.eye(3)[[2, 2, 0, 0, 1, 1]])["ami"] == pytest.approx(1)
    assert task_scores(truth, np.ones((6, 3)))["ami"] == 0


def test_single_cell_scores_follow_their_definitions():
    rng = np.random.default_rng(0)
    n = 30
    features, types = rng.normal(size=(n, 3)), rng.integers(1, 4, n)
    partner, plan = rng.permutation(n), rng.random((n, n)) ** 20
    truth = {
        "partner": partner,
        "features": features,
        "types": types,
        "row_types": types[partner],
    }
    x = np.array([np.average(features, axis=0, weights=row) for row in plan])
    y = features[partner]
    shares = [
        sum(np.linalg.norm(a[i] - b[j]) < np.linalg.norm(a[i] - b[i]) for j in range(n))
        / (n - 1)
        for a, b in ((x, y), (y, x))
        for i in range(n)
    ]
    transfer = KNeighborsClassifier(5).fit(features, types).score(x, types[partner])
    scores = task_scores(truth, plan)
    assert scores["foscttm"] == pytest.approx(np.mean(shares))
    assert scores["label_transfer"] == pytest.approx(transfer)
    assert task_scores(truth, np.ones((n, n)))["foscttm"] == pytest.approx(
        0.5, abs=0.05
    )


def test_column_order_puts_partners_first():
    assert column_order({"partner": np.array([3, -1, 0, 3])}, 5).tolist() == [
        3,
        0,
        1,
        2,
        4,
    ]
    assert column_order({}, 3).tolist() == [0, 1, 2]

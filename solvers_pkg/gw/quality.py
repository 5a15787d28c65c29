"""How well a plan does the task behind a data set, judged by its ground truth.

The truth is a mapping of plain arrays. Its keys decide the scores:

==========================  ========================================================
partner                     accuracy; row i belongs with column partner[i], or -1
partner, distances          correspondence_error; distances among the columns
partner, features           foscttm; the features are the columns'
features, types, row_types  label_transfer; the types of the columns and of the rows
graphs                      wrong_edges; the adjacency matrices of both sides
classes                     ami; the true group of each row
flow, distance, best_value  qap_gap; a quadratic assignment problem
best_loss                   no score; the least loss known, for the target
==========================  ========================================================
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

Truth = Mapping[str, Any]

_TRANSFER_NEIGHBOURS = 5
# Losses that differ by less than this share of the largest are equal.
_TIED = 1e-10


def task_scores(truth: Truth | None, plan: np.ndarray) -> dict[str, float]:
    """Every score that `truth` defines, for a dense, finite, nonnegative plan."""
    truth = truth or {}
    scores = {}
    if truth.keys() & {"partner", "graphs"}:
        matching = round_to_matching(plan)
    if "partner" in truth:
        partner = truth["partner"]
        known = partner >= 0
        scores["accuracy"] = np.mean(matching[known] == partner[known])
    if "graphs" in truth:
        first, second = truth["graphs"]
        scores["wrong_edges"] = wrong_edges(first, second, matching)
    if "distances" in truth:
        scores["correspondence_error"] = _correspondence_error(truth, plan)
    if "features" in truth:
        scores.update(_single_cell_scores(truth, plan))
    if "classes" in truth:
        from sklearn.metrics import adjusted_mutual_info_score

        scores["ami"] = adjusted_mutual_info_score(
            truth["classes"], plan.argmax(axis=1)
        )
    if "best_value" in truth:
        scores["qap_gap"] = _qap_gap(truth, plan)
    return {name: float(value) for name, value in scores.items()}


def wrong_edges(graph1: Any, graph2: Any, matching: np.ndarray) -> int:
    """The edges of either graph that the matching does not map onto an edge of the other.

    Weights and self-loops do not count. If both graphs are symmetric, an edge counts once.
    """
    A, B = (
        sparse.csr_array(sparse.triu(G, 1) + sparse.tril(G, -1) != 0)
        for G in (graph1, graph2)
    )
    (rows,) = np.nonzero(matching >= 0)
    shared = A[rows][:, rows].multiply(B[matching[rows]][:, matching[rows]])
    is_symmetric = not (A != A.T).nnz and not (B != B.T).nnz
    return (A.nnz + B.nnz - 2 * shared.count_nonzero()) // (2 if is_symmetric else 1)


def neighbour_accuracy(losses: np.ndarray, labels: np.ndarray) -> float:
    """The share of spaces whose nearest other one has their label; ties share the vote."""
    losses = losses + np.diag(np.full(len(losses), np.inf))
    rounding = _TIED * losses[np.isfinite(losses)].max()
    nearest = losses <= losses.min(axis=1, keepdims=True) + rounding
    agree = nearest & (labels[:, None] == labels)
    return float(np.mean(agree.sum(axis=1) / nearest.sum(axis=1)))


def true_plan(truth: Truth, p: np.ndarray, q: np.ndarray) -> sparse.csr_array | None:
    """Each row's mass on its true column; None if the truth names no columns.

    The columns get their own mass only if the truth is one to one and keeps the weights.
    """
    if "partner" in truth:
        column = truth["partner"]
    elif "classes" in truth:
        # Columns have no names, so the heaviest class takes the heaviest column.
        group = np.unique(truth["classes"], return_inverse=True)[1]
        place = np.argsort(np.argsort(-np.bincount(group, p)))
        column = np.append(np.argsort(-q), -1)[np.minimum(place, len(q))][group]
    else:
        return None
    (rows,) = np.nonzero(column >= 0)
    return sparse.csr_array((p[rows], (rows, column[rows])), shape=(len(p), len(q)))


def round_to_matching(plan: np.ndarray) -> np.ndarray:
    """The column of each row in the matching of most mass; -1 for rows left over."""
    heaviest = plan.argmax(axis=1)
    if np.bincount(heaviest).max() == 1:
        return heaviest
    rows, columns = linear_sum_assignment(plan, maximize=True)
    matching = np.full(len(plan), -1)
    matching[rows] = columns
    return matching


def column_order(truth: Truth | None, n_columns: int) -> np.ndarray:
    """The order of columns in which the true matching, if any, is the diagonal."""
    partner = (truth or {}).get("partner", np.empty(0, dtype=int))
    columns = np.concatenate([partner[partner >= 0], np.arange(n_columns)])
    return columns[np.sort(np.unique(columns, return_index=True)[1])]


def _correspondence_error(truth: Truth, plan: np.ndarray) -> float:
    """Mean distance from where the mass goes to where it belongs, over the diameter."""
    known = truth["partner"] >= 0
    distances, mass = truth["distances"], plan[known]
    moved = np.vdot(mass, distances[truth["partner"][known]])
    return moved / (mass.sum() * distances.max() or 1.0)


def _single_cell_scores(truth: Truth, plan: np.ndarray) -> dict[str, float]:
    """Scores of the rows' barycentric projection among the columns' features."""
    projected = plan @ truth["features"] / plan.sum(axis=1, keepdims=True)
    distances, scores = cdist(projected, truth["features"]), {}
    (paired,) = np.nonzero(truth.get("partner", np.empty(0)) >= 0)
    if len(paired) > 1:
        scores["foscttm"] = _foscttm(
            distances[np.ix_(paired, truth["partner"][paired])]
        )
    if "types" in truth:
        k = min(_TRANSFER_NEIGHBOURS, distances.shape[1])
        nearest = np.argpartition(distances, k - 1, axis=1)[:, :k]
        names, numbers = np.unique(truth["types"], return_inverse=True)
        votes = np.eye(len(names))[numbers[nearest]].sum(axis=1)
        scores["label_transfer"] = np.mean(
            names[votes.argmax(axis=1)] == truth["row_types"]
        )
    return scores


def _foscttm(distances: np.ndarray) -> float:
    """The share of cells closer than the true match, which is on the diagonal."""
    own, n = distances.diagonal(), len(distances)
    # Ties count half, or a plan that sends all cells to one place would look good.
    closer = sum(
        np.sum(distances < d) + (np.sum(distances == d) - n) / 2
        for d in (own[:, None], own[None, :])
    )
    return closer / (2 * n * (n - 1))


def _qap_gap(truth: Truth, plan: np.ndarray) -> float:
    """Relative excess over the best known value; absolute where that value is 0."""
    place = round_to_matching(plan)
    value = np.vdot(truth["flow"], truth["distance"][np.ix_(place, place)])
    return (value - truth["best_value"]) / (abs(truth["best_value"]) or 1.0)

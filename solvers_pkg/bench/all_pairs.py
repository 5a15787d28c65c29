"""The task of comparing all pairs in a collection: running a solver, and scoring it.

An answer is one sparse array, whose block (i, j) is the plan of the spaces i < j.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, repeat
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.threads import thread_count
from solvers_pkg.bench.thumbnail import thumbnail
from solvers_pkg.data.instance import GWCollection, GWInstance, uniform_instance
from solvers_pkg.gw import NotConvergedWarning, pairwise, quality, scoring
from solvers_pkg.gw.tiles import Answer, Group, solve_table


def pair(collection: GWCollection, i: int, j: int) -> GWInstance:
    features, M = collection.features, None
    if features is not None:
        M = cdist(features[i], features[j], collection.metric)
    C1, C2 = collection.spaces[i], collection.spaces[j]
    return uniform_instance(C1, C2, M=M, alpha=collection.alpha)


def places(collection: GWCollection) -> Iterator[tuple[int, int]]:
    return combinations(range(len(collection.spaces)), 2)


def by_pairwise(collection: GWCollection, **options: Any) -> Iterate:
    """iPG's answer."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", NotConvergedWarning)
        _, plans = pairwise(
            collection.spaces,
            features=collection.features,
            alpha=collection.alpha,
            metric=collection.metric,
            n_jobs=thread_count(),
            progress=False,
            return_plans=True,
            **options,
        )
    converged = not any(w.category is NotConvergedWarning for w in caught)
    return Iterate(plans, converged=converged)


@dataclass(frozen=True)
class _OnePair:
    """Hands two members to a solver of one pair."""

    solve: Callable[[GWInstance], Iterate]
    metric: str
    alpha: float

    def __call__(self, first: tuple[Any, Any], second: tuple[Any, Any]) -> Answer:
        spaces, features = map(list, zip(first, second, strict=True))
        both = GWCollection(
            spaces, None if first[1] is None else features, self.metric, self.alpha
        )
        iterate = self.solve(pair(both, 0, 1))
        return answer(scoring.dense(iterate.point), iterate.converged)


def entries(plan: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, cols = plan.nonzero()
    return plan[rows, cols], rows, cols


def answer(plan: np.ndarray, converged: bool) -> Answer:
    """A peer's dense plan. Its loss is left to the objective."""
    return Answer(0.0, converged, entries(plan))


def in_a_loop(
    collection: GWCollection, solve: Callable[[GWInstance], Iterate]
) -> Iterate:
    """The answer of a solver of one pair, in as many processes as iPG has workers."""
    features: Any = collection.features or repeat(None)
    members = list(zip(collection.spaces, features, strict=False))
    return over_workers(
        _OnePair(solve, collection.metric, collection.alpha), members, collection.sizes
    )


def over_workers(
    solve: Callable[[Any, Any], Answer], members: list[Any], sizes: list[int]
) -> Iterate:
    table = solve_table(solve, Group(members, sizes), None, thread_count(), "processes")
    return Iterate(table.plans, converged=not table.unconverged)


def mean_product_loss(collection: GWCollection) -> float:
    """The mean over all pairs of the loss of p qᵀ."""
    pairs = (pair(collection, *place) for place in places(collection))
    losses = [scoring.product_loss(x.C1, x.C2, x.p, x.q, x.M, x.alpha) for x in pairs]
    return float(np.mean(losses))


def collection_scores(collection: GWCollection, plans: Any) -> dict[str, Any]:
    """The mean loss of the plans, each rounded onto its polytope, and what follows from them."""
    ends, count = np.cumsum([0, *collection.sizes]), len(collection.spaces)
    if plans.shape != (ends[-1], ends[-1]):
        raise ValueError(
            f"the plans must be blocks of one {ends[-1]} x {ends[-1]} array"
        )
    losses, violation = np.zeros((count, count)), 0.0
    for i in range(count):
        strip = scoring.dense(plans[ends[i] : ends[i + 1]])
        for j in range(i + 1, count):
            x, raw = pair(collection, i, j), strip[:, ends[j] : ends[j + 1]]
            violation = max(violation, scoring.violation(raw, x.p, x.q))
            plan = scoring.rounded(raw, x.p, x.q)
            losses[i, j] = losses[j, i] = scoring.loss(x.C1, x.C2, plan, x.M, x.alpha)
    scores = {
        "value": losses.sum() / (count * (count - 1)),
        "violation": violation,
        "infeasible": float(violation > scoring.INFEASIBLE),
        "thumbnail": thumbnail(losses, np.arange(count)),
    }
    if "labels" in collection.truth:
        scores["neighbour_accuracy"] = quality.neighbour_accuracy(
            losses, collection.truth["labels"]
        )
    return scores

"""The losses of all pairs in a collection, or between two."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from .. import arguments
from ..memory import require_memory
from ..threads import serial_blas
from .api import checked_effort
from .kernels import kernels_for
from .options import DEFAULTS, Options
from .plan import Array
from .problem import Problem, require_equal_masses
from .space import Space, square_matrix
from .tiles import Answer, Group, pair_count, solve_table, worker_count
from .tuned.solve import Solver, require_search_room

#: SciPy's metrics that need nothing but the two rows.
METRICS = ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine", "hamming")
_PAIRS_NAMED = 5
# Rough seconds: Python's part of a pair of either kind, and starting processes.
_COMPILED_PAIR, _OTHER_PAIR, _START_UP = 3e-5, 1e-2, 3.0
_FEW_THREADS = 4


class NotConvergedWarning(RuntimeWarning):
    """Some pairs ended at `max_iter`. `pairs` lists their (row, column) in the result."""

    def __init__(self, pairs: list[tuple[int, int]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs

    def __str__(self) -> str:
        named = ", ".join(map(str, self.pairs[:_PAIRS_NAMED]))
        more = ", ..." if len(self.pairs) > _PAIRS_NAMED else ""
        return f"{len(self.pairs):,} of the pairs did not converge: {named}{more}"


class Member(NamedTuple):
    space: Space
    features: Array  #: (n, d) or None


@dataclass
class PairSolver:
    """The arguments that all pairs share."""

    alpha: float
    metric: str
    n_starts: int
    seed: int
    tol: float
    max_iter: int
    options: Options
    keeps_plans: bool
    #: Set once the caller has left. Unlike processes, threads cannot be killed.
    is_over: bool = False

    def __call__(self, first: Member, second: Member) -> Answer:
        if self.is_over:
            return Answer(np.nan, False)
        M = None
        if first.features is not None:
            from scipy.spatial.distance import cdist

            M = cdist(first.features, second.features, self.metric)
        problem = Problem(first.space, second.space, M, self.alpha, None, ordered=True)
        solver = Solver(problem, self.seed, self.tol, self.max_iter, None, self.options)
        runs = (solver.quickly(k, lambda _: self.is_over) for k in range(self.n_starts))
        loss, converged, plan = min(runs, key=itemgetter(0))
        return Answer(
            loss, converged, problem.entries(plan) if self.keeps_plans else None
        )


def pairwise(
    spaces: Sequence[Array],
    others: Sequence[Array] | None = None,
    weights: Any = None,
    features: Any = None,
    alpha: float = 0.5,
    n_jobs: int | None = None,
    *,
    metric: str = "euclidean",
    n_starts: int = 1,
    seed: int = 0,
    tol: float | None = None,
    max_iter: int | None = None,
    progress: bool = True,
    return_plans: bool = False,
    options: Options = DEFAULTS,
) -> Any:
    """The (fused) Gromov-Wasserstein loss of each pair, as `ipg` gives it.

    Parameters
    ----------
    spaces, others : lists of N and of K square matrices or `Points`, of any sizes
        Without `others`, each pair of `spaces` is solved once.
    weights : a list with an (n,) array or None for each space
        Uniform by default; all must have the same sum. With `others`, two such lists.
    features : a list with an (n, d) array for each space
        For fused GW, whose M is their distance in `metric`. With `others`, two such lists.
    alpha : float
        The weight of the GW term; used only with `features`.
    n_jobs : int
        The number of workers, as in joblib. By default, that of an enclosing
        `joblib.parallel_config`, or else as many as BLAS has threads.
    metric : one of `METRICS`
    n_starts, seed, tol, max_iter, options
        As for `ipg`.
    progress : bool
        Whether a call that takes seconds shows a bar.
    return_plans : bool

    Returns
    -------
    losses : (N, N) array, symmetric with a zero diagonal; or (N, K) with `others`
    plans : CSR array, with `return_plans`; None if there is no pair
        Its block (i, j) is the plan of that pair. Without `others`, only for i < j.

    Warns
    -----
    NotConvergedWarning
        Its pairs still have the loss of a feasible plan.
    """
    alpha = arguments.number(alpha, "alpha", 0, 1)
    arguments.choice(metric, "metric", METRICS)
    arguments.flag(progress, "progress")
    arguments.flag(return_plans, "return_plans")
    if n_jobs is not None and not arguments.count(n_jobs, "n_jobs", -sys.maxsize):
        raise ValueError("n_jobs must not be 0")
    tol, max_iter = checked_effort(tol, max_iter, n_starts, seed, is_tuned=True)
    given = {"spaces": _listed(spaces, "spaces")}
    if others is not None:
        given["others"] = _listed(others, "others")
    n, m = len(given["spaces"]), len(given.get("others", given["spaces"]))
    require_memory(8 * n * m, f"a table of {n:,} x {m:,} losses")
    all_weights = _for_each(weights, "weights", len(given))
    all_features = _for_each(features, "features", len(given))
    with serial_blas():
        named = zip(given.items(), all_weights, all_features, strict=True)
        lists = [_members(*arrays, options) for arrays in named]
    _check_together([member for members in lists for member in members], metric)
    solve = PairSolver(
        alpha, metric, n_starts, seed, tol, max_iter, options, return_plans
    )
    groups = [Group(members, [m.space.size for m in members]) for members in lists]
    rows, columns = groups[0], None if others is None else groups[1]
    workers = worker_count(n_jobs)
    prefer = _threads_or_processes(rows, columns, workers, options)
    try:
        table = solve_table(solve, rows, columns, workers, prefer, progress)
    finally:
        solve.is_over = True
    if table.unconverged:
        warnings.warn(NotConvergedWarning(table.unconverged), stacklevel=2)
    return (table.losses, table.plans) if return_plans else table.losses


def _threads_or_processes(
    rows: Group, columns: Group | None, workers: int, options: Options
) -> str:
    """Threads wait for each other whenever Python runs, but processes take seconds to start."""
    compiled = 1.0  # as a share of the pairs
    for sizes in rows.sizes, (columns or rows).sizes:
        compiled *= sum(n <= options.small_size for n in sizes) / max(len(sizes), 1)
    each = (1 - compiled) * _OTHER_PAIR
    # Python's part of a compiled pair is so short that it holds up only many threads.
    if workers > _FEW_THREADS:
        each += compiled * _COMPILED_PAIR
    return "processes" if each * pair_count(rows, columns) > _START_UP else "threads"


def _for_each(value: Any, name: str, count: int) -> list[tuple[str, Any]]:
    """An argument's name and its value, for `spaces` and for any `others`."""
    if count == 1:
        return [(name, value)]
    lists = (None, None) if value is None else _listed(value, name)
    if len(lists) != 2:
        raise ValueError(
            f"with others, {name} must be two lists: for spaces and for others"
        )
    return [(f"{name}[{k}]", lists[k]) for k in range(2)]


def _listed(values: Any, name: str, length: int | None = None) -> list[Any]:
    if not isinstance(values, Sequence | np.ndarray) or isinstance(values, str):
        raise TypeError(f"{name} must be a list, got {type(values).__name__}")
    if length not in (None, len(values)):
        raise ValueError(
            f"{name} must have {length} items, one a space; got {len(values)}"
        )
    return list(values)


def _members(
    spaces: tuple[str, Any],
    weights: tuple[str, Any],
    features: tuple[str, Any],
    options: Options,
) -> list[Member]:
    """One list's spaces, checked and prepared. Each argument is a name and a value."""
    kernels, matrices = kernels_for("numba"), spaces[1]
    all_weights, all_features = (
        [None] * len(matrices)
        if values is None
        else _listed(values, name, len(matrices))
        for name, values in (weights, features)
    )
    members = []
    for k, (C, p, X) in enumerate(
        zip(matrices, all_weights, all_features, strict=True)
    ):
        C = square_matrix(C, name := f"{spaces[0]}[{k}]")
        require_search_room(kernels, C, C, [], options.short_run, options)
        space = Space(kernels, C, p, (name, f"{weights[0]}[{k}]"), options)
        if features[1] is not None:
            X = _features(X, f"{features[0]}[{k}]", space.size)
        space.prepare()
        members.append(Member(space, X))
    return members


def _features(X: Array, name: str, size: int) -> np.ndarray:
    X = arguments.real_array(X, name)
    X = np.asarray(X.toarray() if hasattr(X, "nnz") else X, dtype=np.float64)
    if X.ndim not in (1, 2) or len(X) != size or not X.size:
        raise ValueError(
            f"{name} must have a row for each of {size} points, got {X.shape}"
        )
    if not np.isfinite(X).all():
        raise ValueError(f"{name} contains NaN or infinity")
    return X.reshape(size, -1)


def _check_together(members: list[Member], metric: str) -> None:
    """Refuse now what some pair would refuse later."""
    if not members:
        return
    by_mass = sorted((member.space for member in members), key=lambda space: space.mass)
    require_equal_masses(by_mass[0], by_mass[-1])
    widths = {None if X is None else X.shape[1] for _, X in members}
    if len(widths) > 1:
        raise ValueError(f"all features must have one number of columns, got {widths}")
    for space, X in members:
        if metric == "cosine" and X is not None and not X.any(axis=1).all():
            raise ValueError(
                f"a point of {space.name} has zero features, and so no cosine"
            )

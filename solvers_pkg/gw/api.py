"""The public call: it checks a problem, runs iPG from each start and keeps the best plan."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from .. import arguments
from ..devices import on_gpu, resolve_backend
from .footprint import require_room
from .geometry.points import Points
from .kernels import kernels_for
from .options import DEFAULTS, Options
from .plan import Array, Plan
from .problem import Problem
from .result import GWResult, History, Outcome, Progress, Record
from .space import Space, square_matrix
from .tuned import solve as tuned

#: The paper's variants, and the solver of their projections.
PAPER_VARIANTS = {"paper": "newton", "paper-accelerated": "accelerated"}
# BLAS shares no product of smaller matrices among its threads.
_UNTHREADED = 60


def ipg(
    C1: Array | Points,
    C2: Array | Points,
    p: Array = None,
    q: Array = None,
    *,
    M: Array = None,
    alpha: float = 0.5,
    variant: str = "tuned",
    init: Array = None,
    n_starts: int = 1,
    seed: int = 0,
    tol: float | None = None,
    max_iter: int | None = None,
    step: float | None = None,
    backend: str = "auto",
    callback: Callable[[Progress], Any] | None = None,
    options: Options = DEFAULTS,
) -> GWResult:
    """Minimise the (fused) Gromov-Wasserstein loss by inexact projected gradient.

    Over plans T ≥ 0 with row sums p and column sums q, the loss is
    ``GW(T) = Σ (C1[i,k] - C2[j,l])² T[i,j] T[k,l]``, or with M,
    ``(1 - alpha) <M, T> + alpha GW(T)``.

    Parameters
    ----------
    C1, C2 : (n, n) and (m, m) arrays, dense or sparse, of any real dtype; or `Points`
    p, q : (n,) and (m,) arrays
        Nonnegative weights with equal sums; uniform by default.
    M : (n, m) array
        The cost between the two sets of points, for fused GW; inf forbids a pair.
    alpha : float
        The weight of the GW term; used only with M.
    variant : str
        "tuned"; or the algorithm of Liang and Yang (2026), which projects by Newton's
        method as "paper" and by Nesterov's as "paper-accelerated".
    init : (n, m) array
        A plan to descend from, in place of the first start.
    n_starts, seed : int
        The number of starts, of which the lowest loss is kept, and their seed. If
        "tuned", each is itself a race between a few cheap ones.
    tol : float
        A bound on the Frank-Wolfe gap, relative both to the spread of the data and to
        the loss; 1e-10 by default, and 1e-7 for the paper's variants.
    max_iter : int
        A limit for each start; 20,000 by default, and 5,000 for the paper's variants.
    step : float
        1/γ for the gradient -2 C1 T C2: the first step if "tuned", else every step.
    backend : str
        "numpy", "numba", "cupy", or "auto": CuPy for its arrays, else Numba.
    callback : callable
        Given a `Progress` after each iteration; a true result stops the run.
    options : Options
        The tuning values of "tuned".

    Returns
    -------
    GWResult
    """
    is_tuned = (
        arguments.choice(variant, "variant", ("tuned", *PAPER_VARIANTS)) == "tuned"
    )
    alpha = arguments.number(alpha, "alpha", 0, 1)
    tol, max_iter = checked_effort(tol, max_iter, n_starts, seed, is_tuned)
    if step is not None:
        arguments.number(step, "step", strict=True)
    given = [X.X if isinstance(X, Points) else X for X in (C1, C2, p, q, M, init)]
    kernels = kernels_for(resolve_backend(backend, *given))
    C1, C2 = square_matrix(C1, "C1"), square_matrix(C2, "C2")
    others = [X for X in (M, init) if X is not None]
    if is_tuned:
        tuned.require_search_room(kernels, C1, C2, others, max_iter, options)
    else:
        require_room(kernels, C1, C2, others, plans=14, factors=3, densifies=True)
    first = Space(kernels, C1, p, ("C1", "p"), options)
    second = Space(kernels, C2, q, ("C2", "q"), options)
    deliver = (lambda X: X) if any(map(on_gpu, given)) else kernels.to_host
    best: Outcome | None = None
    n_iter = 0

    def current_plan() -> Array:
        plan: Plan = best.plan if best else problem.feasible(history.plan())
        return deliver(problem.restore(plan))

    def report(record: Record) -> bool:
        nonlocal n_iter
        n_iter += 1
        return bool(callback and callback(Progress(n_iter, record, current_plan)))

    is_threaded = is_tuned and max(first.size, second.size) > _UNTHREADED
    with kernels.threads() if is_threaded else nullcontext():
        problem = Problem(first, second, M, alpha, init, ordered=is_tuned)
        solve: Callable[[int, History], Outcome]
        if is_tuned:
            solve = tuned.Solver(problem, seed, tol, max_iter, step, options)
        else:
            from . import paper  # it imports POT

            solve = paper.Solver(problem, seed, tol, step, PAPER_VARIANTS[variant])
        for index in range(n_starts):
            history = History(max_iter, report)
            outcome = solve(index, history)
            if best is None or _rank(outcome, tol) < _rank(best, tol):
                best, records = outcome, history.records
            if history.interrupted:
                break
    assert best is not None
    reason = best.stop_reason
    if history.interrupted and (n_starts > 1 or reason != "converged"):
        reason = "callback"
    return GWResult(
        plan=deliver(problem.restore(best.plan)),
        loss=best.loss,
        marginal_error=problem.mass * problem.marginal_error(best.plan),
        converged=reason == "converged",
        stop_reason=reason,
        n_iter=n_iter,
        history=records,
        prices=deliver(problem.restore_prices(best.prices)),
        choices=best.choices,
    )


def checked_effort(
    tol: float | None, max_iter: int | None, n_starts: int, seed: int, is_tuned: bool
) -> tuple[float, int]:
    """Check these arguments, and return `tol` and `max_iter` with their defaults."""
    default_tol, default_max_iter = (1e-10, 20_000) if is_tuned else (1e-7, 5000)
    tol = arguments.number(default_tol if tol is None else tol, "tol", 0, 1)
    max_iter = default_max_iter if max_iter is None else max_iter
    arguments.count(max_iter, "max_iter", 0)
    arguments.count(n_starts, "n_starts", 1)
    arguments.count(seed, "seed", 0)
    return tol, min(int(max_iter), sys.maxsize)


def _rank(outcome: Outcome, tol: float) -> tuple[float, bool]:
    """Between equal losses, prefer the start that converged."""
    converged = outcome.stop_reason == "converged"
    return outcome.loss - converged * tol * abs(outcome.loss), not converged

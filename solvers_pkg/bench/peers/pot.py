"""POT's Gromov-Wasserstein solvers. With `M`, each calls its fused twin."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.peers.gw_inputs import densify, loss_scale
from solvers_pkg.devices import load_cupy, resolve_backend
from solvers_pkg.gw.projection.rounding import round_to_polytope
from solvers_pkg.gw.scoring import dense

_TOL = 1e-9  # POT's default
_UNCAPPED_PIVOTS = 2**31 - 1
# The entropic solvers and BAPG log their error at iterations 1, 11, 21...
_CHECK_PERIOD = 10


def cg(
    C1: Any,
    C2: Any,
    p: np.ndarray,
    q: np.ndarray,
    M: Any = None,
    alpha: float = 0.5,
    *,
    max_iter: int = 10_000,
    n_starts: int = 1,
    seed: int = 0,
) -> Iterate:
    """Conditional gradient, best of `n_starts`; `max_iter` caps each start."""
    C1, C2 = densify(C1, C2)
    M = None if M is None else dense(M)
    options = {
        "max_iter": max_iter,
        # POT's absolute test would stop at once on small matrices, and is only lowered.
        "tol_abs": _TOL * min(loss_scale(C1, C2, M, alpha), 1.0),
        "numItermaxEmd": _UNCAPPED_PIVOTS,
    }
    best, best_loss, steps = None, np.inf, []
    for start in _starts(p, q, n_starts, seed):
        plan, log = _call("", C1, C2, p, q, M, alpha, G0=start, **options)
        steps.append(len(log["loss"]) - 1)
        if best is None or log["loss"][-1] < best_loss:
            best, best_loss = plan, log["loss"][-1]
    return Iterate(best, sum(steps), converged=max(steps) < max_iter)


def entropic(
    C1: Any,
    C2: Any,
    p: np.ndarray,
    q: np.ndarray,
    M: Any = None,
    alpha: float = 0.5,
    *,
    method: str,
    epsilon: float,
    max_iter: int = 1000,
    backend: str = "auto",
) -> Iterate:
    """`method` is "PGD", "PPA" or "BAPG"; `epsilon` is in units of `loss_scale`.

    With `backend="cupy"` the arrays go to the GPU and the plan comes back.
    """
    C1, C2 = densify(C1, C2)
    M = None if M is None else dense(M)
    on_gpu = resolve_backend(backend) == "cupy"
    if on_gpu:
        send = load_cupy().asarray
        C1, C2, p, q = send(C1), send(C2), send(p), send(q)
        M = None if M is None else send(M)
    prefix, options = (
        ("BAPG_", {}) if method == "BAPG" else ("entropic_", {"solver": method})
    )
    epsilon *= loss_scale(C1, C2, M, alpha)
    plan, log = _call(
        prefix,
        C1,
        C2,
        p,
        q,
        M,
        alpha,
        epsilon=epsilon,
        max_iter=max_iter,
        tol=_TOL,
        **options,
    )
    # A NaN error also ends POT's loop; the plan then shows it.
    stopped = not float(log["err"][-1]) > _TOL
    work = _CHECK_PERIOD * (len(log["err"]) - 1) + 1 if stopped else max_iter
    return Iterate(plan.get() if on_gpu else plan, work, converged=stopped)


def low_rank(
    points1: np.ndarray,
    points2: np.ndarray,
    p: np.ndarray,
    q: np.ndarray,
    *,
    rank: int,
    max_iter: int = 1000,
) -> Iterate:
    """A plan of low nonnegative rank, for the points' squared Euclidean distances."""
    from ot.gromov import lowrank_gromov_wasserstein_samples

    # A warning is POT's only sign that it ran into the cap.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        Q, R, g = lowrank_gromov_wasserstein_samples(
            dense(points1), dense(points2), p, q, rank=rank, numItermax=max_iter
        )
    capped = any("did not converge" in str(warning.message) for warning in caught)
    return Iterate((Q / g) @ R.T, max_iter if capped else np.nan, converged=not capped)


def _call(
    prefix: str, C1: Any, C2: Any, p: Any, q: Any, M: Any, alpha: float, **options: Any
) -> tuple[Any, dict[str, Any]]:
    from ot import gromov

    if M is None:
        solve = getattr(gromov, f"{prefix}gromov_wasserstein")
        return solve(C1, C2, p, q, log=True, **options)
    solve = getattr(gromov, f"{prefix}fused_gromov_wasserstein")
    return solve(M, C1, C2, p, q, alpha=alpha, log=True, **options)


def _starts(
    p: np.ndarray, q: np.ndarray, n_starts: int, seed: int
) -> Iterator[np.ndarray | None]:
    """POT's own start, then plans halfway to a random one, as in SciPy's FAQ."""
    yield None
    rng = np.random.default_rng(seed)
    for _ in range(n_starts - 1):
        noise = rng.uniform(0.0, 2.0, (len(p), len(q)))
        yield round_to_polytope(np.outer(p, q / q.sum()) * (1 + noise) / 2, p, q)

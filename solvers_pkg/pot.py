"""The tuned iPG behind the signatures of POT's Gromov-Wasserstein solvers.

docs/pot.md says what each argument and each key of the log means here.
"""

import sys
import warnings
from numbers import Real
from typing import Any

import numpy as np
import scipy.sparse
from ot.backend import get_backend
from scipy.linalg import issymmetric

from .arguments import choice, real_array
from .devices import on_gpu
from .gw import GWResult, ipg, reference, scoring
from .gw.api import PAPER_VARIANTS
from .gw.plan import Array
from .gw.result import Progress

__all__ = [
    "ipg_fused_gromov_wasserstein",
    "ipg_fused_gromov_wasserstein2",
    "ipg_gromov_wasserstein",
    "ipg_gromov_wasserstein2",
]

# A smaller Frank-Wolfe gap cannot be told from rounding.
_LEAST_TOL = 1e-12


def ipg_gromov_wasserstein(
    C1: Array,
    C2: Array,
    p: Array = None,
    q: Array = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    log: bool = False,
    armijo: bool = False,
    G0: Array = None,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    *,
    verbose: bool = False,
    numItermaxEmd: int | None = None,
    variant: str = "tuned",
    n_starts: int = 1,
    seed: int = 0,
) -> Any:
    """The Gromov-Wasserstein plan, as from `ot.gromov.gromov_wasserstein`."""
    return _solve(**locals(), is_fused=False, wants_loss=False)


def ipg_gromov_wasserstein2(
    C1: Array,
    C2: Array,
    p: Array = None,
    q: Array = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    log: bool = False,
    armijo: bool = False,
    G0: Array = None,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    *,
    verbose: bool = False,
    numItermaxEmd: int | None = None,
    variant: str = "tuned",
    n_starts: int = 1,
    seed: int = 0,
) -> Any:
    """The Gromov-Wasserstein loss, differentiable in `C1`, `C2`, `p` and `q`."""
    return _solve(**locals(), is_fused=False, wants_loss=True)


def ipg_fused_gromov_wasserstein(
    M: Array,
    C1: Array,
    C2: Array,
    p: Array = None,
    q: Array = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    alpha: float | Array = 0.5,
    armijo: bool = False,
    G0: Array = None,
    log: bool = False,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    *,
    verbose: bool = False,
    numItermaxEmd: int | None = None,
    variant: str = "tuned",
    n_starts: int = 1,
    seed: int = 0,
) -> Any:
    """The fused plan, as from `ot.gromov.fused_gromov_wasserstein`."""
    return _solve(**locals(), is_fused=True, wants_loss=False)


def ipg_fused_gromov_wasserstein2(
    M: Array,
    C1: Array,
    C2: Array,
    p: Array = None,
    q: Array = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    alpha: float | Array = 0.5,
    armijo: bool = False,
    G0: Array = None,
    log: bool = False,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    *,
    verbose: bool = False,
    numItermaxEmd: int | None = None,
    variant: str = "tuned",
    n_starts: int = 1,
    seed: int = 0,
) -> Any:
    """The fused loss, differentiable in `M`, `C1`, `C2`, `p`, `q` and `alpha`."""
    return _solve(**locals(), is_fused=True, wants_loss=True)


def _solve(
    *,
    C1: Array,
    C2: Array,
    p: Array,
    q: Array,
    loss_fun: str,
    symmetric: bool | None,
    log: bool,
    armijo: bool,
    G0: Array,
    max_iter: float,
    tol_rel: float,
    tol_abs: float,
    verbose: bool,
    numItermaxEmd: int | None,
    is_fused: bool,
    wants_loss: bool,
    M: Array = None,
    alpha: float | Array = 1.0,
    **options: Any,
) -> Any:
    if loss_fun not in ("square_loss", "kl_loss"):
        raise ValueError(
            f"loss_fun must be 'square_loss' or 'kl_loss', got {loss_fun!r}"
        )
    limits = {"max_iter": max_iter, "tol_rel": tol_rel, "tol_abs": tol_abs}
    for name, limit in limits.items():
        if not isinstance(limit, Real) or not limit >= 0:
            raise ValueError(f"{name} must be a nonnegative number, got {limit!r}")
    if is_fused and M is None:
        raise ValueError("M must be a cost matrix, got None")
    given = {"M": M, "C1": C1, "C2": C2, "p": p, "q": q, "G0": G0}
    caller = _Caller(given)
    tol = min(max(tol_rel, _LEAST_TOL), 1.0)
    if loss_fun == "kl_loss":
        M, C1, C2, p, q, G0 = map(caller.dense, given.values())
        settings = {"G0": G0, "max_iter": max_iter, "tol_rel": tol, "verbose": verbose}
        settings |= _reference_settings(**options)
        loss, record = reference.ipg_fused_gromov_wasserstein2(
            M, C1, C2, p, q, loss_fun, None, alpha, log=True, **settings
        )
        T = record.pop("T")
    else:
        M, C1, C2, p, q, G0 = map(caller.for_solver, given.values())
        weight = alpha if _is_builtin(alpha) else caller.nx.to_numpy(alpha).item()
        result = ipg(
            C1,
            C2,
            p,
            q,
            M=M,
            alpha=weight,
            init=G0,
            tol=tol,
            max_iter=int(min(max_iter, sys.maxsize)),
            callback=_print_progress if verbose else None,
            **options,
        )
        if not result.converged:
            warnings.warn(reference.WARNINGS[result.stop_reason], stacklevel=3)
        T, loss, record = (
            caller.cast(result.plan.toarray()),
            caller.cast(result.loss),
            {},
        )
        differentiates = wants_loss and caller.wants_gradient(*given.values(), alpha)
        if log or differentiates:
            record = _log(caller, result, M, C1, C2, weight, G0)
        if differentiates:
            M, C1, C2, p, q, _ = map(caller.dense, given.values())
            inputs = reference.as_problem(M, C1, C2, p, q, loss_fun, alpha)
            loss = loss + reference.differentiable_loss(
                inputs, T, record["u"], record["v"]
            )
    answer = loss if wants_loss else T
    if not log:
        return answer
    if not is_fused:
        reference.unfused(answer, record)
    elif not wants_loss:
        del record["lin_loss"], record["quad_loss"]
    return answer, record | {"T": T} if wants_loss else record


def _reference_settings(variant: str, n_starts: int, seed: int) -> dict[str, Any]:
    if n_starts != 1:
        raise ValueError("loss_fun='kl_loss' takes only n_starts=1")
    choice(variant, "variant", ("tuned", *PAPER_VARIANTS))
    if variant == "tuned":
        return {"random_state": seed}
    return {"step_rule": "fixed", "projection": PAPER_VARIANTS[variant]}


class _Caller:
    """The library, dtype and device of the caller's arrays, which results must have."""

    def __init__(self, given: dict[str, Array]) -> None:
        arrays = [
            np.empty(0, X.dtype) if scipy.sparse.issparse(X) else X
            for X in given.values()
            if not _is_builtin(X)
        ] or [np.empty(0)]
        self.nx = nx = get_backend(*arrays)
        floats = [X for X in arrays if nx.is_floating_point(X)]
        self._type_as = floats[0] if floats else arrays[0][:1] * 1.0

    def for_solver(self, X: Array) -> Array:
        """X where `ipg` can read it: CuPy's arrays stay, and others go to the host."""
        return (
            X if _is_builtin(X) or self.nx.__name__ == "cupy" else self.nx.to_numpy(X)
        )

    def cast(self, X: Array) -> Array:
        if isinstance(X, float):
            return self.cast(np.array(X))[()]
        return self.nx.from_numpy(X, type_as=self._type_as)

    def dense(self, X: Array) -> Array:
        """X as a dense array of the caller's library; itself if it is one."""
        if X is None or not (_is_builtin(X) or self.nx.__name__ == "numpy"):
            return X
        return self.cast(scoring.dense(real_array(X, "an input")))

    def wants_gradient(self, *inputs: Array) -> bool:
        # TensorFlow's tensors do not say whether they are being watched.
        watched = self.nx.__name__ == "tf"
        return any(getattr(X, "requires_grad", watched) for X in inputs)


def _log(
    caller: _Caller,
    result: GWResult,
    M: Array,
    C1: Array,
    C2: Array,
    alpha: float,
    G0: Array,
) -> dict[str, Any]:
    """The log of `reference.ipg_fused_gromov_wasserstein`, computed on the host."""
    M, C1, C2, G0, T, v = map(_on_host, (M, C1, C2, G0, result.plan, result.prices))
    p, q = T.sum(axis=1), T.sum(axis=0)
    problem = reference.as_problem(M, C1, C2, p, q, "square_loss", alpha)
    problem = problem._replace(symmetric=all(map(issymmetric, (C1, C2))))
    record = reference.dual_log(problem, T, v, result.stop_reason)
    if G0 is None:
        first = scoring.product_loss(C1, C2, p, q, M, alpha)
    else:
        first = scoring.loss(C1, C2, G0, M, alpha)
    linear = 0.0 if M is None else (1 - alpha) * float(M[T > 0] @ T[T > 0])
    terms = {
        "fgw_dist": result.loss,
        "lin_loss": linear,
        "quad_loss": max(result.loss - linear, 0.0),
    }
    return record | {
        **{
            key: caller.cast(X)
            for key, X in (terms | {"u": record["u"], "v": record["v"]}).items()
        },
        "loss": [first, result.loss],
        "err": [float(iteration.gap) for iteration in result.history],
    }


def _on_host(X: Array) -> Array:
    return X if X is None else scoring.dense(X.get() if on_gpu(X) else X)


def _is_builtin(X: Array) -> bool:
    """Whether X belongs to no array library, and so goes with any."""
    return X is None or isinstance(X, list | tuple | str | Real)


def _print_progress(progress: Progress) -> None:
    if progress.n_iter == 1:
        print(f"{'It.':5s}|{'Change':12s}|{'Relative gap':12s}\n{'-' * 31}")
    print(f"{progress.n_iter:5d}|{progress.record.change:e}|{progress.record.gap:e}")

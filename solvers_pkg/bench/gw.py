"""What benchmark_gw's files share: calling iPG and POT, and the scores of a row."""

import math
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from scipy.sparse.linalg import svds

from solvers_pkg.bench.budget import positive_number
from solvers_pkg.bench.outcomes import Iterate, Skip
from solvers_pkg.bench.peers.pot import entropic
from solvers_pkg.bench.recorder import UNLIMITED, Recorder
from solvers_pkg.bench.solver import BenchSolver, RerunSolver
from solvers_pkg.bench.thumbnail import thumbnail
from solvers_pkg.data.instance import GWInstance
from solvers_pkg.gw import ipg, quality, scoring
from solvers_pkg.gw.tuned.rosters import UNHURRIED

# The Frank-Wolfe gap takes an exact transport solve, which outlasts iPG beyond this.
_LARGEST_FW_GAP = 2500**2


class EntropicSolver(RerunSolver):
    """One of POT's solvers with an epsilon: `method` is "PGD", "PPA" or "BAPG"."""

    method: str
    test_config: ClassVar[dict[str, Any]] = {"epsilon": 0.1}

    def attempt(self, effort: int) -> Iterate:
        return entropic(
            *arrays(self.task),
            method=self.method,
            epsilon=positive_number("epsilon", self.epsilon),
            max_iter=effort,
            backend=self.backend,
        )


class CollectionSolver(BenchSolver):
    """A solver that is made for all pairs of a collection. Subclasses write `all_pairs`."""

    def solve(self, record: Recorder) -> Iterate | None:
        raise Skip("solves only all pairs of a collection")


def arrays(task: GWInstance) -> tuple[Any, ...]:
    """`C1, C2, p, q, M, alpha`: the leading arguments of most peers."""
    return task.C1, task.C2, task.p, task.q, task.M, task.alpha


def call_ipg(task: GWInstance, **options: Any) -> Iterate:
    C1, C2, p, q, M, alpha = arrays(task)
    result = ipg(C1, C2, p, q, M=M, alpha=alpha, **options)
    return Iterate(result.plan, result.n_iter, result.converged)


def capped_ipg(task: GWInstance, cap: int, **options: Any) -> Iterate:
    """iPG with few iterations enters fewer starts, so its answer is not yet its last."""
    iterate = call_ipg(task, max_iter=cap, **options)
    return replace(iterate, converged=iterate.converged and cap >= UNHURRIED)


def run_ipg(task: GWInstance, record: Recorder, **options: Any) -> Iterate:
    """Run iPG, reporting each iteration to `record`."""

    def callback(progress: Any) -> bool:
        return record(lambda: Iterate(progress.plan(), progress.n_iter))

    return call_ipg(task, max_iter=UNLIMITED, callback=callback, **options)


def literal_step(task: GWInstance) -> float:
    """The step of the iPG paper as written: 1% under `1 / (2 |C1| |C2|)`."""
    return 1 / (1.01 * 2 * _spectral_norm(task.C1) * _spectral_norm(task.C2) or 1.0)


def reference_loss(instance: GWInstance) -> float:
    """The least loss that the data set vouches for; NaN if it knows of none."""
    C1, C2, p, q, M, alpha = arrays(instance)
    known = instance.truth.get("best_loss", math.nan)
    if (plan := quality.true_plan(instance.truth, p, q)) is None:
        return float(known)
    true_loss = scoring.loss(C1, C2, scoring.rounded(plan, p, q), M, alpha)
    return float(np.fmin(known, true_loss))


def plan_scores(instance: GWInstance, raw: Any, last: bool) -> dict[str, Any]:
    """The loss of the plan once rounded onto the polytope and, if `last`, all else."""
    C1, C2, p, q, M, alpha = arrays(instance)
    if raw.shape != (len(p), len(q)):
        raise ValueError(f"the plan must be {len(p)} x {len(q)}, not {raw.shape}")
    plan = scoring.rounded(raw, p, q)
    value = scoring.loss(C1, C2, plan, M, alpha)
    violation = scoring.violation(raw, p, q) / p.sum()
    scores: dict[str, Any] = {
        "value": value,
        "violation": violation,
        "infeasible": float(violation > scoring.INFEASIBLE),
    }
    if not last:
        return scores
    if len(p) * len(q) <= _LARGEST_FW_GAP:
        scores["fw_gap"] = scoring.frank_wolfe_gap(C1, C2, p, q, plan, M, alpha)
    dense = scoring.dense(plan)
    return scores | {
        "raw_loss": value if plan is raw else scoring.loss(C1, C2, raw, M, alpha),
        "feasibility": scoring.marginal_error(raw, p, q, norm=2),
        "sparsity": scoring.sparsity(raw),
        "thumbnail": thumbnail(dense, quality.column_order(instance.truth, len(q))),
        **quality.task_scores(instance.truth, dense),
    }


def _spectral_norm(C: Any) -> float:
    # ARPACK takes neither a single row nor a zero matrix.
    if C.shape[0] == 1 or not abs(C).max():
        return float(abs(C).max())
    return svds(
        C.astype(np.float64, copy=False), 1, return_singular_vectors=False, rng=0
    )[0]

"""The base class of both objectives: what every result row holds."""

import math
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from solvers_pkg.bench.benchopt_private import ObjectiveHooks, adopt
from solvers_pkg.bench.budget import parse_limits
from solvers_pkg.bench.digests import libraries_digest, source_digest
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.provenance import provenance

#: Columns that verdicts rest on. A solver's detail of such a name becomes `solver_<name>`.
RESERVED = {
    *("value", "work", "status", "reason", "cut_off", "provenance", "instance", "name"),
    *("target_kind", "start_loss", "reference", "gap", "primal", "lower_bound"),
    "fingerprint",
    *("budget", "max_work", "cpu_time", "waited", "workload_time", "thumbnail"),
    *("infeasible", "violation", "feasibility", "raw_loss", "fw_gap", "sparsity"),
    *(
        "accuracy",
        "ami",
        "foscttm",
        "label_transfer",
        "correspondence_error",
        "qap_gap",
        "wrong_edges",
        "neighbour_accuracy",
    ),
}


class BenchObjective(ObjectiveHooks):
    """Scores iterates, on a copy of the instance that no solver sees, and sets statuses.

    A subclass has the parameter `budget`, and its `set_data` calls `set_task`.
    """

    min_benchopt_version = "1.10"
    budget: float | str
    #: What an iterate's `work` counts.
    work_unit: ClassVar[str] = "iterations"

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        adopt()

    def cache_key(self) -> str:
        return source_digest() + libraries_digest()

    def skip(self, **data: Any) -> tuple[bool, str | None]:
        """A data set with nothing to load says why, in place of its data."""
        return "skip_reason" in data, data.get("skip_reason")

    def set_task(
        self,
        task: Any,
        columns: dict[str, Any],
        auto_budget: float,
        scoring_seconds: float,
    ) -> None:
        """Declare the instance.

        Solvers get a copy of `task` and nothing else. Every row starts from `columns`.
        `scoring_seconds` is a rough estimate of the cost of scoring one iterate.
        """
        self.limits = parse_limits(
            self.budget, self.work_unit, auto_budget, scoring_seconds
        )
        self._task = task
        self._columns = columns | {"max_work": self.limits.max_work}

    def get_objective(self) -> dict[str, Any]:
        return {"task": self._task, "limits": self.limits}

    @abstractmethod
    def score(self, iterate: Iterate, last: bool) -> dict[str, Any]:
        """A finite iterate's scores, with `value`; the costly ones only if `last`."""

    def on_target(self, scores: dict[str, Any]) -> bool | None:
        """Whether the scores meet the target; None if there is no telling."""
        return None

    def evaluate_result(
        self,
        iterate: Iterate | None,
        status: str,
        reason: str = "",
        cut_off: bool = False,
        threads: int = 1,
    ) -> dict[str, Any]:
        row = {"value": math.nan, "work": math.nan, **self._columns}
        if iterate is not None:
            scores = {}
            if _is_finite(iterate.point):
                with np.errstate(over="ignore", invalid="ignore"):
                    scores = self.score(iterate, last=status != "running")
            if not math.isfinite(scores.get("value", math.nan)):
                status, reason = "diverged", "the iterate or its score is not finite"
            else:
                row |= {**_details(iterate), **scores, "work": float(iterate.work)}
                reached = self.on_target(scores)
                if reached:
                    status, reason = "converged", ""
                elif reached is not None and status == "converged":
                    status, reason = "budget", "the solver stopped short of the target"
        return row | {
            "status": status,
            "reason": reason,
            "cut_off": float(cut_off and status == "budget"),
            "provenance": "" if status == "running" else provenance(threads),
        }


def _details(iterate: Iterate) -> dict[str, float]:
    return {
        f"solver_{name}" if name in RESERVED else name: value
        for name, value in iterate.details.items()
    }


def _is_finite(point: Any) -> bool:
    return bool(np.isfinite(point.data if sparse.issparse(point) else point).all())

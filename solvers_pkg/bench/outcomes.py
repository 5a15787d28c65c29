"""What a solver hands back: an iterate, or the reason why it has none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from solvers_pkg.bench.clock import Times
from solvers_pkg.devices import NoGPUError
from solvers_pkg.memory import TooLargeError


@dataclass(frozen=True)
class Iterate:
    """A plan or a point, on the host, and what the solver says about it."""

    point: Any
    work: float = math.nan
    converged: bool = False
    details: Mapping[str, float] = field(default_factory=dict)
    # False for an SVM peer that returns weights alone: its gap is then unknown.
    has_dual: bool = True


class Skip(Exception):
    """The solver does not apply here; the message says why."""


class Row(NamedTuple):
    """What a run reports, to be scored and stored."""

    times: Times
    iterate: Iterate | None
    status: str = "running"
    reason: str = ""
    cut_off: bool = False  #: a limit ended the run, not the solver


def plain_copy(iterate: Iterate) -> Iterate:
    """In float64 arrays and numbers of its own, which the solver can no longer change."""
    if not isinstance(iterate, Iterate):
        raise TypeError(f"a solver must give an Iterate, not {type(iterate).__name__}")
    if sparse.issparse(iterate.point):
        point = sparse.csr_array(iterate.point, dtype=np.float64, copy=True)
        point.sum_duplicates()
    else:
        point = np.array(iterate.point, dtype=np.float64)
    details = {str(name): float(value) for name, value in iterate.details.items()}
    flags = {"converged": bool(iterate.converged), "has_dual": bool(iterate.has_dual)}
    return Iterate(point, float(iterate.work), details=details, **flags)


def diagnose(error: BaseException) -> tuple[str, str]:
    """The status and the reason of a run that raised `error`."""
    message = " ".join(str(error).split())
    if isinstance(error, Skip | NoGPUError | TooLargeError):
        return "skipped", message
    if isinstance(error, FloatingPointError):
        return "diverged", message
    if isinstance(error, SystemExit):
        return "failed", f"exited: it called sys.exit({message})"
    return "failed", f"{type(error).__name__}: {message}"

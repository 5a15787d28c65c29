"""What a solve reports, on the way and at its end."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .kernels.plain import Array


class Progress(NamedTuple):
    """What a callback is given after each cycle."""

    n_cycles: int
    n_passes: float
    point: Callable[
        [], Array
    ]  #: builds the current point of the full problem, on the host
    details: dict[
        str, float
    ]  #: the step and Lipschitz estimates, if the method has them


class Record(NamedTuple):
    """The gap of the full problem at one moment."""

    n_cycles: int
    n_passes: float
    gap: float


class Stage(NamedTuple):
    """The work of one stage, summed over the rounds. The first includes the set-up."""

    name: str  #: "start", "cycles" or "finish"
    passes: float
    seconds: float
    method: str  #: what ran in it, such as "Newton"


@dataclass(frozen=True)
class VIResult:
    solution: Array  #: what the problem is solved for, such as the SVM's weights
    point: Array  #: all variables, as `problem.scores` takes them
    gap: float  #: the problem's relative certificate at `point`
    converged: bool  #: gap <= tol
    stop_reason: str  #: "converged", "max_cycles", "callback" or "method_ended"
    n_cycles: int
    n_passes: float
    history: list[Record] = field(repr=False)
    pipeline: str  #: its name on the leaderboard, such as "Prox-SDCA-ADUCA-Newton"
    stages: list[Stage]  #: those that were needed
    memory: Any = field(
        repr=False
    )  #: what `start=` resumes from, such as traffic's paths

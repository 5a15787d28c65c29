"""What `ipg` returns, and what it shows to a callback."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..devices import on_gpu
from .matching import heaviest_matching
from .plan import Array, Plan


class Record(NamedTuple):
    """One iteration, as kept in the history."""

    search: bool  #: it followed a surrogate, not the true gradient
    step: float  #: 1/γ, for the gradient -2 C1 T C2
    change: float  #: ‖T⁺ - T‖ / ‖T⁺‖
    gap: float  #: an estimate of the Frank-Wolfe gap, over the spread of the data
    support: int


class Choices(NamedTuple):
    """What the tuned solver chose for this input. A pair is for C1, then C2."""

    geometry: tuple[str, str]  #: "dense" or "sparse"
    clipped: bool  #: the search cut huge entries down
    search_dtype: str
    search_rank: tuple[int | None, int | None]  #: None for the full matrix
    diagonal_shift: tuple[bool, bool]
    flat_spectrum: bool
    starts: int = 0  #: how many were entered in the race
    momentum: bool = False


@dataclass(frozen=True)
class GWResult:
    """A feasible plan, and how it was reached."""

    plan: Array  #: sparse CSR, n x m
    loss: float  #: the (fused) GW loss of `plan`, in POT's convention
    marginal_error: float  #: ‖T1 - p‖₁ + ‖Tᵀ1 - q‖₁
    converged: bool  #: the Frank-Wolfe gap of `plan` was verified to be within `tol`
    stop_reason: str  #: "converged", "max_iter", "callback" or "projection"
    n_iter: int  #: over all starts
    history: list[Record]  #: the iterations of the start that gave `plan`
    #: (m,), the columns' duals of the loss linearised at `plan`; -inf where q is zero.
    prices: Array
    #: Of the start that gave `plan`; None for the paper's variants.
    choices: Choices | None

    def matching(self) -> np.ndarray:
        """For each row, its column in the heaviest one-to-one matching; shape (n,).

        A row gets -1 if that matching leaves it out, or could pair it only with a column
        to which the plan moves none of its mass.
        """
        return heaviest_matching(self.plan.get() if on_gpu(self.plan) else self.plan)


class Progress(NamedTuple):
    """What a callback is given after each iteration."""

    n_iter: int
    record: Record
    #: Builds a feasible plan: the best finished start's, or else the current one.
    plan: Callable[[], Array]


class History:
    """The iterations of one start. It is `stopped` at `limit` of them, or by `report`."""

    #: Gives the plan that a callback is shown.
    plan: Callable[[], Plan]

    def __init__(self, limit: int, report: Callable[[Record], bool]) -> None:
        self.records: list[Record] = []
        self.limit, self._report = limit, report
        self.stopped, self.interrupted = not limit, False

    def add(self, record: Record) -> None:
        self.records.append(record)
        self.interrupted = self._report(record)
        self.stopped = self.interrupted or len(self.records) == self.limit

    def show(self, run: Any) -> None:
        self.plan = lambda: run.plan


class Outcome(NamedTuple):
    """Where one start ended, on the points of positive weight and at mass 1."""

    plan: Plan
    loss: float
    prices: Array
    stop_reason: str  #: "max_iter" if it has not ended by itself
    choices: Choices | None = None

"""A Gromov-Wasserstein problem, with the ground truth that scores its solutions."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from solvers_pkg.memory import require_memory

Matrix: TypeAlias = np.ndarray | sparse.csr_array


@dataclass(frozen=True)
class GWInstance:
    """The arguments of a GW solver, and `truth`, which no solver sees.

    `points1` and `points2` are set only where C1 and C2 are the Euclidean distances,
    plain or squared, of these points. `solvers_pkg.gw.quality` describes `truth`.
    """

    C1: Matrix
    C2: Matrix
    p: np.ndarray
    q: np.ndarray
    M: np.ndarray | None = None
    alpha: float = 0.5
    points1: np.ndarray | None = None
    points2: np.ndarray | None = None
    truth: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class GWCollection:
    """Spaces with uniform weights, each pair of which is a GW problem.

    With `features`, an (n, d) array for each space, M is their distance in `metric`.
    `truth` may hold `labels`, one for each space.
    """

    spaces: list[Matrix]
    features: list[np.ndarray] | None = None
    metric: str = "euclidean"
    alpha: float = 0.5
    truth: dict[str, Any] = field(default_factory=dict)

    @property
    def sizes(self) -> list[int]:
        return [C.shape[0] for C in self.spaces]


def uniform_instance(C1: Matrix, C2: Matrix, **fields: Any) -> GWInstance:
    """An instance in which all points of a space weigh the same."""
    n, m = C1.shape[0], C2.shape[0]
    return GWInstance(C1, C2, np.full(n, 1 / n), np.full(m, 1 / m), **fields)


def require_plan_memory(n: int, m: int) -> None:
    """Refuse sizes whose structure matrices, plan and gradient cannot be held."""
    require_memory(8 * (n * n + m * m + 2 * n * m), f"a {n:,} x {m:,} GW problem")


def reorder(C: Matrix, order: np.ndarray) -> Matrix:
    """The structure matrix in which point k is point `order[k]` of C."""
    if sparse.issparse(C):
        return sparse.csr_array(C[order][:, order]).sorted_indices()
    return C[np.ix_(order, order)]


def follow(partner: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Where each partner is once the second space is put in `order`; -1 stays -1."""
    return np.where(partner < 0, -1, np.argsort(order)[partner])

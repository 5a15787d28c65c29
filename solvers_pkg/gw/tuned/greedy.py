"""A first plan built row by row, each row placed to agree with those before it."""

from typing import NamedTuple

import numpy as np


class Anchored(NamedTuple):
    """One side, on the host."""

    anchors: np.ndarray  #: (n, n); row k holds what point k sees, centred and scaled
    signatures: np.ndarray  #: (5, n)
    weights: np.ndarray  #: (n,)


def greedy(
    first: Anchored,
    second: Anchored,
    order: np.ndarray,
    guidance: float,
    share: float,
    linear: np.ndarray | float,
) -> np.ndarray:
    """The dense (n, m) plan in which each row, in `order`, takes its cheapest open columns.

    With f and g the signatures, and A and B the anchors, the pair (i, j) costs

        share / 2 · (guidance ‖f_i - g_j‖² + Σ T_kl (A_ki - B_lj)²) - linear_ij,

    summed over the mass placed so far. So the first choice among symmetric points binds
    the later ones, and a shuffled copy is matched exactly.
    """
    differences = first.signatures[:, :, None] - second.signatures[:, None]
    cost = share / 2 * guidance * (differences**2).sum(axis=0) - linear
    T, room = np.zeros(cost.shape), second.weights.copy()
    for i in order:
        left = first.weights[i]
        while left > 0 and room.any():
            j = np.where(room > 0, cost[i], np.inf).argmin()
            T[i, j] = mass = min(left, room[j])
            left, room[j] = left - mass, room[j] - mass
            seen = first.anchors[i][:, None] - second.anchors[j]
            cost += share / 2 * mass * seen**2
    return T

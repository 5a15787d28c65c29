"""The cheaper and smoother objective that the search follows."""

import numpy as np

from ..geometry import Geometry
from ..geometry.products import Gradient, Term
from ..geometry.relaxed import Relaxed, SparseRelaxed
from ..plan import Array, Plan
from .greedy import Anchored, greedy
from .objective import FORBIDDEN, Objective


def clipped(objective: Objective) -> Objective:
    """The objective with its huge entries cut down; itself if it has none.

    They would set the first step and the end of the search, and drown all else in float32.
    """
    sides = [side.clipped() for side in objective.sides]
    M = objective.M if objective.M is None else _clipped_cost(objective, sides)
    if sides == objective.sides and M is objective.M:
        return objective
    return Objective(objective.problem, sides, M, objective.options)


def _clipped_cost(objective: Objective, sides: list[Geometry]) -> Array:
    """M, cut off above the first wide gap in the sizes that outweigh the GW term."""
    xp, ratio = objective.kernels.xp, objective.options.outlier_ratio
    floor = objective.quadratic_share
    for side, original in zip(sides, objective.sides, strict=True):
        floor *= side.spread / original.spread
    if objective.linear_share <= ratio * floor:
        return objective.M
    sizes = -objective.linear
    sizes = sizes[(sizes > floor) & (sizes < -FORBIDDEN)]
    # The binary exponents that occur, in order.
    exponents = xp.frexp(xp.append(sizes, floor) if floor else sizes)[1]
    lowest = int(exponents.min())
    levels = 2.0 ** (lowest + xp.flatnonzero(xp.bincount(exponents - lowest)))
    gaps = xp.flatnonzero(levels[1:] > ratio * levels[:-1])
    if not len(gaps):
        return objective.M
    return xp.minimum(-objective.linear, ratio / 3 * levels[gaps[0]]) * (
        objective.unit / objective.linear_weight
    )


class Surrogate:
    """What the race runs on: G with shifted diagonals, and the ways into it.

    Beyond small sizes it is in float32, and of low rank if it can be. For small pairs,
    numba_pair.py has a compiled class with the same attributes.

    Attributes
    ----------
    gradient, exact : the surrogate's G; and the true one if the search `jumps`, else the same
    constant : an estimate of the surrogate's Lipschitz constant on the polytope
    last_gap : the share of its largest gap at which a search ends
    share : the GW term's share of the objective's unit
    """

    def __init__(self, objective: Objective, jumps: bool) -> None:
        kernels, dtype = objective.kernels, objective.search_dtype
        self.kernels, self.options = kernels, objective.options
        self.polytope, self.jumps = objective.polytope, jumps
        self.share, self.constant = objective.quadratic_share, objective.constant()
        self.first, self.second = (side.profile(dtype) for side in objective.sides)
        options, is_cheap = objective.options, all(objective.search_ranks())
        self.last_gap = options.low_rank_search_gap if is_cheap else options.search_gap
        self._objective, terms = objective, []
        for left, right in objective.sketches():
            A, *rest = left.factors
            B = [kernels.transposed(F) for F in right.factors[::-1]]
            terms.append(Term([A if self.share == 1 else self.share * A, *rest], B))
        linear = objective.linear
        self.linear = linear if linear is None else linear.astype(dtype, copy=False)
        self.gradient = Gradient(kernels, terms, self.linear)
        self.exact = objective.gradient() if self.jumps else self.gradient

    def relaxed(self, convexity: float, guidance: float) -> Gradient:
        """G with that convexity, and a pull between points of like signatures."""
        (first, second), dtype = self._objective.sides, self._objective.search_dtype
        squares = first.square(dtype), second.square(dtype)
        guide = self.share * guidance * self.first.signatures.T, self.second.signatures
        is_plain = self.linear is None and len(self.gradient.terms) == 1
        are_sparse = first.kind == second.kind == "sparse"
        kind = SparseRelaxed if is_plain and are_sparse else Relaxed
        return kind(self.gradient, squares, self.share * convexity, guide)

    def linear_form(self, a: Array, b: Array) -> float:
        """Σ a_i p_i · linear_ij · q_j b_j."""
        if self.linear is None:
            return 0.0
        a, b = a * self.first.weights, b * self.second.weights
        return float(a.astype(self.linear.dtype) @ self.linear @ b)

    def allowed_part(self, plan: Plan) -> Plan:
        allowed = self._objective.problem.allowed
        return plan if allowed is None else Plan(plan.data * allowed)

    def greedy_plan(self, guidance: float) -> Plan:
        to_host = self.kernels.to_host
        first, second = (
            Anchored(
                to_host(side.factor(1, np.float64, 1.0).T),
                to_host(profile.signatures),
                to_host(profile.weights),
            )
            for side, profile in zip(
                self._objective.sides, (self.first, self.second), strict=True
            )
        )
        linear = 0.0 if self.linear is None else to_host(self.linear)
        T = greedy(
            first, second, to_host(self.first.order), guidance, self.share, linear
        )
        return self.kernels.sparsify(Plan(self.kernels.xp.asarray(T)))

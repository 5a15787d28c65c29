"""The cheaper and smoother objective that the search follows."""

from typing import NamedTuple

import numpy as np

from ..geometry import Geometry
from ..geometry.products import Gradient, Term
from ..plan import Array
from ..result import Choices
from .objective import FORBIDDEN, Objective


class Surrogate(NamedTuple):
    gradient: Gradient
    constant: float  #: an estimate of its Lipschitz constant on the polytope
    choices: Choices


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


def surrogate(
    objective: Objective, shift: float, rng: np.random.Generator, is_clipped: bool
) -> Surrogate:
    """G with shifted diagonals; beyond small sizes in float32, and of low rank if it can be."""
    kernels, sides, (n, m) = objective.kernels, objective.sides, objective.shape
    dtype = np.float64 if objective.is_small else np.float32
    terms, constant = [], 0.0
    for sign in objective.signs:
        A, B = objective.factors(sign, dtype, shift)
        left, right = sides[0].sketch(A, rng), sides[1].sketch(B, rng)
        constant += left.norm * right.norm
        terms.append(
            Term(left.factors, [kernels.transposed(F) for F in right.factors[::-1]])
        )
    first, second = (
        factors[0].shape[1] if len(factors) > 1 else None
        for factors in (terms[0].left, terms[0].right)
    )
    geometry = sides[0].kind, sides[1].kind
    # The factors have entries of size 1, so n m is the product of their Frobenius norms.
    is_flat = (
        objective.linear is None
        and geometry == ("dense", "dense")
        and first is second is None
        and 0 < constant < objective.options.flat_spectrum * n * m
    )
    shifted = bool(sides[0].diagonal_shift.any()), bool(sides[1].diagonal_shift.any())
    linear = objective.linear
    return Surrogate(
        Gradient(
            kernels,
            terms,
            linear if linear is None else linear.astype(dtype, copy=False),
        ),
        constant + objective.linear_share * n * m,
        Choices(
            geometry, is_clipped, dtype.__name__, (first, second), shifted, is_flat
        ),
    )

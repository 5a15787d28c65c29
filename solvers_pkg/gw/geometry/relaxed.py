"""The gradient of the convex relaxation ‖A T - T B‖², mixed into the loss's."""

import math
from functools import cached_property, reduce
from typing import NamedTuple

from ..plan import Array, Plan
from .products import Gradient


class Square(NamedTuple):
    """A side's A J Aᵀ, with J the centring matrix: the product of `full`, plus U S Uᵀ."""

    full: list[Array]  #: none if A is of low rank, one if dense, A and Aᵀ if sparse
    thin: Array  #: U, (n, k)
    scaled: Array  #: U S, (n, k)
    energy: float  #: ‖J A J‖²


def square_weights(convexity: float, left: float, right: float) -> tuple[float, float]:
    """The weights of A Aᵀ T and T B Bᵀ, as if the energies of A and B were the same."""
    balance = math.sqrt(right / left) if left > 0 and right > 0 else 1.0
    return convexity / 2 * balance, convexity / 2 / balance


def _less(X: Array, weight: float, Y: Array) -> Array:
    """X - weight·Y, written over Y: a new array would cost more than the sum."""
    Y *= -weight
    Y += X
    return Y


class Relaxed(Gradient):
    """G - a A Aᵀ T - b T B Bᵀ; at convexity 1, minus the gradient of ‖A T - T B‖² / 4.

    The loss favours the largest eigenvalues of A and B; this relaxation weighs all
    alike, and has fewer local optima. It takes dense plans only.

    Parameters
    ----------
    squares : of A and of B
    guide : (n, k) and (k, m) arrays, whose product is added
    """

    def __init__(
        self,
        gradient: Gradient,
        squares: tuple[Square, Square],
        convexity: float,
        guide: tuple[Array, Array],
    ) -> None:
        super().__init__(gradient.kernels, gradient.terms, gradient.linear)
        self._squares, self._guide = squares, guide
        self._weights = square_weights(convexity, squares[0].energy, squares[1].energy)

    def at(self, plan: Plan) -> Array:
        kernels, T, (left, right) = self.kernels, plan.data, self._squares
        matmul, (a, b) = kernels.matmul, self._weights
        # All products of low rank are made as one.
        lefts = [self._guide[0], -a * left.scaled, matmul(T, right.thin)]
        rights = [self._guide[1], matmul(left.thin.T, T), -b * right.scaled.T]
        G = self._full_products(plan)
        G += matmul(kernels.xp.hstack(lefts), kernels.xp.vstack(rights))
        return G

    def _full_products(self, plan: Plan) -> Array:
        kernels, G = self.kernels, super().at(plan)
        (left, right), (a, b) = self._squares, self._weights
        if left.full:
            X = reduce(lambda X, F: kernels.matmul(F, X), left.full[::-1], plan.data)
            G = _less(G, a, X)
        if right.full:
            G = _less(G, b, reduce(kernels.matmul, right.full, plan.data))
        return G


class SparseRelaxed(Relaxed):
    """For two sparse symmetric matrices and no linear term: four products in place of six."""

    @cached_property
    def _by_columns(self) -> Array:
        return self.terms[0].right[0].tocsc()

    def _full_products(self, plan: Plan) -> Array:
        matmul = self.kernels.matmul
        (A,), B, (a, b) = self.terms[0].left, self._by_columns, self._weights
        TB = matmul(plan.data, B)
        G = matmul(A, _less(TB, a, matmul(A, plan.data)))
        return _less(G, b, matmul(TB, B))

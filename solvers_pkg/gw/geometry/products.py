"""Affine maps from a plan to a gradient, as chains of matrix products."""

import math
from typing import NamedTuple

from ..kernels import Kernels
from ..plan import Array, Plan

# Entries that moved by less than this share of the mass changed by rounding alone.
_ROUNDING = 1e-15


class Term(NamedTuple):
    """left[0] ⋯ left[-1] @ T @ right[0] ⋯ right[-1]; two factors make a low-rank side."""

    left: list[Array]  #: their product A is n x n
    right: list[Array]  #: their product B is m x m


class Gradient:
    """T ↦ G = linear + Σ A T B, where T, G and `linear`, if not None, are n x m.

    G is updated in place if at most `update_rows` rows of T have moved.
    """

    is_stale = False

    def __init__(
        self, kernels: Kernels, terms: list[Term], linear: Array, update_rows: float = 0
    ) -> None:
        self.kernels, self.terms, self.linear = kernels, terms, linear
        self.dtype, self._update_rows = terms[0].left[0].dtype, update_rows
        #: A step times √(nm) beyond this would drown the plan in the rounding of G.
        self.max_step = 1e4 if self.dtype == "float32" else math.inf

    def at(self, plan: Plan) -> Array:
        matmul, G = self.kernels.matmul, None
        for left, right in self.terms:
            X = matmul(plan.data if plan.is_dense else plan, right[0])
            for factor in reversed(left):
                X = matmul(factor, X)
            if len(right) > 1:
                X = matmul(X, right[1])
            G = X if G is None else self.kernels.xp.add(G, X, out=G)
        if self.linear is not None:
            G += self.linear
        return G

    def linear_gain(self, plan: Plan) -> float:
        """<linear, T>."""
        if self.linear is None:
            return 0.0
        return self.kernels.inner(self.linear, plan, plan.data)

    def update(self, G: Array, plan: Plan, delta: Array) -> bool:
        """Add to G the effect of `delta`, on the entries of `plan`, if that pays."""
        if not self._update_rows:
            return False
        kernels, xp = self.kernels, self.kernels.xp
        moved = xp.flatnonzero(abs(delta) > _ROUNDING / len(G))
        rows, position = xp.unique(plan.rows[moved], return_inverse=True)
        if len(rows) > self._update_rows:
            return False
        if len(rows):
            D = kernels.entries(delta[moved], position, plan.indices[moved], len(rows))
            for (A,), (B,) in self.terms:
                G += kernels.matmul(A.take(rows, axis=1), kernels.matmul(D, B))
        return True


class Corrected(Gradient):
    """An exact gradient whose G, where many rows move, is carried on by low-rank terms.

    G `is_stale` from then on, by an error that grows with the distance that T goes.
    That may happen `remaining` times, so it cannot keep a run from converging.
    """

    def __init__(self, exact: Gradient, low_rank: list[Term], remaining: int) -> None:
        super().__init__(exact.kernels, exact.terms, exact.linear, exact._update_rows)
        self._low_rank, self.remaining = (
            Gradient(exact.kernels, low_rank, None),
            remaining,
        )

    def at(self, plan: Plan) -> Array:
        self.is_stale = False
        return super().at(plan)

    def update(self, G: Array, plan: Plan, delta: Array) -> bool:
        if not self.is_stale:
            if super().update(G, plan, delta):
                return True
            if not self.remaining:
                return False
            self.is_stale, self.remaining = True, self.remaining - 1
        G += self._low_rank.at(plan.with_data(delta))
        return True

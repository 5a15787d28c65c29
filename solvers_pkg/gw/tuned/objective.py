"""The loss, its gradient, and the test of stationarity."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry import Geometry
from ..geometry.products import Gradient, Term
from ..geometry.profile import Sketch
from ..options import Options
from ..plan import Array, Plan
from ..problem import Problem
from ..scoring import CANCELLATION
from .loop import Polytope

#: G at a forbidden pair: no potential comes near it, and float32 holds it times a step.
FORBIDDEN = -1e25
# Bounds on the relative error of a sum in which terms cancel, and of one number.
_ROUNDING, _LAST_DIGITS = 1e-13, 4e-15


class Certificate(NamedTuple):
    """The verdict on a feasible plan. Its last three fields are in units of G."""

    stationary: bool
    loss_terms: tuple[float, float]
    v: Array  #: (m,), the potentials that it rests on
    scale: float  #: what the tolerance is a share of; at most 1
    usual: float  #: the median size of G on the plan's support


class Objective:
    """The loss (1 - α) <M, T> + α GW(T), for T = mass · plan.

    On the polytope, GW(T) = pᵀ(C1∘C1)p + qᵀ(C2∘C2)q - 2 <C1 T C2ᵀ, T>. The solver
    follows G, minus the loss's gradient in units of `unit`, up to row and column shifts.
    Nothing in those units depends on the scale of the data.

    Attributes
    ----------
    unit : 4 α σ₁ σ₂ + (1 - α) σ_M at mass 1, where σ is a weighted standard deviation
    linear : (n, m) or None, M's part of G; nonpositive, with a zero in each line
    """

    def __init__(
        self, problem: Problem, sides: list[Geometry], M: Array, options: Options
    ) -> None:
        self.problem, self.sides, self.M, self.options = problem, sides, M, options
        self.kernels, (first, second) = problem.kernels, sides
        self.shape = first.size, second.size
        self.is_small = max(self.shape) <= options.small_size
        self.search_dtype = np.float64 if self.is_small else np.float32
        self._gw_weight = problem.mass**2 * problem.alpha
        self.linear_weight = problem.mass * (1.0 - problem.alpha)
        # A skew part counts only against another skew part.
        self.signs = [1] if first.is_symmetric or second.is_symmetric else [1, -1]
        self.squares = self._gw_weight * (first.mean_square + second.mean_square)
        quadratic_unit = 4 * self._gw_weight * first.spread * second.spread
        self.linear: Array = None
        linear_unit = 0.0
        if M is not None:
            self.linear, linear_unit = self._reduced_cost()
        self.unit = quadratic_unit + linear_unit or 1.0
        self.quadratic_share = quadratic_unit / self.unit
        self.linear_share = linear_unit / self.unit
        if M is not None:
            self.linear *= -self.linear_weight / self.unit
        if problem.allowed is not None:
            self.linear[~problem.allowed] = FORBIDDEN
        norm = min(first.weights_norm, second.weights_norm)
        # The paper's f is half of the loss.
        step_unit = 2 * problem.mass**2 / self.unit
        self.polytope = Polytope(*self.shape, problem.r, norm, step_unit)

    def constant(self) -> float:
        """An estimate of the Lipschitz constant that the search's G has on the polytope."""
        entries = self.shape[0] * self.shape[1]
        norms = sum([left.norm * right.norm for left, right in self.sketches()])
        estimate = self.quadratic_share * norms + self.linear_share * entries
        return max(estimate, self.options.least_constant * math.sqrt(entries))

    def sketches(self) -> list[tuple[Sketch, Sketch]]:
        """For each of `signs`, the two sides as the search takes them."""
        (first, second), dtype = self.sides, self.search_dtype
        return list(zip(first.sketches(dtype), second.sketches(dtype), strict=False))

    def is_flat(self) -> bool:
        """Whether the axes say little, as on graphs' adjacencies."""
        left, right = self.sketches()[0]
        return left.concentration * right.concentration < self.options.flat_spectrum**2

    def search_ranks(self) -> tuple[int | None, int | None]:
        left, right = self.sketches()[0]
        return left.rank, right.rank

    def _reduced_cost(self) -> tuple[Array, float]:
        """M less its row and column minima, which spread no huge entry; and (1 - α) σ_M."""
        p, q = self.problem.p, self.problem.q
        self._row_minima = self.M.min(axis=1)
        R = self.M - self._row_minima[:, None]
        self._column_minima = R.min(axis=0)
        R -= self._column_minima
        if self.problem.allowed is not None:
            R[~self.problem.allowed] = 0.0
        rows, columns = R @ q, p @ R
        variance = p @ ((R * R) @ q - rows**2) - q @ columns**2 + (p @ rows) ** 2
        return R, self.linear_weight * max(float(variance), 0.0) ** 0.5

    def factors(self, sign: int) -> list[Array]:
        """A (n, n) and B (m, m), such that this sign adds A T Bᵀ to G."""
        first, second = self.sides
        return [
            first.factor(sign, np.float64, self.quadratic_share),
            second.factor(sign, np.float64, 1.0),
        ]

    def gradient(self) -> Gradient:
        """The true G, in float64."""
        terms = []
        for sign in self.signs:
            A, B = self.factors(sign)
            terms.append(Term([A], [self.kernels.transposed(B)]))
        first = self.sides[0]
        updates = first.kind == "dense" and first.size > self.options.small_size
        # An update would keep the rounding errors of huge entries that G once had.
        updates &= not any(side.has_outliers for side in self.sides)
        rows = updates * self.options.update_rows * first.size
        return Gradient(self.kernels, terms, self.linear, rows)

    def loss_terms(self, plan: Plan, G: Array) -> tuple[float, float]:
        """The linear term above its lower bound, and the GW term, of a feasible plan.

        The second is a difference, with an error of up to 1e-13 of `squares`.
        """
        kernels, (first, second), m = self.kernels, self.sides, self.shape[1]
        linear = 0.0
        if self.linear is not None:
            linear = -self.unit * kernels.inner(self.linear, plan, plan.data)
        cross = (self.unit * kernels.inner(G, plan, plan.data) + linear) / 4
        for sign in self.signs:  # what centring took out of <C1 T C2ᵀ, T>
            centre, rest = first.centres[sign], first.means[sign] - first.centres[sign]
            cross += self._gw_weight * float(
                kernels.transposed_times(plan, centre, m) @ second.means[sign]
                + kernels.transposed_times(plan, rest, m) @ second.centres[sign]
            )
        return linear, max(self.squares - 2 * cross, 0.0)

    def loss(self, plan: Plan, terms: tuple[float, float]) -> float:
        """The loss of a feasible plan, from its `loss_terms` if they have the digits."""
        if terms[1] < CANCELLATION * self.squares:
            return self.problem.loss(plan)
        if self.M is None:
            return terms[1]
        minima = (
            self.problem.p @ self._row_minima + self.problem.q @ self._column_minima
        )
        return sum(terms) + self.linear_weight * float(minima)

    def verified_loss(
        self, plan: Plan, squared_differences: float, gap: float, tol: float
    ) -> float | None:
        """The loss of a feasible sparse plan whose `gap` passes `certify`'s test, or None."""
        if gap == math.inf:
            return None
        excess = loss = self._gw_weight * squared_differences
        if self.M is not None:
            excess -= self.unit * self.kernels.inner(self.linear, plan, plan.data)
            loss += self.linear_weight * self.kernels.inner(self.M, plan, plan.data)
        # No loss is under zero, so the gap does not matter there.
        is_zero = excess <= _ROUNDING**2 * self.squares
        return loss if is_zero or gap <= tol * min(excess / self.unit, 1.0) else None

    def certify(self, plan: Plan, G: Array, v: Array, tol: float) -> Certificate | None:
        """Test the Frank-Wolfe gap max_S <G, S - T> of a feasible sparse plan T.

        For any v of shape (m,), it is at most Σ T_ij (max_l (G_il + v_l) - G_ij - v_j).
        That must be within `tol` of the unit and of the loss: huge entries that the plan
        avoids inflate the one, but not the other. A term's own rounding is forgiven.

        Returns None for a plan that is far from passing.
        """
        xp, values = self.kernels.xp, G[plan.rows, plan.indices]
        # A plan on the zeros of M's part needs no potentials, and no share of its
        # zero loss would cover their noise.
        if not values.any() and G.max() <= 0:
            v = 0 * v
        v_j = v[plan.indices]
        slack = self.kernels.row_max(G, v)[plan.rows] - (values + v_j)
        gap = float(slack @ plan.data)
        if gap > tol + 100 * _ROUNDING:
            return None
        linear, quadratic = self.loss_terms(plan, G)
        excess = linear + max(quadratic - _ROUNDING * self.squares, 0.0)
        scale, usual = min(excess / self.unit, 1.0), 1.0
        if gap > tol * scale:
            usual = float(xp.sort(abs(values))[len(values) // 2])
            slack -= _ROUNDING * usual + _LAST_DIGITS * (abs(values) + abs(v_j))
            gap = float(xp.maximum(slack, 0.0) @ plan.data)
        return Certificate(gap <= tol * scale, (linear, quadratic), v, scale, usual)

    def prices(self, plan: Plan, G: Array, v: Array) -> Array:
        """The duals of the caller's columns for the loss's own gradient, from G's v."""
        kernels, (other, side), (n, m) = self.kernels, self.sides, self.shape
        if is_swapped := self.problem.is_swapped:
            side, other, v = other, side, -kernels.row_max(G, v)
        prices = self.unit * v + self._gw_weight * side.square_sums
        for sign in self.signs:
            centre = other.centres[sign]
            if is_swapped:
                moved = kernels.times(plan, centre, n)
            else:
                moved = kernels.transposed_times(plan, centre, m)
            prices -= 4 * self._gw_weight * (side.part(sign) @ moved)
        if self.M is not None:
            minima = self._row_minima if is_swapped else self._column_minima
            prices += self.linear_weight * minima
        return prices

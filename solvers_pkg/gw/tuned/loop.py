"""One iteration: a gradient step, its projection, and the choice of the next step."""

import math
from typing import Any, NamedTuple

from ..options import Options
from ..plan import Array, Move, Plan
from ..result import Record
from .step import StepRule

# Marginal errors, as shares of the largest norm of a plan: one that spoils no iteration,
# and the least that rounding allows.
_FAIR, TIGHT = 1e-10, 1e-13
# Enough to cross the range of float64.
_MOST_TRIES = 300


class Polytope(NamedTuple):
    """The n x m plans T with A T = r."""

    n: int
    m: int
    r: Array  #: (n + m,), p and then q
    norm: float  #: no plan has a larger one
    step_unit: float  #: turns a step on G into the paper's 1/γ


class Run:
    """The state of iPG from one start.

    Attributes
    ----------
    plan : T, n x m, nonnegative and almost feasible
    G : (n, m), the value at T of the `gradient` that is being followed
    y : (n + m,), the potentials (u, v) of the last projection
    step : on G, which is in the units of the objective
    error, accuracy : T's marginal error, and the one allowed to the next projection
    is_vertex : whether T's n + m - 1 entries are a basis of the simplex method
    """

    def __init__(
        self,
        kernels: Any,
        options: Options,
        polytope: Polytope,
        plan: Plan,
        step: float,
    ) -> None:
        entries = polytope.n * polytope.m
        self.kernels = kernels
        self.options = options
        self.polytope = polytope
        self.plan = plan
        self.step = step
        self.y = kernels.zeros(polytope.n + polytope.m)
        self.rule = StepRule(entries, options)
        self.accuracy = options.loose_error
        self.error = 1.0
        self.support = entries
        self.peak_gap = 0.0
        self.is_vertex = not plan.is_dense
        self.n_iter = 0
        self.margin = 1 / entries
        self.age = 0  # iterations since the momentum was last restarted

    def follow(self, gradient: Any) -> None:
        self.rest()  # free G before the products
        self.gradient = gradient
        self.G = gradient.at(self.plan)
        self.rule.forget()

    def rest(self) -> None:
        """Let go of G, until the next `follow`."""
        self.G = self.kernels.no_matrix

    def iterate(self, search: bool) -> Record:
        """T ← the projection of T + step·G."""
        move = self._project()
        curvature = self._go(move)
        record, self.age = self._record(move, search), 0
        length, factor = self.rule.judge(move, self.step, record.change, curvature)
        if length < 1:
            plan, back = self.kernels.shortened(move, length)
            self._advance(plan, back)
        self.rescale(factor)
        return record

    def jump(self, gradient: Any, search: bool) -> Record:
        """An infinite step: T ← the vertex that maximises <G, T>; then follow `gradient`.

        Outside the search, the jump is taken back if it does not lower the loss.
        """
        kernels, before, G, value = self.kernels, self.plan, self.G, self.value()
        self.plan, change = kernels.best_vertex(
            G, before, self.is_vertex, self.y, self.step, self.polytope.r
        )
        gap = kernels.inner(G, self.plan, self.plan.data)
        gap -= kernels.inner(G, before, before.data)
        self.follow(gradient)
        # The value of a plan is uncertain by its marginal error.
        if search or self.value() > value - self.error:
            self.error, self.is_vertex = 0.0, True
        else:
            self.plan, self.G, change = before, G, 0.0
        self.support = len(self.plan.data)
        return Record(search, math.inf, change, gap, self.support)

    def accelerate(self) -> Record:
        """`iterate` from T + β (T - T_before): Nesterov's method, on a sparse plan.

        It restarts when the step turns against the momentum (O'Donoghue and Candès, 2015).
        """
        origin, m = self.plan, self.polytope.m
        if self.age:
            push: Array = self.age / (self.age + 3) * self._velocity
            self._advance(origin.with_data(origin.data + push), push)
        move = self._project()
        curvature = self._go(move)
        flat = move.plan.rows * m + move.plan.indices
        self._velocity: Array = move.plan.data - self.kernels.values_on(origin, flat, m)
        self.age = self.age + 1 if move.delta @ self._velocity > 0 else 0
        record = self._record(move, False)
        self.rescale(
            self.rule.judge_accelerated(move, self.step, record.change, curvature)
        )
        return record

    def value(self) -> float:
        """Minus the loss, up to a constant; the potentials price T's marginal error."""
        kernels, plan = self.kernels, self.plan
        gain = kernels.inner(self.G, plan, plan.data) + self.gradient.linear_gain(plan)
        missing = kernels.priced_error(plan, self.y, self.polytope.r, self.polytope.m)
        return gain / 2 - missing / self.step

    def gap(self) -> float:
        """The potentials' bound on the Frank-Wolfe gap, if T is sparse and feasible."""
        return self.kernels.slack(self.G, self.plan, self.y, self.step)

    def tighten(self, record: Record, tol: float, scale: float) -> bool:
        """Near a gap of `tol`·`scale`, ask for exact projections; is T worth a test?"""
        close = record.gap <= math.sqrt(tol) * scale
        close = close and record.change < self.options.loose_error
        if close:
            self.accuracy = TIGHT
        return record.gap <= tol * scale or (close and self.error <= TIGHT)

    def rescale(self, factor: float) -> None:
        """Multiply the step; at a fixed point the potentials are proportional to it."""
        self.step *= factor
        self.kernels.scale(self.y, factor)
        self.margin *= factor

    def is_sharp(self) -> bool:
        """Whether T has so few nonzeros that a list of them is the quicker form."""
        entries = self.polytope.n * self.polytope.m
        return (
            not self.plan.is_dense
            or self.support < self.options.dense_support * entries
        )

    def sparsify(self) -> None:
        if self.plan.is_dense:
            self.plan = self.kernels.listed(self.plan, self.polytope.m)
            self.margin = 1 / max(len(self.plan.data), 1)

    def absorb(self) -> None:
        """Take the huge values that G has on the support into the potentials.

        Rows and columns get half each, which leaves both of them room to move.
        """
        kernels, plan, (n, m) = self.kernels, self.plan, self.G.shape
        pull = self.step * self.G[plan.rows, plan.indices]
        pull += self.y[plan.rows] + self.y[n:][plan.indices]
        sums = kernels.marginals(plan.with_data(plan.data * pull.clip(0, None)), m)
        self.y -= sums / (2 * kernels.marginals(plan, m).clip(1e-300, None))

    def _project(self) -> Move:
        kernels, options, plan = self.kernels, self.options, self.plan
        r, norm = self.polytope.r, self.polytope.norm
        tol = self.accuracy * norm
        if plan.is_dense:
            return kernels.project_dense(
                self.G, self.step, plan, self.y, r, tol, options
            )
        # A long step makes the projection as hard as a linear program: then shorten it.
        tries = 0
        while True:
            move = kernels.project_sparse(
                self.G, self.step, plan, self.y, r, self.margin, tol, options
            )
            bearable = options.loose_error * norm
            if tries < options.backtracks:
                bearable = min(0.1 * math.sqrt(move.squared_change), bearable)
            tries += 1
            if move.error <= max(tol, bearable, _FAIR * norm) or tries == _MOST_TRIES:
                return move
            self.rescale(self.rule.backtrack(self.step))
            kernels.anchor(self.y, self.polytope.n)

    def _go(self, move: Move) -> float:
        """Make the move, and return the curvature <ΔG, D> along it."""
        self.margin = move.margin
        self._advance(move.plan, move.delta)
        return self.kernels.inner(self.G, move.plan, move.delta) - move.along

    def _advance(self, plan: Plan, delta: Array) -> None:
        self.plan, self.is_vertex = plan, False
        if not self.gradient.update(self.G, plan, delta):
            self.rest()
            self.G = self.gradient.at(plan)

    def _record(self, move: Move, search: bool) -> Record:
        """Count the iteration, and set the accuracy of the next."""
        options, polytope = self.options, self.polytope
        self.n_iter += 1
        self.error, self.support = move.error / polytope.norm, move.support
        distance = math.sqrt(move.squared_change)
        change = distance / math.sqrt(move.squared_size or 1.0)
        # As in the paper, the errors must have a finite sum.
        allowed = (
            options.loose_error / (1 + self.n_iter / options.loose_iterations) ** 3
        )
        self.accuracy = max(min(change * change, allowed), TIGHT)
        gap = (move.slope + distance * polytope.norm) / self.step
        return Record(search, self.step * polytope.step_unit, change, gap, move.support)

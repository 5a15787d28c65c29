"""One iteration: a gradient step, its projection, and the choice of the next step."""

import math
from typing import Any

from ...memory import require_memory
from ..geometry.products import Gradient
from ..plan import Array, Move, Plan
from ..result import Record
from .objective import Objective
from .step import StepRule

# Marginal errors, as shares of the largest norm of a plan: one that spoils no iteration,
# and the least that rounding allows.
_FAIR, TIGHT = 1e-10, 1e-13
# What an iteration holds for each entry of a sparse plan.
_BYTES_AN_ENTRY = 100
# Enough to cross the range of float64.
_MOST_BACKTRACKS = 300


class Run:
    """The state of iPG from one start.

    Attributes
    ----------
    plan : T, n x m, nonnegative and almost feasible
    G : (n, m), the value at T of the `gradient` that is being followed
    y : (n + m,), the potentials (u, v) of the last projection
    step : on G, which is in the units of `objective`
    accuracy : the marginal error allowed to the next projection
    """

    def __init__(self, objective: Objective, plan: Plan, step: float) -> None:
        self.objective, self.plan, self.step = objective, plan, step
        self.kernels, self.options = objective.kernels, objective.options
        p, q, self.r = objective.problem.p, objective.problem.q, objective.problem.r
        self.entries = len(p) * len(q)
        self.gradient: Any = None
        self.G: Array = None
        self.y = self.kernels.xp.zeros(len(self.r))
        self.rule = StepRule(self.entries, self.options)
        self.accuracy, self.n_iter = self.options.loose_error, 0
        self._norm = math.sqrt(min(p @ p, q @ q))  # no plan has a larger one
        self._margin = 1 / self.entries
        self._velocity: Array = None
        self._age = 0  # iterations since the momentum was last restarted

    def follow(self, gradient: Gradient) -> None:
        self.gradient, self.G = gradient, None  # free it before the products
        self.G = gradient(self.plan)
        self.rule.forget()

    def iterate(self, search: bool) -> tuple[Record, float]:
        """T ← the projection of T + step·G. Returns its record and its marginal error."""
        move, curvature = self._move()
        record, self._age = self._record(move, search), 0
        length, factor = self.rule.judge(move, self.step, record.change, curvature)
        if length < 1:
            back = (length - 1) * move.delta
            self._advance(
                move.plan.with_data(self.kernels.xp.maximum(move.plan.data + back, 0)),
                back,
            )
        self.rescale(factor)
        return record, move.error / self._norm

    def accelerate(self) -> tuple[Record, float]:
        """The same from T + β (T - T_before): Nesterov's method, on a sparse plan.

        It restarts when the step turns against the momentum (O'Donoghue and Candès, 2015).
        """
        origin, m = self.plan, self.objective.shape[1]
        if self._age:
            push = self._age / (self._age + 3) * self._velocity
            self._advance(origin.with_data(origin.data + push), push)
        move, curvature = self._move()
        flat = move.plan.rows * m + move.plan.indices
        self._velocity = move.plan.data - self.kernels.values_on(origin, flat, m)
        self._age = self._age + 1 if move.delta @ self._velocity > 0 else 0
        record = self._record(move, search=False)
        self.rescale(
            self.rule.judge_accelerated(move, self.step, record.change, curvature)
        )
        return record, move.error / self._norm

    def rescale(self, factor: float) -> None:
        """Multiply the step; at a fixed point the potentials are proportional to it."""
        self.step *= factor
        self.y *= factor
        self._margin *= factor

    def sparsify(self) -> None:
        if self.plan.is_dense:
            self.plan = self.kernels.sparsify(self.plan)
            support = len(self.plan.data)
            self._margin = 1 / max(support, 1)
            what = f"a plan with {support:,} nonzeros"
            require_memory(_BYTES_AN_ENTRY * support, what, self.kernels.free_memory())

    def anchor(self) -> None:
        """Undo the drift of y along (u + c, v - c), which only costs precision."""
        n, m = self.objective.shape
        drift = self.kernels.xp.sort(self.y[n:])[m // 2]
        self.y[:n] += drift
        self.y[n:] -= drift

    def absorb(self) -> None:
        """Take the huge values that G has on the support into the potentials.

        Rows and columns get half each, which leaves both of them room to move.
        """
        kernels, plan, (n, m) = self.kernels, self.plan, self.objective.shape
        pull = self.step * self.G[plan.rows, plan.indices]
        pull += self.y[plan.rows] + self.y[n:][plan.indices]
        sums = kernels.marginals(plan.with_data(plan.data * pull.clip(0, None)), m)
        self.y -= sums / (2 * kernels.marginals(plan, m).clip(1e-300, None))

    def _move(self) -> tuple[Move, float]:
        """Project, go there, and return the move with the curvature <ΔG, D> along it."""
        move = self._project()
        self._margin = move.margin
        self._advance(move.plan, move.delta)
        return move, self.kernels.inner(self.G, move.plan, move.delta) - move.along

    def _project(self) -> Move:
        kernels, options, plan, y, r = (
            self.kernels,
            self.options,
            self.plan,
            self.y,
            self.r,
        )
        tol = self.accuracy * self._norm
        if plan.is_dense:
            return kernels.project_dense(self.G, self.step, plan, y, r, tol, options)
        # A long step makes the projection as hard as a linear program: then shorten it.
        for tries in range(_MOST_BACKTRACKS):
            move = kernels.project_sparse(
                self.G, self.step, plan, y, r, self._margin, tol, options
            )
            if move.error <= tol:
                break
            bearable = options.loose_error * self._norm
            if tries < options.backtracks:
                bearable = min(0.1 * math.sqrt(move.squared_change), bearable)
            if move.error <= max(bearable, _FAIR * self._norm):
                break
            self.rescale(self.rule.backtrack(self.step))
            self.anchor()
        return move

    def _advance(self, plan: Plan, delta: Array) -> None:
        self.plan = plan
        if not self.gradient.update(self.G, plan, delta):
            self.G = None
            self.G = self.gradient(plan)

    def _record(self, move: Move, search: bool) -> Record:
        """Count the iteration, and set the accuracy of the next."""
        self.n_iter += 1
        distance, options = math.sqrt(move.squared_change), self.options
        change = distance / math.sqrt(move.squared_size or 1.0)
        # As in the paper, the errors must have a finite sum.
        allowed = (
            options.loose_error / (1 + self.n_iter / options.loose_iterations) ** 3
        )
        self.accuracy = max(min(change * change, allowed), TIGHT)
        gap = (move.slope + distance * self._norm) / self.step
        return Record(
            search, self.step * self.objective.step_unit, change, gap, move.support
        )

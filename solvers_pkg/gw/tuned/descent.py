"""The last phase of a run: the true gradient, until stationarity is verified."""

import math

from ..geometry.products import Corrected, Term
from ..plan import Array, Plan
from ..result import History, Outcome
from .loop import TIGHT, Run
from .objective import Objective
from .race import settle


class Descent:
    """Takes over a run that has searched on `searched`, perhaps a clipped `objective`."""

    def __init__(
        self, run: Run, objective: Objective, searched: Objective, tol: float
    ) -> None:
        self.run, self.objective, self.tol = run, objective, tol
        self.has_momentum = False
        self._was_clipped = searched is not objective
        self._verified: tuple[Plan, tuple[float, float], Array] | None = None
        # Keep the step as it is in the units of the loss.
        inflation = objective.unit / searched.unit
        run.step *= inflation
        run.rule.set_gradient_size(1 / inflation)
        run.polytope, run.rule.convex_moves = objective.polytope, 0
        run.rest()
        run.gradient = None  # the true one needs the memory
        run.gradient = objective.gradient()

    def descend(self, history: History, low_rank: list[Term] | None) -> None:
        """`low_rank` terms close to the gradient's own spare most of its full products."""
        run, options, scale = self.run, self.run.options, 1.0
        is_exact = run.error <= TIGHT and not self._was_clipped
        if history.stopped and not is_exact:
            return
        run.sparsify()
        run.follow(run.gradient)
        if self._was_clipped:
            run.absorb()
        if is_exact:
            scale = self._verify() or scale
        if low_rank:
            run.gradient = Corrected(run.gradient, low_rank, options.corrections)
        while self._verified is None and not history.stopped:
            self.has_momentum = run.rule.convex_moves >= options.convex_moves
            record = run.accelerate() if self.has_momentum else run.iterate(False)
            if not run.gradient.is_stale and run.tighten(record, self.tol, scale):
                scale = self._verify() or scale
            history.add(record)
            if run.gradient.is_stale:
                run.peak_gap = record.gap
                self._correct(history)

    def outcome(self) -> Outcome:
        """A feasible plan with its loss and its prices, wherever the run has stopped."""
        run, objective, problem = self.run, self.objective, self.objective.problem
        if self._verified is None:
            run.rest()
            run.plan = problem.feasible(run.plan)
            if not run.plan.is_dense:
                run.plan = problem.without_dust(run.plan)
            run.follow(run.gradient)
            plan, terms = run.plan, objective.loss_terms(run.plan, run.G)
            v = self._potentials()
        else:
            plan, terms, v = self._verified
        prices = objective.prices(plan, run.G, v)
        run.G = run.gradient = None
        reason = "max_iter" if self._verified is None else "converged"
        return Outcome(plan, objective.loss(plan, terms), prices, reason)

    def _correct(self, history: History) -> None:
        """Go on with a stale G until its error outweighs what is left to gain on it."""
        run, options = self.run, self.run.options
        settle(
            run, options.correction_gap, options.search_iterations, -math.inf, history
        )
        if not history.stopped:
            # A marginal error, mended later, would move every row once more.
            run.accuracy = TIGHT
            history.add(run.iterate(True))
            run.follow(run.gradient)

    def _verify(self) -> float | None:
        """Test the plan. If it fails on a finer scale than the unit, returns that scale."""
        run, problem = self.run, self.objective.problem
        plan = problem.feasible(run.plan)
        G = run.G if plan is run.plan else run.gradient.at(plan)
        plan = problem.without_dust(plan)
        certificate = self.objective.certify(plan, G, self._potentials(), self.tol)
        if certificate is None:
            return None
        if certificate.stationary:
            self._verified, run.G = (plan, certificate.loss_terms, certificate.v), G
            return None
        scale = min(max(certificate.scale, certificate.usual), 1.0) or 1.0
        run.rule.set_gradient_size(scale)
        return scale

    def _potentials(self) -> Array:
        run, n = self.run, self.objective.shape[0]
        run.kernels.anchor(run.y, n)
        return run.y[n:] / run.step

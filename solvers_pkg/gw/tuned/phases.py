"""The two phases of a run. Each yields the record of every iteration."""

import math
from collections.abc import Iterator

from ..geometry.products import Convexified, Corrected, Term
from ..plan import Array, Plan
from ..result import Outcome, Record
from .loop import TIGHT, Run
from .objective import Objective
from .starts import Start
from .surrogate import Surrogate

# A step times √(nm) beyond this would drown the plan in the rounding of a float32 G.
_MAX_SEARCH_STEP = 1e4


def search(run: Run, surrogate: Surrogate, start: Start) -> Iterator[Record]:
    """Follow the surrogate until the plan has settled."""
    options, choices = run.options, surrogate.choices
    sparse_support = options.dense_support * run.entries
    if run.objective.is_small:
        run.sparsify()
    elif choices.flat_spectrum and start.relaxed_iterations:
        run.follow(Convexified(surrogate.gradient, start.convexity))
        for _ in range(start.relaxed_iterations):
            record, _ = run.iterate(search=True)
            yield record
            if record.support < sparse_support:
                break
    run.follow(surrogate.gradient)
    share = (
        options.low_rank_search_gap if choices.search_rank[0] else options.search_gap
    )
    max_step = _MAX_SEARCH_STEP / math.sqrt(run.entries)
    for record in _settle(run, share):
        yield record
        if record.support < sparse_support:
            run.sparsify()
        if run.step > max_step:
            break


def _settle(run: Run, share: float, peak: float = 0.0) -> Iterator[Record]:
    """Iterate on an inexact gradient until the gap has fallen to `share` of its peak."""
    for _ in range(run.options.search_iterations):
        record, _ = run.iterate(search=True)
        yield record
        peak = max(peak, record.gap)
        if record.gap <= share * peak:
            break


class Descent:
    """Follow the true gradient until stationarity is verified.

    `low_rank` terms that are close to its own spare most of the full products.
    """

    def __init__(
        self, run: Run, objective: Objective, tol: float, low_rank: list[Term] | None
    ) -> None:
        self.run, self.objective, self.tol = run, objective, tol
        self._low_rank = low_rank
        self.has_momentum = False
        self._began = False
        self._verified: tuple[Plan, tuple[float, float], Array] | None = None

    def __iter__(self) -> Iterator[Record]:
        run, options, scale = self.run, self.run.options, 1.0
        was_clipped = run.objective is not self.objective
        run.sparsify()
        self._begin()
        if was_clipped:
            run.absorb()
        if self._low_rank:
            run.gradient = Corrected(run.gradient, self._low_rank, options.corrections)
        while self._verified is None:
            self.has_momentum = run.rule.convex_moves >= options.convex_moves
            record, error = (
                run.accelerate() if self.has_momentum else run.iterate(search=False)
            )
            if run.gradient.is_stale:
                yield record
                # Until the model's own error outweighs what is left to gain on it.
                yield from _settle(run, options.correction_gap, record.gap)
                # A marginal error, mended later, would move every row once more.
                run.accuracy = TIGHT
                yield run.iterate(search=True)[0]
                run.follow(run.gradient)
                continue
            close = record.gap <= math.sqrt(self.tol) * scale
            close &= record.change < options.loose_error
            if close:
                run.accuracy = TIGHT
            if record.gap <= self.tol * scale or (close and error <= TIGHT):
                scale = self._verify() or scale
            yield record

    def outcome(self) -> Outcome:
        """A feasible plan with its loss and its prices, wherever the run has stopped."""
        run, objective, problem = self.run, self.objective, self.objective.problem
        if self._verified is None:
            run.G = None
            run.plan = problem.feasible(run.plan)
            if not run.plan.is_dense:
                run.plan = problem.without_dust(run.plan)
            self._begin()
            plan, terms = run.plan, objective.loss_terms(run.plan, run.G)
            v = self._potentials()
        else:
            plan, terms, v = self._verified
        prices = objective.prices(plan, v)
        run.G = run.gradient = None
        reason = "max_iter" if self._verified is None else "converged"
        return Outcome(plan, objective.loss(plan, terms), prices, reason)

    def _begin(self) -> None:
        """Turn to the true gradient, at the same step in the units of the loss."""
        run, objective = self.run, self.objective
        if not self._began:
            self._began, inflation = True, objective.unit / run.objective.unit
            run.step *= inflation
            run.rule.set_gradient_size(1 / inflation)
            run.objective, run.rule.convex_moves = objective, 0
            run.G = run.gradient = None  # the true one needs the memory
        run.follow(run.gradient or objective.gradient())

    def _verify(self) -> float | None:
        """Test the plan. If it fails on a finer scale than the unit, returns that scale."""
        run, problem = self.run, self.objective.problem
        plan = problem.feasible(run.plan)
        G = run.G if plan is run.plan else run.gradient(plan)
        plan = problem.without_dust(plan)
        certificate = self.objective.certify(plan, G, self._potentials(), self.tol)
        if certificate is None:
            return None
        if certificate.stationary:
            self._verified = plan, certificate.loss_terms, certificate.v
            return None
        scale = min(max(certificate.scale, certificate.usual), 1.0) or 1.0
        run.rule.set_gradient_size(scale)
        return scale

    def _potentials(self) -> Array:
        self.run.anchor()
        return self.run.y[self.objective.shape[0] :] / self.run.step

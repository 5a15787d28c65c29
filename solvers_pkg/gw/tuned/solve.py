"""The tuned variant: for each start a race, and the descent of its leader."""

import math
from collections.abc import Callable

from ..footprint import require_room
from ..geometry.products import Term
from ..kernels import Kernels
from ..options import Options
from ..plan import Array, Plan
from ..problem import Problem
from ..result import Choices, History, Outcome, Record
from . import race, small
from .descent import Descent
from .loop import Run
from .objective import Objective
from .rosters import Kind, Roster, roster
from .surrogate import Surrogate, clipped


def require_search_room(
    kernels: Kernels,
    C1: Array,
    C2: Array,
    others: list[Array],
    limit: int,
    options: Options,
    is_skew: bool = False,
) -> None:
    """`require_room` for this variant. Skew parts have factors and a product of their own."""
    plans = 4 if is_skew else 3
    if _is_short((C1.shape[0], C2.shape[0]), limit, options):
        plans += 4  # for the simplex method
    require_room(kernels, C1, C2, others, plans, factors=3 if is_skew else 1.5)


def _is_short(shape: tuple[int, int], limit: int, options: Options) -> bool:
    return limit < options.short_run and math.prod(shape) <= options.jump_entries


class Solver:
    """Holds what all starts on one problem share. Each has at most `limit` iterations."""

    def __init__(
        self,
        problem: Problem,
        seed: int,
        tol: float,
        limit: int,
        step: float | None,
        options: Options,
    ) -> None:
        sides = [space.geometry for space in problem.spaces]
        self.objective = Objective(problem, sides, problem.M, options)
        if len(self.objective.signs) > 1 and not self.objective.is_small:
            kernels, C1, C2 = problem.kernels, problem.C1, problem.C2
            require_search_room(kernels, C1, C2, [], limit, options, is_skew=True)
        self.searched = clipped(self.objective)
        self._seed, self._tol, self._limit, self._step = seed, tol, limit, step
        is_small = self.objective.is_small
        # Forbidden pairs would leave the simplex method's duals no digits.
        self._jumps = problem.allowed is None and (
            is_small or _is_short(self.objective.shape, limit, options)
        )
        self._compiles = is_small and self._jumps and problem.kernels.compiles_race

    def __call__(self, index: int, history: History) -> Outcome:
        """The start with this index, until it converges or `history` is stopped."""
        objective, searched, low_rank, entrants = self.objective, self.searched, None, 0
        if index == 0 and objective.problem.init is not None:
            # The search would forget a plan that the caller chose.
            searched, run = objective, self._from_init()
            history.show(run)
            if self._jumps and self._limit < objective.options.short_run:
                race.finish(run, objective.gradient(), self._tol, history)
        else:
            starts = self._roster(index)
            run, low_rank = self._search(starts, history)
            entrants = len(starts.table)
        if searched is not objective:
            # Beside huge entries, the true gradient has few digits left for the others.
            first = len(history.records)
            Descent(run, searched, searched, self._tol).descend(history, low_rank)
            history.records[first:] = [
                record._replace(search=True) for record in history.records[first:]
            ]
            low_rank = None
        descent = Descent(run, objective, searched, self._tol)
        descent.descend(history, low_rank)
        choices = self._choices(searched, entrants, descent.has_momentum)
        return descent.outcome()._replace(choices=choices)

    def quickly(
        self, index: int, report: Callable[[Record], bool]
    ) -> tuple[float, bool, Plan]:
        """The same start's loss, whether it converged, and its plan; `report` may go uncalled."""
        objective, tol, limit = self.objective, self._tol, self._limit
        if self._compiles and self.searched is objective:
            solved = small.solve(objective, self._roster(index), tol, limit)
            plan = Plan(*solved.entries)
            loss = objective.verified_loss(
                plan, solved.squared_differences, solved.gap, tol
            )
            if loss is not None:
                return loss, True, plan
        outcome = self(index, History(limit, report))
        return outcome.loss, outcome.stop_reason == "converged", outcome.plan

    def _roster(self, index: int) -> Roster:
        searched, options = self.searched, self.searched.options
        is_dear = not searched.is_small and any(
            side.kind == "dense" and rank is None and side.size > options.small_size
            for side, rank in zip(searched.sides, searched.search_ranks(), strict=True)
        )
        kind = Kind(
            is_small=searched.is_small,
            is_flat=searched.is_flat(),
            dear_size=is_dear * max(searched.shape),
            jumps=self._jumps,
            limit=self._limit,
        )
        lines = max(sum(searched.shape), 2 * options.small_size)
        starts = roster(kind, lines, self._seed, index, options)
        if self._step is None:
            return starts
        multiple = self._step / searched.polytope.step_unit * searched.constant()
        return Roster.of(
            [s._replace(step=multiple) for s in starts.starts], starts.words
        )

    def _search(
        self, starts: Roster, history: History
    ) -> tuple[Run, list[Term] | None]:
        """The race's leader, taken as far as the surrogate can; and any low-rank terms."""
        searched = self.searched
        if self._compiles:
            return small.replayed(searched, starts, self._tol, history), None
        surrogate = Surrogate(searched, self._jumps)
        run = race.race(surrogate, starts.starts, starts.words, history)
        if surrogate.jumps:
            race.finish(run, surrogate.exact, self._tol, history)
        return run, surrogate.gradient.terms if all(searched.search_ranks()) else None

    def _from_init(self) -> Run:
        """A run at `init`, with the faint noise that takes it off a saddle."""
        objective, problem = self.objective, self.objective.problem
        kernels, options, (n, m) = objective.kernels, objective.options, objective.shape
        ones, flat = kernels.xp.ones(max(n, m)), kernels.xp.zeros((1, max(n, m)))
        words = self._roster(0).words
        noisy = kernels.tilted(
            ones[:n], ones[:m], flat[:, :n], flat[:, :m], options.noise, words
        )
        T = noisy.data * problem.init
        if problem.allowed is not None:
            T *= problem.allowed
        step = options.first_step / objective.constant()
        if self._step is not None:
            step = self._step / objective.polytope.step_unit
        run = Run(kernels, options, objective.polytope, Plan(T), step)
        run.error = max(problem.marginal_error(run.plan), options.noise)
        return run

    def _choices(self, searched: Objective, entrants: int, momentum: bool) -> Choices:
        order = -1 if searched.problem.is_swapped else 1
        first, second = searched.sides[::order]
        ranks = searched.search_ranks()[::order]
        return Choices(
            geometry=(first.kind, second.kind),
            clipped=searched is not self.objective,
            search_dtype=searched.search_dtype.__name__,
            search_rank=(ranks[0], ranks[1]),
            diagonal_shift=(
                bool(first.diagonal_shift.any()),
                bool(second.diagonal_shift.any()),
            ),
            flat_spectrum=searched.is_flat(),
            starts=entrants,
            momentum=momentum,
        )

"""The two ways to run a method: straight through, or in safeguarded rounds."""

import math
from collections.abc import Callable, Iterator

from ..kernels.plain import Array
from ..methods.base import Iterate, Method
from ..operators.base import Operator
from .extrapolation import Extrapolation
from .restarts import Restarts
from .restrictions import Restrictions, Round
from .run import Run

_CHECK_EVERY = 10
_PROGRESS = 0.98  # a round stalls unless it brings the best gap down to this share
_PATIENCE = 2  # stalled rounds in a row that are taken as noise; one more is a failure
_SETBACK = 10.0  # at a failure, a gap this many times the best one is rolled back
_MAX_OVERFLOWS = 8


def _with_average(
    iterates: Iterator[Iterate], u: Array, wanted: bool
) -> Iterator[tuple[Iterate, Array | None]]:
    mean = u.copy() if wanted else None
    for iterate in iterates:
        if mean is not None:
            mean += iterate.share * (iterate.u - mean)
        yield iterate, mean


def _gap(operator: Operator, u: Array, value: Array | None) -> float:
    return operator.gap(u, operator.evaluate(u) if value is None else value)


def run_straight(
    run: Run, whole: Restarts, method: Method, step: float | None, average: bool
) -> None:
    """The method as published, with no restart. It answers with its last or mean point."""
    run.enter("cycles", method.name)
    operator, first = whole.operator, whole.begin(run)
    run.certify(first)
    if run.finished:
        return
    iterates = method.iterates(operator, first.point, first.value, step)
    due = 4 * _CHECK_EVERY
    for iterate, mean in _with_average(iterates, first.point, average):
        u, value = (iterate.u, iterate.value) if mean is None else (mean, None)
        run.cycle(u.copy, iterate)
        if not run.must_stop and run.n_cycles < due:
            if run.n_cycles % _CHECK_EVERY:
                continue
            if not (gap := _gap(operator, u, value)) <= run.tol:
                run.record(gap)
                continue
        # Also at each doubling, for certificates that measure F's slopes afresh.
        due = 2 * run.n_cycles
        run.certify(whole.assess(u.copy(), run.tol), keep=True)
        if run.finished:
            return
    run.certify(whole.assess(u.copy(), run.tol), keep=True)


def run_rounds(
    run: Run,
    restrictions: Restrictions,
    method_after: Callable[[int], Method],
    step: float | None,
) -> None:
    """Run a method on one restriction after another, certifying on the full problem.

    The safeguard counts failures: overflows, and several stalled rounds in a row. Each
    doubles the rounds' length, widens the restriction and undoes a large setback.
    `method_after(failures)` may grow more cautious, so what remains in the end is the
    published method on the whole problem.
    """
    position, name = restrictions.begin(run), method_after(0).name
    run.certify(position)
    if restrictions.start and not run.finished and restrictions.start.helps():
        run.enter("start", restrictions.start.name)
        position = restrictions.start.run(position, run)
    else:
        run.enter("cycles", name)
    failures = stalled = overflows = 0
    while not run.finished:
        run.enter("cycles", name)
        best, round = run.position, restrictions.restrict(position, run, failures)
        round.cycles *= 2.0 ** min(failures, 60)
        round.target = max(round.target, run.tol / 2)
        try:
            method = method_after(failures)
            u, gap, last_step = _run_round(run, restrictions, round, method, step)
            if restrictions.finish and gap > round.target and not run.must_stop:
                run.enter("finish", restrictions.finish.name)
                u = restrictions.finish.run(round, u, run)
            position = restrictions.conclude(round, u, run)
            run.certify(position)
        except FloatingPointError:
            if overflows == _MAX_OVERFLOWS:
                raise
            position, step = best, None
            failures, overflows = failures + 1, overflows + 1
            continue
        run.notify(run.position.point.copy)
        step = last_step if restrictions.keeps_step else None
        stalled = 0 if position.gap < _PROGRESS * best.gap else stalled + 1
        if stalled > _PATIENCE:
            failures, stalled = failures + 1, 0
            if not position.gap < _SETBACK * best.gap:
                position = best


def _run_round(
    run: Run,
    restrictions: Restrictions,
    round: Round,
    method: Method,
    step: float | None,
) -> tuple[Array, float, float]:
    """The best of the round's last, mean and extrapolated point; its gap; the last step."""
    operator, gap = round.operator, math.inf
    iterates = method.iterates(operator, round.u, round.value, step)
    pairs = _with_average(iterates, round.u, restrictions.averages)
    extrapolation = Extrapolation(operator) if restrictions.extrapolates else None

    def current() -> Array:
        return restrictions.lift(iterate.u)

    for k, (iterate, mean) in enumerate(pairs, 1):
        u = iterate.u
        run.cycle(current, iterate)
        if extrapolation:
            extrapolation.add(k, iterate)
        if k % restrictions.check_every and not run.must_stop:
            continue
        gap = _gap(operator, u, iterate.value)
        for other in mean, extrapolation and extrapolation.point():
            if other is not None and (other_gap := _gap(operator, other, None)) < gap:
                u, gap = other, other_gap
        # A restart at the last point would only lose the samples.
        target = run.tol if extrapolation and u is iterate.u else round.target
        if not gap > target or k >= round.cycles or run.must_stop:
            break
    return u, gap, iterate.step

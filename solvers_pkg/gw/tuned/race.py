"""The race between starts, and the leader's way to a stationary plan.

Like loop.py and step.py, this file is also compiled as it stands, for small pairs
(numba_pair.py). So all work on arrays is left to the kernels.
"""

import math
from typing import Any

from .loop import TIGHT, Run
from .starts import Start, begin

# The certificate may ask for a share of `tol`, where the loss is small.
_MARGIN = 1e-2
# Of two starts whose values differ by rounding alone, the earlier one leads.
_TIE = 1e-13


def race(surrogate: Any, starts: list[Start], words: Any, history: Any) -> Run:
    """Search from each start in turn, for as long as it can still win; return the best."""
    leader = run = begin(surrogate, starts[0], words)
    history.show(leader)
    lead = -math.inf
    for k in range(len(starts)):
        if k:
            run = begin(surrogate, starts[k], words)
        search(run, surrogate, starts[k], lead, history)
        if history.stopped:
            break
        value = run.value()
        run.rest()
        if value > lead + _TIE:
            leader, lead = run, value
            history.show(leader)
    return leader


def search(run: Run, surrogate: Any, start: Start, lead: float, history: Any) -> None:
    """Relaxed steps, steps on the surrogate, and perhaps a jump; each if the start has any."""
    if start.relaxed_iterations:
        run.follow(surrogate.relaxed(start.convexity, start.guidance))
        for _ in range(int(start.relaxed_iterations)):
            if history.stopped:
                return
            history.add(run.iterate(True))
            if run.is_sharp():
                break
    if start.iterations or not start.relaxed_iterations:
        run.follow(surrogate.gradient if start.iterations else surrogate.exact)
    if surrogate.jumps:
        lead = -math.inf  # a few more steps cost less than judging them
    settle(run, surrogate.last_gap, int(start.iterations), lead, history)
    if surrogate.jumps and not history.stopped:
        history.add(run.jump(surrogate.exact, True))


def settle(run: Run, share: float, iterations: int, lead: float, history: Any) -> None:
    """Iterate on an inexact gradient until the gap has fallen to `share` of its peak.

    A sparse plan is given up once its gap leaves it no hope of the value `lead`.
    """
    max_step = run.gradient.max_step / math.sqrt(run.polytope.n * run.polytope.m)
    for _ in range(iterations):
        if history.stopped:
            return
        record = run.iterate(True)
        history.add(record)
        run.peak_gap = max(run.peak_gap, record.gap)
        if run.is_sharp():
            run.sparsify()
            if lead > -math.inf and run.value() + run.options.hope * record.gap < lead:
                return
        if record.gap <= share * run.peak_gap or run.step > max_step:
            return


def finish(run: Run, gradient: Any, tol: float, history: Any) -> None:
    """In a small or a short run: jump while that lowers the loss, then take projected steps."""
    if history.stopped:
        return
    run.sparsify()
    run.follow(gradient)
    jumps = True
    for _ in range(run.options.convex_moves):
        if history.stopped or (run.error <= TIGHT and run.gap() <= _MARGIN * tol):
            return
        record = run.jump(gradient, False) if jumps else run.iterate(False)
        history.add(record)
        # Near the end a jump gives the exact vertex, or else exact potentials.
        jumps = record.change > 0 if jumps else run.tighten(record, tol, 1.0)

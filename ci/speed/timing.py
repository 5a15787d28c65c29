"""Timing one call, with compilation off the clock."""

import tracemalloc
from collections.abc import Callable, Iterator, Mapping
from statistics import median
from time import perf_counter, sleep
from typing import Any

from solvers_pkg.bench.clock import Clock

Rows = Iterator[dict[str, Any]]
_SETTLE = (
    0.2  # BLAS's idle threads spin for about this long, and would slow the next solver
)


def once(call: Callable[[], Any]) -> tuple[float, Any]:
    clock = Clock()
    with clock.ignoring_compilation():
        result = call()
    return clock.read(), result


def timed(call: Callable[[], Any], seconds: float = 0.5) -> tuple[float, Any]:
    """The median over as many calls as fit in `seconds`, and the last result."""
    sleep(_SETTLE)
    times: list[float] = []
    deadline = perf_counter() + seconds
    while not times or perf_counter() < deadline:
        time, result = once(call)
        times.append(time)
    return median(times), result


def in_turns(
    calls: Mapping[str, Callable[[], Any]], seconds: float = 4.0
) -> dict[str, float]:
    """Medians of three turns or more, so that a change of load hits every call."""
    sleep(_SETTLE)
    turns: list[list[float]] = []
    deadline = perf_counter() + seconds
    while len(turns) < 3 or perf_counter() < deadline:
        turns.append([once(call)[0] for call in calls.values()])
    return dict(zip(calls, map(median, zip(*turns, strict=True)), strict=True))


def peak_bytes(call: Callable[[], Any]) -> tuple[int, Any]:
    """The most memory that the call held at once, beyond its inputs."""
    tracemalloc.start()
    try:
        result = call()
        return tracemalloc.get_traced_memory()[1], result
    finally:
        tracemalloc.stop()

"""Timing one cycle of ADUCA."""

from statistics import median
from time import perf_counter, sleep

import numpy as np

from solvers_pkg import vi


def cycle_seconds(problem: vi.Problem, backend: str = "numba") -> float:
    """The median time of a cycle of the paper's variant. Each ends by reading its norms."""
    sleep(0.2)
    marks: list[float] = []
    vi.aduca(
        problem,
        variant="paper",
        max_cycles=100,
        backend=backend,
        callback=lambda _: marks.append(perf_counter()),
    )
    return median(np.diff(marks))

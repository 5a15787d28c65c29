"""A fixed piece of work, whose time says how fast the machine is at this moment.

Stored baselines are scaled by it, so it must never change. It uses none of our code:
a slowdown that all solvers share cannot reach it.
"""

import math

import numpy as np

from solvers_pkg.bench.clock import Clock

_ROUNDS = 3


def workload_seconds() -> float:
    """The least of a few rounds, without the time lost to other programs."""
    rng = np.random.default_rng(0)
    matrix, vector = rng.random((48, 48)), rng.random(30_000)
    scratch, order = np.empty_like(vector), rng.permutation(len(vector))
    least = math.inf
    for _ in range(_ROUNDS):
        clock = Clock()
        # In like shares, what solvers do: BLAS, sweeps over arrays, and Python.
        for _ in range(8):
            for _ in range(12):
                matrix @ matrix  # too small for BLAS to thread
            np.take(vector, order, out=scratch)
            np.maximum(scratch, vector, out=scratch).sum()
            sum(k * k for k in range(1500))
        wall, _, waited = clock.times()
        least = min(least, wall - np.nan_to_num(waited))
    return float(least)

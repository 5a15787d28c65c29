"""Prox-SDCA's epochs."""

from typing import Any

import numpy as np

from ....jit import kernel
from ...kernels.numba_rows import row_dot, row_entry, row_span
from ...kernels.plain import Array
from .numba_cycle import shrink

# Knuth's linear congruential generator, which shuffles several times faster than NumPy.
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


@kernel
def sdca_epochs(
    data: Any, active: Array, u: Array, pull: Array, enough: float, seed: int
) -> tuple[int, int, float]:
    """Shuffled epochs over `active`, until about one pass or a gap of `enough`.

    `pull` is -F_x. A row that rests at a bound, further from moving than any row was
    from its optimum in the epoch before, is dropped (LIBLINEAR's shrinking). Returns
    how many rows are left, how many were visited, and the last epoch's estimate of the gap.
    """
    rows, signs, squares, l1, l2 = data
    x, y = u[: len(pull)], u[len(pull) :]
    n, count, visited, reach, gap = len(y), len(active), 0, np.inf, 0.0
    random = np.uint64(seed + 1)
    while visited < n and count > 0:
        for k in range(count - 1, 0, -1):
            random = random * _MULTIPLIER + _INCREMENT
            other = ((random >> np.uint64(32)) * np.uint64(k + 1)) >> np.uint64(32)
            active[k], active[other] = active[other], active[k]
        kept, worst, gap = 0, 0.0, 0.0
        for k in range(count):
            i = np.uint64(active[k])
            slack = 1.0 - signs[i] * row_dot(rows, i, x)
            resting = (y[i] == 0.0 and slack <= 0.0) or (y[i] == -1.0 and slack >= 0.0)
            if resting and abs(slack) > reach:
                continue
            active[kept] = i
            kept += 1
            if resting:
                continue
            worst, gap = max(worst, abs(slack)), gap + max(slack, 0.0) + y[i] * slack
            new = min(max(y[i] - slack * l2 * n / squares[i], -1.0), 0.0)
            weight = (y[i] - new) * signs[i] / n
            y[i] = new
            for e in row_span(rows, i):
                j, entry = row_entry(rows, i, e)
                pull[j] += weight * entry
                x[j] = shrink(pull[j], l1) / l2
        visited, count, reach, gap = visited + count, kept, worst, gap / n
        if gap <= enough:
            break
    return count, visited, gap

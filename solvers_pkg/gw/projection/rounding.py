"""Rounding an almost feasible plan onto the transport polytope.

All of it follows Altschuler, Weed and Rigollet (2017): scale down the rows and columns
that hold too much, then add the missing mass.
"""

import numpy as np

from ..plan import Array, Arrays, Plan


def _shrink_factors(sums: Array, target: Array) -> Array:
    return target / sums.clip(1e-300, None).clip(target, None)


def shrunk(arrays: Arrays, plan: Plan, p: Array, q: Array) -> Plan:
    """A float64 copy of the plan, in which no row or column holds too much."""
    n, m = len(p), len(q)
    rows, cols = (np.s_[:, None], np.s_[:]) if plan.is_dense else plan[1:3]
    data = plan.data * _shrink_factors(arrays.marginals(plan, m)[:n], p)[rows]
    plan = plan.with_data(data)
    data *= _shrink_factors(arrays.marginals(plan, m)[n:], q)[cols]
    return plan


def rounded(arrays: Arrays, plan: Plan, p: Array, q: Array) -> Plan:
    """A nonnegative plan, moved onto the polytope by at most twice its L1 error.

    A dense plan gains a matrix of rank one, and a sparse one under n + m entries, by
    the north-west corner rule.
    """
    xp, n, m = arrays.xp, len(p), len(q)
    plan = shrunk(arrays, plan, p, q)
    missing = xp.maximum(xp.concatenate([p, q]) - arrays.marginals(plan, m), 0.0)
    if plan.is_dense:
        shares = missing[:n] / xp.maximum(missing[:n].sum(), 1e-300)
        return Plan(xp.add(plan.data, shares[:, None] * missing[n:], out=plan.data))
    row_ends, col_ends = xp.cumsum(missing[:n]), xp.cumsum(missing[n:])
    cuts = xp.sort(xp.concatenate([xp.zeros(1), row_ends, col_ends]))
    new_rows = xp.minimum(xp.searchsorted(row_ends, cuts[1:]), n - 1)
    new_cols = xp.minimum(xp.searchsorted(col_ends, cuts[1:]), m - 1)
    flat = xp.concatenate([plan.rows * m + plan.indices, new_rows * m + new_cols])
    flat, position = xp.unique(flat, return_inverse=True)
    masses = xp.concatenate([plan.data, xp.diff(cuts)])
    rows, cols = xp.divmod(flat, m)
    return arrays.entries(arrays.sum_by(position, masses, len(flat)), rows, cols, n)


def round_to_polytope(T: np.ndarray, p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Any finite n x m array on the host, rounded to a dense plan."""
    return rounded(Arrays(), Plan(np.maximum(T, 0.0)), p, q).data

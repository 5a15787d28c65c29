"""The projection of a dense plan: block coordinate descent on the dual."""

from typing import Any

import numpy as np

from ..plan import Array, Arrays


def sweep(arrays: Arrays, Z: Array, y: Array, r: Array, max_overshoot: float) -> float:
    """Balance the rows of max(Z + u ⊕ v, 0), then its columns, updating y.

    A line takes Newton's shift, (target - sum) / positive entries, or the exact one
    where that might overshoot. Returns the norm of the columns' error between the two.
    """
    xp, n = arrays.xp, len(Z)
    for axis, part in ((1, slice(n)), (0, slice(n, None))):
        potentials, target, length = y.astype(Z.dtype), r[part], Z.shape[axis]
        X = arrays.shifted(Z, potentials[:n, None], potentials[n:])
        counts = (X > 0).sum(axis=axis, dtype=np.int32)
        sums = xp.maximum(X, 0).sum(axis=axis)
        shift = (target - sums) / xp.maximum(counts, 1)
        risky = xp.flatnonzero(
            (target - sums) * length > max_overshoot * target * counts
        )
        # CuPy's cumsum of no rows reads outside its memory.
        if len(risky):
            lines = xp.sort((X if axis else X.T)[risky], axis=1)[:, ::-1]
            tops = lines.cumsum(axis=1, dtype=np.float64)
            shifts = (target[risky, None] - tops) / xp.arange(1, length + 1)
            shift[risky] = shifts.min(axis=1)
        y[part] += shift
    return float(xp.linalg.norm(sums - r[n:]))


def clip(arrays: Arrays, Z: Array, y: Array, T: Array, G: Array) -> tuple[Any, ...]:
    """T⁺, D, slope, along, ‖D‖², ‖T⁺‖² and the support; it overwrites Z and T."""
    xp, n = arrays.xp, len(Z)
    potentials = y.astype(Z.dtype)
    Z += potentials[:n, None]
    Z += potentials[n:]
    new = xp.maximum(Z, 0)
    Z -= T
    D = xp.subtract(new, T, out=T)
    sums = [arrays.vdot(*pair) for pair in ((Z, D), (G, D), (D, D), (new, new))]
    return new, D, *arrays.floats(*sums, (new > 0).sum())

"""Semismooth Newton on the projection's dual, over a set of candidate entries."""

import numpy as np

from ..options import Options
from ..plan import Array, Arrays, Plan


def next_length(
    length: float, slope: float, curvature: float, low: float, high: float
) -> float:
    """Newton's step on a piecewise linear slope, kept inside its bracket."""
    length -= slope / max(curvature, 1e-300)
    if low < length < high:
        return length
    return min(0.5 * (low + high), 4 * low) if low > 0 else 0.5 * high


def next_caution(caution: float, length: float, options: Options) -> float:
    """Less damping after a step that proved too short, more after one too long.

    It has a floor: candidates that hold no feasible plan would let y run away.
    """
    if length > 1.5:
        return max(0.2 * caution, options.least_caution)
    return min(5 * caution, options.most_caution) if length < 0.3 else caution


def newton(
    arrays: Arrays, Z: Plan, r: Array, tol: float, options: Options
) -> tuple[Array, Array, float]:
    """Minimise g over Z's s entries, from y = 0, until ‖∇g‖ ≤ `tol`.

    The Hessian is [[diag(W 1), W], [Wᵀ, diag(Wᵀ 1)]], where W marks the positive entries.

    Returns
    -------
    z : (s,), Z + u ⊕ v
    y : (n + m,)
    error : ‖∇g(y)‖, the marginal error of max(z, 0)
    """
    xp, n = arrays.xp, len(Z.indptr) - 1
    rows, cols, z = Z.rows, Z.indices.astype(np.intp), Z.data.copy()
    moved = xp.zeros(len(r))

    def marginal_error() -> tuple[Array, float]:
        residual = r - arrays.marginals(Z.with_data(xp.maximum(z, 0.0)), len(r) - n)
        return residual, float(xp.linalg.norm(residual))

    residual, error = marginal_error()
    if error > tol:
        for index, part in ((rows, slice(n)), (cols, slice(n, None))):
            shift = _balance(arrays, index, z, r[part])
            z += shift[index]
            moved[part] += shift
        residual, error = marginal_error()
    caution = options.most_caution
    for _ in range(options.newton_steps):
        if error <= tol:
            break
        damping = xp.maximum(caution * error / xp.linalg.norm(r), options.least_damping)
        active = xp.flatnonzero(z > 0)
        direction = _newton_direction(
            arrays, rows[active], cols[active], n, residual, damping, options
        )
        change = direction[rows] + direction[n:][cols]
        length = _line_search(arrays, z, change, residual @ direction, options)
        caution = next_caution(caution, length, options)
        z += length * change
        moved += length * direction
        residual, error = marginal_error()
    return z, moved, error


def _balance(arrays: Arrays, index: Array, z: Array, target: Array) -> Array:
    """Newton's shift for each row or column alone; an empty one rises into play."""
    xp, size = arrays.xp, len(target)
    mass, tops = xp.maximum(z, 0.0), xp.full(size, -np.inf)
    sums, counts = (arrays.sum_by(index, x, size) for x in (mass, xp.sign(mass)))
    xp.maximum.at(tops, index, z)
    rise = xp.where(xp.isfinite(tops), target - tops, 0.0)
    return xp.where(counts > 0, (target - sums) / xp.maximum(counts, 1), rise)


def _newton_direction(
    arrays: Arrays,
    rows: Array,
    cols: Array,
    n: int,
    residual: Array,
    damping: Array,
    options: Options,
) -> Array:
    """Eliminate u, and solve for v by conjugate gradients with Jacobi's preconditioner."""
    xp, sum_by, m = arrays.xp, arrays.sum_by, len(residual) - n
    ones = xp.ones(len(rows))
    weight = 1.0 / (sum_by(rows, ones, n) + damping)
    diagonal = sum_by(cols, ones, m) + damping
    jacobi = 1.0 / (sum_by(cols, 1.0 - weight[rows], m) + damping)
    left = residual[n:] - sum_by(cols, (weight * residual[:n])[rows], m)
    v, d = xp.zeros(m), jacobi * left
    rho, enough = left @ d, options.cg_tolerance**2 * (residual @ residual)
    for k in range(1, min(2 * m, options.cg_steps) + 1):
        image = diagonal * d - sum_by(
            cols, (weight * sum_by(rows, d[cols], n))[rows], m
        )
        length = rho / xp.maximum(d @ image, 1e-300)
        v += length * d
        left -= length * image
        if k % arrays.check_every == 0 and bool(left @ left <= enough):
            break
        previous, rho = rho, left @ (jacobi * left)
        d = jacobi * left + rho / xp.maximum(previous, 1e-300) * d
    return xp.concatenate([weight * (residual[:n] - sum_by(rows, v[cols], n)), v])


def _line_search(
    arrays: Arrays, z: Array, change: Array, descent: Array, options: Options
) -> float:
    """A length t at which the slope of g, along z + t·change, is nearly flat."""
    xp = arrays.xp
    start, squared = xp.maximum(z, 0.0), change * change
    length, low, high = 1.0, 0.0, options.max_length
    for _ in range(options.line_trials):
        mass = xp.maximum(z + length * change, 0.0)
        slope, curvature, first = arrays.floats(
            (mass - start) @ change - descent, squared @ xp.sign(mass), descent
        )
        if abs(slope) <= options.flat_slope * first:
            return length
        low, high = (low, length) if slope > 0 else (length, high)
        length = next_length(length, slope, curvature, low, high)
    return low

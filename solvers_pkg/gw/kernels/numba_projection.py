"""The sparse projection with Newton's method, as one compiled call.

Small problems cannot afford a Python call for each Newton step. Each function mirrors its
namesake in projection/, and a test holds the two to the same answers. `options` is the
record of an `Options`; a matrix's s entries are in `indptr` (n + 1,) and `cols` (s,).
Indices are unsigned, which spares Numba its test for negative ones.
"""

import numpy as np

from ... import numba_dot
from ...jit import finite_kernel as kernel
from ..options import Options
from ..plan import Array
from ..projection import newton, screening

_CHUNK = 32
NO_ENTRY = -1e30
_next_length = kernel(newton.next_length)
_next_caution = kernel(newton.next_caution)
_net_pull = kernel(screening.net_pull)
_next_margin = kernel(screening.next_margin)
_wanted_candidates = kernel(screening.wanted_candidates)


@kernel
def _balance(total: float, count: float, top: float, target: float) -> float:
    if count > 0:
        return (target - total) / count
    return target - top if top > NO_ENTRY else 0.0


@kernel
def _newton_direction(
    indptr: Array,
    cols: Array,
    z: Array,
    residual: Array,
    damping: float,
    direction: Array,
    options: Options,
) -> None:
    """Writes the damped Newton step for `residual` to `direction`; both are (n + m,)."""
    n = len(indptr) - 1
    m = len(residual) - n
    # A row with one active entry only adds to the diagonal, so it is not listed.
    links, starts = np.empty(len(cols), np.uint32), np.empty(n + 1, np.uint32)
    weights, diagonal, jacobi = np.empty(n), np.empty(m), np.empty(m)
    left, d, image, v = np.empty(m), np.empty(m), np.empty(m), direction[n:]
    for j in range(m):
        diagonal[j] = jacobi[j] = damping
        left[j], v[j] = residual[n + j], 0.0
    starts[0] = k = listed = 0
    for i in range(n):
        first = k
        for e in range(indptr[i], indptr[i + 1]):
            links[k] = cols[e]
            k += z[e] > 0.0
        direction[i] = weight = 1.0 / (k - first + damping)
        single = k - first <= 1
        for e in range(first, k):
            j = links[e]
            diagonal[j] += 1.0 - weight * single
            jacobi[j] += 1.0 - weight
            left[j] -= weight * residual[i]
        if single:
            k = first
        else:
            weights[listed] = weight
            listed += 1
            starts[listed] = k
    for j in range(m):
        jacobi[j] = 1.0 / jacobi[j]
        d[j] = jacobi[j] * left[j]
    rho = numba_dot.dot(left, d)
    enough = options.cg_tolerance**2 * numba_dot.dot(residual, residual)
    for _ in range(min(2 * m, options.cg_steps)):
        for j in range(m):
            image[j] = diagonal[j] * d[j]
        for i in range(listed):
            total = 0.0
            for e in range(starts[i], starts[i + 1]):
                total += d[links[e]]
            total *= weights[i]
            for e in range(starts[i], starts[i + 1]):
                image[links[e]] -= total
        length = rho / max(numba_dot.dot(d, image), 1e-300)
        previous, rho, remaining = rho, 0.0, 0.0
        for j in range(m):
            v[j] += length * d[j]
            left[j] -= length * image[j]
            rho += left[j] * left[j] * jacobi[j]
            remaining += left[j] * left[j]
        if remaining <= enough:
            break
        for j in range(m):
            d[j] = jacobi[j] * left[j] + rho / previous * d[j]
    for i in range(n):
        total = residual[i]
        for e in range(indptr[i], indptr[i + 1]):
            total -= v[cols[e]] * (z[e] > 0.0)
        direction[i] *= total


@kernel
def _marginal_error(
    indptr: Array, cols: Array, z: Array, r: Array, residual: Array
) -> float:
    """Writes r - A max(z, 0) to `residual`, and returns its norm."""
    n = len(indptr) - 1
    col_residual = residual[n:]
    for j in range(len(r)):
        residual[j] = r[j]
    for i in range(n):
        total = 0.0
        for e in range(indptr[i], indptr[i + 1]):
            mass = max(z[e], 0.0)
            total += mass
            col_residual[cols[e]] -= mass
        residual[i] -= total
    return np.sqrt(numba_dot.dot(residual, residual))


@kernel
def _balance_rows_then_columns(
    indptr: Array, cols: Array, z: Array, r: Array, moved: Array
) -> None:
    n = len(indptr) - 1
    m = len(r) - n
    sums, counts, tops = np.empty(m), np.empty(m), np.empty(m)
    for j in range(m):
        sums[j], counts[j], tops[j] = 0.0, 0.0, NO_ENTRY
    for i in range(n):
        total, count, top = 0.0, 0.0, NO_ENTRY
        for e in range(indptr[i], indptr[i + 1]):
            total += max(z[e], 0.0)
            count += z[e] > 0.0
            top = max(top, z[e])
        shift = _balance(total, count, top, r[i])
        moved[i] += shift
        for e in range(indptr[i], indptr[i + 1]):
            z[e] = value = z[e] + shift
            j = cols[e]
            sums[j] += max(value, 0.0)
            counts[j] += value > 0.0
            tops[j] = max(tops[j], value)
    for j in range(m):
        sums[j] = _balance(sums[j], counts[j], tops[j], r[n + j])
        moved[n + j] += sums[j]
    for e in range(len(z)):
        z[e] += sums[cols[e]]


@kernel
def _line_search(z: Array, change: Array, descent: float, options: Options) -> float:
    length, low, high = 1.0, 0.0, options.max_length
    for _ in range(options.line_trials):
        slope, curvature = -descent, 0.0
        for e in range(len(z)):
            value = z[e] + length * change[e]
            slope += (max(value, 0.0) - max(z[e], 0.0)) * change[e]
            curvature += change[e] * change[e] * (value > 0.0)
        if abs(slope) <= options.flat_slope * descent:
            return length
        if slope > 0.0:
            high = length
        else:
            low = length
        length = _next_length(length, slope, curvature, low, high)
    return low


@kernel
def _newton(
    indptr: Array,
    cols: Array,
    z: Array,
    r: Array,
    tol: float,
    y: Array,
    options: Options,
) -> tuple[float, float]:
    """Updates z and y. Returns the marginal error, and the largest rise of u ⊕ v."""
    n = len(indptr) - 1
    residual, direction, moved = np.empty(len(r)), np.empty(len(r)), np.empty(len(r))
    change, col_direction = np.empty(len(z)), direction[n:]
    for j in range(len(r)):
        moved[j] = 0.0
    error = _marginal_error(indptr, cols, z, r, residual)
    if error > tol:
        _balance_rows_then_columns(indptr, cols, z, r, moved)
        error = _marginal_error(indptr, cols, z, r, residual)
    caution = options.most_caution
    for _ in range(options.newton_steps):
        if error <= tol:
            break
        damping = max(
            caution * error / np.sqrt(numba_dot.dot(r, r)), options.least_damping
        )
        _newton_direction(indptr, cols, z, residual, damping, direction, options)
        for i in range(n):
            for e in range(indptr[i], indptr[i + 1]):
                change[e] = direction[i] + col_direction[cols[e]]
        length = _line_search(z, change, numba_dot.dot(residual, direction), options)
        caution = _next_caution(caution, length, options)
        for e in range(len(z)):
            z[e] += length * change[e]
        for j in range(len(r)):
            moved[j] += length * direction[j]
        error = _marginal_error(indptr, cols, z, r, residual)
    row_rise = col_rise = NO_ENTRY
    for j in range(len(r)):
        y[j] += moved[j]
        if j < n:
            row_rise = max(row_rise, moved[j])
        else:
            col_rise = max(col_rise, moved[j])
    return error, row_rise + col_rise


@kernel
def screen(
    G: Array,
    step: float,
    indptr: Array,
    cols: Array,
    data: Array,
    y: Array,
    margin: float,
    most: float,
) -> tuple[Array, Array, Array, Array, float]:
    """The candidates' row starts and columns, Z + u ⊕ v and T on them, and the margin."""
    n, m = G.shape
    v, levels, old_row = y[n:], np.empty(m, G.dtype), np.empty(m)
    for j in range(m):
        levels[j], old_row[j] = v[j] / step, 0.0
    starts = np.empty(n + 1, np.uint32)
    capacity, cuts = int(most), 0
    while True:
        capacity = min(capacity, n * m)
        found = np.empty(capacity + m, np.uint32)
        starts[0] = k = done = 0
        while done < n and k <= capacity:
            g, floor = G[done], G.dtype.type((-y[done] - margin) / step)
            e, end = np.int64(indptr[done]), np.int64(indptr[done + 1])
            for first in range(0, m, _CHUNK):
                part, level = g[first : first + _CHUNK], levels[first : first + _CHUNK]
                hits = 0
                for j in range(len(part)):
                    hits += part[j] + level[j] > floor
                if hits or (e < end and cols[e] < first + _CHUNK):
                    held = 0
                    while e < end and cols[e] < first + _CHUNK:
                        held |= np.int64(data[e] != 0.0) << (cols[e] - first)
                        e += 1
                    for j in range(len(part)):
                        found[k] = first + j
                        k += (part[j] + level[j] > floor) | ((held >> j) & 1)
            done += 1
            starts[done] = k
        if k <= capacity:
            break
        if cuts < screening.MARGIN_CUTS:
            margin, cuts = margin / 4, cuts + 1
        else:
            capacity *= 4
    z, old = np.empty(k), np.empty(k)
    for i in range(n):
        for e in range(indptr[i], indptr[i + 1]):
            old_row[cols[e]] = data[e]
        for e in range(starts[i], starts[i + 1]):
            old[e] = old_row[found[e]]
            z[e] = _net_pull(step * G[i, found[e]], y[i] + v[found[e]]) + old[e]
        for e in range(indptr[i], indptr[i + 1]):
            old_row[cols[e]] = 0.0
    return starts, found[:k], z, old, margin


@kernel
def project(
    G: Array,
    step: float,
    indptr: Array,
    cols: Array,
    data: Array,
    y: Array,
    r: Array,
    margin: float,
    tol: float,
    options: Options,
) -> tuple:
    """The fields of the new `Plan`, then the other fields of its `Move`."""
    n, m = G.shape
    for round in range(options.screening_rounds):
        wanted = _wanted_candidates(len(data), n + m, round, options)
        most = options.most_candidates * wanted
        starts, found, z, old, margin = screen(
            G, step, indptr, cols, data, y, margin, most
        )
        enough = tol if round < options.screening_rounds - 1 else 1e300
        error, rise = _newton(starts, found, z, r, enough, y, options)
        complete = len(z) == n * m or rise <= margin
        margin = _next_margin(margin, len(data), len(z), n, m, wanted)
        if complete and error <= tol:
            break
    rows, new_indptr = np.empty(len(z), np.int64), np.empty(n + 1, np.int32)
    new_indptr[0] = k = 0
    slope = along = change = size = 0.0
    for i in range(n):
        for e in range(starts[i], starts[i + 1]):
            if z[e] > 0.0 or old[e] != 0.0:
                new = max(z[e], 0.0)
                delta = new - old[e]
                slope += (z[e] - old[e]) * delta
                along += G[i, found[e]] * delta
                change += delta * delta
                size += new * new
                rows[k], found[k], z[k], old[k] = i, found[e], new, delta
                k += 1
        new_indptr[i + 1] = k
    indices = found[:k].view(np.int32)
    return (
        z[:k],
        rows[:k],
        indices,
        new_indptr,
        old[:k],
        slope,
        along,
        change,
        size,
        k,
        error,
        margin,
    )

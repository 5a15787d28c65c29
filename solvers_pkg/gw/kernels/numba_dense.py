"""Compiled passes over dense n x m arrays: each reads its arrays once."""

import numpy as np

from ...jit import finite_kernel as kernel
from ..plan import Array
from .numba_projection import NO_ENTRY

_TILE = 64


@kernel
def asymmetry(C: Array) -> float:
    """The largest entry of |C - Cᵀ|, in tiles that stay in cache."""
    n, largest = len(C), 0.0
    for first in range(0, n, _TILE):
        for i in range(first, n):
            row, column = C[i, first : first + _TILE], C[first : first + _TILE, i]
            for j in range(len(row)):
                largest = max(largest, abs(row[j] - column[j]))
    return largest


@kernel
def centre(C: Array, means: Array, scale: float, out: Array) -> None:
    for i in range(len(C)):
        for j in range(len(C)):
            out[i, j] = (C[i, j] - means[j]) * scale


@kernel
def row_max(G: Array, v: Array) -> Array:
    tops = np.empty(len(G))
    for i in range(len(G)):
        top = NO_ENTRY
        for j in range(len(v)):
            top = max(top, G[i, j] + v[j])
        tops[i] = top
    return tops


@kernel
def add_scaled(T: Array, step: float, G: Array, out: Array) -> None:
    for i in range(len(T)):
        for j in range(T.shape[1]):
            out[i, j] = step * G[i, j] + T[i, j]


@kernel
def _exact_shift(line: Array, others: Array, dual: float, target: float) -> float:
    """The shift that gives one row or column exactly its mass."""
    values, top = np.empty(len(line)), NO_ENTRY
    for j in range(len(line)):
        values[j] = line[j] + others[j] + dual
        top = max(top, values[j])
    # From above, Newton's method is exact once the count stops falling.
    shift, count = target - top, len(line) + 1.0
    while True:
        total, previous, count = 0.0, count, 0.0
        for j in range(len(line)):
            total += max(values[j] + shift, 0.0)
            count += values[j] + shift > 0.0
        if not 0 < count < previous:
            return shift
        shift += (target - total) / count


@kernel
def sweep(Z: Array, y: Array, r: Array, max_overshoot: float) -> float:
    """As `projection.sweeps.sweep`: Z is (n, m), and y and r are (n + m,)."""
    (n, m), real = Z.shape, Z.dtype.type
    zero, one = real(0), real(1)
    v, sums, counts = np.empty(m, Z.dtype), np.empty(m, Z.dtype), np.empty(m, Z.dtype)
    for j in range(m):
        v[j], sums[j], counts[j] = y[n + j], 0, 0
    for i in range(n):
        u, total, count = real(y[i]), zero, zero
        for j in range(m):
            value = Z[i, j] + u + v[j]
            total += value if value > zero else zero
            count += one if value > zero else zero
        if (r[i] - total) * m <= max_overshoot * r[i] * count:
            y[i] += (r[i] - total) / count
        else:
            y[i] += _exact_shift(Z[i], y[n:], y[i], r[i])
        u = real(y[i])
        for j in range(m):
            value = Z[i, j] + u + v[j]
            sums[j] += value if value > zero else zero
            counts[j] += one if value > zero else zero
    error = 0.0
    for j in range(m):
        error += (sums[j] - r[n + j]) ** 2
        if (r[n + j] - sums[j]) * n <= max_overshoot * r[n + j] * counts[j]:
            y[n + j] += (r[n + j] - sums[j]) / counts[j]
        else:
            y[n + j] += _exact_shift(Z[:, j], y[:n], y[n + j], r[n + j])
    return np.sqrt(error)


@kernel
def clip(Z: Array, y: Array, T: Array, G: Array) -> tuple[float, ...]:
    """Turns Z into the new plan and T into the change; returns the sums of a `Move`."""
    (n, m), real = Z.shape, Z.dtype.type
    zero, one, v = real(0), real(1), np.empty(m, Z.dtype)
    for j in range(m):
        v[j] = y[n + j]
    slope = along = change = size = support = 0.0
    for i in range(n):
        u, z, t, g = real(y[i]), Z[i], T[i], G[i]
        row_slope = row_along = row_change = row_size = count = zero
        for j in range(m):
            value = z[j] + u + v[j]
            new = value if value > zero else zero
            delta = new - t[j]
            row_slope += (value - t[j]) * delta
            row_along += g[j] * delta
            row_change += delta * delta
            row_size += new * new
            count += one if value > zero else zero
            z[j], t[j] = new, delta
        slope, along, change = slope + row_slope, along + row_along, change + row_change
        size, support = size + row_size, support + count
    return slope, along, change, size, support

"""Sums over vectors, without BLAS and its threads, and the projection onto simplices."""

import numpy as np

from ...jit import kernel, leaf_kernel
from .plain import Array


@leaf_kernel
def clipped_dot(a: Array, b: Array, t: float, box: Array, c: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += min(max(a[j] + t * b[j], box[0]), box[1]) * c[j]
    return total


@leaf_kernel
def distance(a: Array, b: Array, weights: Array, divide: bool) -> float:
    total = 0.0
    for j in range(len(a)):
        square = (a[j] - b[j]) ** 2
        total += square / weights[j] if divide else square * weights[j]
    return total


@leaf_kernel
def project_simplex(point: Array, steps: Array, total: float, out: Array) -> None:
    """One row of `Backend.simplices` into `out`, by Michelot's method."""
    least = -np.inf
    for j in range(len(point)):
        least = max(least, (point[j] - total) / steps[j])
    for j in range(len(point)):
        out[j] = point[j] / steps[j] - least
    level, count = -np.inf, len(point) + 1
    while True:
        mass, weight, previous, count = -total, 0.0, count, 0
        for j in range(len(point)):
            step = steps[j] if out[j] > level and out[j] >= 0 else 0.0
            mass, weight = mass + out[j] * step, weight + step
            count = count + (step > 0)
        level = max(mass / weight, level)
        if not 1 < count < previous:
            break
    mass = 0.0
    for j in range(len(point)):
        out[j] = max(out[j] - level, 0.0) * steps[j]
        mass += out[j]
    for j in range(len(point)):
        out[j] *= total / mass


@kernel
def simplices(point: Array, steps: Array, total: float) -> Array:
    out = np.empty(point.shape)
    for i in range(len(point)):
        project_simplex(point[i], steps[i], total, out[i])
    return out
